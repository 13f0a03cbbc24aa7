import io
import zipfile
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from scipy.stats import entropy, norm
from sklearn.metrics import confusion_matrix, f1_score

import chanviz as cv
from chanviz import segment
from chanviz.cli.segment import segment as segment_command
from chanviz.engine.params import ParameterError, updated
from chanviz.engine.saving.tour import tour_of
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.files import read_image
from chanviz.files.region_files import map_file, masks_zip, statistics_file
from chanviz.lessons import segmentation
from chanviz.lessons.shared.strokes import of_page, painted
from chanviz.maths.simplex import TRIANGLE
from chanviz.paths import ASSETS
from tests.lessons.looking import (
    after_gesture,
    computed,
    index_at,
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


def lesson(data=None, **settings):
    return computed("segmentation", data, **settings)


def with_maps(pixels, maps, **settings):
    files = {name: cv.File(png(each)) for name, each in {"data": pixels, **maps}.items()}
    return cv.open_scene("segmentation", **files, **settings)


def downloaded(result):
    return np.asarray(Image.open(io.BytesIO(map_file(result.rung.in_full(), CLASS_COLOURS))))


def shown(result, figure, layer=0):
    """The palette index at each pixel of the brain."""
    image = segmentation.draw(result)[figure]["layout"]["images"][layer]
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
        ({"method": "gain", "gain": "off"}, {"method": "gain", "gain": False}),
        ({"family": "laplace"}, {}),
        (
            {"strength": "1.5", "smoothing": "0", "strokes": STROKES},
            {"strength": 1.5, "smoothing": 0, "strokes": STROKES},
        ),
    ],
)
def test_picture_download_and_score_all_show_the_librarys_map(settings, options):
    result, options = lesson(view="errors", **settings), settings if options is None else options
    strokes = {"strokes": painted(STROKES, BRAIN.shape)} if "strokes" in options else {}
    expected = segment(BRAIN, 3, INSIDE, **options | strokes).region_map
    np.testing.assert_array_equal(downloaded(result), expected)
    true, decided, numbers = TRUTH[INSIDE], expected[INSIDE], segmentation.numbers(result)
    np.testing.assert_array_equal(shown(result, "map"), decided)
    np.testing.assert_array_equal(shown(result, "truth"), true)
    np.testing.assert_array_equal(shown(result, "errors"), np.where(true == decided, 9, decided))
    np.testing.assert_allclose(numbers["dice"], f1_score(true, decided, average=None))
    np.testing.assert_array_equal(numbers["confusion"], confusion_matrix(true, decided))


def test_the_rival_is_the_same_method_as_on_its_own_and_a_twin_stays_untouched():
    pair = lesson(rival="gain")
    np.testing.assert_array_equal(shown(pair, "rival"), shown(lesson(method="gain"), "map"))
    assert pair.agreement == np.mean(shown(pair, "rival") == shown(pair, "map"))
    twins = lesson(rival="potts", strength="4")
    np.testing.assert_array_equal(shown(twins, "rival"), shown(pair, "map"))
    assert twins.agreement < 0.99


@pytest.mark.parametrize("method", ["otsu", "gain", "potts"])
def test_bars_are_of_the_levels_that_the_marginals_describe(method):
    result = lesson(method=method)
    figure, bars = segmentation.draw(result)["histogram"], result.bars_of(result.rung)
    levels = segment(BRAIN, 3, INSIDE, method=method).levels[INSIDE]
    np.testing.assert_allclose(bars.heights, np.histogram(levels, bars.edges)[0], atol=1)
    areas = [np.trapezoid(*places(figure, f"region {k}").T[::-1]) for k in range(3)]
    assert sum(areas) / np.diff(bars.edges)[0] == pytest.approx(INSIDE.sum(), rel=0.01)


