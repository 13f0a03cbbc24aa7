"""Formulas with the current numbers, written in TeX. Users' text enters only through `word`."""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from chanviz.cache import cached
from chanviz.figures.text import number, shortened
from chanviz.figures.theme import CLASS_COLOURS, bin_colours

_MOST_ENTRIES = 6
_FUNCTION = re.compile(r"\\(ln|exp)(?= [^(])")
_NUMBER_TEXT = re.compile(r"(?<=\\text\{)(?:[\d−∞>]|&lt;)[^{}\\<]*(?=\})")
_WORD = re.compile(r"<mtext>WORD([0-9a-f]*)</mtext>")


@dataclass(frozen=True)
class Formula:
    """Its lines are aligned at their first `&`. Keep each within a phone's width.

    The `caption` is plain text, and may hold users' text. A formula with a `panel` is shown only
    with that figure.
    """

    lines: Sequence[str]
    caption: str = ""
    panel: str = ""

    def cells(self) -> list[str]:
        """The two halves of each line, as MathML."""
        halves = [line.split("&", 1) if "&" in line else ("", line) for line in self.lines]
        return [_mathml(half.strip()) for pair in halves for half in pair]


def _mathml(source: str) -> str:
    """Only the numbers change during a drag, so the rest is converted once."""
    first, *others = _converted(_NUMBER_TEXT.sub("NUMBER", source)).split("<mtext>NUMBER</mtext>")
    numbers = zip(_NUMBER_TEXT.findall(source), others, strict=True)
    return first + "".join(f"<mn>{text}</mn>{after}" for text, after in numbers)


@cached(1024)
def _converted(source: str) -> str:
    from latex2mathml.converter import convert

    # A browser puts no space after a function's name.
    markup = convert(_FUNCTION.sub(r"\g<0>\\,", source)) if source else ""
    return _WORD.sub(
        lambda found: f"<mtext>{html.escape(bytes.fromhex(found[1]).decode())}</mtext>", markup
    )


def word(text: str, most: int = 24) -> str:
    """A user's text. It passes through TeX as hexadecimal digits, so none of it is read as TeX."""
    return r"\text{WORD" + shortened(text, most).encode().hex() + "}"


def tex(value: float | str, digits: int = 3) -> str:
    """A number, or a number's text as `figures.text` writes it."""
    text = value if isinstance(value, str) else number(value, digits)
    return r"\text{" + text.replace("<", "&lt;") + "}"


def coloured(colour: str, formula: str) -> str:
    return rf"\textcolor{{{colour}}}{{{formula}}}"


def in_class_colour(index: int, formula: str) -> str:
    return coloured(CLASS_COLOURS[index], formula)


def tex_vector(values: Iterable[float], digits: int = 3) -> str:
    """Each entry in its bin's colour; a long vector is cut short."""
    texts = [tex(value, digits) for value in values]
    entries = list(map(coloured, bin_colours(len(texts)), texts))
    if len(entries) > _MOST_ENTRIES:
        entries = [*entries[: _MOST_ENTRIES - 2], r"\dots", entries[-1]]
    return "(" + ", ".join(entries) + ")"
