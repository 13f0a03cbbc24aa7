"""Bayes decision regions of classes in the plane, set by hand or fitted to a table."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from chanviz.figures import decisions, plane, relief
from chanviz.figures.marks import Figure, Trace, Window, points, round_up
from chanviz.figures.matrix import confusion_figure
from chanviz.figures.text import number, percent, shortened
from chanviz.figures.theme import LIGHT, Theme, decision_colours
from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.bayes import least_risky, most_probable
from chanviz.maths.boundary import Conic
from chanviz.maths.classifier import BayesClassifier
from chanviz.maths.densities import Gaussian, ellipse
from chanviz.maths.performance import Performance, parts_of
from chanviz.maths.simplex import decision_region
from chanviz.scenes import costs
from chanviz.scenes.borders import as_priors_alone, border_curves, conic_between
from chanviz.scenes.boundary_params import LEAST_TRAINING, MOST_TRAINING, Params, classes_of
from chanviz.scenes.class_handles import RINGS, axis_ends, class_handles, holding_view, probe_handle
from chanviz.scenes.data import Dataset, Kind, resolved
from chanviz.scenes.fitted_classes import TableFit, fit_table
from chanviz.scenes.learning import SIZES, Training, excess_risks, trained
from chanviz.scenes.params import window_of
from chanviz.scenes.stage import Button, Grid, Headline, Slider, Stage, view_handle

__all__ = ["DATA_KIND", "Params", "Result", "compute", "draw", "numbers", "stage"]

DATA_KIND: Kind = "table"

_USUAL_WINDOW = Window(-6, 6, -5, 5)
_SURFACES = {
    "posterior": "The largest posterior",
    "risk": "The least conditional risk",
    "densities": "Densities times priors",
}


@dataclass(frozen=True, eq=False)
class Exact:
    """Classes that are set by hand are the truth, so any rule's quality can be computed."""

    truth: BayesClassifier
    best: Performance
    achieved: Performance  # by the rule that assumes, or has learned
    training: Training | None = None
    learning_curve: Floats | None = None


@dataclass(frozen=True, eq=False)
class Result:
    params: Params
    view: str
    names: list[str]
    classifier: BayesClassifier  # the rule whose regions are shaded
    source: Exact | TableFit
    window: Window
    decided: Ints  # per pixel
    certainty: Floats
    borders: list[Floats]
    learned_borders: list[Floats]
    probe: Floats
    log_likelihoods: Floats  # at the probe
    posteriors: Floats
    distances: Floats  # Mahalanobis; from the nearest component of a mixture
    contenders: tuple[int, int]
    conic: Conic | None  # on which those two tie
    slice: tuple[Floats, Floats]
    surface: tuple[Floats, Floats, Ints] | None


def compute(params: Params, data: Dataset | None = None, draft: bool = False) -> Result:
    source: Exact | TableFit
    if params.data:
        source = fit_table(resolved(params.data, data, DATA_KIND), params, draft)
        names, window, classifier = source.table.names, source.table.window, source.classifier
        view, probe = params.view.replace("learning", "probe"), window.at(0.62, 0.4)
    else:
        classifier, source = _set_by_hand(params, draft)
        names, view = list("ABCDEF"[: params.n_classes]), params.view
        parts = parts_of(source.truth.class_conditionals)[0]
        reach = max(np.abs(part.mean / _USUAL_WINDOW.at(1, 1)).max() for part in parts)
        scale = 1 if reach <= 1 else round_up(1.5 * reach)
        window, probe = Window(*(scale * limit for limit in _USUAL_WINDOW)), np.array([1.7, 0.5])
    probe = np.array(params.probe) if params.probe else probe
    window = window_of(params.zoom) or window

    pixels = classifier.predict_proba(points(*window.pixel_centres(130 if draft else 560)))
    slice_x = np.linspace(window.left, window.right, 160 if draft else 640)
    plain = as_priors_alone(classifier) or classifier
    first, second = sorted(np.argsort(-plain.log_joint(probe), kind="stable")[:2].tolist())
    learned = source.training.learned if isinstance(source, Exact) and source.training else None
    return Result(
        params=params,
        view=view,
        names=names,
        classifier=classifier,
        source=source,
        window=window,
        decided=least_risky(pixels, classifier.decision_loss),
        certainty=pixels.max(axis=-1),
        borders=border_curves(classifier, window, draft),
        learned_borders=border_curves(learned, window, draft) if learned else [],
        probe=probe,
        log_likelihoods=np.array([each.logpdf(probe) for each in classifier.class_conditionals]),
        posteriors=classifier.predict_proba(probe),
        distances=np.array(
            [min(g.mahalanobis(probe) for g in own) for own in _gaussians(classifier)]
        ),
        contenders=(first, second),
        conic=conic_between(plain, first, second),
        slice=(slice_x, classifier.predict_proba(points(slice_x, probe[1]))),
        surface=_surface(classifier, window, params, draft) if view in _SURFACES else None,
    )


