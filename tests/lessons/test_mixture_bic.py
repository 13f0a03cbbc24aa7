"""The number of components that the mixtures lesson picks, and what it says about a run."""

import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

import chanviz as cv
from chanviz.figures.theme import LIGHT
from tests.lessons.looking import computed, places
from tests.maths.mixture.test_mixture_search import concentric, parallel


@pytest.fixture
def opened(tmp_path):
    def open_rows(rows, **settings):
        rows, path = np.reshape(rows, (len(rows), -1)), tmp_path / "rows.csv"
        header = ",".join("ab"[: rows.shape[1]])
        np.savetxt(path, rows, "%.10g", ",", header=header, comments="")
        return cv.open_scene("mixtures", data=cv.File(path), **settings)

    return open_rows


def answers(rng, mean, sd, shape):
    return rng.normal(mean, sd, shape).round().clip(1, 5)


def one_column_rounded(rng):
    rows = rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], 300)
    return np.column_stack([rows[:, 0].round(), rows[:, 1]])


ROUNDED = {
    "whole numbers": (lambda rng: rng.normal(41, 1.5, 200).round(), 1),
    "narrower than a step": (lambda rng: rng.normal(7.3, 0.45, 1000).round() / 4, 1),
    "rounded twice": (lambda rng: (2.54 * rng.normal(68, 1.5, 1000).round()).round(), 1),
    "two features": (lambda rng: rng.normal(0, 1.1, (500, 2)).round() * [1, 0.1], 1),
    "one of two features": (one_column_rounded, 1),
    "answers near the top": (lambda rng: answers(rng, 3.9, 1, 500), 1),
    "answers of two camps": (lambda rng: answers(rng, [1.5, 4.5], 0.7, (150, 2)).ravel(), 2),
    "grey levels": (lambda rng: rng.normal([60, 120, 200], [1, 2, 8], (300, 3)).round().ravel(), 3),
}


@pytest.mark.parametrize("name", ROUNDED)
def test_rounded_values_are_intervals(name, opened, rng):
    make, n_components = ROUNDED[name]
    scene = opened(make(rng))
    assert scene.view.best_size == n_components
    assert "count as intervals" in " ".join(scene.changed({"panels": "fit"}).notes)


def test_rounded_values_are_intervals_for_laplacians_too(opened, rng):
    rows = rng.laplace([60.4, 200], [1.5, 1], (500, 2)).round().ravel()
    assert opened(rows, family="laplace").view.best_size == 2


@pytest.mark.parametrize(("layout", "sizes"), [(parallel, [60, 100, 40]), (concentric, [80, 120])])
def test_bic_picks_the_true_number_on_19_of_20_seeds(layout, sizes, opened):
    samples = (np.vstack(layout(np.random.default_rng(seed), sizes)) for seed in range(20))
    assert sum(opened(rows).view.best_size == len(sizes) for rows in samples) >= 19


def test_a_poor_optimum_on_parallel_clusters_does_not_end_well(opened, rng):
    rows = np.vstack([rng.normal([0, y], [10, 1], (100, 2)) for y in (0, 7.5, 15)])
    poor = opened(rows, means=(-8, 0, 8, 0, 0, 11))
    good = opened(rows, means=(0, 0, 0, 7.5, 0, 15))
    assert poor.view.run.log_likelihoods[-1] < good.view.run.log_likelihoods[-1] - 0.3
    assert poor.stage.headlines[1].value == "Stalls lower"
    assert good.stage.headlines[1].value == "Ends well"


@pytest.mark.parametrize("size", range(1, 7))
def test_the_chart_is_never_worse_than_the_fit_shown(size):
    result = computed("mixtures", n_components=size, step=150)
    rows = result.points.rows
    shown = (6 * size - 1) * np.log(len(rows)) - 2 * result.mixture.logpdf(rows).sum()
    charted = places(result.figures(LIGHT)["bic"], "Gaussian")[size - 1, 1]
    assert charted <= shown + 0.01
    assert charted == pytest.approx(result.numbers()["bic"]["gaussian"][size - 1])


def test_the_chart_has_the_best_start_whichever_size_is_shown():
    result = computed("mixtures")
    rows = result.points.rows
    peer = GaussianMixture(2, n_init=10, init_params="random_from_data", tol=1e-6, random_state=0)
    bics = result.numbers()["bic"]["gaussian"]
    assert bics[1] == pytest.approx(peer.fit(rows).bic(rows), abs=0.05)


def test_rows_that_are_not_fitted_are_counted(opened, rng):
    rows = rng.normal(size=(1503, 2))
    rows[:2, 0], rows[2, 1] = np.nan, 1e35
    notes = " ".join(opened(rows).stage.notes)
    assert "3 rows left out: a value is missing (rows 1, 2); a value is absurdly far" in notes
    assert "All 1,500 rows are fitted" in notes
