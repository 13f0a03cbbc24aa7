"""Text tables as other programs write them, the three settings, and the notes."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chanviz.files import read_table
from chanviz.files.source import RefusalError

NAN = float("nan")
CARS = {"column 1": ["Mazda RX4", "Fiat 128"], "mpg": [21, 32.4], "cyl": [6, 4]}
XY = {"x": [1.5, 3], "y": [2, 4]}
UNNAMED = {"column 1": [1.5, 3], "column 2": [2, 4]}
ANGLES = {"column 1": [19, 357, 351]}

TEXTS = {
    "height pressure\n170 120\n182 135": {"height": [170, 182], "pressure": [120, 135]},
    "population\n1 200\n3 400": {"population": [1200, 3400]},
    "body mass\n3 750\n987": {"body mass": [3750, 987]},
    "   x    y\n 1.5    2 \n   3    4\n": XY,
    "x y\n1,5 2\n3,0 4": XY,
    "x kind\n1,5 a\n2,25 b": {"x": [1.5, 2.25], "kind": ["a", "b"]},
    "Results of our trial\nSource: our lab\n\ntime s\n33\n20\n93": {"time s": [33, 20, 93]},
    "x  y\n--- ---\n1.5 2\n3 4": XY,
    "x,y\n-,-\n1.5,2\n3,4": XY,
    "| x | y |\n|---|---|\n| 1.5 | 2 |\n| 3 | 4 |": XY,
    "Some data, as it was\nmeasured in 1990\n\nSee: Smith\nand Lee, page 12\n\n x y\n1.5 2\n3 4\n"
    "5 6\n7 8\n9 1\n2 3": {"x": [1.5, 3, 5, 7, 9, 2], "y": [2, 4, 6, 8, 1, 3]},
    "1.5\t2\n3\t\t4\n": UNNAMED,
    "1.5\t\t2\n3\t\t\t4\n": UNNAMED,
    "plot name\tn\nPlot 1\t5\nPlot 2\t7": {"plot name": ["Plot 1", "Plot 2"], "n": [5, 7]},
    '"mpg" "cyl"\n"Mazda RX4" 21 6\n"Fiat 128" 32.4 4\n': CARS,
    '"mpg","cyl"\n"Mazda RX4",21,6\n"Fiat 128",32.4,4\n': CARS,
    "mpg\tcyl\nMazda RX4\t21\t6\nFiat 128\t32.4\t4\n": CARS,
    '"";"mpg";"cyl"\n"Mazda RX4";21;6\n"Fiat 128";32,4;4\n': CARS,
    '"","x"\n"1",5.1\n"2",4.9\n': {"column 1": [1, 2], "x": [5.1, 4.9]},
    '"","x"\n"1","a"\n"2","b"\n': {"column 1": [1, 2], "x": ["a", "b"]},
    '"x"\n"a \\"b\\"" 5.1\n"c" 4.9\n': {"column 1": ['a "b"', "c"], "x": [5.1, 4.9]},
    ",0\n0,1.5\n1,2.5\n": {"column 1": [0, 1], "0": [1.5, 2.5]},
    "'x','y'\n'1.5','2'\n'3','4'": XY,
    "'1.5','2'\n'3','4'": UNNAMED,
    "n,years\n1,'90s\n2,'80s": {"n": [1, 2], "years": ["'90s", "'80s"]},
    "?,2.5\n1,3.5\n2,4.5": {"column 1": [NAN, 1, 2], "column 2": [2.5, 3.5, 4.5]},
    "a,NA\nb,3\na,4": {"column 1": ["a", "b", "a"], "column 2": [NAN, 3, 4]},
    "<0.1;2.5\n1;3\n2;4": {"column 1": [NAN, 1, 2], "column 2": [2.5, 3, 4]},
    "Ann,23,170\nBob,35,182": {
        "column 1": ["Ann", "Bob"],
        "column 2": [23, 35],
        "column 3": [170, 182],
    },
    "% sand,% silt\n10,90\n20,80": {"% sand": [10, 20], "% silt": [90, 80]},
    "area,n\nEU,1\nNA,2\nAPAC,3": {"area": ["EU", "NA", "APAC"], "n": [1, 2, 3]},
    "area,n\nEU,NA\nNA,2\nAPAC,3": {"area": ["EU", NAN, "APAC"], "n": [NAN, 2, 3]},
    "sex,n\nmale,1\nNA,2\nfemale,3": {"sex": ["male", NAN, "female"], "n": [1, 2, 3]},
    "kind,n\na,?\n?,2\n-,3": {"kind": ["a", NAN, "-"], "n": [NAN, 2, 3]},
    "doors\n2\n4\n5+\n2\n4\n5+": {"doors": ["2", "4", "5+"] * 2},
    "dose,g\nnil,a\nnil,b\n1,a\n2,b\n3,a": {"dose": [NAN, NAN, 1, 2, 3], "g": list("ababa")},
    "19, 357, 351": ANGLES,
    "19,357,351\n": ANGLES,
    "[19 357 351]": ANGLES,
    "19°, 357°, 351°": ANGLES,
    "19°\n357°\n351°": ANGLES,
    "1,5; 2,5": {"column 1": [1.5, 2.5]},
    "Winkel\n19,5°\n357,25°": {"Winkel": [19.5, 357.25]},
    "size\n41.5 cm\n38 cm": {"size": [41.5, 38]},
    "hand\nleft\nright\nboth": {"hand": ["left", "right", "both"]},
    "left\nright\nleft": {"column 1": ["left", "right", "left"]},
    "group\nGroup 1\nGroup 2": {"group": ["Group 1", "Group 2"]},
    "city\nRome\nWashington, DC\nOslo": {"city": ["Rome", "Washington, DC", "Oslo"]},
}


def read(text, **options):
    return read_table(text.encode(), **options)


@pytest.mark.parametrize("text", TEXTS)
def test_a_text_is_read(text):
    pd.testing.assert_frame_equal(read(text), pd.DataFrame(TEXTS[text]), check_dtype=False)


@pytest.mark.parametrize("fmt", ["%.18e", "%9.4f", "%d"])
@pytest.mark.parametrize("delimiter", [" ", "\t", ",", ", "])
@pytest.mark.parametrize("header", ["", "Made on Monday, at noon\na{0}b{0}c"])
def test_numpy_savetxt(fmt, delimiter, header):
    file = io.StringIO()
    values = np.random.default_rng(0).normal(500, 300, (6, 3))
    np.savetxt(file, values, fmt=fmt, delimiter=delimiter, header=header.format(delimiter))
    table = read(file.getvalue())
    expected = np.loadtxt(io.StringIO(file.getvalue().replace(",", " ")))
    np.testing.assert_array_equal(table, expected)
    assert (list(table) == ["a", "b", "c"]) == bool(header)


def test_a_survey_with_three_header_rows():
    file = io.StringIO()
    ids = [f'{{"ImportId":"QID{n}"}}' for n in range(3)]
    questions = ["1. Your age,\nin years", "10 km time", "Your hand"]
    csv.writer(file).writerows([["Q1", "Q2", "Q3"], questions, ids, [23, 51, "L"], [31, 48, "R"]])
    table = read(file.getvalue())
    assert table.to_dict("list") == {"Q1": [23, 31], "Q2": [51, 48], "Q3": ["L", "R"]}
    assert table.attrs["notes"][0].startswith("2 rows below the header were read as units")
    assert next(iter(read(file.getvalue(), header=2))) == "1. Your age, in years"


@pytest.mark.parametrize("text", ["t\tn\nA\t1.234\nB\t987", "t;n\nA;1.234\nB;987", "1.234\n987"])
def test_a_doubtful_point_is_asked_about(text):
    with pytest.raises(ValueError, match=r"1\.234 could mean 1\.234 or 1234; set the decimal mark"):
        read(text)
    assert read(text, decimal=".").iloc[:, -1].tolist() == [1.234, 987]
    assert read(text, decimal="comma").iloc[:, -1].tolist() == [1234, 987]


def test_the_settings_have_the_last_word():
    text = "170,120\n182,135"
    with pytest.raises(ValueError, match=r"decimal mark.* separator"):
        read(text)
    assert read(text, separator=",").to_numpy().tolist() == [[170, 120], [182, 135]]
    assert read(text, decimal=",").to_numpy().tolist() == [[170.12], [182.135]]
    assert read(text, separator="none", decimal="point").iloc[:, 0].tolist() == [170120, 182135]
    assert read(text, separator="comma", header=1).to_dict("list") == {"170": [182], "120": [135]}
    assert read("2019,2020\n5,6.5", header=0).to_numpy().tolist() == [[2019, 2020], [5, 6.5]]
    assert list(read("a b\nc d\ne f", separator="space")) == ["a", "b"]
    assert read("note\n" * 300 + "x;y\n1,5;2\n3;4", header=301).to_dict("list") == XY


def test_the_settings_used_are_given():
    attrs = read("Title\n\nx;y\n1,5;2\n3;4").attrs
    assert (attrs["separator"], attrs["header"], attrs["decimal"]) == ("semicolon", 3, "comma")


@pytest.mark.parametrize(
    "options", [{"separator": "x"}, {"decimal": ";"}, {"header": -1}, {"header": 9}], ids=str
)
def test_a_bad_setting_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        read("a,b\n1,2", **options)


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["Total", "NA", "-", "a, b", 'c "d"', "e\nf", "# g", "null"]),
            st.none() | st.floats(allow_nan=False, allow_infinity=False),
        ),
        min_size=1,
        max_size=6,
    )
)
def test_with_every_setting_no_row_is_guessed_away(rows):
    file = io.StringIO()
    csv.writer(file).writerows([("kind", "2019"), ("first", None), *rows])
    table = read(file.getvalue(), separator="comma", header=1, decimal="point")
    assert table["kind"].tolist() == ["first", *(kind for kind, _ in rows)]
    np.testing.assert_array_equal(table["2019"], np.array([None, *(x for _, x in rows)], float))


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Title\nx,y\n1,2\n3,4", "1 row above the table was left out."),
        ('x\n1\n\n2\n""\n3\n\n', "2 empty rows were left out."),
        ("x,y\n1,2\n3,4\nSum,6", "1 row of totals or notes was left out: 'Sum'."),
        ("x y\n1 2\n3 4\n# end\n", "1 comment among the rows was left out."),
        ("x,y\n1,?\n3,4\n?,5", "2 cells with '?' were read as missing."),
        ("x,y\n1%,2\n3%,4", "In column 'x', the unit '%' was taken off."),
        ("x,y\n1,a\x07b\n3,c", "1 cell was cleared of control characters."),
        (
            "x,y\n-,-\n1,2\n3,4",
            "1 row below the header was read as units or descriptions and left out: '-, -'.",
        ),
        (
            "x,y\n1,2\n<0.01,3\n2,4",
            "In column 'x', 1 cell without a plain number was read as missing: '<0.01' in row 2.",
        ),
    ],
)
def test_what_is_left_out_is_counted(text, note):
    assert read(text).attrs["notes"] == [note]


def test_stray_cells_far_down_leave_a_column_of_numbers():
    values = np.random.default_rng(1).normal(size=900).round(4)
    cells = [f"{value};a".replace(".", ",") for value in values]
    cells[700], cells[800], values[[700, 800]] = "about 3;a", ">99;a", np.nan
    table = read("Title\n\nx;kind\n" + "\n".join(cells))
    np.testing.assert_array_equal(table["x"], values)
    assert table.attrs["notes"][1].endswith("'about 3' in row 701, '>99' in row 801.")


def test_names_are_short_distinct_and_printable():
    table = read(f"{'q' * 501},{'q' * 502},a\x1b\x07b\n1,2,3")
    assert [len(name) <= 500 for name in set(table)] == [True] * 3
    assert list(table)[2] == "a b"
    assert table.attrs["notes"] == ["2 column names were cut to 500 characters."]


@given(
    st.text("a1.,;\t\"'\n -#?°", max_size=30),
    st.sampled_from([None, "comma", "space", "none"]),
    st.sampled_from([None, 0, 1, 2]),
    st.sampled_from([None, "point", "comma"]),
)
def test_any_text_with_any_settings_is_read_or_refused(text, separator, header, decimal):
    try:
        assert len(read(text, separator=separator, header=header, decimal=decimal)) > 0
    except ValueError as error:
        assert type(error) in (ValueError, RefusalError)


@pytest.mark.parametrize("form", ["csv", "excel"])
@pytest.mark.parametrize(("mean", "kind"), [(50, float), (0, float), (50, int)])
def test_the_name_0_of_a_series_is_no_value(mean, kind, form):
    values, file = np.random.default_rng(0).normal(mean, 1, 200).astype(kind), io.BytesIO()
    getattr(pd.Series(values), f"to_{form}")(file, index=False)
    np.testing.assert_allclose(read_table(file.getvalue())["0"], values)


@pytest.mark.parametrize("values", [[0, 3, 1, 7, 2], [0, 1.5, 0, 2.5, 0.5], [0, 0.5, 1, 1.5, 2]])
def test_a_first_0_like_the_others_is_a_value(values):
    assert read("\n".join(map(str, values)))["column 1"].tolist() == values


@pytest.mark.parametrize(
    ("rows", "regions"),
    [
        ('1,"NA"\nNA,"EU"\n3,NA\n4,"APAC"', ["NA", "EU", "", "APAC"]),
        ('1,"NA"\nNA,"Europe"\n3,"NA"', ["NA", "Europe", "NA"]),
        ('1,NA\nNA,"EU"\n3,NA\n4,NA', ["", "EU", "", ""]),
        ('"1","NA"\n"NA","male"\n"3","female"', ["", "male", "female"]),
        ("1,NA\nNA,EU\n3,NA\n4,NA\n5,EU", ["NA", "EU", "NA", "NA", "EU"]),
    ],
)
def test_na_is_a_label_if_quoted_or_a_frequent_code(rows, regions):
    table = read("x,region\n" + rows)
    assert table["region"].fillna("").tolist() == regions
    assert np.flatnonzero(np.isnan(table["x"])).tolist() == [1]


@pytest.mark.parametrize("orient", ["records", "columns", "split", "values"])
@pytest.mark.parametrize("indent", [0, 2])
def test_json_is_refused_by_name(orient, indent):
    with pytest.raises(ValueError, match="is JSON"):
        read(pd.DataFrame(XY).to_json(orient=orient, indent=indent))
