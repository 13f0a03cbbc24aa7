"""Figures of classes in the plane: their regions, and Bayes' rule at and through a probe."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PIL import ImageColor

from chanviz.cache import cached
from chanviz.figures.marks import (
    Figure,
    Trace,
    Window,
    axis,
    dots,
    figure,
    grid_axis,
    in_layer,
    joined,
    kept_apart,
    labels,
    line,
    points,
    segments,
)
from chanviz.figures.raster import Bytes, Raster, png_source, raster, shades
from chanviz.figures.text import plain, plain_names
from chanviz.figures.theme import (
    CLASS_SYMBOLS,
    MOST_LISTED,
    TWELVE_COLOURS,
    Theme,
    decision_colours,
    translucent,
)
from chanviz.maths.arrays import Floats, Ints, blocks

_MOST_SHADES = 36  # of each colour, if they fit one palette
_KEY_LETTERS = 46  # on a line that fits a phone
_KEY_LINE = 16  # pixels


class KeyEntry(NamedTuple):
    """`sample` is Plotly's markup, about `width` letters wide."""

    sample: str
    name: str
    width: int = 3


def key_entry(glyphs: str, name: str, colour: str) -> KeyEntry:
    return KeyEntry(_tinted(f"<b>{glyphs}</b>", colour), name)


def _tinted(glyphs: str, colour: str) -> str:
    return f"<span style='color:{colour}'>{glyphs}</span>"


@cached()
def _palette(colours: tuple[str, ...], opacity: float, n_shades: int) -> Bytes:
    alphas = np.linspace(4, 255 * opacity, n_shades).round()
    rows = [(*ImageColor.getrgb(colour), alpha) for colour in colours for alpha in alphas]
    return np.array(rows, dtype=np.uint8)


def field_of(at: Callable[[Floats], tuple[Floats, Ints]], places: Floats) -> tuple[Floats, Ints]:
    """A value and a decision for each of `places` [..., 2].

    `at` gets them in blocks, so that no array has a number for every class at every place.
    """
    rows, shape = places.reshape(-1, 2), places.shape[:-1]
    values, decisions = np.empty(len(rows)), np.empty(len(rows), np.uint8)
    for block in blocks(len(rows)):
        values[block], decisions[block] = at(rows[block])
    return values.reshape(shape), decisions.reshape(shape)


