"""What a scene puts on the live stage besides its figures.

Every control carries the function that turns its gesture into changes of the parameters.
A slider, button or headline with a `panel` is shown only with that figure.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from chanviz.engine.controls.history import Undoable
from chanviz.engine.controls.vectors import Entry
from chanviz.engine.data.choice import Chosen
from chanviz.engine.params import Changes


@dataclass(frozen=True, kw_only=True)
class Handle:
    """A point of `figure` that can be dragged; `move` receives the pointer's x and y there.

    A "surface" is the figure's whole background, and its `move` receives the distance dragged.
    `step` is the least that an arrow key must move it to have an effect.
    """

    name: str
    label: str
    figure: str
    x: float
    y: float
    move: Callable[[float, float], Changes]
    colour: str | None = None
    kind: Literal["point", "small", "across", "upright", "surface"] = "point"
    step: float = 0


@dataclass(frozen=True, kw_only=True)
class Brush:
    """Painting on `figure`; `move` receives x, y, x, y, ... of the stroke so far.

    An eraser has no `colour`.
    """

    name: str
    label: str
    figure: str
    move: Callable[[Sequence[float]], Changes]
    colour: str | None
    radius: float


@dataclass(frozen=True, kw_only=True)
class Slider:
    """Neither `value` nor `move` rounds: `step` is for the browser, which steps a drag.

    With `speed`, in units a second, it also has a play button. `share` marks a part of a whole.
    A typed number may lie beyond `low` and `high`, as far as `limits`.
    """

    name: str
    label: str
    value: float
    low: float
    high: float
    move: Callable[[float], Changes]
    step: float = 0
    is_log: bool = False
    colour: str | None = None
    speed: float = 0
    share: Entry | None = None
    limits: tuple[float, float] | None = None
    panel: str = ""

    def changes(self, value: float) -> Changes:
        least, most = self.limits or (self.low, self.high)
        if not least <= value <= most:
            limits = f"from {least:,.12g} to {most:,.12g}"
            raise ValueError(f"{self.label} must be {limits}; got {value:.12g}.")
        return self.move(value)


@dataclass(frozen=True, kw_only=True)
class Button:
    """A button that `repeats` keeps pressing itself until it is pressed again."""

    name: str
    label: str
    description: str
    move: Callable[[], Changes]
    colour: str | None = None
    repeats: bool = False
    panel: str = ""


@dataclass(frozen=True)
class Headline:
    label: str
    value: str
    colour: str | None = None
    panel: str = ""


@dataclass(frozen=True)
class Grid:
    """A CSS grid: the figures' names row by row, and the shares of the columns and the rows.

    Straight cuts must take it apart, so that it can close up around fewer figures.
    """

    areas: Sequence[str]
    columns: Sequence[float]
    rows: Sequence[float]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(" ".join(self.areas).split()))


@dataclass(frozen=True, kw_only=True)
class Stage:
    """`hovers` give the text for a point of a figure; `zooms` name the parameter of its zoom.

    `chosen` has the columns and groups in use, by parameter, and `columns` the table's
    columns that are read, if those are not just the same.
    `panel_notes` join the `notes` while their figure is shown.
    `smaller_grids` suit some of the figures better than `grid` does when it closes up.
    `entry_names` has, by the key of a number, the names along each of its first axes.
    `in_use` tells a sweep the values of vectors left empty, and has () for those without effect.
    `sweep_sliders` are not shown; a sweep uses them in place of a vector's plain entries.
    `nearest` gives it the nearest value that exists, for a slider that skips some.
    """

    grid: Grid
    headlines: Sequence[Headline]
    handles: Sequence[Handle] = ()
    sliders: Sequence[Slider] = ()
    buttons: Sequence[Button] = ()
    notes: Sequence[str] = ()
    hovers: Mapping[str, Callable[[float, float], str]] = field(default_factory=dict)
    zooms: Mapping[str, str] = field(default_factory=dict)
    brushes: Sequence[Brush] = ()
    undoable: Undoable | None = None
    chosen: Chosen = field(default_factory=dict)
    columns: Sequence[str] = ()
    panel_notes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    smaller_grids: Sequence[Grid] = ()
    entry_names: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)
    in_use: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    sweep_sliders: Sequence[Slider] = ()
    nearest: Mapping[str, Callable[[float], float]] = field(default_factory=dict)

    def hears_pointer_on(self, figure: str) -> bool:
        controls: list[Handle | Brush] = [*self.handles, *self.brushes]
        return figure in {*(each.figure for each in controls), *self.hovers, *self.zooms}

    def changes(self, name: str, values: Sequence[float]) -> Changes:
        """What a gesture asks for. A figure's name with four limits, or none, sets its zoom."""
        for handle in self.handles:
            if handle.name == name and len(values) == 2:
                return handle.move(*values)
        for brush in self.brushes:
            if brush.name == name and values and len(values) % 2 == 0:
                return brush.move(values)
        for slider in self.sliders:
            if slider.name == name and len(values) == 1:
                return slider.changes(values[0])
        for button in self.buttons:
            if button.name == name:
                return button.move()
        if name in self.zooms:
            return {self.zooms[name]: values}
        return {}  # the control left the stage while its gesture was on the way
