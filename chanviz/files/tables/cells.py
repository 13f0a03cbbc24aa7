"""From the cells of a text or a sheet to typed columns, without blank rows and totals."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chanviz.files.notes import quoted
from chanviz.files.tables.column_types import Typing
from chanviz.files.tables.layout import Layout
from chanviz.files.tables.numbers import is_number, is_text
from chanviz.files.tables.reading import LINES_EXAMINED, MOST_FOOTER_ROWS, Reading, require_size
from chanviz.files.tables.text_columns import Column, stored_bytes
from chanviz.maths.arrays import Ints

LONGEST_NAME = 500

_TOTAL = re.compile(
    r"(?i)((grand )?totale?|sum|summe|gesamt|count|average|avg|mean|mittelwert|median"
    r"|min(imum)?|max(imum)?|sd|sem|st(an)?d(ard)?[ .]*(dev(iation)?)?|stdev|variance)[.:]?"
)
_CONTROL_CHARACTER = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"  # but not a tab or a line break


def typed_table(
    texts: list[Column],
    row_numbers: Ints,
    *,
    layout: Layout,
    reading: Reading,
    stored: Sequence[Column] = (),
) -> pa.Table:
    """From the trimmed cells below the header. `stored` has a sheet's true numbers among them."""
    filled = [pc.binary_length(column).to_numpy() > 0 for column in texts]
    kept = [at for at, name in enumerate(layout.names) if name or filled[at].any()]
    is_used = np.logical_or.reduce(filled)
    if not is_used.any():
        raise ValueError("the table has no rows below its header")
    is_used |= reading.keep_all
    footer = [] if reading.keep_all else _footer([texts[at] for at in kept], is_used.nonzero()[0])
    is_used[footer] = False
    row_numbers = row_numbers[is_used]
    reading.note(row_numbers[-1] - layout.n_above - len(row_numbers), "empty row(s)", "left out")
    starts = (quoted(texts[kept[0]][row].as_py()) for row in reversed(footer))
    reading.note(len(footer), "row(s) of totals or notes", "left out", examples=starts)
    require_size(len(row_numbers), len(kept))
    names = distinct_names(layout.names, reading)

    def named(columns: Sequence[Column]) -> dict[str, Column]:
        if not is_used.all():
            columns = [column.filter(is_used) for column in columns]
        return {names[at]: columns[at] for at in kept} if columns else {}

    return pa.table(Typing(reading).columns(named(texts), named(stored)))


def distinct_names(names: list[str], reading: Reading) -> list[str]:
    """Names that a link can hold, one line each."""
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
    reading.note(n_cut, "column name(s)", f"cut to {LONGEST_NAME} characters")
    return list(distinct)


def printable(table: pa.Table, reading: Reading) -> pa.Table:
    """The table with spaces in place of control characters."""
    n_changed = 0
    for at, column in enumerate(table.columns):
        if column.type != pa.string() or not _may_have_controls(column):
            continue
        if count := pc.sum(pc.match_substring_regex(column, _CONTROL_CHARACTER)).as_py():
            spaced = pc.replace_substring_regex(column, _CONTROL_CHARACTER, " ")
            table = table.set_column(at, table.field(at), pc.utf8_trim_whitespace(spaced))
            n_changed += count
    reading.note(n_changed, "cell(s)", "cleared of control characters")
    return table


def _may_have_controls(column: Column) -> bool:
    """In UTF-8, those beyond ASCII start with the byte C2."""
    return any(((b < 0x20) | (b == 0x7F) | (b == 0xC2)).any() for b in stored_bytes(column))


def _footer(columns: list[Column], used: Ints) -> list[int]:
    """Totals and notes at the end: rows that start with a text that no other row starts with."""
    footer: list[int] = []
    if len(columns) == 1:  # In a list of words, the last is no note.
        start = columns[0].take(used[:LINES_EXAMINED]).to_pylist()
        if 2 * sum(map(is_text, start)) > len(start):
            return []
    for row in used[:0:-1][:MOST_FOOTER_ROWS].tolist():
        first, *others = (column[row].as_py() for column in columns)
        is_total = _TOTAL.fullmatch(first) and not any(map(is_text, others))
        is_note = not any(others) and is_text(first) and not is_number(first.lstrip("<>≤≥ "))
        if not (is_total or is_note) or pc.sum(pc.equal(columns[0], first)).as_py() > 1:
            break
        footer.append(row)
    return footer
