"""Sliders and buttons that set one parameter and do nothing else."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from chanviz.engine.controls.stage import Button, Slider
from chanviz.engine.params import Changes, limits_of


def setter(name: str, kind: Callable[[float], Any] = float) -> Callable[[float], Changes]:
    return lambda value: {name: kind(value)}


def parameter_slider(params: BaseModel, name: str, **overrides: Any) -> Slider:
    """`overrides` are fields of Slider. A whole-number parameter moves in steps of 1."""
    limits = limits_of(type(params), name)
    is_whole = limits["type"] == "integer"
    move = setter(name, round if is_whole else float)
    ends = limits["minimum"], limits["maximum"]
    slider = Slider(name, limits["title"], getattr(params, name), *ends, move, int(is_whole))
    return replace(slider, **overrides)


def choice(
    name: str, value: Any, current: Any, label: str, description: str, colour: str | None = None
) -> Button:
    """One of several buttons that set a parameter; the one in force is ticked."""
    tick, key = "✓ " * (value == current), "auto" if value == () else value
    return Button(f"{name}-{key}", tick + label, description, lambda: {name: value}, colour)
