"""The results of a sweep's steps. Viewers who sweep the same scene of a sample share them."""

import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from chanviz.cache import cached
from chanviz.engine.exploring.steps import StepMaker
from chanviz.engine.lesson import Lesson
from chanviz.engine.params import Parameters
from chanviz.engine.scene import Scene
from chanviz.figures.theme import LIGHT, Scales
from chanviz.maths.arrays import Floats

Axes = tuple[tuple[str, tuple[float, ...]], ...]  # each variable with its values


@dataclass(frozen=True, eq=False)
class Result:
    """`scales` fit the figures of this step and of all before it."""

    params: Parameters
    names: Sequence[str]
    values: Floats
    scales: Scales


class Results:
    """Each step is computed once, by whoever asks for it first."""

    def __init__(self, base: Scene, axes: Axes) -> None:
        self._maker, self._axes = StepMaker(base), dict(axes)
        self._values = list(product(*self._axes.values()))
        self._known: list[Result | str] = []
        self._names: dict[tuple[str, ...], tuple[str, ...]] = {}  # most steps have the same
        self._scales, self._lock = Scales(), threading.Lock()

    def step(self, n: int) -> Result | str:
        """The result, or why there is none. The last variable changes fastest."""
        while len(self._known) <= n:
            with self._lock:
                if len(self._known) <= n:
                    values = zip(self._axes, self._values[len(self._known)], strict=True)
                    self._known.append(self._computed(dict(values), self._scales))
        return self._known[n]

    def expected_seconds(self) -> float:
        """For the steps that remain, from the time of one in the middle."""
        if not (n_left := len(self._values) - len(self._known)):
            return 0
        middle = {name: values[len(values) // 2] for name, values in self._axes.items()}
        with self._lock:
            start = time.thread_time()
            self._computed(middle, Scales())
            return (time.thread_time() - start) * n_left

    def _computed(self, values: Mapping[str, float], scales: Scales) -> Result | str:
        try:
            scene = self._maker.scene_at(values)
        except ValueError as error:
            return str(error)
        if len(values) == 1:
            scene.figures_on(scales, LIGHT)
        measures = scene.measures()
        names = self._names.setdefault(tuple(measures), tuple(measures))
        return Result(scene.params, names, np.array(list(measures.values())), scales.copy())


def results_for(base: Scene, axes: Axes) -> Results:
    return Results(base, axes) if base.references else _shared(base.lesson, base.params, axes)


@cached(8)
def _shared(lesson: Lesson[Any], params: Parameters, axes: Axes) -> Results:
    return Results(Scene(lesson, params, {}), axes)
