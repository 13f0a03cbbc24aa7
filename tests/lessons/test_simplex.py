import numpy as np
import pytest
from scipy import stats

from chanviz.lessons import simplex
from chanviz.maths.simplex import TRIANGLE, barycentric
from tests.lessons.looking import after_gesture, computed, drawn, index_at, places, trace, uploaded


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
    numbers = simplex.numbers(computed("simplex", probs=(5, 2, 3), n_trials=50, n_histograms=2000))
    law = stats.multinomial(50, [0.5, 0.2, 0.3])
    np.testing.assert_allclose(numbers["mean"], law.mean())
    np.testing.assert_allclose(numbers["covariance"], law.cov())
    np.testing.assert_allclose(numbers["sample_mean"], law.mean(), atol=0.35)
    np.testing.assert_allclose(numbers["sample_covariance"], law.cov(), atol=1.5)


def test_the_seed_fixes_the_draws():
    first, again, other = (computed("simplex", seed=seed).sample_cov for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


@pytest.mark.parametrize("probs", [(5, 2, 3), (1, 2, 3, 4), (1, 2, 3, 2, 2)])
def test_the_ellipse_holds_95_percent_of_a_large_cloud(probs, rng):
    result = computed("simplex", probs=probs, n_trials=1000)
    cloud = rng.multinomial(1000, result.probs, 20_000) / 1000 @ result.flat_corners
    ring = places(simplex.draw(result)["simplex"], "theory ellipse")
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
    result = computed("simplex")
    assert after_gesture("simplex", result, "P", *([0.1, 0.6, 0.3] @ TRIANGLE)).probs == (
        0.1,
        0.6,
        0.3,
    )
    assert after_gesture("simplex", result, "P", 0.25, -1).probs == (0.75, 0.25, 0)


def test_rows_become_compositions_and_unusable_ones_are_counted():
    table = uploaded(b"sand,silt,clay\n70,20,10\n1,1,2\n0,0,0\n5,,5\n", "soil.csv", "table")
    result = computed("simplex", table)
    rows = barycentric(*places(simplex.draw(result)["simplex"], "rows 0").T)
    np.testing.assert_allclose(rows, [[0.7, 0.2, 0.1], [0.25, 0.25, 0.5]])
    assert simplex.stage(result).notes[0].startswith("2 rows left out")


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
    notes = simplex.stage(computed("simplex", table)).notes
    assert notes[0] == "1 row left out: a value is missing (row 3)."
