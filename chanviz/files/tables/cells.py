"""From the cells of a text or a sheet to typed columns, without blank rows and totals."""

import re
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chanviz.files.tables import layout as limits
from chanviz.files.tables.column_types import Typing
from chanviz.files.tables.layout import Layout
from chanviz.files.tables.notes import listed, quoted, were
from chanviz.files.tables.numbers import is_missing, is_number, unit_of
from chanviz.maths.arrays import Ints

LONGEST_NAME = 500

_TOTAL = (
    r"(?i)((grand )?totale?|sum|summe|gesamt|count|average|avg|mean|mittelwert|median"
    r"|min(imum)?|max(imum)?|sd|sem|st(an)?d(ard)?[ .]*(dev(iation)?)?|stdev|variance)[.:]?"
)
_CONTROL_CHARACTER = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"  # but not a tab or a line break


@dataclass(frozen=True)
class Settings:
    """What the user has settled. With `keep_all`, no row is taken for units or a total."""

    separator: str | None
    header: int | None
    decimal: str | None
    keep_all: bool


@dataclass(frozen=True, eq=False)
class Cells:
    """The trimmed cells below the header. `stored` has a sheet's true numbers among them."""

    texts: list[pa.ChunkedArray]
    row_numbers: Ints
    layout: Layout
    separator: str | None
    notes: list[str]
    stored: list[pa.ChunkedArray] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Columns:
    """Columns of floats or strings, and how they were read."""

    names: list[str]
    arrays: list[pa.ChunkedArray]
    notes: list[str]
    separator: str | None = None
    header: int | None = None
    decimal: str | None = None


def typed_columns(cells: Cells, settings: Settings) -> Columns:
    filled = [pc.binary_length(column).to_numpy() > 0 for column in cells.texts]
    kept = [at for at, name in enumerate(cells.layout.names) if name or filled[at].any()]
    row_is_used = sum(filled[1:], start=filled[0])
    notes = [*cells.layout.notes, *cells.notes]
    used = np.flatnonzero(row_is_used)
    if not len(used):
        raise ValueError("the table has no rows below its header")
    footer = [] if settings.keep_all else _footer_rows([cells.texts[at] for at in kept], used)
    row_is_used[footer] = False
    row_is_used |= settings.keep_all
    row_numbers = cells.row_numbers[row_is_used]
    if n_empty := int(row_numbers[-1]) - cells.layout.n_above - len(row_numbers):
        notes.append(f"{were(n_empty, 'empty row')} left out.")
    if footer:
        starts = listed([quoted(cells.texts[kept[0]][row].as_py()) for row in footer[::-1]])
        notes.append(f"{were(len(footer), 'row', 'of totals or notes')} left out: {starts}.")
    limits.require_size(len(row_numbers), len(kept))
    names, name_notes = distinct_names(cells.layout.names)

    def named(arrays: list[pa.ChunkedArray]) -> dict[str, pa.ChunkedArray]:
        return {
            names[at]: arrays[at] if row_is_used.all() else arrays[at].filter(row_is_used)
            for at in kept
        }

    typing = Typing(
        row_numbers=row_numbers,
        separator=cells.separator,
        decimal=settings.decimal,
        keep_labels=settings.keep_all,
    )
    typed = typing.columns(named(cells.texts), named(cells.stored) if cells.stored else {})
    return Columns(
        names=list(typed),
        arrays=list(typed.values()),
        notes=[*notes, *name_notes, *typing.notes],
        separator=cells.separator,
        header=cells.layout.header,
        decimal=typing.decimal,
    )


def distinct_names(names: list[str]) -> tuple[list[str], list[str]]:
    """Names that a link can hold, one line each, and a note if any had to be cut."""
    distinct: dict[str, None] = {}
    n_cut = 0
    for position, given in enumerate(names, start=1):
        name = " ".join(re.sub(_CONTROL_CHARACTER, " ", given).split()) or f"column {position}"
        if len(name) > LONGEST_NAME:
            name, n_cut = name[: LONGEST_NAME - 1] + "…", n_cut + 1
        stem = name
        while name in distinct:
            name = f"{stem[: LONGEST_NAME - 10]} ({position})"
            position += 1
        distinct[name] = None
    notes = [f"{were(n_cut, 'column name')} cut to {LONGEST_NAME} characters."] if n_cut else []
    return list(distinct), notes


def printable_labels(column: pa.ChunkedArray) -> tuple[pa.ChunkedArray, int]:
    """The column with spaces for control characters, and the number of cells that had one."""
    others = column.filter(pc.invert(pc.ascii_is_printable(column)))  # only to save time
    n_changed = pc.sum(pc.match_substring_regex(others, _CONTROL_CHARACTER)).as_py()
    if not n_changed:
        return column, 0
    spaced = pc.replace_substring_regex(column, _CONTROL_CHARACTER, " ")
    return pc.utf8_trim_whitespace(spaced), n_changed


def _footer_rows(columns: list[pa.ChunkedArray], used: Ints) -> list[int]:
    """Totals and notes at the end: rows that start with a text that no other row starts with."""
    footer: list[int] = []
    if len(columns) == 1:  # In a list of words, the last is no note.
        start = columns[0].take(used[: limits.LINES_EXAMINED]).to_pylist()
        if 2 * sum(unit_of(cell) is None and not is_missing(cell) for cell in start) > len(start):
            return []
    for row in used[:0:-1][: limits.MOST_FOOTER_ROWS].tolist():
        first, *others = (column[row].as_py() for column in columns)
        is_total = re.fullmatch(_TOTAL, first) and all(
            unit_of(cell) is not None or is_missing(cell) for cell in others
        )
        is_note = not any(others) and unit_of(first) is None and not is_missing(first)
        is_note = is_note and not is_number(first.lstrip("<>≤≥ "))
        if not (is_total or is_note) or pc.sum(pc.equal(columns[0], first)).as_py() > 1:
            break
        footer.append(row)
    return footer
