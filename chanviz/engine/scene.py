"""A lesson with its parameters, data and result: what a link, a scene file or a pin stands for."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

import numpy as np

from chanviz.engine.controls.stage import Stage
from chanviz.engine.data.references import Reference
from chanviz.engine.data.uploads import Uploads, data_for, references_in
from chanviz.engine.lesson import Lesson
from chanviz.engine.links import to_settings
from chanviz.engine.params import Changes, P, Parameters, updated
from chanviz.figures.marks import Figure
from chanviz.figures.restyling import on_shared_axes
from chanviz.figures.theme import LIGHT, Scales, Theme

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Screen:
    """What the stage shows, and what an export pictures."""

    figures: dict[str, Figure]
    stage: Stage


class Scene:
    """Computed when it is made, so parameters that give no picture raise a ValueError here."""

    def __init__(self, lesson: Lesson[P], params: P, uploads: Uploads, draft: bool = False) -> None:
        self.lesson: Lesson[Any] = lesson
        self.params: Parameters = params
        self.uploads, self.data = dict(uploads), data_for(lesson.data, params, uploads)
        self.view = lesson.compute(params, self.data, draft)
        stage, read = self.view.stage(), self.data.notes if self.data else []
        self.stage = replace(stage, notes=list(dict.fromkeys([*stage.notes, *read])))

    @property
    def notes(self) -> list[str]:
        """What the page says beside the picture, such as the rows that were left out."""
        return list(self.stage.notes)

    @property
    def references(self) -> dict[str, Reference]:
        """The uploads in use, by the parameter that names each."""
        return references_in(self.lesson.data, self.params)

    def table_in_use(self) -> "pd.DataFrame":
        """Only the columns that the scene reads."""
        assert self.data is not None
        table, used = self.data.content, self.stage.columns or self.stage.chosen.values()
        return table[[name for name in table if name in used]]

    @property
    def link(self) -> str:
        """The part of the address after the server's name."""
        query = urlencode(to_settings(self.params), safe=",")
        return f"{self.lesson.name}?{query}" if query else self.lesson.name

    def changed(self, changes: Changes) -> "Scene":
        return Scene(self.lesson, updated(self.params, changes), self.uploads)

    def numbers(self) -> dict[str, Any]:
        return self.view.numbers()

    def entries(self) -> list[tuple[str, Any]]:
        """The numbers and texts one by one, such as "mean [2]". NaN stands for none."""
        return list(flattened(self.numbers(), self.stage.by_region))

    def measures(self) -> dict[str, float]:
        return {
            name: float(value)
            for name, value in self.entries()
            if isinstance(value, Real) and not isinstance(value, bool)
        }

    def figures(self, theme: Theme = LIGHT) -> dict[str, Figure]:
        """Plotly figures as plain dicts, the main one first."""
        return self.view.figures(theme)

    def figures_on(self, scales: Scales, theme: Theme) -> dict[str, Figure]:
        """The figures on shared axes and colours, which are widened to fit them."""
        shared = replace(theme, scales=scales)
        figures = self.figures(shared)
        return {name: on_shared_axes(name, figure, shared) for name, figure in figures.items()}

    def screen(self, theme: Theme = LIGHT) -> Screen:
        return Screen(self.figures(theme), self.stage)


def flattened(
    value: Any, by_region: Collection[str] = (), name: str = "", index: tuple[str, ...] = ()
) -> Iterator[tuple[str, Any]]:
    """Each single number or text within `value`, with a name that a person can read.

    Entries are counted from 1. Those under a key in `by_region` are named as a map numbers its
    regions, from 0.
    """
    place = f"{name} [{', '.join(index)}]" if index else name
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        for key, item in value.items():
            words = str(key).replace("_", " ")
            yield from flattened(item, by_region, f"{place}: {words}" if place else words)
    elif isinstance(value, list | tuple):
        is_by_region = name.rpartition(": ")[2].replace(" ", "_") in by_region
        for position, item in enumerate(value):
            entry = f"region {position}" if is_by_region else str(position + 1)
            yield from flattened(item, by_region, name, (*index, entry))
    else:
        yield place, math.nan if value is None else value
