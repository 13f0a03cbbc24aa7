"""One model for a whole volume, any number of bands, and colour as colour."""

import numpy as np
import pytest
from scipy import ndimage
from skimage import data, filters

from chanviz import fit_regions, foreground, segment
from chanviz.maths.segmentation import blocks
from chanviz.maths.segmentation.potts import votes_of

_RNG = np.random.default_rng(0)
TRUTH = ndimage.gaussian_filter(_RNG.normal(size=(3, 24, 40, 44)), (0, 4, 4, 4)).argmax(axis=0)
VOLUME = _RNG.normal(100 + 40 * TRUTH, 14)


def accuracy(result, truth=TRUTH):
    return np.mean(result.region_map == truth)


@pytest.mark.parametrize("spacing", [(1, 1, 1), (3, 1, 1), (0.5, 2, 1)])
def test_a_voxels_neighbours_are_weighted_by_their_nearness(spacing, rng):
    field = rng.random((2, 4, 5, 6), dtype=np.float32)
    kernel = np.einsum("i,j,k", *([min(spacing) / s, 1, min(spacing) / s] for s in spacing))
    kernel[1, 1, 1] = 0
    expected = ndimage.convolve(field, 8 * kernel[None] / kernel.sum(), mode="constant")
    np.testing.assert_allclose(votes_of(field, spacing), expected, atol=1e-5)


def test_otsu_on_a_volume_matches_scikit_image():
    voxels = VOLUME.clip(0, 255).astype(np.uint8)
    expected = np.digitize(voxels, filters.threshold_multiotsu(voxels, 3), right=True)
    assert accuracy(segment(voxels, 3, band_axis=None, method="otsu"), expected) == 1


def test_near_slices_mend_a_spoiled_one_and_far_ones_do_not(rng):
    truth = np.indices((9, 40, 40))[2] // 20
    voxels = rng.normal(100 + 40 * truth, 15)
    voxels[4, 10:20, 5:15] = 128
    near, far = (segment(voxels, 2, band_axis=None, spacing=(s, 1, 1)) for s in (1, 50))
    assert near.region_map[4, 12:18, 7:13].max() == 0
    assert far.region_map[4, 12:18, 7:13].min() == 1


def test_a_region_keeps_its_number_on_slices_that_lack_the_others(rng):
    truth = np.indices((30, 30, 30))[0] // 10
    assert accuracy(segment(rng.normal(100 + 40 * truth, 12), 3, band_axis=None), truth) > 0.99


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (2, 1, 0)])
def test_a_gain_is_found_along_every_axis(order):
    z, y, x = np.indices(TRUTH.shape) / np.reshape(TRUTH.shape, (3, 1, 1, 1)) - 0.5
    gain = np.exp(0.4 * z - 0.2 * y + 0.4 * x**2).transpose(order)
    mask = (np.hypot(y, x) < 0.45).transpose(order)
    result = segment(VOLUME.transpose(order) * gain, 3, mask, band_axis=None)
    assert np.log(result.gain / gain)[mask].std() < 0.02
    assert np.mean((result.region_map == TRUTH.transpose(order))[mask]) > 0.96


def test_blank_voxels_on_the_masks_rim_take_no_region(rng):
    radius = np.linalg.norm(np.indices((64, 64, 64)) - 31.5, axis=0)
    truth = np.digitize(radius, [14, 23])
    voxels = rng.normal(ndimage.gaussian_filter(60.0 + 25 * truth, 1.2), 2) * (radius < 30)
    result = segment(voxels, 3, radius < 30.5, band_axis=None)
    assert np.mean((result.region_map == truth)[radius < 29]) > 0.95


def test_blocks_and_windows_of_a_volume_leave_no_seams(monkeypatch):
    whole = segment(VOLUME, 3, band_axis=None, spacing=(2, 1, 1), smoothing=0.6, strength=0.2)
    window = np.s_[5:9, 17:30, :12]
    part = whole.model.apply(VOLUME, window=window)
    np.testing.assert_allclose(part.posterior, whole.posterior[window], atol=1e-5)
    np.testing.assert_allclose(whole.probe(6, 20, 3).posterior, part.posterior[1, 3, 3], atol=1e-5)
    monkeypatch.setattr(blocks, "_VOLUME_BLOCK", 30_000)
    assert accuracy(whole.model.apply(VOLUME), whole.region_map) == 1


