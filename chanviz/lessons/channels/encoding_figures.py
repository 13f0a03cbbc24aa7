"""Figures of a few values in channels: the kernels that they light, and what is read back."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from chanviz.figures import triangle
from chanviz.figures.marks import (
    Axis,
    Figure,
    Trace,
    Window,
    area,
    axis,
    boxes,
    dots,
    figure,
    in_layer,
    joined,
    kept_apart,
    labels,
    line,
    points,
    segments,
)
from chanviz.figures.text import fixed, indexed
from chanviz.figures.theme import CLASS_COLOURS, Theme, translucent
from chanviz.maths.arrays import Floats
from chanviz.maths.channels.basis import ChannelBasis, Modes
from chanviz.maths.simplex import TRIANGLE

Place = Callable[[ArrayLike, ArrayLike], Floats]

LEAST_SHARE = 0.005  # that lights a channel and is written out

_N_COLOURS = 6
_VISIBLE = 1e-4  # the least share that is drawn
_PETAL = 0.75  # the height of a kernel on the dial, whose ring has radius 1
_MARGINS = (58, 14, 42, 30)


class Curves(NamedTuple):
    """The kernels' heights [points, N] at x, on a domain that begins at 0."""

    basis: ChannelBasis
    x: Floats
    heights: Floats
    x_title: str
    quantity: str

    def window(self, top: float) -> Window:
        """The domain and every channel's bar."""
        centres, spacing, length = self.basis.centres, self.basis.spacing, self.basis.length
        left, right = min(centres[0] - 0.45 * spacing, 0), max(centres[-1] + 0.45 * spacing, length)
        return Window(left - 0.01 * length, right + 0.01 * length, 0, top)

    def x_axis(self) -> Axis:
        ticks = np.linspace(0, self.basis.length, 5 if self.basis.periodic else 6)
        return axis(self.x_title, tickvals=ticks)


def on_dial(turns: ArrayLike, heights: ArrayLike) -> Floats:
    """Points [..., 2] at these heights above the ring, anticlockwise from the right."""
    angles, radii = 2 * np.pi * np.asarray(turns), 1 + _PETAL * np.asarray(heights)
    return points(radii * np.cos(angles), radii * np.sin(angles))


def colour_of(channel: int) -> str:
    return CLASS_COLOURS[channel % _N_COLOURS]


def _value_names(n_values: int) -> list[str]:
    return [indexed("x", index) for index in range(n_values)]


def _lit_kernels(curves: Curves, values: Floats, place: Place, theme: Theme) -> list[Trace]:
    """Each kernel's outline, and in colour those that are lit. `place` maps x and heights."""
    basis = curves.basis
    is_lit = basis.encode(values).sum(axis=0) >= LEAST_SHARE
    fills, outlines = [], []
    for channel, heights in enumerate(curves.heights.T):
        x, colour = curves.x, colour_of(channel)
        if basis.periodic:  # cut the circle opposite the kernel
            x = (x - basis.centres[channel] + basis.length / 2) % basis.length
            order = np.argsort(x, kind="stable")
            x, heights = x[order] + basis.centres[channel] - basis.length / 2, heights[order]
        first, last = np.flatnonzero(heights > _VISIBLE)[[0, -1]]
        x, heights = (each[max(first - 1, 0) : last + 2] for each in (x, heights))
        outline = place(x, heights)
        lit = np.vstack([outline, place(x[::-1], 0)]) if is_lit[channel] else outline[:0]
        fills.append(area(f"lit {channel + 1}", lit, translucent(colour, 0.5)))
        outlines.append(line(f"kernel {channel + 1}", outline, translucent(theme.muted, 0.6), 1.2))
    return [*in_layer("result", *fills), *outlines]


