"""The smallest lesson: the chance of each number of heads."""

from typing import Any

import numpy as np
from pydantic import Field
from scipy import stats

from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.controls.formulas import Formula, tex
from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Grid, Headline, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.lesson import Lesson, Opening
from chanviz.engine.params import Parameters
from chanviz.figures.bars import counts_figure
from chanviz.figures.marks import Figure
from chanviz.figures.text import number
from chanviz.figures.theme import Theme


class Params(Parameters):
    chance: float = Field(0.5, ge=0, le=1, title="Chance of heads", description="In one toss.")
    n_tosses: int = Field(4, ge=1, le=9, title="Tosses", description="In one game.")


class Games:
    def __init__(self, params: Params, data: Dataset | None, draft: bool) -> None:
        self.params = params
        self.heads = stats.binom(params.n_tosses, params.chance)

    def numbers(self) -> dict[str, Any]:
        return {"mean": self.heads.mean()}

    def figures(self, theme: Theme) -> dict[str, Figure]:
        chances = self.heads.pmf(np.arange(self.params.n_tosses + 1))
        return {"games": counts_figure(np.round(100 * chances), theme)}

    def stage(self) -> Stage:
        return Stage(
            grid=Grid(["games"], [1], [1]),
            headlines=[Headline("Mean number of heads", number(self.heads.mean()))],
            sliders=[parameter_slider(self.params, "chance", step=0.01)],
        )

    def toolbar(self) -> Toolbar:
        return Toolbar()

    def formulas(self) -> list[Formula]:
        return [Formula([f"M P &= {tex(self.heads.mean())}"])]


def toolbar(params: Params) -> Toolbar:
    return Toolbar(fields=[fields.menu(params, "n_tosses")])


LESSON = Lesson(
    name="coin",
    params=Params,
    panels={"games": "Games"},
    opening=Opening(question="How many heads?", example="A bent coin.", settings={"chance": 0.6}),
    compute=Games,
    toolbar=toolbar,
)
