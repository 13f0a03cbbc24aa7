import html
import io
import zipfile
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from scipy.integrate import trapezoid
from scipy.stats import entropy, norm
from sklearn.metrics import confusion_matrix, f1_score

import chanviz as cv
from chanviz import segment
from chanviz.cli.segment import segment as segment_command
from chanviz.engine.data.datasets import sample
from chanviz.engine.frames import Conversation, Request
from chanviz.engine.params import ParameterError, updated, validated
from chanviz.engine.tours.tour import tour_of
from chanviz.figures.text import percent
from chanviz.figures.theme import CLASS_COLOURS, LIGHT
from chanviz.files import read_image
from chanviz.files.region_files import map_file, masks_zip, statistics_file
from chanviz.lessons.segmentation import LESSON
from chanviz.lessons.segmentation.saving import file_stem
from chanviz.lessons.shared.strokes import of_page, painted
from chanviz.maths.segmentation import blocks as region_models
from chanviz.maths.simplex import TRIANGLE
from chanviz.paths import ASSETS
from tests.lessons.looking import (
    after_gesture,
    index_at,
    live,
    picture,
    places,
    trace,
    uploaded,
)

BRAIN, TRUTH = (
    read_image(ASSETS / "images" / f"brain-uneven{kind}.png").pixels for kind in ("", ".truth")
)
INSIDE = TRUTH != 255
ROWS, COLUMNS = np.nonzero(INSIDE)
STROKES = "0.80.4800.3670_1.100.4600.2300.4600.2600_2.100.3780.2770.3700.4800"
STRIPES = np.indices((40, 60))[1] // 20


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=0)
    return file.getvalue()


def upload(pixels):
    return uploaded(png(pixels), "image.png", "image")


def dataset(pixels):
    return upload(pixels).read()


def view_of(params, data=None, draft=False):
    return LESSON.compute(params, data or sample(params.data), draft)


def lesson(data=None, **settings):
    return view_of(validated(LESSON.params, settings), data)


def with_maps(pixels, maps, **settings):
    files = {name: cv.File(png(each)) for name, each in {"data": pixels, **maps}.items()}
    return cv.open_scene("segmentation", **files, **settings)


def downloaded(view):
    return np.asarray(Image.open(io.BytesIO(map_file(view.result.in_full(), CLASS_COLOURS))))


def shown(view, figure, layer=0):
    """The palette index at each pixel of the brain."""
    image = view.figures(LIGHT)[figure]["layout"]["images"][layer]
    return index_at(image, COLUMNS + 0.5, len(BRAIN) - ROWS - 0.5)


@pytest.fixture
def stripes(rng):
    return rng.normal(60 + 60 * STRIPES, 5).astype(np.uint8)


@pytest.mark.parametrize(
    ("settings", "options"),
    [
        ({"method": "otsu", "strokes": STROKES, "strength": "2"}, {"method": "otsu"}),
        ({"method": "mixture", "family": "laplace"}, None),
        ({"method": "strokes", "strokes": STROKES}, None),
        ({"method": "gain", "strokes": STROKES}, None),
        ({"method": "texture", "strokes": STROKES}, None),
        ({"method": "gain", "gain": "off"}, {"method": "gain", "gain": False}),
        ({"family": "laplace"}, {}),
        (
            {"strength": "1.5", "smoothing": "0", "strokes": STROKES},
            {"method": "potts", "strength": 1.5, "smoothing": 0, "strokes": STROKES},
        ),
    ],
)
def test_picture_download_and_score_all_show_the_librarys_map(settings, options):
    view, options = lesson(view="errors", **settings), settings if options is None else options
    strokes = {"strokes": painted(STROKES, BRAIN.shape)} if "strokes" in options else {}
    expected = segment(BRAIN, 3, INSIDE, **options | strokes).region_map
    np.testing.assert_array_equal(downloaded(view), expected)
    true, decided, numbers = TRUTH[INSIDE], expected[INSIDE], view.numbers()
    np.testing.assert_array_equal(shown(view, "map"), decided)
    np.testing.assert_array_equal(shown(view, "truth"), true)
    np.testing.assert_array_equal(shown(view, "errors"), np.where(true == decided, 9, decided))
    np.testing.assert_allclose(numbers["dice"], f1_score(true, decided, average=None))
    np.testing.assert_array_equal(numbers["confusion"], confusion_matrix(true, decided))


