"""The bar charts beside the simplex: the counts' moments, and a table's mean composition."""

from collections.abc import Sequence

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
    n_trials: int, theory: tuple[Floats, Floats], experiment: tuple[Floats, Floats], theme: Theme
) -> Figure:
    """Each bin's mean count with a whisker of one standard deviation, in theory and as drawn."""
    bins = np.arange(len(theory[0]))
    font = 12 if len(bins) < 4 else 10
    traces = []
    for (means, spreads), shift, name in (
        (theory, -0.21, "theory"),
        (experiment, 0.21, "experiment"),
    ):
        x = bins + shift
        for index in bins:
            colour, bar = (
                CLASS_COLOURS[index],
                boxes(x[index] - 0.18, x[index] + 0.18, 0, means[index]),
            )
            fill = translucent(colour, 0.15) if shift > 0 else colour
            traces.append(area(f"{name} {index + 1}", bar, fill, colour))
        ink = theme.accent if shift > 0 else theme.ink
        texts = [fixed(mean, 1 if n_trials <= 100 else 0) for mean in means]
        traces += [
            line(
                f"{name} spread",
                segments(points(x, means - spreads), points(x, means + spreads)),
                ink,
            ),
            labels(f"{name} means", points(x, means + spreads), texts, ink, font, "top center"),
        ]
    # Heights are shares of M, so that the axes hold still while M changes.
    for trace in traces:
        trace["y"] = trace["y"] / n_trials
    names = [indexed("c", index) for index in range(len(bins))]
    title = f"Mean ± sd: theory beside <span style='color:{theme.accent}'>experiment</span>"
    return figure(
        title,
        traces,
        Window(-0.55, len(bins) - 0.45, 0, 1.22),
        theme,
        axis(theme, tickvals=bins, ticktext=names, ticks=""),
        axis(
            theme,
            "count",
            tickvals=[0, 0.5, 1],
            ticktext=["0", "M/2", "M"],
            showgrid=True,
            showline=False,
        ),
        margins=(54, 12, 26, 34),
    )


def shares_figure(names: Sequence[str], mean: Floats, probs: Floats, theme: Theme) -> Figure:
    """The table's mean composition and P, each as one divided bar."""
    traces = []
    for row, (title, shares) in enumerate((("Mean of the rows", mean), ("P", probs))):
        ends, base = np.cumsum(shares), -1.2 * row
        traces.append(labels(f"title {row}", [0, base + 0.55], [title], theme.ink, 13, "top right"))
        for index, (end, share) in enumerate(zip(ends, shares, strict=True)):
            bar = boxes(end - share, end, base, base + 0.5)
            traces.append(area(f"{title} {index + 1}", bar, CLASS_COLOURS[index], theme.paper))
        wide = shares > 0.1
        texts = [fixed(share) for share in shares[wide]]
        where = points((ends - shares / 2)[wide], base - 0.18)
        traces.append(labels(f"shares {row}", where, texts, theme.ink))
    for index, name in enumerate(names):
        where, text = points(0, -2 - 0.35 * index), ["■ " + plain(name, 32)]
        traces.append(
            labels(f"part {index + 1}", where, text, CLASS_COLOURS[index], 13, "middle right", True)
        )
    return figure("Parts of a whole", traces, Window(0, 1, -3.8, 1), theme)