def test_a_dragged_threshold_sets_the_map_and_pushes_its_neighbour():
    result = lesson()
    params = after_gesture("segmentation", result, "threshold-1", 1200.6, 0)
    assert params.thresholds == (1200, 2060)
    dragged = segmentation.compute(params, None, draft=True)
    np.testing.assert_array_equal(shown(dragged, "rival") == 0, BRAIN[INSIDE] <= 1200)
    assert dragged.rung is result.rung
    pushed = segmentation.compute(after_gesture("segmentation", result, "threshold-1", 2200.5, 0))
    assert segmentation.stage(pushed).notes == ["Your thresholds: no pixel falls in region 1."]


def test_no_hand_beats_otsu_at_explaining_variance(rng):
    best = lesson(method="otsu").rung
    for shifts in rng.integers(-60, 61, (10, 2)):
        moved = lesson(method="otsu", thresholds=best.model.rule.thresholds + shifts)
        assert moved.rung.explained <= best.explained


def test_the_probe_and_the_posterior_maps_follow_bayes_rule():
    start = lesson(view="probe", method="mixture")
    params = after_gesture("segmentation", start, "probe", 70.2, len(BRAIN) - 90.7)
    result = segmentation.compute(params)
    mixture = segment(BRAIN, 3, INSIDE, method="mixture").mixture
    likelihoods = norm.pdf(BRAIN[..., None], mixture.means, np.sqrt(mixture.variances))
    posterior = mixture.weights * likelihoods / (likelihoods @ mixture.weights)[..., None]
    np.testing.assert_allclose(result.probe.likelihoods, likelihoods[90, 70])
    on_simplex = places(segmentation.draw(result)["simplex"], "posterior")[0]
    np.testing.assert_allclose(on_simplex, posterior[90, 70] @ TRIANGLE, atol=1e-5)
    np.testing.assert_allclose(shown(result, "posterior") / 254, posterior[INSIDE, 1], atol=0.003)
    doubt = entropy(posterior[INSIDE], axis=1)
    np.testing.assert_allclose(shown(result, "uncertainty") / 254, doubt / np.log(3), atol=0.003)
    assert segmentation.numbers(result)["mean_uncertainty"] == pytest.approx(doubt.mean(), 1e-4)


def test_rounding_does_not_make_the_probe_certain(stripes):
    result = lesson(upload(stripes[0]), view="probe", strength=(3,), probe=(0.5, 0.5))
    assert segmentation.stage(result).headlines[0].value == "> 99.9%"


def test_the_probe_names_an_error_and_marks_its_level_on_the_fit():
    result = lesson(view="errors", method="otsu")
    truth, decided = result.subject.truth, downloaded(result)
    row, column = np.argwhere((truth == 2) & (decided == 1))[0].tolist()
    probe = (column + 0.5) / truth.shape[1], (row + 0.5) / truth.shape[0]
    notes = segmentation.stage(lesson(view="errors", method="otsu", probe=probe)).notes
    assert "At the probe: truly 2 white, decided 1 grey." in notes
    fit = segmentation.draw(lesson(view="fit", probe=probe))["fit"]
    assert places(fit, "probe").tolist() == [[result.subject.image.pixels[row, column], 0]]


def test_the_gain_picture_agrees_with_its_colour_bar():
    result = lesson(view="gain")
    most = float(trace(segmentation.draw(result)["gain"], "key")["text"][-1])
    gains = most ** (shown(result, "gain") / 127 - 1)
    np.testing.assert_allclose(gains, segment(BRAIN, 3, INSIDE).gain[INSIDE], rtol=0.01)


def test_outlines_are_where_regions_meet(stripes):
    result = lesson(upload(stripes), outlines=True)
    image = segmentation.draw(result)["map"]["layout"]["images"][1]
    across = np.array([10, 19.95, 20.05, 30, 39.95, 40.05])
    assert index_at(image, across, np.full(6, 20)).tolist() == [8, 0, 1, 8, 1, 2]