def test_the_rival_is_the_same_method_as_on_its_own_and_a_twin_stays_untouched():
    pair = lesson(rival="gain")
    np.testing.assert_array_equal(shown(pair, "rival"), shown(lesson(method="gain"), "map"))
    assert pair.numbers()["agreement"] == np.mean(shown(pair, "rival") == shown(pair, "map"))
    twins = lesson(rival="potts", strength="4")
    np.testing.assert_array_equal(shown(twins, "rival"), shown(pair, "map"))
    assert twins.numbers()["agreement"] < 0.99


@pytest.mark.parametrize("method", ["otsu", "gain", "potts"])
def test_bars_are_of_the_levels_that_the_marginals_describe(method):
    view = lesson(method=method)
    figure, bars = view.figures(LIGHT)["histogram"], view.bars_of(view.result)
    levels = segment(BRAIN, 3, INSIDE, method=method).levels[INSIDE]
    np.testing.assert_allclose(bars.heights, np.histogram(levels, bars.edges)[0], atol=1)
    areas = [trapezoid(*places(figure, f"region {k}").T[::-1]) for k in range(3)]
    assert sum(areas) / np.diff(bars.edges)[0] == pytest.approx(INSIDE.sum(), rel=0.01)


def test_a_dragged_threshold_sets_the_map_and_pushes_its_neighbour():
    view = lesson()
    params = after_gesture(view, "threshold-1", 1200.6, 0)
    assert params.thresholds == (1200, 2060)
    dragged = view_of(params, draft=True)
    np.testing.assert_array_equal(shown(dragged, "rival") == 0, BRAIN[INSIDE] <= 1200)
    assert dragged.result is view.result
    pushed = view_of(after_gesture(view, "threshold-1", 2200.5, 0))
    assert pushed.stage().notes == ["Your thresholds: no pixel falls in region 1."]


def test_no_hand_beats_otsu_at_explaining_variance(rng):
    best = lesson(method="otsu").result
    for shifts in rng.integers(-60, 61, (10, 2)):
        moved = lesson(method="otsu", thresholds=best.model.rule.thresholds + shifts)
        assert moved.result.explained <= best.explained


def test_the_probe_and_the_posterior_maps_follow_bayes_rule():
    start = lesson(view="probe", method="mixture")
    params = after_gesture(start, "probe", 70.2, len(BRAIN) - 90.7)
    view = view_of(params)
    mixture = segment(BRAIN, 3, INSIDE, method="mixture").mixture
    likelihoods = norm.pdf(BRAIN[..., None], mixture.means, np.sqrt(mixture.variances))
    posterior = mixture.weights * likelihoods / (likelihoods @ mixture.weights)[..., None]
    np.testing.assert_allclose(view.probe.likelihoods, likelihoods[90, 70])
    on_simplex = places(view.figures(LIGHT)["simplex"], "posterior")[0]
    np.testing.assert_allclose(on_simplex, posterior[90, 70] @ TRIANGLE, atol=1e-5)
    np.testing.assert_allclose(shown(view, "posterior") / 254, posterior[INSIDE, 1], atol=0.003)
    doubt = entropy(posterior[INSIDE], axis=1)
    np.testing.assert_allclose(shown(view, "uncertainty") / 254, doubt / np.log(3), atol=0.003)
    assert view.numbers()["mean_uncertainty"] == pytest.approx(doubt.mean(), 1e-4)


def test_a_zoom_shows_its_part_of_the_posterior():
    image = lesson(view="probe", zoom=(5, 90, 100, 160)).figures(LIGHT)["posterior"]
    is_seen = (COLUMNS < 90) & (len(BRAIN) - 160 < ROWS) & (len(BRAIN) - 100 > ROWS)
    x, y = COLUMNS[is_seen] + 0.5, len(BRAIN) - ROWS[is_seen] - 0.5
    expected = segment(BRAIN, 3, INSIDE).posterior[INSIDE, 1][is_seen]
    found = index_at(image["layout"]["images"][0], x, y) / 254
    np.testing.assert_allclose(found, expected, atol=0.003)


