"""The channels lesson's pictures say what its numbers say."""

import re

import numpy as np
import plotly.graph_objects as go
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import trapezoid

from chanviz.engine.exploring.variables import variables_of
from chanviz.figures.restyling import without_layers
from chanviz.figures.theme import LIGHT
from chanviz.lessons.channels import LESSON
from chanviz.lessons.channels.params import KERNELS
from chanviz.maths.simplex import TRIANGLE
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

VIEWS = {"encode": "value-1", "density": "edge", "uncertainty": "probe", "triangle": "value-1"}


def numbers(data=None, **settings):
    return opened("channels", data, **settings).numbers()


def headlines(**settings):
    return [each.value for each in opened("channels", **settings).stage.headlines]


def table(values):
    return uploaded(("size\n" + "\n".join(map(str, values))).encode(), "sizes.csv", "table")


def test_one_value_lights_its_channels_and_reads_back():
    figures = drawn("channels", values=(0.3,), n_channels=8)
    assert trace(figures["vector"], "coefficients")["text"] == ["0.03", "0.60", "0.37"]
    assert_allclose(places(figures["decoded"], "modes"), [[0.3, 0.5]])
    lit = [places(figures["kernels"], f"lit {n}")[:, 1].max(initial=0) for n in range(1, 6)]
    assert_allclose(lit, [0, 2 / 3, 2 / 3, 2 / 3, 0], atol=1e-7)
    shares = np.sort(places(figures["kernels"], "shares")[:, 1])
    assert_allclose(shares, [0.0288182, 0.3681762, 0.6030057], atol=1e-7)
    assert headlines(values=(1,)) == ["1.000", "0: exact", "0.950"]
    assert headlines(values=(0.31,), kernel="rect") == ["0.350", "0.04", "0.350"]


def test_values_merge_also_across_the_seam_of_a_circle():
    assert headlines()[1:3] == ["0: exact", "2 of 2"]
    merged = numbers(values=(0.98, 0.04), domain="angle")
    assert merged["closest_pair_in_spacings"] == pytest.approx(0.6)
    assert_allclose([merged["modes"]["values"], merged["modes"]["evidence"]], [[3.6], [2]])
    assert headlines(values=(0, 1 / 3, 2 / 3), domain="angle", n_channels=3)[0] == "nothing"


def test_handles_on_the_dial_and_on_the_triangle():
    result = computed("channels", domain="orientation")
    assert after_gesture(result, "value-2", 0, -1.3).values == (0.3, 0.75)
    assert after_gesture(result, "values-1", 45).values == (0.25, 0.73)
    result = computed("channels", view="triangle", values=(0.1,))
    assert_allclose(after_gesture(result, "value-1", *TRIANGLE[1]).values, 1 / 3)
    assert headlines(view="triangle", values=(0.1,)) == ["1.000", "36.0°", "60.46%"]
    circle = places(result.figures(LIGHT)["triangle"], "single values")
    assert_allclose(np.linalg.norm(circle - TRIANGLE.mean(axis=0), axis=1), np.sqrt(3) / 6)


@pytest.mark.parametrize("domain", ["interval", "angle"])
def test_the_histogram_jumps_while_the_soft_estimates_hold_still(domain):
    found = numbers(view="density", domain=domain)
    histogram, polygon, linear, maxent = list(found.values())[:4]
    assert linear < maxent < polygon < histogram
    assert maxent < 0.05 < 0.25 < histogram
    assert found["maximum_entropy_mass_misplaced"] < found["histogram_mass_misplaced"]
    assert_allclose(
        list(numbers(view="density", domain=domain, origin=1).values())[:4], 0, atol=2e-3
    )


@pytest.mark.parametrize("domain", ["interval", "angle"])
def test_a_columns_estimates_are_densities_in_its_own_units(domain):
    values = np.random.default_rng(0).uniform(40, 340, 300).round(3)
    settings = {"view": "density", "domain": domain, "origin": 0.25}
    found = numbers(table(values), **settings)
    assert_allclose(found["histogram"], np.histogram(values, found["bin_edges"], density=True)[0])
    for figure in drawn("channels", table(values), **settings).values():
        x, y = places(figure, "estimate").T
        assert trapezoid(y, x) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_column_of_two_values_still_has_its_estimates(kernel):
    found = numbers(table([0, 1] * 2000), view="density", kernel=kernel, n_channels=6, origin=0)
    assert found["n_samples"] == 4000


def test_a_constant_column_is_refused():
    with pytest.raises(ValueError, match="values that vary"):
        numbers(table([2, 2, 2]), view="density")


