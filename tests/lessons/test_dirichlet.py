import re

import numpy as np
import pytest
from scipy import stats
from skimage.measure import points_in_poly

from chanviz.engine.links import to_json
from chanviz.figures.restyling import without_layers
from chanviz.figures.theme import LIGHT
from chanviz.lessons.dirichlet.toolbar import EXAMPLES
from chanviz.maths.simplex import TRIANGLE, barycentric
from tests.engine.test_formulas import value_of
from tests.lessons.looking import (
    after_gesture,
    computed,
    drawn,
    index_at,
    live,
    opened,
    picture,
    places,
    trace,
)


def test_the_three_estimates_are_marked():
    figure = drawn("dirichlet", counts=(3, 1, 6), alpha=(2, 1, 3))["posterior"]
    for name, weights in (("mean", [5, 2, 9]), ("mode", [4, 1, 8]), ("max. likelihood", [3, 1, 6])):
        np.testing.assert_allclose(
            barycentric(*places(figure, name)[0]), np.divide(weights, sum(weights))
        )


def test_colour_is_proportional_to_the_density(rng):
    image = drawn("dirichlet")["posterior"]["layout"]["images"][0]
    probs, oracle = rng.dirichlet([5, 3, 8], 200), stats.dirichlet([5, 3, 8])
    expected = oracle.pdf(probs.T) / oracle.pdf(np.array([4, 2, 7]) / 13)
    np.testing.assert_allclose(index_at(image, *(probs @ TRIANGLE).T) / 255, expected, atol=0.02)


@pytest.mark.parametrize(
    "counts", [(3, 1, 6), (1998, 4998, 1498), (5 * 10**8, 3 * 10**8, 2 * 10**8), (10**9, 4, 10**6)]
)
def test_the_drawn_contours_hold_their_mass_and_fill_the_picture(counts, rng):
    view = computed("dirichlet", counts=counts)
    figures, draws = view.figures(LIGHT), rng.dirichlet(np.add(counts, 2), 20_000)
    if "close-up" in figures:
        close_up, window = view.beliefs.close_up, view.beliefs.close_up.field.window
        figure = figures["close-up"]
        cloud = (draws[:, close_up.bins] - window.at(0, 0)) / [window.width, window.height]
    else:
        figure, cloud = figures["posterior"], draws @ TRIANGLE
    for mass in (0.5, 0.8, 0.95):
        outline = places(figure, f"{mass:.0%} region")
        assert points_in_poly(cloud, outline).mean() == pytest.approx(mass, abs=0.012)
    assert np.ptp(outline, axis=0).min() > 0.4
    assert len(np.unique(picture(figure["layout"]["images"][0]))) > 200


def test_a_flat_density_is_one_colour_labelled_2():
    figure = drawn("dirichlet", counts=(0, 0, 0), alpha=(1,))["posterior"]
    assert len(np.unique(picture(figure["layout"]["images"][0]))) == 1
    assert trace(figure, "key")["text"] == ["2"]
    assert len(places(figure, "95% region")) == 0


@pytest.mark.parametrize("alpha", [0.5, 0.001])
def test_a_sparse_prior_shows_its_mass_at_the_edges(alpha):
    figure = drawn("dirichlet", counts=(0, 0, 0), alpha=(alpha,))["posterior"]
    outward = np.array(
        [[1 / 3] * 3, [0.47, 0.47, 0.06], [0.497, 0.497, 0.006], [0.99, 0.005, 0.005]]
    )
    shades = index_at(figure["layout"]["images"][0], *(outward @ TRIANGLE).T).astype(int)
    assert (np.diff(shades) > 15).all()
    near_edge = stats.beta.cdf(0.01, alpha, 2 * alpha)
    assert trace(figure, "edge masses")["text"][0] == f"P₁ < 0.01: {near_edge:.1%}"


def test_two_bins_give_the_beta_curve():
    figure, oracle = drawn("dirichlet", counts=(7, 3), alpha=(1,))["posterior"], stats.beta(8, 4)
    x, density = places(figure, "density").T
    np.testing.assert_allclose(density, oracle.pdf(x), atol=1e-12)
    band = places(figure, "80% interval")[:, 0]
    np.testing.assert_allclose([band.min(), band.max()], oracle.interval(0.8))


def test_twenty_bins_give_marginal_intervals():
    alpha = np.arange(20) + 0.5
    figure = drawn("dirichlet", counts=range(20), alpha=(0.5,))["posterior"]
    boxes = places(figure, "95% interval")[:, 1].reshape(20, -1)
    expected = stats.beta.interval(0.95, alpha, alpha.sum() - alpha)
    np.testing.assert_allclose([boxes.min(axis=1), boxes.max(axis=1)], expected)


