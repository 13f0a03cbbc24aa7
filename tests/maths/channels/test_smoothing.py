import tracemalloc

import numpy as np
import pytest
from scipy import ndimage
from skimage.feature import structure_tensor, structure_tensor_eigenvalues
from skimage.metrics import peak_signal_noise_ratio

from chanviz.files import read_image
from chanviz.maths.channels import smoothing
from chanviz.maths.channels.intrinsic_dimension import intrinsic_dimension
from chanviz.maths.channels.smoothing import (
    channel_smooth,
    gaussian_smooth,
    median_smooth,
    psnr,
    votes_at,
)
from chanviz.paths import ASSETS


def kernels(x, n_channels):
    distance = np.asarray(x)[..., None] * (n_channels - 2) - np.arange(n_channels) + 0.5
    return np.where(np.abs(distance) < 1.5, 2 / 3 * np.cos(np.pi * distance / 3) ** 2, 0)


@pytest.mark.parametrize("shape", [(60,), (9, 11), (1, 5)])
def test_the_result_is_the_highest_peak_found_by_search(shape, rng):
    values, levels = rng.random(shape), np.linspace(0, 1, 4001)
    vectors = ndimage.gaussian_filter(kernels(values, 8), [1.5] * len(shape) + [0], truncate=3)
    smoothed, confidence = channel_smooth(values, 8, 1.5, (0, 1))
    np.testing.assert_allclose(
        smoothed, levels[(vectors @ kernels(levels, 8).T).argmax(-1)], atol=2e-4
    )
    np.testing.assert_allclose(confidence, (vectors * (kernels(smoothed, 8) > 1e-20)).sum(-1))


# Measured by a separate implementation, on another draw of the noise.
@pytest.mark.parametrize(
    ("sd", "share", "channels", "gaussian", "median"),
    [
        (0.05, 0.0, (8, 0.7, 30.72), (0.6, 30.08), (3, 28.67)),
        (0.05, 0.05, (6, 1.0, 29.47), (1.25, 25.56), (3, 28.27)),
        (0.05, 0.1, (6, 1.0, 28.88), (1.5, 23.81), (3, 27.73)),
        (0.1, 0.1, (6, 1.3, 27.03), (1.5, 23.33), (5, 25.84)),
        (0.05, 0.3, (4, 1.7, 25.39), (2.5, 19.10), (5, 25.88)),
        (0.05, 0.5, (4, 2.2, 23.49), (3, 15.87), (7, 24.03)),
    ],
)
def test_reference_scores_on_the_photographer(sd, share, channels, gaussian, median, rng):
    clean = read_image(ASSETS / "images" / "camera.png").pixels / 255
    noisy = np.clip(clean + rng.normal(0, sd, clean.shape), 0, 1)
    noisy = np.where(rng.random(clean.shape) < share, rng.integers(0, 2, clean.shape), noisy)
    results = [
        channel_smooth(noisy, *channels[:2], (0, 1)).values,
        gaussian_smooth(noisy, gaussian[0]),
        median_smooth(noisy, median[0]),
    ]
    scores = [psnr(result, clean) for result in results]
    assert scores == pytest.approx([channels[-1], gaussian[-1], median[-1]], abs=0.15)
    assert scores[0] == pytest.approx(peak_signal_noise_ratio(clean, results[0], data_range=1))


def test_a_step_survives_and_an_outlier_goes():
    step = np.repeat([200.0, 800.0], 20)
    spoilt = np.where(np.arange(40) == 8, 1000, step)
    smoothed, confidence = channel_smooth(spoilt, 10, 2, (0, 1000))
    np.testing.assert_allclose(smoothed, step, atol=1e-9)
    assert 0.5 < confidence[19] < confidence[8] < confidence[30] == pytest.approx(1)


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.uint16, bool])
def test_no_blur_returns_the_values_in_their_own_units(dtype, rng):
    values = (rng.random((7, 9)) * 5000 * rng.integers(0, 2, (7, 9))).astype(dtype)
    smoothed = channel_smooth(values, sigma=0).values
    assert smoothed.dtype == (np.float32 if dtype == np.float32 else np.float64)
    np.testing.assert_allclose(smoothed, values, atol=2e-3 if dtype == np.float32 else 1e-9)
    np.testing.assert_allclose(channel_smooth(np.full(4, dtype(7))).values, dtype(7), rtol=1e-6)


def test_angles_are_averaged_across_north():
    smoothed = channel_smooth([350, 10] * 20, 8, 3, (0, 360), periodic=True).values
    assert np.abs((smoothed[10:30] + 180) % 360 - 180).max() < 0.1


def test_masked_samples_have_no_vote_and_are_filled_within_reach():
    values = np.array([0.4] * 5 + [np.nan] * 9 + [0.6] * 5)
    smoothed, confidence = channel_smooth(values, 4, 1, (0, 1), mask=np.isfinite(values))
    np.testing.assert_allclose(smoothed, [0.4] * 8 + [np.nan] * 3 + [0.6] * 8)
    np.testing.assert_allclose(confidence, np.where(np.isnan(smoothed), np.nan, 1))


