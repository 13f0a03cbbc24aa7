"""Numbers as a CSV file that is safe to open in a spreadsheet."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A spreadsheet that splits at semicolons or tabs starts a new cell after one, even within quotes.
_FORMULA_START = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[\s\"]*[-=+@－＝＋＠])|^(?=[\t\r])")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_MAY_NEED_CARE = r'^[^\pL\pN]|[\x00-\x1f",;]'  # `_cell` leaves all other text as it is.
_ROWS_AT_ONCE = 1 << 16


def csv_bytes(header: Iterable[object], rows: Iterable[Iterable[object]]) -> bytes:
    """A CSV file that is safe to open in a spreadsheet.

    Floats read back exactly; None and NaN are empty cells. Text that a spreadsheet would run as a
    formula gets an apostrophe in front.

    Parameters
    ----------
    header : iterable
        The columns' names.
    rows : iterable of iterables

    Returns
    -------
    bytes
        UTF-8 with a byte-order mark.

    Examples
    --------
    >>> import chanviz as cv
    >>> cv.csv_bytes(["length", "kind"], [[41.5, "=salmon"]]).decode("utf-8-sig").split()
    ['length,kind', "41.5,'=salmon"]
    """
    lines = (",".join(map(_cell, row)) or '""' for row in chain([header], rows))
    return "".join(line + "\r\n" for line in lines).encode("utf-8-sig", errors="replace")


def csv_from_columns(header: Iterable[object], columns: Iterable[NDArray[Any]]) -> bytes:
    """As `csv_bytes`, but quick for many rows. Each of two or more columns is numbers or text."""
    import pyarrow as pa
    import pyarrow.compute as pc

    def cells(values: NDArray[Any]) -> pa.Array:
        if values.dtype.kind in "iu":
            return pa.array(values).cast(pa.string())
        if values.dtype.kind == "f":
            numbers = pa.array(values.astype(float), from_pandas=True)
            with suppress(pa.ArrowInvalid):  # Whole numbers, such as long ids, get no exponent.
                numbers = numbers.cast(pa.int64())
            return numbers.cast(pa.string()).fill_null("")
        coded = pa.array(values.astype(object), pa.string(), from_pandas=True)
        coded = coded.fill_null("").dictionary_encode()
        texts = coded.dictionary
        needs_care = pc.match_substring_regex(texts, _MAY_NEED_CARE)
        safe = pa.array(map(_cell, texts.filter(needs_care).to_pylist()), pa.string())
        return pc.replace_with_mask(texts, needs_care, safe).take(coded.indices)

    columns, file = list(columns), io.BytesIO()
    file.write(csv_bytes(header, []))
    for start in range(0, max(map(len, columns)), _ROWS_AT_ONCE):
        block = (cells(column[start : start + _ROWS_AT_ONCE]) for column in columns)
        lines = pc.binary_join_element_wise(*block, ",")
        file.write(
            pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\r\n")[0].as_buffer()
        )
        file.write(b"\r\n")
    return file.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if value is None or isinstance(value, int | float):
        return "" if value is None or value != value else str(value)
    text = str(value).replace("\0", "")
    if not _NEGATIVE_NUMBER.fullmatch(text):
        text = _FORMULA_START.sub("'", text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
