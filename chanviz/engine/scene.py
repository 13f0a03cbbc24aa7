"""A lesson with its parameters, data and result: what a link, a scene file or a pin stands for."""

import copy
import html
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

import numpy as np

from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.stage import Stage
from chanviz.engine.data.references import Reference
from chanviz.engine.data.uploads import Uploads, data_for, references_in
from chanviz.engine.lesson import Downloads, Lesson
from chanviz.engine.links import link_settings
from chanviz.engine.panels import belonging, chosen_panels, with_panels
from chanviz.engine.params import Changes, P, Parameters, updated
from chanviz.figures.description import description
from chanviz.figures.marks import Figure
from chanviz.figures.raster import data_url
from chanviz.figures.restyling import on_shared_axes
from chanviz.figures.sheet import cells
from chanviz.figures.svg.drawing import svg_sheet
from chanviz.figures.text import shortened
from chanviz.figures.theme import LIGHT, Scales, Theme
from chanviz.files.writing import write_whole

if TYPE_CHECKING:
    import pandas as pd

_NOTEBOOK_SIZE = 1040, 600  # pixels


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
        self._whole_stage = replace(stage, notes=list(dict.fromkeys([*stage.notes, *read])))
        self._arrange()

    def _arrange(self) -> None:
        whole = self._whole_stage
        self.chosen_panels = chosen_panels(self.params.panels, self.lesson.panels, whole.grid)
        self.stage = with_panels(whole, self.chosen_panels)

    @property
    def in_view(self) -> list[str]:
        """The names of all the view's figures, shown or not."""
        return self._whole_stage.grid.names

    def with_panels(self, panels: Sequence[str]) -> "Scene":
        """Nothing is computed again."""
        scene = copy.copy(self)
        scene.params = updated(self.params, {"panels": panels})
        scene._arrange()
        return scene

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
        table, chosen = self.data.content, self.stage.chosen.values()
        used = self.stage.columns or [name for each in chosen for name in np.atleast_1d(each)]
        return table[[name for name in table if name in used]]

    @property
    def link(self) -> str:
        """The part of the address after the server's name."""
        return f"{self.lesson.name}?{urlencode(link_settings(self.params), safe=',')}"

    def changed(self, changes: Changes) -> "Scene":
        return Scene(self.lesson, updated(self.params, changes), self.uploads)

    def numbers(self) -> dict[str, Any]:
        return self.view.numbers()

    def downloads(self) -> Downloads | None:
        """The view's own files, such as a region map or a result for each row."""
        return self.lesson.downloads(self.view)

    def save_files(self, folder: str | os.PathLike[str] = ".") -> list[Path]:
        """Writes the files of the page's Save menu into `folder`, and returns their paths."""
        if (downloads := self.downloads()) is None:
            raise ValueError("this view has no files of its own; it has numbers and pictures")
        contents = {Path(folder, each.name): each.content() for each in downloads.files}
        write_whole(contents)
        return list(contents)

    def entries(self) -> list[tuple[str, Any]]:
        """The numbers and texts one by one, such as "mean [2]". NaN stands for none."""
        return list(flattened(self.numbers(), self.stage.entry_names))

    def measures(self) -> dict[str, float]:
        return {
            name: float(value)
            for name, value in self.entries()
            if isinstance(value, Real) and not isinstance(value, bool)
        }

    def figures(self, theme: Theme = LIGHT) -> dict[str, Figure]:
        """The figures that are shown, as plain Plotly dicts, the main one first."""
        figures = self.view.figures(theme)
        return {name: figures[name] for name in self.chosen_panels or figures}

    def formulas(self) -> list[Formula]:
        return belonging(self.view.formulas(), self.stage.grid.names)

    def figures_on(self, scales: Scales, theme: Theme) -> dict[str, Figure]:
        """All the view's figures, on shared axes and colours that are widened to fit them."""
        shared = replace(theme, scales=scales)
        figures = self.view.figures(shared)
        names = [*self.chosen_panels, *figures]
        return {name: on_shared_axes(name, figures[name], shared) for name in dict.fromkeys(names)}

    def screen(self, theme: Theme = LIGHT) -> Screen:
        return Screen(self.figures(theme), self.stage)

    def __repr__(self) -> str:
        return f"<Scene {shortened(self.link, 90)}>"

    def _repr_html_(self) -> str:
        """For a notebook. JupyterLab shows the SVG of someone else's notebook only within HTML."""
        figures, grid = self.figures(), self.stage.grid
        captions = [(each.label, each.value, each.colour) for each in self.stage.headlines]
        places = cells(grid.areas, grid.columns, grid.rows)
        svg = svg_sheet(figures, places, captions, _NOTEBOOK_SIZE, LIGHT)
        source = data_url("image/svg+xml", svg.encode())
        words = html.escape(description(next(iter(figures.values()))))
        notes = "".join(f"<br><small>{html.escape(note)}</small>" for note in self.notes)
        return f'<div><img src="{source}" alt="{words}" style="max-width: 100%">{notes}</div>'


def flattened(
    value: Any,
    entry_names: Mapping[str, Sequence[Sequence[str]]],
    name: str = "",
    index: tuple[str, ...] = (),
) -> Iterator[tuple[str, Any]]:
    """Each single number or text within `value`, with a name that a person can read.

    Entries that `entry_names` does not name are counted from 1.
    """
    place = f"{name} [{', '.join(index)}]" if index else name
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        for key, item in value.items():
            words = str(key).replace("_", " ")
            yield from flattened(item, entry_names, f"{place}: {words}" if place else words)
    elif isinstance(value, list | tuple):
        axes = entry_names.get(name.rpartition(": ")[2].replace(" ", "_"), ())
        names = axes[len(index)] if len(index) < len(axes) else ()
        for position, item in enumerate(value):
            entry = names[position] if position < len(names) else str(position + 1)
            yield from flattened(item, entry_names, name, (*index, entry))
    else:
        yield place, math.nan if value is None else value
