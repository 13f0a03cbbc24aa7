import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chanviz.files import csv_bytes
from chanviz.files.export import csv_from_columns


def cells(content, separator=","):
    lines = io.StringIO(content.decode("utf-8-sig"), newline="")
    return list(csv.reader(lines, delimiter=separator))


def test_the_file_as_a_spreadsheet_expects_it():
    rows = [[np.float64(-0.5), np.int64(-3), 'a, "b"'], [np.nan, None, "-2.5"]]
    expected = '\ufeffµ,n,note\r\n-0.5,-3,"a, ""b"""\r\n,,-2.5\r\n'
    assert csv_bytes(["µ", "n", "note"], rows) == expected.encode()


@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=5))
def test_floats_read_back_exactly(values):
    assert list(map(float, cells(csv_bytes(["x"], np.array([values])))[1])) == values


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+A1", "@SUM(A1)", " =1", "\tx", "＝1"])
def test_a_formula_stays_text(text):
    assert cells(csv_bytes([text], [[text]])) == [["'" + text]] * 2


@given(st.text('=@;\t\n\r", a', max_size=8), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_whatever_the_separator(text, separator):
    rows = cells(csv_bytes([text, text], [[1, text]]), separator)
    assert not any(cell.lstrip().startswith(("=", "@")) for row in rows for cell in row)


@given(st.lists(st.none() | st.text('=-+@＝;\t\n\r\0\x1c\xa0", aµ1.', max_size=5), min_size=1))
def test_text_in_columns_is_written_as_in_rows(texts):
    columns = [np.arange(len(texts)), np.array(texts, dtype=object)]
    expected = csv_bytes(["=n", "text"], enumerate(texts))
    assert csv_from_columns(["=n", "text"], columns) == expected


@given(st.lists(st.floats(), min_size=1, max_size=5))
def test_floats_in_columns_read_back_exactly(values):
    _, *rows = cells(csv_from_columns("xy", [np.array(values)] * 2))
    assert [x == "" for x, _ in rows] == np.isnan(values).tolist()
    np.testing.assert_array_equal([float(x or "nan") for x, _ in rows], values)


def test_many_rows_keep_their_order_and_long_ids_their_digits():
    ids, kinds = 123456789012.0 + np.arange(70_000), np.tile(["ash", "a, b"], 35_000)
    expected = csv_bytes(["id", "kind"], zip(ids.astype(np.int64), kinds, strict=True))
    assert csv_from_columns(["id", "kind"], [ids, kinds]) == expected
    assert csv_from_columns(["id", "kind"], [ids[:0], kinds[:0]]) == csv_bytes(["id", "kind"], [])
