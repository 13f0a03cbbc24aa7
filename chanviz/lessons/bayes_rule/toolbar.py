"""The bayes-rule lesson's steps and examples, and adding and removing its classes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Choice, Toolbar
from chanviz.engine.controls.vectors import significant
from chanviz.engine.params import Changes, as_text, defaults_of, updated
from chanviz.lessons.bayes_rule.params import FISH, Params
from chanviz.lessons.bayes_rule.views import STEPS
from chanviz.lessons.shared.costs import Costs, removal_menu

_UNIT_PAIR = {"means": (0, 2), "sds": (1, 1), "class_priors": (1, 1)}
GLUCOSE = {
    "step": "posteriors",
    "means": (100, 140),
    "sds": (15, 15),
    "class_priors": (0.8, 0.2),
    "probe": 125,
    "names": ("healthy", "diabetic"),
    "feature": "glucose (mg/dL)",
}
EXAMPLES: dict[str, Changes] = {
    "Blood glucose": GLUCOSE,
    "Salmon and sea bass": {"step": "decision"},
    "Unequal priors": {**_UNIT_PAIR, "class_priors": (0.8, 0.2), "step": "posteriors"},
    "Two thresholds": {**_UNIT_PAIR, "means": (0, 1), "sds": (1, 2), "step": "decision"},
    "Asymmetric loss": {**_UNIT_PAIR, "loss": (0, 1, 5, 0), "step": "loss"},
    "Chow’s rule": {**_UNIT_PAIR, "step": "reject"},
    "Rejecting is too dear": {**_UNIT_PAIR, "step": "reject", "reject_cost": 0.6},
}


def toolbar(params: Params) -> Toolbar:
    priors = np.divide(params.priors_in_use, sum(params.priors_in_use))
    axis, sds = params.axis_in_use, params.sds_in_use

    def go_to(step: str) -> Changes:
        """Whoever sees only a step's main figures gets those of the next."""
        is_calm = params.panels == STEPS[params.step].main_panels
        return {"step": step, "panels": STEPS[step].main_panels} if is_calm else {"step": step}

    def with_means(means: Sequence[float]) -> Changes:
        return _refitted(params, _keeping(params, range(len(means)), means))

    def with_spreads(name: str, values: Sequence[float]) -> Changes:
        return _refitted(params, {"sds": (), "variances": (), name: values})

    steps = {name: step.title for name, step in STEPS.items()}
    return Toolbar(
        fields=[
            fields.switch(params, "step", steps, move=go_to),
            fields.example_menu(params, EXAMPLES, kept=["step"]),
            fields.box(params, "names", placeholder=", ".join(params.names_in_use)),
        ],
        settings=[
            Choice(
                name="classes",
                label="Kinds of fish" if params.is_about_fish else "Classes",
                options=fields.counts(2, len(FISH)),
                value=len(params.means),
                move=lambda n: _keeping(params, range(n)),
                kind="switch",
            ),
            *removal_menu(params.names_in_use, partial(_keeping, params)),
            fields.switch(params, "family", {"gaussian": "Gaussian", "laplace": "Laplacian"}),
            fields.box(params, "feature", placeholder="such as height (cm)"),
            fields.box(params, "means", move=with_means),
            fields.box(params, "sds", move=partial(with_spreads, "sds"), placeholder=sds),
            fields.box(
                params,
                "variances",
                move=partial(with_spreads, "variances"),
                placeholder=np.square(sds),
            ),
            fields.box(params, "class_priors", placeholder=priors),
            fields.box(params, "thresholds", placeholder=axis.usual_thresholds(params.means)),
            replace(
                fields.box(params, "probe", move=params.probe_at),
                value=as_text(significant(params.probe_in_use, 15)),
            ),
            fields.box(params, "axis", placeholder=axis),
        ],
    )


def _refitted(params: Params, changes: Changes) -> Changes:
    """The axis follows typed classes. What would then lie off it goes back to its default."""
    changes = {**changes, "axis": ()}
    new = updated(params, changes)
    left, right = new.axis_in_use
    levels = {"thresholds": new.thresholds, "probe": [new.probe], "zoom": new.zoom[:2]}
    lost = [name for name, each in levels.items() if not all(left <= x <= right for x in each)]
    return changes if new.axis_in_use == params.axis_in_use else changes | defaults_of(Params, lost)


def _keeping(params: Params, kept: Sequence[int], means: Sequence[float] = ()) -> Changes:
    """The classes `kept`, with all that was set for them. An index beyond the last adds one."""
    names, size = params.all_names, len(params.means)
    added = [FISH.index(names[k]) if params.is_about_fish else k for k in range(size, len(FISH))]
    classes = [
        *zip(params.means, params.sds_in_use, strict=True),
        *map(params.axis_in_use.usual_class, added),
    ]
    means = means or [classes[k][0] for k in kept]
    changes = {"means": means, "thresholds": _thresholds_for(params, kept, means)}
    # Defaults go by a class's place, so a class that moves up needs its values written out.
    has_moved = kept[-1] >= len(kept)
    if params.variances:
        changes["variances"] = [significant(classes[k][1] ** 2) for k in kept]
    elif params.sds or has_moved:
        changes["sds"] = [classes[k][1] for k in kept]
    order = dict.fromkeys([*kept, *range(len(names))])
    renamed = {"names": [names[k] for k in order]} if has_moved else {}
    costs = Costs(params.priors_in_use if has_moved or params.class_priors else (), params.loss)
    return {**changes, **renamed, **costs.for_classes(kept)}


def _thresholds_for(params: Params, kept: Sequence[int], means: Sequence[float]) -> Sequence[float]:
    """A class that leaves takes along the threshold below it, and a new one brings one more."""
    own, needed = params.thresholds, len(means) - 1
    if not own or len(means) == len(params.means):
        return own
    if len(means) < len(params.means):
        above = np.argsort(params.means, kind="stable")[1:]
        return [level for level, k in zip(own, above, strict=True) if k in kept][-needed:]
    usual = params.axis_in_use.usual_thresholds(means)
    spare = sorted(usual, key=lambda new: -min(abs(new - old) for old in own))
    return sorted([*own, *spare][:needed])
