import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chanviz.files import read_table, source
from chanviz.files.source import RefusalError
from chanviz.files.tables import delimited, reading
from chanviz.paths import ASSETS

CLEAN = "Länge,Gewicht,Art\n41.5,1200.5,Lachs\n38.25,-980,Wolfsbarsch\n40,15000.75,Lachs\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
HEADER, _, BODY = CLEAN.partition("\n")
EXPECTED = {
    "Länge": [41.5, 38.25, 40],
    "Gewicht": [1200.5, -980, 15000.75],
    "Art": ["Lachs", "Wolfsbarsch", "Lachs"],
}

SAVED_AS = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows-1252, decimal commas": EUROPEAN.encode("cp1252"),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "tabs, decimal commas": EUROPEAN.replace(";", "\t"),
    "windows lines": CLEAN.replace("\n", "\r\n"),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "separator hint": "sep=;\n" + EUROPEAN,
    "title": "Catch of May, 2026\n\n" + CLEAN,
    "settings": "Operator,Jane,lab 2\nDate,2026-05-01,noon\n\n" + CLEAN,
    "padded title": "Catch of May;;\n;;\n" + EUROPEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,\n"),
    "spaces": CLEAN.replace(",", " , "),
    "space before a quote": CLEAN.replace(",Lachs", ', "Lachs"'),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "thousands": CLEAN.replace("1200.5", '"1,200.5"').replace("15000.75", '"15,000.75"'),
    "european thousands": EUROPEAN.replace("1200,5", "1.200,5").replace("15000,75", "15.000,75"),
    "true minus": CLEAN.replace("-", "−"),
    "bracketed negative": CLEAN.replace("-980", "(980)"),
    "units in cells": CLEAN.replace("41.5", "41.5 cm")
    .replace("38.25", "38.25 cm")
    .replace("40,", "40 cm,"),
    "full-width digits": CLEAN.replace("41.5", "４１.５"),
    "row of units": f"{HEADER}\ncm,g,\n{BODY}",
    "total": CLEAN + "Total,15221.25,\n",
    "mean and sd": CLEAN + "Mean,5073.75,\nSD,8666.1,\n",
    "comment": "# scope export, v2, 2020\n" + CLEAN,
    "commented header": "# " + CLEAN,
    "footnote": CLEAN + "\nSource: harbour office\n",
}


def read(content):
    return read_table(content.encode() if isinstance(content, str) else content)


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_file_as_people_save_it_equals_the_clean_one(name):
    assert read(SAVED_AS[name]).to_dict("list") == EXPECTED


@pytest.mark.parametrize("name", ["penguins", "iris", "wine", "islands"])
def test_samples_match_pandas(name):
    path = ASSETS / "tables" / f"{name}.csv"
    pd.testing.assert_frame_equal(read_table(path), pd.read_csv(path), check_dtype=False)


def test_the_smallest_european_spreadsheet():
    table = read("Länge;Breite;Art\n41,5;12,0;Lachs".encode("cp1252"))
    assert table.to_dict("list") == {"Länge": [41.5], "Breite": [12.0], "Art": ["Lachs"]}


def test_short_utf8_with_symbols_is_not_taken_for_another_encoding():
    assert list(read("µm,°C,±\n1,2,3\n")) == ["µm", "°C", "±"]


@pytest.mark.parametrize("missing", ["", "NA", "n/a", "-", "?", "#DIV/0!"])
def test_missing_numbers(missing):
    np.testing.assert_array_equal(read(f"a,b\n{missing},1\n2.5,2\n3,3\n")["a"], [np.nan, 2.5, 3])


def test_short_rows_and_a_class_called_none():
    table = read("kind,a,b\nNone,1,2\nSome,3\nSome,5,6\n")
    assert table["kind"].tolist() == ["None", "Some", "Some"]
    np.testing.assert_array_equal(table["b"], [2, np.nan, 6])


@pytest.mark.parametrize(
    ("text", "names", "n_rows"),
    [
        ("5.1,3.5,a\n4.9,3.0,b\n", ["column 1", "column 2", "column 3"], 2),
        ("land,2019,2020\nA,5,6\nB,7,8\n", ["land", "2019", "2020"], 2),
        (",a,b\n0,5,6\n1,7,8\n", ["column 1", "a", "b"], 2),
        ('"a","b"\n"1",5,6\n"2",7,8\n', ["column 1", "a", "b"], 2),
        ("sample,450,550\nA,1.2,3.4\nB,2.2,3.1\n", ["sample", "450", "550"], 2),
        ("district,1,2,3\nA,5,6,2\nB,7,8,1\n", ["district", "1", "2", "3"], 2),
        ("a,1,2\nb,5,6\na,7,8\n", ["column 1", "column 2", "column 3"], 3),
        ("name,score\nAnn,absent\nBob,12\nCy,14\n", ["name", "score"], 3),
        ("a,b\n<0.1,<0.2\n1,2\n3,4\n", ["a", "b"], 3),
        ("a;b\nx;1\ny;2\nCount\n2\n", ["a", "b"], 4),
        ("a,a\n1,2\n", ["a", "a (2)"], 1),
        ('a,"two\nlines"\n1,2\n', ["a", "two lines"], 1),
    ],
)
def test_headers(text, names, n_rows):
    table = read(text)
    assert (list(table), len(table)) == (names, n_rows)


