"""Encoding and decoding, against mpmath's values, the kernels' definitions and brute force."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import quad
from scipy.interpolate import BSpline

from chanviz import ChannelBasis

KERNELS = ["rect", "linear", "cos2", "bspline", "gauss"]
EXACT = {"rtol": 1e-10, "atol": 1e-12}
every_kernel = pytest.mark.parametrize("kernel", KERNELS)
every_layout = pytest.mark.parametrize("periodic", [False, True])

ENCODINGS = {
    "linear": [0, 0, 0.9, 0.1, 0, 0, 0, 0],
    "cos2": [0, 0.028818180785799702, 0.6030056647916492, 0.36817615442255114, 0, 0, 0, 0],
    "bspline": [0, 0.02, 0.66, 0.32, 0, 0, 0, 0],
    "gauss": [
        0.00042866793220634666, 0.06361996202471304, 0.5870731986542186, 0.33683525595112435,
        0.012016258679920467, 2.6653081984338837e-05, 3.6758014139378768e-09, 3.1519773278034e-14,
    ],
}  # fmt: skip


@pytest.mark.parametrize("kernel", ENCODINGS)
def test_reference_encodings(kernel):
    assert_allclose(ChannelBasis(8, kernel).encode(0.3), ENCODINGS[kernel], **EXACT)


@pytest.mark.parametrize("angle", [350, -10, 710])
def test_reference_angle(angle):
    expected = [0.6312108801078041, 0.05483739619568786, 0, 0, 0, 0, 0, 0.31395172369650803]
    assert_allclose(ChannelBasis(8, "cos2", (0, 360), True).encode(angle), expected, **EXACT)


def test_reference_window():
    basis = ChannelBasis(3, domain=(-0.5, 0.5))
    (offset,), (evidence,), (peak,) = basis.modes([0.2, 0.5, 0.3])
    coherence = 2 * (3 * peak - evidence) / evidence
    expected = [0.15922171125724244, 0.5291502622129182, 0.42152504370215305]
    assert_allclose([offset, coherence, peak], expected, **EXACT)


@pytest.mark.parametrize(
    ("kernel", "ends"),
    [
        ("rect", [1, 1]),
        ("linear", [1 / 2, 1]),
        ("bspline", [1 / 6, 5 / 6]),
        ("cos2", [0.19550110947788532, 0.8044988905221147]),
    ],
)
def test_end_masses(kernel, ends):
    basis = ChannelBasis(7, kernel, (-3, 8))
    assert_allclose(basis.masses / basis.spacing, [*ends, 1, 1, 1, *ends[::-1]], **EXACT)


def test_gaussian_masses_match_adaptive_quadrature():
    basis = ChannelBasis(5, "gauss")
    expected = [quad(lambda x, n=n: basis.encode(x)[n], 0, 1)[0] for n in range(5)]
    assert_allclose(basis.masses, expected, **EXACT)


@every_kernel
@every_layout
@pytest.mark.parametrize("n_channels", [3, 4, 12, 25])
def test_encoding_follows_the_kernels_definition(kernel, periodic, n_channels):
    basis = ChannelBasis(n_channels, kernel, (-2, 5), periodic)
    x = np.random.default_rng(0).uniform(-2, 5, (20, 10))
    apart = x[..., None] - basis.centres
    u = np.abs((apart + 3.5) % 7 - 3.5 if periodic else apart) / basis.spacing
    bell = np.exp(-(u**2) / 0.72)
    expected = {
        "rect": 1.0 * (u < 0.5),
        "linear": np.maximum(1 - u, 0),
        "cos2": 2 / 3 * np.cos(np.pi * u / 3) ** 2 * (u < 1.5),
        "bspline": BSpline.basis_element([-1.5, -0.5, 0.5, 1.5])(u) * (u < 1.5),
        "gauss": bell / bell.sum(axis=-1, keepdims=True),
    }[kernel]
    assert_allclose(basis.encode(x), expected, atol=1e-13)
    channels, shares = basis.encode_sparse(x)
    assert_allclose(np.take_along_axis(expected, channels, -1), shares, atol=1e-13)
    assert_allclose(shares.sum(axis=-1), 1)
    rows = expected.reshape(-1, n_channels)
    assert_allclose(basis.accumulate(x), rows.sum(axis=0), atol=1e-11)
    assert_allclose(basis.products(x, x), rows.T * x.ravel() @ rows, atol=1e-11)


@every_kernel
@every_layout
@pytest.mark.parametrize("n_channels", [3, 4, 10, 300])
def test_one_value_decodes_once_and_exactly_also_at_ends_and_borders(kernel, periodic, n_channels):
    basis = ChannelBasis(n_channels, kernel, (0.1, 0.8), periodic)
    borders = np.linspace(0.1, 0.8, 2 * round(0.7 / basis.spacing) + 1)[: -1 if periodic else None]
    beside = np.clip([np.nextafter(borders, 0), np.nextafter(borders, 1)], 0.1, 0.8).ravel()
    x = np.concatenate([borders, beside, np.random.default_rng(0).uniform(0.1, 0.8, 50)])
    encoded = basis.encode(x)
    assert encoded.min() >= 0
    assert_allclose(encoded.sum(axis=-1), 1, atol=4e-15)
    errors = np.abs(basis.decode(encoded) - x)
    if kernel == "rect":
        assert np.minimum(errors, 0.7 - errors).max() <= basis.spacing / 2 + 1e-12
    else:
        assert errors.max() < 1e-12
    assert {len(basis.modes(vector).values) for vector in encoded[:100]} == {1}


def test_rect_is_numpys_histogram():
    x = np.append(np.random.default_rng(0).uniform(2, 6, 40_000), [2, 3, 6])
    assert_array_equal(ChannelBasis(8, "rect", (2, 6)).accumulate(x), np.histogram(x, 8, (2, 6))[0])


def test_two_values_merge_split_and_become_exact():
    basis = ChannelBasis(12, "cos2", (0, 12), True)
    for first in np.linspace(10.01, 11.01, 21):
        merged, split, exact = (
            basis.modes(basis.accumulate([first, first + gap], [1.001, 1])) for gap in (1.5, 2, 3)
        )
        assert (len(merged.values), len(split.values)) == (1, 2)
        assert_allclose(exact.values, [first, first - 9], atol=1e-9)
        assert_allclose([exact.evidence, 2 * exact.peaks], [[1.001, 1]] * 2)


def test_the_strongest_cos2_mode_is_the_least_squares_fit():
    basis, rng = ChannelBasis(9, "cos2", periodic=True), np.random.default_rng(1)
    noisy = basis.encode(rng.random(200)) + rng.normal(0, 0.25, (200, 9))
    candidates = basis.encode(np.linspace(0, 1, 4000))
    best = ((noisy[:, None] - candidates) ** 2).sum(axis=-1).min(axis=1)
    assert (((noisy - basis.encode(basis.decode(noisy))) ** 2).sum(axis=-1) <= best + 1e-12).all()


@every_kernel
@every_layout
def test_strongest_is_the_first_mode_and_prefers_the_heavier_value(kernel, periodic):
    basis, rng = ChannelBasis(14, kernel, periodic=periodic), np.random.default_rng(2)
    vectors = rng.random((40, 14))
    firsts = [[part[0] for part in basis.modes(vector)[:2]] for vector in vectors]
    assert_allclose(np.transpose(basis.strongest(vectors)), firsts)
    heavy, light = rng.uniform(0.6, 0.8, 50), rng.uniform(0.1, 0.25, 50)
    decoded = basis.decode(basis.encode(heavy) + 0.9 * basis.encode(light))
    assert_allclose(decoded, heavy, atol=0.04 if kernel == "rect" else 1e-6)


@every_kernel
def test_images_stay_float32_in_either_memory_order(kernel):
    basis = ChannelBasis(6, kernel, (0, 0.1))
    image = np.linspace(0, 0.1, 150 * 150, dtype=np.float32).reshape(150, 150)
    encoded = basis.encode(image)
    planes = np.ascontiguousarray(np.moveaxis(encoded, -1, 0))
    decoded = basis.decode(np.moveaxis(planes, 0, -1))
    assert (encoded.dtype, decoded.dtype) == (np.float32, np.float32)
    assert_array_equal(decoded, basis.decode(encoded))
    assert_allclose(decoded, image, atol=0.01 if kernel == "rect" else 1e-7)


def test_vectors_without_a_value_and_empty_input():
    basis = ChannelBasis(5, periodic=True)
    assert np.isnan(basis.decode(np.zeros(5)))
    assert len(basis.modes(np.ones(5)).values) == len(basis.modes(np.zeros(5)).values) == 0
    assert basis.decode(basis.encode([])).shape == (0,)
    assert_array_equal(basis.accumulate([]), np.zeros(5))


def test_a_million_samples_need_no_samples_by_channels_array():
    basis, samples = ChannelBasis(200), np.random.default_rng(0).random(10**6)
    tracemalloc.start()
    total, posterior = basis.accumulate(samples).sum(), basis.posterior(samples)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < samples.nbytes
    assert_allclose([total, posterior.total_concentration], [10**6, 10**6 + 100])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ChannelBasis(2), "n_channels for the cos2 kernel .* at least 3"),
        (lambda: ChannelBasis(2, "linear", periodic=True), "n_channels .* circle .* at least 3"),
        (lambda: ChannelBasis(4.5), "n_channels"),
        (lambda: ChannelBasis(5, "box"), "kernel must be one of rect, linear"),
        (lambda: ChannelBasis(5, domain=(1, 1)), "domain must be"),
        (lambda: ChannelBasis(5, domain=(0, np.inf)), "domain must"),
        (lambda: ChannelBasis(5).encode([0.5, 1.01]), "x must lie in the domain, 0 to 1; got 1.01"),
        (lambda: ChannelBasis(5).accumulate([-1]), "samples must lie in the domain"),
        (lambda: ChannelBasis(5).accumulate([1], [1, 2]), "weights must have the shape"),
        (lambda: ChannelBasis(5, periodic=True).encode([0, np.nan]), "x must .* no NaN"),
        (lambda: ChannelBasis(5).encode("a"), "x must be"),
        (lambda: ChannelBasis(5).decode([1, 0]), r"coefficients must have shape \[..., 5\]"),
        (lambda: ChannelBasis(3).decode([1, np.nan, 0]), "coefficients must .* no NaN"),
        (lambda: ChannelBasis(3).modes(np.eye(3)), "coefficients must be one vector"),
        (lambda: ChannelBasis(3).density([0, 0, 0], 0.5), "coefficients must .* not all 0"),
        (lambda: ChannelBasis(3).max_entropy([1, 2, 1], -1), "alpha must"),
        (lambda: ChannelBasis(3).moments(lambda x: -x), "pdf must"),
        (lambda: ChannelBasis(3).posterior([0.5], 0), "alpha must be one number above 0"),
        (lambda: ChannelBasis(3).posterior([0.5]).interval(95), "mass must"),
        (lambda: ChannelBasis(3).posterior([0.5]).interval(sums=[0, 1, 2]), "sums must"),
        (lambda: ChannelBasis(3).posterior([0.5]).interval(sums=[0, 1]), "sums must have shape"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
