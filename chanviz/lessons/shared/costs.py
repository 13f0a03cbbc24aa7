"""Priors, losses and the reject option, as the lessons on decisions set and show them."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from chanviz.engine.controls.sliders import share_slider
from chanviz.engine.controls.stage import Button, Headline, Slider
from chanviz.engine.controls.vectors import significant
from chanviz.engine.params import Changes, Commas, ParameterError
from chanviz.figures.text import number, percent, shortened
from chanviz.figures.theme import CLASS_COLOURS, decision_colours
from chanviz.maths.arrays import Floats
from chanviz.maths.classifier.performance import Performance
from chanviz.maths.classifier.rule import BayesClassifier

Loss = Annotated[
    tuple[Annotated[float, Field(ge=0, le=1000)], ...],
    Field(max_length=36, title="Loss matrix"),
    Commas,
]
RejectCost = Annotated[float, Field(ge=0, le=1000, title="Cost of rejecting")]


def with_costs(
    classifier: BayesClassifier, params: Any, may_reject: bool, has_loss: bool = True
) -> BayesClassifier:
    """The classifier with the `class_priors`, `loss` and `reject_cost` of a scene's parameters."""
    priors, loss, size = params.class_priors, params.loss, classifier.n_classes
    if priors and len(priors) != size:
        message = f"class_priors must be {size} proportions, one for each class; got {len(priors)}."
        raise ParameterError("class_priors", message)
    if loss and len(loss) != size**2:
        message = f"loss must be {size**2} numbers, a row for each true class; got {len(loss)}."
        raise ParameterError("loss", message)
    return classifier.replace(
        class_priors=np.divide(priors, sum(priors)) if priors else classifier.class_priors,
        loss=np.reshape(loss, (size, size)) if loss and has_loss else None,
        reject_cost=params.reject_cost if may_reject else None,
    )


def decision_names(classifier: BayesClassifier, names: Sequence[str]) -> list[str]:
    return [*names, "reject"][: classifier.decision_loss.shape[1]]


def prior_sliders(priors: Floats, names: Sequence[str]) -> list[Slider]:
    return [
        share_slider("class_priors", priors, index, f"Prior of {shortened(name, 12)}", colour)
        for index, (name, colour) in enumerate(zip(names, CLASS_COLOURS, strict=False))
    ]


def loss_sliders(loss: Floats, names: Sequence[str]) -> list[Slider]:
    """One for each true class; it scales the losses of all mistakes on that class."""

    def slider(index: int) -> Slider:
        is_mistake = np.arange(len(loss)) != index
        worst = float(loss[index, is_mistake].max())

        def move(cost: float) -> Changes:
            changed = loss.copy()
            changed[index, is_mistake] = [
                cost if old == worst else min(significant(cost * old / worst, 6), cost)
                for old in loss[index, is_mistake]
            ]
            return {"loss": changed.ravel().tolist()}

        label, colour = f"Missing {shortened(names[index], 11)} costs", CLASS_COLOURS[index]
        return Slider(
            name=f"loss-{index + 1}",
            label=label,
            value=worst,
            low=0.05,
            high=20,
            move=move,
            is_log=True,
            colour=colour,
        )

    return [slider(index) for index in range(len(loss))]


def reject_slider(cost: float, loss: Floats) -> Slider:
    most = max(1.0, float(loss.max()))
    return Slider(
        name="reject_cost",
        label="Rejecting costs",
        value=cost,
        low=0,
        high=most,
        move=lambda v: {"reject_cost": v},
        step=0.005,
    )


def reject_button(is_on: bool) -> Button:
    label = "Always decide" if is_on else "Allow rejecting"
    return Button(
        name="reject",
        label=label,
        description="Whether the rule may refuse to decide",
        move=lambda: {"reject": not is_on},
    )


def rate(share: float) -> str:
    return percent(share) if share < 1e-9 else f"{number(100 * share)}%"


def probe_headline(classifier: BayesClassifier, names: Sequence[str], probe: Floats) -> Headline:
    decision, posteriors = int(classifier.decide(probe)), classifier.predict_proba(probe)
    verdict = "reject"
    if decision < len(names):
        verdict = f"{shortened(names[decision], 10)}, {percent(posteriors[decision])}"
    return Headline("Decision at the probe", verdict, decision_colours(len(names))[decision])


def performance_numbers(performance: Performance) -> dict[str, Any]:
    return {
        "error_rate": performance.error_rate,
        "risk": performance.risk,
        "reject_rate": performance.reject_rate,
        "confusion": performance.confusion,
    }
