"""The cells of a sheet of an xlsx, xls or ods workbook, through calamine."""

import io
import re
import zipfile
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import python_calamine as calamine

from chanviz.files.tables.cells import typed_table
from chanviz.files.tables.extents import ods_extent, xlsx_extent, xlsx_sheet
from chanviz.files.tables.layout import Row, find_layout
from chanviz.files.tables.numbers import is_missing, is_number
from chanviz.files.tables.reading import (
    LINES_EXAMINED,
    MOST_COLUMNS,
    MOST_ROWS,
    Reading,
    most_lines,
)
from chanviz.maths.reprs import counted

MOST_CELLS = 12_000_000  # about as many as fit in the unpacked size

_FEWEST_NUMBERS = 3  # in a column of a sheet that is no cover
# A formula whose result is empty text has the type "str".
_NO_RESULT = re.compile(
    rb'<c (?![^>]*t="str")[^>]*+><f[^>]*+(?:(?<=/)>|>[^<]*+</f>)(?:<v ?/>|<v></v>)?</c>'
)
_ZERO_RESULT = b"</f><v>0</v>"


class _Sheet(NamedTuple):
    rows: list[list[Any]]  # those that are not blank
    row_numbers: list[int]
    notes: list[str]

    def head(self, header: int | None = None) -> list[Row]:
        """The rows from which the layout is found, as a CSV file would spell them."""
        count = bisect_left(self.row_numbers, header or 0) + LINES_EXAMINED
        numbered = zip(self.row_numbers, self.rows[:count], strict=False)
        rows = (Row(number, list(map(_text, cells))) for number, cells in numbered)
        return [row for row in rows if any(row.cells)]


class Workbook:
    def __init__(self, content: bytes, parts: dict[str, bytes]) -> None:
        """`parts` are the unpacked files of an xlsx or ods workbook, and none for xls."""
        if parts and not {"xl/workbook.xml", "content.xml"} & set(map(str.lower, parts)):
            raise ValueError("the file is an archive, but not an xlsx or ods workbook")
        if b"fullCalcOnLoad" in parts.get("xl/workbook.xml", b""):
            parts = {name: _without_stand_in_results(part) for name, part in parts.items()}
        self._parts, self._is_ods = parts, "content.xml" in parts
        with _explained_failures():
            if self._is_ods:
                _require_extent(*ods_extent(parts))
            self._book = calamine.load_workbook(io.BytesIO(_repacked(parts) if parts else content))
        self.names = self._book.sheet_names

    def table(self, index: int | None, reading: Reading) -> pa.Table:
        index, sheet = self._default() if index is None else (index, self._sheet(index))
        reading.sheet, reading.separator = index, None
        try:
            return _table(sheet, reading)
        except ValueError as error:
            where = f"on the sheet '{self.names[index]}', " if len(self.names) > 1 else ""
            message = ". ".join([f"{where}{error}", *(note.rstrip(".") for note in sheet.notes)])
            raise ValueError(message) from None

    def _default(self) -> tuple[int, _Sheet]:
        """The first visible sheet with a column of numbers, or else the fullest."""
        candidates = []
        for index, about in enumerate(self._book.sheets_metadata):
            if about.visible == calamine.SheetVisibleEnum.Visible:
                sheet = self._sheet(index)
                fullness = _fullness([row.cells for row in sheet.head()])
                if fullness[0] >= _FEWEST_NUMBERS:
                    return index, sheet
                candidates.append((fullness, index, sheet))
                candidates = [max(candidates, key=lambda candidate: candidate[0])]
        return candidates[0][1:] if candidates else (0, self._sheet(0))

    def _sheet(self, index: int) -> _Sheet:
        """Errors are blank, and cells merged downwards are repeated."""
        is_ods, found = self._is_ods, Reading()
        with _explained_failures():
            if self._book.sheets_metadata[index].typ != calamine.SheetTypeEnum.WorkSheet:
                return _Sheet([], [], [])
            if self._parts and not is_ods:
                xml = xlsx_sheet(self._parts, self.names[index])
                _require_extent(*xlsx_extent(xml))
                _note_blank_cells(xml, found)
            sheet = self._book.get_sheet_by_index(index, load_merged_cells=not is_ods)
            _require_extent(sheet.height, sheet.width)
            rows = sheet.to_python()
        used = [at for at, row in enumerate(rows) if row.count("") < len(row)]
        above, before = sheet.start or (0, 0)
        n_repeated = 0
        for (top, left), (bottom, right) in [] if is_ods else sheet.merged_cell_ranges:
            if left == right and 0 <= left - before < sheet.width and top >= above:
                merged = rows[top - above : bottom - above + 1]
                for row in merged[1:]:
                    row[left - before] = merged[0][left - before]
                    n_repeated += 1
        found.note(n_repeated, "merged cell(s)", "given the value above")
        return _Sheet([rows[at] for at in used], [above + at + 1 for at in used], found.notes)


