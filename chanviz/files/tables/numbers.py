"""How numbers and missing values are spelled in a table's cells."""

import re

QUOTED_NA = '"NA"'  # R writes the label so, and a missing value without the marks.
MISSING_TEXT = ["", "NA", QUOTED_NA, "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"]
_PLACEHOLDERS = ["na", "n.a.", "n.d.", "None", "none", "-", "–", "—", "--", "?", ".", "\\N", "<NA>"]
_SPREADSHEET_ERRORS = ["#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NV"]
MISSING_NUMBER = MISSING_TEXT + _PLACEHOLDERS + _SPREADSHEET_ERRORS

DECIMAL_MARKS = {"point": ".", "comma": ","}
GROUPING = {"point": "[, \u00a0\u202f\u2009'’]", "comma": "[. \u00a0\u202f\u2009'’]"}


def _spelling(decimal: str, fraction: str) -> str:
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{GROUPING[decimal]}[0-9]{{3}})+)"
    mark = DECIMAL_MARKS[decimal]
    return f"^[-+−]?(?:{whole}(?:{fraction})?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?$"


INFINITE = "^[-+]?(?:inf|Inf)$"
SPELLINGS = {"point": _spelling("point", r"\.[0-9]*"), "comma": _spelling("comma", ",[0-9]+")}

_MISSING = frozenset(MISSING_NUMBER)
_ANY_SPELLING = re.compile("|".join([*SPELLINGS.values(), INFINITE]))
_WITH_UNIT = re.compile(
    r"-?([$€£¥]\s?)?[-−+]?([0-9](?:[0-9.,]*[0-9])?)(\s?[%€°º][CF]?|\s[^\s0-9,;|]{1,7})?"
)


def is_number(cell: str) -> bool:
    return _ANY_SPELLING.match(cell) is not None


def has_decimal_comma(cell: str) -> bool:
    return "," in cell and re.match(SPELLINGS["comma"], cell.rstrip("%°€ ")) is not None


def is_missing(cell: str) -> bool:
    return cell in _MISSING


def is_text(cell: str) -> bool:
    """Neither missing nor a number, with or without a unit."""
    return cell not in _MISSING and unit_of(cell) is None


def unit_of(cell: str) -> str | None:
    """A number's unit, with # for the number, as in "# cm"; empty if bare; None for other text."""
    if _ANY_SPELLING.match(cell):
        return ""
    match = _WITH_UNIT.fullmatch(cell)
    if match is None or not is_number(match[2]):
        return None
    return f"{match[1] or ''}#{match[3] or ''}"
