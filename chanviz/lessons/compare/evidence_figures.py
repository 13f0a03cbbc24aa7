"""Figures of a same-source Bayes factor, and of measures against sample size or alpha."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from chanviz.figures.marks import (
    Axis,
    Figure,
    Trace,
    Window,
    area,
    axis,
    between,
    boxes,
    dots,
    figure,
    grid_axis,
    in_layer,
    kept_apart,
    labels,
    line,
    points,
)
from chanviz.figures.text import number, power_of_ten
from chanviz.figures.theme import CLASS_COLOURS, Theme, translucent
from chanviz.maths.arrays import Floats
from chanviz.maths.dirichlet.evidence import STRENGTHS, strength_of, verdict

ONE_COLOUR, TWO_COLOUR = WORLD_COLOURS = CLASS_COLOURS[2], CLASS_COLOURS[4]

_BORDERS = np.log10(list(STRENGTHS.values()))
_GAUGE_END = 3.2
_MOST_DECADES = 12
_NEARLY_ZERO = 1e-12


def claim_of(log_factor: float) -> str:
    return "no difference" if log_factor > 0 else "a real difference"


def gauge_figure(log_factor: float, theme: Theme) -> Figure:
    """The needle rests at an end of the scale when the factor lies beyond it."""
    needle = np.clip(log_factor / np.log(10), -_GAUGE_END, _GAUGE_END)
    window, ends = Window(-3.3, 3.3, 0, 3), np.array([[-1], [1]]) * _BORDERS
    strength = strength_of(log_factor)
    words = f"{strength} evidence for {claim_of(log_factor)}" if strength else verdict(log_factor)
    sides = ["real difference", "no difference"]
    traces = [
        area("undecided", boxes(-_BORDERS[0], _BORDERS[0], 0, 1), theme.grid),
        *(
            area("zone", boxes(border, side * _GAUGE_END, 0, 1), translucent(colour, 0.26))
            for side, own, colour in zip((-1, 1), ends, WORLD_COLOURS[::-1], strict=True)
            for border in own
        ),
        labels("sides", [[-2, 0.5], [2, 0.5]], sides, theme.ink, 12),
        *in_layer(
            "result",
            dots("needle", [needle, 1.2], theme.ink, 15, "triangle-down"),
            labels("verdict", [0, 2.35], [words.capitalize()], theme.ink, 15, bold=True),
        ),
    ]
    texts = [f"{least}:1" for least in STRENGTHS.values() for _ in sides]
    x_axis = axis("odds (Bayes factor)", tickvals=ends.T.ravel(), ticktext=texts, showline=False)
    return figure(
        "A real difference, or chance?", traces, window, theme, x_axis, margins=(8, 8, 42, 28)
    )


@dataclass(frozen=True, eq=False)
class Series:
    """`values` is [n], or [n, 3] for a median between the ends of a band."""

    name: str
    values: Floats
    colour: str
    dash: str = "solid"


@dataclass(frozen=True, eq=False)
class LogAxis:
    """What a figure's curves run over, with a cursor."""

    title: str
    nodes: Floats
    cursor: float

    def axis(self) -> Axis:
        powers = np.arange(round(np.log10(self.nodes[0])), np.log10(self.nodes[-1]) + 0.5)
        return axis(self.title, tickvals=powers, ticktext=[*map(_power, powers)])


@dataclass(frozen=True, eq=False)
class _Scale:
    """The heights of each series' values, and the axis that they are read on."""

    title: str
    heights: Sequence[Floats]
    ticks: dict[float, str]
    bottom: float
    top: float


def _power(exponent: float) -> str:
    return number(10.0**exponent) if abs(exponent) <= 2 else power_of_ten(round(exponent))


def _curves_figure(
    title: str,
    across: LogAxis,
    series: Sequence[Series],
    scale: _Scale,
    *,
    theme: Theme,
    behind: Sequence[Trace] = (),
    before: Sequence[Trace] = (),
) -> Figure:
    x = np.log10(across.nodes)
    window, traces = Window(x[0], x[-1], scale.bottom, scale.top), list(behind)
    middles = [heights[:, 1] if heights.ndim == 2 else heights for heights in scale.heights]
    ends = points(x[-1], np.clip([middle[-1] for middle in middles], scale.bottom, scale.top))
    direction = -1 if ends[:, 1].mean() > window.at(0, 0.5)[1] else 1
    ends = kept_apart(ends, 1, 0.08 * window.height, direction)
    for each, heights, middle, end in zip(series, scale.heights, middles, ends, strict=True):
        if heights.ndim == 2:
            band = between(x, heights[:, 0], heights[:, 2])
            traces += in_layer(
                "result", area(f"{each.name} band", band, translucent(each.colour, 0.2))
            )
        traces += in_layer(
            "result",
            line(each.name, points(x, middle), each.colour, 2.5, each.dash),
            labels("name", end, [f" {each.name}"], each.colour, 12, "middle right", bold=True),
        )
    cursor = points(np.log10(across.cursor), [min(scale.ticks), max(scale.ticks)])
    traces += [*in_layer("probe", line("cursor", cursor, theme.muted, 1)), *before]
    ticks = {"tickvals": list(scale.ticks), "ticktext": list(scale.ticks.values())}
    y_axis = grid_axis(scale.title, **ticks)
    return figure(title, traces, window, theme, across.axis(), y_axis, margins=(74, 84, 44, 38))


