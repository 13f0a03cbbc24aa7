import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import chanviz as cv
from chanviz.files import read_image
from chanviz.files.texture_models import model_bytes, read_model
from chanviz.paths import ASSETS
from tests.maths.segmentation.test_texture import DISC, STROKES, rough_disc


@pytest.fixture
def model(rng):
    return cv.fit_regions(rough_disc(rng), 2, strokes=STROKES, strength=1.5)


def test_a_saved_model_gives_another_image_the_same_posterior(model, rng, tmp_path):
    (tmp_path / "a.json").write_bytes(model_bytes(model, ["calm", "rough"]))
    read, other = read_model(tmp_path / "a.json"), rough_disc(rng).T
    assert read.names == ("calm", "rough")
    np.testing.assert_array_equal(read.apply(other).posterior, model.apply(other).posterior)
    assert np.mean(read.apply(other).region_map == DISC.T) > 0.93


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": "chanviz scene"}, "not a chanviz texture model"),
        ({"version": 2, "mix": None}, "newer chanviz"),
        ({"version": "1"}, "whole number"),
        ({"priors": [0.5, float("nan")]}, "damaged: priors"),
        ({"priors": [0.3, 0.3, 0.4]}, "weights must have the shape"),
        ({"centres": [[1.0], [1.0, 2.0]]}, "centres must have the shape"),
        ({"scatters": np.ones((5, 12, 12)).tolist()}, "positive definite"),
        ({"spacing": [1, 1, 1]}, "spacing must have the shape"),
        ({"strength": 9}, "damaged: strength"),
    ],
)
def test_a_changed_file_is_refused_with_the_cause(changes, message, model):
    with pytest.raises(ValueError, match=message):
        read_model(json.dumps(json.loads(model_bytes(model)) | changes).encode())


def test_other_files_and_other_models_are_refused(model):
    for content in (model_bytes(model)[:500], pickle.dumps([1]), b"[]"):
        with pytest.raises(ValueError, match="not a chanviz texture model"):
            read_model(content)
    with pytest.raises(ValueError, match="only the method 'texture'"):
        model_bytes(cv.fit_regions(DISC, 2, method="otsu"))


def test_a_model_of_version_1_still_finds_the_textures():
    """Its numbers mean nothing with other features."""
    model = read_model(Path(__file__).with_name("v1-patchwork.model.json"))
    pixels, truth = (
        read_image(ASSETS / "images" / f"patchwork{kind}.png").pixels for kind in ("", ".truth")
    )
    assert model.names == ("brick", "grass", "gravel")
    assert np.mean(model.apply(pixels).region_map == truth) > 0.93