def kernels_figure(curves: Curves, values: Floats, theme: Theme) -> Figure:
    top = curves.heights.max()
    window = curves.window(1.3 * top)
    names = kept_apart(points(1.2 * top, values), np.inf, 0.025)[:, ::-1]
    traces = [
        *_lit_kernels(curves, values, points, theme),
        *_needles(curves, values, 1.1 * top, points, theme),
        labels("value names", names, _value_names(len(values)), theme.ink, 15, bold=True),
    ]
    axes = curves.x_axis(), axis("share kₙ(x)", nticks=4)
    axes[0]["ticklabelstandoff"] = 8
    title = f"The {curves.quantity} lights its channels"
    return figure(title, traces, window, theme, *axes, margins=(58, 14, 50, 30))


def _needles(curves: Curves, values: Floats, top: float, place: Place, theme: Theme) -> list[Trace]:
    """A line at each value, with a dot where it meets a kernel."""
    encoded = curves.basis.encode(values)
    owners, channels = np.nonzero(encoded > _VISIBLE)
    meetings = place(values[owners], encoded[owners, channels])
    return [
        line("values", segments(place(values, 0), place(values, top)), theme.ink, 1.5),
        *in_layer("result", dots("shares", meetings, theme.ink, 8, edge=theme.paper)),
    ]


def dial_figure(curves: Curves, values: Floats, theme: Theme) -> Figure:
    top = curves.heights.max()

    def place(x: ArrayLike, heights: ArrayLike) -> Floats:
        return on_dial(np.divide(x, curves.basis.length), np.divide(heights, top))

    quarters = np.arange(4) / 4 * curves.basis.length
    tips = kept_apart(place(values, 1.3 * top), 0.24, 0.2)
    window = Window(-2.15, 2.15, -2.15, 2.4)
    names = _value_names(len(values)) if len(values) > 1 else [f"{curves.quantity} x₁"]
    named = zip(names, values, strict=True)
    given = ", ".join(f"{name} = {fixed(value, 1)}°" for name, value in named)
    numbers = [indexed("k", channel) for channel in range(len(curves.basis.centres))]
    traces = [
        *_lit_kernels(curves, values, place, theme),
        line("ring", place(curves.x, 0), theme.muted, 1.5),
        labels("scale", place(quarters, -0.72 * top), [f"{q:g}°" for q in quarters], theme.muted),
        labels("channels", place(curves.basis.centres, -0.27 * top), numbers, theme.ink, 13),
        *_needles(curves, values, 1.12 * top, place, theme),
        labels("value names", tips, _value_names(len(values)), theme.ink, 15, bold=True),
        labels("given", window.at(0, 0.98), [given], theme.ink, 15, "middle right", bold=True),
    ]
    title = f"The {curves.quantity} lights its channels"
    return figure(title, traces, window, theme, equal_scales=True)


def vector_figure(curves: Curves, encoded: Floats, theme: Theme) -> Figure:
    coefficients, centres = encoded.sum(axis=0), curves.basis.centres
    window = curves.window(1.28 * len(encoded) * curves.heights.max())
    left, right = centres - 0.36 * curves.basis.spacing, centres + 0.36 * curves.basis.spacing
    traces = []
    for first in range(min(_N_COLOURS, len(centres))):
        own = slice(first, None, _N_COLOURS)
        outline = boxes(left[own], right[own], 0, coefficients[own])
        traces.append(area(f"bars {first + 1}", outline, colour_of(first)))
    is_tight = len(centres) > 14 and curves.basis.periodic
    lit = np.flatnonzero(coefficients >= LEAST_SHARE)
    texts = [fixed(each).removeprefix("0" if is_tight else "") for each in coefficients[lit]]
    tops = points(centres[lit], coefficients[lit])
    size, every = (10, np.s_[::2]) if is_tight else (12, np.s_[:])
    traces.append(labels("coefficients", tops, texts, theme.ink, size, "top center"))
    numbers = np.arange(1, len(centres) + 1)[every].astype(str).tolist()
    x_axis = axis("channel n", tickvals=centres[every], ticktext=numbers)
    y_axis = axis("stored share cₙ", nticks=4)
    title = "What is stored in each channel"
    return figure(
        title, in_layer("result", *traces), window, theme, x_axis, y_axis, margins=_MARGINS
    )


