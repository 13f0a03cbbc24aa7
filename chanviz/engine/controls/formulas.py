"""Formulas with the current numbers, written in TeX. Users' text enters only through `word`."""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from chanviz.cache import cached
from chanviz.figures.text import number, shortened
from chanviz.figures.theme import CLASS_COLOURS, bin_colours
from chanviz.maths.arrays import Floats
from chanviz.maths.simplex import nearest_counts

_ROW = 32  # characters of a vector that fit beside the figures, or on a phone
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
    return _WORD.sub(
        lambda found: f"<mtext>{html.escape(bytes.fromhex(found[1]).decode())}</mtext>",
        first + "".join(f"<mn>{text}</mn>{after}" for text, after in numbers),
    )


@cached(1024)
def _converted(source: str) -> str:
    from latex2mathml.converter import convert

    # A browser puts no space after a function's name.
    return convert(_FUNCTION.sub(r"\g<0>\\,", source)) if source else ""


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


def tex_vector(values: Iterable[float | str], digits: int = 3) -> str:
    """Every entry, in its bin's colour. A long vector runs over several rows."""
    # Commas part the entries, so thin spaces part the thousands.
    texts = [
        (value if isinstance(value, str) else number(value, digits)).replace(",", "\N{THIN SPACE}")
        for value in values
    ]
    entries = list(map(coloured, bin_colours(len(texts)), map(tex, texts)))
    in_a_row = max(2, _ROW // (max(map(len, texts), default=0) + 2))
    rows = [", ".join(entries[at : at + in_a_row]) for at in range(0, len(entries), in_a_row)]
    if len(rows) < 2:
        return f"({''.join(rows)})"
    return r"\left(\begin{array}{l}" + r", \\ ".join(rows) + r"\end{array}\right)"


def adding_up(parts: Floats, decimals: int) -> Floats:
    """Parts of a whole, each rounded up or down so that they keep their sum."""
    return nearest_counts(parts, round(parts.sum() * 10**decimals)) / 10**decimals
