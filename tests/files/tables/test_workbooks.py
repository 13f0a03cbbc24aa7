import datetime
import io
import re
import struct
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import python_calamine
from hypothesis import given, settings
from hypothesis import strategies as st

from chanviz.files import read_table, sheet_names, source, unpack_zip
from chanviz.files.source import RefusalError
from chanviz.paths import ASSETS

HEADER = ["Länge", "Gewicht", "Art"]
BODY = [[41.5, 1.234, "Lachs"], [38.25, -980, "Lachs"], [40, 15000.75, "Barsch"]]
CLEAN = read_table("\n".join(",".join(map(str, row)) for row in [HEADER, *BODY]).encode())


def workbook(*sheets, merged=(), edit=None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for index, rows in enumerate(sheets):
        sheet = book.create_sheet(f"Blatt {index}")
        for row in rows:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    if edit:
        edit(book)
    book.save(file)
    return file.getvalue()


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return file.getvalue()


def ods(rows, tail=""):
    def cell(value):
        if isinstance(value, str):
            text = f"<text:p>{value}</text:p>"
            return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f'<r><table:table table:name="a">{body}{tail}</table:table></r>',
        }
    )


def blank_ods_rows(n_rows, last_cell=""):
    blanks = '<table:table-cell table:number-columns-repeated="1000"/>'
    return (
        f'<table:table-row table:number-rows-repeated="{n_rows}">{blanks}</table:table-row>'
        f"<table:table-row>{blanks}{last_cell}</table:table-row>"
    )


def far_cell(address, value):
    def edit(book):
        book.worksheets[-1][address] = value
        book.worksheets[-1][address].font = openpyxl.styles.Font(bold=True)

    return edit


