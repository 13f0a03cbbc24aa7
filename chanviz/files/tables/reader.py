"""Tables from text, workbooks and data files: which format a file has, and its DataFrame."""

from __future__ import annotations

import io
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from bs4.dammit import UnicodeDammit

from chanviz.files.source import Source, read_bytes, unpack_zip
from chanviz.files.tables.arrays import Variables, mat_variables, npy_variables
from chanviz.files.tables.cells import printable
from chanviz.files.tables.delimited import text_table
from chanviz.files.tables.numbers import DECIMAL_MARKS
from chanviz.files.tables.reading import ROWS_WORTH_THREADS, Reading
from chanviz.files.tables.separators import SEPARATORS
from chanviz.files.tables.typed_formats import arff_table, is_arff, parquet_table
from chanviz.maths.arrays import require_whole

if TYPE_CHECKING:
    import pandas as pd

    from chanviz.files.tables.workbooks import Workbook

_JSON_START = re.compile(r'\s*+(?:\[?\s*+\{\s*+"[^"\n]*+"\s*+:|\[\s*+\[[^]]*+\]\s*+,)')


def read_table(
    source: Source,
    sheet: int | str | None = None,
    *,
    separator: str | None = None,
    header: int | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """Read a table, with float columns for numbers and string columns for the rest.

    A setting that is None is found from the file; one that the format does not need is ignored.
    Rows of units, totals and notes are left out, unless every setting is given.

    Parameters
    ----------
    source
        A path, bytes or a binary file: delimited text, xlsx, xls, ods, ARFF, Parquet, npy, npz
        or mat.
    sheet
        A workbook's sheet or a file's variable, by index or name. By default, empty and cover
        sheets are passed over.
    separator
        "comma", "semicolon", "tab", "bar", "space" (runs of spaces or tabs) or "none" (one
        column), or the character itself.
    header
        The number of the row with the column names, counted from 1, or 0 if there is none.
    decimal
        "point" or "comma", or the character itself.

    Returns
    -------
    pandas.DataFrame
        Missing values are NaN. `attrs["notes"]` counts what was left out or reinterpreted.
        `attrs["separator"]`, `["header"]` and `["decimal"]` are the settings used,
        `attrs["sheets"]` lists the sheets, and `attrs["sheet"]` is the index of the one read.
        `attrs["unread"]` has the row index, column and text of the first 20 cells that are not
        empty but were read as missing numbers.

    Raises
    ------
    ValueError
        If the file cannot be read, or could be read in two ways. It names the cause.

    Examples
    --------
    >>> import chanviz as cv
    >>> cv.read_table(b"town;n\\nA;1.234\\nB;987", decimal="comma")["n"].tolist()
    [1234.0, 987.0]
    """
    separator = _setting("the separator", separator, SEPARATORS)
    decimal = _setting("the decimal mark", decimal, DECIMAL_MARKS)
    if header is not None:
        require_whole("the header row", header, 0)
        header = int(header)
    content = read_bytes(source)
    book = _book(content)
    names = book.names if book else []
    index = _sheet_index(sheet, names)
    keep_all = None not in (header, decimal) and (book is not None or separator is not None)
    reading = Reading(separator=separator, header=header, decimal=decimal, keep_all=keep_all)
    if book is not None:
        table = book.table(index, reading)
    elif content.startswith(b"PAR1") and b"\0" in content:
        table = parquet_table(content, reading)
    else:
        text = _decoded(content)
        is_unchanged = text.isascii() and len(text) == len(content) and b"\r" not in content
        utf8 = content if is_unchanged else text.encode()
        table = arff_table(text, reading) if is_arff(text) else text_table(text, utf8, reading)
    frame = printable(table, reading).to_pandas(use_threads=len(table) >= ROWS_WORTH_THREADS)
    frame.attrs.update(
        notes=reading.notes, sheets=names, sheet=reading.sheet, unread=reading.unread
    )
    frame.attrs.update(separator=reading.separator, header=reading.header, decimal=reading.decimal)
    return frame


def sheet_names(source: Source) -> list[str]:
    """A file's sheets or variables, even if the default one cannot be read.

    Parameters
    ----------
    source : path, bytes or binary file

    Returns
    -------
    list of str
        Empty for a text file.

    Examples
    --------
    >>> import chanviz as cv
    >>> import numpy as np
    >>> np.savez("fish.npz", train=np.eye(3), test=np.eye(2))
    >>> cv.sheet_names("fish.npz")
    ['train', 'test']
    """
    book = _book(read_bytes(source))
    return book.names if book else []


def _setting(what: str, given: str | None, choices: Mapping[str, str]) -> str | None:
    if given is None:
        return None
    for name, character in choices.items():
        if given in (name, character):
            return name
    *others, last = choices
    raise ValueError(f"{what} must be {', '.join(others)} or {last}; got {given!r}")


def _book(content: bytes) -> Workbook | Variables | None:
    """The file's sheets, if its format can hold several."""
    if content.startswith(b"\x93NUMPY"):
        return npy_variables({"": content})
    if content.startswith(b"MATLAB ") and content[126:128] in (b"IM", b"MI"):
        return mat_variables(content)
    parts = {}
    if content.startswith(b"PK\x03\x04"):
        parts = unpack_zip(content)
        if all(name.endswith(".npy") for name in parts):
            return npy_variables(parts)
    elif not content.startswith(b"\xd0\xcf\x11\xe0"):
        return None
    from chanviz.files.tables.workbooks import Workbook

    return Workbook(content, parts)


def _sheet_index(sheet: int | str | None, names: list[str]) -> int | None:
    if sheet is None:
        return None
    if not names and sheet != 0:
        raise ValueError(f"sheet must be left out, as the file is not a workbook; got {sheet!r}")
    if isinstance(sheet, str):
        if sheet not in names:
            raise ValueError(f"sheet must be an index or one of {names}; got {sheet!r}")
        return names.index(sheet)
    require_whole("sheet", sheet, 0)
    if names and sheet >= len(names):
        raise ValueError(f"sheet must be below {len(names)}, the number of sheets; got {sheet}")
    return int(sheet)


def _decoded(content: bytes) -> str:
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if not text or "\0" in text:
        raise ValueError(
            "the file is not text, nor a workbook, Parquet, NumPy or MATLAB file, "
            "so it cannot be read as a table"
        )
    if _JSON_START.match(text):
        raise ValueError("the file is JSON, which is not read as a table; save the table as CSV")
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
