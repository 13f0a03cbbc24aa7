"""Priors, losses and the reject option, as the lessons on decisions set and show them."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BeforeValidator, Field

from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Box, Choice
from chanviz.engine.controls.sliders import parameter_slider, share_slider
from chanviz.engine.controls.stage import Slider
from chanviz.engine.controls.vectors import significant
from chanviz.engine.params import Changes, ParameterError, Parameters, as_text
from chanviz.figures.text import number, percent, short_names
from chanviz.figures.theme import TWELVE_COLOURS
from chanviz.maths.arrays import Floats
from chanviz.maths.classifier.performance import Performance
from chanviz.maths.classifier.rule import BayesClassifier

MOST_LOSS = 1000


def _as_printed(value: Any) -> Any:
    """Numbers as a textbook writes them: 2/3, or 2 : 1, or a matrix such as [0 1; 5 0]."""
    if not isinstance(value, str):
        return np.ravel(value).tolist() if np.ndim(value) == 2 else value
    items = (
        value.replace("−", "-").replace('"', "").strip(" ,()[]")
    )  # a link quotes a matrix's rows
    return [*map(_quotient, re.split(r"[])\s]*[,;:\s][([\s]*", items))] if items else ()


def _quotient(text: Any) -> Any:
    """Anything else is left to the field, which refuses it with its limits."""
    try:
        above, below = map(float, str(text).split("/"))
        return above / below
    except (ValueError, ZeroDivisionError):
        return text


AsPrinted, AsFraction = BeforeValidator(_as_printed), BeforeValidator(_quotient)
Cost = Annotated[float, Field(ge=0, le=MOST_LOSS)]
Loss = Annotated[
    tuple[Cost, ...], Field(max_length=len(TWELVE_COLOURS) ** 2, title="Loss matrix"), AsPrinted
]
RejectCost = Annotated[Cost, Field(title="Cost of rejecting"), AsFraction]


def with_remainder(priors: tuple[float, ...], n_classes: int) -> tuple[float, ...]:
    """A last prior that is left out is what remains of 1."""
    is_short = priors and len(priors) == n_classes - 1 and sum(priors) <= 1
    return (*priors, 1 - sum(priors)) if is_short else priors


class Costs(NamedTuple):
    """As parameters give them. Empty priors and losses leave a classifier's own."""

    class_priors: tuple[float, ...]
    loss: tuple[float, ...]
    reject_cost: float | None = None

    def given_to(self, classifier: BayesClassifier) -> BayesClassifier:
        loss, size = self.loss, classifier.n_classes
        priors = with_remainder(self.class_priors, size)
        if priors and len(priors) != size:
            legal = f"{size} proportions, one for each class; got {len(priors)}"
            raise ParameterError("class_priors", f"class_priors must be {legal}.")
        if loss and len(loss) != size**2:
            legal = f"{size**2} numbers, a row for each true class; got {len(loss)}"
            raise ParameterError("loss", f"loss must be {legal}.")
        return classifier.replace(
            class_priors=np.divide(priors, sum(priors)) if priors else classifier.class_priors,
            loss=np.reshape(loss, (size, size)) if loss else None,
            reject_cost=self.reject_cost,
        )

    def for_classes(self, kept: Sequence[int]) -> Changes:
        """The priors and losses of the classes `kept`. An index beyond the last is a new class,
        which gets the mean prior and a loss of 1 for any mistake."""
        changes, given = {}, self.class_priors
        if given:
            average = significant(sum(given) / len(given), 3)
            priors = [given[index] if index < len(given) else average for index in kept]
            changes["class_priors"] = priors if any(priors) else []
        if size := math.isqrt(len(self.loss)):
            loss = 1 - np.eye(size + len(kept))
            loss[:size, :size] = np.reshape(self.loss[: size**2], (size, size))
            changes["loss"] = loss[np.ix_(kept, kept)].ravel().tolist()
        return changes


def removal_menu(names: Sequence[str], keeping: Callable[[list[int]], Changes]) -> list[Choice]:
    """`keeping` gets the classes that stay. There is no menu for the last two."""
    menu = Choice(
        name="remove",
        label="Remove a class",
        options=dict(enumerate(short_names(names, 40))),
        value=None,
        move=lambda removed: keeping([index for index in range(len(names)) if index != removed]),
    )
    return [menu] if len(names) > 2 else []


def loss_boxes(params: Parameters, loss: Floats, names: Sequence[str]) -> list[Box]:
    """One for each row of the loss matrix."""
    names = short_names(names, 16)
    decisions = ", ".join(names)

    def row_box(index: int) -> Box:
        def move(row: tuple[float, ...]) -> Changes:
            if len(row) != len(names):
                raise ValueError(f"A row needs {len(names)} losses; got {len(row)}.")
            return {"loss": [*loss[:index].flat, *row, *loss[index + 1 :].flat]}

        return replace(
            fields.box(params, "loss", move=move),
            name=f"loss-{index}",
            label=f"Losses if it is {names[index]}",
            help=f"For deciding {decisions}, in this order.",
            value=as_text(loss[index].tolist(), ", "),
        )

    return [row_box(index) for index in range(len(names))]


def decision_names(classifier: BayesClassifier, names: Sequence[str]) -> list[str]:
    return [*names, "reject"][: classifier.decision_loss.shape[1]]


def prior_sliders(priors: Floats, names: Sequence[str]) -> list[Slider]:
    return [
        share_slider("class_priors", priors, index, f"Prior of {name}", TWELVE_COLOURS[index])
        for index, name in enumerate(short_names(names, 20))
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

        return Slider(
            name=f"loss-{index + 1}",
            label=f"Missing {short_names(names, 16)[index]} costs",
            value=worst,
            low=0.05,
            high=20,
            move=move,
            is_log=True,
            colour=TWELVE_COLOURS[index],
            limits=(0, MOST_LOSS),
        )

    return [slider(index) for index in range(len(loss))]


def reject_slider(params: Parameters, loss: Floats) -> Slider:
    return parameter_slider(params, "reject_cost", high=max(1.0, float(loss.max())), step=0.005)


def rate(share: float) -> str:
    return percent(share) if share < 1e-9 else f"{number(100 * share)}%"


def posteriors_text(classifier: BayesClassifier, names: Sequence[str], *at: float) -> str:
    shares = zip(short_names(names, 30), classifier.predict_proba([at])[0], strict=True)
    return "\n".join(f"{name}: {percent(share)}" for name, share in shares)


def performance_numbers(performance: Performance) -> dict[str, Any]:
    return {
        "error_rate": performance.error_rate,
        "risk": performance.risk,
        "reject_rate": performance.reject_rate,
        "confusion": performance.confusion,
    }