def test_rounding_does_not_make_the_probe_certain(stripes):
    view = lesson(dataset(stripes[0]), view="probe", strength=(3,), probe=(0.5, 0.5))
    assert view.stage().headlines[0].value == "> 99.9%"


def test_the_probe_names_an_error_and_marks_its_level_on_the_fit():
    view = lesson(view="errors", method="otsu")
    truth, decided = view.subject.truth, downloaded(view)
    row, column = np.argwhere((truth == 2) & (decided == 1))[0].tolist()
    probe = (column + 0.5) / truth.shape[1], (row + 0.5) / truth.shape[0]
    notes = lesson(view="errors", method="otsu", probe=probe).stage().notes
    assert "At the probe: truly 2 white, decided 1 grey." in notes
    fit = lesson(view="fit", probe=probe).figures(LIGHT)["fit"]
    assert places(fit, "probe").tolist() == [[view.subject.image.pixels[row, column], 0]]


def test_the_gain_picture_agrees_with_its_colour_bar():
    view = lesson(view="gain")
    figure = view.figures(LIGHT)["gain"]
    ticks, bar = trace(figure, "key"), figure["layout"]["images"][1]
    shares = 1 - (bar["y"] - ticks["y"]) / bar["sizey"]
    scale = np.polyfit(shares, np.log(np.array(ticks["text"], dtype=float)), 1)
    gains = np.exp(np.polyval(scale, shown(view, "gain") / 254))
    np.testing.assert_allclose(gains, segment(BRAIN, 3, INSIDE).gain[INSIDE], rtol=0.01)


def test_outlines_are_where_regions_meet(stripes):
    view = lesson(dataset(stripes), outlines=True)
    image = view.figures(LIGHT)["map"]["layout"]["images"][1]
    across = np.array([10, 19.95, 20.05, 30, 39.95, 40.05])
    assert index_at(image, across, np.full(6, 20)).tolist() == [8, 0, 1, 8, 1, 2]


def test_painting_starts_from_a_helpful_state_and_numbers_the_regions(stripes):
    data = dataset(stripes)
    view = lesson(data, view="paint", method="mixture", region=2)
    view = view_of(after_gesture(view, "brush", 5, 9, 9, 30), data)
    assert view.params.method == "texture"
    assert view.stage().notes[0].startswith("Paint regions 0, 1.")
    assert (downloaded(view)[:, :20] == 2).all()
    fewer = view_of(updated(view.params, {"n_regions": 2}), data)
    assert fewer.result.unpainted == [0, 1]


def textured(**settings):
    scene = cv.open_scene("segmentation", data="patchwork", view="paint")
    strokes = scene.stage.changes("example", [])["strokes"]
    return live("segmentation", "patchwork", method="texture", strokes=strokes, **settings)


def test_texture_splits_equal_means_and_shows_the_feature_that_does_it():
    viewer = textured(view="paint")
    scene = viewer.shown.scene
    numbers, figures = scene.numbers(), scene.figures()
    assert np.ptp(numbers["region_means"]) < 4
    assert (
        numbers["mean_dice"]
        > 0.85
        > 0.6
        > scene.changed({"method": "potts"}).numbers()["mean_dice"]
    )
    shares = numbers["separation"]
    assert shares["level"] < 0.1 < 0.8 < shares["roughness-coarse"] == max(shares.values())
    np.testing.assert_allclose(
        places(figures["features"], "shares")[:, 0], [*shares.values()], atol=1e-3
    )
    rough = figures["feature"]["layout"]["images"][0]
    assert index_at(rough, 150, 150) > index_at(rough, 128, 30) > index_at(rough, 30, 230)
    chosen = viewer.gesture("feature", [0, -4.2], is_final=True)
    assert chosen.params.feature == "edges-fine"
    assert chosen.scene.numbers()["feature_separation"] == shares["edges-fine"]


