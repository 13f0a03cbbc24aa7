"""What the published HTML files share: their frame, their style and their scripts."""

import html
import json
import re

from chanviz.figures.raster import data_url
from chanviz.hosts.web_files import modules, style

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
    sheet = style(__package__, "page.css")
    return _DOCUMENT.format(title=html.escape(title), style=sheet, kind=kind, body=body).encode()


def modules_script(first: str) -> str:
    """A browser loads no module from a disk, so an import map holds them all."""
    sources = {
        name: data_url("text/javascript", re.sub(r'(?<=from ")\./', "", source).encode())
        for name, source in modules(__package__).items()
    }
    return (
        f'<script type="importmap">{json.dumps({"imports": sources})}</script>\n'
        f'<script type="module">import "{first}";</script>'
    )
