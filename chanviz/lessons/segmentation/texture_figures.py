"""The pictures that show which features tell the painted regions apart."""

import numpy as np

from chanviz.figures import regions
from chanviz.figures.marks import (
    Figure,
    Window,
    area,
    axis,
    boxes,
    figure,
    in_layer,
    labels,
    line,
    points,
)
from chanviz.figures.raster import greys, raster
from chanviz.figures.text import percent, plain_names
from chanviz.figures.theme import CLASS_COLOURS, Theme, translucent
from chanviz.lessons.segmentation.charts import bar_outline
from chanviz.lessons.segmentation.model import Model
from chanviz.lessons.segmentation.params import FEATURES
from chanviz.lessons.segmentation.textures import Painted
from chanviz.maths.arrays import Floats
from chanviz.maths.segmentation.texture.features import MOST_COLOURS

RING_X = -0.07  # between the names and the bars

_N_BARS = 40


def ranking_figure(shares: Floats, chosen: int, theme: Theme) -> Figure:
    """A bar for each kind of feature. Row k lies at the height -k."""
    rows = -np.arange(len(shares), dtype=float)
    names = [f"{name}  " for name in FEATURES.values()]
    names[chosen] = f"<b>{names[chosen]}</b>"
    bars, texts = (
        boxes(0, shares, rows - 0.33, rows + 0.33),
        [f" {percent(s)}" if shares.any() else "" for s in shares],
    )
    own = boxes(0, shares[chosen], rows[chosen] - 0.33, rows[chosen] + 0.33)
    traces = [
        line("base", [[0, 0.5], [0, rows[-1] - 0.5]], theme.muted, 1),
        labels("names", points(RING_X - 0.04, rows), names, theme.ink, 12, "middle left"),
        *in_layer(
            "result",
            area("bars", bars, translucent(theme.muted, 0.45)),
            area("chosen", own, theme.accent),
            labels("shares", points(shares, rows), texts, theme.ink, 12, "middle right"),
        ),
    ]
    window = Window(RING_X - 0.04, 1, rows[-1] - 0.5, 0.5)
    return figure("What separates your regions", traces, window, theme, margins=(122, 46, 6, 36))


def feature_name(painted: Painted, kind: int) -> str:
    """In colour, a blur is that of the band which separates best."""
    name, kinds = [*FEATURES.values()][kind], painted.textures.survey.features.kinds
    if np.count_nonzero(kinds == kind) == 1:
        return name
    band, bands = (
        painted.ranking[0][kind] - kinds.searchsorted(kind),
        painted.textures.subject.band_names,
    )
    if len(bands) > MOST_COLOURS:
        return f"{name}, component {band + 1}"
    return f"{name}, {plain_names(bands, 20)[band]}"


def feature_picture(model: Model, painted: Painted, kind: int, theme: Theme) -> Figure:
    index, frame = painted.ranking[0][kind], model.frame
    drawn, (low, high) = model.result.drawn(frame), painted.textures.limits[index]
    field = (model.feature_over(index, drawn) - low) / (high - low)
    inside = model.subject.image.mask[drawn.slices]
    source = regions.field_source(field, inside, greys(), is_draft=model.result.is_draft)
    layers = [raster(source, model.subject.extent(frame))]
    return regions.picture_figure(feature_name(painted, kind), layers, model.window, theme)


def spread_figure(painted: Painted, kind: int, theme: Theme) -> Figure:
    """Each region's histogram of one feature, from the picture's black at 0 to its white at 1."""
    index, edges = painted.ranking[0][kind], np.linspace(0, 1, _N_BARS + 1)
    low, high = painted.textures.limits[index]
    values, traces = ((painted.features[index] - low) / (high - low)).clip(0, 1), []
    for region, colour in enumerate(CLASS_COLOURS[: painted.n_regions]):
        counts = np.histogram(values[painted.regions == region], edges)[0]
        outline = bar_outline(edges, (counts / max(counts.max(), 1)).round(3))
        traces.append(area(f"region {region}", outline, translucent(colour, 0.35), edge=colour))
    ends = axis(feature_name(painted, kind).lower())
    ends |= {"tickvals": [0.03, 0.97], "ticktext": ["low", "high"], "ticks": ""}
    hint = ["" if len(values) else "Paint on the image"]
    return figure(
        "Its histogram under each colour",
        [*in_layer("result", *traces), labels("hint", points(0.5, 0.5), hint, theme.muted)],
        Window(0, 1, 0, 1.05),
        theme,
        x_axis=ends,
        margins=(16, 16, 44, 36),
    )