def shading(
    decided: Ints,
    certainty: Floats | None,
    n_classes: int,
    window: Window,
    theme: Theme,
    opacity: float = 0.44,
) -> tuple[list[KeyEntry], Raster]:
    """Each region in its class's colour, as strong as the largest posterior if that is given.

    `opacity` is that at a posterior of 1. Colours are never mixed, since two can pass for a third.
    """
    least = theme.key_span("posterior", 1 / n_classes, 1)[0]
    strength = (
        np.full(decided.shape, 0.7) if certainty is None else (certainty - least) / (1 - least)
    )
    strength = np.where(decided == n_classes, 0.9, strength)
    colours = decision_colours(n_classes)
    n_shades = min(_MOST_SHADES, 256 // len(colours))
    indices = decided.astype(np.uint8) * np.uint8(n_shades) + shades(strength, n_shades)
    source = png_source(indices, _palette(colours, opacity, n_shades))
    (regions,) = in_layer("result", raster(source, window))
    if certainty is None:
        return [], regions

    def entry(name: str, strength: float) -> KeyEntry:
        tints = [
            translucent(colour, round(strength * opacity, 2))
            for colour in colours[:-1][:MOST_LISTED]
        ]
        return KeyEntry("".join(_tinted("█", tint) for tint in tints), name, 1 + len(tints))

    return [entry("sure", 1), entry("unsure", 0.25)], regions


def rows_by_class(rows: Floats, true: Ints, n_classes: int) -> list[Trace]:
    size = 7 if len(rows) < 700 else 4
    return [
        dots(
            f"rows {index}", rows[true == index], TWELVE_COLOURS[index], size, CLASS_SYMBOLS[index]
        )
        for index in range(n_classes)
    ]


def mistakes(rows: Floats, theme: Theme) -> Trace:
    size = 13 if len(rows) < 100 else 8
    return in_layer("result", dots("mistakes", rows, theme.ink, size, "circle-open"))[0]


def learned_borders(curves: Sequence[Floats], theme: Theme) -> Trace:
    learned = line("learned boundaries", joined(curves), theme.accent, 3, "dash")
    return in_layer("result", learned)[0]


def dashed_ellipses(name: str, curves: Sequence[Floats], dash: str) -> list[Trace]:
    rings = [line(f"{name} {k}", ring, TWELVE_COLOURS[k], 2, dash) for k, ring in enumerate(curves)]
    return in_layer("guides", *rings)


def classes(
    means: Sequence[Floats], rings: Sequence[Floats], spokes: Sequence[Floats] | None, theme: Theme
) -> list[Trace]:
    """Per class: its components' means, their inner and outer ellipses, and two axes' ends.

    Classes without spokes are fitted to rows, and so are results.
    """
    traces = []
    for index, (centres, (inner, outer)) in enumerate(zip(means, rings, strict=True)):
        colour = TWELVE_COLOURS[index]
        traces += [
            line(f"inner ellipse {index}", joined(inner), colour, 1),
            line(f"ellipse {index}", joined(outer), colour, 2),
        ]
        if spokes:
            ends = segments(centres[0], spokes[index])
            traces += in_layer("guides", line(f"axes {index}", ends, colour, 1, "dot"))
        traces.append(dots(f"mean {index}", centres, colour, 11, CLASS_SYMBOLS[index], theme.ink))
    return traces if spokes else in_layer("result", *traces)


def borders(curves: Sequence[Floats], theme: Theme) -> Trace:
    return in_layer("result", line("boundaries", joined(curves), theme.ink, 2.2))[0]


def probe_mark(probe: Floats, theme: Theme) -> list[Trace]:
    return in_layer(
        "probe",
        dots("probe", probe, theme.ink, 20, "diamond", theme.paper),
        labels(
            "probe name", probe, ["   ← probe"], theme.ink, 18, "middle right", True, theme.paper
        ),
    )


def plane_figure(
    title: str,
    traces: Sequence[Trace],
    key: Sequence[KeyEntry],
    regions: Raster,
    window: Window,
    axis_names: Sequence[str],
    theme: Theme,
    equal_scales: bool = False,
    unnamed: Sequence[KeyEntry] = (),
) -> Figure:
    """The key is text above the frame: it covers nothing, and keeps its size in a small figure.

    The classes `unnamed` take the spare line above the frame, so that the frame never moves.
    Only more than six classes may need further lines.
    """
    caption = key_label(_key_lines(key), unnamed, window.at(0.001, 0.999), theme)
    ticks = {"mirror": True, "nticks": 7, "minexponent": 6, "automargin": True}
    x_axis, y_axis = (axis(name, **ticks) for name in plain_names(axis_names, 50))
    margins = (62, 12, 46, 44 + key_height(caption))
    return figure(
        title, [*traces, caption], window, theme, x_axis, y_axis, [regions], margins, equal_scales
    )


def key_label(
    lines: Sequence[str], unnamed: Sequence[KeyEntry], place: Floats, theme: Theme
) -> Trace:
    text = "<br>".join([*lines, *(_key_lines(unnamed, gap=2) or [" "])])
    (label,) = in_layer("key", labels("key", place, [text], theme.ink, 12, "top right"))
    return {**label, "meta": text}  # markup cannot be patched, so a new key counts as a new style


def key_height(label: Trace) -> int:
    """The pixels that a `key_label` needs above its spare line."""
    return _KEY_LINE * label["meta"].count("<br>")


def _key_lines(key: Sequence[KeyEntry], gap: int = 5) -> list[str]:
    lines, room = list[list[str]](), 0
    for sample, name, width in key:
        if width + len(name) > room:
            lines.append([])
            room = _KEY_LETTERS
        lines[-1].append(f"{sample} {name}")
        room -= width + len(name) + gap - 2
    return [(" " * gap).join(entries) for entries in lines]


def slice_line(probe: Floats, window: Window, theme: Theme) -> Trace:
    through = points([window.left, window.right], probe[1])
    dashes = line("probe line", through, translucent(theme.ink, 0.35), 1, "dash")
    return in_layer("guides", *in_layer("probe", dashes))[0]


def slice_figure(
    names: Sequence[str],
    x: Floats,
    posteriors: Floats,
    probe_x: float,
    axis_name: str,
    theme: Theme,
) -> Figure:
    traces: list[Trace] = []
    spots = points([x[_middle_of_peak(curve)] for curve in posteriors.T], posteriors.max(axis=0))
    spots = kept_apart(spots + np.array([0, 0.01]), 0.04 * (x[-1] - x[0]), 0.09)
    for index, (name, curve) in enumerate(zip(plain_names(names, 10), posteriors.T, strict=True)):
        colour, texts = TWELVE_COLOURS[index], [name] if curve.max() > 0.15 else []
        spot = spots[[index] * len(texts)]
        traces.insert(index, line(f"posterior {index}", points(x, curve), colour, 2.5))
        traces.append(
            labels(f"name {index}", spot, texts, colour, 13, "top center", True, theme.paper)
        )
    upright = line("probe", points(probe_x, [0, 1]), theme.muted, 1, "dash")
    traces = [*in_layer("probe", upright), *in_layer("result", *traces)]
    title, window = "Posteriors at the probe’s height", Window(x[0], x[-1], -0.02, 1.13)
    axes = axis(plain(axis_name, 40)), grid_axis("posterior", tickvals=[0, 0.5, 1])
    return figure(title, traces, window, theme, *axes, margins=(54, 12, 46, 34))


def _middle_of_peak(curve: Floats) -> int:
    high = np.flatnonzero(curve >= 0.9 * curve.max())
    longest = max(np.split(high, np.flatnonzero(np.diff(high) > 1) + 1), key=len)
    return int(longest[len(longest) // 2])
