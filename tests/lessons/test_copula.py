import re
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from chanviz.engine.data.datasets import Dataset
from chanviz.figures.restyling import without_layers
from chanviz.figures.theme import LIGHT
from chanviz.lessons.copula import LESSON
from chanviz.lessons.copula.figures import TOP_DENSITY
from chanviz.lessons.copula.shapes import QUANTILES, Shape, uniform_pairs
from tests.lessons.looking import (
    after_gesture,
    computed,
    drawn,
    index_at,
    live,
    opened,
    places,
    trace,
)


def table(**columns):
    return Dataset("upload-" + "0" * 16, "table", "table", pd.DataFrame(columns, dtype=float))


def many_rows(view):
    return places(view.figures(LIGHT)["scatter"], "strokes").reshape(-1, 2, 2).mean(axis=1)


def on_table(data, **settings):
    return LESSON.compute(LESSON.params(data=data.name, **settings), data, False)


def numbers(**settings):
    return computed("copula", **settings).numbers()


@pytest.mark.parametrize("shape", get_args(Shape))
def test_every_shape_is_a_copula_that_is_independent_only_at_zero(shape):
    for dependence in (-1, -0.6, 0, 0.6, 1):
        for axis in uniform_pairs(shape, dependence, 2000, 1):
            assert stats.kstest(axis, "uniform").pvalue > 0.001
    verdicts = [numbers(shape=shape, dependence=d)["verdict"] for d in (-0.8, 0, 0.8)]
    assert verdicts == [f"very strong for {way}dependence" for way in ("", "in", "")]


@pytest.mark.parametrize("shape", get_args(Shape))
def test_which_shapes_a_correlation_sees(shape):
    tau = numbers(shape=shape, dependence=-0.8, n_points=2000)["kendall"]
    expected = np.arcsin(-0.8) * 2 / np.pi if shape in ("line", "tail") else 0
    assert tau == pytest.approx(expected, abs=0.05)


def test_margins_are_the_named_distributions():
    u = np.linspace(0.01, 0.99, 50)
    for name, expected in (
        ("skewed", stats.expon),
        ("heavy", stats.t(2)),
        ("tied", stats.binom(4, 0.5)),
    ):
        np.testing.assert_allclose(QUANTILES[name](u), expected.ppf(u))


def test_a_margin_changes_pearson_but_not_the_copula():
    normal, heavy = (numbers(shape="line", margin_y=margin) for margin in ("normal", "heavy"))
    assert abs(normal["pearson"] - heavy["pearson"]) > 0.03
    for key in ("log_bayes_factor", "spearman", "kendall", "channel_shares", "histogram_density"):
        np.testing.assert_array_equal(normal[key], heavy[key])


def test_the_rows_travel_from_their_values_to_their_ranks(rng):
    x, y = rng.exponential(size=(2, 200))
    start, end = (on_table(table(a=x, b=y), uniformize=t).figures(LIGHT)["scatter"] for t in (0, 1))
    ticks = [float(text) for text in trace(start, "x scale")["text"]]
    scale = np.polyfit(places(start, "x scale")[:, 0], ticks, 1)
    np.testing.assert_allclose(np.polyval(scale, places(start, "rows")[:, 0]), x, atol=1e-9)
    np.testing.assert_allclose(places(end, "rows").T, (stats.rankdata([x, y], axis=1) - 0.5) / 200)
    n_heights = [len(set(places(each, "x margin")[:, 1].round(9))) for each in (start, end)]
    assert n_heights[0] > n_heights[1] == 2  # the foot, and one flat top


def test_the_pictures_show_the_densities_the_right_way_up():
    view = computed("copula", probe=(0.5, 0.1))
    figures, shown = view.figures(LIGHT), view.numbers()
    for name, key in (("histogram", "histogram"), ("channels", "channel")):
        level = index_at(figures[name]["layout"]["images"][0], 0.5, 0.1) / 255 * TOP_DENSITY
        assert level == pytest.approx(min(shown[f"{key}_density_at_probe"], 3), abs=0.05)
        assert level > 1.8  # the valley's floor


@pytest.mark.parametrize("uniformize", [0, 0.5, 1])
def test_the_probe_reads_the_share_of_rows_on_its_side(uniformize):
    view = computed("copula", uniformize=uniformize)
    moved = after_gesture(view, "probe", 0.4, 0.3)
    scatter = drawn("copula", **dict(moved))["scatter"]
    assert moved.probe == pytest.approx((places(scatter, "rows") < [0.4, 0.3]).mean(0), abs=0.003)
    assert places(scatter, "probe")[0] == pytest.approx([0.4, 0.3], abs=0.002)
    assert after_gesture(view, "probe-channels", 1.2, 0.3).probe == (1, 0.3)


def test_sorted_ties_with_gaps_show_no_dependence(rng):
    x, y = rng.random((2, 1500)) < 0.3
    order = np.lexsort([y, x])
    x, y = 1.0 * x[order], 1.0 * y[order]
    x[::15] = y[::15] = np.nan  # rows that lack both must not pass for a cluster
    y[1::15] = np.inf
    view = on_table(table(a=x, b=y), uniformize=1)
    shown, rows = view.numbers(), many_rows(view)
    assert shown["n_rows"] == len(rows) == 1300
    assert shown["log_bayes_factor"] < 0
    assert abs(stats.spearmanr(rows).statistic) < 0.08
    assert np.abs(view.estimates.channel_pixels - 1).max() < 0.3
    assert shown["notes"][0].startswith("200 rows left out")
    assert shown["notes"][1].startswith("Ties")


