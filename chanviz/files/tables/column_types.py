"""Which columns of a table are numbers, with which decimal mark, and which cells are missing."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chanviz.files.tables.notes import listed, quoted, were
from chanviz.files.tables.numbers import (
    DECIMAL_MARKS,
    GROUPING,
    MISSING_NUMBER,
    MISSING_TEXT,
    SPELLINGS,
    unit_of,
)
from chanviz.maths.arrays import Ints

_CELLS_TRIED_FIRST = 64
_EITHER_WAY = "^[-+−]?(?:[0-9]+|[1-9][0-9]{0,2}[.,][0-9]{3})$"
_INFINITE = "^[-+]?(?:inf|Inf)$"
_MOST_LABELS = 10
_NUMBER_START = re.compile(r"\W*\d")

Column: TypeAlias = pa.ChunkedArray


@dataclass(eq=False)
class Typing:
    """Turns columns of strings into floats or labels, and keeps notes of what that changed."""

    row_numbers: Ints
    separator: str | None
    decimal: str | None  # found by `columns` if None
    keep_labels: bool  # even those such as "NA", unless the numbers use them for missing
    notes: list[str] = field(default_factory=list)
    _in_use: set[str] = field(default_factory=set)  # decimal marks
    _markers: Counter[str] = field(default_factory=Counter)  # for missing, among the numbers
    _told: Counter[str] = field(default_factory=Counter)  # markers that get a note

    def columns(self, texts: dict[str, Column], stored: dict[str, Column]) -> dict[str, Column]:
        """A column like 1,234 that reads both ways follows the table's other columns.

        `stored` holds the values that a sheet stores as numbers: they have no spelling, so only
        the rest is judged.
        """
        typed, undecided, in_use = {}, {}, self._in_use
        for name, column in texts.items():
            if name in stored:
                if stored[name].null_count == 0:
                    typed[name] = stored[name]
                    continue
                column = pc.if_else(stored[name].is_valid(), None, column)
            cells, decimals = self._spelled_numbers(name, column, stored.get(name))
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
        self.decimal = self.decimal or ("comma" if in_use == {"comma"} else "point")
        columns = {
            name: typed[name] if name in typed else self._labels(column)
            for name, column in texts.items()
        }
        for marker, count in self._told.items():
            self.notes.append(f"{were(count, 'cell', f'with {quoted(marker)}')} read as missing.")
        return columns

    def _spelled_numbers(
        self, name: str, column: Column, stored: Column | None
    ) -> tuple[Column, list[str]]:
        """A column's numbers, and the decimal marks that fit them: none if it is text."""
        cells, plain = column, _plain_floats(column)
        if plain is None or pc.any(pc.is_nan(plain)).as_py():
            cells = _with_nulls(column, pa.array(MISSING_NUMBER))
            plain = plain if cells is column else _plain_floats(cells)
        markers = column.filter(cells.is_null()) if cells.null_count else None
        if plain is not None and self.decimal != "comma":
            is_settled = self.decimal or (self.separator == "comma" and "point" in self._in_use)
            if is_settled or not _all_match(cells, _EITHER_WAY):
                cells, decimals = plain, ["point"]
            else:  # Between commas, a point is a decimal point.
                cells, decimals = plain if self.separator == "comma" else cells, list(SPELLINGS)
        else:
            cells, decimals = self._written_numbers(name, cells, stored)
        if decimals and markers is not None:
            tally = _tally(markers)
            if cells.null_count < len(cells) or stored is not None:
                self._markers.update(tally)
            self._told.update({text: n for text, n in tally.items() if text not in MISSING_TEXT})
        return cells, decimals

    def _written_numbers(
        self, name: str, cells: Column, stored: Column | None
    ) -> tuple[Column, list[str]]:
        """The same for numbers with units, grouped digits or stray cells among them."""
        n_stored = 0 if stored is None else len(stored) - stored.null_count
        filled = cells.drop_null()
        step = max(1, len(filled) // _CELLS_TRIED_FIRST)
        examples = [
            cell
            for part in filled.chunks
            for cell in part.take(np.arange(0, len(part), step)).to_pylist()
        ]
        if not n_stored and 2 * sum(map(_starts_as_number, examples)) < len(examples):
            return cells, []
        bare, unit = _without_unit(cells, examples, n_stored)
        fits = {
            decimal: pc.match_substring_regex(bare, f"{spelling}|{_INFINITE}")
            for decimal, spelling in SPELLINGS.items()
            if self.decimal in (None, decimal)
        }
        counts = {decimal: pc.sum(fit, min_count=0).as_py() for decimal, fit in fits.items()}
        decimals = [decimal for decimal in fits if counts[decimal] == max(counts.values())]
        fit = fits[decimals[0]]
        strays = cells.filter(pc.invert(fit))
        if len(strays):
            numbers = bare.filter(fit)
            n_distinct = len(numbers.unique()) + (len(stored.unique()) if stored else 0)
            is_mixed = not fit.equals(fits[decimals[-1]])  # as many points as commas
            if is_mixed or not _are_few(strays, len(numbers) + n_stored, n_distinct):
                return cells, []
            self._note_strays(name, strays, pc.invert(fit))
            bare = pc.if_else(fit, bare, None)
        if unit:
            self.notes.append(f"In column {quoted(name)}, the unit {quoted(unit)} was taken off.")
        return bare, decimals

    def _note_strays(self, name: str, strays: Column, is_stray: Column) -> None:
        rows = self.row_numbers[np.flatnonzero(is_stray.fill_null(False).to_numpy())]
        first = zip(strays[:3].to_pylist(), rows, strict=False)
        where = listed([f"{quoted(text)} in row {row}" for text, row in first], len(strays))
        self.notes.append(
            f"In column {quoted(name)}, {were(len(strays), 'cell', 'without a plain number')} "
            f"read as missing: {where}."
        )

    def _only_reading(self, name: str, cells: Column) -> str:
        """The decimal mark of a column on which no other column sheds light."""
        if cells.type == pa.float64():
            return "point"
        doubtful = cells.filter(pc.match_substring(cells, ","))
        if not len(doubtful) and self.separator != "comma":
            # Programs write 3.600 and 1.800. Spreadsheets, or 987 beside them, may mean thousands.
            pointed = cells.filter(pc.match_substring(cells, "."))
            has_whole = len(pointed) < len(cells) - cells.null_count
            if has_whole or self.separator in ("semicolon", "tab"):
                doubtful = pointed
        if not len(doubtful):
            return "point"
        value = doubtful[0].as_py()
        pair = ", or set the separator to comma for two columns"
        raise ValueError(
            f"in column {quoted(name)}, {value} could mean {value.replace(',', '.')} or "
            f"{re.sub('[.,]', '', value)}; set the decimal mark to point or comma"
            + (pair if self.separator == "none" and "," in value else "")
        )

    def _labels(self, column: Column) -> Column:
        """Text, with missing values where it has the markers that the numbers have."""
        found = _tally(column.filter(pc.is_in(column, pa.array(MISSING_NUMBER))))
        missing = [text for text in found if text == "" or text in self._markers]
        told = [text for text in missing if text not in MISSING_TEXT]
        if not self.keep_labels:
            usual = [text for text in found if text in MISSING_TEXT and text not in missing]
            if "NA" in usual and _has_codes(column):
                usual.remove("NA")
            missing, told = missing + usual, told + usual
        self._told.update({text: found[text] for text in told})
        return _with_nulls(column, pa.array(missing)) if missing else column


def _starts_as_number(cell: str) -> bool:
    return _NUMBER_START.match(cell) is not None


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
    if any(re.search("[０-９]", example) for example in examples):
        cells = pc.utf8_normalize(cells, "NFKC")
    if pc.any(pc.or_(pc.ends_with(cells, ")"), pc.ends_with(cells, "-"))).as_py():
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
    return {each["values"]: each["counts"] for each in cells.drop_null().value_counts().to_pylist()}


def _with_nulls(column: Column, spellings: pa.Array) -> Column:
    missing = pc.is_in(column, spellings)
    return pc.if_else(missing, None, column) if pc.any(missing).as_py() else column


def _all_match(cells: Column, pattern: str) -> bool:
    return all(
        pc.all(pc.match_substring_regex(part, pattern), min_count=0).as_py()
        for part in (cells[:_CELLS_TRIED_FIRST], cells)
    )


def _plain_floats(cells: Column) -> Column | None:
    try:
        cells[:_CELLS_TRIED_FIRST].cast(pa.float64())
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def _as_floats(cells: Column, decimal: str) -> Column:
    if cells.type == pa.float64():
        return cells
    if decimal == "point" and (plain := _plain_floats(cells)) is not None:
        return plain
    digits = pc.replace_substring_regex(cells, GROUPING[decimal], "")
    pointed = pc.replace_substring(digits, DECIMAL_MARKS[decimal], ".")
    return pc.replace_substring(pointed, "−", "-").cast(pa.float64())
