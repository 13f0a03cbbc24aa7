"""Tables from delimited text, as spreadsheets save it."""

import csv
import io
import re
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
from bs4.dammit import UnicodeDammit

from chanviz.files.layout import Layout, find_layout
from chanviz.files.numbers import is_missing, is_number, typed_columns
from chanviz.files.source import Source, read_bytes
from chanviz.maths.arrays import Ints

if TYPE_CHECKING:
    import pandas as pd

MOST_ROWS = 1_000_000

_MOST_FOOTER_ROWS = 10
_TOTAL = (
    r"(?i)((grand )?totale?|sum|summe|gesamt|count|average|avg|mean|mittelwert|median"
    r"|min(imum)?|max(imum)?|sd|sem|st(an)?d(ard)?[ .]*(dev(iation)?)?|stdev|variance)[.:]?"
)
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(source: Source) -> "pd.DataFrame":
    """A CSV or TSV file, with float columns for numbers and string columns for anything else.

    Titles, blank rows, a row of units, and totals or notes at the end are skipped. Missing values
    become NaN. `attrs["notes"]` tells of each guess that affects the data rows. A number that could
    be read in two ways raises a ValueError that names the cause.
    """
    text = _decoded(read_bytes(source))
    try:
        layout = find_layout(text)
        cells = _read_cells(text, layout)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise ValueError(f"the table cannot be read; check its quotation marks ({error})") from None

    columns = cells.columns
    if not text.isascii() or any(blank in text for blank in set(' \t"') - {layout.separator}):
        columns = [pc.utf8_trim_whitespace(column) for column in columns]
    filled = [pc.binary_length(column).to_numpy() > 0 for column in columns]
    row_is_used = sum(filled[1:], start=filled[0])
    footer = _footer_rows(columns, np.flatnonzero(row_is_used))
    row_is_used[footer] = False
    if not row_is_used.any():
        raise ValueError("the table has no rows below its header")
    if row_is_used.sum() > MOST_ROWS:
        raise ValueError(f"the table has more than the limit of {MOST_ROWS:,} rows")
    named = {
        name: column if row_is_used.all() else column.filter(row_is_used)
        for name, given, column, used in zip(
            _unique(layout.names), layout.names, columns, filled, strict=True
        )
        if given or used.any()
    }
    table = pa.table(typed_columns(named, layout.separator)).to_pandas()
    table.attrs["notes"] = list(layout.guesses)
    if footer:
        table.attrs["notes"].append(
            f"Summaries or notes at the end were left out: {len(footer)} of the rows."
        )
    return table


def _decoded(content: bytes) -> str:
    if content.startswith(_WORKBOOK_SIGNATURES):
        raise ValueError("the file is a workbook or an archive; save the sheet as CSV")
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if not text or "\0" in text:
        raise ValueError("the file holds NUL bytes, so it is not text; a table must be CSV or TSV")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _read_cells(text: str, layout: Layout) -> pa.Table:
    """Every cell as a string."""
    body = "".join(text.split("\n", layout.first_line)[layout.first_line :])
    keys = [str(index) for index in range(len(layout.names))]
    content = body.encode()
    # Arrow is fast, but takes neither rows of uneven length nor a space before a quote, and
    # lets an unclosed quote swallow the rest of the file.
    if b'"' not in content or (content.count(b'"') % 2 == 0 and b' "' not in content):
        try:
            return arrow_csv.read_csv(
                pa.py_buffer(content),
                arrow_csv.ReadOptions(column_names=keys),
                arrow_csv.ParseOptions(
                    delimiter=layout.separator, newlines_in_values=b'"' in content
                ),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
            )
        except pa.ArrowInvalid:
            pass
    columns = _evened_columns(body, layout)
    return pa.table([pa.array(column, pa.string()) for column in columns], names=keys)


def _evened_columns(body: str, layout: Layout) -> list[list[str]]:
    """Short rows are padded with missing values; a row with extra values is an error."""
    width = len(layout.names)
    columns: list[list[str]] = [[] for _ in range(width)]
    reader = csv.reader(io.StringIO(body), delimiter=layout.separator, skipinitialspace=True)
    line = layout.first_line + 1
    for cells in islice(filter(any, reader), MOST_ROWS + 1):
        if any(cell.strip() for cell in cells[width:]):
            raise ValueError(
                f"line {layout.first_line + reader.line_num} has {len(cells)} values but the table "
                f"has {width} columns; put quotation marks around a value that contains "
                f"{layout.separator!r}"
            )
        if len(cells) <= width and cells[-1].endswith("\n") and body.endswith(cells[-1]):
            raise ValueError(f"a quotation mark on or after line {line} is never closed")
        for column, cell in zip(columns, cells + [""] * width, strict=False):
            column.append(cell)
        line = layout.first_line + reader.line_num + 1
    return columns


def _footer_rows(columns: list[pa.ChunkedArray], used: Ints) -> list[int]:
    """Totals and notes at the end: rows that start with a text that no other row starts with."""
    footer = []
    for row in used[:0:-1][:_MOST_FOOTER_ROWS].tolist():
        first, *others = (column[row].as_py() for column in columns)
        is_total = re.fullmatch(_TOTAL, first) and all(is_number(c) or not c for c in others)
        is_note = not any(others) and not is_number(first) and not is_missing(first)
        if not (is_total or is_note) or pc.sum(pc.equal(columns[0], first)).as_py() > 1:
            break
        footer.append(row)
    return footer


def _unique(names: list[str]) -> list[str]:
    unique: dict[str, None] = {}
    for position, given in enumerate(names, start=1):
        name = " ".join(given.split()) or f"column {position}"
        while name in unique:
            name = f"{name} ({position})"
        unique[name] = None
    return list(unique)