def decoded_figure(
    curves: Curves, values: Floats, *, modes: Modes, readings: Sequence[str], theme: Theme
) -> Figure:
    coefficients = curves.basis.encode(values).sum(axis=0)
    tallest = len(values) * (curves.heights**2).sum(axis=1).max()
    window, match = curves.window(1.4 * tallest), points(curves.x, curves.heights @ coefficients)
    tops = points(modes.values, modes.peaks)
    room = 0.13 * window.width
    places = tops + points(0, (0.09 if curves.basis.periodic else 0.19) * window.top)
    places[:, 0] = np.clip(places[:, 0], window.left + 0.8 * room, window.right - 0.8 * room)
    places = kept_apart(places, 2 * room, 0.15 * window.top)
    texts = [f"{x} ({fixed(share)})" for x, share in zip(readings, modes.evidence, strict=True)]
    under = np.vstack([[0, 0], match, [curves.basis.length, 0]])
    result = in_layer(
        "result",
        area("under the match", under, translucent(theme.accent, 0.16)),
        line("match", match, theme.accent, 2.5),
        line("drops", segments(points(modes.values, 0), tops), theme.accent, 1.5, "dot"),
        dots("modes", tops, theme.accent, 11, edge=theme.paper),
        labels("readings", places, texts, theme.accent, 13, bold=True, halo=theme.paper),
    )
    traces = [*result, dots("values", points(values, 0), theme.ink, 11, "triangle-up")]
    axes = curves.x_axis(), axis("match c · k(x)", nticks=4)
    title = "● read back (its evidence), ▲ truth"
    return figure(title, traces, window, theme, *axes, margins=_MARGINS)


def triangle_figure(curves: Curves, region: Floats, encoded: Floats, theme: Theme) -> Figure:
    """`region` is the outline of all mixtures, and `encoded` [values, 3] the single values."""
    path, singles = curves.heights @ TRIANGLE, encoded @ TRIANGLE
    jumps = np.flatnonzero(np.abs(np.diff(path, axis=0)).max(axis=1) > 0.4) + 1
    centre, mean = TRIANGLE.mean(axis=0), singles.mean(axis=0)
    inward = (centre - singles) / np.linalg.norm(centre - singles, axis=1, keepdims=True)
    names = kept_apart(singles + 0.075 * inward, 0.05, 0.04)
    key = Window(-0.07, -0.02, 0.78, 0.94)
    meanings = ["one value", "mixtures", "the mean, c / M"]
    mark = partial(dots, colour=CLASS_COLOURS[4], size=13, symbol="diamond", edge=theme.paper)
    traces = [
        *in_layer("result", area("mixtures", region, translucent(theme.accent, 0.14))),
        *in_layer("guides", triangle.grid(theme)),
        triangle.outline(theme),
        *triangle.corner_names([f"channel {index + 1}" for index in range(3)]),
        *in_layer(
            "result",
            line("single values", joined(np.split(path, jumps)), theme.accent, 3),
            line("spokes", segments(singles, mean), theme.muted, 1.5, "dot"),
            dots("values", singles, theme.ink, 8),
            mark("mean", mean),
            labels(
                "value names", names, _value_names(len(singles)), theme.ink, 15, halo=theme.paper
            ),
        ),
        *in_layer(
            "key",
            line("key line", key.at([0, 1], 1), theme.accent, 3),
            area("key area", key.part(0, 1, 0.5, 0.7).corners, translucent(theme.accent, 0.14)),
            mark("key mean", key.at(0.5, 0.2)),
            labels("key", key.at(1.3, [1, 0.6, 0.2]), meanings, theme.ink, 13, "middle right"),
        ),
    ]
    title = "Three channels: where their vectors can lie"
    return figure(title, traces, triangle.WINDOW, theme, equal_scales=True)
