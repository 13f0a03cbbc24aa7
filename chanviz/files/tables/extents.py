"""How far a workbook's sheets reach, found without decoding them.

The decoder fills in the whole rectangle around a sheet's cells, so one stray value far from the
rest would take gigabytes although the file is tiny.
"""

import re
from functools import reduce
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# The address of a cell that has content: one that is only formatted closes its own tag.
_XLSX_CELL = re.compile(rb"""\sr=["']([A-Za-z]{1,3}[0-9]{1,9})["'][^>]*+(?<!/)>(?!</)""")
_PLAIN_XLSX_CELL = re.compile(rb"""<c r="([A-Z]{1,3}+[0-9]{1,9}+)"[^>]*+(?<!/)>(?!</)""")
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(\s[^>]*)?>")
_ODS_REPEATS = re.compile(rb"""-repeated=["']([0-9]{1,12})""")

Extent = tuple[int, int]  # rows and columns


def xlsx_sheet(parts: dict[str, bytes], sheet: str) -> bytes:
    """The XML of the sheet of this name."""
    by_file_name = {name.lower().rpartition("/")[2]: part for name, part in parts.items()}
    link = next(
        value
        for element in ElementTree.fromstring(by_file_name["workbook.xml"]).iterfind(".//{*}sheet")
        for key, value in element.items()
        if element.get("name") == sheet and key.endswith("}id")
    )
    links = ElementTree.fromstring(by_file_name["workbook.xml.rels"])
    target = next(element.attrib["Target"] for element in links if element.get("Id") == link)
    return next(part for name, part in parts.items() if f"/{name}".lower().endswith(target.lower()))


def xlsx_extent(xml: bytes) -> Extent:
    is_plain = xml.count(b'<c r="') == xml.count(b"<c ") > 0
    found = (_PLAIN_XLSX_CELL if is_plain else _XLSX_CELL).findall(xml)
    if not found:
        return 0, 0
    addresses = pc.ascii_upper(pa.array(found, pa.string()))
    rows = pc.ascii_ltrim(addresses, "ABCDEFGHIJKLMNOPQRSTUVWXYZ").cast(pa.int64()).to_numpy()
    columns = [
        reduce(lambda number, letter: 26 * number + ord(letter) - ord("A") + 1, letters, 0)
        for letters in pc.ascii_rtrim(addresses, "0123456789").unique().to_pylist()
    ]
    return int(np.ptp(rows)) + 1, max(columns) - min(columns) + 1


def ods_extent(parts: dict[str, bytes]) -> Extent:
    """Of the largest sheet, for they are all decoded at once."""
    extents, n_rows, n_columns = [[0, 0]], 0, 0
    for tag in _ODS_TAG.finditer(parts["content.xml"]):
        kind, attributes = tag.groups(b"")
        count = int(repeats[1]) if (repeats := _ODS_REPEATS.search(attributes)) else 1
        if not kind:
            extents.append([0, 0])
            n_rows = 0
        elif kind == b"-row":
            n_rows, n_columns = n_rows + count, 0
        else:
            n_columns += count
            if b"office:" in attributes:  # It has a value.
                extents[-1] = [n_rows, max(n_columns, extents[-1][1])]
    height, width = max(extents, key=lambda extent: extent[0] * extent[1])
    return height, width
