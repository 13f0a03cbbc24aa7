import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chanviz.files import csv_bytes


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
