"""The numbers of the boundaries lesson: its rule, how well that does, and its regions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from chanviz.cache import cached
from chanviz.engine.data.datasets import Dataset, Kind, resolved
from chanviz.engine.params import window_of
from chanviz.figures.marks import Window, points, round_up
from chanviz.lessons.boundaries import relief
from chanviz.lessons.boundaries.borders import as_priors_alone, border_curves, conic_between
from chanviz.lessons.boundaries.fitted_classes import TableFit, fit_table
from chanviz.lessons.boundaries.learning import SIZES, Learner, Training, excess_risks, trained
from chanviz.lessons.boundaries.params import Params, classes_of
from chanviz.lessons.shared import costs
from chanviz.maths.arrays import Floats, Ints, blocks
from chanviz.maths.bayes import least_risky, most_probable
from chanviz.maths.classifier.boundary import Conic
from chanviz.maths.classifier.fitting import Covariance, Estimator
from chanviz.maths.classifier.performance import Performance, parts_of
from chanviz.maths.classifier.rule import BayesClassifier
from chanviz.maths.densities import Gaussian

DATA_KIND: Kind = "table"

USUAL_WINDOW = Window(-6, 6, -5, 5)
SURFACES = {
    "posterior": "The largest posterior",
    "risk": "The least conditional risk",
    "densities": "Densities times priors",
}
# The parameters on which the classes by hand, and so the Bayes rule's quality, do not depend.
_BESIDE_THE_CLASSES = {
    name: Params.model_fields[name].default
    for name in (
        *("x", "y", "label", "probe", "view", "shading", "turn", "tilt", "zoom"),
        *("covariance", "estimator", "n_train", "seed"),
    )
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
        reach = max(np.abs(part.mean / USUAL_WINDOW.at(1, 1)).max() for part in parts)
        scale = 1 if reach <= 1 else round_up(1.5 * reach)
        window, probe = Window(*(scale * limit for limit in USUAL_WINDOW)), np.array([1.7, 0.5])
    probe = np.array(params.probe) if params.probe else probe
    window = window_of(params.zoom) or window

    plain = as_priors_alone(classifier) or classifier
    first, second = sorted(np.argsort(-plain.log_joint(probe), kind="stable")[:2].tolist())
    return Result(
        params=params,
        view=view,
        names=names,
        classifier=classifier,
        source=source,
        probe=probe,
        log_likelihoods=np.array([each.logpdf(probe) for each in classifier.class_conditionals]),
        posteriors=classifier.predict_proba(probe),
        distances=np.array(
            [min(g.mahalanobis(probe) for g in own) for own in gaussians_of(classifier)]
        ),
        contenders=(first, second),
        conic=conic_between(plain, first, second),
        **_within(window, params, classifier, source, probe, draft),
    )


def seen_through(result: Result, window: Window) -> Result:
    """The same classes and probe in another part of the plane."""
    given = result.params, result.classifier, result.source, result.probe
    return replace(result, **_within(window, *given, draft=False))


def _within(
    window: Window,
    params: Params,
    classifier: BayesClassifier,
    source: Exact | TableFit,
    probe: Floats,
    draft: bool,
) -> dict[str, Any]:
    """The fields of a Result that depend on its window."""
    regions = _regions_by_hand if isinstance(source, Exact) else _regions
    slice_x = np.linspace(window.left, window.right, 160 if draft else 640)
    learned = source.training.learned if isinstance(source, Exact) and source.training else None
    return {
        "window": window,
        **regions(classifier, window, draft),
        "learned_borders": border_curves(learned, window, draft) if learned else [],
        "slice": (slice_x, classifier.predict_proba(points(slice_x, probe[1]))),
        "surface": _surface(classifier, window, params, draft) if params.view in SURFACES else None,
    }


def _field(at: Callable[[Floats], tuple[Floats, Ints]], places: Floats) -> tuple[Floats, Ints]:
    """A value and a decision for each of `places` [..., 2].

    `at` gets them in blocks, so that no array has a number for every class at every place.
    """
    rows, shape = places.reshape(-1, 2), places.shape[:-1]
    values, decisions = np.empty(len(rows)), np.empty(len(rows), np.uint8)
    for block in blocks(len(rows)):
        values[block], decisions[block] = at(rows[block])
    return values.reshape(shape), decisions.reshape(shape)


def _regions(classifier: BayesClassifier, window: Window, draft: bool) -> dict[str, Any]:
    def shade(places: Floats) -> tuple[Floats, Ints]:
        posteriors = classifier.predict_proba(places)
        return posteriors.max(axis=-1), least_risky(posteriors, classifier.decision_loss)

    certainty, decided = _field(shade, points(*window.pixel_centres(130 if draft else 560)))
    return {
        "decided": decided,
        "certainty": certainty,
        "borders": border_curves(classifier, window, draft),
    }


_regions_by_hand = cached(4)(_regions)  # what is fitted to an upload must not outlive it


def _set_by_hand(params: Params, draft: bool) -> tuple[BayesClassifier, Exact]:
    classes = params.model_copy(update=_BESIDE_THE_CLASSES)
    if params.view == "learning":
        learner = Learner(params.covariance, params.estimator)
        exact = _learned(classes, learner, params.n_train, params.seed, draft)
        return exact.truth, exact
    return _assumed(classes, params.covariance, draft)


@cached(32)
def _truth(classes: Params, draft: bool) -> tuple[BayesClassifier, Performance]:
    truth = costs.with_costs(BayesClassifier(classes_of(classes)), classes, classes.reject)
    return truth, truth.performance(draft=draft)


@cached(32)
def _assumed(classes: Params, covariance: Covariance, draft: bool) -> tuple[BayesClassifier, Exact]:
    truth, best = _truth(classes, draft)
    if covariance == "full":
        return truth, Exact(truth, best, best)
    rule = truth.assuming(covariance)
    return rule, Exact(truth, best, rule.performance(truth, draft=draft))


@cached(32)
def _learned(classes: Params, learner: Learner, n_train: int, seed: int, draft: bool) -> Exact:
    truth, best = _truth(classes, draft)
    training = trained(truth, n_train, learner, (seed, 0))
    curve = best.risk + excess_risks(truth, learner, seed, (classes, learner, seed), draft)
    return Exact(truth, best, training.learned.performance(truth, draft=draft), training, curve)


def gaussians_of(classifier: BayesClassifier) -> list[list[Gaussian]]:
    """Each class's components."""
    parts = [parts_of([density])[0] for density in classifier.class_conditionals]
    return [[part for part in own if isinstance(part, Gaussian)] for own in parts]