@pytest.mark.parametrize("other", [np.arange(900), np.zeros(900)])
def test_a_constant_column_says_nothing(other):
    view = on_table(table(a=np.full(900, 7.0), b=other), x="a", y="b", uniformize=1)
    assert [headline.value for headline in view.stage().headlines[:3]] == [
        "Too little",
        "1",
        "undefined",
    ]
    assert abs(stats.spearmanr(many_rows(view)).statistic) < 0.1
    assert "'a' is constant" in view.pairs.notes[0]


@pytest.mark.parametrize(
    "values",
    [
        [-1.7e308, 0, 1.7e308],
        [2e307, 3e307, 9e307],
        [1e-320, 2e-320, 3e-320],
        [1e15, 1e15 + 1, 1e15 + 2],
        [0, 0, 1e-5],
    ],
)
def test_awkward_scales_stay_in_the_square(values):
    view = on_table(table(a=values, b=values), x="a", y="b")
    rows = places(view.figures(LIGHT)["scatter"], "rows")
    assert [rows.min(), rows.max(), view.numbers()["pearson"]] == pytest.approx([0.02, 0.98, 1])


def test_too_few_complete_rows_are_explained():
    with pytest.raises(ValueError, match="needs 2 rows with both 'a' and 'b', and the table has 1"):
        on_table(table(a=[1, 5, np.nan], b=[np.nan, 2, 3]), x="a", y="b")


def test_all_rows_of_a_large_table_count_and_a_drag_repeats_no_work(rng):
    x, y = rng.normal(size=(2, 100_000))
    data = table(a=x, b=y + 0.1 * x)
    view, dragged = on_table(data), on_table(data, probe=(0, 1), uniformize=1)
    shown = view.numbers()
    assert shown["cell_counts"].sum() == 100_000
    assert shown["spearman"] == pytest.approx(stats.spearmanr(data.content).statistic)
    assert shown["verdict"] == "very strong for dependence"
    assert len(many_rows(view)) == 2000
    assert dragged.estimates is view.estimates


def test_a_table_and_generated_pairs_each_keep_their_settings():
    lesson = live("copula")
    for field, text in (("shape", "wave"), ("margin_x", "heavy"), ("kernel", "linear")):
        generated = lesson.enter(field, text).params
    assert (generated.shape, generated.margin_x, generated.kernel) == ("wave", "heavy", "linear")
    lesson.enter("data", "wine")
    assert [each.name for each in lesson.toolbar(lesson.shown).fields] == [
        "data",
        "x",
        "y",
        "features",
    ]
    assert lesson.enter("x", "alcohol").scene.numbers()["columns"] == ["alcohol", "color_intensity"]
    assert lesson.enter("data", "iris").scene.numbers()["columns"][0] == "sepal_length_cm"
    assert lesson.enter("data", "").params == generated
    assert lesson.enter("data", "wine").scene.numbers()["columns"][0] == "alcohol"


def test_the_probe_can_be_typed_and_the_formula_follows():
    view = live("copula").enter("probe", "0.5, 0.1").scene.view
    density = view.numbers()["channel_density_at_probe"]
    assert re.findall(r"\d\.\d\d", view.formulas()[0].lines[1]) == [
        "0.50",
        "0.10",
        f"{density:.2f}",
    ]
    with pytest.raises(ValueError, match="2 numbers from 0 to 1"):
        live("copula").enter("probe", "0.5, 2")


def test_the_opening_shows_a_link_that_the_correlation_misses():
    scene = opened("copula", **LESSON.opening.settings)
    evidence, correlation, _ = scene.stage.headlines
    assert (evidence.label, evidence.value) == ("Evidence for a link", "Very strong")
    assert stats.pearsonr(*scene.view.pairs.values).pvalue > 0.1
    spearman = stats.spearmanr(*scene.view.pairs.values)
    assert spearman.pvalue > 0.1
    assert scene.changed({"margin_x": "skewed"}).stage.headlines[1] == correlation
    assert correlation.value == f"{spearman.statistic:.2f}".replace("-", "−")
    assert opened("copula", dependence=0).stage.headlines[0].label == "Evidence for no link"


def test_axis_names_reach_figures_formulas_hovers_and_csv():
    scene = opened("copula", "iris", features=("", "<b>width"))
    figures = scene.figures()
    assert figures["scatter"]["layout"]["xaxis"]["title"]["text"] == "sepal_length_cm"
    assert figures["channels"]["layout"]["yaxis"]["title"]["text"] == "v: rank of &lt;b&gt;width"
    assert "&lt;b&gt;width" in "".join(scene.formulas()[1].cells())
    assert "<b>width = " in scene.stage.hovers["scatter"](0.5, 0.5)
    assert "probe values [<b>width]" in scene.measures()
    assert "probe values [2]" in opened("copula", "iris").measures()


def test_axis_names_do_not_pass_to_other_columns():
    lesson = live("copula", features=("heat", "power"))
    assert lesson.enter("data", "iris").params.features == ()
    lesson.enter("features", "length, width")
    assert lesson.enter("x", "petal_width_cm").params.features == ()
    assert lesson.enter("data", "").params.features == ("heat", "power")


def test_without_its_results_no_figure_tells_of_the_dependence():
    linked, free = (drawn("copula", shape="line", dependence=each) for each in (0.9, 0))
    for name in ("histogram", "channels", "correlation", "evidence"):
        assert str(linked[name]) != str(free[name])
        bare = [str(without_layers(each[name], ["result"])) for each in (linked, free)]
        assert bare[0] == bare[1]
