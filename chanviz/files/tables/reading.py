"""The record of how a table is read, and the limits on its size."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

MOST_ROWS = 1_000_000
MOST_COLUMNS = 2_000
MOST_FOOTER_ROWS = 10
LINES_EXAMINED = 200
ROWS_WORTH_THREADS = 5_000
MOST_UNREAD = 20  # pandas copies them with every column that is taken

_MOST_EXAMPLES = 3


@dataclass
class Reading:
    """Starts with the user's settings. The reader fills in those that are None, and adds notes."""

    separator: str | None = None
    header: int | None = None
    decimal: str | None = None
    sheet: int = 0
    keep_all: bool = False  # The user gave every setting, so no row is taken for units or a total.
    quotes_codes: bool = False  # As R does, so NA without quotation marks is no code.
    notes: list[str] = field(default_factory=list)
    unread: list[tuple[int, str, str]] = field(default_factory=list)  # row index, column, text

    def note(self, count: int, what: str, action: str, examples: Iterable[str] = ()) -> None:
        """Such as "2 empty rows were left out." for "empty row(s)". Nothing if `count` is 0."""
        if not count:
            return
        ending, verb = ("", "was") if count == 1 else ("s", "were")
        note = f"{count:,} {what.replace('(s)', ending, 1)} {verb} {action}"
        if shown := list(islice(examples, _MOST_EXAMPLES)):
            note += ": " + ", ".join(shown)
            if count > len(shown):
                note += f" and {count - len(shown):,} more"
        self.notes.append(note + ".")


def most_lines() -> int:
    """More lines than this cannot be within the limit, whatever stands around the rows."""
    return MOST_ROWS + LINES_EXAMINED + MOST_FOOTER_ROWS


def require_size(n_rows: int, n_columns: int) -> None:
    if n_rows > MOST_ROWS:
        raise ValueError(f"the table has more than the limit of {MOST_ROWS:,} rows")
    if n_columns > MOST_COLUMNS:
        raise ValueError(f"the table has more than the limit of {MOST_COLUMNS:,} columns")
