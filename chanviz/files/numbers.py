"""Which columns of a table are numbers, and whether they use a decimal point or a decimal comma."""

import re

import pyarrow as pa
import pyarrow.compute as pc

_MISSING_TEXT = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"]
_PLACEHOLDERS = ["na", "n.a.", "n.d.", "None", "none", "-", "–", "—", "--", "?", ".", "\\N", "<NA>"]
_SPREADSHEET_ERRORS = ["#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NV"]
_MISSING_NUMBER = _MISSING_TEXT + _PLACEHOLDERS + _SPREADSHEET_ERRORS
_SPACERS = " \u00a0\u202f\u2009'’"
_GROUPING = {".": ",", ",": "."}  # by decimal mark
_CELLS_TRIED_FIRST = 64


def _spelling(mark: str) -> str:
    group = f"[{_GROUPING[mark]}{_SPACERS}]"
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+)"
    return f"^[-+−]?(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?$"


_SPELLINGS = {mark: _spelling(mark) for mark in _GROUPING}
_ANY_SPELLING = re.compile("|".join(_SPELLINGS.values()))
_WITH_UNIT = r"-?([$€£¥]\s?)?[-−]?[0-9](?:[0-9.,]*[0-9])?(\s?[%€°][CF]?|\s[^\s0-9]{1,6})?"
_EITHER_WAY = "^[-+−]?(?:[0-9]+|[1-9][0-9]{0,2}[.,][0-9]{3})$"


def is_number(cell: str) -> bool:
    return _ANY_SPELLING.match(cell) is not None


def has_decimal_comma(cell: str) -> bool:
    return "," in cell and re.match(_SPELLINGS[","], cell) is not None


def is_missing(cell: str) -> bool:
    return cell in _MISSING_NUMBER


def typed_columns(
    columns: dict[str, pa.ChunkedArray], separator: str, stored: dict[str, pa.ChunkedArray]
) -> dict[str, pa.ChunkedArray]:
    """Columns of strings as floats where every cell is a number or missing.

    A column like 1,234 that reads both ways follows the table's other columns. `stored` holds
    the values that a sheet stores as numbers: they have no spelling, so only the rest is judged.
    """
    typed, marks_in_use, undecided = {}, set(), {}
    for name, column in columns.items():
        cells = column
        if name in stored:
            if stored[name].null_count == 0:
                typed[name] = stored[name]
                continue
            cells = pc.if_else(stored[name].is_valid(), None, column)
        plain = _plain_floats(cells)
        if plain is None or pc.any(pc.is_nan(plain)).as_py():
            cells = _with_nulls(cells, _MISSING_NUMBER)
            plain = _plain_floats(cells)
        if plain is not None and (separator == "," or not _all_match(cells, _EITHER_WAY)):
            typed[name] = plain
            if "." not in marks_in_use and not _all_match(cells, _EITHER_WAY):
                marks_in_use.add(".")
            continue
        is_mixed = name in stored and stored[name].null_count < len(column)
        if not (is_mixed and pc.any(pc.ends_with(cells, "%")).as_py()):  # 25% is not 25 beside 0.3
            cells = _tidied(cells)
        marks = [mark for mark, spelling in _SPELLINGS.items() if _all_match(cells, spelling)]
        if not marks:
            typed[name] = _with_nulls(column, _MISSING_TEXT)
        elif len(marks) == 1:
            typed[name] = _as_floats(cells, marks[0])
            marks_in_use.add(marks[0])
        else:
            undecided[name] = cells

    for name, cells in undecided.items():
        mark = next(iter(marks_in_use)) if len(marks_in_use) == 1 else None
        typed[name] = _as_floats(cells, mark or _only_reading(name, cells, separator))
    for name, numbers in stored.items():
        if typed[name].type == numbers.type:
            typed[name] = pc.coalesce(numbers, typed[name])
    return {name: typed[name] for name in columns}


def _tidied(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Numbers without a unit that they all share, and with (5) and 5- written as -5."""
    examples = cells[:1000].drop_null()[:_CELLS_TRIED_FIRST].to_pylist()
    if not all(re.search(r"\d", example) for example in examples):
        return cells
    if any(re.search("[０-９]", example) for example in examples):
        cells = pc.utf8_normalize(cells, "NFKC")
    unit = re.fullmatch(_WITH_UNIT, examples[0]) if examples else None
    if unit and any(unit.groups()):
        before, after = map(re.escape, unit.groups(""))
        if _all_match(cells, pattern := f"^(-?){before}(.*[0-9]){after}$"):
            cells = pc.replace_substring_regex(cells, pattern, r"\1\2")
    if pc.any(pc.or_(pc.ends_with(cells, ")"), pc.ends_with(cells, "-"))).as_py():
        cells = pc.replace_substring_regex(cells, r"^\((.+)\)$|^(.+)-$", r"-\1\2")
    return cells


def _only_reading(name: str, cells: pa.ChunkedArray, separator: str) -> str:
    """The decimal mark of a column on which no other column sheds light."""
    doubtful = cells.filter(pc.match_substring_regex(cells, "[.,]" if separator == ";" else ","))
    if len(doubtful) == 0:
        return "."
    value = doubtful[0].as_py()
    raise ValueError(
        f"in column '{name}', {value} could mean {value.replace(',', '.')} or "
        f"{re.sub('[.,]', '', value)}; save the table without thousands separators, "
        "or with another number of decimals"
    )


def _with_nulls(column: pa.ChunkedArray, spellings: list[str]) -> pa.ChunkedArray:
    missing = pc.is_in(column, pa.array(spellings))
    return pc.if_else(missing, None, column) if pc.any(missing).as_py() else column


def _all_match(cells: pa.ChunkedArray, pattern: str) -> bool:
    return all(
        pc.all(pc.match_substring_regex(part, pattern), min_count=0).as_py()
        for part in (cells[:_CELLS_TRIED_FIRST], cells)
    )


def _plain_floats(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    try:
        cells[:_CELLS_TRIED_FIRST].cast(pa.float64())
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def _as_floats(cells: pa.ChunkedArray, mark: str) -> pa.ChunkedArray:
    digits = pc.replace_substring_regex(cells, f"[{_GROUPING[mark]}{_SPACERS}]", "")
    return pc.replace_substring(pc.replace_substring(digits, mark, "."), "−", "-").cast(
        pa.float64()
    )
