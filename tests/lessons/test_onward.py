"""Lessons hand their state to one another, and the other lesson shows the same thing."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import stats

import chanviz as cv
from chanviz.engine.data.uploads import Upload
from chanviz.engine.params import ParameterError, validated
from chanviz.engine.scene import Scene
from chanviz.lessons import LESSONS
from chanviz.lessons.onward import onward_from
from chanviz.paths import ASSETS
from tests.lessons.every_lesson.test_scenes import any_params


def followed(scene):
    (step,) = onward_from(scene)
    params = validated(LESSONS[step.lesson].params, step.settings)
    return Scene(LESSONS[step.lesson], params, scene.uploads)


def with_upload(lesson, data, **settings):
    params = LESSONS[lesson].params(data=data.name, **settings)
    return Scene(LESSONS[lesson], params, {data.name: data})


def bayes_error(densities, priors):
    ends = np.array([each.interval(1 - 1e-10) for each in densities])
    x = np.linspace(ends.min(), ends.max(), 200_001)
    joint = np.array([prior * each.pdf(x) for each, prior in zip(densities, priors, strict=True)])
    return (joint.sum(axis=0) - joint.max(axis=0)).sum() * (x[1] - x[0])


def test_a_posterior_goes_to_compare_and_back():
    before = cv.open_scene("dirichlet?counts=4,0,9,2&alpha=0.5,0.5,0.5,0.5")
    there = followed(before)
    assert there.view.posteriors[0].alpha.tolist() == [4.5, 0.5, 9.5, 2.5]
    assert followed(there).measures() == pytest.approx(before.measures(), nan_ok=True)


def test_a_drawn_histogram_goes_to_dirichlet_with_its_source():
    before = cv.open_scene("simplex?probs=1,0,3&n_trials=50&n_histograms=2")
    there = followed(before).params
    assert list(there.counts) in before.view.distinct.tolist()
    assert (sum(there.counts), there.source) == (50, (1, 0, 3))


@pytest.mark.parametrize(
    ("table", "column", "axis"),
    [
        ("penguins", "body_mass_g", "x = body_mass_g"),
        ("iris", "petal_length_cm", "x = petal_length_cm"),
    ],
)
def test_fitted_classes_keep_the_error_of_their_marginals(table, column, axis):
    there = followed(cv.open_scene("boundaries", x=column, data=table, label="species"))
    rows = pd.read_csv(ASSETS / "tables" / f"{table}.csv").dropna(subset=column)
    fits = rows.groupby("species")[column].agg(["mean", "std", "size"])
    expected = bayes_error([*map(stats.norm, fits["mean"], fits["std"])], fits["size"] / len(rows))
    assert there.numbers()["error_of_bayes"] == pytest.approx(expected, abs=1e-6)
    assert there.view.names == tuple(fits.index)
    np.testing.assert_allclose(there.params.means, fits["mean"])
    assert list(there.figures()) == ["densities"]
    assert there.figures()["densities"]["layout"]["xaxis"]["title"]["text"] == axis


def test_classes_by_hand_keep_their_units_priors_and_costs():
    link = "boundaries?n_classes=2&class_priors=1,3&loss=0,1,4,0&covariance=identity"
    there = followed(cv.open_scene(link)).params
    assert (there.means, there.class_priors) == ((-2.4, 2.2), (0.25, 0.75))
    assert (there.step, there.loss, there.names) == ("loss", (0, 1, 4, 0), ("A", "B"))
    np.testing.assert_allclose(np.square(there.sds), [1.2, 1.6], rtol=1e-6)


@pytest.mark.parametrize("family", ["gaussian", "laplace"])
def test_components_keep_their_overlap(family):
    before = cv.open_scene("mixtures", view="line", data="penguins", family=family, n_components=2)
    fit = before.numbers()
    kind, per_sd = (stats.norm, 1) if family == "gaussian" else (stats.laplace, 0.5**0.5)
    densities = [*map(kind, fit["means"].ravel(), per_sd * np.sqrt(fit["covs"].ravel()))]
    expected = bayes_error(densities, fit["weights"])
    assert followed(before).numbers()["error_of_bayes"] == pytest.approx(expected, abs=1e-6)


def test_names_travel_along_the_histogram_lessons_to_calm_panels():
    scene = cv.open_scene("simplex", names=(names := ("bike", "bus, tram", "car")))
    for lesson in ("dirichlet", "compare", "dirichlet"):
        scene = followed(scene)
        assert (scene.lesson.name, scene.params.names) == (lesson, names)
        assert 1 <= len(scene.figures()) <= 3


def test_a_tables_bins_give_dirichlet_their_names():
    before = cv.open_scene("compare?data=penguins")
    assert followed(before).params.names == tuple(before.view.pair.bin_names) != ()


def test_names_travel_from_an_images_regions_to_bayes_rule():
    names = ("fluid", "grey matter", "white matter")
    mixture = followed(cv.open_scene("segmentation", data="brain", names=names))
    there = followed(mixture.changed({"step": 150, "features": "signal"})).params
    assert (there.names, there.feature) == (names, "signal")
    assert list(there.means) == sorted(there.means)


def test_a_very_narrow_class_and_its_features_name_reach_bayes_rule():
    there = followed(
        cv.open_scene("boundaries?cov_a=1e-4,0,1&names=u,v,w&features=age,mass")
    ).params
    assert (there.sds[0], there.names, there.feature) == (0.01, ("u", "v", "w"), "age")


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels.astype(np.uint8)).save(file, "PNG")
    return file.getvalue()


def test_an_uploaded_images_histogram_goes_to_mixtures(rng):
    pixels = rng.normal(np.repeat([60, 180], [20, 60]), 8, (50, 80)).round()
    image = Upload(png(pixels), "image", "two.png")
    there = followed(with_upload("segmentation", image, n_regions=2)).changed({"step": 150})
    np.testing.assert_allclose(there.numbers()["means"].ravel(), [60, 180], atol=1)
    np.testing.assert_allclose(there.numbers()["weights"], [0.25, 0.75], atol=0.002)
    in_plane = there.changed({"view": "plane"})
    assert in_plane.measures() == there.measures()
    assert "shown on the line" in in_plane.stage.notes[0]

    mask = cv.File(png(255 * (pixels > 50)))
    masked = cv.open_scene("segmentation", data=cv.File(png(pixels)), mask=mask, n_regions=2)
    assert onward_from(masked) == []


@pytest.mark.parametrize(
    "link",
    [
        "simplex?data=iris",
        "dirichlet?alpha=1,2,3",
        "boundaries?n_classes=5",
        "boundaries?n_components=2",
        "mixtures",
        "mixtures?view=wavelets",
        "mixtures?view=line&n_components=1",
        "mixtures?view=line&n_components=5",
        "segmentation?n_regions=7",
    ],
)
def test_no_link_is_offered_that_would_change_the_state(link):
    assert onward_from(cv.open_scene(link)) == []


@pytest.mark.parametrize("step", ["priors", "posteriors", "decision", "reject", "roc"])
def test_names_stay_text_and_survive_the_link(step, rng):
    names = ["<b>a, b</b>", "reject", "z" * 600]
    table = pd.DataFrame({"<i>w</i>": 1e9 + rng.normal(size=60), "h": rng.normal(size=60)})
    data = Upload(table.assign(kind=names * 20).to_csv(index=False).encode(), "table")
    there = followed(with_upload("boundaries", data)).changed({"step": step})
    assert there.view.names[:2] == tuple(names[:2])
    assert cv.open_scene(there.link).params == there.params
    figures = there.with_panels(["all"]).figures().values()
    texts = str([(each["layout"], [t.get("text") for t in each["data"]]) for each in figures])
    assert "&lt;b&gt;a, b" in texts
    assert not any(word in texts for word in ("<b>", "<i>", "fish", "bass", "lightness"))


@pytest.mark.parametrize("name", ["simplex", "dirichlet", "compare", "boundaries", "mixtures"])
@settings(max_examples=12)
@given(data=st.data())
def test_every_link_that_is_offered_gives_a_picture(name, data):
    try:
        scene = Scene(LESSONS[name], data.draw(any_params(name)), {}, draft=True)
    except ParameterError:
        return
    if onward_from(scene):
        assert followed(scene).figures()


def test_no_lesson_is_imported_before_it_is_needed():
    script = (
        "import sys, chanviz.lessons.onward;"
        "print([m for m in sys.modules if m.startswith('chanviz.lessons.')])"
    )
    imported = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert imported.strip() == "['chanviz.lessons.onward']"
