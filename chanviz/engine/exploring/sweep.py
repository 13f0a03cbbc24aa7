"""A scene computed over a range of one parameter, or a grid of two."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from chanviz.engine.controls.stage import Grid, Handle, Headline, Slider, Stage
from chanviz.engine.controls.vectors import significant
from chanviz.engine.exploring.figures import Steps, curve_figure, heat_map_figure
from chanviz.engine.exploring.results import Result, results_for
from chanviz.engine.exploring.variables import variable_named
from chanviz.engine.params import Changes, Parameters
from chanviz.engine.scene import Scene, Screen
from chanviz.figures.marks import Figure
from chanviz.figures.text import in_words, number, shortened
from chanviz.figures.theme import Scales, Theme
from chanviz.files import csv_bytes
from chanviz.maths.arrays import Floats, require_whole

MOST_STEPS, MOST_GRID_STEPS = 200, 50

Index = tuple[int, ...]

_STEPS_A_SECOND = 8


@dataclass(frozen=True)
class Range:
    """`variable` runs from `start` to `stop`, both included."""

    variable: str
    start: float
    stop: float
    n_steps: int
    is_log: bool = False

    @staticmethod
    def parsed(text: str) -> "Range":
        variable, _, numbers = text.partition("=")
        try:
            start, stop, n_steps = numbers.removesuffix(":log").split(":")
            return Range(
                variable, float(start), float(stop), int(n_steps), numbers.endswith(":log")
            )
        except ValueError:
            raise ValueError(
                f"a sweep is written NAME=START:STOP:STEPS, with :log after it for a logarithmic "
                f"one; got {text}"
            ) from None

    def steps(self, scene: Scene, most: int) -> Steps:
        """Each step goes to the nearest value that exists, and each value is taken once."""
        variable, ends = variable_named(scene, self.variable), (self.start, self.stop)
        require_whole("the number of steps", self.n_steps, 2, most)
        if not all(variable.low <= end <= variable.high for end in ends):
            raise ValueError(
                f"a sweep of {variable.label} must stay from {variable.low:,.12g} "
                f"to {variable.high:,.12g}"
            )
        if self.is_log and min(ends) <= 0:
            raise ValueError("a logarithmic sweep must start and stop above 0")
        spaced = (np.geomspace if self.is_log else np.linspace)(*ends, self.n_steps)
        nearest = scene.stage.nearest.get(
            self.variable, round if variable.is_whole else significant
        )
        tidy = [nearest(value) for value in spaced]
        values = np.array(
            list(dict.fromkeys(np.clip(tidy, variable.low, variable.high))), dtype=float
        )
        if len(values) < 2 or (self.is_log and values.min() <= 0):
            raise ValueError(f"a sweep of {variable.label} must take at least two different values")
        return Steps(variable.label, values, self.is_log)


class Sweep:
    """Iterating `work` computes one step at a time, so a caller can show progress, or stop.

    `figure` and `measure` say which of the scene's figures and numbers are shown.
    """

    def __init__(self, base: Scene, ranges: Sequence[Range]) -> None:
        self.variables = [each.variable for each in ranges]
        if len(ranges) not in (1, 2) or len(set(self.variables)) < len(ranges):
            raise ValueError("a sweep takes one parameter, or two different ones")
        most = MOST_STEPS if len(ranges) == 1 else MOST_GRID_STEPS
        self.base, self.axes = base, [each.steps(base, most) for each in ranges]
        self.shape = tuple(len(axis.values) for axis in self.axes)
        self.params: dict[Index, Parameters] = {}
        self.measured: dict[str, Floats] = {}
        self.faults: list[str] = []
        self.figure = self.measure = ""
        self._first_values: dict[str, float] = {}
        self._changing: set[str] = set()
        self._scales = Scales()
        values = [tuple(axis.values.tolist()) for axis in self.axes]
        self._results = results_for(base, tuple(zip(self.variables, values, strict=True)))
        self.work = self._computed()

    @property
    def n_steps(self) -> int:
        return math.prod(self.shape)

    @property
    def share_done(self) -> float:
        return (len(self.params) + len(self.faults)) / self.n_steps

    def expected_seconds(self) -> float:
        return self._results.expected_seconds()

    def _computed(self) -> Iterator[None]:
        for n, index in enumerate(np.ndindex(self.shape)):
            if isinstance(result := self._results.step(n), str):
                self.faults.append(result)
            else:
                self._record(index, result)
            yield

    def _record(self, index: Index, result: Result) -> None:
        self.params[index], self._scales = result.params, result.scales
        for name, value in zip(result.names, result.values.tolist(), strict=True):
            if name not in self.measured:
                self.measured[name] = np.full(self.shape, np.nan)
            self.measured[name][index] = value
            if math.isfinite(value):
                first = self._first_values.setdefault(name, value)
                if not math.isclose(value, first):
                    self._changing.add(name)

    def measure_names(self) -> list[str]:
        """Those that change come first."""
        return sorted(self.measured, key=lambda name: name not in self._changing)

    def show_measure(self, name: str) -> None:
        self.measure = name.replace("_", " ")
        if name and self.measure not in self.measured:
            known = shortened("; ".join(self.measure_names()), 600)
            raise ValueError(f"the number must be one of: {known}; got {shortened(name, 60)}")

    def params_nearest(self, scene: Scene) -> Parameters:
        """Those of the step that is closest to the scene's own values."""
        values = [variable_named(scene, name).value for name in self.variables]
        steps = [np.abs(a.values - v).argmin() for a, v in zip(self.axes, values, strict=True)]
        return self._params_at(steps)

    def csv(self) -> bytes:
        rows = (
            [axis.values[step] for axis, step in zip(self.axes, index, strict=True)]
            + [values[index] for values in self.measured.values()]
            for index in self.params
        )
        return csv_bytes([*self.variables, *self.measured], rows)

    def scenes(self) -> Iterator[Scene]:
        for params in self.params.values():
            yield Scene(self.base.lesson, params, self.base.uploads)

    def figures(self, scene: Scene, theme: Theme) -> dict[str, Figure]:
        """The scene's own figures, on axes and colours that fit every step."""
        return scene.figures_on(self._scales.copy(), theme)

    def screen(self, scene: Scene, theme: Theme) -> Screen:
        figures, at, measure = self.figures(scene, theme), self._index_of(scene), self._measure
        name = self.figure if self.figure in figures else next(iter(figures))
        values = self.measured[measure]
        if len(self.axes) == 1:
            plot = curve_figure(self.axes[0], measure, values, at[0] if at else None, theme)
        else:
            plot = heat_map_figure(self.axes[0], self.axes[1], measure, values, at, theme)
        stage = replace(self.stage(scene), grid=Grid([f"{name} sweep"], [1.15, 1], [1]))
        return Screen({name: figures[name], "sweep": plot}, stage)

    @property
    def _measure(self) -> str:
        return self.measure if self.measure in self.measured else self.measure_names()[0]

    def _index_of(self, scene: Scene) -> Index:
        """Empty if the scene is none of the steps."""
        return next((index for index, params in self.params.items() if params == scene.params), ())

    def _params_at(self, wanted: Sequence[Any]) -> Parameters:
        return self.params[min(self.params, key=lambda index: math.dist(index, wanted))]

    def _changes_at(self, wanted: Sequence[float]) -> Changes:
        return dict(self._params_at(wanted))

    def stage(self, scene: Scene) -> Stage:
        """Its controls move the scene from step to step."""
        at, grid, measure = self._index_of(scene), scene.stage.grid, self._measure
        notes = [] if at else ["The settings have changed since this sweep. Choose a step."]
        if self.share_done < 1:
            notes.append(f"Stopped after {self.share_done:.0%} of the steps.")
        elif not self.faults and not self._changing:
            notes.append("No number of this view changes in this sweep.")
        if self.faults:
            notes.append(f"Steps without a result: {len(self.faults)}. {self.faults[0]}")
        if n_infinite := np.isinf(self.measured[measure]).sum():
            notes.append(f"Steps where this number is infinite, and not drawn: {n_infinite}.")
        notes += scene.notes
        here = at or next(iter(self.params))
        value = self.measured[measure][here]
        headlines = [
            Headline(a.title, number(a.values[i], 4)) for a, i in zip(self.axes, at, strict=False)
        ]
        if at:
            headlines.append(Headline(in_words(measure), number(value, 4)))
        sliders = [self._slider(axis, here) for axis in range(len(here))]
        return Stage(
            grid=grid,
            headlines=headlines or scene.stage.headlines,
            handles=self._handles(here),
            sliders=sliders,
            notes=notes,
        )

    def _slider(self, axis: int, here: Index) -> Slider:
        def move(step: float) -> Changes:
            return self._changes_at([*here[:axis], step - 1, *here[axis + 1 :]])

        is_film = len(here) == 1
        label = "Step" if is_film else f"Step of {self.axes[axis].title}"
        return Slider(
            name=f"sweep-{axis + 1}",
            label=label,
            value=here[axis] + 1,
            low=1,
            high=self.shape[axis],
            move=move,
            step=1,
            speed=_STEPS_A_SECOND if is_film else 0,
        )

    def _handles(self, here: Index) -> list[Handle]:
        handle = partial(Handle, label="Step", figure="sweep")
        if len(here) == 2:
            x, y = here
            return [handle(name="cell", x=x, y=y, move=lambda *to: self._changes_at(to), step=1)]
        places, values = self.axes[0].places, self.measured[self._measure]

        def move(x: float, _: float) -> Changes:
            return self._changes_at([int(np.abs(places - x).argmin())])

        gap = float(np.abs(np.diff(places)).min())
        point = handle(
            name="point", x=places[here], y=values[here], move=move, kind="across", step=gap
        )
        return [point] if np.isfinite(values[here]) else []
