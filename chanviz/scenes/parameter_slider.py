"""A slider that sets one parameter, with the title and limits that its model declares."""

from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from chanviz.scenes.params import Changes, limits_of
from chanviz.scenes.stage import Slider


def parameter_slider(params: BaseModel, name: str, **overrides: Any) -> Slider:
    """`overrides` are fields of Slider. A whole-number parameter moves in steps of 1."""
    limits = limits_of(type(params), name)
    is_whole = limits["type"] == "integer"

    def move(value: float) -> Changes:
        return {name: round(value) if is_whole else value}

    ends = limits["minimum"], limits["maximum"]
    slider = Slider(name, limits["title"], getattr(params, name), *ends, move, int(is_whole))
    return replace(slider, **overrides)
