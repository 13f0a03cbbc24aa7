import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import chanviz as cv
from chanviz.engine.controls.data_fields import selection_changes
from chanviz.maths.simplex import TRIANGLE, barycentric
from tests.lessons.looking import live, opened, places, trace, uploaded

PARTS = ["sand", "silt", "clay"]


def upload(table):
    return uploaded(table.to_csv(index=False).encode(), "table.csv", "table")


@pytest.fixture
def soil(rng):
    shares = np.vstack([rng.dirichlet([18, 6, 3], 30), rng.dirichlet([2, 5, 11], 30)])
    table = pd.DataFrame(100 * shares, columns=PARTS)
    table.insert(1, "depth", rng.uniform(5, 90, 60))
    labels = {"no": range(1, 61), "sample": [f"S{n}" for n in range(60)]}
    front = pd.DataFrame(labels).assign(year=rng.integers(2015, 2023, 60))
    return front.join(table).assign(site=["dune"] * 30 + ["lake"] * 30)


@pytest.fixture
def oxides(rng):
    names = ["SiO2", "TiO2", "Al2O3", "FeO", "MgO", "CaO", "Na2O", "K2O"]
    amounts = rng.dirichlet([110, 3, 32, 18, 10, 15, 7, 4], 80) * rng.normal(99.7, 0.4, (80, 1))
    table = pd.DataFrame(amounts.round(2), columns=names)
    return table.assign(Total=table.sum(axis=1), Sr=rng.normal(400, 90, 80))


@pytest.mark.parametrize("unit", [0.01, 1, 1e4])
def test_the_columns_with_a_constant_sum_are_the_corners_and_each_group_is_fitted(soil, unit):
    shares = soil[PARTS].to_numpy() / 100
    soil[PARTS] *= unit
    scene = opened("simplex", upload(soil))
    numbers = scene.numbers()
    assert numbers["columns"] == PARTS
    assert (scene.stage.chosen["group"], scene.stage.chosen["row_names"]) == ("site", "sample")
    for index, (group, own) in enumerate(zip(numbers["groups"], np.split(shares, 2), strict=True)):
        centre = stats.gmean(own) / stats.gmean(own).sum()
        np.testing.assert_allclose(group["geometric_centre"], centre)
        np.testing.assert_allclose(group["alpha"], cv.Dirichlet.fit(own).alpha)
        drawn = places(scene.figures()["simplex"], f"centre {index}")
        np.testing.assert_allclose(barycentric(*drawn.T), [centre])
    assert scene.measures()["groups [lake]: alpha [clay]"] == numbers["groups"][1]["alpha"][2]


def test_the_picture_has_true_scales_a_symbol_for_each_group_and_no_p(soil):
    scene = opened("simplex", upload(soil), regions="dirichlet")
    figure = scene.figures()["simplex"]
    names = {each["name"] for each in figure["data"]}
    assert not (scene.stage.handles or scene.stage.sliders or "P" in names)
    assert {"dirichlet 50% 0", "dirichlet 95% 1"} <= names and "logistic-normal" not in str(names)
    assert len({trace(figure, f"rows {n}")["marker"]["symbol"] for n in (0, 1)}) == 2
    for index in range(3):
        assert trace(figure, f"scale {index + 1}")["text"] == ["20%", "40%", "60%", "80%"]
        ticks = barycentric(*places(figure, f"scale {index + 1}").T)[:, index]
        np.testing.assert_allclose(ticks, [0.2, 0.4, 0.6, 0.8])
    tail, tip = places(figure, "arrows")[[1, 0]]
    np.testing.assert_allclose((tip - tail) / np.hypot(*(tip - tail)), TRIANGLE[0] - TRIANGLE[1])


def test_hover_and_the_file_give_a_rows_place_in_the_table(soil):
    soil.loc[3, "silt"] = np.nan
    scene, shares = opened("simplex", upload(soil)), soil[PARTS].to_numpy() / 100
    hover = scene.stage.hovers["simplex"]
    assert hover(*shares[41] @ TRIANGLE).startswith("S41 · lake · row 42\nsand ")
    assert hover(*[0.1, 0.89, 0.01] @ TRIANGLE) == "sand 10%, silt 89%, clay 1%"
    rows, fits, outlines = (pd.read_csv(io.BytesIO(f.content())) for f in scene.downloads().files)
    assert rows["sample"].tolist() == soil["sample"][rows["row"] - 1].tolist()
    np.testing.assert_allclose(rows.iloc[:, 3:], np.delete(shares, 3, axis=0))
    assert fits["rows"].tolist() == [29, 30]
    np.testing.assert_allclose(
        fits.filter(like="alpha").iloc[1], cv.Dirichlet.fit(shares[30:]).alpha
    )
    assert outlines.groupby(["group", "model", "mass"]).ngroups == 8
    assert opened("simplex").downloads() is None


def test_a_row_with_a_far_sum_is_named_but_rounding_is_not(soil):
    soil[PARTS] = soil[PARTS].round()
    assert "sum" not in str(opened("simplex", upload(soil)).notes)
    soil.loc[8, PARTS] = 60, 20, 10
    scene = opened("simplex", upload(soil))
    assert "sum to about 100, but to 90 in row 9" in str(scene.notes)
    assert scene.numbers()["n_rows"] == 60


def test_counts_of_many_sizes_have_no_far_sum(rng):
    counts = rng.multinomial(rng.integers(50, 900, 300), [0.5, 0.3, 0.2])
    assert "sum" not in str(opened("simplex", upload(pd.DataFrame(counts, columns=PARTS))).notes)


