"""The choices for an exported picture, as the dialog, the command and scene files know them."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field
from pydantic.json_schema import SkipJsonSchema

from chanviz.engine.params import Settings, Vector
from chanviz.engine.saving.page_size import NAMED_SIZES, OWN_SIZES, Page, checked_size, page_of
from chanviz.figures.theme import DARK, LIGHT, Theme

WHOLE_VIEW = "view"
LAYERS = {"probe": "Probe", "guides": "Guide lines", "rule": "Your rule", "key": "Key"}


def _font_name(name: str) -> str:
    """It goes into a style sheet, where quotes, commas and brackets would not stay text."""
    if not re.fullmatch(r"[\w .+-]*", name):
        raise ValueError("the name of one font, in letters, digits, spaces and . + -")
    return name.strip()


def _layers(names: tuple[str, ...]) -> tuple[str, ...]:
    if not set(names) <= set(LAYERS):
        raise ValueError(f"some of {', '.join(LAYERS)}, separated by commas")
    return tuple(name for name in LAYERS if name in names)


Usual = SkipJsonSchema[None]  # as the figure has it
Text = Annotated[str, Field(max_length=200)]
Word = Annotated[str, Field(max_length=60)]


class Look(Settings):
    figure: Word = Field(
        default="",
        title="Picture",
        description=f"A figure's name, or '{WHOLE_VIEW}' for all the panels in one picture.",
    )
    size: Annotated[Word, AfterValidator(checked_size)] = Field(
        default="slide", title="Size", description=f"{', '.join(NAMED_SIZES)}, or {OWN_SIZES}."
    )
    dark: bool = Field(default=False, title="Dark", description="Light on dark.")
    transparent: bool = Field(
        default=False, title="Transparent background", description="Without a background."
    )
    grey: bool = Field(
        default=False,
        title="Grey, for print",
        description="No colour. Classes differ in lightness, dashes, patterns and symbols.",
    )
    title: Text | Usual = Field(
        default=None, title="Title", description="Your own title. A blank one leaves it out."
    )
    x_label: Text | Usual = Field(
        default=None,
        title="Label of the x axis",
        description="Your own label for the x axis. A blank one leaves it out.",
    )
    y_label: Text | Usual = Field(
        default=None,
        title="Label of the y axis",
        description="Your own label for the y axis. A blank one leaves it out.",
    )
    font: Annotated[Word, AfterValidator(_font_name)] = Field(
        default="", title="Font", description="The name of an installed font, or serif."
    )
    font_size: Annotated[float, Field(ge=4, le=72)] | Usual = Field(
        default=None,
        title="Font size",
        description="Of labels, in points. Titles, ticks and lines keep in proportion.",
    )
    without: Annotated[Vector[Word], AfterValidator(_layers)] = Field(
        default=(),
        max_length=20,
        title="Leave out",
        description=f"Layers to leave out: {', '.join(LAYERS)}.",
    )

    @property
    def theme(self) -> Theme:
        return DARK if self.dark else LIGHT

    @property
    def page(self) -> Page:
        return page_of(self.size, self.font_size, self.figure == WHOLE_VIEW)
