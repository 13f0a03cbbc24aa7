"""No scene needs over 50 MB beyond its data, since one server computes for a whole class."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import chanviz as cv
from chanviz.engine.data.datasets import IMAGES, sample
from chanviz.engine.params import limits_of
from chanviz.engine.scene import Scene
from chanviz.lessons import LESSONS
from chanviz.lessons.boundaries import borders

MOST_BYTES = 50e6
TWENTY = ",".join(map(str, range(20)))

# For each lesson, the parameter that chooses its view, and heavy settings for every view.
HEAVY = {
    "simplex": ("show", "probs=1,2,3,4,5&n_trials=20&n_histograms=2000"),
    "dirichlet": (None, "counts=5000,0,7000&alpha=0.01&n_new=500"),
    "channels": ("view", "n_channels=24&kernel=gauss&n_samples=1000&span=12"),
    "compare": ("view", f"counts_a={TWENTY}&measure=renyi&size=100000"),
    "copula": (None, "n_points=2000&n_bins=12&kernel=bspline"),
    "bayes-rule": ("step", "means=0,1,2,3&family=laplace"),
    "boundaries": ("view", "n_classes=6&n_components=2&reject=true&n_train=2000"),
    "mixtures": ("view", "n_points=1000&n_components=6&step=150&image=camera"),
    "retrieval": (None, "distance=mahalanobis&histograms=renyi"),
    "random-fields": ("view", "field=inhomogeneous&n_train=9216&lag=48"),
    "segmentation": ("view", "n_regions=8"),
    "smoothing": ("view", "n_channels=24&sigma=8&gaussian_sigma=24&median_size=15&patch_sigma=8"),
}
NARROW_CLASSES = "".join(f"&cov_{letter}=0.001,0,0.001" for letter in "abcdef")
OTHER_EXTREMES = [
    "simplex?probs=1,2,3,4,5&n_trials=1000&n_histograms=2000",
    f"dirichlet?counts={TWENTY}&n_new=500",
    "boundaries?n_classes=6&n_components=2" + NARROW_CLASSES,
]
ON_A_TABLE = [
    "simplex",
    "channels?view=density&n_channels=24&kernel=gauss",
    "compare?n_bins=20",
    "compare?form=side-by-side",
    "copula?n_bins=12&kernel=bspline",
    "boundaries?reject=true&view=risk",
    "mixtures?n_components=6",
    "mixtures?n_components=6&view=line",
]


def heavy_links():
    for lesson in LESSONS:
        parameter, settings = HEAVY.get(lesson, (None, ""))
        if not parameter:
            yield f"{lesson}?{settings}"
            continue
        for view in limits_of(LESSONS[lesson].params, parameter)["enum"]:
            yield f"{lesson}?{parameter}={view}&{settings}"


def peak_of(make_scene):
    tracemalloc.start()
    try:
        scene = make_scene()
        assert scene.figures()
        assert scene.numbers()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.fixture(scope="module", autouse=True)
def _samples_and_lessons_are_loaded():
    for name in IMAGES:
        sample(name)
    for lesson in LESSONS:
        LESSONS[lesson]


@pytest.fixture(scope="module")
def large_table(tmp_path_factory):
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("memory") / "large.csv"
    kinds = rng.integers(0, 6, 200_000)
    table = pd.DataFrame(rng.normal(10 + kinds, 1, (3, len(kinds))).T.round(4), columns=[*"abc"])
    table.assign(kind=np.array([*"uvwxyz"])[kinds]).to_csv(path, index=False)
    return cv.open_scene("compare", data=cv.File(path))


@pytest.mark.parametrize("link", [*heavy_links(), *OTHER_EXTREMES])
def test_heavy_settings_fit(link):
    assert peak_of(lambda: cv.open_scene(link)) < MOST_BYTES


@pytest.mark.parametrize("link", ON_A_TABLE)
def test_a_large_table_fits(link, large_table):
    lesson, _, query = link.partition("?")
    settings = dict(pair.split("=") for pair in query.split("&") if pair)
    params = LESSONS[lesson].params(data=large_table.params.data, **settings)
    assert peak_of(lambda: Scene(LESSONS[lesson], params, large_table.uploads)) < MOST_BYTES


def test_borders_traced_in_strips_have_no_gaps(monkeypatch):
    result = cv.open_scene("boundaries?reject=true").view
    at_once = result.regions(result.window).borders

    def length(curves):
        return sum(np.nansum(np.hypot(*np.diff(curve, axis=0).T)) for curve in curves)

    monkeypatch.setattr(borders, "_NODES_AT_ONCE", 5000)
    in_strips = borders.border_curves(result.classifier, result.window, draft=False)
    assert len(in_strips) > len(at_once)
    assert length(in_strips) == pytest.approx(length(at_once), 1e-6)
