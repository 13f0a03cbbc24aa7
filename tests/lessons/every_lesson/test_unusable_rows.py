"""A bad cell changes no other row's result, and its row is named."""

import numpy as np
import pandas as pd
import pytest

import chanviz as cv

LINKS = {
    "simplex": "mean_composition",
    "boundaries?x=a&y=b": "covs",
    "compare?column=a&by=kind": "log_bayes_factor",
    "compare?form=side-by-side&column_a=a&column_b=a": "counts_a",
    "copula": "log_bayes_factor",
}


@pytest.fixture
def table(rng):
    return pd.DataFrame(rng.uniform(1, 2, (60, 3)), columns=[*"abc"]).assign(kind=[*"xy"] * 30)


@pytest.fixture
def opened(tmp_path):
    def open_table(link, table):
        table.to_csv(tmp_path / "table.csv", index=False)
        return cv.open_scene(link, data=cv.File(tmp_path / "table.csv"))

    return open_table


@pytest.mark.parametrize(
    ("link", "cell"),
    [(link, cell) for link in LINKS for cell in (np.nan, np.inf, -np.inf)]
    + [(link, cell) for link in list(LINKS)[1:4] for cell in (9.97e36, -1e300)]
    + [("simplex", -0.01)],
)
def test_a_bad_row_is_left_out_and_named(opened, table, link, cell):
    expected = opened(link, table.drop([4, 10])).numbers()[LINKS[link]]
    table.loc[[4, 10], "a"] = cell
    scene = opened(link, table)
    np.testing.assert_allclose(scene.numbers()[LINKS[link]], expected, rtol=1e-12)
    note = next(note for note in scene.stage.notes if "left out" in note)
    assert note.endswith("(rows 5, 11).")
    assert "2 rows left out" in note or "2 cells left out" in note


@pytest.mark.parametrize(
    ("link", "cell"), [*((link, 9999) for link in LINKS), ("copula", -1e308), ("simplex", 1e308)]
)
def test_a_far_value_that_is_used_is_named(opened, table, link, cell):
    table.loc[6, ["a", "b"]] = cell
    scene = opened(link, table)
    assert any("far from its other values (row 7)" in note for note in scene.stage.notes)
    assert "left out" not in str(scene.stage.notes)
    assert np.isfinite(scene.numbers()[LINKS[link]]).all()
    assert scene.figures()


@pytest.mark.parametrize("link", ["boundaries", "compare"])
def test_a_row_without_a_class_is_counted(opened, table, link):
    table.loc[:4, "kind"] = None
    notes = " ".join(opened(link, table).stage.notes)
    assert "5 rows left out" in notes
    assert "is missing (rows 1, 2, 3, …)" in notes


def test_values_of_many_sizes_are_all_used(opened, table, rng):
    table["a"], table["b"] = 10 ** rng.uniform(-300, 0, 60), rng.lognormal(20, 3, 60)
    for column in "ab":
        assert opened(f"compare?column={column}", table).numbers()["counts_a"].sum() == 30


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_a_column_whose_squares_do_not_fit_is_refused(opened, table, unit):
    with pytest.raises(ValueError, match=r"Column 'a' .* another unit"):
        opened("boundaries", table.assign(a=table.a * unit))


@pytest.mark.parametrize("total", [1e-9, 1, 100, 1e12])
def test_a_rounding_error_below_zero_is_zero(opened, total):
    parts = [[0.8, 0.2, 1 - 0.8 - 0.2], [0.9, 0.1, 1 - 0.9 - 0.1], [0.1, 0.3, 0.6]]
    scene = opened("simplex", pd.DataFrame(total * np.array(parts), columns=[*"abc"]))
    np.testing.assert_allclose(scene.numbers()["mean_composition"], [0.6, 0.2, 0.2])
    assert "A part below 0 by a rounding error counts as 0 (rows 1, 2)." in scene.stage.notes


def test_a_column_of_both_signs_is_not_chosen_as_a_part(opened, table, rng):
    table.insert(0, "change", rng.normal(size=60))
    assert opened("simplex", table).numbers()["columns"] == [*"abc"]
    with pytest.raises(ValueError, match="cannot be negative, and column 'change'"):
        opened("simplex?part1=change", table)
