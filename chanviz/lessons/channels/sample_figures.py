"""Figures of a decoded sample: on a dial or a line, its channel vector, and its modes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from chanviz.figures.marks import (
    Figure,
    Trace,
    Window,
    area,
    axis,
    boxes,
    dots,
    figure,
    grid_axis,
    in_layer,
    kept_apart,
    labels,
    line,
    points,
    round_up,
    segments,
    uprights,
)
from chanviz.figures.theme import CLASS_COLOURS, Theme, translucent
from chanviz.lessons.channels.cycles import Cycle
from chanviz.maths.arrays import Floats
from chanviz.maths.channels.sample import DecodedSample

MOST_NAMED = 4  # modes

_N_POINTS = 720
_PETAL = 0.4  # the density's greatest height above the ring, whose radius is 1
_MARGINS = (58, 14, 44, 32)


class Shown(NamedTuple):
    """`rug` has the values that are drawn, and `readings` and `spans` the modes and intervals."""

    decoded: DecodedSample
    cycle: Cycle | None
    rug: Floats
    quantity: str
    readings: Sequence[str]
    spans: Sequence[str]

    def density(self) -> tuple[Floats, Floats]:
        """c · k(x) in proportion, whose peaks are the modes."""
        basis, coefficients = self.decoded.basis, self.decoded.coefficients
        x = np.linspace(*basis.domain, _N_POINTS + 1)
        return x, basis.expand(coefficients, x) / (coefficients.sum() * basis.spacing)


def mode_colour(rank: int) -> str:
    return CLASS_COLOURS[rank] if rank < MOST_NAMED else CLASS_COLOURS[7]


def dial_figure(shown: Shown, theme: Theme) -> Figure:
    decoded, cycle = shown.decoded, shown.cycle
    assert cycle is not None

    def place(values: ArrayLike, radii: ArrayLike) -> Floats:
        angles = 2 * np.pi * np.subtract(values, cycle.start) / cycle.period
        across, up = np.multiply(radii, np.sin(angles)), np.multiply(radii, np.cos(angles))
        return points(across, up) if cycle.is_clockwise else points(up, across)

    (x, heights), ticks = shown.density(), list(cycle.ticks)
    outline = place(x, 1 + _PETAL * heights / heights.max())
    tips = place(decoded.modes, 1.53)
    names = kept_apart(tips + points(0.14 * tips[:, 0], 0), 0.7, 0.14)
    wedges, needles = [], []
    for rank, (mode, (low, high)) in enumerate(
        zip(decoded.modes, decoded.mode_intervals, strict=True)
    ):
        colour, wedge = (
            mode_colour(rank),
            np.vstack([[0, 0], place(np.linspace(low, high, 25), 0.64)]),
        )
        spoke = segments(place(mode, [0, 1]), place(mode, [0.64, 1.43]))
        wedges.append(area(f"interval {rank + 1}", wedge, translucent(colour, 0.3)))
        needles.append(line(f"mode {rank + 1}", spoke, colour, 2.5))
        needles += _reading(shown, rank, names[rank], theme)
    traces = [
        *in_layer(
            "result",
            area(
                "under the density",
                np.vstack([outline, place(x[::-1], 1)]),
                translucent(theme.accent, 0.18),
            ),
            line("density", outline, theme.accent, 2),
            *wedges,
        ),
        line("ring", place(x, 1), theme.muted, 1.5),
        line("ticks", segments(place(ticks, 0.94), place(ticks, 1)), theme.muted, 1.5),
        labels("scale", place(ticks, 0.78), list(cycle.ticks.values()), theme.ink, 13),
        dots(
            "values",
            place(shown.rug, 1.04 + 0.14 * _spread(len(shown.rug))),
            translucent(theme.ink, 0.6),
            5,
        ),
        *in_layer("result", *needles),
        *in_layer("key", labels("key", [0, -1.75], [_key("wedge")], theme.muted, 12)),
    ]
    side = 2.1 if (np.abs(names[:, 0]) > 1.1).any() else 1.55  # room for a mode’s reading
    window = Window(-side, side, -1.82, 1.7)
    return figure(f"The sample: {shown.quantity}", traces, window, theme, equal_scales=True)


def line_figure(shown: Shown, theme: Theme) -> Figure:
    decoded, (x, heights) = shown.decoded, shown.density()
    top, spare = heights.max(), 0.03 * decoded.basis.length
    window = Window(x[0] - spare, x[-1] + spare, -0.12 * top, 1.3 * top)
    tops = np.interp(decoded.modes, x, heights)
    across = decoded.modes.clip(x[0] + spare, x[-1] - spare)
    names = kept_apart(points(across, tops + 0.05 * top), 0.14 * window.width, 0.07 * top)
    marks = []
    for rank, (mode, (low, high)) in enumerate(
        zip(decoded.modes, decoded.mode_intervals, strict=True)
    ):
        colour, within = mode_colour(rank), np.linspace(low, high, 25)
        band = np.vstack([[low, 0], points(within, np.interp(within, x, heights)), [high, 0]])
        marks.append(area(f"interval {rank + 1}", band, translucent(colour, 0.3)))
        marks.append(line(f"mode {rank + 1}", uprights(mode, 0, tops[rank]), colour, 2.5))
        marks += _reading(shown, rank, names[rank], theme)
    under = np.vstack([[x[0], 0], points(x, heights), [x[-1], 0]])
    rug = points(shown.rug, -top * (0.02 + 0.08 * _spread(len(shown.rug))))
    traces = [
        *in_layer(
            "result",
            area("under the density", under, translucent(theme.accent, 0.18)),
            line("density", points(x, heights), theme.accent, 2),
            *marks,
        ),
        dots("values", rug, translucent(theme.ink, 0.6), 5),
        *in_layer("key", labels("key", window.at(0.5, 0.98), [_key("band")], theme.muted, 12)),
    ]
    axes = axis(shown.quantity, nticks=7), axis("density", nticks=4)
    return figure("The sample", traces, window, theme, *axes, margins=(66, 14, 44, 32))


def _key(mark: str) -> str:
    return f"dots: values; curve: read back; {mark}: a mode’s 95% interval"


def _spread(n_values: int) -> Floats:
    """Offsets from 0 to 1 that keep equal values apart."""
    return np.arange(n_values, dtype=np.float64) * 0.6180339887 % 1


def _reading(shown: Shown, rank: int, place: Floats, theme: Theme) -> list[Trace]:
    if rank >= MOST_NAMED:
        return []
    text, colour = [shown.readings[rank]], mode_colour(rank)
    return [labels(f"reading {rank + 1}", place, text, colour, 14, bold=True, halo=theme.paper)]


def shares_figure(shown: Shown, theme: Theme) -> Figure:
    """A circle is cut open far from its modes."""
    decoded, cycle, basis = shown.decoded, shown.cycle, shown.decoded.basis
    shares, (low, high) = (
        decoded.coefficients / decoded.coefficients.sum(),
        decoded.posterior.interval(),
    )
    x, x_axis = basis.centres, axis(shown.quantity, nticks=5)
    apart = np.abs(x[:, None] - decoded.modes)
    if cycle:
        apart = np.minimum(apart % cycle.period, -apart % cycle.period)
        cut = x[apart.min(axis=1, initial=np.inf).argmax()] - basis.spacing / 2
        x, ticks = ((np.array(each) - cut) % cycle.period + cut for each in (x, [*cycle.ticks]))
        every = np.s_[:: 1 + (len("".join(cycle.ticks.values())) > 24)]
        x_axis = axis(
            shown.quantity, tickvals=ticks[every], ticktext=[*cycle.ticks.values()][every]
        )
    half, traces, is_free = 0.4 * basis.spacing, [], np.ones(len(x), bool)
    for rank, own in enumerate(decoded.windows[:MOST_NAMED]):
        bars = boxes(x[own] - half, x[own] + half, 0, shares[own])
        traces.append(area(f"mode {rank + 1}", bars, translucent(mode_colour(rank), 0.75)))
        is_free &= ~own
    others = boxes(x[is_free] - half, x[is_free] + half, 0, shares[is_free])
    traces.append(area("other channels", others, translucent(theme.muted, 0.4)))
    traces.append(line("intervals", uprights(x, low, high), theme.ink, 1.5))
    top = round_up(max(high.max(), shares.max()))
    window = Window(x.min() - 1.5 * half, x.max() + 1.5 * half, 0, 1.02 * top)
    y_axis = grid_axis("share cₙ / M", nticks=4, tickformat=".0%")
    title = "The channel vector, with 95% intervals"
    return figure(
        title, in_layer("result", *traces), window, theme, x_axis, y_axis, margins=_MARGINS
    )


def modes_figure(shown: Shown, theme: Theme) -> Figure:
    decoded = shown.decoded
    shares = (decoded.evidence / decoded.coefficients.sum())[:MOST_NAMED]
    rows, (low, high) = -np.arange(len(shares)), decoded.share_intervals[:MOST_NAMED].T
    texts = [f"{x}, from {span}" for x, span in zip(shown.readings, shown.spans, strict=True)]
    traces = [
        area(
            f"mode {rank + 1}",
            boxes(0, share, -rank - 0.16, -rank + 0.16),
            translucent(mode_colour(rank), 0.75),
        )
        for rank, share in enumerate(shares)
    ]
    amounts = [f"{each:,.1f}" for each in decoded.evidence[:MOST_NAMED]]
    traces += [
        line("intervals", segments(points(low, rows), points(high, rows)), theme.ink, 1.5),
        labels("modes", points(0, rows + 0.42), texts[:MOST_NAMED], theme.ink, 13, "middle right"),
        labels("evidence", points(1, rows + 0.42), amounts, theme.ink, 13, "middle left", True),
    ]
    if not len(shares):
        traces.append(labels("none", [0.5, -0.3], ["No peak is more than chance."], theme.muted))
    x_axis = axis("evidence, as a share of the sample", tickvals=[0, 0.5, 1], tickformat=".0%")
    window = Window(0, 1, 0.65 - max(len(shares), 2), 0.7)
    title = "The modes and their evidence"
    return figure(
        title, in_layer("result", *traces), window, theme, x_axis, margins=(18, 22, 44, 32)
    )
