"""Where the table is in a text or a sheet: its separator, its header and its first row of data."""

import csv
import re
from collections import Counter
from dataclasses import dataclass, replace

from chanviz.files.numbers import has_decimal_comma, is_missing, is_number

MOST_ROWS = 1_000_000
MOST_COLUMNS = 2_000
MOST_FOOTER_ROWS = 10
LINES_EXAMINED = 200

_SEPARATORS = "\t;,|"  # On a tie the earlier wins: commas also occur inside numbers.
_CHARACTERS_EXAMINED = 1 << 20
_LINE_LIKE_A_NUMBER = re.compile(r"(?m)^[^;|a-df-zA-DF-Z\n]++$")  # only to save time

_NO_HEADER = ("The first row was read as data, not as column names.",)
_NUMBERED = ("The numbers in the first row were read as column names.",)
_SETTINGS = ("The lines above the row of column names were read as notes and left out.",)
_UNITS = ("The row below the header was read as units and left out.",)
_DECIMAL_COMMAS = (
    "The commas were read as decimal commas in one column. For two columns, add a header row.",
)

_Row = tuple[int, int, list[str]]  # its first line, the line after it, its cells


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]  # empty where the header has no name
    first_line: int  # of the data, counted from 0
    guesses: tuple[str, ...] = ()  # what the user should be told


def most_lines() -> int:
    """More lines than this cannot be within the limit, whatever stands around the rows."""
    return MOST_ROWS + LINES_EXAMINED + MOST_FOOTER_ROWS


def find_layout(text: str) -> Layout:
    lines = _first_lines(text)
    is_hint = bool(re.fullmatch(r"sep=[\t;,| ]\s*", lines[0]))  # Excel's own first line
    start = "".join(lines)
    present = lines[0][4] if is_hint else [each for each in _SEPARATORS if each in start] or "\t"
    readings = {each: _rows_by_line(lines, each, skip=int(is_hint)) for each in present}
    regularities = {each: _regularity(rows) for each, rows in readings.items()}
    separator = max(regularities, key=regularities.__getitem__)
    if not readings[separator]:
        raise ValueError("the table has no rows")
    if not (is_hint and regularities[separator]) and _LINE_LIKE_A_NUMBER.search(start):
        whole_lines = _rows_by_line(lines, "\t", skip=int(is_hint))
        column = _single_column(whole_lines)
        if column and not _ends_wide_table(column.first_line, readings[separator]):
            return column
    if regularities[separator] == 0:
        raise ValueError("the table needs columns, separated by commas, semicolons or tabs")
    return _layout_of(readings[separator], separator)


def find_sheet_layout(cells: list[list[str]]) -> Layout:
    """The same for the first rows of a sheet, where a line is a row."""
    rows = [(line, line + 1, row) for line, row in enumerate(cells) if any(row)]
    if not rows:
        raise ValueError("the sheet is empty")
    if any(_filled(row) > 1 for row in cells):
        return _layout_of(rows, "\t")
    lone = [(line, next_line, ["".join(row)]) for line, next_line, row in rows]
    column = _single_column(lone, is_split=True)
    if column is None:
        raise ValueError("the sheet holds no table")
    names = [
        column.names[0] if any(below) else ""
        for below in zip(*cells[column.first_line :], strict=True)
    ]
    return replace(column, names=names)


def _first_lines(text: str) -> list[str]:
    *lines, rest = text[:_CHARACTERS_EXAMINED].split("\n", LINES_EXAMINED)
    return [line + "\n" for line in lines] + [rest] * (len(lines) < LINES_EXAMINED)


def _layout_of(rows: list[_Row], separator: str) -> Layout:
    lengths = [_filled(cells) for _, _, cells in rows]
    usual = _usual(lengths)
    # A title or note is shorter than the rows below it. A header may leave one cell empty.
    start = next(index for index, n in enumerate(lengths) if n >= min(usual, max(2, usual - 1)))
    while _is_note_above_header(rows[start : start + 2], usual):
        start += 1
    if start and _is_short_header(rows[start - 1][2], [cells for _, _, cells in rows[start:]]):
        start -= 1
    if n_settings := _count_settings(rows[start:]):
        layout = _layout_of(rows[start + n_settings :], separator)
        return replace(layout, guesses=(*_SETTINGS, *layout.guesses))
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


def _single_column(rows: list[_Row], is_split: bool = False) -> Layout | None:
    """Numbers, perhaps with decimal commas, one to a line, perhaps below a title and a name.

    Unless the cells are known to be split, no word among the numbers may hold a separator.
    """
    first = next((index for index, row in enumerate(rows) if is_number(row[2][0])), None)
    if first is None or any(len(cells) > 1 for _, _, cells in rows):
        return None
    texts = [cells[0] for _, _, cells in rows]
    start = next((at for at in range(first, 0, -1) if not is_missing(texts[at - 1])), 0)
    name = texts[start - 1] if start else ""
    words = [text for text in texts[start:] if not is_number(text) and not is_missing(text)]
    if 2 * len(words) >= len(texts) - start:
        return None
    if not is_split and any(each in text for text in words for each in _SEPARATORS):
        return None
    if start:
        return Layout("\t", [name], rows[start - 1][1])
    could_be_pairs = not is_split and all("," in text for text in texts)
    if could_be_pairs and not all(map(has_decimal_comma, texts)):
        return None
    return Layout("\t", [""], rows[0][0], _NO_HEADER + _DECIMAL_COMMAS * could_be_pairs)


def _ends_wide_table(line: int, rows: list[_Row]) -> bool:
    """Whether the lone numbers from this line on follow several names, or are a mere footer."""
    wide_ends = [end for _, end, cells in rows if len(cells) > 1 and end <= line]
    return line in wide_ends or len(wide_ends) >= sum(start >= line for start, _, _ in rows)


def _rows_by_line(lines: list[str], separator: str, skip: int) -> list[_Row]:
    reader = csv.reader(lines[skip:], delimiter=separator, skipinitialspace=True)
    rows, line = [], skip
    for cells in reader:
        stripped = list(map(str.strip, cells))
        if any(stripped):
            rows.append((line, skip + reader.line_num, stripped))
        line = skip + reader.line_num
    return rows


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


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


def _count_settings(rows: list[_Row]) -> int:
    """How many lines such as "Operator,Jane" stand above a narrow table's own header."""
    at = next((at for at, row in enumerate(rows[1:]) if is_number(row[2][0])), 0)
    if not 1 < at < len(rows) / 2:
        return 0
    names, below = [cell for cell in rows[at][2] if cell], [row[2] for row in rows[at + 1 :]]
    are_names = all(re.match(r"[^\W\d]", name) and not is_missing(name) for name in names)
    is_set_apart = rows[at][0] > rows[at - 1][1] or _above_numbers(rows[at][2], below) == names
    return at if are_names and len(set(names)) == len(names) > 1 and is_set_apart else 0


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
