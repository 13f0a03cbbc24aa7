"""Serving the modules of `web/` and Plotly, and the page that starts to load them."""

import gzip
import hashlib
from importlib.resources import files

import plotly
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from chanviz.cache import cached
from chanviz.files.figure_files import plotly_script

_MEDIA_TYPES = {"css": "text/css", "js": "text/javascript", "woff2": "font/woff2"}
_HEAD_START = """<script>{theme}</script>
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
def compressed(name: str) -> bytes:
    return gzip.compress(_web_files()[name], compresslevel=6)


def serve_file(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _web_files():
        return Response(status_code=404)
    headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "gzip"}
    media_type = _MEDIA_TYPES.get(name.rpartition(".")[2], "text/plain")
    return Response(compressed(name), headers=headers, media_type=media_type)


def serve_page(_: Request) -> Response:
    """Streamlit's own page, which here loads the stage while Streamlit connects."""
    page = (files("streamlit") / "static" / "index.html").read_text(encoding="utf-8")
    head = _HEAD_START.format(theme=_web_files()["theme.js"].decode(), version=files_version())
    page = page.replace("</head>", f"{head}</head>")
    return HTMLResponse(page, headers={"Cache-Control": "no-cache"})
