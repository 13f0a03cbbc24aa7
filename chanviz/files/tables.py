"""Delimited text as spreadsheets save it: finding the separator, the header and the rows."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
from bs4.dammit import UnicodeDammit

from chanviz.files.numbers import is_number, typed_columns
from chanviz.files.source import Source, read_bytes

MOST_ROWS = 1_000_000
MOST_COLUMNS = 2_000

_SEPARATORS = "\t;,|"  # On a tie the earlier wins: commas also occur inside numbers.
_LINES_EXAMINED = 200
_CHARACTERS_EXAMINED = 1 << 20
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class _Layout:
    separator: str
    names: list[str]  # empty where the header has no name
    first_line: int  # of the data, counted from 0


def read_table(source: Source) -> pd.DataFrame:
    """A CSV or TSV file, with float columns for numbers and string columns for anything else.

    Titles above the header and blank rows are skipped, and missing values become NaN. A file
    that could be read in two ways raises a ValueError that names the cause.
    """
    text = _decoded(read_bytes(source))
    try:
        layout = _find_layout(text)
        cells = _read_cells(text, layout)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise ValueError(f"the table cannot be read; check its quotation marks ({error})") from None

    columns = [pc.utf8_trim_whitespace(column) for column in cells.columns]
    filled = [pc.not_equal(column, "").to_numpy() for column in columns]
    row_is_used = sum(filled[1:], start=filled[0])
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
    return pa.table(typed_columns(named, layout.separator)).to_pandas()


def _decoded(content: bytes) -> str:
    if content.startswith(_WORKBOOK_SIGNATURES):
        raise ValueError("the file is a workbook or an archive; save the sheet as CSV")
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if not text or "\0" in text:
        raise ValueError("the file is not text; a table must be CSV or TSV")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _find_layout(text: str) -> _Layout:
    lines = list(islice(io.StringIO(text[:_CHARACTERS_EXAMINED]), _LINES_EXAMINED))
    is_hint = bool(re.fullmatch(r"sep=[\t;,| ]\s*", lines[0]))  # Excel's own first line
    readings = {
        separator: _rows_by_line(lines, separator, skip=int(is_hint))
        for separator in (lines[0][4] if is_hint else _SEPARATORS)
    }
    separator = max(readings, key=lambda each: _regularity(readings[each]))
    if not readings[separator]:
        raise ValueError("the table has no rows")
    if _regularity(readings[separator]) == 0:
        raise ValueError(
            "the table needs two or more columns, separated by commas, semicolons or tabs"
        )

    rows = readings[separator]
    lengths = [_filled(cells) for _, _, cells in rows]
    usual = _usual(lengths)
    # A title or note is shorter than the rows below it. A header may leave one cell empty.
    start = next(index for index, n in enumerate(lengths) if n >= min(usual, max(2, usual - 1)))
    while _is_note_above_header(rows[start : start + 2], usual):
        start += 1
    line, next_line, header = rows[start]
    if len(header) > MOST_COLUMNS:
        raise ValueError(f"the table has more than the limit of {MOST_COLUMNS:,} columns")
    if _is_data(header, [cells for _, _, cells in rows[start + 1 :]]):
        return _Layout(separator, [""] * _usual([len(cells) for _, _, cells in rows[start:]]), line)
    if len(header) + 1 == usual == min(lengths[start + 1 :], default=0) and _has_row_names(rows):
        header = ["", *header]
    return _Layout(separator, header, next_line)


_Row = tuple[int, int, list[str]]  # its first line, the line after it, its cells


def _rows_by_line(lines: list[str], separator: str, skip: int) -> list[_Row]:
    reader = csv.reader(lines[skip:], delimiter=separator, skipinitialspace=True)
    rows, line = [], skip
    for cells in reader:
        stripped = [cell.strip() for cell in cells]
        if any(stripped):
            rows.append((line, skip + reader.line_num, stripped))
        line = skip + reader.line_num
    return rows


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _usual(lengths: list[int]) -> int:
    """The commonest length above 1, the longer on a tie."""
    tally = Counter(length for length in lengths if length > 1)
    return max(tally, key=lambda length: (tally[length], length), default=1)


def _regularity(rows: list[_Row]) -> int:
    lengths = [len(cells) for _, _, cells in rows]
    usual = _usual(lengths)
    return lengths.count(usual) if usual > 1 else 0


def _is_note_above_header(pair: list[_Row], usual: int) -> bool:
    if len(pair) < 2:
        return False
    upper, lower = pair[0][2], pair[1][2]
    return _filled(upper) < usual <= _filled(lower) and not any(map(is_number, lower))


def _is_data(first: list[str], below: list[list[str]]) -> bool:
    """Whether the first row has numbers wherever the rows below do, so that it is no header."""
    numeric = {index for cells in below for index, cell in enumerate(cells) if is_number(cell)}
    above = [cell for index, cell in enumerate(first) if index in numeric and cell]
    if not above or not all(map(is_number, above)):
        return False
    # Rising years, or 0, 1, 2, ..., are names.
    whole = [int(cell) for cell in above if re.fullmatch(r"[0-9]{1,4}", cell)]
    if len(whole) == len(above) > 1 and whole == sorted(set(whole)):
        are_years = whole[0] >= 1800 and whole[-1] <= 2200
        return not (are_years or whole == list(range(len(first))))
    return True


def _has_row_names(rows: list[_Row]) -> bool:
    """R numbers the rows in a first column that has no header cell."""
    return [cells[0] for _, _, cells in rows[1:]] == [str(n) for n in range(1, len(rows))]


def _read_cells(text: str, layout: _Layout) -> pa.Table:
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


def _evened_columns(body: str, layout: _Layout) -> list[list[str]]:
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


def _unique(names: list[str]) -> list[str]:
    unique: dict[str, None] = {}
    for position, given in enumerate(names, start=1):
        name = " ".join(given.split()) or f"column {position}"
        while name in unique:
            name = f"{name} ({position})"
        unique[name] = None
    return list(unique)
