"""Tables that are read in several blocks and threads, and the short cuts that make them quick."""

import numpy as np
import pandas as pd
import pytest

from chanviz.files import read_table
from chanviz.files.tables.numbers import MISSING_NUMBER

N_ROWS = 40_000


@pytest.mark.parametrize(
    "form",
    [
        {"na_rep": "NA", "lineterminator": "\r\n"},
        {"sep": ";", "decimal": ","},
        {"sep": "\t", "decimal": ",", "na_rep": "NaN"},
    ],
)
def test_a_large_table_reads_back_exactly(form):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "small": rng.normal(size=N_ROWS) * 1e-3,
            "count": rng.integers(0, 5000, N_ROWS),
            "gaps": np.where(rng.random(N_ROWS) < 0.1, np.nan, rng.random(N_ROWS)),
            "late gap": np.r_[rng.random(N_ROWS - 2), np.nan, 1],
            "kind": rng.choice(["ash", "red élm", "oak 2"], N_ROWS),
        }
    )
    found = read_table(table.to_csv(index=False, **form).encode())
    pd.testing.assert_frame_equal(found, table, check_dtype=False, check_exact=True)
    assert found.attrs["notes"] == []


@pytest.mark.parametrize("stray", ["5,", "5,e3", "NAN", "infinity"])
def test_what_is_no_number_stays_none_among_decimal_commas(stray):
    table = read_table(f"x;y\n1,5;1\n2,25;2\n{stray};3\n4,5;4\n5,5;5\n".encode())
    np.testing.assert_array_equal(table["x"], [1.5, 2.25, np.nan, 4.5, 5.5])
    assert table.attrs["unread"] == [(2, "x", stray)]


@pytest.mark.parametrize("marker", MISSING_NUMBER)
def test_every_marker_is_a_missing_number(marker):
    table = read_table(f"x;y\n1;1\n2;2\n{marker};3\n4;4\n5;5\n".encode())
    np.testing.assert_array_equal(table["x"], [1, 2, np.nan, 4, 5])
    assert not any("plain number" in note for note in table.attrs["notes"])