@pytest.mark.parametrize("shape", [(101,), (53, 7)])
def test_strips_leave_no_seam(shape, rng, monkeypatch):
    values, mask = rng.random(shape), rng.random(shape) < 0.8
    whole = channel_smooth(values, mask=mask)
    monkeypatch.setattr(smoothing, "_COEFFICIENTS_AT_ONCE", 1)
    np.testing.assert_allclose(channel_smooth(values, mask=mask), whole, atol=1e-12)


def test_memory_does_not_grow_with_the_channels(rng):
    values = rng.random(1_000_000, np.float32)
    tracemalloc.start()
    channel_smooth(values, 40)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12 * values.nbytes


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([0, np.nan], {}, "values must hold finite"),
        ([0, 1.5], {"domain": (0, 1)}, "values must lie in the domain, 0 to 1"),
        ([0, 1], {"n_channels": 2}, "n_channels .* at least 3"),
        ([0, 1], {"sigma": -1}, "sigma must be"),
        ([0, 1], {"periodic": True}, "domain must be given"),
        ([0, 1], {"mask": [False, False]}, "mask must"),
        ([0, 1], {"mask": [True]}, "mask must"),
        (np.zeros((2, 2, 3)), {}, "values must have shape"),
        ([], {}, "values must have shape"),
    ],
)
def test_bad_input_is_named(values, options, message):
    with pytest.raises(ValueError, match=message):
        channel_smooth(values, **options)


@pytest.mark.parametrize("shape", [(30,), (12, 9), (2, 3)])
def test_the_rivals_and_the_votes_agree_with_scipy(shape, rng):
    values, mask = rng.random(shape), rng.random(shape) < 0.7
    np.testing.assert_array_equal(median_smooth(values, 5), ndimage.median_filter(values, 5))
    expected = ndimage.generic_filter(np.where(mask, values, np.nan), np.nanmedian, 5)
    np.testing.assert_allclose(median_smooth(values, 5, mask), expected)
    blurred = gaussian_smooth(values, 1.3, mask)
    total, weight = (
        ndimage.gaussian_filter(v, 1.3, truncate=3) for v in (values * mask, 1.0 * mask)
    )
    np.testing.assert_allclose(blurred, total / weight)
    for index in np.ndindex(shape):
        block, weights = votes_at(shape, index, 1.3, mask)
        assert (values[block] * weights).sum() == pytest.approx(blurred[index])


Y, X = np.mgrid[-30:31, -30:31] + 0.01
ANGLE = np.degrees(np.arctan2(Y, X))


@pytest.mark.parametrize(
    ("pattern", "kind", "least"),
    [
        (0 * X, 0, 1),
        *[((ANGLE - turn) % 360 < 180, 1, 0.94) for turn in (0, 20, 45, 110)],
        (np.abs(X) < 0.5, 1, 0.9),
        *[((ANGLE - turn) % 360 < 90, 2, 0.7) for turn in (0, 10, 45)],
        (X * Y > 0, 2, 0.95),
        ((ANGLE - 10) % 360 < 150, 1, 0.8),  # a blunt corner
    ],
)
def test_flats_edges_and_corners_lie_near_their_corners(pattern, kind, least):
    shares = intrinsic_dimension(0.6 * pattern)
    assert shares[30, 30, kind] >= least
    assert shares.min() >= 0
    np.testing.assert_allclose(shares.sum(axis=-1), 1)


@pytest.mark.parametrize("sigma", [1, 3, 6])
def test_a_step_as_high_as_the_contrast_is_half_flat(sigma):
    shares = intrinsic_dimension(40 * (X > 0), sigma, contrast=40)[30, 30]
    assert shares == pytest.approx([0.5, 0.5, 0], abs=0.02)


def test_the_split_of_edge_and_junction_agrees_with_scikit_image(rng):
    image = ndimage.gaussian_filter(rng.normal(size=(80, 80)), 4)
    tensor = structure_tensor(ndimage.gaussian_filter(image, 0.75), 3, order="rc")
    first, second = structure_tensor_eigenvalues(tensor)
    _, edge, junction = np.moveaxis(intrinsic_dimension(image), -1, 0)
    difference = edge / (edge + junction) - (first - second) / (first + second)
    assert np.abs(difference[20:-20, 20:-20]).max() < 0.02


def test_the_rim_of_a_mask_is_not_an_edge(rng):
    disc = np.hypot(X, Y) < 20
    shares = intrinsic_dimension(np.where(disc, 0.8, np.nan))
    np.testing.assert_allclose(shares[disc][:, 0], 1)
    assert np.isnan(shares[~disc]).all()
    noise = rng.normal(size=(1000, 30))
    masked = intrinsic_dimension(noise, mask=np.broadcast_to(np.arange(30) < 20, noise.shape))
    assert masked[:, 19, 1].mean() < intrinsic_dimension(noise)[:, 19, 1].mean() + 0.15
    with pytest.raises(ValueError, match="contrast must be"):
        intrinsic_dimension(disc, contrast=0)
