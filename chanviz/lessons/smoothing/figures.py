"""Figures of channel smoothing: pictures, signals, and the probe's channel vector."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from chanviz.cache import cached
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
    segments,
)
from chanviz.figures.raster import (
    CLEAR,
    Bytes,
    Raster,
    colour_bar,
    evenly,
    greys,
    image_source,
    masked_source,
    png_source,
    ramp,
    raster,
    shades,
    viridis,
)
from chanviz.figures.regions import upscaled
from chanviz.figures.theme import CLASS_COLOURS, Theme, translucent
from chanviz.maths.arrays import Bools, Floats
from chanviz.maths.channels.kernels import Reals

FILTER_NAMES = {"channels": "Channels", "gaussian": "Gaussian", "median": "Median"}
FILTER_TITLES = {
    "channels": "Voting (channels)",
    "gaussian": "Averaging (Gaussian)",
    "median": "Median",
}
FILTER_COLOURS = dict(zip(FILTER_NAMES, CLASS_COLOURS, strict=False))
PROBE_COLOUR = CLASS_COLOURS[4]

_LEAST_PIXELS_ACROSS = 400
_MOST_NAMED_MODES = 3
_LEVEL_TICKS = [0, 0.5, 1]
_KEY_ROOM = 1.1  # times the length of the signal
_SIGNAL_MARGINS = (54, 12, 42, 34)

_frame = partial(figure, margins=(4, 4, 2, 32), equal_scales=True)


class Crop(NamedTuple):
    """Whole pixels of a picture. Figures have x to the right and y up, one unit to the pixel."""

    left: int
    right: int
    bottom: int
    top: int

    def of(self, pixels: NDArray[Any]) -> NDArray[Any]:
        """The bottom row first."""
        return pixels[::-1][self.bottom : self.top, self.left : self.right]


def cropped(shape: tuple[int, ...], zoom: Window | None) -> Crop:
    height, width = shape
    if zoom is None:
        return Crop(0, width, 0, height)
    left, bottom = int(np.clip(zoom.left, 0, width - 1)), int(np.clip(zoom.bottom, 0, height - 1))
    right, top = np.clip(np.ceil([zoom.right, zoom.top]), [left + 1, bottom + 1], [width, height])
    return Crop(left, int(right), bottom, int(top))


def indexed_source(indices: Bytes, palette: Bytes, mask: Bools | None, crop: Crop) -> str:
    """At most 255 colours."""
    shown = crop.of(indices if mask is None else np.where(mask, indices, np.uint8(CLEAR)))
    return masked_source(upscaled(shown, _LEAST_PIXELS_ACROSS), palette)


def level_source(levels: Reals, palette: Bytes, mask: Bools | None, crop: Crop) -> str:
    known = levels if mask is None else np.where(mask, levels, 0)
    return indexed_source(shades(np.asarray(known), CLEAR), palette, mask, crop)


def colour_source(colours: Bytes, mask: Bools | None, crop: Crop) -> str:
    """Of one or three bands [height, width, bands]."""
    bands = [*np.moveaxis(colours, 2, 0), *([] if mask is None else [255 * mask.astype(np.uint8)])]
    # Only few pixels are enlarged, since noise in colour makes a large file.
    shown = np.dstack([upscaled(crop.of(band), _LEAST_PIXELS_ACROSS // 2) for band in bands])[::-1]
    return image_source(Image.fromarray(shown[..., 0] if len(bands) == 1 else shown))


def whole_figure(source: str, extent: Window, part: Window, theme: Theme) -> Figure:
    """A large image, with a frame around the part that the other figures show."""
    traces = [
        line("part edge", boxes(*part), "black", 4),
        line("part", boxes(*part), CLASS_COLOURS[6], 2),
    ]
    images = [raster(source, extent)]
    return _frame("The whole image", in_layer("probe", *traces), extent, theme, images=images)


def picture_figure(
    title: str,
    image: Raster,
    crop: Crop,
    probe: Floats,
    caption: str,
    theme: Theme,
    key: str | None = None,
) -> Figure:
    """A picture in a square frame, with a ring at the probe. `key` names a bar from 0 to 100%."""
    extent = Window(*crop)
    side, (x, y) = max(extent.width, extent.height), extent.at(0.5, 0.5)
    square = Window(x - side / 2, x + side / 2, y - side / 2, y + side / 2)
    is_shown = extent.left <= probe[0] <= extent.right and extent.bottom <= probe[1] <= extent.top
    under = points(x, extent.bottom - 0.055 * side)
    images = [image]
    traces = [
        *in_layer(
            "probe", dots("probe", [probe] if is_shown else [], PROBE_COLOUR, 11, "circle-open")
        ),
        *in_layer("result", labels("caption", under, [caption], theme.ink)),
    ]
    if key:
        ticks = evenly(["0", "50%", "100%"])
        bar, texts = colour_bar(viridis(), square.part(1.04, 1.09, 0.03, 0.8), key, ticks, theme)
        images, traces = [*images, bar], [*traces, *texts]
    return _frame(title, traces, square.part(0, 1.3 if key else 1, -0.11, 1), theme, images=images)


def patch_figure(
    title: str, levels: Reals, mask: Bools, marks: Sequence[Trace], caption: str, theme: Theme
) -> Figure:
    """A square of pixels around the probe, which is at (0, 0)."""
    side = len(levels)
    extent = Window(-side / 2, side / 2, -side / 2, side / 2)
    source = level_source(levels, greys(), mask, Crop(0, side, 0, side))
    traces = [
        *marks,
        *in_layer("probe", line("probe", boxes(-0.5, 0.5, -0.5, 0.5), PROBE_COLOUR, 2)),
        *in_layer("result", labels("caption", extent.at(0.5, -0.055), [caption], theme.ink)),
    ]
    window = extent.part(0, 1, -0.11, 1)
    return _frame(title, traces, window, theme, images=[raster(source, extent)])


def vote_marks(offsets: Floats, weights: Floats, agrees: Bools) -> list[Trace]:
    """A disc or a ring on each neighbour [n, 2], with an area in proportion to its weight."""
    sizes = 13 * np.sqrt(weights / weights.max())
    # Each trace has every neighbour, so that a drag changes only sizes.
    return in_layer(
        "result",
        dots("for", offsets, FILTER_COLOURS["channels"], sizes * agrees),
        dots("against", offsets, CLASS_COLOURS[3], sizes * ~agrees, "circle-open"),
    )


def vector_figure(
    centres: Floats,
    coefficients: Floats,
    is_won: Bools,
    curve: Floats,
    modes: Floats,
    evidence: Floats,
    answers: Mapping[str, float],
    theme: Theme,
    title: str,
) -> Figure:
    """`curve` and `modes` are points of c . k(x), the winner first; `answers` are rows below."""
    half, colour = 0.3 * (centres[1] - centres[0]), FILTER_COLOURS["channels"]
    bars = [
        area(name, boxes(centres[own] - half, centres[own] + half, 0, coefficients[own]), fill)
        for name, own, fill in (
            ("winning channels", is_won, translucent(colour, 0.45)),
            ("other channels", ~is_won, translucent(CLASS_COLOURS[3], 0.45)),
        )
    ]
    named = modes[:_MOST_NAMED_MODES]
    texts = [f"{x:.2f}: {share:.0%}" for x, share in zip(named[:, 0], evidence, strict=False)]
    tops = np.maximum(named[:, 1], coefficients[np.abs(named[:, :1] - centres).argmin(axis=1)])
    places = kept_apart(points(named[:, 0], tops + 0.04), 0.32, 0.09)
    traces = in_layer(
        "result",
        *bars,
        line("curve", curve, theme.ink, 1.5),
        dots("modes", modes, theme.ink, 7),
        labels("mode names", places, texts, theme.ink, 13, "top center", True, theme.paper),
    )
    rows = -0.03 - 0.085 * np.arange(1, len(answers) + 1)
    traces.append(line("rows", segments(points(0, rows), points(1, rows)), theme.grid, 1))
    for (name, level), row in zip(answers.items(), rows, strict=True):
        ink = FILTER_COLOURS.get(name, theme.muted)
        traces += [
            *in_layer("result", dots(name, [level, row], ink, 9, "diamond")),
            labels(f"{name} name", [-0.04, row], [name.capitalize()], ink, 12, "middle left"),
        ]
    reach = max(0.36, half - centres[0] + 0.02)
    return figure(
        title,
        traces,
        Window(-reach, 1 + reach, rows[-1] - 0.06, 0.72),
        theme=theme,
        x_axis=axis("level", tickvals=_LEVEL_TICKS),
        y_axis=grid_axis("coefficient", tickvals=[0, 0.2, 0.4, 0.6]),
        margins=_SIGNAL_MARGINS,
    )


def _along_the_signal(
    title: str,
    traces: Sequence[Trace],
    n_samples: int,
    probe: int,
    theme: Theme,
    room: Window,
    quantity: str = "level",
    images: Sequence[dict[str, Any]] = (),
) -> Figure:
    """`room` has levels upward, and shares of the signal's length across."""
    mark = line("probe", points(probe, [0, 1]), PROBE_COLOUR, 1.5)
    return figure(
        title,
        [*traces, *in_layer("probe", mark)],
        Window(-0.5, room.right * n_samples - 0.5, room.bottom, room.top),
        theme=theme,
        x_axis=axis("sample", tickvals=np.arange(0, n_samples + 1, 100)),
        y_axis=axis(quantity, tickvals=_LEVEL_TICKS),
        images=images,
        margins=_SIGNAL_MARGINS,
    )


