"""The viewer's names for regions, in the segmentation and random-fields lessons."""

import csv
import io
import re
import zipfile

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from scipy.stats import norm

from chanviz.cli.segment import segment as segment_command
from chanviz.figures.marks import layers_of
from chanviz.figures.restyling import without_layers
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.files import read_image
from chanviz.lessons.segmentation import LESSON
from chanviz.paths import ASSETS
from tests.lessons.looking import index_at, live, opened, trace, uploaded

TISSUES = ("fluid", "grey matter", "white matter")
LEVELS = {"dark": 50, "middle": 120, "bright": 190}
STRIPES = np.indices((40, 60))[1] // 20
PAINTED = "0.200.8300.5000_1.200.1700.5000_2.200.5000.5000"  # on bright, dark and middle


@pytest.fixture(scope="module")
def content():
    pixels = np.random.default_rng(0).normal(50 + 70 * STRIPES, 5).astype(np.uint8)
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.fixture
def stripes(content):
    return uploaded(content, "stripes.png", "image")


def name_at(figure, x, y):
    """What the key calls the colour at this place of a map."""
    key = dict(
        re.findall(r"color:(#\w+)'>■</span> (\w+(?: [a-z]+)*)", trace(figure, "key")["text"][0])
    )
    return key[CLASS_COLOURS[index_at(figure["layout"]["images"][0], x, y)]]


@pytest.mark.parametrize("method", ["strokes", "potts"])
@pytest.mark.parametrize("rival", ["otsu", "mixture", "potts"])
@pytest.mark.parametrize("strokes", [PAINTED, PAINTED.rpartition("_")[0]])
def test_names_follow_the_strokes_in_both_maps(method, rival, strokes, stripes):
    settings = {"method": method, "rival": rival, "strokes": strokes}
    scene = opened("segmentation", stripes, names="bright,dark,middle", **settings)
    for name in ("map", "rival"):
        assert [name_at(scene.figures()[name], x, 5) for x in (5, 25, 45)] == list(LEVELS)
        assert scene.stage.hovers[name](45.5, 5).endswith("bright")
    for entry, value in scene.measures().items():
        if found := re.search(r"region means \[(dark|middle|bright)\]", entry):
            assert value == pytest.approx(LEVELS[found[1]], abs=2)


@pytest.mark.parametrize("n_regions", [2, 3, 4])
def test_names_stay_on_their_tissues_with_any_number_of_regions(n_regions):
    scene = opened("segmentation", "brain", names=TISSUES, n_regions=n_regions, view="errors")
    truth, figures = read_image(ASSETS / "images" / "brain.truth.png").pixels, scene.figures()
    for tissue, name in enumerate(TISSUES):
        row, column = np.argwhere(truth == tissue)[0]
        assert name_at(figures["truth"], column + 0.5, len(truth) - row - 0.5) == name
    regions = scene.view.result.region_map
    for region, name in enumerate(scene.view.names_of(scene.view.result)):
        if name in TISSUES:
            assert np.bincount(truth[regions == region]).argmax() == TISSUES.index(name)


def test_far_thresholds_keep_the_names_in_order_and_the_confusion_true():
    settings = {"method": "otsu", "thresholds": (143, 144), "view": "errors"}
    scene = opened("segmentation", "brain", names=TISSUES, **settings)
    assert scene.view.result.pairing != (0, 1, 2)
    assert scene.view.names_of(scene.view.result) == list(TISSUES)
    truth = read_image(ASSETS / "images" / "brain.truth.png").pixels
    regions = scene.view.result.region_map
    counts = [np.sum((truth == true) & (regions == k)) for true in range(3) for k in range(3)]
    assert trace(scene.figures()["confusion"], "counts")["text"] == [f"{n:,}" for n in counts]
    assert scene.measures()["confusion [grey matter, fluid]"] == counts[3]


@pytest.mark.parametrize("thresholds", [(), (60, 70), (101, 185), (20, 21)])
def test_a_name_on_the_histogram_stays_between_its_thresholds(thresholds):
    scene = opened("segmentation", "brain", names=TISSUES, method="otsu", thresholds=thresholds)
    figure, cuts = scene.figures()["histogram"], scene.numbers()["thresholds"]
    per_character = np.ptp(figure["layout"]["xaxis"]["range"]) / 36
    written = [trace(figure, f"name {k}") for k in range(3)]
    assert any("matter" in label["text"][0] for label in written)
    for label, low, high in zip(written, [-np.inf, *cuts], [*cuts, np.inf], strict=True):
        if reach := max(map(len, label["text"][0].strip().split("<br>"))) * per_character / 2:
            assert low <= label["x"][0] - reach < label["x"][0] + reach <= high + 1


