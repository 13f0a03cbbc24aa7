"""The boundaries lesson's examples, tables and classes, and the assumptions of its rule."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.data.choice import ColumnChoice, DataChoice, numeric_choices
from chanviz.engine.data.columns import class_columns
from chanviz.engine.data.datasets import MEASUREMENTS, Dataset
from chanviz.engine.params import Changes
from chanviz.lessons.boundaries.params import LETTERS, Params
from chanviz.lessons.boundaries.views import view_name, views_for
from chanviz.lessons.shared.costs import removal_menu

_Vector = tuple[float, ...]


def _pair(mean_a: _Vector, cov_a: _Vector, mean_b: _Vector, cov_b: _Vector) -> Changes:
    return {"n_classes": 2, "mean_a": mean_a, "cov_a": cov_a, "mean_b": mean_b, "cov_b": cov_b}


_ROUND = (1, 0, 1)
_SEPALS = {"data": "iris", "x": "sepal_length_cm", "y": "sepal_width_cm", "label": "species"}
EXAMPLES: dict[str, Changes] = {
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
_OF_AXES, _OF_CLASSES = ("probe", "zoom"), ("class_priors", "loss")


def _columns(_: Params, data: Dataset, __: Mapping[str, str]) -> list[ColumnChoice]:
    return [
        *numeric_choices(data, ["x", "y"], resets=_OF_AXES),
        ColumnChoice(name="label", options=data.derived(class_columns), resets=_OF_CLASSES),
    ]


DATA = DataChoice(
    kind="table",
    samples={"": "None: by hand", **MEASUREMENTS},
    own_parameters=("x", "y", "label", *_OF_CLASSES, *_OF_AXES),
    columns=_columns,
)


def toolbar(params: Params) -> Toolbar:
    by_hand = [
        fields.example_menu(params, EXAMPLES, kept=["view"]),
        fields.switch(params, "n_classes", move=lambda n: _keeping(params, range(n))),
    ]
    titles = {name: view.title for name, view in views_for(params).items()}
    usual_priors = "as in the table" if params.data else "equal"
    return Toolbar(
        fields=[
            *([] if params.data else by_hand),
            fields.switch(params, "covariance"),
            replace(fields.menu(params, "view", titles), value=view_name(params)),
        ],
        settings=[
            *removal_menu([each.upper() for each in params.letters], partial(_keeping, params)),
            fields.switch(params, "n_components", {1: "One", 2: "A mixture of two"}),
            fields.switch(params, "estimator", {"unbiased": "n − 1", "ml": "n"}),
            fields.switch(params, "shading", {"posterior": "Posterior", "regions": "Flat"}),
            fields.box(params, "class_priors", placeholder=usual_priors),
            *(fields.box(params, name) for names in params.class_parameters for name in names),
        ],
    )


def _keeping(params: Params, kept: Sequence[int]) -> Changes:
    """The classes `kept`, with all that was set for them. An index beyond the last adds one."""
    changes = {"n_classes": len(kept), **params.costs.for_classes(kept)}
    if len(kept) >= params.n_classes:
        return changes
    order = "".join(params.letters[index] for index in kept)
    return {**changes, "class_order": "" if LETTERS.startswith(order) else order}
