"""The traces and layouts that all figures are made of.

Everything that moves is a scatter trace whose style is fixed, or an image. The stage can move
those without a full redraw (see web/patch.js).
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from chanviz.figures.theme import CLASS_COLOURS, FONT, Theme
from chanviz.maths.arrays import Floats, Ints

Figure = dict[str, Any]
Trace = dict[str, Any]
Axis = dict[str, Any]

# What an export can leave out. A tour's open question also hides "result": all that Python has
# worked out and that a student could be asked for, such as a boundary or a printed estimate.
Layer = Literal["probe", "guides", "rule", "key", "result"]


class Window(NamedTuple):
    """A rectangle in a figure's own coordinates."""

    left: float
    right: float
    bottom: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def corners(self) -> Floats:
        """Anticlockwise from the bottom left."""
        return self.at([0, 1, 1, 0], [0, 0, 1, 1])

    def at(self, across: ArrayLike, up: ArrayLike) -> Floats:
        """Points [..., 2] at these fractions of the width and height."""
        return points(
            self.left + np.multiply(across, self.width), self.bottom + np.multiply(up, self.height)
        )

    def part(self, left: float, right: float, bottom: float, top: float) -> "Window":
        """The window between these fractions of this one."""
        return Window(*self.at([left, right], [bottom, top]).T.ravel().tolist())

    def pixel_centres(self, n_pixels: int) -> tuple[Floats, Floats]:
        """x [n] and y [n, 1] of a square raster over the window, the bottom row first."""
        fractions = (np.arange(n_pixels) + 0.5) / n_pixels
        x, y = self.at(fractions, fractions).T
        return x, y[:, None]


def points(x: ArrayLike, y: ArrayLike) -> Floats:
    return _side_by_side(x, y)


def _side_by_side(*columns: ArrayLike) -> Floats:
    """Broadcast and stacked on a last axis. A frame does this so often that `np.stack` is slow."""
    stacked = np.empty((*np.broadcast(*columns).shape, len(columns)))
    for index, column in enumerate(columns):
        stacked[..., index] = column
    return stacked


def joined(pieces: Iterable[ArrayLike]) -> Floats:
    """Several curves as one, with a NaN row after each."""
    gap = np.full((1, 2), np.nan)
    return np.vstack([np.empty((0, 2)), *(part for piece in pieces for part in (piece, gap))])


def segments(starts: ArrayLike, ends: ArrayLike) -> Floats:
    """Straight lines between pairs of points [..., 2]."""
    return _side_by_side(starts, ends, np.nan).swapaxes(-1, -2).reshape(-1, 2)


def uprights(x: ArrayLike, low: ArrayLike, high: ArrayLike) -> Floats:
    return segments(points(x, low), points(x, high))


def between(x: ArrayLike, low: ArrayLike, high: ArrayLike) -> Floats:
    """The outline of the band between two curves."""
    return np.vstack([points(x, low), points(x, high)[::-1]])


def steps(edges: Floats, heights: Floats | Ints, floor: float = 0) -> Floats:
    """The outline of a histogram, from `floor` and back to it."""
    return points(edges.repeat(2), np.concatenate([[floor], heights.repeat(2), [floor]]))


def boxes(left: ArrayLike, right: ArrayLike, bottom: ArrayLike, top: ArrayLike) -> Floats:
    """Closed outlines of upright rectangles."""
    sides = _side_by_side(left, right, bottom, top, np.nan)
    corners = [0, 2], [1, 2], [1, 3], [0, 3], [0, 2], [4, 4]
    return sides.take(corners, axis=-1).reshape(-1, 2)


def squares(centres: Floats, reach: Floats | float) -> Floats:
    """Closed outlines of squares that go `reach` to each side of the points [..., 2]."""
    x, y = centres[..., 0], centres[..., 1]
    return boxes(x - reach, x + reach, y - reach, y + reach)


def kept_apart(places: Floats, width: float, height: float, direction: int = 1) -> Floats:
    """Places [n, 2] for labels of this size; one that would overlap moves up, or down for -1."""
    moved = places.astype(float)
    order = np.argsort(direction * moved[:, 1], kind="stable")
    for rank, index in enumerate(order):
        earlier = moved[order[:rank]]
        beside = earlier[np.abs(earlier[:, 0] - moved[index, 0]) < width, 1]
        least = (direction * beside).max(initial=-np.inf) + height
        moved[index, 1] = direction * max(direction * moved[index, 1], least)
    return moved


def _scatter(name: str, where: ArrayLike, mode: str, **style: Any) -> Trace:
    x, y = np.ascontiguousarray(np.asarray(where, dtype=float).reshape(-1, 2).T)
    return {"type": "scatter", "name": name, "x": x, "y": y, "mode": mode, **style}


def line(name: str, where: ArrayLike, colour: str, width: float = 2, dash: str = "solid") -> Trace:
    # Plotly's simplifying shifts a gentle curve by part of a pixel, and a drag would undo that.
    stroke = {"color": colour, "width": width, "dash": dash, "simplify": False}
    return _scatter(name, where, "lines", line=stroke)


def area(name: str, outline: ArrayLike, colour: str, edge: str | None = None) -> Trace:
    stroke = {"color": edge or colour, "width": 1.5 if edge else 0}
    return _scatter(name, outline, "lines", line=stroke, fill="toself", fillcolor=colour)


