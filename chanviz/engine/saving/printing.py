"""Writing pictures to files, with a browser that is started once and only if it is needed."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chanviz.engine.exploring.sweep import Sweep
from chanviz.engine.params import updated
from chanviz.engine.saving.exports import look_of, picture, screen_for
from chanviz.engine.saving.look import Look
from chanviz.engine.saving.page_size import NAMED_SIZES
from chanviz.engine.scene import Scene, Screen
from chanviz.figures.lettering import GENERIC_FONTS
from chanviz.figures.marks import Figure
from chanviz.files.figure_files import fonts_in, gif, html_page, png_with_dpi, svg_with_size
from chanviz.files.writing import check_writable, write_whole

if TYPE_CHECKING:
    from chanviz.files.renderer import Render

KINDS = ("png", "svg", "pdf", "html")


class Printer(ExitStack):
    """Use it in a `with` block, whose end closes the browser."""

    _render: Render | None = None

    def _started(self) -> Render:
        from chanviz.files.renderer import renderer

        self._render = self._render or self.enter_context(renderer())
        return self._render

    def still(self, screen: Screen, look: Look, kind: str) -> bytes:
        if kind not in KINDS:
            raise ValueError(f"a picture's name must end in .{', .'.join(KINDS)}; got .{kind}")
        figure, scale = picture(screen, look), look.page.scale(kind)
        if kind == "html":
            return html_page(figure, 1 if look.size in NAMED_SIZES else scale)
        return with_printed_size(self._started()(figure, kind, scale), look, kind)

    def film(self, sweep: Sweep, look: Look) -> bytes:
        scale = look.page.scale("gif")
        return gif([self._started()(each, "png", scale) for each in frames(sweep, look)])


def with_printed_size(drawn: bytes, look: Look, kind: str) -> bytes:
    """A browser's PNG and SVG files know only pixels."""
    page = look.page
    if kind == "png":
        return png_with_dpi(drawn, page.dpi)
    return svg_with_size(drawn, page.width, page.height, page.unit) if kind == "svg" else drawn


def font_note(file: bytes, look: Look) -> str:
    """A browser takes another font without a word, and only a PDF shows which."""
    if not file.startswith(b"%PDF") or look.font in ("", *GENERIC_FONTS):
        return ""
    used, wanted = fonts_in(file), re.sub("[^a-z0-9]", "", look.font.lower())
    if not used or any(wanted in re.sub("[^a-z0-9]", "", name.lower()) for name in used):
        return ""
    return f"The font {look.font} was not found, so the PDF has {used[0].partition('-')[0]}."


def frames(sweep: Sweep, look: Look) -> Iterator[Figure]:
    """A picture for each step, titled with the swept value. A GIF's background is opaque."""
    if len(sweep.axes) > 1:
        raise ValueError("a film takes a sweep of one parameter")
    opaque = updated(look, {"transparent": False})
    for scene in sweep.scenes():
        yield picture(screen_for(scene, opaque, sweep), opaque)


def overridden(look: Look, choices: Mapping[str, Any]) -> Look:
    """None stands for a choice that was not made."""
    return updated(look, {name: value for name, value in choices.items() if value is not None})


def save_picture(
    scene: Scene,
    path: str | os.PathLike[str],
    figure: str | None = None,
    size: str | None = None,
    dark: bool | None = None,
    transparent: bool | None = None,
    **choices: Any,
) -> None:
    """Write a picture of the scene. If it cannot be written whole, an older file stays as it was.

    What is not given here comes from the scene's file, if it was opened from one.

    Parameters
    ----------
    scene : Scene
    path : path
        It ends in .png, .svg, .pdf or .html. All but HTML need Chrome or Chromium.
    figure : str, optional
        A figure's name, or "view" for all the panels. By default the main figure.
    size : str, optional
        "slide" (the default), "column", "square", or such as "12x7cm", "4x3in" or "1200x800px".
    dark, transparent : bool, optional
    **choices
        `title`, `x_label` and `y_label` ("" for none), `font`, `font_size` in points, `grey`,
        and `without`: some of "probe", "guides", "rule" and "key".

    Examples
    --------
    >>> import chanviz as cv
    >>> scene = cv.open_scene("dirichlet", counts=[3, 1, 6])
    >>> cv.save_picture(scene, "belief.html", size="12x7cm", title="", font_size=9)
    """
    choices |= {"figure": figure, "size": size, "dark": dark, "transparent": transparent}
    look, file = overridden(look_of(scene), choices), Path(path)
    check_writable(file)
    with Printer() as printer:
        content = printer.still(screen_for(scene, look), look, file.suffix[1:].lower())
    write_whole({file: content})
    if note := font_note(content, look):
        warnings.warn(note, stacklevel=2)
