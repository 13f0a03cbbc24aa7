"""DataFrames and arrays as a scene's data, and the picture that a scene shows of itself."""

import base64
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

import chanviz as cv
from chanviz.engine.saving.bundle import bundle
from chanviz.lessons import LESSONS

RNG = np.random.default_rng(0)
CLASSES = np.repeat([10, 20, 30], 20)
POINTS = RNG.normal(size=(60, 2)) + CLASSES[:, None] / 10
HALVES = np.indices((24, 30))[1] > 14
IMAGE = RNG.normal(0.2 + 0.6 * HALVES, 0.03)


def table_of(data, lesson="copula"):
    return cv.open_scene(lesson, data=data).data.content


def svg_of(scene):
    return base64.b64decode(re.search('base64,([^"]+)', scene._repr_html_())[1]).decode()


def test_values_arrive_exactly():
    assert np.array_equal(table_of(POINTS), POINTS)
    assert list(table_of(POINTS)) == ["column 1", "column 2"]
    assert np.array_equal(table_of(POINTS.astype("f4")), POINTS.astype("f4"))
    assert np.array_equal(cv.open_scene("segmentation", data=IMAGE).data.content.pixels, IMAGE)


@pytest.mark.parametrize("where", ["category", "index"])
def test_columns_that_are_numbered_and_classes_that_are_numbers(where):
    frame = pd.DataFrame(POINTS).assign(kind=pd.Categorical(CLASSES))
    frame = frame.assign(kind=CLASSES).set_index("kind") if where == "index" else frame
    scene = cv.open_scene("boundaries", data=frame, x=1, y=0)
    assert [scene.stage.chosen[name] for name in ("x", "y", "label")] == ["1", "0", "kind"]
    n_wrong = (
        QuadraticDiscriminantAnalysis().fit(POINTS, CLASSES).predict(POINTS) != CLASSES
    ).sum()
    assert f"{n_wrong} of 60" in scene.stage.headlines[0].label


def test_missing_values_and_odd_columns():
    frame = pd.DataFrame(
        {
            ("a", "mean"): pd.array([1, 2, None, 4, 7], dtype="Int64"),
            ("b", "mean"): pd.Series([1, 2.5, 8, 3, None], dtype=object),
            ("c", ""): [[1], "x", None, 3, 1j],
        },
        index=[0, 1, 2, 3, 4],
    ).sample(frac=1, random_state=0)
    scene = cv.open_scene("copula", data=frame)
    assert list(scene.data.content) == ["a mean", "b mean", "c"]
    assert "2 rows left out" in scene.notes[0]
    assert scene.numbers()["pearson"] == pytest.approx(np.corrcoef([1, 2, 4], [1, 2.5, 3])[0, 1])
    assert table_of(np.ma.masked_greater(POINTS, 4)).isna().sum().sum() == (POINTS > 4).sum()


@pytest.mark.parametrize(
    "data",
    [
        pd.Series(list("aaabbc")),
        pd.Series(list("aaabbc")).value_counts(),
        pd.Series([4, 4, 4, 5, 5, 6]).value_counts(),
        {"a": 3, "b": 2, "c": 1},
    ],
)
def test_answers_and_tallies(data):
    mean = cv.open_scene("dirichlet", data=data, alpha=1).numbers()["mean"]
    assert mean == pytest.approx(np.array([4, 3, 2]) / 9)


def test_own_data_leads_to_a_view_that_uses_it():
    assert np.array_equal(table_of(POINTS[:, 0], "channels")["column 1"], POINTS[:, 0])
    assert cv.open_scene("channels", data=POINTS, view="encode").params.view == "encode"


@pytest.mark.parametrize(
    "image",
    [IMAGE, np.dstack([IMAGE, IMAGE / 2, IMAGE]), Image.fromarray((200 * IMAGE).astype("u1"))],
    ids=["floats", "colour", "pillow"],
)
def test_an_image_with_a_mask_and_a_true_map_survives_a_bundle(image, tmp_path):
    mask = np.indices(HALVES.shape)[0] > 3
    scene = cv.open_scene("segmentation", data=image, mask=mask, true_map=HALVES + 1, n_regions=2)
    assert np.array_equal(scene.data.content.mask, mask)
    assert np.array_equal(scene.data.true_map, HALVES)
    assert scene.stage.headlines[0].value == "1.000"
    (tmp_path / "scene.zip").write_bytes(bundle(scene))
    assert cv.open_scene(tmp_path / "scene.zip").measures() == scene.measures()


def test_nan_pixels_and_a_clean_original():
    holed = np.where(IMAGE > 0.85, np.nan, IMAGE)
    for image in holed, np.ma.masked_greater(IMAGE, 0.85):
        inside = cv.open_scene("segmentation", data=image, mask=None).data.content.mask
        assert np.array_equal(inside, IMAGE <= 0.85)
    clean = 0.2 + 0.6 * HALVES
    scene = cv.open_scene("smoothing", data=IMAGE, original=clean)
    assert np.array_equal(scene.data.original.pixels, clean)


def test_a_scene_keeps_its_own_copy_and_can_be_built_on(tmp_path):
    frame = pd.DataFrame(POINTS.copy(), columns=["p", "q"])
    scene = cv.open_scene("copula", data=frame)
    frame.loc[:, "p"] = 0
    turned = cv.open_scene(scene, x="q", y="p")
    assert turned.numbers()["pearson"] == pytest.approx(np.corrcoef(POINTS.T)[0, 1])
    (tmp_path / "scene.zip").write_bytes(bundle(turned))
    assert np.array_equal(cv.open_scene(tmp_path / "scene.zip").data.content, POINTS)


@pytest.mark.parametrize(
    ("lesson", "settings", "cause"),
    [
        ("copula", {"data": pd.DataFrame()}, "the table is empty"),
        ("copula", {"data": np.zeros((2, 2, 2))}, r"rows and columns; .* \(2, 2, 2\)"),
        ("segmentation", {"data": pd.DataFrame({"a": ["x"]})}, "real numbers"),
        ("segmentation", {"data": IMAGE, "mask": HALVES.T}, "The mask cannot be used"),
        ("bayes-rule", {"data": POINTS}, "takes no table or array as data"),
    ],
)
def test_unusable_data_is_named(lesson, settings, cause):
    with pytest.raises(ValueError, match=cause):
        cv.open_scene(lesson, **settings)


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_scene_shows_its_picture(lesson):
    scene = cv.open_scene(lesson)
    assert repr(scene) == f"<Scene {scene.link}>"
    words = "".join(ElementTree.fromstring(svg_of(scene)).itertext())
    assert all(each.value in words for each in scene.stage.headlines)


def test_ticks_in_percent():
    scene = cv.open_scene("boundaries", data="iris", view="features")
    assert "0%" in ElementTree.fromstring(svg_of(scene)).itertext()


def test_users_text_stays_text_in_the_picture():
    name = '<b>"&'
    scene = cv.open_scene("copula", data={name: [*POINTS[:, 0], np.nan], "y": [*POINTS[:, 1], 0]})
    assert name in ElementTree.fromstring(svg_of(scene)).itertext()
    assert "<b>" not in scene._repr_html_()