def _set_by_hand(params: Params, draft: bool) -> tuple[BayesClassifier, Exact]:
    truth = costs.with_costs(BayesClassifier(classes_of(params)), params, params.reject)
    best = truth.performance(draft=draft)
    if params.view == "learning":
        training = trained(truth, params.n_train, params.covariance, (params.seed, 0))
        key = params.model_dump_json(exclude={"n_train", "probe", "zoom", "shading"})
        curve = best.risk + excess_risks(truth, params.covariance, params.seed, key, draft)
        return truth, Exact(
            truth, best, training.learned.performance(truth, draft=draft), training, curve
        )
    if params.covariance == "full":
        return truth, Exact(truth, best, best)
    rule = truth.assuming(params.covariance)
    return rule, Exact(truth, best, rule.performance(truth, draft=draft))


def _gaussians(classifier: BayesClassifier) -> list[list[Gaussian]]:
    """Each class's components."""
    parts = [parts_of([density])[0] for density in classifier.class_conditionals]
    return [[part for part in own if isinstance(part, Gaussian)] for own in parts]


def _surface(
    classifier: BayesClassifier, window: Window, params: Params, draft: bool
) -> tuple[Floats, Floats, Ints]:
    fractions = relief.floor_fractions(params.turn, 150 if draft else 720)
    places = window.at(*np.moveaxis(fractions.clip(0, 1), -1, 0))
    if params.view == "densities":
        values = np.exp(classifier.log_joint(places))
        return fractions, values.max(axis=-1), most_probable(values)
    posteriors = classifier.predict_proba(places)
    if params.view == "posterior":
        return fractions, posteriors.max(axis=-1), most_probable(posteriors)
    risks = np.tensordot(classifier.decision_loss, posteriors, axes=(0, -1))
    return fractions, risks.min(axis=0), least_risky(posteriors, classifier.decision_loss)


def numbers(result: Result) -> dict[str, Any]:
    classifier, source = result.classifier, result.source
    summary = {
        "classes": result.names,
        "class_priors": classifier.class_priors,
        "means": [each.mean for each in classifier.class_conditionals],
        "covs": [each.cov for each in classifier.class_conditionals],
        "probe": result.probe,
        "mahalanobis_distances": result.distances,
        "log_likelihoods": result.log_likelihoods,
        "posteriors": result.posteriors,
        "conditional_risks": classifier.conditional_risk(result.probe),
        "decision": costs.decision_names(classifier, result.names)[classifier.decide(result.probe)],
    }
    if result.conic:
        summary["boundary"] = {
            "between": [result.names[index] for index in result.contenders],
            "kind": result.conic.kind(),
            "xx_xy_yy_x_y_1": result.conic.coefficients(),
        }
    if isinstance(source, TableFit):
        return summary | source.numbers()
    summary |= costs.performance_numbers(source.achieved) | {"bayes_risk": source.best.risk}
    if has_bounds(result):
        summary["bounds"] = source.truth.error_bounds()._asdict()
    if source.learning_curve is not None:
        summary["learning_curve"] = np.column_stack([SIZES, source.learning_curve[:, 1]])
    return summary


