"""The bayes-rule lesson's steps and examples, and adding and removing its classes."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Choice, Toolbar
from chanviz.engine.params import Changes
from chanviz.lessons.bayes_rule.params import FISH, MEANS, SDS, Params, usual_thresholds
from chanviz.lessons.bayes_rule.views import STEPS
from chanviz.lessons.shared.costs import Costs, removal_menu

_UNIT_PAIR = {"means": (0, 2), "sds": (1, 1), "class_priors": (1, 1)}
EXAMPLES: dict[str, Changes] = {
    "Salmon and sea bass": {"step": "decision"},
    "Unequal priors": {**_UNIT_PAIR, "class_priors": (0.8, 0.2), "step": "posteriors"},
    "Two thresholds": {**_UNIT_PAIR, "means": (0, 1), "sds": (1, 2), "step": "decision"},
    "Asymmetric loss": {**_UNIT_PAIR, "loss": (0, 1, 5, 0), "step": "loss"},
    "Chow’s rule": {**_UNIT_PAIR, "step": "reject"},
    "Rejecting is too dear": {**_UNIT_PAIR, "step": "reject", "reject_cost": 0.6},
}


def toolbar(params: Params) -> Toolbar:
    priors = np.divide(params.priors_in_use, sum(params.priors_in_use))
    return Toolbar(
        fields=[
            fields.switch(params, "step", {name: step.title for name, step in STEPS.items()}),
            Choice(
                name="classes",
                label="Kinds of fish" if params.is_about_fish else "Classes",
                options=fields.counts(2, len(FISH)),
                value=len(params.means),
                move=lambda n: _keeping(params, range(n)),
                kind="switch",
            ),
            fields.switch(params, "family", {"gaussian": "Gaussian", "laplace": "Laplacian"}),
            fields.example_menu(params, EXAMPLES, kept=["step"]),
        ],
        settings=[
            *removal_menu(params.names, partial(_keeping, params)),
            fields.box(params, "means", move=lambda new: _keeping(params, range(len(new)), new)),
            fields.box(params, "sds", placeholder=params.sds_in_use),
            fields.box(params, "class_priors", placeholder=priors),
            fields.box(params, "thresholds", placeholder=usual_thresholds(params.means)),
            fields.box(params, "probe"),
        ],
    )


def _keeping(params: Params, kept: Sequence[int], means: Sequence[float] = ()) -> Changes:
    """The classes `kept`, with all that was set for them. An index beyond the last adds one."""
    names, size = params.all_names, len(params.means)
    added = [FISH.index(names[k]) if params.is_about_fish else k for k in range(size, len(FISH))]
    all_means = [*params.means, *(MEANS[k] for k in added)]
    all_sds = [*params.sds_in_use, *(SDS[k] for k in added)]
    means = means or [all_means[k] for k in kept]
    changes = {"means": means, "thresholds": _thresholds_for(params, kept, means)}
    # Defaults go by a class's place, so a class that moves up needs its values written out.
    has_moved = kept[-1] >= len(kept)
    if params.sds or has_moved:
        changes["sds"] = [all_sds[k] for k in kept]
    order = dict.fromkeys([*kept, *range(len(names))]) if has_moved else {}
    renamed = {f"name{place}": names[k] for place, k in enumerate(order, start=1)}
    costs = Costs(params.priors_in_use if has_moved else params.class_priors, params.loss)
    return {**changes, **renamed, **costs.for_classes(kept)}


def _thresholds_for(params: Params, kept: Sequence[int], means: Sequence[float]) -> Sequence[float]:
    """A class that leaves takes along the threshold below it, and a new one brings one more."""
    own, needed = params.thresholds, len(means) - 1
    if not own or len(means) == len(params.means):
        return own
    if len(means) < len(params.means):
        above = np.argsort(params.means, kind="stable")[1:]
        return [level for level, k in zip(own, above, strict=True) if k in kept][-needed:]
    spare = sorted(usual_thresholds(means), key=lambda new: -min(abs(new - old) for old in own))
    return sorted([*own, *spare][:needed])
