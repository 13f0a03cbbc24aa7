"""The comparison lesson: its numbers, what its figures show, and the claims that its text makes."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy import stats

from chanviz.engine.params import ParameterError, validated
from chanviz.figures.description import description
from chanviz.figures.restyling import without_layers
from chanviz.figures.theme import LIGHT
from chanviz.lessons.compare import LESSON
from chanviz.lessons.compare.params import Params
from chanviz.lessons.compare.toolbar import EXAMPLES
from chanviz.maths.simplex import TRIANGLE
from chanviz.paths import ASSETS
from tests.lessons.looking import (
    after_gesture,
    computed,
    drawn,
    live,
    opened,
    places,
    trace,
    uploaded,
)


def numbers(data=None, **settings):
    return computed("compare", data, **settings).numbers()


def table(text):
    return uploaded(text.encode(), "mine.csv", "table")


def test_the_numbers_and_the_table_hold_the_reference_values(reference):
    settings = {"counts_a": (3, 1, 6), "counts_b": (2, 4, 1), "order": 1.5}
    found = numbers(**settings)
    for key, name in {
        "log_bayes_factor": "log_bf_same",
        "log_probability_of_b_given_a": "log_predictive",
        "kl_a_against_b": "kl_ab",
        "kl_b_against_a": "kl_ba",
        "symmetrised_kl": "kl_symmetrised",
        "renyi_a_against_b": "renyi_1.5",
        "hellinger_distance": "hellinger",
    }.items():
        assert found[key] == pytest.approx(reference[name]["value"], 1e-10)
    assert found["plug_in_kl_b_against_a"] == pytest.approx(stats.entropy([2, 4, 1], [3, 1, 6]))
    figures = drawn("compare", **settings)
    shown = trace(figures["measures"], "values")["text"]
    assert shown[2:5] == ["5.55", "4.46", "10"]
    assert shown[-2:] == ["0.0278", "0.0152"]  # 1/36 and 1/66: every histogram is equally likely
    assert places(figures["verdict"], "needle")[0, 0] == pytest.approx(np.log10(0.25), abs=1e-3)
    assert trace(figures["verdict"], "verdict")["text"] == [
        "Moderate evidence for a real difference"
    ]


def test_the_defaults_give_an_infinite_plug_in_kl_beside_a_finite_one():
    *_, plug_in, posterior = computed("compare").stage().headlines
    assert plug_in.value == "∞"
    assert float(posterior.value) > 0


@pytest.mark.parametrize("counts", [(7, 3), (0, 0, 0), (1, 0, 0, 4), (10**9,) * 19 + (3,)])
def test_a_alone_is_compared_with_its_total_spread_evenly(counts):
    second = numbers(counts_a=counts)["counts_b"]
    assert (len(second), second.sum()) == (len(counts), sum(counts))
    assert np.ptp(second) <= 1


def test_histograms_of_unlike_length_are_refused():
    with pytest.raises(ParameterError, match=r"counts_b must be empty, or .* 2 bins"):
        validated(Params, {"counts_a": "1,2", "counts_b": "1,2,3"})


def winding(outline, spots):
    """How often the closed curves of a trace go round each point, as a browser fills them."""
    x, y = outline["x"] - spots[:, :1], outline["y"] - spots[:, 1:]
    left = x[:, :-1] * y[:, 1:] - x[:, 1:] * y[:, :-1]
    up, down = (y[:, :-1] <= 0) & (y[:, 1:] > 0), (y[:, :-1] > 0) & (y[:, 1:] <= 0)
    return (up & (left > 0)).sum(axis=1) - (down & (left < 0)).sum(axis=1)


@pytest.mark.parametrize(
    ("counts", "alpha"), [((10, 0, 5), 1), ((9, 0, 0), 1), ((0, 0, 0), 0.7), ((3, 0, 1), 0.5)]
)
def test_the_filled_regions_hold_their_mass(counts, alpha, rng):
    figure = drawn("compare", counts_a=counts, alpha=alpha)["posteriors"]
    spots = rng.dirichlet(np.add(counts, alpha), 3000) @ TRIANGLE
    for mass in (0.5, 0.95):
        inside = winding(trace(figure, f"{mass:.0%} region A"), spots) != 0
        assert inside.mean() == pytest.approx(mass, abs=4 * np.sqrt(mass * (1 - mass) / 3000))


def test_marginal_intervals_match_scipy():
    figure = drawn("compare", counts_a=(1, 2, 3, 4), counts_b=(9, 0, 1, 2))["posteriors"]
    first_bin = places(figure, "95% interval B")[:5, 1]
    np.testing.assert_allclose([first_bin.min(), first_bin.max()], stats.beta.interval(0.95, 10, 6))


def test_a_drag_moves_one_histogram_and_changes_no_layout():
    before = computed("compare")
    moved = after_gesture(before, "counts_a", *np.array([0.2, 0.6, 0.2]) @ TRIANGLE)
    assert (moved.counts_a, moved.counts_b) == ((3, 9, 3), (5, 5, 5))
    assert after_gesture(before, "a-2", 0, 7.2).counts_b == (5, 5, 5)
    assert after_gesture(before, "total-b", 300).counts_b == (100, 100, 100)
    after = drawn("compare", **dict(moved))
    for name, figure in before.figures(LIGHT).items():
        assert str(figure["layout"]) == str(after[name]["layout"])
        assert len(figure["data"]) == len(after[name]["data"])


def test_only_the_bayes_factor_gathers_evidence_for_one_source():
    view = computed("compare", view="size", counts_a=(5, 3, 2), counts_b=(2, 3, 5))
    (one, two), late = view.factors[..., 1], slice(-7, None)
    assert (np.diff(one[late]) > 0).all()
    assert (np.diff(two[late]) < 0).all()
    # Under one source, KL between the posteriors tends to chi-squared on N - 1 degrees.
    settled = view.measures[0, late].mean(axis=0)
    np.testing.assert_allclose(settled, stats.chi2.ppf([0.1, 0.5, 0.9], 2), rtol=0.15)
    assert view.plug_ins[1, -1, 1] == pytest.approx(stats.entropy([2, 3, 5], [5, 3, 2]), rel=0.01)
    assert view.plug_ins[0, -1, 1] < 1e-4


def test_the_alpha_view_plots_what_the_slider_gives():
    settings = {"counts_a": (12, 1, 0, 5, 2), "counts_b": (3, 9, 1, 0, 0), "measure": "hellinger"}
    result = computed("compare", view="alpha", **settings)
    figures, at_ten = result.figures(LIGHT), numbers(alpha=10, **settings)
    factor = np.interp(1, *places(figures["factor"], "factor").T)
    assert np.sinh(factor) * np.log(10) == pytest.approx(at_ten["log_bayes_factor"])
    distance = np.interp(1, *places(figures["measure"], "posteriors").T)
    assert distance == pytest.approx(at_ten["hellinger_distance"])
    assert result.numbers()["empirical_alpha_for_a"] == pytest.approx(0.657236624323705)
    both = places(figures["evidence"], "both")
    best = after_gesture(result, "best").alpha
    assert 10 ** both[both[:, 1].argmax(), 0] == pytest.approx(best, 1e-3)


@pytest.mark.parametrize(
    ("a", "b", "words"),
    [((7, 6, 7), (6, 8, 6), "α → ∞"), ((9, 0), (0, 6), "α → 0"), ((1, 0), (0, 0), "every α")],
)
def test_a_missing_optimum_is_explained(a, b, words):
    stage = computed("compare", view="alpha", counts_a=a, counts_b=b).stage()
    assert words in stage.notes[0]
    assert "best" not in [button.name for button in stage.buttons]


def test_two_groups_of_a_table_match_pandas():
    penguins = pd.read_csv(ASSETS / "tables" / "penguins.csv")
    chosen = {"data": "penguins", "by": "sex", "group_a": "male", "group_b": "female"}

    def counts(**settings):
        return computed("compare", **chosen, **settings).pair.counts

    np.testing.assert_array_equal(
        counts(column="island"), pd.crosstab(penguins.sex, penguins.island)[::-1]
    )
    sexed = penguins.dropna(subset="sex")
    expected = pd.crosstab(sexed.sex, pd.cut(sexed.bill_length_mm, 7, right=False))[::-1]
    np.testing.assert_array_equal(counts(column="bill_length_mm", n_bins=7), expected)


@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_even_decimals_fill_the_bins_evenly_under_distinct_names(offset):
    rows = "".join(
        f"{group},{offset + tenths / 10:.1f}\n" for group in "ab" for tenths in range(11)
    )
    pair = computed("compare", table("g,w\n" + rows), column="w", n_bins=10).pair
    np.testing.assert_array_equal(pair.counts, [[1] * 9 + [2]] * 2)
    assert len(set(pair.edges)) == 11


def test_an_upload_is_counted_escaped_and_left_by_a_drag():
    data = table("kind,answer\n<b>x,yes\n<b>x,no\ny,no\ny,<i>so\ny,\ny,no\n")
    result = computed("compare", data)
    assert result.pair.counts.tolist() == [[0, 1, 1], [1, 2, 0]]
    assert "1 row left out: a value is missing (row 5)." in result.stage().notes
    assert "<b>" not in str(result.figures(LIGHT))
    assert "<i>" not in str(result.figures(LIGHT))
    left = after_gesture(result, "b-3", 0, 4)
    assert (left.data, left.counts_a, left.counts_b) == ("", (0, 1, 1), (1, 2, 4))


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("x\n1\n2\n3\n", {}, "needs a column in which two or more answers recur"),
        ("x\n1\n2\n3\n", {"form": "grouped"}, "needs a column of 2 to 20 groups"),
        ("g,x\na,1\nb,2\n", {"group_a": "c"}, "group_a must be one of the groups"),
        ("g,x\na,1\nb,2\n", {"by": "h"}, "by must be a column of groups"),
        ("g,x\na,1\nb,1\n", {"by": "g"}, "column must hold a range"),
    ],
)
def test_an_unusable_table_is_explained(text, settings, message):
    with pytest.raises(ValueError, match=message):
        computed("compare", table(text), **settings)


@pytest.mark.parametrize("view", ["posteriors", "size", "alpha"])
def test_plotly_accepts_every_view(view):
    for figure in drawn("compare", view=view, counts_a=(5000, 0, 9, 900)).values():
        assert go.Figure(figure).layout.title.text


def test_the_rings_that_the_key_names_are_part_of_the_figure():
    ring = trace(drawn("compare", counts_a=(10, 0, 5))["posteriors"], "observed A")
    np.testing.assert_allclose([*ring["x"], *ring["y"]], [1 / 6, 3**0.5 / 6])


def typed_counts(shown):
    return shown.params.counts_a, shown.params.counts_b


def test_typing_a_leaves_b_as_it_is_shown():
    shown = live("compare", counts_a=(6, 0, 3)).enter("counts_a", "9, 9, 9")
    assert typed_counts(shown) == ((9, 9, 9), (3, 3, 3))


def test_another_number_of_bins_pads_or_cuts_a_typed_b():
    lesson = live("compare", counts_b=(4, 5, 6))
    assert typed_counts(lesson.enter("counts_a", "1 2 3 4 5")) == ((1, 2, 3, 4, 5), (4, 5, 6, 0, 0))
    assert typed_counts(lesson.enter("counts_a", "1, 2")) == ((1, 2), (4, 5))
    assert typed_counts(lesson.enter("counts_b", "")) == ((1, 2), ())
    assert typed_counts(lesson.enter("counts_a", "1, 2, 3")) == ((1, 2, 3), ())


def test_an_example_sets_the_counts_and_nothing_else():
    lesson = live("compare", view="alpha", alpha=3, seed=4)
    for title in EXAMPLES:
        shown = lesson.enter("example", title)
        assert lesson.toolbar(shown).named("example").value == title
        assert (shown.params.view, shown.params.alpha, shown.params.seed) == ("alpha", 3, 4)
    assert typed_counts(lesson.enter("example", "A loaded die")) == ((8, 9, 7, 11, 6, 39), ())


def test_the_seed_is_offered_where_it_counts():
    lesson = live("compare", "penguins")
    assert lesson.toolbar(lesson.shown).named("seed") is None
    before = lesson.enter("view", "size").scene.view.factors
    assert not np.array_equal(lesson.enter("seed", "1").scene.view.factors, before)


def test_typed_counts_and_a_tables_columns_outlast_each_other():
    lesson = live("compare", counts_a=(1, 2), counts_b=(3, 4))
    lesson.enter("data", "penguins")
    lesson.enter("column", "body_mass_g")
    assert typed_counts(lesson.enter("data", "")) == ((1, 2), (3, 4))
    assert lesson.enter("data", "penguins").params.column == "body_mass_g"
    lesson.enter("group_b", "Gentoo")
    left = lesson.gesture("a-1", [0, 7], is_final=True).params
    assert (left.data, left.column, left.counts_a[0]) == ("", "", 7)
    back = lesson.enter("data", "penguins").params
    assert (back.column, back.group_b) == ("body_mass_g", "Gentoo")


def test_another_column_of_groups_keeps_the_counted_column():
    lesson = live("compare", "penguins", column="body_mass_g", group_b="Gentoo")
    chosen = lesson.enter("by", "sex").stage.chosen
    assert [chosen[name] for name in ("column", "group_a", "group_b")] == [
        "body_mass_g",
        "female",
        "male",
    ]


def test_a_form_without_a_picture_is_no_dead_end():
    lesson = live("compare", table("g,same,x\na,1,2.5\na,1,3\nb,1,7\nb,1,9\n"), column="x")
    with pytest.raises(ParameterError, match="Counts in rows need"):  # no column would help
        lesson.enter("form", "count-rows")
    assert "must hold a range" in str(lesson.enter("form", "grouped").error)
    assert lesson.toolbar(lesson.shown).named("form").value == "grouped"
    assert lesson.enter("column", "x").scene


def test_the_likely_form_is_shown_and_kept_while_there_is_no_picture():
    data, lesson = table("bin,x,y,z\nu,1,-2,3\nv,4,5,6\n"), live("compare")
    lesson.uploads[data.name] = data
    lesson.show(Params(data=data.name, column_b="y"))
    assert lesson.shown.error
    assert lesson.toolbar(lesson.shown).named("form").value == "count-columns"
    assert lesson.enter("column_b", "z").scene.numbers()["counts_b"].tolist() == [3, 6]


def test_the_formulas_hold_the_headline_numbers():
    view = computed("compare")
    _, factor, _, kl = view.stage().headlines
    for formula, headline in zip(view.formulas(), (factor, kl), strict=True):
        assert f"<mn>{headline.value.removesuffix(' to 1')}</mn>" in "".join(formula.cells())


@pytest.mark.parametrize(
    ("settings", "blamed"),
    [
        ({"form": "count-columns"}, "form"),
        ({"form": "count-rows"}, "form"),
        ({"form": "count-list"}, "form"),
        ({"form": "count-columns", "column_a": "petal_width_cm"}, "column_a"),
        ({"count_column": "petal_width_cm"}, "count_column"),
    ],
)
def test_fractions_as_counts_are_the_fault_of_the_parameter_that_chose_them(settings, blamed):
    with pytest.raises(ParameterError, match="whole numbers") as refusal:
        computed("compare", "iris", **settings)
    assert refusal.value.name == blamed
    lesson = live("compare")
    assert lesson.open_link([("data", "iris"), *settings.items()])
    assert lesson.shown.scene.numbers()["form"] == "grouped"


def test_the_opening_gives_a_verdict_that_scipy_confirms():
    scene = opened("compare", **LESSON.opening.settings)
    a, b = scene.view.counts.astype(int)
    given, alone = (stats.dirichlet_multinomial.pmf(b, own + 1, b.sum()) for own in (a, 0 * a))
    words, factor = scene.stage.headlines
    assert (words.label, words.value) == ("Evidence for a real difference", "Strong")
    assert factor.label == "Odds for a real difference"
    assert factor.value == f"{alone / given:.0f} to 1"
    assert f"<mn>{given:.3g}</mn>" in "".join(scene.formulas()[0].cells())
    lesson = live("compare", **LESSON.opening.settings)
    assert lesson.toolbar(lesson.shown).named("example").value == "Travel survey"


@pytest.mark.parametrize("counts", [(3, 4), (3, 4, 5), (3, 4, 5, 6), (3000, 4000, 5000)])
def test_names_reach_figures_controls_formulas_and_csv(counts):
    groups = "Stage I patients at home", "Stage II patients at home"
    scene = opened("compare", counts_a=counts, names=("<b>mild", "severe"), groups=groups)
    for name, figure in scene.figures().items():
        assert "<b>" not in str(figure)
        if name in ("posteriors", "counts", "gap"):
            assert "&lt;b&gt;mild" in str(figure)
        if name != "verdict":
            assert "II" in description(figure)
    first, second = (each.label for each in scene.stage.sliders[:2])
    assert ("II" in first, "II" in second) == (False, True)
    assert scene.stage.handles[-len(counts) + 1].label.endswith("severe")
    assert "II" in "".join(scene.formulas()[0].cells())
    assert scene.measures()["counts a [severe]"] == counts[1]


def test_own_names_replace_a_tables_and_stay_with_their_columns():
    lesson = live("compare", "penguins", column="island", names=("", "D"), groups=("First",))
    pair = lesson.shown.scene.view.pair
    assert (pair.names, pair.bin_names) == (["First", "Chinstrap"], ["Biscoe", "D", "Torgersen"])
    params = lesson.enter("group_a", "Gentoo").params
    assert (params.groups, params.names) == ((), ("", "D"))
    assert "counts a [2]" in lesson.enter("column", "sex").scene.measures()


def test_counts_dragged_out_of_a_table_keep_its_names():
    lesson = live("compare", **LESSON.opening.settings)
    assert lesson.enter("data", "penguins").params.names == ()
    lesson.enter("column", "sex")
    left = lesson.gesture("a-1", [0, 7], is_final=True).params
    assert (left.names, left.groups) == (("female", "male"), ("Adelie", "Chinstrap"))


def test_without_its_results_no_figure_gives_the_verdict():
    alike, unlike = (drawn("compare", counts_a=a) for a in [(5, 5, 5), (15, 0, 0)])
    for name in ("verdict", "measures"):
        bare = [str(without_layers(each[name], ["result"])) for each in (alike, unlike)]
        assert bare[0] == bare[1] != str(alike[name])
