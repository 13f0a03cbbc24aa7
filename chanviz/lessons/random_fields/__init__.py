"""Independent random fields: sampled, scored, compared with real textures, learnt and decided."""

from dataclasses import replace
from typing import Any

from chanviz.engine.controls.stage import Stage
from chanviz.engine.data.datasets import Dataset, Kind, resolved
from chanviz.figures.marks import Figure
from chanviz.figures.theme import LIGHT, Theme
from chanviz.lessons.random_fields.learning import Deciding, Learning
from chanviz.lessons.random_fields.params import Params
from chanviz.lessons.random_fields.sampling import Likelihood, Sampling
from chanviz.lessons.random_fields.textures import Texture

DATA_KIND: Kind = "image"

Result = Sampling | Likelihood | Texture | Learning | Deciding

_VIEWS: dict[str, type[Sampling | Likelihood | Learning | Deciding]] = {
    "sample": Sampling,
    "likelihood": Likelihood,
    "learn": Learning,
    "decide": Deciding,
}


def uses_data(params: Params) -> bool:
    return params.view == "texture"


def compute(params: Params, data: Dataset | None = None, draft: bool = False) -> Result:
    if uses_data(params):
        return Texture(params, resolved(params.data, data, DATA_KIND), draft)
    return _VIEWS[params.view](params, draft)


def numbers(result: Result) -> dict[str, Any]:
    return result.numbers()


def draw(result: Result, theme: Theme = LIGHT) -> dict[str, Figure]:
    return result.draw(theme)


def stage(result: Result) -> Stage:
    return replace(result.stage(), in_use={"region": ()})  # it only says what a gesture edits
