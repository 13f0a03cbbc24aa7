"""What separates the cells of a text, and how its lines split into rows."""

import _csv
import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

from chanviz.files.tables.layout import Row, usual_length
from chanviz.files.tables.numbers import has_decimal_comma, is_missing, is_number, is_text, unit_of

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " ", "none": ""}

_MARKS = ("tab", "semicolon", "comma", "bar")  # On a tie the earlier wins: numbers hold commas too.
_LAST_ROWS = 20  # of those examined, which are surely data
_COMMENT = re.compile(r"^#+(?: +|$)")
_CELL_START = r"(?:^|[,;|\t ])"
_OPENING_QUOTE = re.compile(rf"(?m){_CELL_START}'")
_IN_SINGLE_QUOTES = re.compile(rf"(?m){_CELL_START}'(?:[^'\n]|'')*'(?=$|[,;|\t ])")
_UNIT_SEPARATOR = "\x1f"  # stands in where no character separates the cells


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str

    @property
    def delimiter(self) -> str:
        """What is between the cells of a line after `delimited`."""
        return SEPARATORS[self.separator].strip(" ") or _UNIT_SEPARATOR

    def delimited(self, lines: list[str]) -> list[str]:
        """The lines with one character between their cells."""
        if self.separator != "space":
            return lines
        mark, join = self.quote, self.delimiter.join
        cell = re.compile(f"(?:{mark}[^{mark}]*{mark})+|[^ \t\n]+")
        # R writes a quote within quotes after a backslash.
        return [join(cell.findall(line.replace("\\" + mark, 2 * mark))) for line in lines]

    def delimited_text(self, text: str) -> str:
        """The same for a whole text, and faster."""
        if self.quote in text:
            return "\n".join(self.delimited(text.split("\n")))
        text = text.replace("\t", " ")
        while "  " in text:
            text = text.replace("  ", " ")
        return (
            text.replace(" \n", "\n").replace("\n ", "\n").strip(" ").replace(" ", self.delimiter)
        )

    def reader(self, lines: Iterable[str]) -> "_csv.Reader":
        """The cells of lines that are already delimited."""
        return csv.reader(
            lines, delimiter=self.delimiter, quotechar=self.quote, skipinitialspace=True
        )

    def rows(self, lines: list[str]) -> tuple[list[Row], list[int]]:
        """The rows that are not blank, and for each count of rows the lines that they take."""
        bare = [_COMMENT.sub("", line) if line[0] == "#" else line for line in lines]
        reader = self.reader(self.delimited(bare))
        rows, ends = [], [0]
        for number, cells in enumerate(reader, start=1):
            if any(stripped := list(map(str.strip, cells))):
                rows.append(Row(number, stripped, lines[ends[-1]] != bare[ends[-1]]))
            ends.append(reader.line_num)
        return rows, ends


def content_lines(lines: list[str]) -> list[str]:
    """Those that are neither blank nor comments."""
    return [line for line in lines if line.strip() and (line[0] != "#" or not _COMMENT.match(line))]


def find_quote(lines: list[str]) -> str:
    """Single quotes count only if every one that starts a cell is closed."""
    text = "".join(lines)
    if '"' in text or "'" not in text:
        return '"'
    rest, n_quoted = _IN_SINGLE_QUOTES.subn(",", text)
    return "'" if n_quoted and not _OPENING_QUOTE.search(rest) else '"'


def find_separator(lines: list[str], quote: str, decimal: str | None) -> str:
    """The mark that gives the most rows of one length; else runs of blanks; else none."""
    comments = list(takewhile(_COMMENT.match, lines))
    lines = content_lines(lines)
    text = "".join(lines)

    def split(separator: str, lines: list[str] = lines) -> list[list[str]]:
        dialect = Dialect(separator, quote)
        return list(filter(any, dialect.reader(dialect.delimited(lines))))

    readings = {mark: split(mark) for mark in _MARKS if SEPARATORS[mark] in text}
    mark = max(readings, key=lambda each: _regularity(readings[each]), default=None)
    if mark is not None and _splits_most_rows(readings[mark]):
        named = comments[-1:] + lines  # NumPy's header is a comment
        if mark == "comma" and decimal != "point" and _is_one_column(named, quote):
            return "none"
        if mark not in ("comma", "tab") or not _may_hide_columns(readings[mark], mark == "comma"):
            return mark
        spaced = split("space", [line for line in lines if SEPARATORS[mark] in line])
        is_even = len(set(map(len, spaced))) == 1 and len(spaced[0]) > 1
        is_better = 0 < _share_of_numbers(spaced) >= _share_of_numbers(readings[mark])
        return "space" if is_even and is_better else mark
    spaced = split("space")
    is_set_apart = quote in text or re.search(r"\S(?:  |\t)\s*\S", text.replace("\n", "x"))
    if not _splits_most_rows(spaced) or not (is_set_apart or _share_of_numbers(spaced)):
        return "none"
    return "none" if _is_one_spaced_column(lines, spaced) else "space"


