"""SVG elements, and Plotly's text markup as SVG text."""

import html
import re
import zlib
from typing import Any

from chanviz.figures.lettering import LINE_HEIGHT

_TAG_STYLES = {
    "b": "font-weight:700",
    "i": "font-style:italic",
    "sub": "font-size:70%;baseline-shift:sub",
    "sup": "font-size:70%;baseline-shift:super",
}


def tag(name: str, content: str = "", /, **attributes: Any) -> str:
    """An underscore in an attribute's name stands for a hyphen. None leaves one out."""
    written = "".join(
        f' {key.replace("_", "-")}="{_value(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{content}</{name}>" if content else f"<{name}{written}/>"


def _value(value: Any) -> str:
    return html.escape(value) if isinstance(value, str) else f"{round(value, 2):g}"


def defined(name: str, content: str, /, **attributes: Any) -> tuple[str, str]:
    """A marker or a pattern, and its address. Pictures on one page share only equal ones."""
    key = f"{name}-{zlib.crc32(tag(name, content, **attributes).encode()):x}"
    return tag(name, content, id=key, **attributes), f"url(#{key})"


def text(markup: str, x: float, y: float, font: dict[str, Any], **attributes: Any) -> str:
    """`y` is the baseline of the first line."""
    attributes |= {"font_size": font["size"], "font_weight": font.get("weight")}
    attributes["style"] = "white-space:pre"
    if "shadow" in font:
        halo = font["shadow"].split()[-1]
        attributes |= {"stroke": halo, "stroke_width": 2.5, "paint_order": "stroke"}
    step = LINE_HEIGHT * font["size"]
    return "".join(
        tag("text", _spans(line), x=x, y=y + row * step, fill=font.get("color"), **attributes)
        for row, line in enumerate(markup.split("<br>"))
        if line.strip()
    )


def _spans(line: str) -> str:
    styles: list[str] = []
    runs = []
    for piece in filter(None, re.split("(<[^>]*>)", line)):
        if piece.startswith("</"):
            del styles[-1:]
        elif piece.startswith("<"):
            colour = re.search("color:([^;'\"]+)", piece)
            styles.append(f"fill:{colour[1]}" if colour else _TAG_STYLES.get(piece[1:-1], ""))
        else:
            words = html.escape(html.unescape(piece), quote=False)
            runs.append(tag("tspan", words, style=";".join(styles)) if styles else words)
    return "".join(runs)
