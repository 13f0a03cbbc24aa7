"""Sliders and buttons that set one parameter and do nothing else."""

from collections.abc import Callable
from typing import Any

from chanviz.scenes.params import Changes
from chanviz.scenes.stage import Button


def setter(name: str, kind: Callable[[float], Any] = float) -> Callable[[float], Changes]:
    return lambda value: {name: kind(value)}


def choice(
    name: str, value: Any, current: Any, label: str, description: str, colour: str | None = None
) -> Button:
    """One of several buttons that set a parameter; the one in force is ticked."""
    tick, key = "✓ " * (value == current), "auto" if value == () else value
    return Button(f"{name}-{key}", tick + label, description, lambda: {name: value}, colour)
