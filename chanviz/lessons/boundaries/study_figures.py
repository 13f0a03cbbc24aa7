"""The plane of many features, and the error against their number."""

from collections.abc import Sequence

import numpy as np

from chanviz.figures import plane
from chanviz.figures.marks import (
    Figure,
    Window,
    axis,
    dots,
    figure,
    grid_axis,
    in_layer,
    line,
    points,
    round_up,
)
from chanviz.figures.theme import Theme, decision_colours, translucent
from chanviz.lessons.boundaries import borders, name_labels
from chanviz.lessons.boundaries.study import Plane, Study
from chanviz.lessons.shared.several_columns import principal_names
from chanviz.maths.arrays import Floats
from chanviz.maths.densities import ellipse


def axis_names(kind: str, shares: Floats, n_classes: int) -> list[str]:
    if kind == "principal":
        return principal_names(shares)
    if n_classes == 2:
        return [
            "Fisher direction (two classes have only one)",
            "most remaining variance (not Fisher’s)",
        ]
    return [f"Fisher direction {k + 1} ({s:.0%} of separation)" for k, s in enumerate(shares)]


def projection_figure(
    study: Study,
    shown: Plane,
    window: Window,
    theme: Theme,
    *,
    names: Sequence[str],
    kind: str,
    is_flat: bool,
) -> Figure:
    """The shading is the plane's own rule, and the rings are the full rule's mistakes."""
    certainty, decided, curves = shown.derived(Plane.regions, window)
    size, n_features = len(names), study.rule.n_features
    _, image = plane.shading(decided, None if is_flat else certainty, size, window, theme)
    rims = [
        np.array([ellipse(part.mean, part.cov, 2, 73) for part in own])
        for own in borders.gaussians_of(shown.rule)
    ]
    wanted = name_labels.on_far_rims(rims, window.at(0.5, 0.5), window)
    named, unnamed = name_labels.in_own_regions(names, wanted, decided, window, theme)
    layers = [
        plane.borders(curves, theme),
        *plane.rows_by_class(shown.places, study.true[study.drawn], size),
        plane.mistakes(shown.places[study.drawn_mistakes], theme),
        *named,
    ]
    key = [
        plane.key_entry("◯", f"wrong with all {n_features}, cross-validated", theme.ink),
        plane.key_entry("━", "regions of a rule on this plane alone", theme.ink),
    ]
    if study.rule.reject_cost is not None:
        key.append(plane.key_entry("█", "reject", translucent(decision_colours(0)[-1], 0.4)))
    title = f"{n_features} features on {'Fisher’s' if kind == 'fisher' else 'the principal'} plane"
    axes = axis_names(kind, shown.projection.shares, size)
    return plane.plane_figure(title, layers, key, image, window, axes, theme, unnamed=unnamed)


def curve_figure(by_columns: Floats, by_components: Floats, n_best: int, theme: Theme) -> Figure:
    """Error rates on the first 1, 2, ... features, with `n_best` columns marked."""
    size, highest = len(by_columns), max(by_columns.max(), by_components.max(), 0.01)
    top = theme.span("errors", 0, round_up(1.05 * highest))[1]
    window = Window(0.5, size + 0.5, -0.03 * top, top)
    traces = [line("marked", points(n_best, [0, by_columns[n_best - 1]]), theme.muted, 1, "dash")]
    for name, errors, colour, dash in (
        ("principal components", by_components, theme.muted, "dot"),
        ("best columns", by_columns, theme.accent, "solid"),
    ):
        curve = points(np.arange(1, len(errors) + 1), errors)
        traces.append(line(name, curve, colour, 2.2, dash))
        traces.append(dots(f"{name} errors", curve, colour, 6 if size < 25 else 3))
    key = [
        plane.key_entry("━", "best columns", theme.accent),
        plane.key_entry("···", "principal components", theme.muted),
    ]
    caption = plane.key_label([], key, window.at(0.001, 0.999), theme)
    step = int(round_up(max(size / 7, 1), (1, 2, 5)))
    x_axis = axis("number of features", tickvals=sorted({1, *range(step, size + 1, step)}))
    y_axis = grid_axis("error", nticks=5, tickformat="~%")
    title, traces = "Cross-validated error", [*in_layer("result", *traces), caption]
    return figure(title, traces, window, theme, x_axis, y_axis, margins=(56, 12, 44, 52))