@pytest.mark.parametrize(
    ("settings", "strength"),
    [
        ({"view": "paint"}, None),
        ({"rival": "potts"}, 0.5),
        ({"view": "probe"}, 0.6),
        ({"view": "errors", "zoom": (9, 250, 9, 250)}, 0.7),
    ],
)
def test_a_texture_draft_is_close_to_the_finished_map(settings, strength):
    """Each case has its own strength, or it would find another's finished map."""
    viewer = textured(**settings)
    gesture = (
        ("brush", [20, 240, 200, 235])
        if settings.get("view") == "paint"
        else ("strength", [strength])
    )
    draft, final = (viewer.gesture(*gesture, is_final=each).scene for each in (False, True))
    assert draft.figures().keys() == final.figures().keys()
    assert (draft.numbers()["preview_step"], final.numbers()["preview_step"]) == (2, 1)
    for key in {"mean_dice", "agreement", "mean_uncertainty"} & final.numbers().keys():
        assert draft.numbers()[key] == pytest.approx(final.numbers()[key], abs=0.03)


def test_a_large_masked_image_is_painted_beside_a_potts_map(rng):
    halves = np.indices((700, 900))[1] // 450
    pixels = rng.normal(100 + 20 * halves, 4 + 8 * halves).astype(np.uint8)
    mask = uploaded(png(np.indices(halves.shape)[0] > 33), "mask.png", "map")
    strokes = "0.50.2000.2000.2000.9999_1.50.8000.100.8000.8000"
    viewer = live(
        "segmentation",
        upload(pixels),
        method="texture",
        rival="potts",
        n_regions=2,
        strokes=strokes,
    )
    viewer.uploads[mask.name] = mask
    viewer.change({"mask": mask.name}).scene.numbers()
    draft = viewer.gesture("brush", [890, 5, 600, 300], is_final=False).scene
    assert draft.figures()
    assert draft.numbers()["agreement"] > 0.97
    np.testing.assert_allclose(draft.numbers()["region_shares"], 0.5, atol=0.02)


def test_texture_is_reached_from_the_opening_and_offers_its_model():
    viewer = live("segmentation", **LESSON.opening.settings)
    assert "Learned model" not in [file.label for file in viewer.shown.scene.downloads().files]
    scene = viewer.enter("method", "texture").scene
    assert "features" in scene.figures()
    assert scene.downloads().files[-1].label == "Learned model"


def test_colour_is_shown_and_tells_apart_what_brightness_cannot(rng):
    colours = np.array([[200, 90, 90], [90, 146, 90], [100, 120, 200]])
    pixels = rng.normal(colours[STRIPES], 6).astype(np.uint8)
    scene = with_maps(pixels, {"true_map": STRIPES.astype(np.uint8)})
    assert scene.numbers()["mean_dice"] > 0.99 > 0.6 > scene.numbers()["rival_mean_dice"]
    drawn = picture(scene.figures()["image"]["layout"]["images"][0])
    assert drawn.getpixel((0, 0)) == (*pixels[0, 0], 255)


@pytest.mark.parametrize(
    ("labels", "n_regions", "expected"),
    [([2, 0, 1], 3, 1), ([1, 1, 0], 3, (1 + 2 / 3) / 2), ([2, 0, 1], 2, (1 + 2 / 3) / 3)],
)
def test_a_true_map_may_number_its_regions_otherwise(labels, n_regions, expected, stripes):
    truth, cuts = np.uint8(labels)[STRIPES], (90, 150)[: n_regions - 1]
    settings = {"n_regions": n_regions, "method": "otsu", "thresholds": cuts, "view": "errors"}
    scene = with_maps(stripes, {"true_map": truth}, **settings)
    assert scene.numbers()["mean_dice"] == pytest.approx(expected)
    assert "confusion" in scene.figures()


def test_masked_and_background_pixels_enter_no_statistic(stripes):
    padded, inside = np.pad(stripes, 9), np.pad(np.ones(stripes.shape, bool), 9)
    expected = lesson(dataset(stripes)).numbers()
    for scene in (with_maps(padded, {"mask": inside}), with_maps(padded, {}, background="ignore")):
        for key in ("region_means", "region_shares"):
            np.testing.assert_allclose(scene.numbers()[key], expected[key])
        np.testing.assert_array_equal(downloaded(scene.view) != 255, inside)


def test_tall_pixels_are_drawn_tall_and_found_again(stripes):
    data = dataset(stripes)
    data = replace(data, content=replace(data.content, pixel_aspect=2.5))
    view = lesson(data, view="paint")
    assert view.figures(LIGHT)["map"]["layout"]["images"][0]["sizey"] == 100
    assert view.stage().hovers["map"](45.5, 74).startswith("row 10, column 45")
    params = after_gesture(view, "brush", 45.5, 74)
    assert painted(params.strokes, stripes.shape)[10, 45] == 1


