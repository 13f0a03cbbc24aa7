"""Figures of a Dirichlet's marginals: a Beta curve for two bins, intervals for many."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from chanviz.figures.bars import bin_axis, bin_margin, bin_window, bins_by_colour
from chanviz.figures.estimates import KEY_ROW, MASSES, Estimates, estimate_key, estimate_marks
from chanviz.figures.marks import (
    Figure,
    Trace,
    Window,
    area,
    axis,
    boxes,
    figure,
    grid_axis,
    in_layer,
    labels,
    line,
    points,
)
from chanviz.figures.moving_axes import Scale, held, moving_figure, rescaled
from chanviz.figures.text import share_names
from chanviz.figures.theme import Theme, translucent
from chanviz.maths.arrays import Floats


@dataclass(frozen=True, eq=False)
class Curve:
    """The density [n, 2] of one of two bins, with its central interval for each of MASSES."""

    density: Floats
    window: Window
    bands: Sequence[tuple[float, float]]


def curve_figure(
    title: str,
    curve: Curve,
    estimates: Estimates,
    end_notes: Sequence[str],
    is_large: bool,
    theme: Theme,
    names: Sequence[str] = (),
) -> Figure:
    """The whole interval. `end_notes` say what lies under an infinite end, if there is one."""
    curve = replace(curve, window=held(curve.window, title, theme, is_rescaled=False))
    window, traces = curve.window, _curve_traces(curve, estimates, is_large, theme)
    first, second = share_names(names, 2)
    if not is_large:
        x_axis = axis(first, nticks=3)
        return figure(title, traces, window, theme, x_axis, margins=(22, 22, 44, 36))
    for end, note, side in zip((0.04, 0.96), end_notes, ("right", "left"), strict=True):
        where = [window.at(end, 0.6 - 0.1 * end)] if note else []
        texts, position = [note] * len(where), f"middle {side}"
        note_mark = labels("end mass", where, texts, theme.ink, 13, position, halo=theme.paper)
        traces += in_layer("result", note_mark)
    axes = axis(f"{first} = 1 − {second}", nticks=6), axis("density")
    return figure(title, traces, window, theme, *axes, margins=(70, 22, 44, 36))


def close_curve_figure(
    title: str, curve: Curve, estimates: Estimates, x_title: str, is_large: bool, theme: Theme
) -> Figure:
    traces = rescaled(_curve_traces(curve, estimates, is_large, theme), curve.window)
    scales = Scale(x_title, 5 if is_large else 3), Scale("density", 5) if is_large else None
    return moving_figure(title, traces, curve.window, scales, theme)


def _curve_traces(curve: Curve, estimates: Estimates, has_key: bool, theme: Theme) -> list[Trace]:
    """A curve without `estimates` is drawn without its bands too, and counts as given."""
    window = curve.window
    x, y = curve.density[:, 0], np.minimum(curve.density[:, 1], window.top + window.height)
    traces = []
    for mass, (low, high) in zip(MASSES, curve.bands if estimates else [], strict=False):
        inside = (x >= low) & (x <= high)
        outline = np.vstack([[low, 0], points(x[inside], y[inside]), [high, 0]])
        traces.append(area(f"{mass:.0%} interval", outline, translucent(theme.accent, 0.22)))
    traces.append(line("density", points(x, y), theme.accent, 2.5))
    heights = window.at(0, [0.11, 0.06, 0])[:, 1]
    places = {
        name: None if probs is None else points(probs[0], height)
        for (name, probs), height in zip(estimates.items(), heights, strict=False)
    }
    traces += estimate_marks(places, 11 if has_key else 8)
    if estimates:
        traces = in_layer("result", *traces)
    if has_key:
        spot, key = window.at(0.02, 0.925), ["shaded: central 50, 80 and 95%"]
        traces += estimate_key(estimates, window.at(KEY_ROW, 0.975), theme)
        traces += in_layer("key", labels("band key", spot, key, theme.muted, 12, "middle right"))
    return traces


def intervals_figure(
    title: str,
    bands: Sequence[tuple[Floats, Floats]],
    estimates: Estimates,
    y_title: str,
    y_range: tuple[float, float],
    is_large: bool,
    theme: Theme,
    names: Sequence[str] = (),
) -> Figure:
    """Each bin's central intervals, one (low, high) for each of MASSES, the wider ones thinner."""
    n_bins = len(bands[0][0])
    bins, window = np.arange(1, n_bins + 1), held(bin_window(n_bins, *y_range), title, theme)
    traces = []
    for colour, own in bins_by_colour(n_bins):
        for mass, (low, high), reach in zip(MASSES, bands, (0.3, 0.19, 0.08), strict=True):
            outline = boxes(bins[own] - reach, bins[own] + reach, low[own], high[own])
            traces.append(area(f"{mass:.0%} interval", outline, translucent(colour, 0.5)))
    places = {
        name: None if probs is None else points(bins + shift, probs)
        for (name, probs), shift in zip(estimates.items(), (0, -0.22, 0.22), strict=False)
    }
    marks = estimate_marks(places, 10 if is_large and n_bins <= 10 else 6)
    traces = in_layer("result", *traces, *marks)
    axes = bin_axis(n_bins, is_large, names), grid_axis(y_title, nticks=6)
    if is_large:
        traces += estimate_key(estimates, window.at(KEY_ROW, 1), theme)
        axes[0]["title"]["text"] = "wide to thin: 50, 80 and 95% intervals"
    margins = 62, 12, bin_margin(names) + 14 * bool(names), 46 if is_large else 34
    return figure(title, traces, window, theme, *axes, margins=margins)
