"""The parameters of the boundaries lesson."""

from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, Field

from chanviz.engine.data.datasets import MEASUREMENTS, DataName, names_data
from chanviz.engine.names import Names, named
from chanviz.engine.params import (
    Column,
    Columns,
    Coordinate,
    Parameters,
    Position,
    Proportions,
    Seed,
    Zoom,
)
from chanviz.figures.theme import TWELVE_COLOURS
from chanviz.lessons.shared.costs import AsPrinted, Costs, Loss, RejectCost, with_remainder
from chanviz.maths.classifier.fitting import Estimator
from chanviz.maths.densities import is_positive_definite

LETTERS = "abcdef"  # of the classes that are set by hand
MOST_CLASSES = len(TWELVE_COLOURS)  # of a table
MOST_FEATURES = 100
LEAST_TRAINING, MOST_TRAINING = 20, 2000


def _is_covariance(cov: tuple[float, ...]) -> tuple[float, ...]:
    if len(cov) == 4 and cov[1] != cov[2]:
        raise ValueError("a symmetric matrix: row by row, the second and third numbers are equal")
    xx, xy, yy = cov[0], cov[1], cov[-1]
    if min(xx, yy) < 1e-18 or not is_positive_definite(np.array([[xx, xy], [xy, yy]])):
        raise ValueError(
            "a covariance that is not singular: variance of x, covariance, variance of y, with "
            "both variances at least 1e-18 and their product above the covariance squared"
        )
    return xx, xy, yy


def _is_point(point: tuple[float, ...]) -> tuple[float, ...]:
    if len(point) == 1:
        raise ValueError("empty, or two numbers, x and y")
    return point


def _are_letters(order: str) -> str:
    if not set(order) <= set(LETTERS):
        raise ValueError("letters from a to f")
    return order


_Centre = Annotated[Position[Annotated[float, Field(ge=-1e9, le=1e9)]], AsPrinted]
Mean = Annotated[_Centre, Field(description="The centre of a class that is set by hand: x, y.")]
Twin = Annotated[_Centre, Field(description="The centre of its second, equal Gaussian: x, y.")]
Cov = Annotated[
    tuple[Annotated[float, Field(ge=-1e18, le=1e18)], ...],
    Field(
        min_length=3,
        max_length=4,
        description="var x, cov, var y, or the matrix row by row. It may not be singular.",
    ),
    AsPrinted,
    AfterValidator(_is_covariance),
]
_Feature = Annotated[Column, Field(description="A column of numbers. Empty means a likely one.")]