def test_painting_starts_from_a_helpful_state_and_numbers_the_regions(stripes):
    data = upload(stripes)
    result = lesson(data, view="paint", method="mixture", region=2)
    result = segmentation.compute(after_gesture("segmentation", result, "brush", 5, 9, 9, 30), data)
    assert result.params.method == "strokes"
    assert segmentation.stage(result).notes[0].startswith("Paint regions 0, 1.")
    assert (downloaded(result)[:, :20] == 2).all()
    fewer = segmentation.compute(updated(result.params, {"n_regions": 2}), data)
    assert fewer.rung.unpainted == [0, 1]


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
    expected = segmentation.numbers(lesson(upload(stripes)))
    for scene in (with_maps(padded, {"mask": inside}), with_maps(padded, {}, background="ignore")):
        for key in ("region_means", "region_shares"):
            np.testing.assert_allclose(scene.numbers()[key], expected[key])
        np.testing.assert_array_equal(downloaded(scene.view) != 255, inside)


def test_tall_pixels_are_drawn_tall_and_found_again(stripes):
    data = upload(stripes)
    data = replace(data, content=replace(data.content, pixel_aspect=2.5))
    result = lesson(data, view="paint")
    assert segmentation.draw(result)["map"]["layout"]["images"][0]["sizey"] == 100
    assert segmentation.stage(result).hovers["map"](45.5, 74).startswith("row 10, column 45")
    params = after_gesture("segmentation", result, "brush", 45.5, 74)
    assert painted(params.strokes, stripes.shape)[10, 45] == 1


def test_a_16_bit_image_is_shown_in_its_own_units():
    result = lesson(upload(np.uint16([[0, 300], [20000, 65535]])), n_regions=4)
    figures = segmentation.draw(result)
    assert downloaded(result).tolist() == [[0, 1], [2, 3]]
    assert "20,000" in trace(figures["levels"], "levels")["text"]
    assert len(np.unique(picture(figures["image"]["layout"]["images"][0]))) == 4
    hover = segmentation.stage(result).hovers["image"]
    assert hover(0.5, 0.5) == "row 1, column 0\nlevel 20000\nregion 2"


def test_two_levels_give_two_thin_bars():
    bars = lesson(upload(255 * np.eye(4, dtype=np.uint8)), n_regions=2).bars_of(None)
    assert bars.heights[[0, -1]].tolist() == [12, 4]
    assert bars.edges[[0, 1, -1]].tolist() == [-0.5, 0.5, 255.5]


def test_a_hot_pixel_does_not_squeeze_the_histogram(rng):
    pixels = rng.integers(1000, 3000, (99, 99), np.uint16)
    pixels[0, 0] = 65535
    assert lesson(upload(pixels)).bars_of(None).window.right < 4100


def test_hot_pixels_are_counted_and_teach_no_stroke(rng):
    halves = np.indices((100, 100))[1] // 50
    pixels = rng.normal(200 + 200 * halves, 20).astype(np.uint16)
    pixels[10:60:10, 25] = 65535
    strokes = "1.0.2550.1050_0.300.7500.5000"  # the first covers one hot pixel and no other
    result = lesson(upload(pixels), n_regions=2, method="strokes", strokes=strokes, view="paint")
    assert "Strokes: hot or dead pixels left out of the fit: 5." in segmentation.stage(result).notes
    taught = result.rung.model.marginals(np.arange(100, 500))[:, 1]
    assert 100 + taught.argmax() == pytest.approx(np.median(pixels[9:12, 24:27]), abs=15)


def test_the_saved_files_are_those_of_the_command(stack, tmp_path):
    (path := tmp_path / "cells.tif").write_bytes(stack)
    options = "--regions", "3", "--part", "2", "--statistics", "--out", str(tmp_path)
    assert CliRunner().invoke(segment_command, [str(path), *options]).exit_code == 0
    saved = cv.open_scene("segmentation", data=cv.File(path, 2)).view.rung.in_full()
    assert (tmp_path / "cells-slice-2-regions.png").read_bytes() == map_file(saved, CLASS_COLOURS)
    assert (tmp_path / "cells-slice-2-statistics.csv").read_bytes() == statistics_file(saved)