def test_evidence_and_prediction():
    numbers = computed("dirichlet", counts=(3, 1, 6), alpha=(1,), n_new=30).numbers()
    assert numbers["log_evidence"] == pytest.approx(-np.log(66))
    alpha = np.array([4, 2, 7])
    np.testing.assert_allclose(numbers["predicted_counts"], 30 * alpha / 13)
    np.testing.assert_array_equal(
        numbers["predicted_90_percent_range"].T,
        stats.betabinom.interval(0.9, 30, alpha, 13 - alpha),
    )


def test_hover_gives_the_true_density():
    hovers = computed("dirichlet", counts=(3, 1, 6), alpha=(1,)).stage().hovers
    spot = [0.3, 0.2, 0.5] @ TRIANGLE
    assert hovers["posterior"](*spot).endswith(
        f"density {stats.dirichlet.pdf([0.3, 0.2, 0.5], [4, 2, 7]):.4g}"
    )
    assert hovers["likelihood"](*spot).endswith(
        f"{stats.multinomial.pmf([3, 1, 6], 10, [0.3, 0.2, 0.5]):.3g}"
    )
    assert hovers["posterior"](0, 0.8) == ""


def test_gestures():
    view = computed("dirichlet", counts=(3, 1, 6), alpha=(1, 2, 3))

    def after(control, *values):
        return after_gesture(view, control, *values)

    assert after("counts", *([0.11, 0.68, 0.21] @ TRIANGLE)).counts == (1, 7, 2)
    assert after("count-2", 2, 4.4).counts == (3, 4, 6)
    assert after("add-3").counts == (3, 1, 7)
    assert after("total", 1000).counts == (300, 100, 600)
    assert after("alpha", 4).alpha == (2, 4, 6)
    assert sum(after("observe").counts) == 11
    assert after("observe") == after("observe")


@pytest.mark.parametrize("lesson", ["dirichlet", "simplex"])
@pytest.mark.parametrize("zoom", [(0.3, 0.7, 0.2, 0.6), (0.5, 0.502, 0.3, 0.302)])
def test_a_zoomed_triangle_names_true_shares_within_view(lesson, zoom):
    figure = next(iter(drawn(lesson, zoom=zoom).values()))
    for index in range(3):
        name = f"scale {index + 1}"
        spots, shares = places(figure, name), [float(t[2:]) for t in trace(figure, name)["text"]]
        assert shares
        assert ((spots > zoom[::2]) & (spots < zoom[1::2])).all()
        np.testing.assert_allclose(barycentric(*spots.T)[:, index], shares)


@pytest.mark.parametrize(("field", "text"), [("bins", "5"), ("counts", "1, 2, 3, 4, 5")])
def test_perks_prior_follows_the_number_of_bins(field, text):
    lesson = live("dirichlet")
    prior = lesson.toolbar(lesson.shown).named("prior")
    (perks,) = (alpha for alpha, title in prior.options.items() if title.startswith("Perks"))
    assert lesson.enter("prior", str(perks[0])).params.alpha == pytest.approx([1 / 3], abs=1e-6)
    assert lesson.enter(field, text).params.alpha == (0.2,)
    assert lesson.enter("bins", "3").params.alpha == perks


def test_other_bins_keep_counts_prior_and_source():
    lesson = live("dirichlet", counts=(3, 1, 6), alpha=(1, 2, 3), source=(5, 0, 1), n_new=7)
    params = lesson.enter("bins", "4").params
    assert (params.counts, params.alpha, params.source) == (
        (3, 1, 6, 0),
        (1, 2, 3, 1),
        (5, 0, 1, 0),
    )
    params = lesson.enter("counts", "8, 9").params
    assert (params.counts, params.alpha, params.source, params.n_new) == ((8, 9), (1, 2), (5, 0), 7)
    assert live("dirichlet", source=(0, 0, 1)).enter("bins", "2").params.source == ()
    assert live("dirichlet", alpha=(0.7,)).enter("bins", "6").params.alpha == (0.7,)


@pytest.mark.parametrize("title", EXAMPLES)
def test_an_example_is_recognised_until_it_is_changed(title):
    lesson = live("dirichlet", source=(1, 2, 3), n_new=7)
    assert lesson.enter("example", title).params.n_new == 7
    assert lesson.toolbar(lesson.shown).named("example").value == title
    assert lesson.toolbar(lesson.enter("alpha", "3")).named("example").value is None


