"""Which columns of a table are numbers, with which decimal mark, and which cells are missing."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chanviz.files.notes import quoted
from chanviz.files.tables.numbers import (
    DECIMAL_MARKS,
    GROUPING,
    INFINITE,
    MISSING_NUMBER,
    MISSING_TEXT,
    QUOTED_NA,
    SPELLINGS,
    is_missing,
    unit_of,
)
from chanviz.files.tables.reading import MOST_UNREAD, ROWS_WORTH_THREADS, Reading
from chanviz.files.tables.text_columns import (
    Column,
    all_match,
    is_finite,
    may_hold,
    plain_floats,
    with_nulls,
)

_N_EXAMPLES = 64
_EITHER_WAY = {  # the plain numbers that the other decimal mark reads too
    "point": r"^[-+]?(?:[0-9]+|[1-9][0-9]{0,2}\.[0-9]{3})$",
    "comma": SPELLINGS["point"],
}
_MOST_LABELS = 10
_NUMBER_START = re.compile(r"\W*\d")


class _Plain(NamedTuple):
    """What a column shows by itself."""

    cells: Column  # null where a number would be missing
    floats: Column | None  # if all other cells are plain numbers
    decimal: str  # the mark that was tried


class Typing:
    """Turns columns of strings into floats or labels, and settles `reading.decimal`."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.decimals_in_use: set[str] = set()
        self.markers_in_use: set[str] = set()  # for a missing number
        self.markers_to_note: Counter[str] = Counter()

    def columns(self, texts: dict[str, Column], stored: dict[str, Column]) -> dict[str, Column]:
        """A column like 1,234 that reads both ways follows the table's other columns.

        `stored` holds the values that a sheet stores as numbers: they have no spelling, so only
        the rest is judged.
        """
        typed, undecided, in_use = {}, {}, self.decimals_in_use
        spelled = dict(texts)
        for name, numbers in stored.items():
            if numbers.null_count:
                spelled[name] = pc.if_else(numbers.is_valid(), None, texts[name])
            else:
                typed[name] = numbers
                del spelled[name]
        plains = dict(zip(spelled, self._plain_columns(spelled), strict=True))
        for name, plain in plains.items():
            cells, decimals = self._spelled_numbers(name, spelled[name], plain, stored.get(name))
            if len(decimals) == 1:
                typed[name] = _as_floats(cells, decimals[0])
                in_use.update(decimals)
            elif decimals:
                undecided[name] = cells
        for name, cells in undecided.items():
            decimal = next(iter(in_use)) if len(in_use) == 1 else self._only_reading(name, cells)
            typed[name] = _as_floats(cells, decimal)
        for name in typed.keys() & stored.keys():
            typed[name] = pc.coalesce(stored[name], typed[name])
        for name in filter(typed.__contains__, texts):
            self._record_unread(name, texts[name], typed[name])
        self.reading.decimal = self.reading.decimal or ("comma" if in_use == {"comma"} else "point")
        typed |= {
            name: self._labels(texts[name], plains[name]) for name in texts if name not in typed
        }
        for marker, count in self.markers_to_note.items():
            self.reading.note(count, f"cell(s) with {quoted(marker)}", "read as missing")
        return {name: typed[name] for name in texts}

    def _plain_columns(self, texts: dict[str, Column]) -> list[_Plain]:
        read = partial(_plain, decimal=self.reading.decimal)
        if all(len(column) < ROWS_WORTH_THREADS for column in texts.values()):
            return list(map(read, texts.values()))
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            return list(pool.map(read, texts.values()))

    def _spelled_numbers(
        self, name: str, column: Column, plain: _Plain, stored: Column | None
    ) -> tuple[Column, list[str]]:
        """A column's numbers, and the decimal marks that fit them: none if it is text."""
        cells, floats, decimal = plain
        is_null = cells.is_null() if cells.null_count else None
        has_commas = self.reading.separator == "comma"
        is_settled = self.reading.decimal or (
            has_commas and decimal == "point" and decimal in self.decimals_in_use
        )
        if floats is None:
            cells, decimals = self._written_numbers(name, cells, stored)
        elif is_settled:
            cells, decimals = floats, [decimal]
        elif not may_hold(cells, b".,eE") and is_finite(floats):  # whole numbers
            cells, decimals = floats, list(SPELLINGS)
        elif not all_match(cells, _EITHER_WAY[decimal]):
            cells, decimals = floats, [decimal]
        else:  # Between commas, a point is a decimal point.
            cells = floats if has_commas and decimal == "point" else cells
            decimals = list(SPELLINGS)
        if decimals and is_null is not None:
            markers = _tally(column.filter(is_null))
            if cells.null_count < len(cells) or stored is not None:
                self.markers_in_use.update(markers)
            self.markers_to_note.update({m: markers[m] for m in markers if m not in MISSING_TEXT})
        return cells, decimals

    def _written_numbers(
        self, name: str, cells: Column, stored: Column | None
    ) -> tuple[Column, list[str]]:
        """The same for numbers with units, grouped digits or stray cells among them."""
        n_stored = 0 if stored is None else len(stored) - stored.null_count
        filled = cells.drop_null() if cells.null_count else cells
        step = max(1, len(filled) // _N_EXAMPLES)
        examples = [cell for part in filled.chunks for cell in part[::step].to_pylist()]
        if not n_stored and 2 * len(list(filter(_NUMBER_START.match, examples))) < len(examples):
            return cells, []
        bare, unit = _without_unit(cells, examples, n_stored)
        fits = {
            decimal: pc.match_substring_regex(bare, f"{spelling}|{INFINITE}")
            for decimal, spelling in SPELLINGS.items()
            if self.reading.decimal in (None, decimal)
        }
        counts = {decimal: pc.sum(fit).as_py() or 0 for decimal, fit in fits.items()}
        decimals = [decimal for decimal in fits if counts[decimal] == max(counts.values())]
        fit = fits[decimals[0]]
        if counts[decimals[0]] < len(filled):
            strays, numbers = cells.filter(pc.invert(fit)), bare.filter(fit)
            n_distinct = len(numbers.unique()) + (len(stored.unique()) if stored else 0)
            is_mixed = not fit.equals(fits[decimals[-1]])  # as many points as commas
            if is_mixed or not _are_few(strays, len(numbers) + n_stored, n_distinct):
                return cells, []
            self._note_strays(name, strays, pc.invert(fit))
            bare = pc.if_else(fit, bare, None)
        if unit:
            self.reading.notes.append(
                f"In column {quoted(name)}, the unit {quoted(unit)} was taken off."
            )
        return bare, decimals

    def _note_strays(self, name: str, strays: Column, is_stray: Column) -> None:
        rows = np.flatnonzero(is_stray.fill_null(False).to_numpy()) + 1
        places = (f"{quoted(c.as_py())} in row {row}" for c, row in zip(strays, rows, strict=True))
        what = "cell(s) without a plain number"
        self.reading.note(len(strays), what, "read as missing", examples=places)
        self.reading.notes[-1] = f"In column {quoted(name)}, {self.reading.notes[-1]}"

    def _record_unread(self, name: str, texts: Column, numbers: Column) -> None:
        room = MOST_UNREAD - len(self.reading.unread)
        if room and numbers.null_count:
            rows = pc.indices_nonzero(
                pc.and_(numbers.is_null(), pc.binary_length(texts).cast("bool"))
            )
            self.reading.unread += [(at, name, texts[at].as_py()) for at in rows[:room].to_pylist()]

    def _only_reading(self, name: str, cells: Column) -> str:
        """The decimal mark of a column on which no other column sheds light."""
        if cells.type == pa.float64():
            return "point"
        doubtful = cells.filter(pc.match_substring(cells, ","))
        if not len(doubtful) and self.reading.separator != "comma":
            # Programs write 3.600 and 1.800. Spreadsheets, or 987 beside them, may mean thousands.
            pointed = cells.filter(pc.match_substring(cells, "."))
            has_whole = len(pointed) < len(cells) - cells.null_count
            if has_whole or self.reading.separator in ("semicolon", "tab"):
                doubtful = pointed
        if not len(doubtful):
            return "point"
        value = doubtful[0].as_py()
        advice = "set the decimal mark to point or comma"
        if self.reading.separator == "none" and "," in value:
            advice += ", or set the separator to comma for two columns"
        raise ValueError(
            f"in column {quoted(name)}, {value} could mean {value.replace(',', '.')} or "
            f"{re.sub('[.,]', '', value)}; {advice}"
        )

    def _labels(self, column: Column, plain: _Plain) -> Column:
        """Text, with missing values where it has the markers that the numbers have."""
        nulls = _tally(column.filter(plain.cells.is_null()))
        found = {text: count for text, count in nulls.items() if is_missing(text)}
        if "NA" in found and self._is_na_a_code(column, found["NA"]):
            del found["NA"]
        missing = [text for text in found if text == "" or text in self.markers_in_use]
        noted = [text for text in missing if text not in MISSING_TEXT]
        if not self.reading.keep_all:
            usual = [t for t in found if t in MISSING_TEXT and t not in (*missing, QUOTED_NA)]
            missing, noted = missing + usual, noted + usual
        self.markers_to_note.update({text: found[text] for text in noted})
        labels = plain.cells if len(missing) == len(nulls) else with_nulls(column, missing)
        return (
            pc.if_else(pc.equal(labels, QUOTED_NA), "NA", labels) if QUOTED_NA in found else labels
        )

    def _is_na_a_code(self, column: Column, count: int) -> bool:
        """Where the numbers use NA for missing, it must fill half of an even share, and recur."""
        if self.reading.quotes_codes or not _has_codes(column):
            return False
        is_frequent = count > 2 and 2 * count * len(column.unique()) >= len(column)
        return is_frequent or "NA" not in self.markers_in_use


def _has_codes(column: Column) -> bool:
    """Whether "NA" stands among codes in capitals, such as "EU" and "APAC"."""
    labels = column.unique()
    codes = labels.filter(pc.match_substring_regex(labels, "^[A-Z]{2,}$")).to_pylist()
    return bool(set(codes) - {"NA", "TRUE", "FALSE", "YES", "NO", "MALE", "FEMALE"})


def _are_few(strays: Column, n_numbers: int, n_distinct: int) -> bool:
    """Whether the words are exceptions among numbers, and not classes as in 1, 2, "3+"."""
    n_words = len(strays.unique())
    all_recur = len(strays) > n_words and n_numbers >= 2 * n_distinct
    if all_recur and n_words + n_distinct <= _MOST_LABELS:
        return False
    return len(strays) < n_numbers and n_words <= max(2, n_numbers / 10)


def _without_unit(cells: Column, examples: list[str], n_stored: int) -> tuple[Column, str]:
    """Numbers without the unit that most of them have, and with (5) and 5- written as -5."""
    if re.search("[０-９]", "".join(examples)):
        cells = pc.utf8_normalize(cells, "NFKC")
    if any(pc.any(pc.ends_with(cells, end)).as_py() for end in ")-"):
        cells = pc.replace_substring_regex(cells, r"^\((.+)\)$|^(.+)-$", r"-\1\2")
    units = Counter(unit for unit in map(unit_of, examples) if unit is not None)
    unit = max(units, key=units.__getitem__, default="")
    if not unit or (n_stored and "%" in unit):  # 25% is not 25 beside a stored 0.3
        return cells, ""
    before, _, after = unit.partition("#")
    start, end = re.escape(before.strip()), re.escape(after.strip())
    pattern = f"^(-?){start}[\\s\u00a0\u202f]?(.*[0-9])[\\s\u00a0\u202f]?{end}$"
    return pc.replace_substring_regex(cells, pattern, r"\1\2"), (before + after).strip()


def _tally(cells: Column) -> dict[str, int]:
    counts = cells.value_counts().to_pylist() if cells else []
    return {each["values"]: each["counts"] for each in counts if each["values"] is not None}


def _plain(column: Column, decimal: str | None) -> _Plain:
    decimal = decimal or ("comma" if may_hold(column, b",") else "point")
    cells, floats = column, plain_floats(column, decimal)
    if floats is not None and is_finite(floats):  # Arrow reads "NaN" too.
        return _Plain(cells, floats, decimal)
    cells = with_nulls(column, MISSING_NUMBER)
    if cells.null_count > column.null_count:
        floats = plain_floats(cells, decimal)
    return _Plain(cells, floats, decimal)


def _as_floats(cells: Column, decimal: str) -> Column:
    if cells.type == pa.float64():
        return cells
    if (plain := plain_floats(cells, decimal)) is not None:
        return plain
    digits = pc.replace_substring_regex(cells, GROUPING[decimal], "")
    pointed = pc.replace_substring(digits, DECIMAL_MARKS[decimal], ".")
    return pc.replace_substring(pointed, "−", "-").cast(pa.float64())