def test_a_16_bit_image_is_shown_in_its_own_units():
    view = lesson(dataset(np.uint16([[0, 300], [20000, 65535]])), n_regions=4)
    figures = view.figures(LIGHT)
    assert downloaded(view).tolist() == [[0, 1], [2, 3]]
    assert "20,000" in trace(figures["levels"], "levels")["text"]
    assert len(np.unique(picture(figures["image"]["layout"]["images"][0]))) == 4
    hover = view.stage().hovers["image"]
    assert hover(0.5, 0.5) == "row 1, column 0\nlevel 20000\nregion 2"


def test_two_levels_give_two_thin_bars():
    bars = lesson(dataset(255 * np.eye(4, dtype=np.uint8)), n_regions=2).bars_of(None)
    assert bars.heights[[0, -1]].tolist() == [12, 4]
    assert bars.edges[[0, 1, -1]].tolist() == [-0.5, 0.5, 255.5]


def test_a_hot_pixel_does_not_squeeze_the_histogram(rng):
    pixels = rng.integers(1000, 3000, (99, 99), np.uint16)
    pixels[0, 0] = 65535
    assert lesson(dataset(pixels)).bars_of(None).window.right < 4100


def test_hot_pixels_are_counted_and_teach_no_stroke(rng):
    halves = np.indices((100, 100))[1] // 50
    pixels = rng.normal(200 + 200 * halves, 20).astype(np.uint16)
    pixels[10:60:10, 25] = 65535
    strokes = "1.0.2550.1050_0.300.7500.5000"  # the first covers one hot pixel and no other
    view = lesson(dataset(pixels), n_regions=2, method="strokes", strokes=strokes, view="paint")
    assert "Strokes: hot or dead pixels left out of the fit: 5." in view.stage().notes
    taught = view.result.model.marginals(np.arange(100, 500))[:, 1]
    assert 100 + taught.argmax() == pytest.approx(np.median(pixels[9:12, 24:27]), abs=15)


def test_the_saved_files_are_those_of_the_command(stack, tmp_path):
    (path := tmp_path / "cells.tif").write_bytes(stack)
    options = "--regions", "3", "--part", "2", "--statistics", "--out", str(tmp_path)
    assert CliRunner().invoke(segment_command, [str(path), *options]).exit_code == 0
    saved = cv.open_scene("segmentation", data=cv.File(path, 2)).view.result.in_full()
    assert (tmp_path / "cells-slice-2-regions.png").read_bytes() == map_file(saved, CLASS_COLOURS)
    assert (tmp_path / "cells-slice-2-statistics.csv").read_bytes() == statistics_file(saved)


def test_a_large_image_zooms_and_downloads_whole(rng):
    truth = np.indices((800, 900))[0] // 90 % 3
    pixels = rng.normal((60 + 50 * truth) * np.linspace(0.7, 1.2, 900), 12).astype(np.uint8)
    data, strokes = dataset(pixels), "2.50.1000.500.9000.500_1.50.1000.1700.9000.1700"
    view = lesson(data, view="paint", strokes=strokes, zoom=(100, 200, 600, 700))
    expected = segment(pixels, 3, strokes=painted(strokes, pixels.shape))
    np.testing.assert_array_equal(downloaded(view), expected.region_map)
    np.testing.assert_array_equal(
        view.result.map_over(view.frame), expected.region_map[100:201, 100:201]
    )
    masks = zipfile.ZipFile(io.BytesIO(masks_zip(view.result.in_full())))
    np.testing.assert_array_equal(
        Image.open(masks.open("region-2.png")), 255 * (expected.region_map == 2)
    )

    draft = view_of(updated(view.params, {"strength": "1"}), data, draft=True)
    previewed = draft.result.map_over(draft.frame)
    assert np.mean(previewed == expected.region_map[100:201, 100:201]) > 0.98


def test_agreement_does_not_depend_on_the_regions_numbers(stripes):
    data, dabs = dataset(stripes), "{}.200.1500.5000_{}.200.5000.5000_{}.200.8500.5000"
    for order in permutations(range(3)):
        view = lesson(data, method="strokes", strokes=dabs.format(*order), thresholds=(90, 120))
        by_hand = np.digitize(stripes, (90, 120), right=True)
        best = max(np.mean(np.take(p, by_hand) == downloaded(view)) for p in permutations(order))
        assert view.numbers()["agreement"] == pytest.approx(best)
        assert 0.8 < best < 0.9


