"""The cells of a sheet of an xlsx, xls or ods workbook, through calamine."""

import io
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from xml.etree import ElementTree

import pyarrow as pa
import pyarrow.compute as pc
import python_calamine as calamine

from chanviz.files import layout, source
from chanviz.files.extents import ods_extent, xlsx_extent
from chanviz.files.numbers import is_missing, is_number
from chanviz.maths.arrays import require_whole

MOST_CELLS = 12_000_000  # about as many as fit in the unpacked size

_FEWEST_NUMBERS = 3  # in a column of a sheet that is no cover

Rows = list[list[Any]]


class Workbook:
    def __init__(self, content: bytes) -> None:
        self._parts: dict[str, bytes] = {}
        if content.startswith(b"PK"):
            self._parts = source.unpack_zip(content, source.MOST_UNPACKED_MEGABYTES)
            if not {"xl/workbook.xml", "content.xml"} & set(map(str.lower, self._parts)):
                raise ValueError("the file is an archive, but not an xlsx or ods workbook")
        with _explained_failures():
            if "content.xml" in self._parts:
                _require_extent(*ods_extent(self._parts))
            self._book = calamine.load_workbook(self._repacked() or io.BytesIO(content))
        self.names = self._book.sheet_names

    def _repacked(self) -> io.BytesIO | None:
        """calamine unpacks past a declared size, so it is given only what has been checked."""
        if not self._parts:
            return None
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            for name, part in self._parts.items():
                archive.writestr(name, part)
        file.seek(0)
        return file

    def chosen(self, sheet: int | str | None) -> tuple[int, Rows]:
        """By default the first visible sheet with a column of numbers, or else the fullest."""
        if isinstance(sheet, str):
            if sheet not in self.names:
                raise ValueError(f"sheet must be an index or one of {self.names}; got {sheet!r}")
            sheet = self.names.index(sheet)
        if sheet is not None:
            require_whole("sheet", sheet, 0)
            if sheet >= len(self.names):
                raise ValueError(
                    f"sheet must be below {len(self.names)}, the number of sheets; got {sheet}"
                )
            return int(sheet), self._rows(sheet)
        best: tuple[tuple[int, int], int, Rows] = ((0, 0), 0, [])
        for index, about in enumerate(self._book.sheets_metadata):
            if about.visible == calamine.SheetVisibleEnum.Visible:
                rows = self._rows(index)
                fullness = _fullness(head(rows))
                if fullness[0] >= _FEWEST_NUMBERS:
                    return index, rows
                if fullness > best[0]:
                    best = fullness, index, rows
        return best[1:]

    def _rows(self, index: int) -> Rows:
        """Those that are not blank. Errors are blank, and cells merged downwards are repeated."""
        if self._book.sheets_metadata[index].typ != calamine.SheetTypeEnum.WorkSheet:
            return []
        is_ods = "content.xml" in self._parts
        with _explained_failures():
            if self._parts and not is_ods:
                _require_extent(*xlsx_extent(self._parts, self.names[index]))
            sheet = self._book.get_sheet_by_index(int(index), load_merged_cells=not is_ods)
            _require_extent(sheet.height, sheet.width)
            rows = sheet.to_python()
        is_used = [row.count("") < len(row) for row in rows]
        if sheet.start and not is_ods:
            above, before = sheet.start
            for (top, left), (bottom, right) in sheet.merged_cell_ranges:
                if left == right and 0 <= left - before < sheet.width and top >= above:
                    merged = rows[top - above : bottom - above + 1]
                    for row in merged[1:]:
                        row[left - before] = merged[0][left - before]
        return [row for row, used in zip(rows, is_used, strict=True) if used]


def head(rows: Rows) -> list[list[str]]:
    """The rows from which the layout is found, as a CSV file would spell them."""
    return [[_text(cell) for cell in row] for row in rows[: layout.LINES_EXAMINED]]


def split_column(cells: Sequence[Any]) -> tuple[pa.ChunkedArray, pa.ChunkedArray]:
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
        (n_rows > layout.most_lines(), f"{layout.MOST_ROWS:,} rows"),
        (n_columns > layout.MOST_COLUMNS, f"{layout.MOST_COLUMNS:,} columns"),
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
