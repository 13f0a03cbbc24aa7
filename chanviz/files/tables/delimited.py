"""The cells of delimited text, as people save or paste it."""

import csv
import io
import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from chanviz.files.tables.cells import typed_table
from chanviz.files.tables.layout import find_layout
from chanviz.files.tables.numbers import QUOTED_NA, is_missing, is_number, unit_of
from chanviz.files.tables.reading import LINES_EXAMINED, Reading, most_lines, require_size
from chanviz.files.tables.separators import (
    SEPARATORS,
    Dialect,
    content_lines,
    find_quote,
    find_separator,
)
from chanviz.files.tables.text_columns import trimmed
from chanviz.maths.reprs import counted

_FILLED_ROW = r'(?:[\s,;|]*+(?:"[^"]*+"|[^\n"]++)++)'
_CHARACTERS_EXAMINED = 1 << 20
_LEAST_BLOCK = 1 << 20  # bytes, for one thread at a time
_BLOCK_PER_COLUMN = 1 << 13
_EXCEL_HINT = re.compile(r"sep=([\t;,| ])[ \t]*(?=\n)")
_EITHER_WAY = {  # by the separator that was found, and the mark in every line
    ("none", ","): "The commas were read as decimal commas in one column. "
    "For two columns, set the separator to comma.",
    ("none", " "): "The spaces were read as part of the numbers in one column. "
    "For two columns, set the separator to space.",
    ("space", " "): "The spaces were read as separators. If they group thousands, "
    "set the separator to none.",
}


