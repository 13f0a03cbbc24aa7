"""Writing pictures to files, with a browser that is started once and only if it is needed."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from chanviz.engine.exploring.sweep import Sweep
from chanviz.engine.saving.exports import WHOLE_VIEW, Look, picture
from chanviz.engine.scene import Scene, Screen
from chanviz.figures.marks import Figure
from chanviz.figures.restyling import retitled
from chanviz.figures.text import plain
from chanviz.files.figure_files import gif, html_page
from chanviz.files.writing import check_writable, write_whole

if TYPE_CHECKING:
    from chanviz.files.renderer import Render

KINDS = ("png", "svg", "pdf", "html")


class Printer(ExitStack):
    """Use it in a `with` block, whose end closes the browser."""

    _render: "Render | None" = None

    def _started(self) -> "Render":
        from chanviz.files.renderer import renderer

        self._render = self._render or self.enter_context(renderer())
        return self._render

    def still(self, screen: Screen, look: Look, kind: str) -> bytes:
        if kind not in KINDS:
            raise ValueError(f"a picture's name must end in .{', .'.join(KINDS)}; got .{kind}")
        figure = picture(screen, look)
        if kind == "html":
            return html_page(figure)
        scale = look.png_scale if kind == "png" else look.vector_scale
        return self._started()(figure, kind, scale)

    def film(self, sweep: Sweep, look: Look) -> bytes:
        return gif([self._started()(each, "png", look.film_scale) for each in frames(sweep, look)])


def frames(sweep: Sweep, look: Look) -> Iterator[Figure]:
    """A picture for each step, titled with the swept value. A GIF's background is opaque."""
    if len(sweep.axes) > 1:
        raise ValueError("a film takes a sweep of one parameter")
    for scene in sweep.scenes():
        yield picture(sweep_screen(sweep, scene, look), replace(look, transparent=False))


def sweep_screen(sweep: Sweep, scene: Scene, look: Look) -> Screen:
    """The figure beside the curve or, for one figure alone, any of the scene's with its step."""
    screen = sweep.screen(scene, look.theme)
    if look.figure in (WHOLE_VIEW, "sweep"):
        return screen
    step = ", ".join(f"{each.label}: {each.value}" for each in screen.stage.headlines[:-1])
    figures = sweep.figures(scene, look.theme)
    if look.figure not in figures and look.figure in sweep.base.in_view:
        raise ValueError(f"the {look.figure} figure is not there at every step; choose another")
    titled = {name: retitled(each, after=f" · {plain(step, 70)}") for name, each in figures.items()}
    return Screen(titled, screen.stage)


def save_picture(
    scene: Scene,
    path: str | os.PathLike[str],
    figure: str = "",
    size: str = "slide",
    dark: bool = False,
    transparent: bool = False,
) -> None:
    """The main figure, the one named `figure`, or all for "view", as PNG, SVG, PDF or HTML.

    `size` is "slide", "column" or "square". If the file cannot be written whole, an older one
    stays as it was.
    """
    look, file = Look(figure, size, dark, transparent), Path(path)
    check_writable(file)
    with Printer() as printer:
        content = printer.still(scene.screen(look.theme), look, file.suffix[1:].lower())
    write_whole({file: content})
