"""A lesson with its parameters, data and result: what a link, a scene file or a pin stands for."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from types import ModuleType
from typing import Any
from urllib.parse import urlencode

import numpy as np

from chanviz.engine.controls.stage import Stage
from chanviz.engine.data.references import Reference
from chanviz.engine.data.uploads import Uploads, data_for, references_in
from chanviz.engine.links import to_settings
from chanviz.engine.params import Changes, updated
from chanviz.figures.marks import Figure
from chanviz.figures.restyling import on_shared_axes
from chanviz.figures.theme import LIGHT, Scales, Theme
from chanviz.lessons import load_scene


@dataclass(frozen=True)
class View:
    """What the stage shows, and what an export pictures."""

    figures: dict[str, Figure]
    stage: Stage


class Scene:
    """Computed when it is made, so parameters that give no picture raise a ValueError here."""

    def __init__(self, lesson: str, params: Any, uploads: Uploads, draft: bool = False) -> None:
        self.lesson, self.params, self.uploads = lesson, params, dict(uploads)
        self.data = data_for(self.module, params, uploads)
        self.result = self.module.compute(params, self.data, draft)
        stage = self.module.stage(self.result)
        read = self.data.notes if self.data else []
        self.stage: Stage = replace(stage, notes=list(dict.fromkeys([*stage.notes, *read])))

    @property
    def module(self) -> ModuleType:
        return load_scene(self.lesson)

    @property
    def notes(self) -> list[str]:
        """What the page says beside the picture, such as the rows that were left out."""
        return list(self.stage.notes)

    @property
    def references(self) -> dict[str, Reference]:
        """The uploads in use, by the parameter that names each."""
        return references_in(self.module, self.params)

    @property
    def columns(self) -> dict[str, str]:
        """The table's columns that are in use, by the parameter that names each or their role."""
        if self.data is None or self.data.kind != "table":
            return {}
        return self.module.columns_used(self.result)

    @property
    def link(self) -> str:
        """The part of the address after the server's name."""
        query = urlencode(to_settings(self.params), safe=",")
        return f"{self.lesson}?{query}" if query else self.lesson

    def changed(self, changes: Changes) -> "Scene":
        return Scene(self.lesson, updated(self.params, changes), self.uploads)

    def numbers(self) -> dict[str, Any]:
        return self.module.numbers(self.result)

    def measures(self) -> dict[str, float]:
        """The numbers one by one, such as "mean [2]", counted from 1. NaN stands for none."""
        return {
            name: float(value)
            for name, value in flattened(self.numbers())
            if isinstance(value, Real) and not isinstance(value, bool)
        }

    def figures(self, theme: Theme = LIGHT) -> dict[str, Figure]:
        """Plotly figures as plain dicts, the main one first."""
        return self.module.draw(self.result, theme)

    def figures_on(self, scales: Scales, theme: Theme) -> dict[str, Figure]:
        """The figures on shared axes and colours, which are widened to fit them."""
        shared = replace(theme, scales=scales)
        figures = self.figures(shared)
        return {name: on_shared_axes(name, figure, shared) for name, figure in figures.items()}

    def view(self, theme: Theme = LIGHT) -> View:
        return View(self.figures(theme), self.stage)


def flattened(value: Any, name: str = "", index: tuple[int, ...] = ()) -> Iterator[tuple[str, Any]]:
    """Each single number or text within `value`, with a name that a person can read."""
    place = f"{name} [{', '.join(map(str, index))}]" if index else name
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        for key, item in value.items():
            words = str(key).replace("_", " ")
            yield from flattened(item, f"{place}: {words}" if place else words)
    elif isinstance(value, list | tuple):
        for position, item in enumerate(value, start=1):
            yield from flattened(item, name, (*index, position))
    else:
        yield place, math.nan if value is None else value