@pytest.mark.parametrize("name_of_view", ["compare", "paint", "probe", "gain", "errors", "fit"])
def test_the_figures_draw_the_probe_where_its_handle_is(name_of_view):
    view = lesson(view=name_of_view, probe=(0.6, 0.45))
    figures, handle = view.figures(LIGHT), view.stage().handles[-1]
    assert (handle.x, handle.y) == pytest.approx((118.5, 128.5))
    for name in [handle.figure, "posterior"] if name_of_view == "probe" else [handle.figure]:
        assert places(figures[name], "probe").tolist() == [[handle.x, handle.y]]
    zoomed = lesson(view=name_of_view, probe=(0.6, 0.45), zoom=(0, 50, 0, 50))
    assert not len(places(zoomed.figures(LIGHT)[handle.figure], "probe"))


@pytest.mark.parametrize("is_inverted", [False, True])
def test_what_a_mask_leaves_out_is_hatched_and_counted(is_inverted, stripes):
    inside = np.indices(stripes.shape)[0] < 10
    scene = with_maps(stripes, {"mask": inside}, invert_mask=is_inverted)
    rows, columns = np.indices(stripes.shape) + 0.5
    hatching = scene.figures()["image"]["layout"]["images"][-1]
    np.testing.assert_array_equal(index_at(hatching, columns, 40 - rows) > 0, inside == is_inverted)
    count = "600 of 2,400 pixels" if is_inverted else "1,800 of 2,400 pixels"
    assert any(f"hatched: {count}" in note for note in scene.stage.notes)


@pytest.fixture
def stack(stripes):
    """Its three pages differ: the second is mirrored, and the third is upside down."""
    file, pages = io.BytesIO(), [stripes, stripes[:, ::-1], stripes[::-1]]
    first, *others = map(Image.fromarray, pages)
    first.save(file, "TIFF", save_all=True, append_images=others)
    return file.getvalue()


def test_strokes_stay_on_their_slice(stack):
    def opened(part, strokes):
        return cv.open_scene("segmentation", data=cv.File(stack, part), view="paint", **strokes)

    first = opened(1, {}).changed({"region": 2}).stage.changes("brush", [5, 9, 9, 30])
    assert (downloaded(opened(1, first).view)[:, :20] == 2).all()
    second = opened(2, first)
    np.testing.assert_array_equal(downloaded(second.view), downloaded(opened(2, {}).view))
    assert second.stage.changes("undo", []) == second.stage.changes("clear", []) == first

    both = second.stage.changes("brush", [5, 9, 9, 30])
    assert (downloaded(opened(2, both).view)[:, :20] == 1).all()
    assert (downloaded(opened(1, both).view)[:, :20] == 2).all()
    assert opened(2, both).stage.changes("clear", []) == first

    untied = {"strokes": of_page(first["strokes"], 0)}
    assert (downloaded(opened(3, untied).view)[:, :20] == 2).all()


def test_saved_files_are_named_after_image_slice_and_method(stack, stripes, tmp_path):
    (path := tmp_path / "My cells: v1.2.tif").write_bytes(stack)
    scene = cv.open_scene("segmentation", data=cv.File(path, 2), method="mixture")
    assert file_stem(scene.view) == "My-cells-v1.2-slice-2-mixture"
    scan = replace(dataset(stripes), title="scan")
    assert file_stem(lesson(scan)) == "scan-potts"


def test_a_gain_that_cannot_exist_is_refused_by_name(stripes):
    data = dataset(stripes)
    data = replace(data, content=replace(data.content, pixels=stripes - 500.0))
    with pytest.raises(ParameterError, match="measured from 0") as refusal:
        lesson(data, gain="on")
    assert refusal.value.name == "gain"


