"""The charts beside the ternary plot: each group's centre, and which model fits it better."""

from collections.abc import Sequence

import numpy as np

from chanviz.engine.controls.formulas import adding_up
from chanviz.figures.marks import (
    Axis,
    Figure,
    Window,
    area,
    axis,
    bare_axis,
    boxes,
    dots,
    figure,
    in_layer,
    labels,
    line,
    points,
)
from chanviz.figures.text import plain_names
from chanviz.figures.theme import Theme, translucent
from chanviz.lessons.simplex.table.groups import Group
from chanviz.lessons.simplex.table.row_labels import text_width
from chanviz.lessons.simplex.table.ternary import group_colour


def centres_figure(parts: Sequence[str], groups: Sequence[Group], theme: Theme) -> Figure:
    """Each group's geometric centre as one divided bar."""
    centres = np.array([group.centre for group in groups])
    ends, rows = centres.cumsum(axis=1), -np.arange(len(groups))
    rounded = np.array([100 * adding_up(centre, 2) for centre in centres])
    traces, key = [], []
    for index, (name, opacity) in enumerate(
        zip(plain_names(parts, 24), (0.14, 0.34, 0.6), strict=True)
    ):
        shares, fill = centres[:, index], translucent(theme.accent, opacity)
        bars = boxes(ends[:, index] - shares, ends[:, index], rows - 0.4, rows + 0.4)
        wide = shares > 0.1
        middles = points(ends[:, index] - shares / 2, rows)[wide]
        texts = [f"{share:.0f}%" for share in rounded[wide, index]]
        traces += [
            area(f"part {index + 1}", bars, fill, edge=theme.paper),
            labels(f"shares {index + 1}", middles, texts, theme.ink, size=_type_size(groups)),
        ]
        key.append(f"<span style='color:{fill}'>█</span> {name}")
    (y_axis, left), is_stacked = _group_axis(groups), sum(map(len, parts)) > 26
    return figure(
        "Geometric centre",
        in_layer("result", *traces),
        _window(0, 1, len(groups)),
        theme,
        x_axis=bare_axis(("<br>" if is_stacked else "  ").join(key)),
        y_axis=y_axis,
        margins=(left, 12, 60 if is_stacked else 28, 34),
    )


def comparison_figure(groups: Sequence[Group], theme: Theme) -> Figure:
    """Each group's lead in held-out log density with its margin, or why it has none."""
    compared = [group.comparison for group in groups if group.comparison]
    reach = 1.1 * max((abs(each.lead) + each.margin for each in compared), default=1)
    window, traces = _window(-reach, reach, len(groups)), []
    for index, group in enumerate(groups):
        colour = group_colour(index, theme)
        if found := group.comparison:
            ends = points(found.lead + found.margin * np.array([-1, 1]), -index)
            symbol = "circle" if found.better else "circle-open"
            traces += [
                line(f"tie {index}", points(0, [-index - 0.5, -index + 0.5]), theme.muted, 1),
                line(f"margin {index}", ends, colour),
                dots(f"lead {index}", [found.lead, -index], colour, size=9, symbol=symbol),
            ]
        else:
            size, texts = _type_size(groups), [group.verdict]
            traces.append(labels(f"why {index}", [0, -index], texts, theme.muted, size))
    title = "← Dirichlet    logistic-normal →<br>lead in log density per row"
    x_axis = axis(title, nticks=5)
    y_axis, left = _group_axis(groups)
    return figure(
        "Fit to held-out rows",
        in_layer("result", *traces),
        window,
        theme,
        x_axis=x_axis if compared else None,
        y_axis=y_axis,
        margins=(left, 12, 62, 34),
    )


def _window(left: float, right: float, n_groups: int) -> Window:
    """A single bar is not made thicker than one of three."""
    spare = max(3 - n_groups, 0) / 2
    return Window(left, right, 0.5 - n_groups - spare, 0.5 + spare)


def _type_size(groups: Sequence[Group]) -> int:
    return 12 if len(groups) <= 8 else 10


def _group_axis(groups: Sequence[Group]) -> tuple[Axis, int]:
    """The groups' names from the top down, and the margin that they need."""
    names, size = plain_names([group.name for group in groups], 12), _type_size(groups)
    ticks: Axis = {
        "tickvals": -np.arange(len(names)),
        "ticktext": names,
        "tickfont": {"size": size},
    }
    return axis(ticks="", showline=False, **ticks), 10 + round(size * max(map(text_width, names)))
