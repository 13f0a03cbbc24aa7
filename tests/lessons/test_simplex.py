import numpy as np
import pytest
from scipy import stats

import chanviz as cv
from chanviz.engine.links import to_json
from chanviz.engine.saving.bundle import bundle, members_of
from chanviz.figures.theme import LIGHT
from chanviz.maths.simplex import TRIANGLE, barycentric
from tests.lessons.looking import (
    after_gesture,
    computed,
    drawn,
    index_at,
    live,
    opened,
    places,
    trace,
    uploaded,
)


def test_a_point_is_nearest_its_largest_bin_and_the_guides_read_it():
    figure = drawn("simplex", probs=(0.7, 0.2, 0.1))["simplex"]
    names = [places(figure, f"corner {n}")[0] for n in (1, 2, 3)]
    nearest = np.linalg.norm(names - places(figure, "P"), axis=1).argmin()
    assert trace(figure, f"corner {nearest + 1}")["text"] == ["bin 1"]
    for index, text in enumerate(["0.70", "0.20", "0.10"]):
        assert trace(figure, f"reading {index + 1}")["text"] == [text]
        along_guide = barycentric(*places(figure, f"guide {index + 1}").T)[:, index]
        np.testing.assert_allclose(along_guide, float(text))
        ticks = barycentric(*places(figure, f"scale {index + 1}").T)[:, index]
        np.testing.assert_allclose(
            ticks, np.array(trace(figure, f"scale {index + 1}")["text"], float)
        )


def test_the_experiment_agrees_with_the_theory():
    numbers = computed("simplex", probs=(5, 2, 3), n_trials=50, n_histograms=2000).numbers()
    theory = stats.multinomial(50, [0.5, 0.2, 0.3])
    np.testing.assert_allclose(numbers["mean"], theory.mean())
    np.testing.assert_allclose(numbers["covariance"], theory.cov())
    np.testing.assert_allclose(numbers["sample_mean"], theory.mean(), atol=0.35)
    np.testing.assert_allclose(numbers["sample_covariance"], theory.cov(), atol=1.5)


def test_the_seed_fixes_the_draws():
    first, again, other = (computed("simplex", seed=seed).sample_cov for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


@pytest.mark.parametrize("probs", [(5, 2, 3), (1, 2, 3, 4), (1, 2, 3, 2, 2)])
def test_the_ellipse_holds_95_percent_of_a_large_cloud(probs, rng):
    view = computed("simplex", probs=probs, n_trials=1000)
    cloud = rng.multinomial(1000, view.probs, 20_000) / 1000 @ view.point.flat_corners
    ring = places(view.figures(LIGHT)["simplex"], "theory ellipse")
    sides, offsets = np.diff(ring, axis=0), cloud[:, None] - ring[:-1]
    inside = (sides[:, 0] * offsets[..., 1] > sides[:, 1] * offsets[..., 0]).all(axis=1)
    assert inside.mean() == pytest.approx(0.95, abs=0.007)


def test_lattice_discs_have_the_areas_of_their_probabilities():
    figure = drawn("simplex", show="lattice", n_trials=6)["simplex"]
    counts = np.rint(6 * barycentric(*places(figure, "exact").T))
    chances, sizes = (
        stats.multinomial.pmf(counts, 6, [0.5, 0.2, 0.3]),
        trace(figure, "exact")["marker"]["size"],
    )
    np.testing.assert_allclose(sizes**2 / sizes.max() ** 2, chances / chances.max(), atol=0.005)


def test_the_variance_fades_toward_a_corner():
    image = drawn("simplex", show="variance")["simplex"]["layout"]["images"][0]
    toward_corner = np.array([[1 / 3] * 3, [0.7, 0.15, 0.15], [0.96, 0.02, 0.02]])
    shades = index_at(image, *(toward_corner @ TRIANGLE).T)
    np.testing.assert_allclose(
        shades / shades[0], 1.5 * (1 - (toward_corner**2).sum(axis=1)), atol=0.03
    )


def test_dragging_p_puts_it_under_the_pointer_or_on_the_nearest_edge():
    view = computed("simplex")
    inside = [0.1, 0.6, 0.3] @ TRIANGLE
    assert after_gesture(view, "P", *inside).probs == (0.1, 0.6, 0.3)
    assert after_gesture(view, "P", 0.25, -1).probs == (0.75, 0.25, 0)


def test_rows_become_compositions_and_unusable_ones_are_counted():
    table = uploaded(b"sand,silt,clay\n70,20,10\n1,1,2\n0,0,0\n5,,5\n", "soil.csv", "table")
    view = computed("simplex", table)
    rows = barycentric(*places(view.figures(LIGHT)["simplex"], "rows 0").T)
    np.testing.assert_allclose(rows, [[0.7, 0.2, 0.1], [0.25, 0.25, 0.5]])
    assert view.stage().notes[0].startswith("2 rows left out")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b,c\n1,-2,3\n4,5,6\n", "column 'b' holds −2"),
        (b"a,b,c\n1,low,3\n4,high,6\n", "needs 3 columns of numbers, and the table has 2"),
    ],
)
def test_an_unsuitable_table_is_explained(content, message):
    with pytest.raises(ValueError, match=message):
        computed("simplex", uploaded(content, "table.csv", "table"))


