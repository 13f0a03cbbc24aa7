"""A finished figure with another title, other axis labels or another font."""

import html
import textwrap

from chanviz.figures.marks import Figure
from chanviz.figures.restyling import with_layout
from chanviz.figures.text import plain
from chanviz.figures.theme import FONT

BODY_SIZE = 13  # pixels, of axis labels and most other text
TITLE_SIZE = 14
LINE_HEIGHT = 1.3  # Plotly's, in font sizes

_LETTER_WIDTH = 0.56  # of bold type, in font sizes
GENERIC_FONTS = ("serif", "sans-serif", "monospace")


def wrapped(text: str, width: float, size: float) -> list[str]:
    """A user's text as lines for a figure, each at most about `width` pixels long."""
    most = max(8, int(width / (_LETTER_WIDTH * size)))
    return [plain(line, most) for line in textwrap.wrap(text, most)]


def as_typed(markup: str) -> str | None:
    """The text behind a title, unless it has Plotly's tags."""
    return None if "<" in markup else html.unescape(markup)


def with_title(figure: Figure, text: str, width: float) -> Figure:
    """The margin above grows or shrinks with the number of lines."""
    layout, lines = figure["layout"], wrapped(text, width - 16, TITLE_SIZE)
    line = LINE_HEIGHT * TITLE_SIZE
    margin = {**layout["margin"], "t": layout["margin"]["t"] + line * (len(lines) - 1)}
    title = {**layout["title"], "text": "<br>".join(lines)}
    if len(lines) > 1:  # Plotly then places the first line's foot, and not its top
        title["pad"] = {**title["pad"], "t": title["pad"]["t"] + 0.7 * TITLE_SIZE}
    return with_layout(figure, title=title, margin=margin)


def with_axis_label(figure: Figure, key: str, text: str, length: float) -> Figure:
    """`key` is xaxis or yaxis. An axis that is hidden shows its label alone."""
    layout, lines = figure["layout"], wrapped(text, length, BODY_SIZE)
    axis, side = layout[key], "b" if key == "xaxis" else "l"
    if not axis["visible"]:
        bare = dict.fromkeys(["showticklabels", "showgrid", "zeroline"], False)
        title = {"text": "", "standoff": 6, "font": {"size": BODY_SIZE}}
        axis = {**axis, **bare, "visible": True, "title": title}
    more = len(lines) - bool(axis["title"]["text"])
    margin = {**layout["margin"], side: layout["margin"][side] + more * LINE_HEIGHT * BODY_SIZE}
    labelled = {**axis, "title": {**axis["title"], "text": "<br>".join(lines)}}
    return with_layout(figure, margin=margin, **{key: labelled})


def with_font(figure: Figure, name: str) -> Figure:
    """The usual font stands in where this one is not installed, or lacks a letter."""
    family = name if name in GENERIC_FONTS else f"'{name}'"
    return with_layout(figure, font={**figure["layout"]["font"], "family": f"{family}, {FONT}"})
