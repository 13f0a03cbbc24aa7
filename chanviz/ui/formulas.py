"""Current numbers in TeX. Users' text never goes into a formula."""

from collections.abc import Iterable

from chanviz.figures.text import number
from chanviz.figures.theme import CLASS_COLOURS, bin_colours

_MOST_ENTRIES = 6


def tex(text: str) -> str:
    """A number as `figures.text` writes it."""
    return "{" + text.replace(",", "{,}").replace("%", r"\%") + "}"


def in_class_colour(index: int, formula: str) -> str:
    return rf"\textcolor{{{CLASS_COLOURS[index]}}}{{{formula}}}"


def tex_vector(values: Iterable[float], digits: int = 3) -> str:
    """Each entry in its bin's colour; a long vector is cut short."""
    entries = [tex(number(value, digits)) for value in values]
    coloured = [
        rf"\textcolor{{{c}}}{e}" for c, e in zip(bin_colours(len(entries)), entries, strict=True)
    ]
    if len(coloured) > _MOST_ENTRIES:
        coloured = [*coloured[: _MOST_ENTRIES - 2], r"\dots", coloured[-1]]
    return "(" + r",\ ".join(coloured) + ")"
