"""Serving the modules of `web/` and Plotly, and the page that starts to load them."""

import gzip
import hashlib
from functools import cache
from importlib.resources import files

import plotly
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

_HEAD_START = """<script type="module">
import "./_stage/{version}/stage.js";
import {{ loadLibrary }} from "./_stage/{version}/library.js";
loadLibrary(new URL("_stage/{version}/", location.href));
</script>"""


@cache
def _web_files() -> dict[str, bytes]:
    own = {file.name: file.read_bytes() for file in (files("chanviz") / "web").iterdir()}
    return own | {"plotly.js": (files("plotly") / "package_data" / "plotly.min.js").read_bytes()}


@cache
def files_version() -> str:
    """Part of the files' address, so that browsers may keep them for good."""
    own = [content for name, content in sorted(_web_files().items()) if name != "plotly.js"]
    return hashlib.sha256(b"".join([plotly.__version__.encode(), *own])).hexdigest()[:12]


@cache
def compressed(name: str) -> bytes:
    return gzip.compress(_web_files()[name], compresslevel=6)


def serve_file(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _web_files():
        return Response(status_code=404)
    headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "gzip"}
    media_type = "text/css" if name.endswith(".css") else "text/javascript"
    return Response(compressed(name), headers=headers, media_type=media_type)


def serve_lesson(_: Request) -> Response:
    """Streamlit's own page, which here loads the stage while Streamlit connects."""
    page = (files("streamlit") / "static" / "index.html").read_text(encoding="utf-8")
    page = page.replace("</head>", _HEAD_START.format(version=files_version()) + "</head>")
    return HTMLResponse(page, headers={"Cache-Control": "no-cache"})
