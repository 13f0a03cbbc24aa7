"""Numbers as a CSV file that is safe to open in a spreadsheet."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable

import numpy as np

# A spreadsheet that splits at semicolons or tabs starts a new cell after one, even within quotes.
_FORMULA_START = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[\s\"]*[-=+@－＝＋＠])|^(?=[\t\r])")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")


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
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)
    return file.getvalue().encode("utf-8-sig", errors="replace")


def _cell(value: object) -> object:
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if value is None or isinstance(value, int | float):
        return value if value == value else None
    text = str(value).replace("\0", "")
    return text if _NEGATIVE_NUMBER.fullmatch(text) else _FORMULA_START.sub("'", text)
