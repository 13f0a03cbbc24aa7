"""What a sweep can turn: a slider, a numeric parameter, or one entry of a vector."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from chanviz.engine.controls.stage import Slider
from chanviz.engine.controls.vectors import Entry
from chanviz.engine.params import Changes, limits_of
from chanviz.engine.scene import Scene
from chanviz.figures.text import shortened

_WIDEST_USUAL = 400


@dataclass(frozen=True)
class Variable:
    """`value` is the present one; `low` and `high` are the limits."""

    name: str
    title: str
    value: float
    low: float
    high: float
    move: Callable[[float], Changes]
    is_whole: bool = False
    is_log: bool = False
    is_slider: bool = False
    entry: Entry | None = None

    def usual_range(self) -> tuple[float, float]:
        """The limits, or a neighbourhood of the value where those are only a safeguard."""
        reach = max(abs(self.value), 20 if self.is_whole else 1)
        if self.is_log or self.high - self.low <= _WIDEST_USUAL * (10 if self.is_whole else 1):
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
    return Variable(
        name=slider.name,
        title=slider.label,
        value=slider.value,
        low=slider.low,
        high=slider.high,
        move=slider.changes,
        is_whole=slider.step >= 1,
        is_log=slider.is_log,
        is_slider=True,
        entry=slider.share,
    )


def _of_parameter(name: str, value: Any, limits: dict[str, Any]) -> list[Variable]:
    own = limits.get("items", limits)
    if "minimum" not in own or name.endswith(("zoom", "brush")):
        return []
    title, ends = limits["title"], (own["minimum"], own["maximum"])
    is_whole = own["type"] == "integer"
    if not isinstance(value, tuple):
        return [Variable(name, title, value, *ends, lambda new: {name: new}, is_whole)]

    def entry(index: int) -> Variable:
        def move(new: float) -> Changes:
            return {name: (*value[:index], new, *value[index + 1 :])}

        is_alone = len(value) == 1
        return Variable(
            name=name if is_alone else f"{name}-{index + 1}",
            title=title if is_alone else f"{title} [{index + 1}]",
            value=value[index],
            low=ends[0],
            high=ends[1],
            move=move,
            is_whole=is_whole,
            entry=Entry(name, value, index),
        )

    return [entry(index) for index in range(len(value))]
