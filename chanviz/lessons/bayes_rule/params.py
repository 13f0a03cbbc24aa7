"""The parameters of the bayes-rule lesson."""

import math
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, ValidationInfo, field_validator, model_validator

from chanviz.engine.names import Name, Names, named
from chanviz.engine.params import Changes, Coordinate, Parameters, Proportions, Zoom
from chanviz.figures.text import shortened
from chanviz.lessons.bayes_rule.axis import MEANS, PROBE, SDS, USUAL, Axis, axis_around
from chanviz.lessons.bayes_rule.migration import migrated
from chanviz.lessons.shared.costs import AsFraction, AsPrinted, Loss, RejectCost, with_remainder

FISH = ("salmon", "sea bass", "trout", "cod")
PRIORS = (6.0, 4.0, 3.0, 2.0)
SD_LIMITS = (1e-30, 1e30)

_Levels = Annotated[tuple[Coordinate, ...], AsPrinted]
_Spreads = Annotated[
    tuple[Annotated[float, Field(ge=SD_LIMITS[0], le=SD_LIMITS[1])], ...], AsPrinted
]


class Params(Parameters):
    step: Literal["priors", "likelihoods", "posteriors", "decision", "loss", "reject", "roc"] = (
        Field("decision", title="Topic", description="Each topic adds one idea.")
    )
    family: Literal["gaussian", "laplace"] = Field(
        "gaussian", title="Densities", description="The shape of each class’s density."
    )
    means: _Levels = Field(
        MEANS[:2],
        min_length=2,
        max_length=4,
        title="Means",
        description="One for each class, in any unit.",
    )
    sds: _Spreads = Field(
        (),
        max_length=4,
        title="Standard deviations",
        description="One for each class, also for Laplacians. Empty means 1, 1.3, 0.7, 0.8.",
    )
    variances: _Spreads = Field(
        (), max_length=4, title="Variances", description="In place of the standard deviations."
    )
    class_priors: Annotated[Proportions, AsPrinted] = Field(
        (),
        max_length=4,
        title="Class priors",
        description="One proportion for each class, such as 2, 1 or 2/3, 1/3. If the last is left "
        "out, it is what remains of 1. Empty means 6 : 4 : 3 : 2.",
    )
    thresholds: _Levels = Field(
        (),
        max_length=3,
        title="Your thresholds",
        description="Rising, and one fewer than the classes, which are taken in the order of their "
        "means. Two classes may also have two, around the narrower. Empty means 80% of the way "
        "from each mean to the next.",
    )
    probe: Annotated[Coordinate, AsFraction] = Field(
        PROBE,
        title="Probe",
        description="The x at which the rule is worked out. Where 0.5 is far from the classes, it "
        "stands for the middle of their means.",
    )
    loss: Loss = Field(
        (),
        description="A row for each true class. It applies from the loss step on. Empty means 1 "
        "for any mistake, but the loss step then charges 5 for missing the second class.",
    )
    reject_cost: RejectCost = Field(0.2, description="It applies in the reject step.")
    zoom: Zoom = ()
    names: Names = Field((), title="Names", description="One for each class, with commas between.")
    feature: Name = Field("", title="Feature", description="What is measured, with its unit.")
    axis: _Levels = Field(
        (), max_length=2, title="Axis", description="Its two ends. Empty follows the classes."
    )

    @property
    def is_about_fish(self) -> bool:
        return not self.feature and set(self.names) in (set(), set(FISH))

    @property
    def all_names(self) -> list[str]:
        """Those of the classes, and then those that further classes would get."""
        numbered = [f"class {k + 1}" for k in range(len(FISH))]
        return named(self.names, FISH if self.is_about_fish else numbered)

    @property
    def names_in_use(self) -> tuple[str, ...]:
        return tuple(self.all_names[: len(self.means)])

    @property
    def sds_in_use(self) -> tuple[float, ...]:
        return self.sds or tuple(map(math.sqrt, self.variances)) or SDS[: len(self.means)]

    @property
    def priors_in_use(self) -> tuple[float, ...]:
        return with_remainder(self.class_priors, len(self.means)) or PRIORS[: len(self.means)]

    @property
    def axis_in_use(self) -> Axis:
        if self.axis:
            return Axis(*self.axis)
        return axis_around(self.means, self.sds_in_use, has_names=bool(self.names))

    @property
    def probe_in_use(self) -> float:
        axis, reach = self.axis_in_use, 2 * np.array(self.sds_in_use)
        is_near = min(self.means - reach) <= PROBE <= max(self.means + reach)
        if self.probe != PROBE or axis == USUAL or is_near:
            return self.probe
        return axis.level(float(np.mean(self.means)))

    @property
    def axis_name(self) -> str:
        """What x is, as plain text."""
        feature = shortened(self.feature, 40) or "feature"
        return "lightness x (synthetic)" if self.is_about_fish else f"x = {feature}"

    def probe_at(self, x: float) -> Changes:
        """A probe that is put at 0.5 stays there, also where the default would not."""
        moves_away = x == PROBE != self.model_copy(update={"probe": x}).probe_in_use
        return {"probe": math.nextafter(x, 1) if moves_away else x}

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, values: Any) -> Any:
        return migrated(values)

    @field_validator("axis")
    @classmethod
    def _rises(cls, ends: tuple[float, ...]) -> tuple[float, ...]:
        if ends and not (len(ends) == 2 and ends[1] - ends[0] > 1e-12 * max(*np.abs(ends), 1e-18)):
            raise ValueError("empty, or two numbers in rising order")
        return ends

    @field_validator("sds", "variances", "thresholds")
    @classmethod
    def _fit_the_classes(cls, values: tuple[float, ...], info: ValidationInfo) -> tuple[float, ...]:
        n_classes = len(info.data.get("means", MEANS[:2]))
        if values and info.field_name == "variances" and info.data.get("sds"):
            raise ValueError("empty while standard deviations are given")
        if values and info.field_name != "thresholds" and len(values) != n_classes:
            raise ValueError(f"empty, or {n_classes} numbers, one for each mean")
        allowed = (1, 2) if n_classes == 2 else (n_classes - 1,)
        is_fitting = len(values) in allowed and list(values) == sorted(values)
        if values and info.field_name == "thresholds" and not is_fitting:
            raise ValueError(f"empty, or {' or '.join(map(str, allowed))} in rising order")
        return values