def test_without_names_the_regions_keep_their_numbers():
    scene = opened("segmentation")
    assert "region shares [region 0]" in scene.measures()
    assert not any("key" in layers_of(each) for each in scene.figures()["map"]["data"])
    assert scene.stage.sliders[0].label == "Threshold 0 | 1"
    assert "region sizes [1]" in opened("random-fields").measures()


def test_names_belong_to_one_image_and_a_wrong_count_is_pointed_out():
    lesson = live("segmentation", "brain", names=TISSUES, method="otsu")
    assert lesson.enter("data", "coins").params.names == ()
    notes = lesson.enter("names", "table, coin").scene.notes
    assert any(note.startswith("2 names for 3 regions") for note in notes)
    assert lesson.enter("data", "brain").params.names == TISSUES


def test_saved_files_have_safe_names_and_equal_the_commands(stripes, content, tmp_path):
    names = "../a/b, =1+1, ?"
    scene = opened("segmentation", stripes, names=names, method="otsu")
    _, masks, statistics = (each.content() for each in LESSON.downloads(scene.view).files)
    (tmp_path / "stripes-otsu.png").write_bytes(content)
    options = ["--regions=3", "--method=otsu", "--masks", "--statistics", f"--out={tmp_path}"]
    CliRunner().invoke(
        segment_command, [f"{tmp_path}/stripes-otsu.png", "--names", names, *options]
    )
    archive = zipfile.ZipFile(io.BytesIO(masks))
    endings = "0-a-b", "1-1-1", "2"
    assert archive.namelist() == [f"stripes-otsu-region-{ending}.png" for ending in endings]
    assert all(archive.read(name) == (tmp_path / name).read_bytes() for name in archive.namelist())
    assert statistics == (tmp_path / "stripes-otsu-statistics.csv").read_bytes()
    rows = list(csv.DictReader(io.StringIO(statistics.decode("utf-8-sig"))))
    assert [row["name"] for row in rows] == ["../a/b", "'=1+1", "?"]
    assert [float(row["mean"]) for row in rows] == pytest.approx([*LEVELS.values()], abs=2)


def test_the_command_removes_only_its_own_outdated_masks(content, tmp_path):
    def run(*options):
        given = [str(tmp_path / "a.png"), "--method=otsu", "--masks", f"--out={tmp_path / 'out'}"]
        return CliRunner().invoke(segment_command, [*given, *options])

    (tmp_path / "a.png").write_bytes(content)
    run("--regions=3", "--names=x,y,z")
    (tmp_path / "out" / "a-region-1-mine.png").write_bytes(content)
    run("--regions=2", "--names=p,q")
    kept = {path.stem for path in (tmp_path / "out").iterdir()}
    assert kept == {"a-regions", "a-region-0-p", "a-region-1-q", "a-region-1-mine"}
    for names, message in ("p", "needs 2 names"), ("p,p", "all differ"), ("p," + "q" * 61, "60"):
        refused = run("--regions=2", f"--names={names}")
        assert refused.exit_code
        assert message in refused.output


@pytest.mark.parametrize("view", ["sample", "likelihood", "learn", "decide"])
def test_a_random_fields_names_reach_its_figures_controls_and_numbers(view):
    scene = opened("random-fields", view=view, names="water,<b>soil")
    figure = scene.figures()["marginals"]
    written = [trace(figure, f"name {k}")["text"][0] for k in (1, 2, 3)]
    assert written == ["water", "&lt;b&gt;soil", "ℓ = 3"]
    assert scene.stage.handles[0].label == "Marginal of water"
    bell = norm.pdf(np.arange(16), 4, 1.5)
    assert scene.measures()["marginals [water, level 3]"] == pytest.approx(bell[3] / bell.sum())


@pytest.mark.parametrize(
    ("lesson", "settings", "given", "found"),
    [
        ("segmentation", {}, "image", "map"),
        ("random-fields", {"view": "decide"}, "truth", "map"),
        ("smoothing", {}, "noisy", "channels"),
    ],
)
def test_an_open_question_hides_the_result_and_keeps_what_is_given(lesson, settings, given, found):
    figures = opened(lesson, **settings).figures()
    assert without_layers(figures[given], ["result"])["layout"]["images"]
    assert not without_layers(figures[found], ["result"])["layout"]["images"]
