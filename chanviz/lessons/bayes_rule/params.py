"""The parameters of the bayes-rule lesson."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from chanviz.engine.params import Coordinate, Parameters, Proportions, Vector, Zoom, as_text
from chanviz.figures.text import shortened
from chanviz.lessons.shared.costs import Loss, RejectCost

FISH = ("salmon", "sea bass", "trout", "cod")
MEANS, SDS, PRIORS = (-0.5, 2.3, 5.0, -3.2), (1.0, 1.3, 0.7, 0.8), (6.0, 4.0, 3.0, 2.0)
LEFT, RIGHT = -6, 8
LEAST_SD, MOST_SD = 0.05, 5
LONGEST_NAME = 60

_Level = Annotated[float, Field(ge=LEFT, le=RIGHT)]
_NAMING = "With names of your own, the page speaks of cases instead of fish."
_Name = Annotated[str, Field(max_length=LONGEST_NAME, description=_NAMING)]
_SCALING = "It only names the axis: x = (feature − origin) / unit. All other parameters are in x."


class Params(Parameters):
    step: Literal["priors", "likelihoods", "posteriors", "decision", "loss", "reject", "roc"] = (
        Field("decision", title="Step", description="Each step adds one idea.")
    )
    family: Literal["gaussian", "laplace"] = Field(
        "gaussian", title="Densities", description="The shape of each class’s density."
    )
    means: Vector[_Level] = Field(
        MEANS[:2], min_length=2, max_length=4, title="Means", description="One for each class."
    )
    sds: Vector[Annotated[float, Field(ge=LEAST_SD, le=MOST_SD)]] = Field(
        (),
        max_length=4,
        title="Standard deviations",
        description="One for each class, also for Laplacians. Empty means 1, 1.3, 0.7, 0.8.",
    )
    class_priors: Proportions = Field(
        (),
        max_length=4,
        title="Class priors",
        description="One proportion for each class. Empty means 6 : 4 : 3 : 2.",
    )
    thresholds: Vector[_Level] = Field(
        (),
        max_length=3,
        title="Your thresholds",
        description="Rising, and one fewer than the classes, which are taken in the order of their "
        "means. Two classes may also have two, around the narrower. Empty means 80% of the way "
        "from each mean to the next.",
    )
    probe: _Level = Field(0.5, title="Probe", description="The x at which the rule is worked out.")
    loss: Loss = Field(
        (),
        description="A row for each true class. It applies from the loss step on. Empty means 1 "
        "for any mistake, but the loss step then charges 5 for missing the second class.",
    )
    reject_cost: RejectCost = Field(0.2, description="It applies in the reject step.")
    zoom: Zoom = ()
    name1: _Name = Field("", title="Name of class 1")
    name2: _Name = Field("", title="Name of class 2")
    name3: _Name = Field("", title="Name of class 3")
    name4: _Name = Field("", title="Name of class 4")
    feature: _Name = Field("", title="Name of the feature")
    origin: Coordinate = Field(0, title="The feature at x = 0", description=_SCALING)
    unit: float = Field(
        1, ge=1e-30, le=1e30, title="The feature’s step for 1 in x", description=_SCALING
    )

    @property
    def is_about_fish(self) -> bool:
        given = {self.name1, self.name2, self.name3, self.name4}
        return not self.feature and given in ({""}, set(FISH))

    @property
    def all_names(self) -> tuple[str, ...]:
        """Those of the classes, and then those that further classes would get."""
        given = (self.name1, self.name2, self.name3, self.name4)
        if self.is_about_fish and not self.name1:
            return FISH
        return tuple(name.strip() or f"class {k}" for k, name in enumerate(given, start=1))

    @property
    def names(self) -> tuple[str, ...]:
        return self.all_names[: len(self.means)]

    @property
    def sds_in_use(self) -> tuple[float, ...]:
        return self.sds or SDS[: len(self.means)]

    @property
    def priors_in_use(self) -> tuple[float, ...]:
        return self.class_priors or PRIORS[: len(self.means)]

    @property
    def axis_name(self) -> str:
        """What x is, as plain text."""
        feature = shortened(self.feature, 40) or ("lightness" if self.is_about_fish else "feature")
        if (self.origin, self.unit) == (0, 1):
            return "lightness x (synthetic)" if self.is_about_fish else f"x = {feature}"
        if self.origin:
            feature = f"{feature} {'−' if self.origin > 0 else '+'} {as_text(abs(self.origin))}"
        if self.unit == 1:
            return f"x = {feature}"
        return f"x = {feature if feature.isidentifier() else f'({feature})'} / {as_text(self.unit)}"

    @field_validator("sds", "thresholds")
    @classmethod
    def _fit_the_classes(cls, values: tuple[float, ...], info: ValidationInfo) -> tuple[float, ...]:
        n_classes = len(info.data.get("means", MEANS[:2]))
        if values and info.field_name == "sds" and len(values) != n_classes:
            raise ValueError(f"empty, or {n_classes} numbers, one for each mean")
        allowed = (1, 2) if n_classes == 2 else (n_classes - 1,)
        is_fitting = len(values) in allowed and list(values) == sorted(values)
        if values and info.field_name == "thresholds" and not is_fitting:
            raise ValueError(f"empty, or {' or '.join(map(str, allowed))} in rising order")
        return values


def usual_thresholds(means: Sequence[float]) -> tuple[float, ...]:
    rising = np.sort(means)
    return tuple((rising[:-1] + 0.8 * np.diff(rising)).round(2).tolist())
