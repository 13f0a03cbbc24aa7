"""Mixtures fitted by expectation-maximisation: step by step, and on wavelet coefficients."""

from typing import Any

from chanviz.engine.controls.stage import Stage
from chanviz.engine.data.datasets import Dataset, Kind
from chanviz.figures.marks import Figure
from chanviz.figures.theme import LIGHT, Theme
from chanviz.lessons.mixtures.params import Params
from chanviz.lessons.mixtures.steps import Steps
from chanviz.lessons.mixtures.tails import Tails

DATA_KIND: Kind = "table"

Result = Steps | Tails


def uses_data(params: Params) -> bool:
    return params.view != "wavelets"


def columns_used(result: Steps) -> dict[str, str]:
    return dict(zip("xy", result.points.names, strict=False))


def compute(params: Params, data: Dataset | None = None, draft: bool = False) -> Result:
    return Tails(params) if params.view == "wavelets" else Steps(params, data, draft)


def numbers(result: Result) -> dict[str, Any]:
    return result.numbers()


def draw(result: Result, theme: Theme = LIGHT) -> dict[str, Figure]:
    return result.draw(theme)


def stage(result: Result) -> Stage:
    return result.stage()
