"""Where a scene leads: another lesson that takes over its state.

A link is offered only where the other lesson can show that state as it is. Pages ask on every
run, so nothing is computed anew here, and a lesson is imported only when it is needed.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from chanviz.engine.controls.vectors import significant
from chanviz.engine.names import LONGEST_NAME
from chanviz.engine.params import Changes
from chanviz.engine.scene import Scene
from chanviz.figures.text import short_names, shortened
from chanviz.lessons import LESSONS
from chanviz.maths.arrays import Floats
from chanviz.maths.densities import Gaussian

_DIGITS = 7  # which keep an error rate to 1e-6


class Onward(NamedTuple):
    label: str
    lesson: str
    settings: Changes


def onward_from(scene: Scene) -> list[Onward]:
    """Each arrives on the panels of its lesson's opening, unless it names others."""
    step = _LEADS[scene.lesson.name](scene) if scene.lesson.name in _LEADS else None
    if step is None:
        return []
    panels = LESSONS[step.lesson].opening_params.panels
    return [step._replace(settings={"panels": panels, **step.settings})]


def _from_simplex(scene: Scene) -> Onward | None:
    from chanviz.lessons.simplex.histograms import Histograms

    if not isinstance(scene.view, Histograms):
        return None
    params, counts = scene.view.params, scene.view.histograms[0].tolist()
    settings = {"counts": counts, "source": params.probs, "names": params.names}
    return Onward("Infer P from one drawn histogram", "dirichlet", settings)


def _from_dirichlet(scene: Scene) -> Onward | None:
    from chanviz.lessons.dirichlet.view import Inference

    assert isinstance(scene.view, Inference)
    params = scene.view.params
    alpha, *others = set(params.alpha)
    if others:  # compare has one alpha for all bins
        return None
    settings = {"counts_a": params.counts, "alpha": alpha, "names": params.names}
    return Onward("Compare these counts with others", "compare", settings)


def _from_compare(scene: Scene) -> Onward:
    from chanviz.lessons.compare.model import Comparison

    assert isinstance(scene.view, Comparison)
    counts = scene.view.counts[0].astype(int).tolist()
    names = short_names(scene.view.pair.bin_names, LONGEST_NAME)
    settings = {"counts": counts, "alpha": (scene.view.params.alpha,), "names": names}
    return Onward("See how the first group’s posterior arises", "dirichlet", settings)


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
    settings = {
        "view": "line",
        "data": data,
        "n_components": params.n_regions,
        "step": 0,
        # The components start from the darkest. Painted regions may be in any order.
        "names": () if params.strokes else params.names,
        "panels": ("fit", "responsibilities"),
    }
    return Onward("Fit this image’s histogram step by step", "mixtures", settings)


def _from_boundaries(scene: Scene) -> Onward | None:
    from chanviz.lessons.boundaries.probe import Probe

    if not isinstance(scene.view, Probe):
        return None
    params, source = scene.view.params, scene.view.source
    classifier, feature = source.truth, source.axis_names[0]
    classes = classifier.class_conditionals
    if not all(isinstance(each, Gaussian) for each in classes):
        return None
    means, variances = np.array([(each.mean[0], each.cov[0, 0]) for each in classes]).T
    settings = _on_one_axis(feature, source.names, classifier.class_priors, means, variances)
    if not settings:
        return None
    step = "reject" if params.reject else "loss" if params.loss else "decision"
    settings |= {"loss": params.loss, "reject_cost": params.reject_cost, **_at_step(step)}
    return Onward("Decide by the horizontal feature alone", "bayes-rule", settings)


def _from_mixtures(scene: Scene) -> Onward | None:
    from chanviz.lessons.mixtures.steps import Steps

    steps = scene.view
    if not isinstance(steps, Steps) or not steps.is_line:
        return None
    weights, means, covs = steps.run.estimates[steps.step]
    settings = _on_one_axis(steps.features[0], steps.names, weights, means[:, 0], covs[:, 0, 0])
    if not settings:
        return None
    settings |= {"family": steps.family, **_at_step("decision")}
    return Onward("Decide between these components", "bayes-rule", settings)


def _at_step(step: str) -> Changes:
    from chanviz.lessons.bayes_rule.views import STEPS

    return {"step": step, "panels": STEPS[step].main_panels}


def _on_one_axis(
    feature: str, names: Sequence[str], priors: Floats, means: Floats, variances: Floats
) -> dict[str, Any]:
    """The settings of bayes-rule for these classes, or none if it cannot show them."""
    from chanviz.lessons.bayes_rule.params import FISH

    sds = np.sqrt(variances)
    is_legal = sds.min() >= 1e-30 and (np.abs(means) + sds <= np.minimum(1e30, 1e11 * sds)).all()
    if not (2 <= len(names) <= len(FISH) and is_legal):
        return {}
    decimals = _DIGITS - int(np.floor(np.log10(sds.min())))
    return {
        "means": [round(float(mean), decimals) for mean in means],
        "sds": [significant(sd, _DIGITS) for sd in sds],
        "class_priors": [significant(prior, _DIGITS) for prior in priors],
        "names": short_names(names, LONGEST_NAME),
        "feature": shortened(feature, LONGEST_NAME),
    }


_LEADS: dict[str, Callable[[Scene], Onward | None]] = {
    "simplex": _from_simplex,
    "dirichlet": _from_dirichlet,
    "compare": _from_compare,
    "segmentation": _from_segmentation,
    "boundaries": _from_boundaries,
    "mixtures": _from_mixtures,
}