def _trace_of(levels: Reals) -> Floats:
    return points(np.arange(len(levels)), levels)


def field_source(field: Reals, theme: Theme) -> str:
    """`field` is c . k(x) as [samples, levels], which is at most 1/2."""
    return png_source(shades(2 * np.asarray(field, float).T), _field_palette(theme))


@cached()
def _field_palette(theme: Theme) -> Bytes:
    return ramp([theme.paper, FILTER_COLOURS["channels"]])


def signal_figure(noisy: Reals, source: str, probe: int, theme: Theme) -> Figure:
    extent = Window(-0.5, len(noisy) - 0.5, 0, 1)
    place = extent.part(1.015, 1.035, 0.03, 0.75)
    bar, texts = colour_bar(_field_palette(theme), place, "c · k", evenly(["0", "0.5"]), theme)
    return _along_the_signal(
        "Noisy samples over their blurred channels",
        [dots("noisy", _trace_of(noisy), theme.ink, 4), *texts],
        len(noisy),
        probe=probe,
        theme=theme,
        room=Window(0, _KEY_ROOM, -0.04, 1.04),
        images=[*in_layer("result", raster(source, extent)), bar],
    )


def confidence_figure(confidence: Reals, probe: int, theme: Theme) -> Figure:
    curve = line("confidence", _trace_of(confidence), FILTER_COLOURS["channels"])
    room = Window(0, _KEY_ROOM, 0, 1.08)
    title, traces = "The winner’s share (confidence)", in_layer("result", curve)
    return _along_the_signal(title, traces, len(confidence), probe, theme, room, "share")


def filtered_figure(
    name: str, levels: Reals, clean: Reals, caption: str, probe: int, theme: Theme
) -> Figure:
    traces = [
        line("clean", _trace_of(clean), theme.muted, 1, "dot"),
        *in_layer(
            "result",
            line("filtered", _trace_of(levels), FILTER_COLOURS[name]),
            labels("caption", [len(clean) / 2, 1.13], [caption], theme.ink),
        ),
    ]
    title, room = f"{FILTER_TITLES[name]}; truth dotted", Window(0, 1, -0.04, 1.22)
    return _along_the_signal(title, traces, len(clean), probe, theme, room=room)
