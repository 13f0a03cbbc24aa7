"""The scene in which one or two variables have given values, checked against the scene itself."""

import math
from collections.abc import Callable, Mapping
from functools import partial

from chanviz.engine.controls.vectors import shared_out
from chanviz.engine.exploring.variables import Variable, variable_named, variables_of
from chanviz.engine.scene import Scene

Setting = tuple[Variable, float]


class StepMaker:
    """Makes scenes from `base`. It keeps the last one turned halfway, for the rest of a row."""

    def __init__(self, base: Scene) -> None:
        self._base = base
        self._halfway: dict[tuple[str, float], Scene] = {}

    def scene_at(self, values: Mapping[str, float]) -> Scene:
        """`values` are by variable. A ValueError says why no scene has them all."""
        settings = [(variable_named(self._base, name), value) for name, value in values.items()]
        faults = []
        for way in self._ways(settings):
            try:
                scene = way()
                _require(scene, settings)
            except ValueError as error:
                faults.append(str(error))
            else:
                return scene
        raise ValueError(faults[0])

    def _ways(self, settings: list[Setting]) -> list[Callable[[], Scene]]:
        """One variable may change the other's limits or value, so their order can matter."""
        if len(settings) == 1:
            return [partial(_turned, self._base, *settings[0])]
        first, second = settings
        vectors = [variable.share.parameter for variable, _ in settings if variable.share]
        is_one_vector = len(vectors) == 2 and vectors[0] == vectors[1]
        if is_one_vector or any(
            _is_total(variable, name) for variable, _ in settings for name in vectors
        ):
            return [partial(self._together, settings)]
        ways: list[Callable[[], Scene]] = [
            partial(self._in_turn, first, second),
            lambda: _turned(_turned(self._base, *second), *first),
        ]
        if len(vectors) == 1:
            ways.append(partial(self._together, settings))
        return ways

    def _in_turn(self, first: Setting, second: Setting) -> Scene:
        if (key := (first[0].name, first[1])) not in self._halfway:
            self._halfway = {key: _turned(self._base, *first)}
        return _turned(self._halfway[key], *second)

    def _together(self, settings: list[Setting]) -> Scene:
        """Sets entries of one vector at once. A slider, of a share or a total, fixes its sum."""
        held = {variable.share.position: value for variable, value in settings if variable.share}
        variable, entry = next(
            (variable, variable.share) for variable, _ in settings if variable.share
        )
        changes = next((dict(each.move(value)) for each, value in settings if each.is_slider), {})
        if entry.parameter in changes:
            total = sum(changes[entry.parameter])
            vector = shared_out(entry.values, total, held, variable.is_whole)
        else:
            vector = tuple(held.get(index, old) for index, old in enumerate(entry.values))
        return self._base.changed(changes | {entry.parameter: vector})


def _is_total(variable: Variable, vector: str) -> bool:
    is_count = variable.is_slider and variable.is_whole
    return is_count and sum(variable.move(variable.high).get(vector, ())) == variable.high


def _turned(scene: Scene, variable: Variable, value: float) -> Scene:
    """The variable is looked up again, since it moves from where this scene has it."""
    if (own := variables_of(scene).get(variable.name)) is None:
        raise ValueError(f"There is no {variable.label} at that step.")
    return scene.changed(own.move(value))


def _require(scene: Scene, settings: list[Setting]) -> None:
    variables = variables_of(scene)
    for variable, value in settings:
        own = variables.get(variable.name)
        if not (own and math.isclose(own.value, value)):
            named = " and ".join(f"{each.label} = {at:,.12g}" for each, at in settings)
            instead = f"; it becomes {own.value:,.12g}" if own and len(settings) == 1 else ""
            raise ValueError(f"No scene has {named}{instead}.")