def test_corrections_bring_the_curve_closer_to_the_histogram():
    view = lesson(view="fit")
    figure, heights = view.figures(LIGHT)["fit"], view.bars_of(None).heights
    gaps = [np.abs(trace(figure, name)["y"] - heights).sum() for name in ("combination", "mixture")]
    misfits = [view.numbers()[key] for key in ("misfit", "mixture_misfit")]
    np.testing.assert_allclose(misfits, np.divide(gaps, 2 * INSIDE.sum()), rtol=0.02)
    assert gaps[0] < 0.8 * gaps[1]


def test_the_tour_quotes_the_scores_that_it_shows():
    stops = tour_of(LESSON).stops
    for stop in [*stops[2:-3], *stops[-2:]]:
        score = view_of(stop.scene.params).result.mean_dice
        assert f"{score:.3f}" in stop.html


def test_the_tour_quotes_the_gain_that_it_shows():
    (stop,) = (each for each in tour_of(LESSON).stops if each.scene.params.view == "gain")
    assert f"{view_of(stop.scene.params).stage().headlines[1].value} times" in stop.html


@pytest.mark.parametrize(
    ("pixels", "maps", "message"),
    [
        (np.full((4, 4), 7), {}, "constant"),
        (np.eye(4), {}, "n_regions must be at most 2"),
        (np.zeros((4, 4, 4)), {}, "transparent"),
        (STRIPES, {"mask": 0 * STRIPES}, "mask keeps no pixel"),
        (STRIPES, {"true_map": STRIPES[1:]}, "60 × 40 pixels; got 60 × 39"),
        (STRIPES, {"true_map": np.indices(STRIPES.shape)[1]}, "up to 8 regions; got 60"),
    ],
)
def test_unsuitable_input_is_explained(pixels, maps, message):
    with pytest.raises(ValueError, match=message):
        with_maps(np.uint8(pixels), {name: np.uint8(each) for name, each in maps.items()})


def problem_after(viewer, control=None, text=None):
    return Conversation().answer(viewer, Request(control=control, text=text))["problem"]


def test_the_toolbar_offers_the_methods_that_a_view_shows():
    def names(view):
        viewer = live("segmentation", view=view)
        return [field.name for field in viewer.toolbar(viewer.shown).fields]

    assert names("compare") == ["data", "view", "rival", "method", "n_regions", "names"]
    assert names("errors") == ["data", "view", "method", "n_regions", "names"]
    assert names("fit") == ["data", "view", "n_regions", "names"]


@pytest.mark.parametrize(
    ("method", "view", "expected"),
    [
        ("otsu", "paint", "texture"),
        ("strokes", "gain", "gain"),
        ("potts", "paint", "texture"),
        ("otsu", "probe", "otsu"),
    ],
)
def test_a_view_takes_a_method_that_it_can_show(method, view, expected):
    params = live("segmentation", method=method).enter("view", view).params
    assert (params.view, params.method) == (view, expected)


@pytest.mark.parametrize("menu", ["method", "rival"])
def test_strokes_open_with_an_example_but_never_replace_ones_own(menu):
    def strokes(**settings):
        return live("segmentation", **settings).enter(menu, "strokes").params.strokes

    assert set(np.unique(painted(strokes(), BRAIN.shape))) == {0, 1, 2, 255}
    assert strokes(strokes=STROKES) == STROKES
    assert strokes(n_regions=2) == strokes(data="text") == ""


def test_thresholds_and_strokes_outlast_another_number_of_regions():
    viewer = live("segmentation", method="otsu", thresholds=(1200, 1900), strokes=STROKES)
    more = viewer.enter("n_regions", "4").scene.numbers()["thresholds"].tolist()
    automatic = segment(BRAIN, 4, INSIDE, method="otsu").thresholds.tolist()
    assert more == sorted(more)
    (added,) = set(more) - {1200, 1900}
    assert added in automatic
    assert viewer.enter("n_regions", "2").scene.numbers()["thresholds"].tolist() == [1200]
    back = viewer.enter("n_regions", "3")
    assert back.scene.numbers()["thresholds"].tolist() == [1200, 1900]
    assert back.params.strokes == STROKES


