"""Plotly and the stage's scripts, style and font: what a notebook's page asks for once."""

import gzip
import hashlib
import json

import plotly

from chanviz.cache import cached
from chanviz.files.figure_files import plotly_script
from chanviz.hosts.web_files import modules, style


def _own() -> dict[str, object]:
    return {"modules": modules(__package__), "style": style(__package__, "notebook.css")}


@cached()
def library_version() -> str:
    """Notebooks on one page may run different versions."""
    return hashlib.sha256(json.dumps([plotly.__version__, _own()]).encode()).hexdigest()[:12]


@cached()
def packed_library() -> bytes:
    whole = {**_own(), "plotly": plotly_script().decode()}
    return gzip.compress(json.dumps(whole).encode(), compresslevel=1)
