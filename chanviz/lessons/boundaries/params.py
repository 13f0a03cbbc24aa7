"""The parameters of the boundaries lesson, the classes that they describe, and its examples."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, Field

from chanviz.engine.data.columns import MOST_CLASSES
from chanviz.engine.data.datasets import TABLES, DataName, names_data
from chanviz.engine.params import Column, Commas, Coordinate, Parameters, Proportions, Seed, Zoom
from chanviz.lessons.shared.costs import Loss, RejectCost
from chanviz.maths.arrays import Floats
from chanviz.maths.classifier.fitting import Estimator
from chanviz.maths.densities import Density, Gaussian, is_positive_definite
from chanviz.maths.mixture.model import Mixture

SAMPLES = {name: TABLES[name] for name in ("penguins", "iris", "wine")}
LETTERS = "abcdef"
LEAST_TRAINING, MOST_TRAINING = 20, 2000


def _matrix(cov: tuple[float, ...]) -> Floats:
    return np.array([cov[:2], cov[1:]])


def _is_covariance(cov: tuple[float, ...]) -> tuple[float, ...]:
    if min(cov[0], cov[2]) < 1e-8 or not is_positive_definite(_matrix(cov)):
        raise ValueError(
            "a covariance that is not singular: variance of x, covariance, variance of y, with "
            "both variances at least 1e-8 and their product above the covariance squared"
        )
    return cov


def _is_point(point: tuple[float, ...]) -> tuple[float, ...]:
    if len(point) == 1:
        raise ValueError("empty, or two numbers, x and y")
    return point


Mean = Annotated[
    tuple[Annotated[float, Field(ge=-1000, le=1000)], ...],
    Field(min_length=2, max_length=2),
    Commas,
]
Cov = Annotated[
    tuple[Annotated[float, Field(ge=-1e7, le=1e7)], ...],
    Field(min_length=3, max_length=3),
    Commas,
    AfterValidator(_is_covariance),
]
View = Literal["probe", "slice", "loss", "posterior", "risk", "densities", "learning"]


class Params(Parameters):
    data: Annotated[DataName, names_data(SAMPLES, optional=True)] = ""
    x: Column = Field("", title="Across")
    y: Column = Field("", title="Up")
    label: Column = Field("", title="Classes from")
    n_classes: int = Field(3, ge=2, le=MOST_CLASSES, title="Classes")
    n_components: int = Field(1, ge=1, le=2, title="Gaussians per class")
    mean_a: Mean = (-2.4, -1.0)
    cov_a: Cov = (1.2, 0.6, 1.5)
    twin_a: Mean = (3.6, 3.2)
    mean_b: Mean = (2.2, -1.4)
    cov_b: Cov = (1.6, -0.4, 0.7)
    twin_b: Mean = (-3.2, 2.8)
    mean_c: Mean = (0.5, 2.0)
    cov_c: Cov = (0.6, 0.1, 0.4)
    twin_c: Mean = (-0.6, -3.6)
    mean_d: Mean = (-3.6, 3.0)
    cov_d: Cov = (0.7, 0.2, 0.4)
    twin_d: Mean = (4.4, -3.8)
    mean_e: Mean = (4.0, 2.4)
    cov_e: Cov = (0.4, -0.15, 0.8)
    twin_e: Mean = (-5.0, -3.4)
    mean_f: Mean = (-0.4, -3.7)
    cov_f: Cov = (0.7, 0.0, 0.2)
    twin_f: Mean = (0.2, 4.2)
    class_priors: Proportions = Field(
        (),
        max_length=MOST_CLASSES,
        title="Class priors",
        description="One proportion for each class. Empty means equal, or as in the table.",
    )
    covariance: Literal["full", "shared", "diagonal", "identity"] = Field(
        "full", title="The rule assumes covariances are"
    )
    estimator: Estimator = Field("unbiased", title="Fitted covariances divide by")
    loss: Loss = ()
    reject: bool = False
    reject_cost: RejectCost = 0.2
    probe: Annotated[
        tuple[Coordinate, ...], Field(max_length=2), Commas, AfterValidator(_is_point)
    ] = Field((), title="Probe: x, y")
    view: View = Field("probe", title="Beside it")
    shading: Literal["posterior", "regions"] = Field("posterior", title="Shading")
    turn: float = Field(25, ge=-180, le=180, title="Turn (degrees)")
    tilt: float = Field(35, ge=10, le=70, title="Tilt (degrees)")
    n_train: int = Field(40, ge=LEAST_TRAINING, le=MOST_TRAINING)
    seed: Seed = 0
    zoom: Zoom = ()


def classes_of(params: Params) -> list[Density]:
    """With two components, a class is an even mixture of its Gaussian and a copy at its twin."""
    values, classes = dict(params), list[Density]()
    for letter in LETTERS[: params.n_classes]:
        centres = [values[f"mean_{letter}"], values[f"twin_{letter}"]][: params.n_components]
        parts = [Gaussian(centre, _matrix(values[f"cov_{letter}"])) for centre in centres]
        classes.append(parts[0] if len(parts) == 1 else Mixture([0.5, 0.5], parts))
    return classes


def _pair(mean_a: Any, cov_a: Any, mean_b: Any, cov_b: Any) -> dict[str, Any]:
    return {"n_classes": 2, "mean_a": mean_a, "cov_a": cov_a, "mean_b": mean_b, "cov_b": cov_b}


_ROUND = (1, 0, 1)
_SEPALS = {"data": "iris", "x": "sepal_length_cm", "y": "sepal_width_cm", "label": "species"}
EXAMPLES: dict[str, dict[str, Any]] = {
    "Three classes": {},
    "A line": _pair((-1.5, -1), (1.5, 0.7, 1), (1.5, 0), (1.5, 0.7, 1)),
    "Parallel lines": _pair((0, 0), (0.4, 0, 2), (0.5, 0), (4, 0, 2)),
    "A circle": _pair((0.6, 0.4), (0.4, 0, 0.4), (-0.4, 0), (3, 0, 3)),
    "An ellipse": _pair((0.6, 0.4), (1, 0.4, 0.4), (-0.4, 0), (4, 0, 3)),
    "A hyperbola": _pair((-0.5, 0), (3, 0, 0.4), (0.5, 0.5), (0.4, 0, 3)),
    "Duda, Hart and Stork’s parabola": _pair((3, 6), (0.5, 0, 2), (3, -2), (2, 0, 2)),
    "Nearest mean": {
        **_pair((0, 0), _ROUND, (2, 0), _ROUND),
        **{"n_classes": 3, "mean_c": (1, 3**0.5), "cov_c": _ROUND},
    },
    "Loss and reject": {
        "view": "loss",
        "reject": True,
        "reject_cost": 0.45,
        "loss": (0, 1, 1, 1, 0, 1, 3, 3, 0),
    },
    "Mixtures: exclusive or": {
        **_pair((-2, -2), _ROUND, (2, -2), _ROUND),
        **{"n_components": 2, "twin_a": (2, 2), "twin_b": (-2, 2)},
    },
    "Iris sepals, quadratic": _SEPALS,
    "Iris sepals, linear": {**_SEPALS, "covariance": "shared"},
}