@pytest.mark.parametrize("text", ["size\n41.5\n7\n", "size\n41,5\n7\n", "41.5\n7\n"])
def test_one_column(text):
    assert read(text).to_numpy().tolist() == [[41.5], [7]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("41,5\r\n38,25\r\n", {"column 1": [41.5, 38.25]}),
        ("41,5\r\n40\r\n\r\n-0,25", {"column 1": [41.5, 40, -0.25]}),
        ("1.200,5\n980,25\n", {"column 1": [1200.5, 980.25]}),
        ("7", {"column 1": [7]}),
        ("Catch of May, 2026\n\nLänge\n41,5\n7\n", {"Länge": [41.5, 7]}),
        ('"Länge, cm"\n41,5\n7\n', {"Länge, cm": [41.5, 7]}),
        ("size\n1\nabc\ndef\n", {"size": ["1", "abc", "def"]}),
        ("41,5\t1,25\r\n7\t2,5", {"column 1": [41.5, 7], "column 2": [1.25, 2.5]}),
        ("x, cm\tkind\n1,5\ta, b\n2,5\tc, d\n", {"x, cm": [1.5, 2.5], "kind": ["a, b", "c, d"]}),
        ("\t\t\n\ta\tb\n\t1,5\t2\n\t3\t4\n\tTotal\t6\n", {"a": [1.5, 3], "b": [2, 4]}),
        ("1,5.5\n2,6.5\n", {"column 1": [1, 2], "column 2": [5.5, 6.5]}),
        ("sep=,\n7,5\n2,6\n", {"column 1": [7, 2], "column 2": [5, 6]}),
    ],
)
def test_text_pasted_from_a_spreadsheet(text, expected):
    assert read(text).to_dict("list") == expected


def test_commas_that_could_separate_two_columns_are_told():
    assert "For two columns" in read("41,5\n38,25\n").attrs["notes"][1]
    assert len(read("41,5\n38\n").attrs["notes"]) == 1


@pytest.mark.parametrize("above", ["", "Results\n", "Pulse of the class\n\n", "# pulse\n"])
@pytest.mark.parametrize("below", ["", "Source: our lab\n"])
def test_pairs_that_are_read_as_one_number_are_told(above, below):
    text = f"{above}84,66\n70,72\n91,80\n{below}".encode()
    assert any("set the separator to comma" in note for note in read(text).attrs["notes"])
    assert read_table(text, separator="comma").to_numpy().tolist() == [[84, 66], [70, 72], [91, 80]]


def test_spaces_that_could_separate_two_columns_are_told():
    table = read("Results\n170 120\n182 135\n")
    assert table["Results"].tolist() == [170120, 182135]
    assert "set the separator to space" in table.attrs["notes"][0]


def test_guesses_about_rows_are_told():
    assert read(CLEAN).attrs["notes"] == []
    for name, told in (("row of units", "read as units"), ("mean and sd", "2 rows of totals")):
        assert told in read(SAVED_AS[name]).attrs["notes"][0]


def test_a_doubtful_column_follows_the_others():
    assert read("a;b\n1,234;0,5\n")["a"].tolist() == [1.234]
    assert read("a;b\n1.234;0,5\n")["a"].tolist() == [1234]
    assert read('a,b\n"1,234",0.5\n')["a"].tolist() == [1234]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        ("a,b\n", "no rows"),
        ("a;b\n1,234;5\n", "1,234 could mean 1.234 or 1234"),
        ("a,b\n1,2\n3,4\n5,6,7\n", "line 4 has 3 values"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "line 2 has 4 values"),
        ('a,b\n1,2\n3,"x\n4,y\n5,z\n', "quotation mark"),
        ("a b c\n1 2 3\n4 5\n6 7 8\n", "line 3 has 2 values.* separator or header row"),
        (b"PK\x03\x04rest", "damaged"),
        ((ASSETS / "images" / "brain.png").read_bytes(), "not text"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_bad_file_is_explained(content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_limits(monkeypatch):
    monkeypatch.setattr(reading, "MOST_ROWS", 2)
    with pytest.raises(ValueError, match="limit of 2 rows"):
        read(CLEAN)
    assert len(read("a,b\n1,2\n" + ",\n\n" * 300 + '3,"' + "x\n" * 300 + '"\n')) == 2
    monkeypatch.delattr(delimited, "_read_cells")  # Far past the limit, no cell is parsed.
    with pytest.raises(ValueError, match="limit of 2 rows"):
        read(HEADER + "\n" + BODY * 100)
    monkeypatch.setattr(source, "MOST_MEGABYTES", 1)
    with pytest.raises(ValueError, match="limit of 1 MB"):
        read_table(io.BytesIO(b"1,2\n" * 2**19))


@given(st.text('ab1.,;\t"\n -', max_size=40))
def test_any_text_is_read_or_refused(text):
    try:
        assert len(read(text)) > 0
    except ValueError as error:
        assert type(error) in (ValueError, RefusalError)


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=9),
    st.sampled_from(".,"),
)
def test_floats_survive_with_either_decimal_mark(values, mark):
    table = pd.DataFrame({"value": values, "half": 0.5})
    assert read(table.to_csv(sep=";", decimal=mark, index=False))["value"].tolist() == values


@pytest.mark.parametrize("gap", ["", "\n"])
def test_settings_above_two_columns_are_not_their_header(gap):
    rows = "".join(f"{n}.5,{n}\n" for n in range(9))
    table = read_table(f"Operator,Jane\nDate,2026-05-01\nSamples,9\n{gap}L,G\n{rows}".encode())
    assert table.to_dict("list") == {"L": [n + 0.5 for n in range(9)], "G": list(range(9))}
    assert table.attrs["notes"] == ["3 rows above the table were left out."]


@pytest.mark.parametrize("first", ["<1,<2\n<1,<3", "NA,NA\nNA,n/a", "low,1\nlow,low", "a,b\nc,2"])
def test_words_in_the_first_rows_of_data_are_no_header(first):
    table = read_table(("L,G\n" + first + "\n" + "1,2\n" * 9).encode())
    assert list(table) == ["L", "G"]
