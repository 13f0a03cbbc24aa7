"""The cells of delimited text, as people save or paste it."""

import csv
import io
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from chanviz.files.tables import layout as limits
from chanviz.files.tables.cells import Cells, Settings
from chanviz.files.tables.layout import Layout, find_layout
from chanviz.files.tables.notes import counted, were
from chanviz.files.tables.numbers import is_missing, is_number, unit_of
from chanviz.files.tables.separators import (
    SEPARATORS,
    Dialect,
    find_quote,
    find_separator,
    is_comment,
)

_FILLED_ROW = rb'(?:[\s,;|]*+(?:"[^"]*+"|[^\n"]++)++)'
_CHARACTERS_EXAMINED = 1 << 20
_BYTES_WORTH_THREADS = 1 << 20
_EXCEL_HINT = re.compile(r"sep=([\t;,| ])[ \t]*(?=\n)")
_EITHER_WAY = {
    "none": "The commas were read as decimal commas in one column. "
    "For two columns, set the separator to comma.",
    "space": "The spaces were read as separators. If they group thousands, "
    "set the separator to none.",
}


def text_cells(text: str, settings: Settings) -> Cells:
    try:
        return _text_cells(text, settings)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise ValueError(f"the table cannot be read; check its quotation marks ({error})") from None


def _text_cells(text: str, settings: Settings) -> Cells:
    separator, notes = settings.separator, []
    if hint := _EXCEL_HINT.match(text):
        text = text[hint.end() :]
        separator = separator or next(name for name, c in SEPARATORS.items() if c == hint[1])
    n_above = max((settings.header or 0) - 1, 0)
    lines = _first_lines(text, n_above + limits.LINES_EXAMINED)
    quote = find_quote(lines[n_above:])
    may_be_list = separator in (None, "none") and not settings.header and len(lines) < 4
    if may_be_list and (values := _listed_values(text.strip(), separator, settings.decimal)):
        notes.append(f"The {len(values):,} values on one line were read as one column.")
        text, separator = "\n".join(values), "none"
        lines = _first_lines(text, limits.LINES_EXAMINED)
    dialect = Dialect(separator or find_separator(lines[n_above:], quote, settings.decimal), quote)
    rows, ends = dialect.rows(lines)
    layout = find_layout(rows, dialect.separator, settings.header, settings.keep_all)
    limits.require_size(0, len(layout.names))
    first_line = ends[layout.n_above]
    if separator is None and _reads_either_way(lines[first_line:], dialect, layout):
        notes.append(_EITHER_WAY[dialect.separator])

    body = "".join(text.split("\n", first_line)[first_line:])
    if dialect.separator == "space" and "#" in body:
        body, n_comments = re.subn(r"(?m)^#+(?: .*)?$", "", body)
        if n_comments:
            notes.append(f"{were(n_comments, 'comment', 'among the rows')} left out.")
    if body.endswith("\n\n"):
        body = body.rstrip("\n") + "\n"
    _require_few_lines(body.encode())
    if dialect.separator == "space":
        body = dialect.delimited_text(body)
    columns = _read_cells(body, dialect, len(layout.names), first_line)
    if not body.isascii() or any(blank in body for blank in set(' \t"') - {dialect.delimiter}):
        columns = [pc.utf8_trim_whitespace(column) for column in columns]
    row_numbers = layout.n_above + 1 + np.arange(len(columns[0]))
    return Cells(columns, row_numbers, layout, dialect.separator, notes=notes)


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


def _reads_either_way(lines: list[str], dialect: Dialect, layout: Layout) -> bool:
    """Whether each line is one number, and as well two."""
    if dialect.separator != "space" and (dialect.separator != "none" or layout.header):
        return False
    mark = " " if dialect.separator == "space" else ","
    texts = [line.strip() for line in lines if line.strip() and not is_comment(line)]
    return all(mark in text and is_number(text) for text in texts)


def _require_few_lines(text: bytes) -> None:
    """Blank lines, and line breaks within quotes, do not count."""
    most = limits.most_lines()
    n_breaks = np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    if n_breaks > most and re.match(b"%s{%d}+" % (_FILLED_ROW, most), text):
        limits.require_size(most, 0)


def _read_cells(body: str, dialect: Dialect, width: int, first_line: int) -> list[pa.ChunkedArray]:
    """Every cell as a string. A blank line is a row of empty cells."""
    keys, quote, content = [str(index) for index in range(width)], dialect.quote, body.encode()
    # Arrow is fast, but takes neither rows of uneven length nor a space before a quote, and
    # lets an unclosed quote swallow the rest of the file.
    if quote not in body or (body.count(quote) % 2 == 0 and f" {quote}" not in body):
        try:
            return arrow_csv.read_csv(
                pa.py_buffer(content),
                arrow_csv.ReadOptions(
                    column_names=keys, use_threads=len(content) > _BYTES_WORTH_THREADS
                ),
                arrow_csv.ParseOptions(
                    delimiter=dialect.delimiter,
                    quote_char=quote,
                    newlines_in_values=quote in body,
                    ignore_empty_lines=False,
                ),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
            ).columns
        except pa.ArrowInvalid:
            pass
    columns = _evened_columns(body, dialect, width, first_line)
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
