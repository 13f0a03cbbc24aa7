"""The mixtures lesson's views, its choice of data, and the fields that need no picture."""

from dataclasses import replace

from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.data.choice import Chosen, ColumnChoice, DataChoice, numeric_choices
from chanviz.engine.data.columns import numeric_columns
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.params import Changes, defaults_of
from chanviz.lessons.mixtures.params import GENERATED, MOST_STEPS, SAMPLES, Params
from chanviz.lessons.mixtures.points import n_axes
from chanviz.lessons.mixtures.steps import Steps, StepsOnLine
from chanviz.lessons.mixtures.tails import Tails

VIEWS: dict[str, type[Steps | Tails]] = {
    "plane": Steps,
    "line": StepsOnLine,
    "features": Steps,
    "wavelets": Tails,
}

_TITLES = {"plane": "Plane", "line": "Line", "features": "All features", "wavelets": "Wavelets"}
_ON_THE_AXES = ("means", "n_placed", "zoom")
_IN_DATA_UNITS = (*_ON_THE_AXES, "features")


def _columns(params: Params, table: Dataset, _: Chosen) -> list[ColumnChoice]:
    if params.view == "features" and n_axes(params, table) > 1:
        options = table.derived(numeric_columns)
        return [ColumnChoice(name="columns", options=options, resets=_ON_THE_AXES, several=True)]
    axes = "xy"[: min(VIEWS[params.view].most_columns, n_axes(params, table))]
    return numeric_choices(table, axes, resets=_IN_DATA_UNITS)


DATA = DataChoice[Params](
    kind="table",
    samples=SAMPLES,
    own_parameters=("x", "y", "columns", "names", *_IN_DATA_UNITS),
    columns=_columns,
    is_used=lambda params: VIEWS[params.view].most_columns > 0,
    to_show=lambda _: {"view": "plane"},
)


def toolbar(params: Params) -> Toolbar:
    def with_components(n_components: int) -> Changes:
        n_placed = params.n_placed or params.n_components
        return {"n_components": n_components, "n_placed": n_placed if params.means else 0}

    def with_start(start: str) -> Changes:
        """An unlucky start shows at its end, where it is stuck."""
        step = MOST_STEPS if start == "unlucky" else 0
        return {"start": start, "step": step, "means": (), "n_placed": 0}

    def with_view(view: str) -> Changes:
        """Starts on the principal plane mean nothing on two columns, and the other way round."""
        if (view == "features") != (params.view == "features"):
            return {"view": view, **defaults_of(Params, _ON_THE_AXES)}
        return {"view": view, "zoom": ()}

    titles = dict(_TITLES)
    if params.data in GENERATED and params.view != "features":
        del titles["features"]
    view = fields.switch(params, "view", titles, move=with_view)
    seed = fields.box(params, "seed")
    if not DATA.is_used(params):
        return Toolbar(fields=[view], settings=[seed])
    start = fields.menu(params, "start", move=with_start)
    if params.means:
        start = replace(start, value=None, placeholder="By hand")
    sizes = [fields.box(params, "n_points")] if params.data in GENERATED else []
    return Toolbar(
        fields=[view, fields.menu(params, "n_components", move=with_components)],
        settings=[start, *sizes, seed],
    )
