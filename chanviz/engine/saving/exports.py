"""What leaves the dashboard: pictures in a chosen look, and the numbers."""

from dataclasses import dataclass
from typing import Any

from chanviz.engine.data.uploads import Uploads
from chanviz.engine.exploring.pin import Pin
from chanviz.engine.exploring.sweep import Sweep
from chanviz.engine.lesson import Lesson
from chanviz.engine.params import Changes, Parameters, updated
from chanviz.engine.saving.look import LAYERS, WHOLE_VIEW, Look
from chanviz.engine.scene import Scene, Screen
from chanviz.figures.greys import grey_theme, in_greys
from chanviz.figures.lettering import as_typed, with_axis_label, with_font, with_title
from chanviz.figures.marks import Figure, layers_of
from chanviz.figures.restyling import retitled, with_layout, without_background, without_layers
from chanviz.figures.sheet import cells, require_room, sheet
from chanviz.figures.text import plain, shortened
from chanviz.files import csv_bytes


class StyledScene(Scene):
    """A scene with the choices for its picture, as a scene file holds them."""

    def __init__(
        self, lesson: Lesson[Any], params: Parameters, uploads: Uploads, look: Look
    ) -> None:
        super().__init__(lesson, params, uploads)
        self.look = look

    def changed(self, changes: Changes) -> "StyledScene":
        return StyledScene(self.lesson, updated(self.params, changes), self.uploads, self.look)


def look_of(scene: Scene) -> Look:
    return scene.look if isinstance(scene, StyledScene) else Look()


def screen_for(scene: Scene, look: Look, mode: Pin | Sweep | None = None) -> Screen:
    """What `picture` chooses from, in the look's theme. A figure alone need not be a panel."""
    if isinstance(mode, Sweep):
        return _sweep_screen(mode, scene, look)
    if mode:
        return mode.screen(scene, look.theme)
    if look.figure in ("", WHOLE_VIEW):
        return scene.screen(look.theme)
    return Screen(scene.view.figures(look.theme), scene.stage)


def _sweep_screen(sweep: Sweep, scene: Scene, look: Look) -> Screen:
    """The figure beside the curve or, for one figure alone, any of the scene's with its step."""
    screen = sweep.screen(scene, look.theme)
    if look.figure in (WHOLE_VIEW, "sweep"):
        return screen
    figures = sweep.figures(scene, look.theme)
    if look.figure not in figures and look.figure in sweep.base.in_view:
        raise ValueError(f"the {look.figure} figure is not there at every step; choose another")
    step = ", ".join(f"{each.label}: {each.value}" for each in screen.stage.headlines[:-1])
    return _Step(figures, screen.stage, shortened(step, 70))


@dataclass(frozen=True)
class _Step(Screen):
    """`values` are those of the swept parameters, which follow a figure's title."""

    values: str


def pictured(screen: Screen, look: Look) -> dict[str, Figure]:
    """The figures that go into the picture, the main one first."""
    figures = screen.figures
    if look.figure not in ("", WHOLE_VIEW, *figures):
        raise ValueError(
            f"figure must be one of {', '.join(figures)}, or {WHOLE_VIEW} for all in one picture; "
            f"got {shortened(look.figure, 40)}"
        )
    name = look.figure or next(iter(figures))
    return figures if name == WHOLE_VIEW else {name: figures[name]}


def layers_in(screen: Screen, look: Look) -> list[str]:
    """Those that can be left out of the picture."""
    found = {
        layer
        for figure in pictured(screen, look).values()
        for part in (*figure["data"], *figure["layout"]["images"])
        for layer in layers_of(part)
    }
    return [layer for layer in LAYERS if layer in found]


def picture(screen: Screen, look: Look) -> Figure:
    """One figure with its width and height; `screen` must be drawn in the look's theme."""
    (width, height), grid = look.page.layout, screen.stage.grid
    figures = {n: without_layers(each, look.without) for n, each in pictured(screen, look).items()}
    main = next(iter(figures.values()))
    figures = {name: _styled(figure, main, look) for name, figure in figures.items()}
    if look.figure == WHOLE_VIEW:
        captions = [
            (each.label, each.value, None if look.grey else each.colour)
            for each in screen.stage.headlines
        ]
        places = cells(grid.areas, grid.columns, grid.rows)
        theme = grey_theme(look.theme) if look.grey else look.theme
        chosen = sheet(figures, places, captions, (width, height), theme, look.title or "")
    else:
        step = screen.values if isinstance(screen, _Step) else ""
        chosen = _titled(next(iter(figures.values())), look, step)
        require_room(chosen, width, height)
    return with_layout(chosen, width=width, height=height)


def _styled(figure: Figure, main: Figure, look: Look) -> Figure:
    """An axis label is for the main figure, and for the others that have the same one."""
    is_main, labels = figure is main, {"xaxis": look.x_label, "yaxis": look.y_label}
    for (key, label), length in zip(labels.items(), look.page.layout, strict=True):
        own, mains = (each["layout"][key].get("title", {}).get("text") for each in (figure, main))
        if label is not None and (is_main or (own and own == mains)):
            figure = with_axis_label(figure, key, label, length)
    if look.font:
        figure = with_font(figure, look.font)
    if look.grey:
        figure = in_greys(figure, look.dark)
    return without_background(figure) if look.transparent else figure


def _titled(figure: Figure, look: Look, step: str) -> Figure:
    title = as_typed(figure["layout"]["title"]["text"]) if look.title is None else look.title
    if title is None:
        return retitled(figure, after=f" · {plain(step, 70)}") if step else figure
    parts = [part for part in (title.strip(), step) if part]
    if not parts and not figure["layout"]["title"]["text"]:
        return figure
    return with_title(figure, " · ".join(parts), look.page.layout[0])


def numbers_csv(scene: Scene) -> bytes:
    return csv_bytes(["name", "value"], scene.entries())