def factor_height(log_factor: Floats | float) -> Floats:
    """Even near a factor of 1 and logarithmic far from it, as factors can have a billion digits."""
    return np.arcsinh(log_factor / np.log(10))


def factor_figure(title: str, across: LogAxis, series: Sequence[Series], theme: Theme) -> Figure:
    """The series hold the factor's natural logarithm."""
    heights = [factor_height(each.values) for each in series]
    ends = np.array(theme.span(title, np.min(heights), np.max(heights)))
    smallest = [1, 3] if np.abs(ends).max() < np.arcsinh(100) else [1]
    sizes = [*smallest, *10 ** np.arange(1, 14)]
    ticks = {0.0: "0"}
    for side, sign in ((-1, "−"), (1, "+")):
        last = np.searchsorted(np.arcsinh(sizes), np.max(side * ends))
        for size in sizes[: max(int(last), 1) + 1]:
            ticks[float(np.arcsinh(side * size))] = sign + _power(np.log10(size))
    bottom, top = min(ticks), max(ticks)
    room = 0.06 * (top - bottom)
    scale = _Scale("log₁₀ of the Bayes factor", heights, ticks, bottom - room, top + room)
    left, right = np.log10(across.nodes[[0, -1]])
    undecided = boxes(left, right, *np.arcsinh(_BORDERS[0] * np.array([-1, 1])))
    sides = ["  ↑ favours one source", "  ↓ favours two sources"]
    places = points(left, [top + room / 2, bottom - room / 2])
    behind = in_layer("guides", area("undecided", undecided, translucent(theme.muted, 0.16)))
    before = [labels("sides", places, sides, theme.muted, 12, "middle right", halo=theme.paper)]
    return _curves_figure(title, across, series, scale, theme=theme, behind=behind, before=before)


def divergence_figure(
    title: str, across: LogAxis, series: Sequence[Series], theme: Theme
) -> Figure:
    """On a logarithmic axis, with a row of their own for 0 and for infinity."""
    values = np.array([each.values for each in series])
    logs = np.log10(values[(values > _NEARLY_ZERO) & np.isfinite(values)])
    low, high = (np.floor(logs.min()), np.ceil(logs.max())) if logs.size else (0, 0)
    low, high = theme.span((title, "decades"), low, max(high, low + 1))
    step = np.ceil(min(high - low, _MOST_DECADES) / 5)
    low, high = step * np.floor(low / step), step * np.ceil(high / step)
    ticks = {float(power): _power(power) for power in np.arange(low, high + 1, step)}
    if theme.span((title, "has 0"), 0, bool((values <= _NEARLY_ZERO).any()))[1]:
        ticks[float(low - step)] = "0"
    if theme.span((title, "has infinity"), 0, bool(np.isinf(values).any()))[1]:
        ticks[float(high + step)] = "infinite"
    heights = np.minimum(np.log10(np.maximum(values, _NEARLY_ZERO)), high + step)
    heights[values <= _NEARLY_ZERO] = low - step
    limits = min(ticks) - 0.15 * step, max(ticks) + 0.15 * step
    scale = _Scale("nats (log scale)", list(heights), ticks, *limits)
    return _curves_figure(title, across, series, scale, theme=theme)


def distance_figure(title: str, across: LogAxis, series: Sequence[Series], theme: Theme) -> Figure:
    """For values from 0 to 1."""
    heights = [each.values for each in series]
    scale = _Scale("distance", heights, {0: "0", 0.5: "0.5", 1: "1"}, -0.03, 1.03)
    return _curves_figure(title, across, series, scale, theme=theme)


def peaks_figure(across: LogAxis, series: Sequence[Series], peaks: Floats, theme: Theme) -> Figure:
    """Evidence as a share of its highest, with a mark at each of the alphas `peaks`."""
    heights = [each.values for each in series]
    scale = _Scale("share of its highest", heights, {0: "0", 0.5: "0.5", 1: "1"}, -0.03, 1.08)
    marks = in_layer(
        "result", dots("peaks", points(np.log10(peaks), 1), theme.ink, 8, edge=theme.paper)
    )
    return _curves_figure("Evidence p(c | α)", across, series, scale, theme=theme, before=marks)
