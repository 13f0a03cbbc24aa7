"""Serving the modules of the stage, of Plotly and of Streamlit, and the page that loads them."""

import gzip
import hashlib
from importlib.resources import files
from mimetypes import guess_type
from pathlib import Path

import plotly
import streamlit
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from chanviz.cache import cached
from chanviz.files.figure_files import plotly_script

_MEDIA_TYPES = {"css": "text/css", "js": "text/javascript", "woff2": "font/woff2"}
_HEAD_START = """<script>{theme}</script>
<link rel="preload" as="script" fetchpriority="low" href="./_stage/{version}/plotly.js">
<script type="module">
import "./_stage/{version}/page.js";
import {{ loadLibrary }} from "./_stage/{version}/library.js";
loadLibrary(new URL("_stage/{version}/", location.href));
</script>"""


@cached()
def _web_files() -> dict[str, bytes]:
    folders = [files(package) / "web" for package in ("chanviz", "chanviz.hosts.streamlit")]
    own = {file.name: file.read_bytes() for folder in folders for file in folder.iterdir()}
    return own | {"plotly.js": plotly_script()}


@cached()
def files_version() -> str:
    """Part of the files' address, so that browsers may keep them for good."""
    own = [content for name, content in sorted(_web_files().items()) if name != "plotly.js"]
    return hashlib.sha256(b"".join([plotly.__version__.encode(), *own])).hexdigest()[:12]


@cached()
def _streamlit_files() -> dict[str, Path]:
    """Its scripts, style sheets and fonts, which Streamlit itself would send uncompressed."""
    folder = Path(streamlit.__file__).parent / "static" / "static"
    return {file.name: file for file in folder.glob("*/*")}


@cached()
def compressed(name: str) -> bytes:
    own = _web_files()
    return gzip.compress(own[name] if name in own else _streamlit_files()[name].read_bytes(), 6)


def compress_largest() -> None:
    for name in ["plotly.js", *(each for each in _streamlit_files() if each.startswith("index."))]:
        compressed(name)


def serve_file(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _web_files() and name not in _streamlit_files():
        return Response(status_code=404)
    headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "gzip"}
    media_type = _MEDIA_TYPES.get(name.rpartition(".")[2]) or guess_type(name)[0]
    return Response(compressed(name), headers=headers, media_type=media_type)


def serve_page(_: Request) -> Response:
    """Streamlit's own page, which here loads the stage while Streamlit connects."""
    page = (files("streamlit") / "static" / "index.html").read_text(encoding="utf-8")
    head = _HEAD_START.format(theme=_web_files()["theme.js"].decode(), version=files_version())
    page = page.replace('"./static/', '"./_stage/').replace("</head>", f"{head}</head>")
    return HTMLResponse(page, headers={"Cache-Control": "no-cache"})
