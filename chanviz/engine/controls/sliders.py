"""Sliders, buttons and handles that several lessons have."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from chanviz.engine.controls.stage import Button, Handle, Slider
from chanviz.engine.controls.vectors import Entry, shared_out
from chanviz.engine.params import Changes, Parameters, limits_of
from chanviz.maths.arrays import Floats


def setter(name: str, kind: Callable[[float], Any] = float) -> Callable[[float], Changes]:
    return lambda value: {name: kind(value)}


def parameter_slider(params: Parameters, name: str, /, **overrides: Any) -> Slider:
    """`overrides` are fields of Slider. A whole-number parameter moves in steps of 1."""
    limits = limits_of(type(params), name)
    is_whole = limits["type"] == "integer"
    move = setter(name, round if is_whole else float)
    ends = limits["minimum"], limits["maximum"]
    slider = Slider(
        name=name,
        label=limits["title"],
        value=getattr(params, name),
        low=ends[0],
        high=ends[1],
        move=move,
        step=int(is_whole),
        limits=ends,
    )
    return replace(slider, **overrides)


def choice(
    name: str, value: Any, current: Any, label: str, description: str, colour: str | None = None
) -> Button:
    """One of several buttons that set a parameter; the one in force is ticked."""
    tick, key = "✓ " if value == current else "", "auto" if value == () else value
    return Button(
        name=f"{name}-{key}",
        label=tick + label,
        description=description,
        move=lambda: {name: value},
        colour=colour,
    )


def share_slider(parameter: str, shares: Floats, index: int, label: str, colour: str) -> Slider:
    """One of several shares that sum to 1; the others give way in proportion."""
    entry = Entry(parameter, tuple(shares.tolist()), index)
    return Slider(
        name=f"{parameter}-{index + 1}",
        label=label,
        value=entry.values[index],
        low=0,
        high=1,
        move=lambda share: {parameter: shared_out(entry.values, 1, {index: share})},
        step=0.001,
        colour=colour,
        share=entry,
    )


def view_handle(figure: str, turn: float, tilt: float, tilts: tuple[float, float]) -> Handle:
    """A figure's background, which turns the view by the parameters `turn` and `tilt`."""

    def move(across: float, up: float) -> Changes:
        turned, tilted = (turn + 70 * across + 180) % 360 - 180, tilt - 70 * up
        return {"turn": round(turned, 1), "tilt": round(min(max(tilted, tilts[0]), tilts[1]), 1)}

    return Handle(
        name="view", label="Turn the view", figure=figure, x=0, y=0, move=move, kind="surface"
    )