class Params(Parameters):
    data: Annotated[DataName, names_data(MEASUREMENTS, optional=True)] = Field(
        "", description="A table to fit the classes to. Empty means classes set by hand."
    )
    x: _Feature = Field("", title="Across")
    y: _Feature = Field("", title="Up")
    columns: Columns = Field(
        (), title="Columns", description="For all the features. Empty means every measurement."
    )
    label: Column = Field(
        "", title="Classes from", description=f"A column with 2 to {MOST_CLASSES} values."
    )
    least_rows: int = Field(
        2,
        ge=2,
        le=1_000_000,
        title="Fewest rows in a class",
        description="A table’s classes with fewer complete rows are left out.",
    )
    names: Names = Field(
        (), title="Names", description="Of the classes A, B, C and so on, or of a table’s classes."
    )
    features: Names = Field(
        (), title="Features", description="Names for the two axes, with their units."
    )
    n_classes: int = Field(
        3, ge=2, le=len(LETTERS), title="Classes", description="How many are set by hand."
    )
    class_order: Annotated[str, AfterValidator(_are_letters)] = Field(
        "",
        max_length=len(LETTERS),
        title="Order of the classes",
        description="The letters of the classes that come first. With ac, two classes are A and C.",
    )
    n_components: int = Field(
        1, ge=1, le=2, title="Gaussians per class", description="With 2, each class is a mixture."
    )
    mean_a: Mean = Field((-2.4, -1.0), title="Mean of A: x, y")
    cov_a: Cov = Field((1.2, 0.6, 1.5), title="Covariance of A: var x, cov, var y")
    twin_a: Twin = Field((3.6, 3.2), title="Its twin’s mean, for A")
    mean_b: Mean = Field((2.2, -1.4), title="Mean of B: x, y")
    cov_b: Cov = Field((1.6, -0.4, 0.7), title="Covariance of B: var x, cov, var y")
    twin_b: Twin = Field((-3.2, 2.8), title="Its twin’s mean, for B")
    mean_c: Mean = Field((0.5, 2.0), title="Mean of C: x, y")
    cov_c: Cov = Field((0.6, 0.1, 0.4), title="Covariance of C: var x, cov, var y")
    twin_c: Twin = Field((-0.6, -3.6), title="Its twin’s mean, for C")
    mean_d: Mean = Field((-3.6, 3.0), title="Mean of D: x, y")
    cov_d: Cov = Field((0.7, 0.2, 0.4), title="Covariance of D: var x, cov, var y")
    twin_d: Twin = Field((4.4, -3.8), title="Its twin’s mean, for D")
    mean_e: Mean = Field((4.0, 2.4), title="Mean of E: x, y")
    cov_e: Cov = Field((0.4, -0.15, 0.8), title="Covariance of E: var x, cov, var y")
    twin_e: Twin = Field((-5.0, -3.4), title="Its twin’s mean, for E")
    mean_f: Mean = Field((-0.4, -3.7), title="Mean of F: x, y")
    cov_f: Cov = Field((0.7, 0.0, 0.2), title="Covariance of F: var x, cov, var y")
    twin_f: Twin = Field((0.2, 4.2), title="Its twin’s mean, for F")
    class_priors: Annotated[Proportions, AsPrinted] = Field(
        (),
        max_length=MOST_CLASSES,
        title="Class priors",
        description="One proportion for each class, such as 2, 1 or 2/3, 1/3. If the last is left "
        "out, it is what remains of 1. Empty means equal, or as in the table.",
    )
    covariance: Literal["full", "shared", "diagonal", "identity"] = Field(
        "full",
        title="Class shapes",
        description="The rule’s covariances. The identity also makes its priors equal.",
    )
    estimator: Estimator = Field(
        "unbiased",
        title="Fitted covariances divide by",
        description="The unbiased estimate divides by n − 1, and maximum likelihood by n.",
    )
    loss: Loss = Field((), description="A row for each true class. Empty means 1 for any mistake.")
    reject: bool = Field(
        False, title="Allow rejecting", description="Whether the rule may refuse to decide."
    )
    reject_cost: RejectCost = Field(0.2, description="It applies if rejecting is allowed.")
    probe: Annotated[
        tuple[Coordinate, ...], Field(max_length=2), AsPrinted, AfterValidator(_is_point)
    ] = Field((), title="Probe: x, y", description="Empty means a point near the middle.")
    view: Literal[
        "probe", "slice", "loss", "posterior", "risk", "densities", "learning", "features"
    ] = Field(
        "probe",
        title="Beside it",
        description="Learning needs classes that are set by hand, and all the features a table.",
    )
    projection: Literal["fisher", "principal"] = Field(
        "fisher",
        title="Plane",
        description="For all the features: the plane that parts the classes best, or that of the "
        "most variance.",
    )
    n_best: int = Field(
        2,
        ge=1,
        le=MOST_FEATURES,
        title="Best columns",
        description="How many are marked on the curve of errors. It does not change the rule.",
    )
    shading: Literal["posterior", "regions"] = Field(
        "posterior", title="Shading", description="As strong as the largest posterior, or flat."
    )
    turn: float = Field(25, ge=-180, le=180, title="Turn (degrees)", description="Of a 3-D view.")
    tilt: float = Field(35, ge=10, le=70, title="Tilt (degrees)", description="Of a 3-D view.")
    n_train: int = Field(
        40,
        ge=LEAST_TRAINING,
        le=MOST_TRAINING,
        title="Training points n",
        description="The size of the training set in the learning view.",
    )
    seed: Seed = 0
    zoom: Zoom = ()
    held_zoom: Zoom = Field(
        (), title="Held axes", description="Set by dragging a class. Empty follows the classes."
    )
    projection_zoom: Zoom = Field((), title="Zoom of the plane of all the features")
    scales: Literal["auto", "equal", "free"] = Field(
        "auto",
        title="Scales of the axes",
        description="For classes set by hand. Equal keeps circles round; free fills the picture.",
    )

    @property
    def letters(self) -> list[str]:
        """Those of the classes that are set by hand."""
        order = list(dict.fromkeys(self.class_order + LETTERS))
        return [] if self.data else order[: 2 if self._describes_two else self.n_classes]

    @property
    def _describes_two(self) -> bool:
        """Whether just A and B are named and set, on named features. Then C is not meant."""
        fields = type(self).model_fields
        names = ("n_classes", "class_order", *(f"{k}_{c}" for c in "abc" for k in ("mean", "cov")))
        given = [name for name in names if getattr(self, name) != fields[name].default]
        is_named = len(self.names) == len(self.features) == 2
        return is_named and given == ["mean_a", "cov_a", "mean_b", "cov_b"]

    @property
    def class_names(self) -> list[str]:
        """Those of the classes that are set by hand. A name belongs to its class's letter."""
        names = named(self.names, LETTERS.upper())
        return [names[LETTERS.index(letter)] for letter in self.letters]

    @property
    def class_parameters(self) -> list[list[str]]:
        """For each such class, the names of its mean, its covariance and any twin."""
        kinds = ("mean", "cov", "twin")[: 1 + self.n_components]
        return [[f"{kind}_{letter}" for kind in kinds] for letter in self.letters]

    @property
    def classes(self) -> tuple[tuple[tuple[float, ...], ...], ...]:
        """The values of `class_parameters`."""
        return tuple(tuple(getattr(self, name) for name in own) for own in self.class_parameters)

    @property
    def costs(self) -> Costs:
        priors = with_remainder(self.class_priors, len(self.letters))
        return Costs(priors, self.loss, self.reject_cost if self.reject else None)

    @property
    def uses_all_features(self) -> bool:
        return bool(self.data) and self.view == "features"

    @property
    def has_costs(self) -> bool:
        return bool(self.loss) or self.reject
