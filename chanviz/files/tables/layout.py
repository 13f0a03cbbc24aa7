"""Which row of a text or a sheet is the header, and where the data begins."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import filterfalse, islice, pairwise, takewhile, zip_longest
from statistics import fmean, mode, pstdev
from typing import NamedTuple

from chanviz.files.notes import quoted
from chanviz.files.tables.numbers import is_missing, is_number, unit_of
from chanviz.files.tables.reading import MOST_COLUMNS, Reading, require_size

_MOST_HEADER_ROWS = 4
_ROWS_FOR_TYPES = 20
_LEAST_SERIES = 3
_FAR = 4  # standard deviations
_NO_WORD = re.compile(r"[<>≤≥].*|\W*\d[\W\d]*")  # a bound, a range or a date
_DASHES = re.compile(r"[-–—=:]+")


class Row(NamedTuple):
    number: int  # counted from 1, as a spreadsheet would
    cells: list[str]
    is_comment: bool = False


class Layout(NamedTuple):
    names: list[str]  # empty where the header has no name
    n_above: int  # rows above the data


def usual_length(lengths: Iterable[int]) -> int:
    """The commonest length above 1, the longer on a tie."""
    tally = Counter(lengths)
    return max(tally.keys() - {0, 1}, key=lambda length: (tally[length], length), default=1)


def find_layout(rows: list[Row], reading: Reading) -> Layout:
    """From the first rows that are not blank. It settles `reading.header`."""
    header = reading.header
    if not rows:
        raise ValueError("the table has no rows")
    if header and header not in (row.number for row in rows):
        raise ValueError(f"row {header} is empty or past the end; choose another header row")
    head = _Head(
        [row for row in rows if row.number >= header] if header else rows, reading.separator
    )
    if header is None:
        start, has_header = head.start()
    elif header:
        start, has_header = 0, True
    elif reading.keep_all:
        start, has_header = next((at for at, r in enumerate(rows) if not r.is_comment), 0), False
    else:
        start, has_header = head.first_without_header(), False

    first = head.rows[start]
    reading.header = first.number if has_header else 0
    reading.note(rows.index(first), "row(s) above the table", "left out")
    if not has_header:
        if header is None:
            reading.notes.append("The first row was read as data, not as column names.")
        n_above = 0 if reading.keep_all and not start else first.number - 1
        return Layout([""] * max(len(first.cells), head.width), n_above)
    names = head.aligned(start)
    if header is None and any(map(is_number, names)):
        reading.notes.append("The numbers in the first row were read as column names.")
    n_extra = 0 if reading.keep_all else head.count_extra_headers(start)
    extra = (quoted(", ".join(filter(None, row.cells))) for row in head.rows[start + 1 :][:n_extra])
    action = "read as units or descriptions and left out"
    reading.note(n_extra, "row(s) below the header", action, examples=extra)
    return Layout(names, head.rows[start + n_extra].number)


class _Head:
    """A table's first rows, judged by what they hold in its columns of numbers.

    The header is the nearest row of words above the first full row of numbers.
    """

    def __init__(self, rows: list[Row], separator: str | None) -> None:
        self.rows, self.separator = rows, separator
        plain = [row.cells for row in rows if not row.is_comment] or [rows[0].cells]
        self.width = usual_length(map(len, plain))
        require_size(0, self.width)
        n_filled = list(map(_filled, plain))
        self.usual_filled = usual_length(n_filled)
        if separator is None and 2 * sum(n > 1 for n in n_filled) < len(plain):
            self.usual_filled = 1  # a sheet with one column, below a wider title
        self.units = _units_of_number_columns(plain)
        self.first_numbers = next((at for at in range(len(rows)) if self._is_numbers(at)), None)

    def start(self) -> tuple[int, bool]:
        """The index of the table's first row, and whether that row is a header."""
        if self.first_numbers is None:
            return self._start_of_words()
        candidates = [self._header_of(run) for run in self._runs_of_words()]
        headers = [at for at in candidates if self._can_be_header(at)]
        distinct = [at for at in headers if _are_distinct(self.rows[at].cells)]
        if headers:
            return (distinct[-1] if distinct else headers[0]), True
        start = self.first_without_header()
        return start, self._has_numbers_as_names(start)

    def first_without_header(self) -> int:
        """The first row below the titles and comments."""
        start = self._start_of_words()[0] if self.first_numbers is None else self.first_numbers
        while start and not self.rows[start - 1].is_comment and self._fits(start - 1):
            start -= 1
        return start

    def aligned(self, at: int) -> list[str]:
        """A header's cells, each above its column. R writes none above the row names."""
        cells = self.rows[at].cells
        if len(cells) + 1 != self.width:
            return cells
        below = [row.cells for row in self.rows[at + 1 :] if not row.is_comment]
        if not below or any(len(row) != self.width for row in below):
            return cells
        firsts = [row[0] for row in below]
        if not any(row[-1] for row in below) or not _are_distinct(firsts):
            return cells
        if self.separator == "comma" and any(map(is_number, firsts)):  # 1,5 may be one number
            has_row_names = firsts == [str(n + 1) for n in range(len(firsts))]
        else:
            has_row_names = all(first.isdigit() or not is_number(first) for first in firsts)
        return ["", *cells] if has_row_names else cells

    def count_extra_headers(self, header: int) -> int:
        """Rows of units, questions or dashes between the header and the data."""
        below = range(header + 1, len(self.rows) - 1)
        extra = list(takewhile(lambda at: self._is_words(at) or self._is_dashes(at), below))
        if len(extra) >= _MOST_HEADER_ROWS:
            return 0
        words = [at for at in extra if not self._is_dashes(at)]
        n_words = sum(len(self._in_number_columns(at)) for at in words)
        if any(self._labels_recur(at, extra[-1] + 1) for at in words):
            return 0
        if n_words <= 1 and any(map(self._labels, words)):  # such as "Ann, absent"
            return 0
        return len(extra)

    def _start_of_words(self) -> tuple[int, bool]:
        """Without numbers to go by, the first full row is the header, unless its cells recur."""
        full = (
            at
            for at, row in enumerate(self.rows)
            if not row.is_comment and _filled(row.cells) >= self.usual_filled - self._has_corner(at)
        )
        start = next(full, 0)
        later = {each for row in self.rows[start + 1 :] for each in enumerate(row.cells)}
        return start, not later.issuperset(enumerate(self.rows[start].cells))

    def _runs_of_words(self) -> list[list[int]]:
        runs: list[list[int]] = []
        for at, row in enumerate(self.rows[: self.first_numbers]):
            if self.separator == "space" and len(self.aligned(at)) != self.width:
                runs = []  # prose
            elif self._is_words(at) and (not row.is_comment or self._ends_comments(at)):
                if runs and self.rows[runs[-1][-1]].number + 1 == row.number:
                    runs[-1].append(at)
                else:
                    runs.append([at])
        return runs

    def _ends_comments(self, at: int) -> bool:
        """NumPy writes its header as the last comment."""
        below = self.rows[at + 1]
        is_as_wide = len(self.rows[at].cells) == self.width
        return is_as_wide and not below.is_comment and not self._is_words(at + 1)

    def _header_of(self, run: list[int]) -> int:
        """Its first full row; but in a narrow table, titles and settings are full rows too."""
        last, n_full = run[-1], sum(_filled(self.rows[at].cells) >= self.usual_filled for at in run)
        are_names = all(cell[:1].isalpha() for cell in self.rows[last].cells if cell)
        is_narrow = self.usual_filled <= 2 and self.usual_filled < n_full <= _MOST_HEADER_ROWS
        if is_narrow and are_names and not self._labels_recur(last, last + 1):
            return last

        def fullness(at: int) -> tuple[bool, int]:
            return not any(self.rows[at].cells[self.width :]), _filled(self.rows[at].cells)

        return max(run, key=fullness)

    def _can_be_header(self, at: int) -> bool:
        """A title is shorter than the rows. Directly above data, two words are a header still."""
        cells = self.aligned(at)
        if _filled(cells) >= self.usual_filled - (len(cells) >= self.width):
            return True
        is_above_data = not self._is_words(at + 1) and not self._has_numbers_as_names(at + 1)
        return _filled(cells) > 1 and self._fits(at + 1) and is_above_data

    def _has_numbers_as_names(self, at: int) -> bool:
        """Rising whole numbers are names if years or positions, or a scale beside a new word."""
        above = [cell for _, cell in self._in_number_columns(at)]
        others = [
            cell for index, cell in self._in_number_columns(at) if not self._is_value(index, cell)
        ]
        if others:  # such as "id, x, 2019", but not "<0.01, 2.5"
            return len(others) == len(above) or not all(cell[0] in "<>≤≥" for cell in others)
        cells = self.rows[at].cells
        whole = [int(cell) for cell in above if re.fullmatch(r"[0-9]{1,6}", cell)]
        if len(whole) < len(above) or whole != sorted(set(whole)) or _has_marker(cells):
            return False
        if cells[0] == "" and whole == list(range(len(cells) - 1)):  # from pandas
            return True
        if len(whole) < 2:
            return cells == ["0"] and _is_apart_from_zero(
                [row.cells[0] for row in self.rows[at + 1 :]]
            )
        if (whole[0] >= 1800 and whole[-1] <= 2200) or whole == list(range(len(cells))):
            return True
        below = range(at + 1, len(self.rows))
        is_unlike_data = not all(
            c.isdigit() for row in below for _, c in self._in_number_columns(row)
        )
        is_even = len(whole) > 2 and len({b - a for a, b in pairwise(whole)}) == 1
        has_new_word = bool(self._labels(at)) and not self._labels_recur(at, at + 1)
        return has_new_word and (is_unlike_data or is_even)

    def _has_corner(self, at: int) -> bool:
        cells = self.aligned(at)
        return len(cells) > 1 and not cells[0]

    def _fits(self, at: int) -> bool:
        cells = self.rows[at].cells
        if self.separator == "space":
            return len(cells) == self.width
        if len(cells) >= self.width and not self._is_words(at):
            return _filled(cells) > 1 or any(map(is_number, cells)) or self.usual_filled == 1
        return _filled(cells) >= min(self.usual_filled, max(2, self.usual_filled - 1))

    def _is_numbers(self, at: int) -> bool:
        row, above = self.rows[at], self._in_number_columns(at)
        if row.is_comment or _filled(row.cells) < self.usual_filled or not self._fits(at):
            return False
        return bool(above) and all(self._is_value(index, cell) for index, cell in above)

    def _is_words(self, at: int) -> bool:
        cells = self.aligned(at)
        above = [c for index, c in enumerate(cells) if index in self.units and not is_missing(c)]
        if not above:  # R and pandas leave the cell above the row numbers empty.
            return self._has_corner(at) and all(cells[1:]) and not self._labels_recur(at, at + 1)
        return all(unit_of(cell) is None and not _NO_WORD.fullmatch(cell) for cell in above)

    def _labels_recur(self, at: int, start: int) -> bool:
        """Whether a text of this row stands again in its column, from the row `start` on."""
        labels = self._labels(at)
        return bool(labels) and any(
            labels & self._labels(row) for row in range(start, len(self.rows))
        )

    def _is_dashes(self, at: int) -> bool:
        return all(_DASHES.fullmatch(cell) for cell in self.rows[at].cells if cell)

    def _is_value(self, index: int, cell: str) -> bool:
        return unit_of(cell) in ("", self.units[index])

    def _in_number_columns(self, at: int) -> list[tuple[int, str]]:
        cells = enumerate(self.rows[at].cells)
        return [(index, c) for index, c in cells if index in self.units and not is_missing(c)]

    def _labels(self, at: int) -> set[tuple[int, str]]:
        cells = enumerate(self.rows[at].cells)
        return {(index, c) for index, c in cells if index not in self.units and not is_missing(c)}