def _surface(
    classifier: BayesClassifier, window: Window, params: Params, draft: bool
) -> tuple[Floats, Floats, Ints]:
    def height(fractions: Floats) -> tuple[Floats, Ints]:
        places = window.at(*fractions.clip(0, 1).T)
        if params.view == "densities":
            values = np.exp(classifier.log_joint(places))
            return values.max(axis=-1), most_probable(values)
        posteriors, loss = classifier.predict_proba(places), classifier.decision_loss
        if params.view == "posterior":
            return posteriors.max(axis=-1), most_probable(posteriors)
        return (loss.T @ posteriors.T).min(axis=0), least_risky(posteriors, loss)

    floor = relief.floor_fractions(params.turn, 150 if draft else 600)
    return floor, *_field(height, floor)


def numbers(result: Result) -> dict[str, Any]:
    classifier, source = result.classifier, result.source
    decision = int(classifier.decide(result.probe))
    if isinstance(source, TableFit):
        summary = source.numbers()
        shown = ["training_error", "cross_validated_error"]
        shown += ["training_risk"] * counts_costs(result.params)
        shown += ["training_reject_rate"] * bool(source.reject_rate)
    else:
        summary, shown = _exact_numbers(result, source)
    summary |= {
        "posterior_of_decision": [*result.posteriors, None][decision],
        "decision": costs.decision_names(classifier, result.names)[decision],
        "posteriors": result.posteriors,
        "conditional_risks": classifier.conditional_risk(result.probe),
        "log_likelihoods": result.log_likelihoods,
        "mahalanobis_distances": result.distances,
    }
    if estimator := estimator_of(result):
        summary["estimator"] = estimator
    if result.conic:
        summary["boundary"] = {
            "between": [result.names[index] for index in result.contenders],
            "kind": result.conic.kind(),
            "xx_xy_yy_x_y_1": result.conic.coefficients(),
        }
    return {
        **dict.fromkeys([*shown, "posterior_of_decision"]),
        **summary,
        "classes": result.names,
        "class_priors": classifier.class_priors,
        "means": [each.mean for each in classifier.class_conditionals],
        "covs": [each.cov for each in classifier.class_conditionals],
        "probe": result.probe,
    }


def _exact_numbers(result: Result, source: Exact) -> tuple[dict[str, Any], list[str]]:
    """The rule's quality, and which of those numbers the headlines show."""
    summary, has_costs = costs.performance_numbers(source.achieved), counts_costs(result.params)
    summary["bayes_risk"] = source.best.risk
    shown = ["error_rate", *["reject_rate"] * result.params.reject, *["risk"] * has_costs]
    if source.achieved is not source.best:
        shown.append("bayes_risk" if has_costs else "bayes_error")
        summary[shown[-1]] = source.best.risk  # without costs, the risk is the error rate
    if has_bounds(result):
        summary["bounds"] = source.truth.error_bounds()._asdict()
    if source.learning_curve is not None:
        summary["learning_curve"] = np.column_stack([SIZES, source.learning_curve[:, 1]])
    return summary, shown


def estimator_of(result: Result) -> Estimator | None:
    """What gave the covariances of the rule that is judged; None if nothing was estimated."""
    if isinstance(result.source, TableFit):
        return "ml" if fits_mixtures(result) else result.params.estimator
    is_learned = result.source.training and result.params.covariance != "identity"
    return result.params.estimator if is_learned else None


def fits_mixtures(result: Result) -> bool:
    params = result.params
    return bool(params.data) and params.n_components > 1 and params.covariance == "full"


def has_bounds(result: Result) -> bool:
    is_gaussian_pair = len(result.names) == 2 and result.params.n_components == 1
    return is_gaussian_pair and isinstance(result.source, Exact)


def counts_costs(params: Params) -> bool:
    return bool(params.loss) or params.reject
