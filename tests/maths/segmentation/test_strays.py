"""Hot and dead pixels win no region and spoil none; small objects still get theirs."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from chanviz import segment
from chanviz.maths.background import foreground
from chanviz.maths.segmentation import dice, region_confusion
from chanviz.maths.segmentation.marginals import N_BINS, Bins

HALVES = np.indices((100, 100))[1] // 50
COLOURS = [(200, 200, 400), (400, 300, 200), (900, 900, 900)]


def noisy(truth, rng, means=(200, 400)):
    return rng.normal(np.array(means, dtype=float)[truth], 20)


def worst_dice(truth, result):
    return dice(region_confusion(truth, result.region_map, result.model.n_regions)).min()


def scattered(pixels, rng, count, level):
    places = rng.choice(pixels.shape[0] * pixels.shape[1], count, replace=False)
    pixels[np.divmod(places, pixels.shape[1])] = level
    return pixels


def with_rays(pixels, rng):
    for length in (3, 7, 14):
        steps, turn = np.arange(length), rng.uniform(0, 2 * np.pi)
        track = rng.uniform(20, 80, (2, 1)) + steps * np.array([[np.sin(turn)], [np.cos(turn)]])
        pixels[*track.astype(int)] = rng.uniform(5000, 60000)
    return pixels


FAULTS = {
    "five hot": lambda pixels, rng: scattered(pixels, rng, 5, 65535),
    "dead": lambda pixels, rng: scattered(pixels, rng, 100, 0),
    "saturated": lambda pixels, rng: scattered(pixels, rng, 300, 65535),
    "huge": lambda pixels, rng: scattered(scattered(pixels, rng, 4, 1e30), rng, 2, -1e30),
    "rays": with_rays,
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(
    "means", [(200, 400), (1000, 1030), (300, 400, 500, 600, 700), COLOURS[:2]]
)
def test_strays_change_no_region(fault, means, rng):
    truth = np.indices((100, 100))[1] * len(means) // 100
    pixels = FAULTS[fault](noisy(truth, rng, means), rng)
    assert worst_dice(truth, segment(pixels, len(means))) > 0.99


@pytest.mark.parametrize("method", ["mixture", "gain", "potts"])
def test_they_are_counted_and_the_fit_is_that_without_them(method, rng):
    pixels = scattered(noisy(HALVES, rng), rng, 5, 65535).astype(np.uint16)
    result = segment(pixels, 2, method=method)
    masked = segment(pixels, 2, pixels < 65535, method=method)
    assert result.model.strays.count == 5
    assert masked.model.strays is None
    np.testing.assert_allclose(result.marginals([190, 420]), masked.marginals([190, 420]))
    assert worst_dice(HALVES, result) > 0.999


@pytest.mark.parametrize("place", [np.s_[:, 7], np.s_[5:8, 5:8]])
def test_a_hot_column_or_cluster_gives_way_when_the_regions_are_taken(place, rng):
    pixels = noisy(HALVES, rng) * np.linspace(0.7, 1.3, 100)[:, None]
    pixels[place] = 65535
    result = segment(pixels, 2)
    assert worst_dice(HALVES, result) > 0.999
    assert result.gain is not None


@pytest.mark.parametrize(
    "place", [np.s_[40:46, 20:26], np.s_[40:43, 20:23], np.s_[40, 20:80], np.s_[40, 9:24]]
)
@pytest.mark.parametrize(
    ("ground", "means"), [(0 * HALVES, (200, 900)), (HALVES, (200, 400, 900)), (HALVES, COLOURS)]
)
def test_a_small_object_gets_its_region_beside_hot_pixels(place, ground, means, rng):
    truth = ground.copy()
    truth[place] = len(means) - 1
    pixels = scattered(noisy(truth, rng, means), rng, 5, 65535)
    assert worst_dice(truth, segment(pixels, len(means))) > 0.97


@pytest.mark.parametrize("method", ["mixture", "potts"])
def test_a_saturated_object_does_not_merge_the_other_regions(method, rng):
    truth = HALVES.copy()
    truth[40:46, 20:26] = 2
    pixels = noisy(truth, rng, (200, 400, 65535)).clip(max=65535)
    assert worst_dice(truth, segment(pixels, 3, method=method)) > 0.999


def test_a_tiny_object_in_a_large_image_is_found_among_hot_pixels(rng):
    truth = np.indices((700, 700))[1] // 350
    truth[301:304, 101:104] = 2
    pixels = scattered(noisy(truth, rng, (200, 400, 1200)), rng, 200, 65535)
    assert worst_dice(truth, segment(pixels, 3)) > 0.99


def test_lone_dots_are_a_region_when_there_is_nothing_else(rng):
    truth = scattered(np.zeros((100, 100), dtype=int), rng, 40, 1)
    result = segment(noisy(truth, rng, (200, 900)), 2)
    np.testing.assert_array_equal(result.region_map, truth)
    assert result.model.strays is None


def test_a_window_with_strays_is_that_part_of_the_map(rng):
    squares = (np.indices((100, 100)) // 12).sum(axis=0) % 2
    pixels = rng.normal(gaussian_filter(200.0 + 200 * squares, 1.5), 20)
    whole = segment(scattered(pixels, rng, 500, 65535), 2, strength=0)
    window = np.s_[31:60, 17:70]
    assert whole.model.smoothing > 0
    assert worst_dice(squares, whole) > 0.97
    np.testing.assert_allclose(
        whole.model.apply(pixels, window=window).levels, whole.levels[window]
    )


def test_hot_pixels_do_not_move_the_edge_of_the_background(rng):
    pixels = rng.normal(200 + 100 * (np.hypot(*np.indices((100, 100)) - 50) < 25), 30)
    expected = foreground(pixels)
    assert np.count_nonzero(foreground(scattered(pixels, rng, 10, 65535)) != expected) < 30


def test_bins_skip_wide_empty_stretches(rng):
    bins = Bins.around(rng.normal(np.repeat([200, 30_000, 65_000], 300), 20))
    assert bins.step < 20
    np.testing.assert_array_equal(bins.of(bins.centres), np.arange(N_BINS))
