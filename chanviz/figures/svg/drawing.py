"""The whole picture: each figure's images, lines, markers and labels."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from chanviz.figures.lettering import LINE_HEIGHT
from chanviz.figures.marks import Figure, Trace, Window, points
from chanviz.figures.sheet import Caption, sheet
from chanviz.figures.svg.axes import Scale, drawn_axis, grid_lines
from chanviz.figures.svg.elements import defined, tag, text
from chanviz.figures.theme import Theme
from chanviz.maths.arrays import Floats

_FARTHEST = 1e6  # pixels; a browser draws no line to a point much further off
_DASHES = {"dot": (1, 1), "dash": (3, 3), "longdash": (5, 5), "dashdot": (3, 1, 1, 1)}


def _ring(radii: list[float], turn: float = 0) -> Floats:
    angles = 2 * np.pi * (np.arange(len(radii)) / len(radii) + turn)
    return points(np.sin(angles) * radii, -np.cos(angles) * radii)


_ARM = np.array([-0.4 + 1.2j, 0.4 + 1.2j, 0.4 + 0.4j])
_CROSS = np.outer([1, -1j, -1, 1j], _ARM).ravel()
# The corners of each symbol of radius 1. Any other is a circle.
_SYMBOLS = {
    "square": _ring([2**0.5] * 4, 1 / 8),
    "diamond": _ring([1.3] * 4),
    "triangle-up": points([-1.155, 1.155, 0], [0.5, 0.5, -1]),
    "triangle-down": points([-1.155, 1.155, 0], [-0.5, -0.5, 1]),
    "cross": points(_CROSS.real, _CROSS.imag),
    "x": points((_CROSS * 1j**0.5).real, (_CROSS * 1j**0.5).imag),
    "star": _ring([1.4, 0.535] * 5),
    "hexagon": _ring([1.0] * 6),
}


def svg_sheet(
    figures: Mapping[str, Figure],
    places: Mapping[str, Window],
    captions: Sequence[Caption],
    size: tuple[int, int],
    theme: Theme,
) -> str:
    """What Plotly would draw of `sheet` with these arguments."""
    whole = sheet(figures, places, captions, size, theme)
    layout, (width, height) = whole["layout"], size
    parts = [tag("rect", width=width, height=height, fill=layout["paper_bgcolor"])]
    for index, figure in enumerate(figures.values()):
        suffix = str(index + 1) if index else ""
        across, up = layout[f"xaxis{suffix}"], layout[f"yaxis{suffix}"]
        x = Scale(across, *(width * share for share in across["domain"]))
        y = Scale(up, *(height * (1 - share) for share in up["domain"]))
        if "scaleanchor" in up:
            x, y = (each.with_unit(min(x.unit, y.unit)) for each in (x, y))
        traces = [each for each in whole["data"] if each["xaxis"] == f"x{suffix}"]
        images = [each for each in layout["images"] if each["xref"] == f"x{suffix}"]
        style = "image-rendering:pixelated" if figure["layout"].get("meta") == "pixels" else None
        parts.append(tag("g", _figure(traces, images, x, y), style=style))
    for note in layout["annotations"]:
        baseline = height * (1 - note["y"]) + note["font"]["size"] + 2
        parts.append(text(note["text"], width * note["x"] + 2, baseline, note["font"]))
    return tag(
        "svg",
        "".join(parts),
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        font_family=layout["font"]["family"],
        fill=layout["font"]["color"],
    )


def _figure(traces: list[Trace], images: list[dict[str, Any]], x: Scale, y: Scale) -> str:
    def clipped(content: str) -> str:
        box = {"x": x.start, "y": y.end, "width": x.length, "height": y.length}
        view = " ".join(f"{round(each, 2):g}" for each in box.values())
        return tag("svg", content, **box, viewBox=view) if content else ""

    def layer(name: str) -> str:
        return clipped("".join(_image(each, x, y) for each in images if each["layer"] == name))

    parts = [layer("below"), grid_lines(x, y), drawn_axis(x, y, True), drawn_axis(y, x, False)]
    for trace in traces:
        pixels = points(x.pixels(trace["x"]), y.pixels(trace["y"]))
        inside = np.flatnonzero(x.holds(trace["x"]) & y.holds(trace["y"]))
        if trace["mode"] == "lines":
            parts.append(clipped(_lines(trace, pixels)))
        elif trace["mode"] == "text":
            parts += [_label(trace, trace["text"][index], *pixels[index]) for index in inside]
        elif len(inside):
            size = trace["marker"]["size"]
            sizes = np.asarray(size)[inside] if np.ndim(size) else size
            parts.append(_markers(trace["marker"], pixels[inside], sizes))
    return "".join([*parts, layer("above")])


def _image(image: dict[str, Any], x: Scale, y: Scale) -> str:
    return tag(
        "image",
        href=image["source"],
        x=float(x.pixels(image["x"])),
        y=float(y.pixels(image["y"])),
        width=image["sizex"] * x.unit,
        height=image["sizey"] * y.unit,
        opacity=image["opacity"],
        preserveAspectRatio="none",
    )


def _listed(pixels: Floats) -> list[str]:
    return [f"{x:g},{y:g}" for x, y in pixels.clip(-_FARTHEST, _FARTHEST).round(1).tolist()]


def _lines(trace: Trace, pixels: Floats) -> str:
    is_drawn = np.isfinite(pixels).all(axis=1)
    begins = (is_drawn & ~np.r_[False, is_drawn][:-1])[is_drawn].tolist()
    steps = zip(begins, _listed(pixels[is_drawn]), strict=True)
    if not (path := "".join(("M" if is_first else " ") + place for is_first, place in steps)):
        return ""
    line, pattern, fill = trace["line"], "", trace["fillcolor"] if "fill" in trace else "none"
    if hatching := trace.get("fillpattern"):
        side = hatching["size"]
        ground = tag("rect", width=side, height=side, fill=hatching["bgcolor"])
        stripe = tag(
            "rect", width=side * hatching["solidity"], height=side, fill=hatching["fgcolor"]
        )
        tile = {"patternUnits": "userSpaceOnUse", "patternTransform": "rotate(45)"}
        pattern, fill = defined("pattern", ground + stripe, width=side, height=side, **tile)
    dashes = [each * max(line["width"], 3) for each in _DASHES.get(line.get("dash"), ())]
    return pattern + tag(
        "path",
        d=path,
        fill=fill,
        stroke=line["color"],
        stroke_width=line["width"],
        stroke_miterlimit=2,
        stroke_dasharray=" ".join(f"{each:g}" for each in dashes) or None,
    )


def _markers(marker: dict[str, Any], pixels: Floats, size: Floats | float) -> str:
    symbol, edge = marker["symbol"].removesuffix("-open"), marker["line"]
    is_open = symbol != marker["symbol"]
    style = {
        "fill": "none" if is_open else marker["color"],
        "stroke": marker["color"] if is_open else edge["color"],
        "stroke_width": edge["width"],
    }
    if isinstance(size, np.ndarray):
        circles = zip(pixels.tolist(), size.tolist(), strict=True)
        drawn = (tag("circle", cx=x, cy=y, r=diameter / 2) for (x, y), diameter in circles)
        return tag("g", "".join(drawn), **style)
    if symbol in _SYMBOLS:
        shape = tag("polygon", points=" ".join(_listed(_SYMBOLS[symbol] * size / 2)), **style)
    else:
        shape = tag("circle", r=size / 2, **style)
    stamp, address = defined("marker", shape, overflow="visible", markerUnits="userSpaceOnUse")
    # A line's last corner is neither its start nor in its middle, so it is given twice.
    corners = " ".join(_listed(np.vstack([pixels, pixels[-1]])))
    return stamp + tag(
        "polyline", points=corners, fill="none", marker_start=address, marker_mid=address
    )


def _label(trace: Trace, words: str, x: float, y: float) -> str:
    upright, sideways = trace["textposition"].split()
    height = 1 + LINE_HEIGHT * words.count("<br>")
    drop = (0.75 - {"top": 1, "middle": 0.5, "bottom": 0}[upright] * height) * trace["textfont"][
        "size"
    ]
    anchor = {"left": "end", "center": "middle", "right": "start"}[sideways]
    return text(words, x, y + drop, trace["textfont"], text_anchor=anchor)
