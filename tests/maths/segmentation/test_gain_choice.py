"""Steps between narrow bands are no gain; uneven lighting is."""

from functools import partial

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from chanviz import segment
from chanviz.maths.image_sample import Sheet
from chanviz.maths.segmentation.blended_regions import region_cores
from chanviz.maths.segmentation.gain_field import GainField, levelled_gain
from chanviz.maths.segmentation.stray_choice import without_strays

Y, X = np.indices((150, 170)) / 80 - 1
LAYOUTS = {"rings": np.hypot(X, Y), "stripes": X + 0.4 * Y, "waves": X + 0.15 * np.sin(5 * Y)}


def bands(layout, n_regions):
    cuts = np.quantile(LAYOUTS[layout], np.arange(1, n_regions) / n_regions)
    return np.digitize(LAYOUTS[layout], cuts)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("n_regions", "sd"), [(3, 15), (5, 12), (6, 6)])
def test_blurred_bands_in_heavy_noise_get_no_gain(layout, n_regions, sd, rng):
    truth = bands(layout, n_regions)
    result = segment(rng.normal(gaussian_filter(90.0 + 14 * truth, 2), sd), n_regions)
    assert result.gain is None
    assert np.mean(result.region_map == truth) > 0.92


def test_steps_that_repeat_are_no_ramp(rng):
    truth = (np.indices((100, 100))[1] // 7) % 4
    result = segment(rng.normal(gaussian_filter(90.0 + 15 * truth, 1), 15), 4)
    assert result.gain is None


@pytest.mark.parametrize("layout", LAYOUTS)
def test_uneven_light_on_such_bands_is_corrected(layout, rng):
    truth, gain = bands(layout, 3), np.exp(0.2 * Y)
    pixels = rng.normal(gaussian_filter(90.0 + 20 * truth, 1.5) * gain, 12)
    result = segment(pixels, 3)
    assert np.log(result.gain / gain).std() < np.log(gain).std() / 3
    assert np.mean(result.region_map == truth) > 0.95
    assert np.mean(segment(pixels, 3, gain=False).region_map == truth) < 0.85


def test_a_forced_gain_does_not_cancel_the_steps_either(rng):
    truth = bands("rings", 4)
    result = segment(rng.normal(gaussian_filter(90.0 + 14 * truth, 1), 10), 4, gain=True)
    assert np.log(result.gain).std() < 0.04
    assert np.mean(result.region_map == truth) > 0.9


@pytest.mark.parametrize("contrast", [40, -40])
def test_uneven_light_is_corrected_behind_one_small_object(contrast, rng):
    truth = np.hypot(X - 0.3, Y + 0.2) < 0.08
    result = segment(rng.normal(120 + contrast * truth, 18) * np.exp(0.25 * X), 2)
    found = result.region_map == (contrast > 0)
    assert 2 * np.sum(found & truth) / (found.sum() + truth.sum()) > 0.9


@pytest.mark.parametrize("layout", LAYOUTS)
def test_levelling_mends_a_field_that_bends_to_the_regions(layout, rng):
    gain = np.exp(0.15 * X - 0.1 * Y)
    pixels = rng.normal(gaussian_filter(90.0 + 40 * bands(layout, 3), 1) * gain, 2)
    _, sample = without_strays(Sheet.of(pixels, None, None), 3)
    bent = GainField(np.array([0, -0.1, 0.15, 0.1, 0, 0.1]), sample.sheet.box, (-1, 1))
    levelled = levelled_gain(sample, bent, partial(region_cores, n_regions=3))
    before, after = (
        np.log(field.at(*map(np.arange, X.shape)) / gain).std() for field in (bent, levelled)
    )
    assert after < before / 8