@pytest.mark.parametrize(
    ("field", "text", "message"),
    [
        ("counts", "1,200, 3,400", "can be read in two ways"),
        ("counts", "7", "2 to 20 whole numbers"),
        ("alpha", "1, 2", "one number for each of the 3 bins"),
    ],
)
def test_a_refused_entry_changes_nothing(field, text, message):
    lesson = live("dirichlet")
    before = lesson.shown
    with pytest.raises(ValueError, match=message):
        lesson.enter(field, text)
    assert lesson.shown is before


@pytest.mark.parametrize(
    "counts", [(7, 3), (12, 30, 8), (0, 4, 9, 2), range(20), (10**9, 10**9, 3, 0), (10**9,) * 20]
)
def test_each_bins_mean_and_interval_can_be_read(counts):
    names = [f"kind {n}" for n in range(len(counts))]
    figure = drawn("dirichlet", counts=counts, alpha=(1,), names=names)["intervals"]
    alpha = np.add(counts, 1)
    oracle = stats.beta(alpha, alpha.sum() - alpha)
    low, high = oracle.interval(0.95)
    texts = [re.split(r" \(| to ", text[:-1]) for text in trace(figure, "readings")["text"]]
    read = np.array([list(map(value_of, row)) for row in texts])
    assert (np.abs(read.T - [oracle.mean(), low, high]) <= 0.05 * (high - low)).all()
    rows = [each for each in figure["data"] if each["name"] == "names"]
    assert [text.strip() for row in rows for text in row["text"]] == names
    np.testing.assert_allclose(
        np.concatenate([row["y"] for row in rows]), trace(figure, "readings")["y"]
    )
    bars = np.concatenate([each["x"] for each in figure["data"] if each["name"] == "95% interval"])
    np.testing.assert_allclose(bars.reshape(-1, 3)[:, :2].T, [low, high], rtol=1e-6)


@pytest.mark.parametrize("counts", [(7, 3), (700, 900), (3, 1, 6), (9000, 0, 1), (1, 2, 3, 4)])
def test_names_reach_every_figure_and_control(counts):
    scene = opened("dirichlet", counts=counts, names="bike,bus")
    for name, figure in scene.figures().items():
        assert re.search("bike|bus", str(figure["layout"]) + str(figure["data"])), name
        assert "P₁" not in str(figure)
    assert [button.label for button in scene.stage.buttons[:2]] == ["bike + 1", "bus + 1"]
    assert "The count in bus" in [handle.label for handle in scene.stage.handles]
    assert scene.measures()["posterior alpha [bus]"] == counts[1] + 2
    assert "central 95 percent interval [bike, 2]" in scene.measures()
    assert "mean [2]" in opened("dirichlet", counts=counts).measures()


@pytest.mark.parametrize(
    ("counts", "alpha"), [((3, 1, 6), 2), ((5, 0, 3), 0.5), ((0, 0, 0), 0.97), ((90, 50, 7), 1)]
)
def test_the_colour_bar_has_round_ticks_at_their_densities(counts, alpha, rng):
    figure = drawn("dirichlet", counts=counts, alpha=(alpha,))["posterior"]
    image, bar = figure["layout"]["images"]
    values = np.array([value_of(text) for text in trace(figure, "key")["text"]])
    assert len(values) >= 2 and all(float(f"{value:.2g}") == value for value in values)
    heights = 1 - (bar["y"] - trace(figure, "key")["y"]) / bar["sizey"]
    scale = np.log if alpha < 1 else np.asarray
    probs = rng.dirichlet(np.add(counts, 3), 200)
    densities = stats.dirichlet.pdf(probs.T, np.add(counts, alpha))
    expected = np.polyval(np.polyfit(scale(values), heights, 1), scale(densities)).clip(0, 1)
    assert np.median(np.abs(index_at(image, *(probs @ TRIANGLE).T) / 255 - expected)) < 0.03


@pytest.mark.parametrize("counts", [(7, 3), (3, 1, 6), (1, 2, 3, 4)])
@pytest.mark.parametrize("name", ["posterior", "intervals"])
def test_without_its_results_a_figure_is_the_same_for_other_counts(counts, name):
    first, second = (
        without_layers(drawn("dirichlet", counts=each)[name], ["result", "key"])
        for each in (counts, counts[::-1])
    )
    assert to_json(first) == to_json(second)
