"""What must hold for every lesson that takes a viewer's own table or image."""

import gc
import weakref

import numpy as np
import pytest

from chanviz.engine.data.datasets import MissingUploadError
from chanviz.engine.data.uploads import Upload
from chanviz.engine.links import to_json
from chanviz.engine.params import limits_of, validated
from chanviz.engine.saving.exports import Look, numbers_csv, picture
from chanviz.engine.scene import Scene
from chanviz.figures.description import description
from chanviz.files import Image, image_file
from chanviz.lessons import LESSONS

RNG = np.random.default_rng(3)
IMAGES = {
    "float colour": RNG.normal(0, 1e4, (140, 150, 3)).astype(np.float32),
    "signed": RNG.integers(-1000, 2000, (140, 150)).astype(np.int16),
    "with holes": np.where(RNG.random((140, 150)) < 0.3, np.nan, RNG.random((140, 150)) * 1e-9),
    "one row": RNG.integers(0, 255, (1, 400)).astype(np.uint8),
    "constant": np.full((140, 150), 7, np.uint8),
}


def views(kind):
    for name in LESSONS:
        lesson = LESSONS[name]
        if lesson.data and lesson.data.kind == kind:
            has_views = "view" in lesson.params.model_fields
            for view in limits_of(lesson.params, "view")["enum"] if has_views else [None]:
                yield name, view


def opened(name, view, data, uploads=None):
    settings = {"data": data.name} | ({"view": view} if view else {})
    params = validated(LESSONS[name].params, settings)
    return Scene(LESSONS[name], params, {data.name: data} if uploads is None else uploads)


def marked_up_table():
    rows = [[*RNG.random(3) + row % 2, f"=<i>{row % 2}"] for row in range(40)]
    lines = [",".join(map(str, row)) for row in [[f"=<i>{n}" for n in "abcd"], *rows]]
    return Upload("\n".join(lines).encode(), "table", "<i>.csv")


@pytest.mark.parametrize(("name", "view"), list(views("table")))
def test_names_stay_text_in_figures_and_cells(name, view):
    scene = opened(name, view, marked_up_table())
    assert b"<i>" not in to_json(picture(scene.screen(), Look(figure="view")))
    assert not any(cell.startswith(b"=") for cell in numbers_csv(scene).split(b","))


@pytest.mark.parametrize(("name", "view"), list(views("image")))
@pytest.mark.parametrize("kind", IMAGES)
def test_an_awkward_image_gives_a_picture_or_a_message(name, view, kind):
    pixels = IMAGES[kind]
    mask = np.isfinite(np.atleast_3d(pixels)).all(axis=2)
    try:
        scene = opened(name, view, Upload(image_file(Image(pixels, mask)), "image", "a.tif"))
    except ValueError as error:
        assert kind in ("one row", "constant")
        assert "image" in str(error) or "pixels" in str(error)
        return
    assert "nan" not in str(scene.stage.headlines).lower()
    assert all("nan" not in description(each).split() for each in scene.figures().values())


@pytest.mark.parametrize(("name", "view"), [*views("table"), *views("image")])
def test_an_upload_serves_its_viewer_alone_and_ends_with_them(name, view):
    if LESSONS[name].data.kind == "table":
        data = marked_up_table()
    else:
        data = Upload(image_file(Image(IMAGES["signed"], np.ones((140, 150), bool))), "image")
    params = opened(name, view, data).params
    opened(name, view, data).figures()
    if LESSONS[name].data.is_used(params):
        with pytest.raises(MissingUploadError):
            opened(name, view, data, uploads={})
    else:
        assert opened(name, view, data, uploads={}).figures()
    content = weakref.ref(data.read().content)
    del data
    gc.collect()
    assert content() is None
