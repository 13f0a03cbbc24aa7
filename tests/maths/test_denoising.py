from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

from chanviz.maths.denoising import images
from chanviz.maths.denoising.images import NoisyImage, denoise
from chanviz.maths.denoising.tuning import GRIDS, smoothed


def scene(side=128):
    """Waves, a disc and a bar, from 0 to 1."""
    y, x = np.indices((side, side)) * 128 / side
    levels = 0.4 + 0.1 * np.sin(x / 5) * np.cos(y / 7) + 0.3 * (np.hypot(x - 45, y - 50) < 28)
    return levels - 0.2 * (np.abs(x - 100) < 6)


def spoiled(clean, rng, grain=0.0, specks=0.0):
    noisy = np.clip(clean + grain * rng.standard_normal(clean.shape), 0, 1)
    noisy = np.where(rng.random(clean.shape) < specks, rng.integers(0, 2, clean.shape), noisy)
    return np.rint(255 * noisy).astype(np.uint8)


def error(estimate, clean):
    return np.sqrt(np.mean((estimate - clean) ** 2))


@pytest.mark.parametrize(("grain", "specks"), [(0.03, 0), (0.12, 0), (0, 0.1), (0.05, 0.2)])
def test_the_choice_is_near_the_best_that_the_clean_image_would_allow(grain, specks, rng):
    clean = scene()
    noisy = spoiled(clean, rng, grain, specks)
    result, levels = denoise(noisy), np.float32(noisy / 255)
    best = min(
        error(smoothed(levels, method, setting)[0], clean)
        for method, grids in GRIDS.items()
        for setting in product(*grids[2])
    )
    assert 20 * np.log10(error(result.image / 255, clean) / best) < 1
    assert result.grain / 255 == pytest.approx(grain, rel=0.15, abs=0.002)
    assert result.specks == pytest.approx(specks, abs=0.03)


def test_a_clean_image_is_left_alone(rng):
    clean = spoiled(scene(), rng)
    assert error(denoise(clean).image, 1.0 * clean) < 0.5


def test_grain_that_grows_with_the_brightness_is_measured(rng):
    clean = 100 * scene()
    assert denoise(rng.poisson(clean)).grain == pytest.approx(np.sqrt(clean.mean()), rel=0.1)


def test_strips_give_scipys_filters_of_each_band(monkeypatch, rng):
    monkeypatch.setattr(images, "_PIXELS_AT_ONCE", 1)
    pixels = rng.integers(-900, 3000, (90, 30, 3)).astype(np.int16)
    noisy = NoisyImage(pixels)
    median = ndimage.median_filter(pixels, (5, 5, 1))
    np.testing.assert_array_equal(noisy.in_full("median", (5,)), median)
    mean = ndimage.gaussian_filter(1.0 * pixels, (1, 1, 0), truncate=3)
    np.testing.assert_allclose(noisy.in_full("gaussian", (1,)), mean, atol=0.51)
    np.testing.assert_array_equal(noisy.in_full("channels", (6, 0.1)), pixels)


def test_tiles_stand_for_a_large_image_and_pixels_without_a_value_stay(rng):
    clean = scene(600)
    noisy = clean + 0.05 * rng.standard_normal(clean.shape)
    noisy[:400, :300] = np.nan
    result = denoise(noisy, "gaussian")
    assert result.grain == pytest.approx(0.05, rel=0.1)
    np.testing.assert_array_equal(np.isnan(result.image), np.isnan(noisy))
    assert error(result.image[400:], clean[400:]) < 0.015


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2],), "image must"),
        (([[np.nan]],), "keep a finite pixel"),
        (([[1]], "mean"), "method must"),
        (([[1]], "best", [True]), "mask must"),
        (([[-1e308, 1e308]],), "too far apart"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        denoise(*arguments)


def test_small_print_is_not_taken_for_grain(rng):
    page = Image.new("L", (300, 200), 255)
    for line in range(10):
        text = f"The quick brown fox jumps over {line} lazy dogs."
        ImageDraw.Draw(page).text((5, 20 * line), text, fill=0, font_size=15)
    clean = np.asarray(page)
    assert denoise(clean).grain < 1
    assert denoise(spoiled(clean / 255, rng, grain=5 / 255)).grain < 7
