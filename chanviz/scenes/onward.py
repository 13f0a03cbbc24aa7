"""Where a scene leads: another lesson that takes over its state."""

from typing import NamedTuple

from chanviz.scenes.params import Changes
from chanviz.scenes.scene import Scene


class Onward(NamedTuple):
    label: str
    lesson: str
    settings: Changes


def onward_from(scene: Scene) -> list[Onward]:
    return []
