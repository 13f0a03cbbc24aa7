"""The values at which a slider, a choice or a handle is recorded."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from chanviz.engine.controls.fields import Choice
from chanviz.engine.controls.stage import Handle, Slider
from chanviz.engine.controls.vectors import significant
from chanviz.engine.live import LiveLesson
from chanviz.engine.params import as_text
from chanviz.figures.marks import Window, round_up
from chanviz.figures.text import shortened
from chanviz.figures.theme import LIGHT

Value = str | tuple[float, ...]  # as a request holds it


class Track(Protocol):
    """One control that a student may move."""

    @property
    def control(self) -> Slider | Choice | Handle: ...

    def values(self, detail: int) -> Sequence[Value]:
        """The present value first. `detail` is about the number of places along a slider."""

    def described(self, detail: int) -> dict[str, Any]:
        """What the stage must know besides the control's usual record."""


@dataclass(frozen=True)
class SliderTrack:
    control: Slider

    def values(self, detail: int) -> Sequence[Value]:
        return [(value,) for value in self._stops(detail)]

    def described(self, detail: int) -> dict[str, Any]:
        return {"stops": sorted(self._stops(detail))}

    def _stops(self, detail: int) -> list[float]:
        low, high, step = self.control.low, self.control.high, self.control.step
        if self.control.is_log:
            spaced = np.array([significant(each, 2) for each in np.geomspace(low, high, detail)])
        else:
            gap = round_up((high - low or 1) / (detail - 1), (1, 2, 2.5, 5))
            spaced = gap * np.arange(math.ceil(low / gap), math.floor(high / gap) + 1)
        stepped = step * np.round(spaced / step) if step else spaced
        others = map(significant, np.clip([low, *stepped, high], low, high))
        return list(dict.fromkeys([self.control.value, *others]))


@dataclass(frozen=True)
class ChoiceTrack:
    control: Choice

    def values(self, detail: int) -> Sequence[Value]:
        return list(dict.fromkeys(map(as_text, [self.control.value, *self.control.options])))

    def described(self, detail: int) -> dict[str, Any]:
        return {}


@dataclass(frozen=True)
class HandleTrack:
    """A grid over the figure, or a line for a handle that moves one way."""

    control: Handle
    window: Window

    def values(self, detail: int) -> Sequence[Value]:
        handle, shares = self.control, np.linspace(0, 1, self._n_places(detail))
        x, y = self.window.at(shares, shares).T.tolist()
        x = [handle.x] if handle.kind == "upright" else x
        y = [handle.y] if handle.kind == "across" else y
        return [(handle.x, handle.y), *((across, up) for across in x for up in y)]

    def described(self, detail: int) -> dict[str, Any]:
        n_gaps = self._n_places(detail) - 1
        return {"gaps": [self.window.width / n_gaps, self.window.height / n_gaps]}

    def _n_places(self, detail: int) -> int:
        return detail if self.control.kind in ("across", "upright") else max(detail // 2, 4)


def movable(live: LiveLesson[Any]) -> dict[str, Track]:
    """The controls that can be recorded, by name. The main slider comes first."""
    screen = live.shown.screen(LIGHT)
    assert screen
    tracks: list[Track] = [SliderTrack(each) for each in screen.stage.sliders]
    for handle in screen.stage.handles:
        if handle.figure in screen.figures and handle.kind != "surface":
            layout = screen.figures[handle.figure]["layout"]
            window = Window(*layout["xaxis"]["range"], *layout["yaxis"]["range"])
            tracks.append(HandleTrack(handle, window))
    toolbar = live.toolbar(live.shown)
    fields = (*toolbar.fields, *toolbar.settings)
    tracks += [ChoiceTrack(each) for each in fields if isinstance(each, Choice)]
    found: dict[str, Track] = {}
    for track in tracks:
        found.setdefault(track.control.name, track)
    return found


def tracks_for(live: LiveLesson[Any], names: Sequence[str] | None) -> Sequence[Track]:
    """None stands for the main slider. Choices come first, as they may change the others."""
    known = movable(live)
    if names is None:
        return [each for each in known.values() if isinstance(each, SliderTrack)][:1]
    for name in names:
        if name not in known:
            legal = ", ".join(known)
            raise ValueError(f"move must name some of {legal}; got {shortened(name, 40)}")
    chosen = [known[name] for name in dict.fromkeys(names)]
    return sorted(chosen, key=lambda track: not isinstance(track, ChoiceTrack))