def _units_of_number_columns(rows: list[list[str]]) -> dict[int, str]:
    """By index, the columns that are mainly numbers in the lower rows, which are surely data."""
    lower = rows[len(rows) // 2 :][:_ROWS_FOR_TYPES]
    units = {}
    for index, column in enumerate(islice(zip_longest(*lower, fillvalue=""), MOST_COLUMNS)):
        found = list(map(unit_of, filterfalse(is_missing, column)))
        unit = mode([each for each in found if each is not None] or [None])
        if unit is not None and found.count(unit) >= found.count(None):
            units[index] = unit
    return units


def _is_apart_from_zero(cells: list[str]) -> bool:
    """Whether a 0 above these is pandas' name for a Series: none is whole, or all are far away."""
    numbers = [
        cell for cell in cells if re.fullmatch(r"-?[0-9]{1,20}([.,][0-9]+)?(e-[0-9]+)?", cell)
    ]
    if len(numbers) < _LEAST_SERIES or "0" in numbers:
        return False
    if not any(cell.lstrip("-").isdigit() for cell in numbers):
        return True
    values = [float(cell.replace(",", ".")) for cell in numbers]
    return abs(fmean(values)) > _FAR * pstdev(values)


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _are_distinct(cells: list[str]) -> bool:
    return len(set(cells) - {""}) == _filled(cells)


def _has_marker(cells: list[str]) -> bool:
    """Whether a cell spells out that it is missing."""
    return any(map(is_missing, filter(None, cells)))
