"""The choices for an exported picture, as far as they show without a browser."""

import json
import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import chanviz as cv
from chanviz.engine.exploring.sweep import Range, Sweep
from chanviz.engine.links import to_json
from chanviz.engine.params import validated
from chanviz.engine.saving.bundle import bundle
from chanviz.engine.saving.exports import layers_in, look_of, picture, screen_for
from chanviz.engine.saving.look import Look
from chanviz.engine.saving.printing import font_note, frames
from chanviz.engine.saving.scene_file import read_scene, scene_json
from chanviz.engine.saving.script import python_script
from chanviz.figures.greys import in_greys
from chanviz.figures.marks import Window, area, dots, figure, layers_of, line
from chanviz.figures.plane import shading
from chanviz.figures.raster import decoded, png_source, raster, viridis
from chanviz.figures.regions import map_source
from chanviz.figures.theme import CLASS_COLOURS, LIGHT
from chanviz.lessons import LESSONS

SAVED = Path(__file__).parent.parent / "saved"
UNIT = Window(0, 1, 0, 1)
CHOSEN = Look(
    figure="counts",
    size="12x7cm",
    title='It\'s "<b>" %{x}',
    x_label="",
    y_label="pupils",
    font="Liberation Serif",
    font_size=9,
    grey=True,
    without=("probe", "key"),
)


def drawn(link, **choices):
    look = validated(Look, choices)
    return picture(screen_for(cv.open_scene(link), look), look)


@pytest.mark.parametrize(
    ("size", "pixels", "layout", "view_layout"),
    [
        ("slide", (1920, 1080), (896, 504), (1152, 648)),
        ("column", (1530, 1275), (510, 425), (1080, 900)),
        ("square", (1500, 1500), (600, 600), (1000, 1000)),
    ],
)
def test_the_named_sizes(size, pixels, layout, view_layout):
    one, whole = Look(size=size).page, Look(size=size, figure="view").page
    assert (one.layout, whole.layout) == (layout, view_layout)
    assert one.pixels("png") == whole.pixels("png") == pixels


@pytest.mark.parametrize("size", ["10.16x7.62cm", "101.6 × 76.2 MM", "4x3in", "384x288px"])
def test_every_unit_gives_the_same_page(size):
    page = Look(size=size, font_size=9).page
    assert page.sides_in("pt") == pytest.approx((288, 216))
    assert page.layout == pytest.approx((288 * 13 / 9, 216 * 13 / 9))


def test_a_size_in_pixels_is_met_exactly():
    for width, height in np.random.default_rng(0).integers(100, 6001, (300, 2)).tolist():
        for font_size in (None, 11):
            page = Look(size=f"{width}x{height}px", font_size=font_size).page
            assert page.pixels("png") == (width, height)
            assert max(page.pixels("gif")) <= 1920


@pytest.mark.parametrize(
    "choices",
    [
        *({"size": size} for size in ("12x7", "1x7cm", "51x7cm", "99x500px", "200.5x200px", 3)),
        *({"font": font} for font in ("a'; color: red", "a, b", "<b>", "x" * 61)),
        *({"font_size": size} for size in (0, 73, "nan", [])),
        *({"title": title} for title in (5, "x" * 201)),
        *({"without": layers} for layers in ("result", [1], 1)),
    ],
)
def test_a_bad_choice_is_named(choices):
    with pytest.raises(ValueError, match=f"^{next(iter(choices))} must be "):
        validated(Look, choices)


def test_own_words_stay_text_and_take_their_room():
    usual = drawn("dirichlet", figure="counts")["layout"]
    own = drawn("dirichlet", **dict(CHOSEN))["layout"]
    assert own["title"]["text"] == 'It\'s "&lt;b&gt;" %&#123;x}'
    assert [own[key]["title"]["text"] for key in ("xaxis", "yaxis")] == ["", "pupils"]
    assert own["font"]["family"].startswith("'Liberation Serif', ")
    assert own["margin"]["b"] < usual["margin"]["b"]

    none, long = (
        drawn("dirichlet", figure="counts", title=t)["layout"] for t in ("", "word " * 40)
    )
    assert (none["title"]["text"], long["title"]["text"].count("<br>")) == ("", 1)
    assert none["margin"]["t"] < usual["margin"]["t"] < long["margin"]["t"]


def test_a_hidden_axis_shows_only_its_label():
    axis = drawn("simplex", x_label="share")["layout"]["xaxis"]
    assert (axis["visible"], axis["showticklabels"], axis["title"]["text"]) == (
        True,
        False,
        "share",
    )


def test_the_whole_view_holds_the_panels_under_its_title():
    layout = drawn("dirichlet?panels=counts,prior", figure="view", title="<i>")["layout"]
    assert [key for key in layout if key.startswith("xaxis")] == ["xaxis", "xaxis2"]
    assert layout["annotations"][0]["text"] == "&lt;i&gt;"
    with pytest.raises(ValueError, match="no room"):
        drawn("dirichlet", figure="view", size="8x5cm", font_size=12)


def test_a_figure_need_not_be_among_the_panels():
    hidden = drawn("dirichlet?panels=prior", figure="counts")
    assert to_json(hidden) == to_json(drawn("dirichlet?panels=counts"))


