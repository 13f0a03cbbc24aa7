"""What a sweep can turn: a slider, a numeric parameter, or one entry of a vector."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from chanviz.figures.text import shortened
from chanviz.scenes.params import Changes, limits_of
from chanviz.scenes.scene import Scene
from chanviz.scenes.stage import Slider

_WIDEST_USUAL = 400


@dataclass(frozen=True)
class Knob:
    """`value` is the present one; `low` and `high` are the limits."""

    name: str
    title: str
    value: float
    low: float
    high: float
    move: Callable[[float], Changes]
    is_whole: bool = False
    is_log: bool = False

    def usual_range(self) -> tuple[float, float]:
        """The limits, or a neighbourhood of the value where those are only a safeguard."""
        reach = max(abs(self.value), 20 if self.is_whole else 1)
        if self.is_log or self.high - self.low <= _WIDEST_USUAL * (10 if self.is_whole else 1):
            return self.low, self.high
        return max(self.low, self.value - reach), min(self.high, self.value + reach)


def knobs_of(scene: Scene) -> dict[str, Knob]:
    """The stage's sliders first. An entry of a vector is named like `counts-2`, counted from 1."""
    sliders = [slider for slider in scene.stage.sliders if not slider.name.startswith("brush")]
    found = {slider.name: _of_slider(slider) for slider in sliders}
    for name, value in (dict(scene.params) | dict(scene.stage.in_use)).items():
        for knob in _of_parameter(name, value, limits_of(type(scene.params), name)):
            found.setdefault(knob.name, knob)
    return found


def knob_named(scene: Scene, name: str) -> Knob:
    knobs = knobs_of(scene)
    if name not in knobs:
        raise ValueError(f"a sweep can turn {', '.join(knobs)}; got {shortened(name, 40)}")
    return knobs[name]


def _of_slider(slider: Slider) -> Knob:
    ends, is_whole = (slider.low, slider.high), slider.step >= 1
    return Knob(
        slider.name, slider.label, slider.value, *ends, slider.changes, is_whole, slider.is_log
    )


def _of_parameter(name: str, value: Any, limits: dict[str, Any]) -> list[Knob]:
    own = limits.get("items", limits)
    if "minimum" not in own or name.endswith(("zoom", "brush")):
        return []
    title, ends = limits["title"], (own["minimum"], own["maximum"])
    is_whole = own["type"] == "integer"
    if not isinstance(value, tuple):
        return [Knob(name, title, value, *ends, lambda new: {name: new}, is_whole)]

    def entry(index: int) -> Knob:
        def move(new: float) -> Changes:
            return {name: (*value[:index], new, *value[index + 1 :])}

        if len(value) == 1:
            return Knob(name, title, value[0], *ends, move, is_whole)
        label = f"{title} [{index + 1}]"
        return Knob(f"{name}-{index + 1}", label, value[index], *ends, move, is_whole)

    return [entry(index) for index in range(len(value))]