@pytest.mark.parametrize("n_bands", [2, 3, 4, 30])
def test_bands_tell_apart_what_none_does_alone_whatever_their_units(n_bands, rng):
    stack = rng.normal(100, 10, (n_bands, *TRUTH.shape))
    stack[0] += 50 * (TRUTH == 1)
    stack[1] += 50 * (TRUTH == 2)
    stack[1] *= 40
    assert accuracy(segment(stack, 3, band_axis=0)) > 0.99


def test_statistics_have_volumes_and_bands():
    stack = np.stack([VOLUME, 2 * VOLUME], axis=1)
    result = segment(stack, 3, band_axis=1, spacing=(2, 0.5, 0.25))
    rows = result.statistics(["T1", "T2"])
    assert [row["volume"] for row in rows] == (np.bincount(result.region_map.ravel()) / 4).tolist()
    expected = ndimage.mean(2 * VOLUME, result.region_map, range(3))
    np.testing.assert_allclose([row["T2_mean"] for row in rows], expected)
    assert "band2_sd" in result.statistics()[0]


def test_a_masked_array_and_the_background_work_on_volumes():
    padded = np.pad(VOLUME + 100, 3)
    inside = foreground(padded, band_axis=None)
    np.testing.assert_array_equal(inside, padded > 0)
    result = segment(np.ma.masked_equal(padded, 0), 3, band_axis=None)
    np.testing.assert_array_equal(result.region_map != 255, inside)


@pytest.mark.parametrize("n_regions", [2, 3, 4])
def test_blue_nuclei_do_not_go_with_brown_stain(n_regions):
    pixels = data.immunohistochemistry()
    red, _, blue = np.moveaxis(pixels.astype(int), 2, 0)
    regions = segment(pixels, n_regions).region_map
    nuclei, stain = (
        np.bincount(regions[kept], minlength=n_regions) / kept.sum()
        for kept in ((blue > red + 15) & (red < 180), red > blue + 40)
    )
    assert nuclei[stain > 0.1].sum() < 0.05
    if n_regions > 2:
        assert nuclei.argmax() != np.bincount(regions[pixels.min(axis=2) > 225]).argmax()


@pytest.mark.parametrize(
    ("pixels", "options", "message"),
    [
        (VOLUME, {}, "unless band_axis is None for a volume"),
        (VOLUME[0], {"band_axis": 0}, "must leave 2 or 3 axes"),
        (VOLUME, {"band_axis": 3}, "must leave 2 or 3 axes"),
        (VOLUME[None], {"band_axis": None}, "must leave 2 or 3 axes"),
        (VOLUME, {"band_axis": None, "spacing": (1, 1)}, "spacing must be 3 numbers above 0"),
        (VOLUME[0], {"spacing": (1, 0)}, "spacing must be 2 numbers above 0"),
        (np.zeros((2, 2, 257)), {"band_axis": -1}, "at most 256 bands"),
        (np.broadcast_to(0.0, (1000,) * 3), {"band_axis": None}, "500,000,000 values"),
        (VOLUME, {"band_axis": None, "strokes": 0 * TRUTH}, "must paint every region"),
    ],
)
def test_unsuitable_shapes_are_named(pixels, options, message):
    with pytest.raises(ValueError, match=message):
        segment(pixels, 3, **options)


def test_a_model_refuses_other_bands_and_axes():
    with pytest.raises(ValueError, match="must have 24 bands"):
        fit_regions(VOLUME, 2, band_axis=0).apply(VOLUME[:5])
    with pytest.raises(ValueError, match="the model's 3 axes"):
        fit_regions(VOLUME, 2, band_axis=None, spacing=(1, 1, 1)).apply(VOLUME[0])