def dots(
    name: str,
    where: ArrayLike,
    colour: str,
    size: float | Floats = 8,
    symbol: str = "circle",
    edge: str | None = None,
) -> Trace:
    """Markers; `size` is a diameter in pixels, and may vary from point to point for circles."""
    outline = {"color": edge or colour, "width": 1.5 if edge or symbol.endswith("open") else 0}
    marker = {"color": colour, "size": size, "symbol": symbol, "line": outline, "opacity": 1}
    return _scatter(name, where, "markers", marker=marker, cliponaxis=False)


def labels(
    name: str,
    where: ArrayLike,
    texts: Sequence[str],
    colour: str,
    size: float = 13,
    position: str = "middle center",
    bold: bool = False,
    halo: str | None = None,
) -> Trace:
    """Single lines of text, each hidden if its point is outside the axes.

    Users' text must have been through `text.plain`.
    """
    font = {"color": colour, "size": size, "weight": 700 if bold else 400}
    if halo:  # unblurred, or a PDF would hold it as an image
        font["shadow"] = ",".join(f"{x}px {y}px 0 {halo}" for x in (-1, 1) for y in (-1, 1))
    style = {"textfont": font, "textposition": position, "cliponaxis": False}
    # Plotly removes the node of an empty text, and does not bring it back for a later one.
    return _scatter(name, where, "text", text=[text or " " for text in texts], **style)


def in_layer(layer: Layer, *parts: Trace) -> list[Trace]:
    """These traces or images, marked as that layer's. One may be in several."""
    return [{**part, _tag(part): " ".join([*layers_of(part), layer])} for part in parts]


def layers_of(part: Trace) -> list[str]:
    return part.get(_tag(part), "").split()


def _tag(part: Trace) -> str:
    """An attribute that Plotly accepts, and that changes nothing in the picture."""
    return "name" if "source" in part else "legendgroup"


def key_lines(
    lines: Sequence[tuple[str, str]], first: Floats, step: float, theme: Theme
) -> list[Trace]:
    """A key's lines of (text, colour). They begin at `first`, each `step` above the last."""
    written = partial(labels, position="middle right", halo=theme.paper)
    rows = [
        written(f"key {row}", first + points(0, row * step), [text], colour)
        for row, (text, colour) in enumerate(lines)
    ]
    return in_layer("key", *rows)


def axis(title: str = "", **options: Any) -> Axis:
    """A visible axis. `options` are Plotly's own, with the title's `standoff` among them."""
    standoff = options.pop("standoff", 6)
    return {"title": {"text": title, "standoff": standoff}, **options}


grid_axis = partial(axis, showgrid=True, showline=False)  # heights are read off its lines
bare_axis = partial(axis, showticklabels=False, ticks="", showline=False)  # only a title


def _axis_layout(given: Axis | None, low: float, high: float, theme: Theme) -> Axis:
    layout = {"visible": bool(given), "type": "linear", "constrain": "domain", "range": [low, high]}
    if not given:
        return layout
    return {
        **layout,
        "tickfont": {"size": 12, "color": theme.muted},
        "showline": True,
        "linecolor": theme.muted,
        "ticks": "outside",
        "ticklen": 4,
        "tickcolor": theme.muted,
        "tickangle": 0,
        "showgrid": False,
        "gridcolor": theme.grid,
        "zeroline": False,
        "exponentformat": "power",
        **given,
        "title": {**given["title"], "font": {"size": 13, "color": theme.ink}},
    }


def figure(
    title: str,
    traces: Sequence[Trace],
    window: Window,
    theme: Theme,
    x_axis: Axis | None = None,
    y_axis: Axis | None = None,
    images: Sequence[dict[str, Any]] = (),
    margins: tuple[int, int, int, int] = (8, 8, 8, 34),
    equal_scales: bool = False,
) -> Figure:
    """`margins` are pixels left, right, below and above. Axes that are not given are hidden."""
    y_layout = _axis_layout(y_axis, window.bottom, window.top, theme)
    heading = {"text": title, "font": {"size": 14, "weight": 700}, "x": 0, "xanchor": "left"}
    layout = {
        "template": {"layout": {"colorway": CLASS_COLOURS}},  # or Streamlit's would take over
        "title": {**heading, "y": 1, "yanchor": "top", "pad": {"l": 8, "t": 9}},
        "font": {"family": FONT, "color": theme.ink, "size": 13},
        "paper_bgcolor": theme.paper,
        "plot_bgcolor": theme.paper,
        "margin": dict(zip("lrbt", margins, strict=True)),
        "showlegend": False,
        "hovermode": False,
        "xaxis": _axis_layout(x_axis, window.left, window.right, theme),
        "yaxis": {**y_layout, "scaleanchor": "x"} if equal_scales else y_layout,
        "images": list(images),
    }
    return {"data": list(traces), "layout": layout}


def round_up(value: float, stops: Sequence[float] = (1, 1.5, 2, 3, 4, 5, 7.5)) -> float:
    """The next of `stops` times a power of ten, so that an axis seldom changes."""
    power = 10.0 ** np.floor(np.log10(value))
    return float(next((stop for stop in stops if stop * power >= value), 10) * power)
