"""What leaves the dashboard: pictures in a chosen look, and the numbers."""

from dataclasses import dataclass

from chanviz.engine.scene import Scene, Screen
from chanviz.figures.marks import Figure
from chanviz.figures.restyling import with_layout, without_background
from chanviz.figures.sheet import cells, sheet
from chanviz.figures.text import shortened
from chanviz.figures.theme import DARK, LIGHT, Theme
from chanviz.files import csv_bytes

WHOLE_VIEW = "view"

# The size that a figure is laid out for, and that of its PNG. Type is the same size in every
# layout, so a smaller one has larger type.
SIZES = {
    "slide": ((896, 504), (1920, 1080)),
    "column": ((510, 425), (1530, 1275)),
    "square": ((600, 600), (1500, 1500)),
}
_VIEW_LAYOUTS = {"slide": (1152, 648), "column": (1080, 900), "square": (1000, 1000)}
_FILM_WIDTH = 960
_COLUMN_INCHES, _PAGE_INCHES = 3.4, 7


@dataclass(frozen=True)
class Look:
    """`figure` is a figure's name, WHOLE_VIEW, or empty for the main figure."""

    figure: str = ""
    size: str = "slide"
    dark: bool = False
    transparent: bool = False

    def __post_init__(self) -> None:
        if self.size not in SIZES:
            raise ValueError(f"size must be one of {', '.join(SIZES)}; got {self.size!r}")

    @property
    def theme(self) -> Theme:
        return DARK if self.dark else LIGHT

    @property
    def layout_size(self) -> tuple[int, int]:
        return _VIEW_LAYOUTS[self.size] if self.figure == WHOLE_VIEW else SIZES[self.size][0]

    @property
    def png_scale(self) -> float:
        return SIZES[self.size][1][0] / self.layout_size[0]

    @property
    def vector_scale(self) -> float:
        """A paper's figure gets its printed width, at 96 pixels an inch."""
        inches = _PAGE_INCHES if self.figure == WHOLE_VIEW else _COLUMN_INCHES
        return 96 * inches / self.layout_size[0] if self.size == "column" else 1

    @property
    def film_scale(self) -> float:
        return max(1, _FILM_WIDTH / self.layout_size[0])


def picture(screen: Screen, look: Look) -> Figure:
    """One figure with its width and height; `screen` must be drawn in the look's theme."""
    figures = screen.figures
    if look.figure not in ("", WHOLE_VIEW, *figures):
        raise ValueError(
            f"figure must be one of {', '.join(figures)}, or {WHOLE_VIEW} for all in one picture; "
            f"got {shortened(look.figure, 40)}"
        )
    if look.transparent:
        figures = {name: without_background(figure) for name, figure in figures.items()}
    if look.figure == WHOLE_VIEW:
        grid = screen.stage.grid
        captions = [(each.label, each.value, each.colour) for each in screen.stage.headlines]
        places = cells(grid.areas, grid.columns, grid.rows)
        chosen = sheet(figures, places, captions, look.layout_size, look.theme)
    else:
        chosen = figures[look.figure or next(iter(figures))]
    width, height = look.layout_size
    return with_layout(chosen, width=width, height=height)


def numbers_csv(scene: Scene) -> bytes:
    return csv_bytes(["name", "value"], scene.entries())