def _regularity(rows: list[list[str]]) -> int:
    lengths = list(map(len, rows))
    usual = usual_length(lengths)
    return lengths.count(usual) if usual > 1 else 0


def _splits_most_rows(rows: list[list[str]]) -> bool:
    is_split = [len(cells) > 1 for cells in rows]
    n_split = sum(is_split)
    return n_split >= min(2, len(rows)) > 0 and 2 * n_split >= len(rows) - is_split.index(True)


def _share_of_numbers(rows: list[list[str]]) -> float:
    cells = [cell for row in rows[-_LAST_ROWS:] for cell in map(str.strip, row) if cell]
    return sum(map(is_number, cells)) / max(len(cells), 1)


def _may_hide_columns(rows: list[list[str]], has_commas: bool) -> bool:
    """Whether the rows are uneven, the header has no comma, or a cell is several numbers."""
    lengths = list(map(len, rows))
    start = lengths.index(usual_length(lengths))
    has_inner_comma = has_commas and re.search(r"\d,\d", ",".join(rows[start]))
    if has_inner_comma and start and " " in rows[start - 1][0]:
        return True
    return len(set(lengths) - {1}) > 1 or any(
        not is_number(cell.strip())
        and len(cell.split()) > 1
        and all(map(is_number, cell.split()[:2]))
        for cell in rows[-1]
    )


def _is_one_column(lines: list[str], quote: str) -> bool:
    """Whether the commas are inside numbers, one to a line, with at most one name above them."""
    texts = [line.strip() for line in lines]
    if all(map(is_text, texts[-_LAST_ROWS:])):
        return False
    first = next((at for at, text in enumerate(texts) if unit_of(text) is not None), 0)
    above = list(Dialect("comma", quote).reader(t for t in texts[:first] if not is_missing(t)))
    words = list(filter(is_text, texts[first:]))
    if any("," in text for text in words) or 2 * len(words) >= len(texts) - first:
        return False
    if len({unit_of(text) for text in texts[first:]} - {"", None}) > 1:
        return False
    if above:
        return len(above[-1]) == 1 and len(texts) - first >= len(above) - 1
    return any("," not in text for text in texts) or all(map(has_decimal_comma, texts))


def _is_one_spaced_column(lines: list[str], rows: list[list[str]]) -> bool:
    """Whether the blanks are inside cells such as "41.5 cm", "1 200" or "Group 1"."""
    width = usual_length(map(len, rows))
    texts = [line.strip() for line in lines]
    values = [text for text in texts if unit_of(text) is not None]
    are_values = 2 * len(values) >= len(texts) > 1
    if are_values and len({text.count(" ") for text in values}) > 1:
        return True
    lower = rows[len(rows) // 2 :]
    if len(lower[-1]) == 1 and is_number(lower[-1][0]) and len(lower[0]) == 1:
        return True
    is_uneven = any(len(cells) != width for cells in lower)
    if is_uneven and all(2 * sum(map(is_number, cells)) <= len(cells) for cells in lower):
        return True
    start = next(at for at, cells in enumerate(rows) if len(cells) == width)
    is_named = start > 0 and len(rows[start - 1]) == 1 and any(map(is_number, rows[start]))
    firsts = [cells[0] for cells in rows[start:]]
    are_row_names = len(set(firsts)) == len(firsts) and not are_values
    return is_named and (are_values or width == 2) and not are_row_names
