"""How a parameter names an upload: by its digest, with the part and the way it is read."""

import re
from dataclasses import dataclass

SEPARATORS = {
    "comma": ",",
    "semicolon": ";",
    "tab": "\t",
    "bar": "|",
    "space": " ",
    "none": "",
}
DECIMAL_MARKS = {"point": ".", "comma": ","}
MOST_PARTS = 99_999

_PATTERN = re.compile(
    r"(?P<file>upload-[0-9a-f]{16})(-(?P<part>[1-9][0-9]{0,4}))?"
    r"(?P<levels>\.levels)?"
    rf"(\.separator-(?P<separator>{'|'.join(SEPARATORS)}))?"
    r"(\.header-(?P<header>[0-9]{1,7}))?"
    rf"(\.decimal-(?P<decimal>{'|'.join(DECIMAL_MARKS)}))?"
)


@dataclass(frozen=True)
class Reference:
    """Written like `upload-0123456789abcdef-2.header-3`. None leaves the choice to the reader.

    `part` is a sheet, page or slice, counted from 1. With `levels` the file is an image, and a
    lesson on tables takes its grey levels.
    """

    file: str
    part: int | None = None
    levels: bool = False
    separator: str | None = None
    header: int | None = None
    decimal: str | None = None

    @staticmethod
    def parsed(name: str) -> "Reference | None":
        """None unless the name is an upload's."""
        if not (match := _PATTERN.fullmatch(name)):
            return None
        part, header = (int(match[key]) if match[key] else None for key in ("part", "header"))
        return Reference(
            match["file"],
            part=part,
            levels=bool(match["levels"]),
            separator=match["separator"],
            header=header,
            decimal=match["decimal"],
        )

    @property
    def index(self) -> int | None:
        """The part as the readers count it, from 0."""
        return self.part - 1 if self.part else None

    @property
    def table_settings(self) -> dict[str, str | int]:
        given = {"separator": self.separator, "header": self.header, "decimal": self.decimal}
        return {name: value for name, value in given.items() if value is not None}

    def __str__(self) -> str:
        settings = "".join(f".{name}-{value}" for name, value in self.table_settings.items())
        part, levels = f"-{self.part}" if self.part else "", ".levels" if self.levels else ""
        return self.file + part + levels + settings


def file_of(name: str) -> str:
    """An upload's name without its part and settings; a sample's name as it is."""
    reference = Reference.parsed(name)
    return reference.file if reference else name