def test_a_row_with_text_for_a_part_is_left_out():
    table = uploaded(b"a,b,c\n1,2,3\n4,5,6\n7,about 8,9\n", "table.csv", "table")
    notes = computed("simplex", table).stage().notes
    assert notes[0] == "1 row left out: a value is missing (row 3)."


def soil(n_rows):
    rows = (
        f"{n + 1},{n % 7 + 1},{n % 5},{n % 3},{'AB'[n % 2]},person {n}\n" for n in range(n_rows)
    )
    content = "Sand (%),silt,clay,stone,field,owner\n" + "".join(rows)
    return uploaded(content.encode(), "soil.csv", "table")


def test_a_table_and_its_columns_outlast_another_view():
    lesson = live("simplex", soil(20))
    before = lesson.enter("part2", "0").scene
    aside = lesson.enter("show", "lattice").scene
    assert "likeliest_histogram" in aside.numbers()
    assert lesson.toolbar(lesson.shown).named("data").value is None
    assert aside.references == {}
    assert cv.open_scene(aside.link).params == aside.params  # it needs no file
    assert to_json(lesson.enter("show", "table").scene.figures()) == to_json(before.figures())


def test_a_link_with_data_opens_on_the_table_whatever_else_it_shows():
    lesson = live("simplex", "wine", show="variance")
    assert lesson.shown.scene.numbers()["n_rows"] == 178
    assert lesson.toolbar(lesson.shown).named("show").value == "table"
    assert live("simplex").enter("show", "lattice").scene.link == "simplex?show=lattice"


@pytest.mark.parametrize("settings", [{}, {"data": "wine", "table_aside": True}])
@pytest.mark.parametrize("probs", [(1, 3), (0, 0, 0, 1, 1)])
def test_a_table_can_be_shown_from_any_state(settings, probs):
    state = {"probs": probs, "show": "lattice", "n_trials": 500 if len(probs) == 2 else 20}
    by_switch, by_upload = (live("simplex", **state, **settings) for _ in range(2))
    assert by_switch.enter("show", "table").scene.numbers()["n_rows"] == (178 if settings else 150)
    table = soil(20)
    by_upload.uploads[table.name] = table
    by_upload.use_data(table.name)
    assert by_upload.shown.scene.numbers()["n_rows"] == 20


def test_a_table_with_no_picture_can_be_left():
    lesson, narrow = live("simplex"), uploaded(b"a,b\n1,2\n3,4\n", "two.csv", "table")
    lesson.uploads[narrow.name] = narrow
    lesson.use_data(narrow.name)
    assert lesson.shown.scene is None
    assert lesson.enter("show", "cloud").scene
    assert lesson.enter("show", "table").scene is None
    assert lesson.enter("data", "iris").scene


def test_each_table_keeps_its_own_columns():
    lesson = live("simplex", "wine", part1="alcohol")
    assert lesson.enter("data", "iris").scene.numbers()["columns"][0] == "sepal_width_cm"
    assert lesson.enter("data", "wine").scene.numbers()["columns"][0] == "alcohol"


