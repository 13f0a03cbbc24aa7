"""The bar charts beside the simplex: the counts' moments, and a table's mean composition."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from chanviz.figures.marks import (
    Figure,
    Window,
    area,
    axis,
    boxes,
    figure,
    labels,
    line,
    points,
    segments,
)
from chanviz.figures.text import fixed, indexed, plain
from chanviz.figures.theme import CLASS_COLOURS, Theme, translucent
from chanviz.maths.arrays import Floats


def moments_figure(
    n_trials: int, moments: Mapping[str, tuple[Floats, Floats]], theme: Theme
) -> Figure:
    """Each bin's mean count with a whisker of one standard deviation, in theory and as drawn."""
    bins, traces = np.arange(len(moments["theory"][0])), []
    written = partial(labels, size=12 if len(bins) < 4 else 10, position="top center")
    for (name, (means, spreads)), shift in zip(moments.items(), (-0.21, 0.21), strict=True):
        x, ink = bins + shift, theme.accent if shift > 0 else theme.ink
        for index, colour in zip(bins, CLASS_COLOURS, strict=False):
            bar = boxes(x[index] - 0.18, x[index] + 0.18, 0, means[index])
            fill = translucent(colour, 0.15) if shift > 0 else colour
            traces.append(area(f"{name} {index + 1}", bar, fill, edge=colour))
        tops = points(x, means + spreads)
        texts = [fixed(mean, 1 if n_trials <= 100 else 0) for mean in means]
        traces += [
            line(f"{name} spread", segments(points(x, means - spreads), tops), ink),
            written(f"{name} means", tops, texts, colour=ink),
        ]
    # Heights are shares of M, so that the axes hold still while M changes.
    marks = {"tickvals": [0, 0.5, 1], "ticktext": ["0", "M/2", "M"]}
    return figure(
        f"Mean ± sd: theory beside <span style='color:{theme.accent}'>experiment</span>",
        [{**trace, "y": trace["y"] / n_trials} for trace in traces],
        Window(-0.55, len(bins) - 0.45, 0, 1.22),
        theme=theme,
        x_axis=axis(theme, tickvals=bins, ticktext=[indexed("c", n) for n in bins], ticks=""),
        y_axis=axis(theme, "count", **marks, showgrid=True, showline=False),
        margins=(54, 12, 26, 34),
    )


def shares_figure(names: Sequence[str], bars: Mapping[str, Floats], theme: Theme) -> Figure:
    """Compositions by their titles, each as one divided bar."""
    traces, written = [], partial(labels, colour=theme.ink)
    for row, (title, shares) in enumerate(bars.items()):
        ends, base = np.cumsum(shares), -1.2 * row
        traces.append(written(f"title {row}", [0, base + 0.55], [title], position="top right"))
        for index, (end, share) in enumerate(zip(ends, shares, strict=True)):
            bar = boxes(end - share, end, base, base + 0.5)
            traces.append(area(f"{title} {index + 1}", bar, CLASS_COLOURS[index], edge=theme.paper))
        wide = shares > 0.1
        where = points((ends - shares / 2)[wide], base - 0.18)
        traces.append(written(f"shares {row}", where, [fixed(share) for share in shares[wide]]))
    named = partial(labels, position="middle right", bold=True)
    for index, name in enumerate(names):
        where, text = points(0, -2 - 0.35 * index), ["■ " + plain(name, 32)]
        traces.append(named(f"part {index + 1}", where, text, colour=CLASS_COLOURS[index]))
    return figure("Parts of a whole", traces, Window(0, 1, -3.8, 1), theme=theme)