def test_an_image_gets_back_its_strokes_mask_and_settings(stripes):
    viewer = live("segmentation", upload(stripes), strokes=STROKES, thresholds=(90, 150))
    mask = uploaded(png(np.indices(stripes.shape)[0] < 10), "mask.png", "map")
    viewer.uploads[mask.name] = mask
    for field, text in [("mask", mask.name), ("invert_mask", "true"), ("smoothing", "1")]:
        own = viewer.enter(field, text).params
    assert (own.mask, own.invert_mask, own.smoothing) == (mask.name, True, (1,))
    assert viewer.enter("data", "brain").params == LESSON.params(data="brain")
    viewer.enter("n_regions", "2")
    assert viewer.enter("data", own.data).params == updated(own, {"n_regions": 2})


def test_turning_the_page_ties_strokes_to_the_page_that_is_left(stack):
    viewer = live(
        "segmentation", uploaded(stack, "cells.tif", "image"), strokes=STROKES, stack="page"
    )
    first = viewer.shown.scene.view.subject.image.page
    turned = viewer.enter("slice", "3")
    assert turned.scene.view.strokes == ""
    assert LESSON.data.for_page_alone(turned.params, first) == {"strokes": STROKES}
    assert viewer.enter("slice", str(first + 1)).scene.view.strokes == STROKES


def test_messages_use_no_code_names_and_every_refusal_has_a_way_out(stripes):
    few = live("segmentation", method="otsu")
    eye = upload(np.eye(4, dtype=np.uint8))
    few.uploads[eye.name] = eye
    assert problem_after(few, "data", eye.name).startswith("“Regions” must be at most 2")
    assert few.enter("n_regions", "2").scene

    file = io.BytesIO()
    Image.fromarray(stripes - np.float32(500)).save(file, "TIFF")
    image = uploaded(file.getvalue(), "negative.tif", "image")
    viewer = live("segmentation", image, method="mixture", gain="on")
    problem = problem_after(viewer, "method", "potts")
    assert problem.startswith("“Gain field” needs levels measured from 0")
    assert "=" not in problem
    assert viewer.enter("gain", "auto").scene


@pytest.mark.parametrize("method", ["otsu", "mixture", "strokes", "gain", "potts", "texture"])
def test_formulas_quote_the_numbers_on_show(method):
    def text(view):
        return " ".join(cell for formula in view.formulas() for cell in formula.cells())

    strokes = STROKES if method == "texture" else ""
    probe, errors = (
        lesson(view=name, method=method, strokes=strokes) for name in ("probe", "errors")
    )
    if method == "otsu":
        assert f"{probe.numbers()['variance_explained']:.4g}" in text(probe)
    else:
        assert percent(probe.probe.posterior.max()) in html.unescape(text(probe))
    assert all(f"{score:.3f}" in text(errors) for score in errors.numbers()["dice"])


def test_a_map_is_decided_once_for_all_views_and_probes(stripes, monkeypatch):
    sizes, mean_field = [], region_models.mean_field

    def counting(log_joint, *others, **options):
        sizes.append(log_joint[0].size)
        return mean_field(log_joint, *others, **options)

    monkeypatch.setattr(region_models, "mean_field", counting)
    pixels = np.tile(stripes, (3, 2))
    viewer = live("segmentation", upload(pixels), strength=(1,))
    for view in ("probe", "errors", "compare", "probe"):
        viewer.enter("view", view).screen(LIGHT)
        viewer.gesture("probe", [20, 30], is_final=False).screen(LIGHT)
    viewer.gesture("image", [0, 120, 0, 120], is_final=True).screen(LIGHT)  # a zoom
    assert sizes.count(pixels.size) == 1
    viewer.gesture("strength", [2], is_final=False).screen(LIGHT)
    assert sizes.count(pixels.size) == 2


def test_the_command_counts_hot_pixels(rng, tmp_path):
    pixels = rng.normal(200 + 200 * (np.indices((100, 100))[1] // 50), 20).astype(np.uint16)
    pixels[10:60:10, 25] = 65535
    (path := tmp_path / "hot.png").write_bytes(png(pixels))
    run = CliRunner().invoke(segment_command, [str(path), "--regions", "2", "--out", str(tmp_path)])
    assert "hot or dead pixels left out of the fit: 5" in run.stderr


@pytest.mark.parametrize(
    ("panels", "is_offered"), [("map", False), ("map,rival", True), ("all", True)]
)
def test_the_other_method_is_offered_only_with_its_panels(panels, is_offered):
    lesson = live("segmentation", panels=panels)
    assert bool(lesson.toolbar(lesson.shown).named("rival")) == is_offered