def test_the_experiment_shows_both_coverages_and_the_positive_neighbours():
    found = numbers(view="uncertainty", domain="angle")
    assert found["dirichlet_coverage"] == pytest.approx(0.996, abs=0.002)
    assert found["calibrated_coverage"] == pytest.approx(0.95, abs=0.01)
    assert headlines(view="uncertainty", domain="angle")[2:] == ["+0.34", "−0.11"]
    cov = found["covariance"]
    assert_allclose(cov["multinomial"][0, :2], [18, -2])
    assert_allclose(cov["simulated"], cov["exact"], atol=1.1)
    counted = numbers(view="uncertainty", kernel="rect", span=3)
    assert counted["dirichlet_coverage"] == counted["calibrated_coverage"]
    assert_allclose(counted["covariance"]["exact"], counted["covariance"]["multinomial"])


def test_the_intervals_drawn_are_those_counted():
    settings = {"view": "uncertainty", "n_runs": 60, "span": 4, "channel": 9, "domain": "angle"}
    figure, found = drawn("channels", **settings)["calibrated"], numbers(**settings)
    n_missed = round(60 * (1 - found["coverage_by_channel"]["calibrated"][8]))
    assert len(places(figure, "misses")) == 2 * n_missed > 0
    assert trace(figure, "count")["text"] == [f"channels 9 to 2: {n_missed} of 60 miss the truth"]


@pytest.mark.parametrize("domain", ["interval", "angle"])
@pytest.mark.parametrize("view", VIEWS)
def test_plotly_accepts_each_view_and_a_drag_changes_no_layout(view, domain):
    result = computed("channels", view=view, domain=domain)
    moved = computed("channels", **dict(after_gesture(result, VIEWS[view], 0.93, 0.2)))
    assert moved.params != result.params
    for before, after in zip(
        *(each.figures(LIGHT).values() for each in (result, moved)), strict=True
    ):
        assert go.Figure(before).layout == go.Figure(after).layout
        assert len(before["data"]) == len(after["data"])


def field_names(lesson):
    toolbar = lesson.toolbar(lesson.shown)
    return [each.name for each in toolbar.fields], [each.name for each in toolbar.settings]


def test_each_view_has_its_own_fields():
    lesson = live("channels")
    for view, names in {
        "density": (["data", "view", "kernel", "domain", "feature"], ["seed"]),
        "uncertainty": (["data", "view", "kernel", "domain", "truth"], ["alpha", "seed"]),
        "triangle": (["data", "view", "kernel", "count", "feature"], []),
        "encode": (["data", "view", "kernel", "domain", "count", "feature"], []),
    }.items():
        lesson.enter("view", view)
        assert field_names(lesson) == names


@pytest.mark.parametrize("view", ["encode", "triangle"])
def test_placed_values_come_back_after_fewer_were_shown(view):
    lesson = live("channels", view=view)
    assert lesson.enter("count", "3").params.values == (0.3, 0.73, 0.5)
    lesson.gesture("values-3", [0.9 * lesson.shown.scene.view.length], is_final=True)
    assert lesson.enter("count", "1").params.values == (0.3,)
    assert not any("spare" in name for name in variables_of(lesson.shown.scene))
    lesson.gesture("values-1", [0], is_final=True)
    assert lesson.enter("count", "2").params.values == (0, 0.73)
    params = lesson.enter("count", "3").params
    assert (params.values, params.spare_values) == ((0, 0.73, 0.9), ())


def test_no_kernel_domain_or_view_moves_the_values():
    lesson = live("channels", values=(0.12, 0.5, 0.97))
    changes = [("kernel", kernel) for kernel in KERNELS]
    changes += [("domain", domain) for domain in ("angle", "orientation", "interval")]
    for name, text in [*changes, *(("view", view) for view in reversed(VIEWS))]:
        params = lesson.enter(name, text).params
        assert (getattr(params, name), params.values) == (text, (0.12, 0.5, 0.97))


def test_a_table_keeps_its_column_through_other_views_and_data():
    lesson = live("channels", "iris", view="density")
    assert lesson.shown.scene.stage.chosen == {"column": "petal_length_cm"}
    lesson.enter("column", "sepal_width_cm")
    lesson.enter("view", "triangle")
    lesson.enter("view", "density")
    assert lesson.enter("data", "wine").scene.stage.chosen == {"column": "flavanoids"}
    assert lesson.enter("data", "skewed").scene.stage.chosen == {}
    assert lesson.enter("data", "iris").scene.stage.chosen == {"column": "sepal_width_cm"}


