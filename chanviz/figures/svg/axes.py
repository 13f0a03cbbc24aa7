"""Where an axis lies in the picture, and its grid, ticks and title."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from chanviz.figures.marks import Axis, round_up
from chanviz.figures.svg.elements import tag, text
from chanviz.figures.text import number
from chanviz.maths.arrays import Bools, Floats

_LETTER_WIDTH = 0.56  # of the type's size


@dataclass(frozen=True)
class Scale:
    """The axis's range runs from the pixel `start` to the pixel `end`."""

    axis: Axis
    start: float
    end: float

    @property
    def length(self) -> float:
        return abs(self.end - self.start)

    @property
    def unit(self) -> float:
        """In pixels."""
        return self.length / np.ptp(self.axis["range"])

    def pixels(self, values: ArrayLike) -> Floats:
        low, high = self.axis["range"]
        return self.start + (np.asarray(values) - low) / (high - low) * (self.end - self.start)

    def holds(self, values: ArrayLike) -> Bools:
        return np.abs(2 * self.pixels(values) - self.start - self.end) <= self.length + 1e-6

    def with_unit(self, unit: float) -> "Scale":
        """Shortened about its middle."""
        cut = (self.end - self.start) * (1 - unit / self.unit) / 2
        return replace(self, start=self.start + cut, end=self.end - cut)

    def ticks(self) -> list[tuple[float, str]]:
        """Each one's pixel and text."""
        values = np.asarray(self.axis["tickvals"] if "tickvals" in self.axis else self._round())
        texts = self.axis.get("ticktext") or [self._written(each) for each in values.tolist()]
        placed = zip(self.pixels(values).tolist(), texts, self.holds(values), strict=False)
        return [(pixel, label) for pixel, label, is_shown in placed if is_shown]

    def _round(self) -> Floats:
        low, high = sorted(self.axis["range"])
        room = self.length / (80 if self.start < self.end else 40)
        most = self.axis.get("nticks", min(max(room, 4), 9) + 1)
        step = round_up((high - low) / most * (1 + 1e-9), (2, 5))
        return step * np.arange(math.floor(low / step), math.ceil(high / step) + 1)

    def _written(self, value: float) -> str:
        """Ticks are round numbers, so of a format only the percent sign matters."""
        if self.axis.get("tickformat", "").endswith("%"):
            return f"{number(100 * value, 12)}%"
        return number(value, 12)


def grid_lines(x: Scale, y: Scale) -> str:
    return "".join(
        _rules([pixel for pixel, _ in own.ticks()], other.start, other.end, own is x, colour)
        for own, other in ((x, y), (y, x))
        if own.axis.get("showgrid") and (colour := own.axis["gridcolor"])
    )


def drawn_axis(own: Scale, other: Scale, is_across: bool) -> str:
    axis, outward = own.axis, 1 if is_across else -1
    if not axis["visible"]:
        return ""
    parts, ticks = [], own.ticks() if axis.get("showticklabels", True) else []
    if axis["showline"]:
        sides = [other.start, other.end] if axis.get("mirror") else [other.start]
        parts.append(_rules(sides, own.start, own.end, not is_across, axis["linecolor"]))
    reach = axis["ticklen"] if axis["ticks"] else 0
    places = [pixel for pixel, _ in ticks]
    tips = other.start + outward * reach
    parts.append(_rules(places, other.start, tips, is_across, axis["tickcolor"]))

    font, title = axis["tickfont"], axis["title"]
    edge = tips + outward * (2 + axis.get("ticklabelstandoff", 0))
    width = _LETTER_WIDTH * font["size"] * max((len(each) for _, each in ticks), default=0)
    is_slanted = "autotickangles" in axis and width > np.diff(places).min(initial=np.inf)
    for pixel, label in ticks:
        if is_slanted:
            x, y = pixel + 4, edge + font["size"] / 2
            slant = {"text_anchor": "end", "transform": f"rotate(-40 {x:.1f} {y:.1f})"}
            parts.append(text(label, x, y, font, **slant))
        elif is_across:
            parts.append(text(label, pixel, edge + font["size"], font, text_anchor="middle"))
        else:
            parts.append(text(label, edge, pixel + 0.35 * font["size"], font, text_anchor="end"))
    middle, heading = (own.start + own.end) / 2, title["font"]
    if is_across:
        depth = font["size"] * max((1 + each.count("<br>") for _, each in ticks), default=0)
        baseline = edge + depth + title["standoff"] + heading["size"]
        parts.append(text(title["text"], middle, baseline, heading, text_anchor="middle"))
    else:
        baseline = max(edge - width - title["standoff"] - 3, heading["size"])
        turned = {"text_anchor": "middle", "transform": "rotate(-90)"}
        parts.append(text(title["text"], -middle, baseline, heading, **turned))
    return "".join(parts)


def _rules(places: list[float], start: float, end: float, are_upright: bool, colour: str) -> str:
    form = "M{0:.1f} {1:.1f}V{2:.1f}" if are_upright else "M{1:.1f} {0:.1f}H{2:.1f}"
    path = "".join(form.format(place, start, end) for place in places)
    return tag("path", d=path, stroke=colour, shape_rendering="crispEdges") if path else ""
