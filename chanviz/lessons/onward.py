"""Where a scene leads: another lesson that takes over its state.

A link is offered only where the other lesson can show that state as it is. Pages ask on every
run, so nothing is computed anew here, and a lesson is imported only when it is needed.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from chanviz.engine.params import Changes, rounded
from chanviz.engine.scene import Scene
from chanviz.figures.marks import round_up
from chanviz.figures.text import shortened
from chanviz.maths.arrays import Floats
from chanviz.maths.densities import Gaussian

_DECIMALS = 7  # which keep an error rate to 1e-6


class Onward(NamedTuple):
    label: str
    lesson: str
    settings: Changes


def onward_from(scene: Scene) -> list[Onward]:
    step = _LEADS[scene.lesson.name](scene) if scene.lesson.name in _LEADS else None
    return [step] if step else []


def _from_simplex(scene: Scene) -> Onward | None:
    from chanviz.lessons.simplex.histograms import Histograms

    if not isinstance(scene.view, Histograms):
        return None
    settings = {"counts": scene.view.histograms[0].tolist(), "source": scene.view.params.probs}
    return Onward("Infer P from one drawn histogram", "dirichlet", settings)


def _from_dirichlet(scene: Scene) -> Onward | None:
    from chanviz.lessons.dirichlet.params import Params

    assert isinstance(scene.params, Params)
    alpha, *others = set(scene.params.alpha)
    if others:  # compare has one alpha for all bins
        return None
    settings = {"counts_a": scene.params.counts, "alpha": alpha}
    return Onward("Compare these counts with others", "compare", settings)


def _from_compare(scene: Scene) -> Onward:
    from chanviz.lessons.compare.model import Comparison

    assert isinstance(scene.view, Comparison)
    counts = scene.view.counts[0].astype(int).tolist()
    settings = {"counts": counts, "alpha": (scene.view.params.alpha,)}
    return Onward("See how A’s posterior arises", "dirichlet", settings)


def _from_segmentation(scene: Scene) -> Onward | None:
    from chanviz.lessons.mixtures.params import MOST_COMPONENTS
    from chanviz.lessons.segmentation.params import Params

    params = scene.params
    assert isinstance(params, Params)
    # Mixtures would count the pixels that these leave out.
    has_map = bool(scene.references.keys() - {"data"})
    if has_map or params.background == "ignore" or params.n_regions > MOST_COMPONENTS:
        return None
    own = scene.references.get("data")
    data = str(replace(own, levels=True)) if own else params.data
    settings = {"view": "line", "data": data, "n_components": params.n_regions}
    return Onward("Fit this image’s histogram step by step", "mixtures", settings)


def _from_boundaries(scene: Scene) -> Onward | None:
    from chanviz.lessons.boundaries.views import Probe

    assert isinstance(scene.view, Probe)
    params, source = scene.view.params, scene.view.source
    classifier, feature = source.truth, source.axis_names[0]
    classes = classifier.class_conditionals
    if not all(isinstance(each, Gaussian) for each in classes):
        return None
    means, variances = np.array([(each.mean[0], each.cov[0, 0]) for each in classes]).T
    settings = _on_one_axis(feature, source.names, classifier.class_priors, means, variances)
    if not settings:
        return None
    settings |= {"loss": params.loss, "reject_cost": params.reject_cost}
    settings["step"] = "reject" if params.reject else "loss" if params.loss else "decision"
    return Onward("Decide by the horizontal feature alone", "bayes-rule", settings)


def _from_mixtures(scene: Scene) -> Onward | None:
    from chanviz.lessons.mixtures.steps import Steps

    steps = scene.view
    if not isinstance(steps, Steps) or not steps.is_line:
        return None
    weights, means, covs = steps.run.estimates[steps.step]
    names = [f"component {k + 1}" for k in range(len(weights))]
    settings = _on_one_axis(steps.points.names[0], names, weights, means[:, 0], covs[:, 0, 0])
    if not settings:
        return None
    settings["family"] = steps.family
    return Onward("Decide between these components", "bayes-rule", settings)


def _on_one_axis(
    feature: str, names: Sequence[str], priors: Floats, means: Floats, variances: Floats
) -> dict[str, Any]:
    """The settings of bayes-rule for these classes, or none if it cannot show them."""
    from chanviz.lessons.bayes_rule.params import FISH, LONGEST_NAME

    sds = np.sqrt(variances)
    if not 2 <= len(names) <= len(FISH) or not (scale := _fitting_scale(means, sds)):
        return {}
    origin, unit = scale
    return {
        "means": rounded((means - origin) / unit, _DECIMALS),
        "sds": rounded(sds / unit, _DECIMALS),
        "class_priors": tuple(float(f"{prior:.{_DECIMALS}g}") for prior in priors),
        **{f"name{k}": shortened(name, LONGEST_NAME) for k, name in enumerate(names, start=1)},
        "feature": shortened(feature, LONGEST_NAME),
        "origin": origin,
        "unit": unit,
    }


def _fitting_scale(means: Floats, sds: Floats) -> tuple[float, float] | None:
    """A round origin and unit that bring the classes onto the fixed axis of bayes-rule."""
    from chanviz.lessons.bayes_rule.params import LEAST_SD, LEFT, MOST_SD, RIGHT

    low, high = (means - 2.5 * sds).min(), (means + 2.5 * sds).max()
    fits_as_it_is = (means - 1.5 * sds).min() >= LEFT and (means + 1.5 * sds).max() <= RIGHT
    if fits_as_it_is and high - low > (RIGHT - LEFT) / 3 and sds.min() >= LEAST_SD:
        return 0, 1
    least = (high - low) / (RIGHT - LEFT - 1)  # a round origin may be half a unit off centre
    unit = float(f"{round_up(least, (1, 2, 2.5, 4, 5)):.2g}")
    origin = float(f"{unit * round((low + high) / 2 / unit - (LEFT + RIGHT) / 2):.15g}")
    places, widths = (means - origin) / unit, sds / unit
    is_on_axis = places.min() >= LEFT and places.max() <= RIGHT
    is_legal = 1e-30 <= unit <= 1e30 and abs(origin) <= 1e30
    is_drawable = widths.min() >= LEAST_SD and widths.max() <= MOST_SD
    return (origin, unit) if is_on_axis and is_legal and is_drawable else None


_LEADS: dict[str, Callable[[Scene], Onward | None]] = {
    "simplex": _from_simplex,
    "dirichlet": _from_dirichlet,
    "compare": _from_compare,
    "segmentation": _from_segmentation,
    "boundaries": _from_boundaries,
    "mixtures": _from_mixtures,
}
