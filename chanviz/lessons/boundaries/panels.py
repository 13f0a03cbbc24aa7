"""The figures of each view of the boundaries lesson."""

import numpy as np

from chanviz.figures import decisions, plane
from chanviz.figures.marks import Figure, round_up
from chanviz.figures.matrix import confusion_figure
from chanviz.figures.moving_axes import held
from chanviz.figures.theme import LIGHT, Theme, decision_colours, translucent
from chanviz.lessons.boundaries import relief
from chanviz.lessons.boundaries.fitted_classes import TableFit
from chanviz.lessons.boundaries.handles import RINGS, axis_ends
from chanviz.lessons.boundaries.learning import SIZES
from chanviz.lessons.boundaries.model import (
    SURFACES,
    Exact,
    Result,
    counts_costs,
    gaussians_of,
    seen_through,
)
from chanviz.lessons.shared import costs
from chanviz.maths.densities import ellipse
from chanviz.maths.simplex import decision_region


def draw(result: Result, theme: Theme = LIGHT) -> dict[str, Figure]:
    source, window = result.source, held(result.window, "plane", theme, is_rescaled=False)
    if window != result.window:
        result = seen_through(result, window)
    axis_names = (
        source.table.features if isinstance(source, TableFit) else ["feature x", "feature y"]
    )
    main = _plane(result, axis_names, theme)
    if result.surface:
        top = 1 if result.view == "posterior" else round_up(max(result.surface[1].max(), 1e-30))
        top = theme.span("surface", 0, top)[1]
        title, angles = SURFACES[result.view], (result.params.turn, result.params.tilt)
        colours = decision_colours(len(result.names))
        names = costs.decision_names(result.classifier, result.names)
        return {
            "plane": main,
            "surface": relief.relief_figure(
                title, *result.surface, names, colours, top, angles, axis_names, theme
            ),
        }
    return {
        "plane": main,
        **_upper_figure(result, theme),
        **_lower_figure(result, axis_names[0], theme),
    }


def _plane(result: Result, axis_names: list[str], theme: Theme) -> Figure:
    source, classifier, window = result.source, result.classifier, result.window
    assumed = gaussians_of(classifier)
    shown = gaussians_of(source.truth) if isinstance(source, Exact) else assumed
    certainty = result.certainty if result.params.shading == "posterior" else None
    key, regions = plane.shading(result.decided, certainty, len(shown), window, theme)
    layers = [plane.borders(result.borders, theme)]
    if isinstance(source, TableFit):
        table = source.table
        layers += plane.rows_by_class(table.rows[table.drawn], table.true[table.drawn], len(shown))
        layers.append(plane.mistakes(source.mistakes, theme))
        key.append(plane.key_entry("◯", "misclassified", theme.ink))
    elif source.training:
        layers += plane.rows_by_class(source.training.rows, source.training.true, len(shown))
        layers.append(plane.learned_borders(result.learned_borders, theme))
        key += [
            plane.key_entry("━", "Bayes", theme.ink),
            plane.key_entry("– –", "learned", theme.accent),
        ]
    elif classifier is not source.truth:
        layers += plane.dashed_ellipses(
            "assumed", [ellipse(g.mean, g.cov, RINGS[-1]) for (g,) in assumed], "dash"
        )
        key.append(plane.key_entry("– –", "as the rule assumes", theme.ink))
    if result.view == "slice":
        layers.append(plane.slice_line(result.probe, window, theme))
        nearest = [min(own, key=lambda g: g.mahalanobis(result.probe)) for own in assumed]
        curves = [
            ellipse(g.mean, g.cov, d, 145) for g, d in zip(nearest, result.distances, strict=True)
        ]
        layers += plane.dashed_ellipses("through the probe", curves, "dot")
        key.append(plane.key_entry("····", "contours through the probe", theme.ink))
    if classifier.reject_cost is not None:
        key.append(plane.key_entry("█", "reject", translucent(decision_colours(0)[-1], 0.4)))
    rings = [
        np.array([[ellipse(g.mean, g.cov, r, 73) for g in own] for r in RINGS]) for own in shown
    ]
    means = [np.array([g.mean for g in own]) for own in shown]
    spokes = [axis_ends(own[0], window) for own in shown] if isinstance(source, Exact) else None
    layers += plane.classes(result.names, means, rings, spokes, result.probe, window, theme)
    layers += plane.probe_mark(result.probe, theme)
    return plane.plane_figure(
        "Decision regions",
        layers,
        key,
        regions,
        window,
        axis_names,
        theme,
        isinstance(source, Exact),
    )


def _upper_figure(result: Result, theme: Theme) -> dict[str, Figure]:
    classifier, source, names = result.classifier, result.source, result.names
    if isinstance(source, Exact) and source.learning_curve is not None:
        current = np.array([result.params.n_train, source.achieved.risk])
        y_title = "true risk" if counts_costs(result.params) else "true error"
        return {
            "learning": decisions.learning_figure(
                SIZES, source.learning_curve, source.best.risk, current, y_title, theme
            )
        }
    if result.view != "loss":
        at_probe = (
            classifier.class_priors,
            result.log_likelihoods,
            result.posteriors,
            result.distances,
        )
        return {"probe": decisions.probe_figure(names, *at_probe, theme)}
    options, loss = costs.decision_names(classifier, names), classifier.decision_loss
    if len(names) == 3:
        regions = [decision_region(loss, decision) for decision in range(len(options))]
        return {
            "triangle": decisions.loss_triangle_figure(options, regions, result.posteriors, theme)
        }
    return {"risks": decisions.risks_figure(options, len(names), result.posteriors @ loss, theme)}


def _lower_figure(result: Result, x_name: str, theme: Theme) -> dict[str, Figure]:
    if result.view == "slice":
        x, posteriors = result.slice
        figure = plane.slice_figure(result.names, x, posteriors, result.probe[0], x_name, theme)
        return {"slice": figure}
    source = result.source
    confusion = source.confusion if isinstance(source, TableFit) else source.achieved.confusion
    return {"confusion": confusion_figure(confusion, result.names, theme)}