def test_parts_are_added_together_and_the_whole_is_still_checked(oxides):
    oxides.loc[4, "SiO2"] /= 10
    assert opened("simplex", upload(oxides)).numbers()["columns"] == ["SiO2", "Al2O3", "FeO"]
    scene = opened("simplex", upload(oxides), part1="Na2O,K2O", part2="MgO", part3="FeO")
    amounts = np.column_stack([oxides.Na2O + oxides.K2O, oxides.MgO, oxides.FeO])
    expected = (amounts / amounts.sum(axis=1, keepdims=True)).mean(axis=0)
    np.testing.assert_allclose(scene.numbers()["mean_composition"], expected)
    assert trace(scene.figures()["simplex"], "corner 1")["text"] == ["Na2O + K2O"]
    assert "The 8 parts mostly sum" in scene.notes[0] and "in row 5." in scene.notes[0]


def test_a_column_cannot_be_two_corners(soil, oxides):
    with pytest.raises(ValueError, match="'silt' cannot be two corners"):
        opened("simplex", upload(soil), part1="sand,silt", part3="silt")
    three = live("simplex", upload(soil[[*PARTS, "depth"]]))
    assert three.enter("part1", "0,2").scene.numbers()["columns"] == ["clay", "silt", "sand"]
    many = live("simplex", upload(oxides))
    assert many.enter("part2", "2,3").scene.numbers()["columns"] == ["SiO2", "Al2O3 + FeO", "CaO"]


def test_an_id_is_a_corner_only_when_asked_for(soil):
    table = upload(soil[["no", "sand", "silt"]])
    with pytest.raises(ValueError, match="row numbers: 'no'"):
        opened("simplex", table)
    assert opened("simplex", table, part3="no").numbers()["columns"] == ["sand", "silt", "no"]


def test_a_link_may_name_one_column_with_a_comma(soil):
    scene = opened("simplex", upload(soil.rename(columns={"clay": "clay, %"})), part1="clay, %")
    assert scene.numbers()["columns"] == ["clay, %", "sand", "silt"]


def test_selected_columns_find_their_roles(soil):
    scene = opened("simplex", upload(soil))
    changes = selection_changes(scene.lesson.data, scene.params, scene.data, ["site", "no", *PARTS])
    chosen = scene.changed(changes).stage.chosen
    assert list(chosen.values()) == [("sand",), ("silt",), ("clay",), "site", "no"]


def test_zeros_are_counted_drawn_on_the_edge_and_fitted_as_in_the_library(rng):
    shares = rng.dirichlet([0.3, 0.3, 0.3], 300).round(2)
    scene = opened("simplex", upload(pd.DataFrame(shares, columns=PARTS)))
    (group,), n_zeros = scene.numbers()["groups"], (shares == 0).sum()
    assert scene.numbers()["n_zeros"] == n_zeros and scene.notes[0].startswith(f"{n_zeros} zeros")
    drawn = barycentric(*places(scene.figures()["simplex"], "rows 0").T)
    assert (abs(drawn) < 1e-12).sum() == n_zeros
    np.testing.assert_allclose(group["alpha"], cv.Dirichlet.fit(shares).alpha)
    assert group["fits_better"] == "too many zeros to compare"


def test_each_awkward_group_says_why_it_has_no_verdict(rng):
    varied = rng.dirichlet([3, 3, 3], 20)
    groups = {
        "too few rows to fit": varied[:1],
        "too few rows to compare": varied[:7],
        "a part is always 0": varied * [1, 0, 1],
        "the rows are too alike": varied[[0] * 20],
        None: varied[:, [0, 1, 1]],
    }
    table = pd.concat(pd.DataFrame(x, columns=PARTS).assign(why=why) for why, x in groups.items())
    scene = opened("simplex", upload(table))
    *named, line = scene.numbers()["groups"]
    assert all(each["fits_better"] == each["name"] for each in named) and len(named) == 4
    assert (line["name"], line["log_ratio_cov"]) == ("(empty)", None) and line["alpha"].all()
    assert named[0]["geometric_centre"][1] == 0
    assert scene.figures() and all(each.content() for each in scene.downloads().files)


def test_a_large_table_draws_its_small_group_and_all_of_a_close_view(rng):
    table = pd.DataFrame(rng.dirichlet([3, 3, 3], 30_000), columns=PARTS)
    scene = cv.open_scene("simplex", data=table.assign(kind=["rare"] * 12 + ["usual"] * 29_988))
    figure = scene.figures()["simplex"]
    assert [len(places(figure, f"rows {n}")) for n in (0, 1)] == [12, 1999]
    x, y = (table.to_numpy() @ TRIANGLE).T
    close = scene.changed({"zoom": (0.45, 0.5, 0.3, 0.35), "group": "(none)"})
    inside = (abs(x - 0.475) < 0.025) & (abs(y - 0.325) < 0.025)
    assert len(places(close.figures()["simplex"], "rows 0")) == inside.sum()
    assert scene.changed({"zoom": (5, 6, 5, 6)}).figures()


def test_zooming_to_the_rows_is_offered_only_where_it_enlarges_them(rng):
    for alpha, expected in ((1, []), (100, ["close-up"])):
        table = pd.DataFrame(rng.dirichlet([alpha] * 3, 200), columns=PARTS)
        assert [each.name for each in opened("simplex", upload(table)).stage.buttons] == expected
