"""Choosing the simplex lesson's view, its table and its number of bins."""

from dataclasses import replace

from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Choice, Toolbar
from chanviz.engine.controls.vectors import significant
from chanviz.engine.data.choice import DataChoice
from chanviz.engine.data.datasets import TABLES
from chanviz.engine.params import Changes
from chanviz.lessons.simplex.params import PARTS, Params, most_trials
from chanviz.lessons.simplex.table.choosing import column_choices, from_selection

_VIEWS = {"cloud": "Experiment", "lattice": "Exact", "variance": "Variance", "table": "A table"}
_SHAPES = {2: "Line", 3: "Triangle", 4: "Tetrahedron", 5: "4-simplex"}

DATA: DataChoice[Params] = DataChoice(
    kind="table",
    samples=TABLES,
    own_parameters=(*PARTS, "group", "row_names", "zoom"),
    columns=column_choices,
    from_selection=from_selection,
    is_used=lambda params: bool(params.data) and not params.table_aside,
    to_show=lambda params: {"table_aside": False, "zoom": _triangle_zoom(params)},
)


def toolbar(params: Params) -> Toolbar:
    def with_view(view: str) -> Changes:
        if view == "table":
            return {"data": params.data or "iris", **DATA.to_show(params)}
        return {
            "show": view,
            "table_aside": bool(params.data),
            "n_trials": min(params.n_trials, most_trials(len(params.probs), view)),
            "zoom": _triangle_zoom(params),
        }

    views = fields.switch(params, "show", _VIEWS, move=with_view)
    return Toolbar(fields=[replace(views, value="table") if DATA.is_used(params) else views])


def _triangle_zoom(params: Params) -> tuple[float, ...]:
    """The zoom outlasts a change of view only on the triangle: the line has other axes."""
    return params.zoom if len(params.probs) == 3 else ()


def histograms_toolbar(params: Params) -> Toolbar:
    shape = Choice(
        name="shape",
        label="2 to 5 bins",
        options=_SHAPES,
        value=len(params.probs),
        move=lambda n_bins: _with_bins(params, n_bins),
    )
    probs = fields.box(params, "probs", move=lambda typed: _with_probs(params, typed))
    settings = ["seed", "turn", "tilt"] if len(params.probs) > 3 else ["seed"]
    return Toolbar(
        fields=[shape, probs, fields.box(params, "names", placeholder="such as bike, bus, car")],
        settings=[fields.box(params, name) for name in settings],
    )


def _with_bins(params: Params, n_bins: int) -> Changes:
    """The bins that stay keep their numbers. New ones share what is left of 1, or get the mean."""
    kept = params.probs[:n_bins]
    n_new, total = n_bins - len(kept), sum(kept)
    if total < 1e-12:
        return _with_probs(params, (1,) * n_bins)
    new = (1 - total) / n_new if n_new and total < 0.999 else significant(total / len(kept), 2)
    return _with_probs(params, kept + (significant(new, 6),) * n_new)


def _with_probs(params: Params, probs: tuple[float, ...]) -> Changes:
    if len(probs) == len(params.probs):
        return {"probs": probs}
    n_trials = min(params.n_trials, most_trials(len(probs), params.show))
    return {"probs": probs, "n_trials": n_trials, "zoom": ()}