@pytest.mark.parametrize("view", VIEWS)
def test_an_upload_is_shown_from_every_view_and_a_constant_column_is_no_dead_end(view):
    upload = uploaded(b"same,size\n2,1\n2,5\n2,4\n", "sizes.csv", "table")
    lesson = live("channels", view=view)
    lesson.uploads[upload.name] = upload
    lesson.use_data(upload.name)
    assert "values that vary" in str(lesson.shown.error)
    assert lesson.enter("column", "size").scene.numbers()["n_samples"] == 3


def test_the_experiments_settings_change_its_coverage():
    lesson = live("channels", view="uncertainty", n_samples=20)
    found = [lesson.shown.scene.numbers()["calibrated_coverage"]]
    for name, text in (("truth", "hill"), ("alpha", "4"), ("seed", "7")):
        found.append(lesson.enter(name, text).scene.numbers()["calibrated_coverage"])
    assert len(set(found)) == 4


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ({"values": (0.3,), "n_channels": 8}, r"k_{2, 3, 4} &= \textcolor{#e69f00}{\text{0.03}}"),
        ({"view": "density", "n_samples": 77}, "{77}"),
        ({"view": "uncertainty", "domain": "angle"}, "{−2}"),
        ({"view": "triangle", "values": (0.1,)}, "&= 1.000"),
    ],
)
def test_formulas_have_the_current_numbers(settings, text):
    formulas = computed("channels", **settings).formulas()
    assert any(text in line for each in formulas for line in each.lines)


def test_a_table_without_numbers_is_refused():
    with pytest.raises(ValueError, match="needs 1 column of numbers"):
        numbers(table(["small", "large"]), view="density")


@pytest.mark.parametrize("degrees", [10, 103.5, 250, 350])
def test_the_opening_sets_the_exact_heading_against_the_middle_of_its_bin(degrees):
    shown = headlines(**{**LESSON.opening.settings, "values": (degrees / 360,)})
    assert shown == [f"{degrees:.1f}°", f"{45 * round(degrees / 45) % 360:.1f}°"]


@pytest.mark.parametrize("domain", ["interval", "angle", "orientation"])
@pytest.mark.parametrize("share", [0, 0.02, 0.25, 0.2875, 0.613, 0.97, 1])
def test_the_printed_shares_and_centres_give_the_value_back(domain, share):
    view = computed("channels", kernel="linear", domain=domain, n_channels=8, values=(share,))
    line = re.sub(r"#\w+", "", view.formulas()[0].lines[1]).replace("−", "-")
    weights, centres = np.array(re.findall(r"-?\d[\d.]*", line), float).reshape(2, 2).T
    assert weights.sum() == pytest.approx(1)
    assert weights @ centres == pytest.approx(share * view.length, abs=0.001 * view.length)


def test_the_quantitys_name_reaches_figures_sliders_and_the_formula():
    scene = opened("channels", feature="<i>hue", domain="angle")
    layouts = {name: figure["layout"] for name, figure in scene.figures().items()}
    assert "&lt;i&gt;hue" in layouts["kernels"]["title"]["text"]
    assert layouts["decoded"]["xaxis"]["title"]["text"] == "&lt;i&gt;hue in degrees"
    assert scene.stage.sliders[0].label == "<i>hue x₁, degrees"
    assert "&lt;i&gt;hue" in "".join(scene.formulas()[0].cells())
    figure = drawn("channels", "iris", view="density", feature="petal")["linear"]
    assert figure["layout"]["xaxis"]["title"]["text"] == "petal"


def test_a_table_chosen_from_the_opening_is_not_read_as_headings():
    lesson = live("channels", **LESSON.opening.settings)
    params = lesson.enter("data", "penguins").params
    assert (params.view, params.feature, params.domain) == ("sample", "", "interval")
    params = lesson.enter("data", "bumps").params
    assert (params.feature, params.domain) == ("heading", "angle")


def test_the_density_formula_has_the_kernels_area():
    view = computed("channels", "iris", view="density", n_channels=10)
    assert r"(\text{150} \cdot \text{0.59})" in view.formulas()[0].lines[1]  # 1 to 6.9 cm


def test_without_its_results_the_stored_vector_is_empty():
    figures = drawn("channels")
    assert without_layers(figures["vector"], ["result"])["data"] == []
    assert [t["name"] for t in without_layers(figures["decoded"], ["result"])["data"]] == ["values"]
