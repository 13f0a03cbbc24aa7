"""Where the table is in a text: its separator, its header and its first row of data."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from chanviz.files.numbers import is_missing, is_number

MOST_COLUMNS = 2_000

_SEPARATORS = "\t;,|"  # On a tie the earlier wins: commas also occur inside numbers.
_LINES_EXAMINED = 200
_CHARACTERS_EXAMINED = 1 << 20

_NO_HEADER = ("The first row was read as data, not as column names.",)
_NUMBERED = ("The numbers in the first row were read as column names.",)
_UNITS = ("The row below the header was read as units and left out.",)

_Row = tuple[int, int, list[str]]  # its first line, the line after it, its cells


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]  # empty where the header has no name
    first_line: int  # of the data, counted from 0
    guesses: tuple[str, ...] = ()  # what the user should be told


def find_layout(text: str) -> Layout:
    lines = list(islice(io.StringIO(text[:_CHARACTERS_EXAMINED]), _LINES_EXAMINED))
    is_hint = bool(re.fullmatch(r"sep=[\t;,| ]\s*", lines[0]))  # Excel's own first line
    readings = {
        separator: _rows_by_line(lines, separator, skip=int(is_hint))
        for separator in (lines[0][4] if is_hint else _SEPARATORS)
    }
    separator = max(readings, key=lambda each: _regularity(readings[each]))
    if not readings[separator]:
        raise ValueError("the table has no rows")
    if column := _single_column(readings, lines):
        return column
    if _regularity(readings[separator]) == 0:
        raise ValueError("the table needs columns, separated by commas, semicolons or tabs")

    rows = readings[separator]
    lengths = [_filled(cells) for _, _, cells in rows]
    usual = _usual(lengths)
    # A title or note is shorter than the rows below it. A header may leave one cell empty.
    start = next(index for index, n in enumerate(lengths) if n >= min(usual, max(2, usual - 1)))
    while _is_note_above_header(rows[start : start + 2], usual):
        start += 1
    if start and _is_short_header(rows[start - 1][2], [cells for _, _, cells in rows[start:]]):
        start -= 1
    line, next_line, header = rows[start]
    if len(header) > MOST_COLUMNS:
        raise ValueError(f"the table has more than the limit of {MOST_COLUMNS:,} columns")
    below = [cells for _, _, cells in rows[start + 1 :]]
    if _is_data(header, below):
        return Layout(separator, [""] * _usual([len(header), *map(len, below)]), line, _NO_HEADER)
    header = [header[0].removeprefix("# "), *header[1:]]
    if len(header) + 1 == usual == min(lengths[start + 1 :], default=0) and _has_row_names(rows):
        header = ["", *header]
    if _starts_with_units(below):
        return Layout(separator, header, rows[start + 1][1], _UNITS)
    return Layout(separator, header, next_line, _NUMBERED * any(map(is_number, header)))


def _single_column(readings: dict[str, list[_Row]], lines: list[str]) -> Layout | None:
    """One cell on the first line, and one number, perhaps with a decimal comma, on the others."""
    if any(not rows or len(rows[0][2]) > 1 for rows in readings.values()):
        return None
    line, next_line, (name,) = next(iter(readings.values()))[0]
    cells = [text.strip().strip('"') for text in lines[next_line:]]
    if not any(map(is_number, cells)) or not all(is_number(c) or is_missing(c) for c in cells):
        return None
    return (
        Layout("\t", [""], line, _NO_HEADER) if is_number(name) else Layout("\t", [name], next_line)
    )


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
    is_note = _filled(upper) < usual <= _filled(lower) or upper[0].startswith("# ")
    return is_note and not any(map(is_number, lower))


def _is_short_header(cells: list[str], below: list[list[str]]) -> bool:
    """Several words directly above the data are its header, even if the rows are longer."""
    return _filled(cells) > 1 and _is_data(below[0], below[1:])


def _is_data(first: list[str], below: list[list[str]]) -> bool:
    """Whether the first row has numbers wherever the rows below do, so that it is no header."""
    above = _above_numbers(first, below)
    if not above or not all(map(is_number, above)):
        return False
    # Rising whole numbers are names if they are years or positions, or head a column of row names.
    whole = [int(cell) for cell in above if re.fullmatch(r"[0-9]{1,6}", cell)]
    if len(whole) == len(above) > 1 and whole == sorted(set(whole)):
        are_years = whole[0] >= 1800 and whole[-1] <= 2200
        words = {cell for cell in first if cell not in above} - {c for row in below for c in row}
        return not (are_years or words or whole == list(range(len(first))))
    return True


def _starts_with_units(rows: list[list[str]]) -> bool:
    """Whether the first row has only words, and those only above the numbers of the others."""
    above = _above_numbers(rows[0], rows[1:]) if rows else []
    if all(map(is_missing, above)) or any(
        re.match(r"[-−<>≤≥]?[\d.,]{2}|\d$|[<>≤≥]", c) for c in above
    ):
        return False
    return all(is_missing(cell) or cell in above for cell in rows[0])


def _above_numbers(first: list[str], below: list[list[str]]) -> list[str]:
    numeric = {index for cells in below[:20] for index, cell in enumerate(cells) if is_number(cell)}
    return [cell for index, cell in enumerate(first) if index in numeric and cell]


def _has_row_names(rows: list[_Row]) -> bool:
    """R numbers the rows in a first column that has no header cell."""
    return [cells[0] for _, _, cells in rows[1:]] == [str(n) for n in range(1, len(rows))]
