"""Choosing the copula lesson's pairs and its kernel."""

from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.data.choice import DataChoice, numeric_choices
from chanviz.engine.data.datasets import MEASUREMENTS
from chanviz.lessons.copula.params import Params

_SHAPES = {
    "line": "Line",
    "tail": "Tight tail",
    "valley": "Valley",
    "wave": "Wave",
    "cross": "Cross",
}
_MARGINS = {
    "normal": "Normal",
    "uniform": "Uniform",
    "skewed": "Skewed",
    "heavy": "Heavy tails",
    "bimodal": "Two bumps",
    "tied": "Five values",
}
_GENERATING = {"shape": _SHAPES, "margin_x": _MARGINS, "margin_y": _MARGINS}
_KERNELS = {"linear": "Linear", "cos2": "cos²", "bspline": "B-spline"}

DATA: DataChoice[Params] = DataChoice(
    kind="table",
    samples={"": "Generated", **MEASUREMENTS},
    own_parameters=("x", "y", "features"),
    columns=lambda _, data, __: numeric_choices(data, ["x", "y"], resets=["features"]),
)


def toolbar(params: Params) -> Toolbar:
    menus = [] if params.data else [fields.menu(params, *each) for each in _GENERATING.items()]
    kernel = fields.menu(params, "kernel", _KERNELS)
    return Toolbar(
        fields=[*menus, fields.box(params, "features", placeholder="across, up")],
        settings=[kernel, fields.box(params, "probe"), fields.box(params, "seed")],
    )