def has_bounds(result: Result) -> bool:
    is_gaussian_pair = len(result.names) == 2 and result.params.n_components == 1
    return is_gaussian_pair and isinstance(result.source, Exact)


def draw(result: Result, theme: Theme = LIGHT) -> dict[str, Figure]:
    source, window = result.source, result.window
    certainty = result.certainty if result.params.shading == "posterior" else None
    key, images = plane.shading(result.decided, certainty, len(result.names), window, theme)
    axis_names = (
        source.table.features if isinstance(source, TableFit) else ["feature x", "feature y"]
    )
    is_equal = isinstance(source, Exact)
    main = plane.plane_figure(
        _layers(result, theme),
        result.borders,
        result.probe,
        key,
        images,
        window,
        axis_names,
        is_equal,
        theme,
    )
    if result.surface:
        top = 1 if result.view == "posterior" else round_up(max(result.surface[1].max(), 1e-30))
        title, angles = _SURFACES[result.view], (result.params.turn, result.params.tilt)
        colours = decision_colours(len(result.names))
        names = costs.decision_names(result.classifier, result.names)
        return {
            "plane": main,
            "surface": relief.relief_figure(
                title, *result.surface, names, colours, top, angles, axis_names, theme
            ),
        }
    return {"plane": main, **_upper_figure(result, theme), **_lower_figure(result, theme)}


def _layers(result: Result, theme: Theme) -> list[Trace]:
    source, classifier, window = result.source, result.classifier, result.window
    assumed = _gaussians(classifier)
    shown = _gaussians(source.truth) if isinstance(source, Exact) else assumed
    layers, key = [], []
    if isinstance(source, TableFit):
        table = source.table
        layers += plane.rows_by_class(table.rows[table.drawn], table.true[table.drawn], len(shown))
        layers.append(plane.mistakes(source.mistakes, theme))
        key.append(("○ misclassified", theme.ink))
    elif source.training:
        layers += plane.rows_by_class(source.training.rows, source.training.true, len(shown))
        layers.append(plane.learned_borders(result.learned_borders, theme))
        key += [("━ Bayes boundary", theme.ink), ("╍ learned boundary", theme.accent)]
    elif classifier is not source.truth:
        layers += plane.dashed_ellipses(
            "assumed", [ellipse(g.mean, g.cov, RINGS[-1]) for (g,) in assumed], "dash"
        )
        key.append(("╍ as the rule assumes", theme.ink))
    if result.view == "slice":
        layers.append(plane.slice_line(result.probe, window, theme))
        nearest = [min(own, key=lambda g: g.mahalanobis(result.probe)) for own in assumed]
        curves = [
            ellipse(g.mean, g.cov, d, 145) for g, d in zip(nearest, result.distances, strict=True)
        ]
        layers += plane.dashed_ellipses("through the probe", curves, "dot")
        key.append(("┄ Mahalanobis contours through the probe", theme.ink))
    if classifier.reject_cost is not None:
        key.append(("■ grey: reject", theme.muted))
    rings = [
        np.array([[ellipse(g.mean, g.cov, r, 73) for g in own] for r in RINGS]) for own in shown
    ]
    means = [np.array([g.mean for g in own]) for own in shown]
    spokes = [axis_ends(own[0], window) for own in shown] if isinstance(source, Exact) else None
    return (
        layers
        + plane.classes(result.names, means, rings, spokes, theme)
        + plane.key(key, window, theme)
    )


def _upper_figure(result: Result, theme: Theme) -> dict[str, Figure]:
    classifier, source, names = result.classifier, result.source, result.names
    if isinstance(source, Exact) and source.learning_curve is not None:
        current = np.array([result.params.n_train, source.achieved.risk])
        y_title = "true risk" if _has_costs(result.params) else "true error"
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