COVER = [["Catch of May"], [], ["Author", "Ann"], ["Year", 2026], ["Version", 3]]
SAVED_AS = {
    "clean": workbook([HEADER, *BODY]),
    "merged title": workbook([["Catch of May"], [], HEADER, *BODY], merged=["A1:C1"]),
    "two header rows": workbook(
        [["Fish", None, "Art"], [*HEADER[:2]], *BODY], merged=["A1:B1", "C1:C2"]
    ),
    "merged labels": workbook([HEADER, *BODY], merged=["C2:C3"]),
    "indented": workbook(
        [[], [None, "May"], *([None, None, *row] for row in [HEADER, *BODY, ["Total", 5]])]
    ),
    "blank rows": workbook([HEADER, *[[]] * 300, BODY[0], [" "], *BODY[1:]]),
    "units, total and note": workbook([HEADER, ["cm", "g"], *BODY, ["Total", 9], [], ["By Ann"]]),
    "numbers as text": workbook([HEADER, *([f" {cell}" for cell in row] for row in BODY)]),
    "some typed with commas": workbook(
        [HEADER, ["41,5", *BODY[0][1:]], BODY[1], [40, "15.000,75", "Barsch"]]
    ),
    "one typed in full width": workbook([HEADER, ["４１.５", *BODY[0][1:]], *BODY[1:]]),
    "empty first sheet": workbook([], [HEADER, *BODY]),
    "cover": workbook(COVER, [HEADER, *BODY], [["x"], [1], [2], [3], [4]]),
    "hidden first sheet": workbook(
        [["x"], [1], [2], [3]],
        [HEADER, *BODY],
        edit=lambda book: setattr(book.worksheets[0], "sheet_state", "hidden"),
    ),
    "far cell, only formatted": workbook([HEADER, *BODY], edit=far_cell("XFD1048576", None)),
    "far cell on another sheet": workbook([HEADER, *BODY], [[1]], edit=far_cell("XFD1048576", 1)),
    "ods": ods([["Catch of May"], HEADER, *BODY], blank_ods_rows(1_048_000)),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_workbook_as_people_save_it_equals_the_clean_csv(name):
    pd.testing.assert_frame_equal(read_table(SAVED_AS[name]), CLEAN, check_exact=True)


def test_a_sample_equals_its_csv():
    path, file = ASSETS / "tables" / "penguins.csv", io.BytesIO()
    pd.read_csv(path).to_excel(file, index=False)
    pd.testing.assert_frame_equal(read_table(file.getvalue()), read_table(path), check_exact=True)


def test_kinds_of_cell():
    rows = [
        ["when", 2019, 2020, "ok", "code", "share"],
        [datetime.date(2026, 5, 1), "#DIV/0!", 1, True, 7, 0.3],
        [datetime.datetime(2026, 5, 2, 8, 30), "n/a", "#NAME?", False, "B\t2", "25%"],
        [datetime.time(8, 30), 0.1 + 0.7, 0, True, "C", 0.5],
    ]
    table = read_table(workbook(rows))
    assert table["when"].tolist() == ["2026-05-01", "2026-05-02 08:30:00", "08:30:00"]
    np.testing.assert_array_equal(
        table[["2019", "2020"]], [[np.nan, 1], [np.nan] * 2, [0.1 + 0.7, 0]]
    )
    assert table["ok"].tolist() == ["TRUE", "FALSE", "TRUE"]
    assert table["code"].tolist() == ["7", "B\t2", "C"]
    np.testing.assert_array_equal(table["share"], [0.3, np.nan, 0.5])
    assert "2 cells with a spreadsheet error were read as missing." in table.attrs["notes"]
    assert any("'25%' in row 2" in note for note in table.attrs["notes"])


def test_one_column_below_a_title():
    table = read_table(workbook([["Catch"], [None, "size, cm"], [None, 41.5], [None, "7,5"]]))
    assert table.to_dict("list") == {"size, cm": [41.5, 7.5]}


def test_a_refused_sheet_is_named_and_no_other_stands_in():
    content = workbook([["a", "b"], *[["1,234", n] for n in range(3)]], [["x", "y"], [1, 2]])
    with pytest.raises(ValueError, match="on the sheet 'Blatt 0', in column 'a', 1,234 could"):
        read_table(content)
    assert sheet_names(content) == ["Blatt 0", "Blatt 1"]
    assert read_table(content, "Blatt 1").to_dict("list") == {"x": [1], "y": [2]}
    assert read_table(content, decimal="point")["a"].tolist() == [1234] * 3


def test_a_column_of_words():
    table = read_table(workbook([["hand"], ["left"], ["right"], [], ["both"]]))
    assert table.to_dict("list") == {"hand": ["left", "right", "both"]}
    assert table.attrs["notes"] == ["1 empty row was left out."]


def test_the_header_row_is_numbered_as_on_the_sheet():
    content = workbook(
        [[], [], [None, "May"], [], [None, 5, 3], [None, 1, 2], [None, 4, "<1"], [None, 6, 7]]
    )
    table = read_table(content, header=5)
    assert (list(table), table.attrs["header"]) == (["5", "3"], 5)
    assert "'<1' in row 2" in table.attrs["notes"][1]
    assert read_table(content, header=0)["column 1"].tolist() == [5, 1, 4, 6]
    with pytest.raises(ValueError, match="row 4 is empty"):
        read_table(content, header=4)


@pytest.mark.parametrize("result", [b"<v />", b"<v>0</v>"], ids=["openpyxl", "XlsxWriter"])
def test_formulas_without_saved_results_are_missing_and_counted(result):
    parts = unpack_zip(workbook([["a", "b"], [1, "=A2*2"], [2, "=A3*2"], [3, 6]]), 1)
    name = "xl/worksheets/sheet1.xml"
    parts[name] = re.sub(rb"<v ?/>|<v></v>", result, parts[name])
    table = read_table(zipped(parts))
    np.testing.assert_array_equal(table["b"], [np.nan, np.nan, 6])
    assert table.attrs["notes"][0].startswith("No result is saved for 2 formulas")


def test_saved_results_are_read():
    parts = unpack_zip(workbook([["a", "b"], [0, "=A2*2"], [2, "=A3*2"]]), 1)
    name = "xl/worksheets/sheet1.xml"
    for result in (b"<v>0</v>", b"<v>4</v>"):
        parts[name] = re.sub(rb"<v ?/>|<v></v>", result, parts[name], count=1)
    table = read_table(zipped(parts))
    assert (table["b"].tolist(), table.attrs["notes"]) == ([0, 4], [])


def test_choosing_a_sheet():
    content = SAVED_AS["cover"]
    names = ["Blatt 0", "Blatt 1", "Blatt 2"]
    assert read_table(content).attrs == {
        "notes": [],
        "unread": [],
        "sheets": names,
        "sheet": 1,
        "separator": None,
        "header": 1,
        "decimal": "point",
    }
    assert (sheet_names(content), sheet_names(b"a,b\n1,2\n")) == (names, [])
    for sheet in (2, "Blatt 2"):
        table = read_table(content, sheet)
        assert (list(table), table.attrs["sheet"]) == (["x"], 2)
    for sheet in (3, -1, "Blatt", 1.0):
        with pytest.raises(ValueError, match="sheet must be"):
            read_table(content, sheet)
    with pytest.raises(ValueError, match="not a workbook"):
        read_table(b"a,b\n1,2\n", sheet=1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (workbook([]), "is empty"),
        (workbook([HEADER]), "no rows"),
        (workbook([["a", "b"], ["=1+1", "=2+2"]]), "no rows.* No result is saved for 2 formulas"),
        (zipped({"a.csv": "a,b"}), "not an xlsx or ods"),
        (zipped({"xl/workbook.xml": "<"}), "damaged"),
        (SAVED_AS["clean"][:2000], "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_workbook_is_explained(content, message):
    with pytest.raises(ValueError, match=message):
        read_table(content)


@pytest.mark.parametrize(
    ("address", "limit"),
    [("A1048576", "1,000,000 rows"), ("XFD2", "2,000 columns"), ("CV900000", "12,000,000 cells")],
)
def test_a_far_cell_is_refused_before_decoding(address, limit, monkeypatch):
    monkeypatch.delattr(python_calamine.CalamineWorkbook, "get_sheet_by_index")
    with pytest.raises(ValueError, match=f"limit of {limit}"):
        read_table(workbook([HEADER, *BODY], edit=far_cell(address, 1)))


def test_a_far_cell_in_ods_is_refused_before_decoding(monkeypatch):
    monkeypatch.delattr(python_calamine, "load_workbook")
    stray = '<table:table-cell office:value-type="float" office:value="1"/>'
    with pytest.raises(ValueError, match="spans 90,005 rows and 1,001 columns"):
        read_table(ods([HEADER, *BODY], blank_ods_rows(90_000, stray)))


def test_the_unpacked_size_is_limited(monkeypatch):
    parts = {"a": bytes(500_000), "b/c": b"x" * 500_000}
    assert unpack_zip(zipped(parts), 1) == parts
    monkeypatch.setattr(source, "MOST_UNPACKED_MEGABYTES", 1)
    with pytest.raises(ValueError, match=r"unpacked, .* limit of 1 MB"):
        read_table(zipped({**parts, "xl/workbook.xml": "<a/>"}))
    with pytest.raises(ValueError, match="ordinary zip compression"):
        unpack_zip(zipped({"a": "b"}, zipfile.ZIP_BZIP2), 1)


def test_a_file_is_not_unpacked_past_its_declared_size():
    content = zipped({"a": bytes(2**21)}).replace(struct.pack("<I", 2**21), struct.pack("<I", 99))
    with pytest.raises(ValueError, match="damaged"):
        unpack_zip(content, 1)


@settings(max_examples=40)
@given(
    st.lists(
        st.lists(
            st.sampled_from([None, 0, 1.5, "a", " ", "1,234", "NA", "Total", True]), max_size=3
        ),
        max_size=5,
    )
)
def test_any_sheet_is_read_or_refused(rows):
    try:
        assert len(read_table(workbook(rows))) > 0
    except ValueError as error:
        assert type(error) in (ValueError, RefusalError)
