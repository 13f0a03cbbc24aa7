"""What the published HTML files share: their frame, their style and their scripts."""

import html
import json
import re
from importlib.resources import files

from chanviz.cache import cached
from chanviz.figures.raster import data_url

_DOCUMENT = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{style}</style>
</head>
<body class="{kind}">
{body}
</body>
</html>
"""


def document(title: str, body: str, kind: str = "") -> bytes:
    """`title` is plain text, `body` is HTML, and `kind` is the body's class."""
    return _DOCUMENT.format(title=html.escape(title), style=_style(), kind=kind, body=body).encode()


def modules_script(first: str) -> str:
    """A browser loads no module from a disk, so an import map holds them all."""
    sources = {
        name: data_url("text/javascript", re.sub(rb'(?<=from ")\./', b"", content))
        for name, content in _web_files().items()
        if name.endswith(".js")
    }
    return (
        f'<script type="importmap">{json.dumps({"imports": sources})}</script>\n'
        f'<script type="module">import "{first}";</script>'
    )


def _style() -> str:
    web = _web_files()
    font = data_url("font/woff2", web["math.woff2"])
    licence = f"/* {web['math-licence.txt'].decode()} */"
    return (web["stage.css"] + web["page.css"]).decode().replace("math.woff2", font) + licence


@cached()
def _web_files() -> dict[str, bytes]:
    folders = [files(package) / "web" for package in ("chanviz", "chanviz.hosts.published")]
    return {file.name: file.read_bytes() for folder in folders for file in folder.iterdir()}
