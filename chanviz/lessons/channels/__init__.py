"""Channel representations: encoding values, estimating densities, and honest uncertainty."""

from typing import Any

from chanviz.engine.controls.stage import Stage
from chanviz.engine.data.datasets import Dataset, Kind
from chanviz.figures.marks import Figure
from chanviz.figures.theme import LIGHT, Theme
from chanviz.lessons.channels.coverage import Coverage
from chanviz.lessons.channels.densities import Densities
from chanviz.lessons.channels.encoding import Encoding, OnTriangle
from chanviz.lessons.channels.params import Params

DATA_KIND: Kind = "table"

Result = Encoding | Densities | Coverage | OnTriangle


def uses_data(params: Params) -> bool:
    return params.view == "density"


def columns_used(result: Densities) -> dict[str, str]:
    return {"column": result.sample.name}


def compute(params: Params, data: Dataset | None = None, draft: bool = False) -> Result:
    if params.view == "density":
        return Densities(params, data)
    if params.view == "uncertainty":
        return Coverage(params)
    return Encoding(params) if params.view == "encode" else OnTriangle(params)


def numbers(result: Result) -> dict[str, Any]:
    return result.numbers()


def draw(result: Result, theme: Theme = LIGHT) -> dict[str, Figure]:
    return result.draw(theme)


def stage(result: Result) -> Stage:
    return result.stage()
