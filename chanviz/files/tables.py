"""Tables from delimited text and workbooks, as people save or paste them."""

import csv
import io
import re
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
from bs4.dammit import UnicodeDammit

from chanviz.files import layout as limits
from chanviz.files.layout import Layout, find_layout, find_sheet_layout
from chanviz.files.numbers import is_missing, is_number, typed_columns
from chanviz.files.source import Source, read_bytes
from chanviz.maths.arrays import Ints

if TYPE_CHECKING:
    import pandas as pd

_TOTAL = (
    r"(?i)((grand )?totale?|sum|summe|gesamt|count|average|avg|mean|mittelwert|median"
    r"|min(imum)?|max(imum)?|sd|sem|st(an)?d(ard)?[ .]*(dev(iation)?)?|stdev|variance)[.:]?"
)
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FILLED_ROW = rb'(?:[\s,;|]*+(?:"[^"]*+"|[^\n"]++)++)'
_BYTES_WORTH_THREADS = 1 << 20


def read_table(
    source: Source,
    sheet: int | str | None = None,
    *,
    separator: str | None = None,
    header: int | None = None,
    decimal: str | None = None,
) -> "pd.DataFrame":
    """A CSV, TSV, xlsx, xls or ods file, with float columns for numbers and strings for the rest.

    Titles, blank rows, a row of units, and totals or notes at the end are skipped. Missing values
    become NaN. `attrs["notes"]` tells of each guess that affects the data rows. A number that could
    be read in two ways raises a ValueError that names the cause.

    `sheet` is an index or a name; by default, empty and cover sheets are passed over.
    `attrs["sheets"]` lists a workbook's sheets (none for text) and `attrs["sheet"]` is the index
    of the one read.
    """
    content = read_bytes(source)
    if content.startswith(_WORKBOOK_SIGNATURES):
        return _read_sheet(content, sheet)
    if sheet not in (None, 0):
        raise ValueError(f"sheet must be left out, as the file is not a workbook; got {sheet!r}")
    text = _decoded(content)
    encoded = text.encode()
    _require_few_lines(encoded)
    try:
        layout = find_layout(text)
        columns = _read_cells(encoded, layout).columns
    except (csv.Error, pa.ArrowInvalid) as error:
        raise ValueError(f"the table cannot be read; check its quotation marks ({error})") from None
    if not text.isascii() or any(blank in text for blank in set(' \t"') - {layout.separator}):
        columns = [pc.utf8_trim_whitespace(column) for column in columns]
    table = _table(columns, layout)
    table.attrs.update(sheets=[], sheet=0, separator=separator, header=header, decimal=decimal)
    return table


def sheet_names(source: Source) -> list[str]:
    """A workbook's sheets, even if the default one cannot be read as a table; none for text."""
    content = read_bytes(source)
    if not content.startswith(_WORKBOOK_SIGNATURES):
        return []
    from chanviz.files.workbooks import Workbook

    return Workbook(content).names


def _read_sheet(content: bytes, sheet: int | str | None) -> "pd.DataFrame":
    from chanviz.files.workbooks import Workbook, head, split_column

    book = Workbook(content)
    index, rows = book.chosen(sheet)
    try:
        layout = find_sheet_layout(head(rows))
        body = rows[layout.first_line :]
        pairs = [split_column([row[at] for row in body]) for at in range(len(layout.names))]
        table = _table([texts for texts, _ in pairs], layout, [numbers for _, numbers in pairs])
    except ValueError as error:
        if len(book.names) == 1:
            raise
        raise ValueError(f"on the sheet '{book.names[index]}', {error}") from None
    table.attrs.update(sheets=book.names, sheet=index)
    return table


def _table(
    columns: list[pa.ChunkedArray], layout: Layout, stored: list[pa.ChunkedArray] | None = None
) -> "pd.DataFrame":
    """From the trimmed cells below the header. `stored` has a sheet's true numbers among them."""
    filled = [pc.binary_length(column).to_numpy() > 0 for column in columns]
    kept = [at for at, name in enumerate(layout.names) if name or filled[at].any()]
    row_is_used = sum(filled[1:], start=filled[0])
    footer = _footer_rows([columns[at] for at in kept], np.flatnonzero(row_is_used))
    row_is_used[footer] = False
    if not row_is_used.any():
        raise ValueError("the table has no rows below its header")
    if row_is_used.sum() > limits.MOST_ROWS:
        raise _too_many_rows()
    names = _unique(layout.names)

    def named(arrays: list[pa.ChunkedArray]) -> dict[str, pa.ChunkedArray]:
        return {
            names[at]: arrays[at] if row_is_used.all() else arrays[at].filter(row_is_used)
            for at in kept
        }

    typed = typed_columns(named(columns), layout.separator, named(stored) if stored else {})
    table = pa.table(typed).to_pandas(use_threads=False)
    table.attrs["notes"] = list(layout.guesses)
    if footer:
        table.attrs["notes"].append(
            f"Summaries or notes at the end were left out: {len(footer)} of the rows."
        )
    return table


def _require_few_lines(text: bytes) -> None:
    """Blank lines, and line breaks within quotes, do not count."""
    most = limits.most_lines()
    n_breaks = np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    if n_breaks > most and re.match(b"%s{%d}+" % (_FILLED_ROW, most), text):
        raise _too_many_rows()


def _too_many_rows() -> ValueError:
    return ValueError(f"the table has more than the limit of {limits.MOST_ROWS:,} rows")


def _decoded(content: bytes) -> str:
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if not text or "\0" in text:
        raise ValueError(
            "the file holds NUL bytes, so it is not text; a table must be CSV, TSV or a workbook"
        )
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _read_cells(text: bytes, layout: Layout) -> pa.Table:
    """Every cell as a string."""
    content = b"".join(text.split(b"\n", layout.first_line)[layout.first_line :])
    keys = [str(index) for index in range(len(layout.names))]
    # Arrow is fast, but takes neither rows of uneven length nor a space before a quote, and
    # lets an unclosed quote swallow the rest of the file.
    if b'"' not in content or (content.count(b'"') % 2 == 0 and b' "' not in content):
        try:
            return arrow_csv.read_csv(
                pa.py_buffer(content),
                arrow_csv.ReadOptions(
                    column_names=keys, use_threads=len(content) > _BYTES_WORTH_THREADS
                ),
                arrow_csv.ParseOptions(
                    delimiter=layout.separator, newlines_in_values=b'"' in content
                ),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
            )
        except pa.ArrowInvalid:
            pass
    columns = _evened_columns(content.decode(), layout)
    return pa.table([pa.array(column, pa.string()) for column in columns], names=keys)


def _evened_columns(body: str, layout: Layout) -> list[list[str]]:
    """Short rows are padded with missing values; a row with extra values is an error."""
    width = len(layout.names)
    columns: list[list[str]] = [[] for _ in range(width)]
    reader = csv.reader(io.StringIO(body), delimiter=layout.separator, skipinitialspace=True)
    line = layout.first_line + 1
    for cells in filter(any, reader):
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
    for row in used[:0:-1][: limits.MOST_FOOTER_ROWS].tolist():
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
