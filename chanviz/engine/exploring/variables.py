"""What a sweep can turn: a slider, a numeric parameter, or one entry of a vector."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from chanviz.engine.controls.stage import Slider
from chanviz.engine.controls.vectors import Entry, with_entry
from chanviz.engine.params import limits_of
from chanviz.engine.scene import Scene
from chanviz.figures.text import shortened

_WIDEST_USUAL = 400


@dataclass(frozen=True, kw_only=True)
class Variable(Slider):
    """A slider of the stage, or one made for a parameter. `share` marks any entry of a vector."""

    is_slider: bool = False

    @property
    def is_whole(self) -> bool:
        return self.step >= 1

    def usual_range(self) -> tuple[float, float]:
        """The limits, or a neighbourhood of the value where those are only a safeguard."""
        reach = max(abs(self.value), 20 if self.is_whole else 1)
        is_chosen = self.limits not in (None, (self.low, self.high))  # within wider limits
        is_narrow = self.high - self.low <= _WIDEST_USUAL * (10 if self.is_whole else 1)
        if self.is_log or is_chosen or is_narrow:
            return self.low, self.high
        return max(self.low, self.value - reach), min(self.high, self.value + reach)


def variables_of(scene: Scene) -> dict[str, Variable]:
    """The stage's sliders first. An entry of a vector is named like `counts-2`, counted from 1."""
    sliders = [*scene.stage.sliders, *scene.stage.sweep_sliders]
    found = {each.name: _of_slider(each) for each in sliders if not each.name.startswith("brush")}
    for name, given in scene.params:
        in_use = scene.stage.in_use.get(name)
        value = given if in_use is None or (in_use and len(in_use) == len(given)) else in_use
        for variable in _of_parameter(name, value, limits_of(type(scene.params), name)):
            found.setdefault(variable.name, variable)
    return found


def variable_named(scene: Scene, name: str) -> Variable:
    variables = variables_of(scene)
    if name not in variables:
        raise ValueError(f"a sweep can turn {', '.join(variables)}; got {shortened(name, 40)}")
    return variables[name]


def _of_slider(slider: Slider) -> Variable:
    return Variable(**{**vars(slider), "move": slider.changes}, is_slider=True)


def _of_parameter(name: str, value: Any, limits: dict[str, Any]) -> list[Variable]:
    own = limits.get("items", limits)
    if "minimum" not in own or name.endswith(("zoom", "brush")):
        return []
    step, title = int(own["type"] == "integer"), limits["title"]
    variable = partial(Variable, low=own["minimum"], high=own["maximum"], step=step)
    if not isinstance(value, tuple):
        return [variable(name=name, label=title, value=value, move=lambda new: {name: new})]

    def entry(index: int) -> Variable:
        is_alone = len(value) == 1
        return variable(
            name=name if is_alone else f"{name}-{index + 1}",
            label=title if is_alone else f"{title} [{index + 1}]",
            value=value[index],
            move=lambda new: {name: with_entry(value, index, new)},
            share=Entry(name, value, index),
        )

    return [entry(index) for index in range(len(value))]
