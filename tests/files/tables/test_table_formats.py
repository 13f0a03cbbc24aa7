"""ARFF, Parquet, NumPy and MATLAB files as tables."""

import datetime
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as parquet
import pytest
import scipy.io
from scipy.io import arff

from chanviz.files import read_table, sheet_names, source
from chanviz.files.tables import reading

MATRIX = np.random.default_rng(0).normal(size=(5, 2))
WEKA = """% 1. Title: Diabetes, in brief
%    768 rows, 2 classes

@RELATION pima
@attribute 'plas'\treal
@attribute 'body mass' INTEGER [0, 99]
@attribute class { tested_negative, 'tested positive'}

@data
148,33.6,'tested positive'
% 1,2,3
?,26.6,tested_negative
183,23.3,?
"""


def written(write, *values, **options):
    file = io.BytesIO()
    write(file, *values, **options)
    return file.getvalue()


def parquet_file(table):
    return written(lambda file: parquet.write_table(table, file, compression="zstd"))


def test_arff_equals_scipy():
    expected, about = arff.loadarff(io.StringIO(WEKA))
    table = read_table(WEKA.encode())
    assert list(table) == about.names()
    for name in ("plas", "body mass"):
        np.testing.assert_array_equal(table[name], expected[name])
    assert table["class"].fillna("?").tolist() == [text.decode() for text in expected["class"]]
    assert table["class"].isna().tolist() == [False, False, True]


def test_arff_with_strings_dates_and_sparse_rows():
    text = (
        "@relation r\n@attribute name string\n@attribute 'n' numeric\n"
        "@attribute day date yyyy-MM-dd\n@attribute ok {0,1}\n"
        "@data\nÅsa,1,2026-05-01,1\n'O\\'Neil, J',2,2026-05-02,0\n{0 NA, 2 2026-05-03}\n"
    )
    assert read_table(text.encode()).to_dict("list") == {
        "name": ["Åsa", "O'Neil, J", "NA"],
        "n": [1, 2, 0],
        "day": ["2026-05-01", "2026-05-02", "2026-05-03"],
        "ok": ["1", "0", "0"],
    }


def test_parquet_gives_a_read_table_back_exactly():
    table = pd.DataFrame(
        {
            "2019": [0.1 + 0.2, np.nan, -np.inf, np.nan],
            "code": ["Total", "007", "NA", None],
            "digits": ["1", "2", "3", " 4"],
            "empty": np.nan,
        }
    )
    again = read_table(written(table.to_parquet))
    pd.testing.assert_frame_equal(again, table, check_exact=True)
    assert (again.attrs["notes"], again.attrs["header"]) == ([], None)


def test_parquet_types():
    columns = {
        "n": [1, None],
        "ok": [True, False],
        "kind": pa.array(["a", "b"]).dictionary_encode(),
        "day": [datetime.date(2026, 5, 1)] * 2,
        "list": [[1], [2, 3]],
    }
    table = read_table(parquet_file(pa.table(columns)))
    expected = {"n": [1, None], "ok": ["TRUE", "FALSE"], "kind": ["a", "b"], "day": "2026-05-01"}
    pd.testing.assert_frame_equal(table, pd.DataFrame(expected))
    assert table.attrs["notes"] == ["1 column of neither numbers nor text was left out: 'list'."]


@pytest.mark.parametrize("array", [MATRIX, MATRIX.T.astype(">f4"), MATRIX[:, 0], MATRIX[:1]])
def test_npy(array):
    table = read_table(written(np.save, array))
    np.testing.assert_array_equal(table.to_numpy().squeeze(), array.squeeze())


def test_npy_with_named_fields():
    array = np.array([(1, "a"), (2, "NA")], [("n", "i2"), ("kind", "U2")])
    assert read_table(written(np.save, array)).to_dict("list") == {"n": [1, 2], "kind": ["a", "NA"]}


def test_nothing_is_unpickled(tmp_path):
    class Leaves:
        def __reduce__(self):
            return (tmp_path / "trace").touch, ()

    with pytest.raises(ValueError, match="no vector or matrix"):
        read_table(written(np.save, np.array([Leaves()])))
    assert not (tmp_path / "trace").exists()


@pytest.mark.parametrize(
    "write",
    [
        lambda file, variables: np.savez_compressed(file, **variables),
        lambda file, variables: scipy.io.savemat(file, variables, do_compression=True),
    ],
    ids=["npz", "mat"],
)
def test_variables_are_sheets_and_those_of_one_length_are_joined(write):
    content = written(write, {"edges": np.arange(3), "X": MATRIX, "y": np.arange(5)})
    table = read_table(content)
    assert sheet_names(content) == table.attrs["sheets"] == ["X, y", "X", "y", "edges"]
    assert list(table) == ["X 1", "X 2", "y"]
    np.testing.assert_array_equal(table, np.column_stack([MATRIX, np.arange(5)]))
    assert table.attrs["notes"] == ["1 other variable was left out: 'edges'."]
    assert read_table(content, "edges").to_dict("list") == {"edges": [0, 1, 2]}


def test_mat_structs_and_cells_of_text():
    variables = {"s": {"x": [1.5, 2]}, "kind": np.array(["a", "bc"], object), "n": 2}
    table = read_table(written(scipy.io.savemat, variables))
    assert table.to_dict("list") == {"s.x": [1.5, 2], "kind": ["a", "bc"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (written(np.save, MATRIX)[:-60], "damaged"),
        (written(np.save, np.zeros((2, 3, 4))), "no vector or matrix"),
        (written(scipy.io.savemat, {"x": MATRIX})[:-9], "damaged"),
        (b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM", "-v7"),
        (parquet_file(pa.table({"x": [1]}))[:-9], "damaged"),
        (WEKA.encode() + b"1,2\n", "ARFF file cannot be read.*1,2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_explained(content, message):
    with pytest.raises(ValueError, match=message):
        read_table(content)


def test_sizes_are_checked_before_decoding(monkeypatch):
    monkeypatch.setattr(source, "MOST_UNPACKED_MEGABYTES", 1)
    with pytest.raises(ValueError, match="limit of 1 MB"):
        read_table(parquet_file(pa.table({"text": ["x" * 5000] * 500})))
    packed = written(scipy.io.savemat, {"s": {"x": np.zeros(200_000)}}, do_compression=True)
    monkeypatch.setattr(scipy.io, "loadmat", None)
    with pytest.raises(ValueError, match="limit of 1 MB"):
        read_table(packed)
    monkeypatch.setattr(reading, "MOST_ROWS", 2)
    monkeypatch.delattr(parquet, "ParquetFile")
    with pytest.raises(ValueError, match="limit of 2 rows"):
        read_table(parquet_file(pa.table({"x": [1, 2, 3]})))
