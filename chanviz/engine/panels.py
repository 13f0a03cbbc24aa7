"""Choosing some of a view's figures: the grid closes up, and what belongs to the others goes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import TypeVar

import numpy as np

from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.stage import Button, Grid, Headline, Slider, Stage
from chanviz.engine.params import ALL_PANELS, ParameterError
from chanviz.figures.marks import Window
from chanviz.figures.sheet import cells
from chanviz.figures.text import shortened

Part = TypeVar("Part", Headline, Slider, Button, Formula)

_ALL_ROOM = Window(0, 1, 0, 1)


def chosen_panels(asked: Sequence[str], known: Collection[str], in_view: Grid) -> list[str]:
    """Those that are asked for and that the view has now. Empty stands for all."""
    if tuple(asked) == ALL_PANELS:
        return []
    for name in asked:
        if name not in known:
            legal = f"all, or some of {', '.join(known)}"
            raise ParameterError("panels", f"panels must be {legal}; got {shortened(name, 40)}.")
    return [name for name in dict.fromkeys(asked) if name in in_view.names]


def with_panels(stage: Stage, shown: Sequence[str]) -> Stage:
    """A slider that goes can still be swept."""
    own_notes = [stage.panel_notes.get(name, ()) for name in shown or stage.grid.names]
    stage = replace(stage, notes=[*chain(*own_notes), *stage.notes])
    if not shown:
        return stage
    fitting = [each for each in (stage.grid, *stage.smaller_grids) if set(shown) <= set(each.names)]
    sliders = belonging(stage.sliders, shown)
    return replace(
        stage,
        grid=closed_up(min(fitting, key=lambda grid: len(grid.names)), shown),
        headlines=belonging(stage.headlines, shown),
        sliders=sliders,
        sweep_sliders=[*(s for s in stage.sliders if s not in sliders), *stage.sweep_sliders],
        buttons=belonging(stage.buttons, shown),
    )


def belonging(parts: Sequence[Part], shown: Collection[str]) -> list[Part]:
    return [part for part in parts if not part.panel or part.panel in shown]


def closed_up(grid: Grid, shown: Collection[str]) -> Grid:
    """The grid with only these figures. Each one that goes leaves its room to its neighbours."""
    if set(grid.names) == set(shown):
        return grid
    places = _placed(cells(grid.areas, grid.columns, grid.rows), shown, _ALL_ROOM)
    edges = {name: np.round(place, 6) for name, place in places.items()}
    across = np.unique([each[:2] for each in edges.values()])
    up = np.unique([each[2:] for each in edges.values()])

    def name_at(x: float, y: float) -> str:
        return next(name for name, at in edges.items() if at[0] <= x < at[1] and at[2] <= y < at[3])

    areas = [" ".join(name_at(x, y) for x in across[:-1]) for y in up[-2::-1]]
    return Grid(areas, np.diff(across).tolist(), np.diff(up)[::-1].tolist())


def _placed(
    places: Mapping[str, Window], shown: Collection[str], room: Window
) -> dict[str, Window]:
    """Cuts the figures into columns, or else rows. Those that show something share the room."""
    if len(kept := [name for name in places if name in shown]) == 1:
        return {kept[0]: room}
    axis = 0 if len(_strips(places, 0)) > 1 else 1
    strips = [each for each in _strips(places, axis) if any(name in shown for name in each)]
    sizes = [np.ptp([_span(place, axis) for place in strip.values()]) for strip in strips]
    cuts = np.cumsum([0, *sizes]) / sum(sizes)
    placed: dict[str, Window] = {}
    for strip, low, high in zip(strips, cuts, cuts[1:], strict=False):
        part = room.part(0, 1, low, high) if axis else room.part(low, high, 0, 1)
        placed |= _placed(strip, shown, part)
    return placed


def _strips(places: Mapping[str, Window], axis: int) -> list[dict[str, Window]]:
    """The groups of figures between the straight cuts that pass through none."""
    strips: list[dict[str, Window]] = []
    reached = -np.inf
    for name, place in sorted(places.items(), key=lambda item: _span(item[1], axis)):
        low, high = _span(place, axis)
        if low >= reached:
            strips.append({})
        strips[-1][name], reached = place, max(reached, high)
    return strips


def _span(place: Window, axis: int) -> tuple[float, float]:
    return (place.bottom, place.top) if axis else (place.left, place.right)