@dataclass(frozen=True)
class _Body:
    """The UTF-8 text from `start` on. A copy would take a third as long as reading it."""

    content: bytes
    start: int = 0

    @classmethod
    def below(cls, content: bytes, n_lines: int) -> "_Body":
        start = 0
        for _ in range(n_lines):
            start = content.find(b"\n", start) + 1 or len(content)
        return cls(content, start)

    @property
    def codes(self) -> NDArray[np.uint8]:
        return np.frombuffer(self.content, np.uint8)[self.start :]

    def __str__(self) -> str:
        return str(self.codes.data, "utf-8")

    def __contains__(self, text: str) -> bool:
        first = self.content.find(ord(text[0]), self.start)  # One byte is found much faster.
        return first >= 0 and self.content.find(text.encode(), first) >= 0

    def count(self, character: str) -> int:
        """Ten times as fast as `bytes.count`."""
        blocks = np.array_split(self.codes, 1 + len(self.codes) // _LEAST_BLOCK)
        return sum(int(np.count_nonzero(block == ord(character))) for block in blocks)


def text_table(text: str, content: bytes, reading: Reading) -> pa.Table:
    """`content` is the same text in UTF-8."""
    try:
        return _text_table(text, content, reading)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise ValueError(f"the table cannot be read; check its quotation marks ({error})") from None


def _text_table(text: str, content: bytes, reading: Reading) -> pa.Table:
    separator, decimal = reading.separator, reading.decimal
    if hint := _EXCEL_HINT.match(text):
        text, content = text[hint.end() :], content[hint.end() :]
        separator = separator or next(name for name, c in SEPARATORS.items() if c == hint[1])
    n_above = max((reading.header or 0) - 1, 0)
    lines = _first_lines(text, n_above + LINES_EXAMINED)
    quote = find_quote(lines[n_above:])
    may_be_list = separator in (None, "none") and not reading.header and len(lines) < 4
    if may_be_list and (values := _listed_values(text.strip(), separator, decimal)):
        reading.notes.append(f"The {len(values):,} values on one line were read as one column.")
        text, separator = "\n".join(values), "none"
        content, lines = text.encode(), _first_lines(text, LINES_EXAMINED)
    reading.separator = separator or find_separator(lines[n_above:], quote, decimal)
    dialect = Dialect(reading.separator, quote)
    rows, ends = dialect.rows(lines)
    layout = find_layout(rows, reading)
    require_size(0, len(layout.names))
    first_line = ends[layout.n_above]
    if separator is None:
        reading.notes += _other_readings(lines[first_line:], dialect.separator)

    body = _Body.below(content, first_line)
    if dialect.separator == "space" and "#" in body:
        text, n_comments = re.subn(r"(?m)^#+(?: .*)?$", "", str(body))
        body = _Body(text.encode())
        reading.note(n_comments, "comment(s) among the rows", "left out")
    if body.content.endswith(b"\n\n", body.start):
        body = _Body(body.content[body.start :].rstrip(b"\n") + b"\n")
    _require_few_lines(body)
    if dialect.separator == "space":
        body = _Body(dialect.delimited_text(str(body)).encode())
    if quote == '"' and quote in body and "NA" in body:
        reading.quotes_codes = re.search(b'"[A-Z]{2,}"', body.codes.data) is not None
        if QUOTED_NA in body:
            body = _Body(_keeping_quoted_na(str(body), dialect.delimiter).encode())
    columns = _read_cells(body, dialect, len(layout.names), first_line)
    is_ascii = body.codes.max(initial=0) < 0x80
    if not is_ascii or any(blank in body for blank in set(' \t"') - {dialect.delimiter}):
        columns = list(map(trimmed, columns))
    row_numbers = layout.n_above + 1 + np.arange(len(columns[0]))
    return typed_table(columns, row_numbers, layout=layout, reading=reading)


def _first_lines(text: str, count: int) -> list[str]:
    *lines, rest = text[:_CHARACTERS_EXAMINED].split("\n", count)
    whole = [line + "\n" for line in lines]
    return whole if len(lines) == count or not rest else [*whole, rest]


def _listed_values(text: str, separator: str | None, decimal: str | None) -> list[str]:
    """The numbers of a text that is one line, such as "19, 357, 351"."""
    has_one_comma = text.count(",") == 1 and decimal != "point"
    if "\n" in text or (is_number(text) and (separator == "none" or has_one_comma)):
        return []
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    for mark in ("\t", ";", ", ", " ", ","):
        values = [part.strip() for part in text.removesuffix(",").split(mark) if part.strip()]
        known = [value for value in values if not is_missing(value)]
        if len(known) > 1 and all(unit_of(value) is not None for value in known):
            return values
    return []


def _other_readings(lines: list[str], separator: str) -> list[str]:
    """A note if each line is one number, such as "84,66" or "170 120", and as well two."""
    if separator not in ("none", "space"):
        return []
    texts = [line.strip() for line in content_lines(lines)]
    if separator == "none":
        texts = list(filter(is_number, texts))
    return [
        note
        for (found, mark), note in _EITHER_WAY.items()
        if found == separator and texts and all(mark in text and is_number(text) for text in texts)
    ]


def _keeping_quoted_na(body: str, delimiter: str) -> str:
    """The text in which the cell "NA" keeps its quotation marks when it is read."""
    edge = f"[^{re.escape(delimiter)}\n ]"
    return re.sub(f"{QUOTED_NA}(?<!{edge}{QUOTED_NA})(?!{edge})", f'""{QUOTED_NA}""', body)


def _require_few_lines(body: _Body) -> None:
    """Blank lines, and line breaks within quotes, do not count."""
    most = most_lines()
    if body.count("\n") > most and re.match(f"{_FILLED_ROW}{{{most}}}+".encode(), body.codes.data):
        require_size(most, 0)


def _read_cells(
    body: _Body, dialect: Dialect, width: int, first_line: int
) -> list[pa.ChunkedArray]:
    """Every cell as a string. A blank line is a row of empty cells."""
    keys, quote = [str(index) for index in range(width)], dialect.quote
    n_quotes = body.count(quote) if quote in body else 0
    block = max(_LEAST_BLOCK, _BLOCK_PER_COLUMN * width)
    # Arrow is fast, but takes neither rows of uneven length nor a space before a quote, and
    # lets an unclosed quote swallow the rest of the file.
    if n_quotes % 2 == 0 and not (n_quotes and f" {quote}" in body):
        try:
            return pyarrow.csv.read_csv(
                pa.py_buffer(body.codes.data),
                pyarrow.csv.ReadOptions(
                    column_names=keys, block_size=block, use_threads=len(body.codes) > block
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=dialect.delimiter,
                    quote_char=quote,
                    newlines_in_values=n_quotes > 0,
                    ignore_empty_lines=False,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(keys, pa.string()), check_utf8=False
                ),
            ).columns
        except pa.ArrowInvalid:
            pass
    columns = _evened_columns(str(body), dialect, width, first_line)
    return [pa.chunked_array([column], pa.string()) for column in columns]


def _evened_columns(body: str, dialect: Dialect, width: int, first_line: int) -> list[list[str]]:
    """Short rows are padded, except between blanks, where nothing shows which cell is missing."""
    columns: list[list[str]] = [[] for _ in range(width)]
    reader = dialect.reader(io.StringIO(body))
    line = first_line + 1
    for cells in reader:
        is_short = dialect.separator == "space" and 0 < len(cells) < width
        if is_short or any(cell.strip() for cell in cells[width:]):
            raise ValueError(
                f"line {first_line + reader.line_num} has {counted(len(cells), 'value')} but the "
                f"table has {counted(width, 'column')}; choose another separator or header row, "
                f"or put quotation marks around a value that contains a {dialect.separator}"
            )
        if 0 < len(cells) <= width and cells[-1].endswith("\n") and body.endswith(cells[-1]):
            raise ValueError(f"a quotation mark on or after line {line} is never closed")
        for column, cell in zip(columns, cells + [""] * width, strict=False):
            column.append(cell)
        line = first_line + reader.line_num + 1
    return columns