@pytest.mark.parametrize(
    ("probs", "n_bins", "expected"),
    [
        ((0.4, 0.3, 0.2, 0.1), 2, (0.4, 0.3)),
        ((0.4, 0.3), 4, (0.4, 0.3, 0.15, 0.15)),
        ((0.5, 0.2, 0.3), 4, (0.5, 0.2, 0.3, 0.33)),
        ((6, 2), 3, (6, 2, 4)),
        ((0, 0, 1), 2, (1, 1)),
    ],
)
def test_another_number_of_bins_keeps_p_and_the_trials(probs, n_bins, expected):
    params = live("simplex", probs=probs, n_trials=700).enter("shape", str(n_bins)).params
    assert (params.probs, params.n_trials) == (expected, 700)


@pytest.mark.parametrize(
    ("start", "field", "text", "n_trials"),
    [
        ("lattice", "shape", "4", 30),
        ("lattice", "probs", "1, 1, 1, 1, 1", 20),
        ("lattice", "shape", "2", 90),
        ("cloud", "show", "lattice", 90),
    ],
)
def test_the_trials_are_cut_only_as_far_as_the_lattice_needs(start, field, text, n_trials):
    assert live("simplex", show=start, n_trials=90).enter(field, text).params.n_trials == n_trials


def test_a_zoom_lasts_as_long_as_its_axes():
    zoom = (0.2, 0.6, 0.1, 0.5)
    lesson = live("simplex", zoom=zoom, n_trials=500)
    params = lesson.enter("show", "lattice").params
    assert (params.zoom, params.n_trials) == (zoom, 100)
    assert lesson.enter("probs", "1, 2, 3").params.zoom == zoom
    assert lesson.enter("shape", "2").params.zoom == ()
    assert live("simplex", probs=(1, 1), zoom=zoom).enter("show", "variance").params.zoom == ()


def test_shares_typed_in_turn_all_hold():
    lesson = live("simplex", probs=(1, 1, 1, 1))
    for n, share in enumerate((0.4, 0.3, 0.2, 0.1), start=1):
        lesson.gesture(f"probs-{n}", [share], is_final=True, is_typed=True)
    assert lesson.shown.params.probs == (0.4, 0.3, 0.2, 0.1)


@pytest.mark.parametrize("n_rows", [5, 40])
@pytest.mark.parametrize("second", [("silt",), ("silt", "stone")])
def test_a_bundle_keeps_the_column_that_labels_the_rows_and_no_other(n_rows, second, tmp_path):
    scene = opened("simplex", soil(n_rows), part1="Sand (%)", part2=second, part3="clay")
    (tmp_path / "soil.zip").write_bytes(bundle(scene))
    reopened = cv.open_scene(tmp_path / "soil.zip")
    assert set(reopened.data.content) == {"Sand (%)", *second, "clay", "field"}
    assert to_json(reopened.figures()) == to_json(scene.figures())


def test_a_table_that_is_set_aside_is_not_bundled():
    assert members_of(opened("simplex", soil(20), table_aside=True)) == {}


@pytest.mark.parametrize("show", ["cloud", "lattice", "variance"])
@pytest.mark.parametrize("probs", [(1, 3), (1, 2, 1), (1, 1, 1, 1, 1)])
def test_names_reach_every_figure_and_control(show, probs):
    scene = opened("simplex", show=show, probs=probs, names="bike,bus")
    for name, figure in scene.figures().items():
        assert "bike" in str(figure) and "bus" in str(figure), name
    assert "True share of bus" in [slider.label for slider in scene.stage.sliders]
    assert "<mtext>bus</mtext>" in "".join(
        cell for each in scene.formulas() for cell in each.cells()
    )
    oracle = stats.multinomial(20, np.divide(probs, sum(probs)))
    assert scene.measures()["covariance [bike, bus]"] == pytest.approx(oracle.cov()[0, 1])
    assert "covariance [1, 2]" in opened("simplex", show=show, probs=probs).measures()


def test_the_wobble_is_the_standard_deviation_of_a_binomial_share():
    (wobble,) = opened("simplex", probs=(3, 5, 2), n_trials=37, panels="simplex").stage.headlines
    assert wobble.value == f"± {stats.binom(37, 0.3).std() / 37:.3f}"


def test_a_table_names_its_own_parts():
    figure = drawn("simplex", soil(20), part1="silt", names="bike,bus,car")["simplex"]
    assert trace(figure, "corner 1")["text"] == ["silt"]