def _lower_figure(result: Result, theme: Theme) -> dict[str, Figure]:
    if result.view == "slice":
        return {"slice": plane.slice_figure(result.names, *result.slice, result.probe[0], theme)}
    source = result.source
    confusion = source.confusion if isinstance(source, TableFit) else source.achieved.confusion
    return {"confusion": confusion_figure(confusion, result.names, theme)}


def _has_costs(params: Params) -> bool:
    return bool(params.loss) or params.reject


def stage(result: Result) -> Stage:
    params, classifier, names, source = (
        result.params,
        result.classifier,
        result.names,
        result.source,
    )
    truth = source.truth if isinstance(source, Exact) else classifier

    def hover(x: float, y: float) -> str:
        shares = zip(names, classifier.predict_proba([x, y]), strict=True)
        return "\n".join(f"{shortened(name, 30)}: {percent(share)}" for name, share in shares)

    handles = class_handles(_gaussians(truth), result.window) if isinstance(source, Exact) else []
    if result.window != _USUAL_WINDOW and not params.zoom:
        handles = [holding_view(handle, result.window) for handle in handles]
    handles.append(probe_handle(result.probe, result.window))
    is_prior_fixed = isinstance(source, TableFit) and params.covariance == "identity"
    sliders, buttons = [] if is_prior_fixed else costs.prior_sliders(truth.class_priors, names), []
    if result.view in ("loss", "risk"):
        sliders = costs.loss_sliders(truth.loss, names)
        if params.reject:
            sliders.append(costs.reject_slider(params.reject_cost, truth.loss))
        buttons = [costs.reject_button(params.reject)]
    elif result.view == "learning":
        size = Slider(
            "n_train",
            "Training points n",
            params.n_train,
            LEAST_TRAINING,
            MOST_TRAINING,
            lambda n: {"n_train": n},
            1,
            True,
        )
        sliders = [size, *sliders] if len(names) < 5 else [size]  # more would not fit
        buttons = [
            Button(
                "redraw",
                "Draw another set",
                "New training points",
                lambda: {"seed": (params.seed + 1) % 10**6},
            )
        ]

    if result.surface:
        handles.append(view_handle("surface", params.turn, params.tilt, (10, 70)))
        grid = Grid(["plane surface"], [1.1, 1], [1])
    else:
        upper = {"loss": "triangle" if len(names) == 3 else "risks", "learning": "learning"}.get(
            result.view, "probe"
        )
        lower = "slice" if result.view == "slice" else "confusion"
        grid = Grid(
            [f"plane {upper}", f"plane {lower}"],
            [1.55, 1],
            [1 + 0.1 * max(0, len(names) - 3), 1.05],
        )
    return Stage(
        grid,
        _headlines(result),
        handles,
        sliders,
        buttons,
        _notes(result),
        {"plane": hover},
        {"plane": "zoom"},
    )


def _headlines(result: Result) -> list[Headline]:
    source, at_probe = (
        result.source,
        costs.probe_headline(result.classifier, result.names, result.probe),
    )
    if isinstance(source, TableFit):
        return [*source.headlines(_has_costs(result.params)), at_probe]
    achieved, best, has_costs = source.achieved, source.best, _has_costs(result.params)
    rejected = f", rejecting {percent(achieved.reject_rate)}" if result.params.reject else ""
    is_best = achieved is best
    title = "Bayes error" if is_best and not has_costs else "True error"
    headlines = [Headline(title + rejected, costs.rate(achieved.error_rate))]
    if has_costs:
        title = "Bayes risk" if is_best else f"Risk (the least is {number(best.risk)})"
        headlines.append(Headline(title, number(achieved.risk)))
    elif not is_best:
        headlines.append(Headline("Bayes error, the least possible", costs.rate(best.error_rate)))
    return [*headlines, at_probe]


def _notes(result: Result) -> list[str]:
    notes = []
    if result.conic and as_priors_alone(result.classifier) and len(result.names) < 6:
        first, second = (shortened(result.names[index], 14) for index in result.contenders)
        notes.append(f"Boundary of {first} and {second}: {result.conic.kind()}.")
    return notes + (result.source.notes if isinstance(result.source, TableFit) else [])
