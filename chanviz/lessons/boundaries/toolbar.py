"""The boundaries lesson's examples, tables and classes, and the assumptions of its rule."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Box, Field, Toolbar
from chanviz.engine.data.choice import Chosen, ColumnChoice, DataChoice, numeric_choices
from chanviz.engine.data.columns import class_columns, numeric_columns
from chanviz.engine.data.datasets import MEASUREMENTS, Dataset
from chanviz.engine.params import Changes, as_text, updated
from chanviz.figures.text import short_names
from chanviz.lessons.boundaries.axes import brought_into_view
from chanviz.lessons.boundaries.params import LETTERS, MOST_CLASSES, Params
from chanviz.lessons.boundaries.views import view_name, views_for
from chanviz.lessons.shared.costs import removal_menu

_Vector = tuple[float, ...]


def _pair(mean_a: _Vector, cov_a: _Vector, mean_b: _Vector, cov_b: _Vector) -> Changes:
    return {"n_classes": 2, "mean_a": mean_a, "cov_a": cov_a, "mean_b": mean_b, "cov_b": cov_b}


_ROUND = (1, 0, 1)
_SEPALS = {"data": "iris", "x": "sepal_length_cm", "y": "sepal_width_cm", "label": "species"}
# The rounded means and covariances of the penguins table.
PENGUINS: Changes = {
    "names": ("Adélie", "Chinstrap", "Gentoo"),
    "features": ("bill length (mm)", "flipper length (mm)"),
    "mean_a": (38.8, 190),
    "cov_a": (7.1, 5.7, 43),
    "mean_b": (48.8, 196),
    "cov_b": (11.2, 11.2, 51),
    "mean_c": (47.5, 217),
    "cov_c": (9.5, 13.2, 42),
    "probe": (43, 178),
}
EXAMPLES: dict[str, Changes] = {
    "Three penguin species": PENGUINS,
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
    "Wines, all 13 features": {"data": "wine", "view": "features"},
}
_OF_AXES = ("probe", "zoom", "held_zoom", "features")
_OF_CLASSES = ("class_priors", "loss", "names", "projection_zoom")


def _columns(params: Params, data: Dataset, in_use: Chosen) -> list[ColumnChoice]:
    labels = data.derived(class_columns, MOST_CLASSES)
    label = ColumnChoice(name="label", options=labels, resets=_OF_CLASSES)
    if not params.uses_all_features:
        return [*numeric_choices(data, ["x", "y"], resets=_OF_AXES), label]
    options = [name for name in data.derived(numeric_columns) if name != in_use.get("label")]
    several = ColumnChoice(
        name="columns", options=options, resets=["projection_zoom"], several=True
    )
    return [several, label]


DATA = DataChoice(
    kind="table",
    samples={"": "None: by hand", **MEASUREMENTS},
    own_parameters=("x", "y", "columns", "label", "least_rows", *_OF_CLASSES, *_OF_AXES),
    columns=_columns,
)


def toolbar(params: Params) -> Toolbar:
    classes = fields.menu(params, "n_classes", move=lambda n: _keeping(params, range(n)))
    names = _names_box(params)
    by_hand: list[Field] = [
        fields.example_menu(params, EXAMPLES, kept=["view"]),
        replace(classes, value=len(params.letters)),
        names,
    ]
    view = replace(fields.menu(params, "view", views_for(params)), value=view_name(params))
    of_table = [names, fields.box(params, "least_rows")] if params.data else []
    usual_priors = "as in the table" if params.data else "equal"
    components = fields.switch(
        params,
        "n_components",
        {1: "One", 2: "A mixture of two"},
        move=lambda n: _in_view(params, {"n_components": n}),
    )
    of_rule: list[Field] = [
        fields.switch(params, "estimator", {"unbiased": "n − 1", "ml": "n"}),
        fields.switch(params, "shading", {"posterior": "Posterior", "regions": "Flat"}),
        *([] if params.data else [fields.switch(params, "scales")]),
        fields.box(params, "class_priors", placeholder=usual_priors),
    ]
    shapes = fields.menu(params, "covariance")
    if params.uses_all_features:
        plane = fields.switch(
            params, "projection", move=lambda kind: {"projection": kind, "projection_zoom": ()}
        )
        view = replace(view, label="View")
        return Toolbar(fields=[shapes, view, plane], settings=[*of_table, *of_rule])
    return Toolbar(
        fields=[*([] if params.data else by_hand), shapes, view],
        settings=[
            *of_table,
            fields.box(params, "features", placeholder="height (cm), weight (kg)"),
            *removal_menu(params.class_names, partial(_keeping, params)),
            components,
            *of_rule,
            *_class_boxes(params),
        ],
    )


def _names_box(params: Params) -> Box:
    """It lists the classes that are shown, in their order. The others keep their names."""
    if params.data:
        return fields.box(params, "names", placeholder="as in the table")
    given = dict(zip(LETTERS, params.names, strict=False))

    def move(names: tuple[str, ...]) -> Changes:
        waiting = {k: name for k, name in given.items() if k not in params.letters}
        kept = {letter: name for letter, name in waiting.items() if name not in names}
        order = dict.fromkeys([*params.letters, *LETTERS])
        by_letter = kept | dict(zip(order, names, strict=False))
        return {"names": [by_letter.get(letter, "") for letter in LETTERS]}

    box = fields.box(params, "names", move=move, placeholder=", ".join(params.letters).upper())
    shown = [given.get(letter, "") for letter in params.letters]
    return replace(box, value=as_text(shown, ", ").rstrip(", "))


def _class_boxes(params: Params) -> list[Box]:
    """They are labelled with their classes' names. After typing, the axes follow the classes."""

    def class_box(name: str) -> Box:
        return fields.box(params, name, move=lambda value: {name: value, "held_zoom": ()})

    owners = zip(params.letters, short_names(params.class_names, 16), strict=True)
    return [
        replace(box, label=box.label.replace(f" {letter.upper()}", f" {name}", 1))
        for (letter, name), own in zip(owners, params.class_parameters, strict=True)
        for box in map(class_box, own)
    ]


def _in_view(params: Params, changes: Changes) -> Changes:
    if params.data:
        return changes
    # Without names, just as many classes are shown as n_classes says.
    after = updated(params, {"n_classes": len(params.letters), **changes, "names": ()})
    return {**changes, **brought_into_view(params, after)}


def _keeping(params: Params, kept: Sequence[int]) -> Changes:
    """The classes `kept`, with all that was set for them. An index beyond the last adds one."""
    changes = {"n_classes": len(kept), **params.costs.for_classes(kept)}
    if len(kept) >= len(params.letters):
        return _in_view(params, changes)
    order = "".join(params.letters[index] for index in kept)
    return {**changes, "class_order": "" if LETTERS.startswith(order) else order}