def test_a_large_image_zooms_and_downloads_whole(rng):
    truth = np.indices((800, 900))[0] // 90 % 3
    pixels = rng.normal((60 + 50 * truth) * np.linspace(0.7, 1.2, 900), 12).astype(np.uint8)
    data, strokes = upload(pixels), "2.50.1000.500.9000.500_1.50.1000.1700.9000.1700"
    result = lesson(data, view="paint", strokes=strokes, zoom=(100, 200, 600, 700))
    expected = segment(pixels, 3, strokes=painted(strokes, pixels.shape))
    np.testing.assert_array_equal(downloaded(result), expected.region_map)
    np.testing.assert_array_equal(
        result.rung.map_over(result.frame), expected.region_map[100:201, 100:201]
    )
    masks = zipfile.ZipFile(io.BytesIO(masks_zip(result.rung.in_full())))
    np.testing.assert_array_equal(
        Image.open(masks.open("region-2.png")), 255 * (expected.region_map == 2)
    )

    draft = segmentation.compute(updated(result.params, {"strength": "1"}), data, draft=True)
    previewed = draft.rung.map_over(draft.frame)
    assert np.mean(previewed == expected.region_map[100:201, 100:201]) > 0.98


def test_agreement_does_not_depend_on_the_regions_numbers(stripes):
    data, dabs = upload(stripes), "{}.200.1500.5000_{}.200.5000.5000_{}.200.8500.5000"
    for order in permutations(range(3)):
        result = lesson(data, method="strokes", strokes=dabs.format(*order), thresholds=(90, 120))
        by_hand = np.digitize(stripes, (90, 120), right=True)
        best = max(np.mean(np.take(p, by_hand) == downloaded(result)) for p in permutations(order))
        assert segmentation.numbers(result)["agreement"] == pytest.approx(best)
        assert 0.8 < best < 0.9


@pytest.mark.parametrize("view", ["compare", "paint", "probe", "gain", "errors", "fit"])
def test_the_figures_draw_the_probe_where_its_handle_is(view):
    result = lesson(view=view, probe=(0.6, 0.45))
    figures, handle = segmentation.draw(result), segmentation.stage(result).handles[-1]
    assert (handle.x, handle.y) == pytest.approx((118.5, 128.5))
    for name in [handle.figure, "posterior"] if view == "probe" else [handle.figure]:
        assert places(figures[name], "probe").tolist() == [[handle.x, handle.y]]
    zoomed = lesson(view=view, probe=(0.6, 0.45), zoom=(0, 50, 0, 50))
    assert not len(places(segmentation.draw(zoomed)["image"], "probe"))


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
    assert scene.view.file_stem == "My-cells-v1.2-slice-2-mixture"
    scan = replace(upload(stripes), title="scan")
    assert lesson(scan).file_stem == "scan-potts"


def test_a_gain_that_cannot_exist_is_refused_by_name(stripes):
    data = upload(stripes)
    data = replace(data, content=replace(data.content, pixels=stripes - 500.0))
    with pytest.raises(ParameterError, match="measured from 0") as refusal:
        lesson(data, gain="on")
    assert refusal.value.name == "gain"


def test_corrections_bring_the_curve_closer_to_the_histogram():
    result = lesson(view="fit")
    figure, heights = segmentation.draw(result)["fit"], result.bars_of(None).heights
    gaps = [np.abs(trace(figure, name)["y"] - heights).sum() for name in ("combination", "mixture")]
    np.testing.assert_allclose(result.misfits, np.divide(gaps, 2 * INSIDE.sum()), rtol=0.02)
    assert gaps[0] < 0.8 * gaps[1]


def test_the_tour_quotes_the_scores_that_it_shows():
    for stop in tour_of("segmentation").stops[1:]:
        score = segmentation.compute(stop.scene.params).rung.mean_dice
        assert f"{score:.3f}" in stop.text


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