def test_only_layers_that_are_there_are_offered_and_they_go():
    screen = cv.open_scene("boundaries").screen()
    assert "probe" in layers_in(screen, Look())
    assert "probe" not in layers_in(cv.open_scene("dirichlet").screen(), Look(figure="counts"))
    whole, bare = (picture(screen, Look(without=layers))["data"] for layers in ("", "probe"))
    assert [t["name"] for t in bare] == [t["name"] for t in whole if "probe" not in layers_of(t)]


def test_a_film_keeps_its_step_after_an_own_title():
    sweep = Sweep(cv.open_scene("dirichlet"), [Range.parsed("alpha=1:3:3")])
    list(sweep.work)
    titles = [each["layout"]["title"]["text"] for each in frames(sweep, Look(title="Mine"))]
    assert [re.fullmatch(r"Mine · .*: (\d)", title)[1] for title in titles] == ["1", "2", "3"]


@pytest.mark.parametrize("name", LESSONS)
def test_a_grey_view_has_no_colour(name):
    grey = drawn(name, figure="view", grey=True)
    for image in grey["layout"].pop("images"):
        assert decoded(image["source"]).mode == "LA"
    for trace in grey["data"]:
        trace.pop("meta", None)  # it is not drawn
    text = to_json(grey).decode()
    assert not re.search("#[0-9a-f]{6}", text)
    assert {len(set(rgb)) for rgb in re.findall(r"rgba?\((\d+), ?(\d+), ?(\d+)", text)} == {1}


@pytest.mark.parametrize("is_dark", [False, True])
def test_grey_classes_differ_in_more_than_lightness(is_dark):
    def greyed(mark):
        traces = [mark("", UNIT.corners, colour) for colour in CLASS_COLOURS[:7]]
        return in_greys(figure("", traces, UNIT, LIGHT), is_dark)["data"]

    assert len({each["line"]["dash"] for each in greyed(line)}) == 7
    assert len({each["marker"]["symbol"] for each in greyed(dots)}) == 7
    assert len({each.get("fillpattern", {}).get("shape") for each in greyed(area)}) == 7


def test_dashes_that_have_a_meaning_keep_it():
    traces = [line("", UNIT.corners, CLASS_COLOURS[1], dash=dash) for dash in ("solid", "dot")]
    grey = in_greys(figure("", traces, UNIT, LIGHT), is_dark=False)
    assert [each["line"]["dash"] for each in grey["data"]] == ["solid", "dot"]


def grey_pixels(image):
    (grey,) = in_greys(figure("", [], UNIT, LIGHT, images=[image]), False)["layout"]["images"]
    picture = decoded(grey["source"]).convert("RGBA")
    paper = Image.new("RGBA", picture.size, "white")
    return np.asarray(Image.alpha_composite(paper, picture).convert("L"), int)


def test_grey_images_keep_their_regions_and_their_order():
    regions = np.arange(4, dtype=np.uint8)[None]
    levels = grey_pixels(raster(map_source(regions, is_draft=True), UNIT))[0]
    assert min(abs(a - b) for a, b in combinations(levels, 2)) >= 30

    scale = grey_pixels(raster(png_source(np.arange(256, dtype=np.uint8)[None], viridis()), UNIT))
    assert (np.diff(scale[0, ::8]) > 0).all()

    _, shaded = shading(np.repeat([[0, 1]], 2, axis=0), None, 2, UNIT, LIGHT)
    plain, hatched = np.hsplit(grey_pixels(shaded), 2)
    assert (len(np.unique(plain)), len(np.unique(hatched))) == (1, 2)


def test_a_font_that_a_pdf_lacks_is_named():
    pdf = b"%PDF-1.4 /FontName /AAAAAA+LiberationSerif-Bold\n"
    assert font_note(pdf, Look(font="liberation serif")) == font_note(pdf, Look(font="serif")) == ""
    assert font_note(pdf, Look(font="Times")).endswith("so the PDF has LiberationSerif.")


def test_the_choices_come_back_from_a_file_a_bundle_and_the_script(tmp_path, monkeypatch):
    scene, file = cv.open_scene("dirichlet"), tmp_path / "scene.json"
    assert read_scene(bundle(scene, CHOSEN), LESSONS).look == CHOSEN
    file.write_bytes(scene_json(scene, CHOSEN))
    assert set(json.loads(file.read_bytes())["picture"]) == set(Look.model_fields)
    reopened = cv.open_scene(file).changed({"alpha": [2]})
    assert look_of(reopened) == CHOSEN

    cv.save_picture(reopened, tmp_path / "a.html", y_label="children")
    page = (tmp_path / "a.html").read_text("utf-8")
    assert ["'Liberation Serif'" in page, '"pupils"' in page] == [True, False]

    calls = []
    monkeypatch.setattr(
        cv, "save_picture", lambda _, path, **look: calls.append((path, Look(**look)))
    )
    exec(python_script(reopened), {})
    assert calls == [("dirichlet.pdf", CHOSEN)]


@pytest.mark.parametrize("path", sorted(SAVED.glob("v*.json")), ids=lambda path: path.name)
def test_saved_files_keep_their_choices(path):
    written = json.loads(path.read_bytes()).get("picture", Look().model_dump(mode="json"))
    assert written.items() <= look_of(cv.open_scene(path)).model_dump(mode="json").items()