def _repacked(parts: dict[str, bytes]) -> bytes:
    """calamine unpacks past a declared size, so it is given only what has been checked."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return file.getvalue()


def _without_stand_in_results(xml: bytes) -> bytes:
    """XlsxWriter saves 0 for every formula, and asks the spreadsheet program to calculate them."""
    if xml.count(b"</f>") != xml.count(_ZERO_RESULT):
        return xml
    return xml.replace(_ZERO_RESULT, b"</f>")


def _note_blank_cells(xml: bytes, reading: Reading) -> None:
    if b"<f" in xml and (count := len(_NO_RESULT.findall(xml))):
        reading.notes.append(
            f"No result is saved for {counted(count, 'formula')}, so the value is missing. "
            "Open the workbook in a spreadsheet program and save it again."
        )
    reading.note(xml.count(b' t="e"'), "cell(s) with a spreadsheet error", "read as missing")


def _table(sheet: _Sheet, reading: Reading) -> pa.Table:
    head = sheet.head(reading.header)
    if not head:
        raise ValueError("the sheet is empty")
    layout = find_layout(head, reading)
    reading.notes += sheet.notes
    start = bisect_left(sheet.row_numbers, layout.n_above + 1)
    body, row_numbers = sheet.rows[start:], np.array(sheet.row_numbers[start:], dtype=int)
    pairs = [_split_column([row[at] for row in body]) for at in range(len(head[0].cells))]
    texts, stored = map(list, zip(*pairs, strict=True))
    return typed_table(texts, row_numbers, layout=layout, reading=reading, stored=stored)


def _split_column(cells: Sequence[Any]) -> tuple[pa.ChunkedArray, pa.ChunkedArray]:
    """Every cell as a string, and the values of those that the sheet stores as numbers."""
    kinds = set(map(type, cells))
    if kinds <= {str}:
        texts, numbers = pa.array(cells, pa.string()), pa.nulls(len(cells), pa.float64())
    elif kinds == {float}:
        numbers = pa.array(cells, pa.float64())
        texts = numbers.cast(pa.string())
    else:
        numbers = pa.array([float(c) if type(c) in (float, int) else None for c in cells], "double")
        others = pa.array([None if type(c) in (float, int) else _text(c) for c in cells], "string")
        texts = pc.coalesce(others, numbers.cast(pa.string()))
    return pa.chunked_array([pc.utf8_trim_whitespace(texts)]), pa.chunked_array([numbers])


def _text(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()


def _fullness(rows: list[list[str]]) -> tuple[int, int]:
    """The most numbers in a column that is mainly numbers, and the count of filled cells."""
    most, n_filled = 0, 0
    for column in zip(*rows, strict=True):
        tally = Counter(is_number(cell) for cell in column if not is_missing(cell))
        most = max(most, tally[True] if tally[True] >= tally[False] else 0)
        n_filled += tally.total()
        if most >= _FEWEST_NUMBERS:
            break
    return most, n_filled


def _require_extent(n_rows: int, n_columns: int) -> None:
    for is_past, limit in (
        (n_rows > most_lines(), f"{MOST_ROWS:,} rows"),
        (n_columns > MOST_COLUMNS, f"{MOST_COLUMNS:,} columns"),
        (n_rows * n_columns > MOST_CELLS, f"{MOST_CELLS:,} cells"),
    ):
        if is_past:
            raise ValueError(
                f"the sheet spans {n_rows:,} rows and {n_columns:,} columns, more than the limit "
                f"of {limit}; if its table is smaller, delete the stray cells far from it"
            )


@contextmanager
def _explained_failures() -> Iterator[None]:
    try:
        yield
    except calamine.PasswordError:
        raise ValueError("the workbook is protected by a password; save it without one") from None
    except (calamine.CalamineError, ElementTree.ParseError, LookupError, StopIteration, OSError):
        raise ValueError(
            "the file is damaged, protected by a password, or not an xlsx, xls or ods workbook"
        ) from None
