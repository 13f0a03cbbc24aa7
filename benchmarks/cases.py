"""Seeded images with true maps, for scoring segmentation. Regions are numbered darkest first."""

import io

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

KINDS = ("gaussian", "gamma", "heavy", "unequal", "rare", "blurred", "blobs")


def generated_case(kind, seed, side=192):
    """Pixels and their true map. Odd seeds get a gain field that spans 20% to 50%."""
    rng = np.random.default_rng([KINDS.index(kind), seed])
    levels, truth = _blobs(rng, side) if kind == "blobs" else _regions(kind, rng, side)
    if seed % 2:
        levels *= smooth_gain(rng, np.ones(truth.shape, bool), rng.uniform(0.2, 0.5))
    return np.rint(levels).clip(0, 255).astype(np.uint8), truth.astype(np.uint8)


def large_regions(seed):
    """Bands, quadrants or rings, often as a JPEG. Odd seeds get a gain field."""
    rng = np.random.default_rng([len(KINDS), seed])
    y, x = np.meshgrid(*(np.linspace(-1, 1, n) for n in rng.integers(120, 420, 2)), indexing="ij")
    turn, n_regions = rng.uniform(0, np.pi), rng.integers(2, 5)
    layouts = [x * np.cos(turn) + y * np.sin(turn), np.arctan2(y, x), np.hypot(x, y)]
    layout = layouts[rng.integers(3)]
    truth = np.digitize(layout, np.quantile(layout, np.arange(1, n_regions) / n_regions))
    gap = rng.uniform(15, 35)
    levels = gaussian_filter(rng.uniform(50, 90) + gap * truth, rng.choice([0, 0, 1, 1.5]))
    if seed % 2:
        levels *= smooth_gain(rng, np.ones(truth.shape, bool), rng.uniform(0.2, 0.5))
    pixels = np.uint8(np.rint(rng.normal(levels, gap * rng.uniform(0.2, 0.7))).clip(0, 255))
    if rng.random() < 0.75:
        file = io.BytesIO()
        Image.fromarray(pixels).save(file, "JPEG", quality=int(rng.integers(60, 90)))
        pixels = np.asarray(Image.open(file))
    return pixels, truth.astype(np.uint8)


def small_object(seed):
    """A disc of 0.2% to 2% of the image in heavy noise, dark for odd seeds."""
    rng = np.random.default_rng([len(KINDS) + 1, seed])
    side = rng.integers(120, 320)
    offsets = np.indices((side, side)) / side - rng.uniform(0.2, 0.8, (2, 1, 1))
    truth = (np.hypot(*offsets) < np.sqrt(rng.uniform(0.002, 0.02) / np.pi)) ^ bool(seed % 2)
    pixels = rng.normal(80 + 40 * truth, rng.uniform(10, 28)).clip(0, 255)
    return pixels.astype(np.uint8), truth.astype(np.uint8)


def narrow_bands(seed):
    """Blurred rings, stripes or waves of low contrast in heavy noise, evenly lit."""
    rng = np.random.default_rng([len(KINDS) + 2, seed])
    y, x = np.meshgrid(*(np.linspace(-1, 1, n) for n in rng.integers(100, 300, 2)), indexing="ij")
    layout = [np.hypot(x, y), x + 0.4 * y, x + 0.15 * np.sin(5 * y)][seed % 3]
    n_regions, gap = rng.integers(3, 7), rng.uniform(8, 22)
    truth = np.digitize(layout, np.quantile(layout, np.arange(1, n_regions) / n_regions))
    levels = gaussian_filter(rng.uniform(60, 110) + gap * truth, rng.uniform(1, 3))
    pixels = rng.normal(levels, gap * rng.uniform(0.5, 1.3)).clip(0, 255)
    return np.rint(pixels).astype(np.uint8), truth.astype(np.uint8)


def hot_pixels(seed):
    """A generated case in 16 bits, of which 0.01% to 3% is saturated, and as much is dead."""
    rng = np.random.default_rng([len(KINDS) + 3, seed])
    pixels, truth = generated_case(KINDS[seed % len(KINDS)], seed)
    draws, share = rng.random(pixels.shape), 10 ** rng.uniform(-4, -1.5)
    spoiled = np.select([draws < share, draws > 1 - share], [65535, 0], 4 * pixels.astype(int))
    return spoiled.astype(np.uint16), truth


def smooth_gain(rng, mask, span):
    """1 +- span / 2 inside the mask: a ramp with a bump or a wave, and so not a polynomial."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, n) for n in mask.shape), indexing="ij")
    a, b, c, d, e = rng.normal(size=5)
    if rng.random() < 0.5:
        field = 3 * e * np.exp(-((x - c / 3) ** 2 + (y - d / 3) ** 2) / rng.uniform(0.5, 1.5))
    else:
        field = np.sin(1.3 * c * x + 1.3 * d * y + 3 * e)
    field += a * x + b * y
    return 1 + span * ((field - field[mask].min()) / np.ptp(field[mask]) - 0.5)


def _regions(kind, rng, side):
    n_regions, shape = rng.integers(2, 6), (side, side)
    shares = rng.dirichlet(np.full(n_regions, 6))
    if kind == "rare":
        shares[rng.integers(n_regions)] = rng.uniform(0.015, 0.05)
    shares /= shares.sum()
    fields = gaussian_filter(rng.normal(size=(n_regions, *shape)), rng.uniform(3, 9), axes=(1, 2))
    if rng.random() < 0.5:  # nested, like contour lines
        truth = np.digitize(fields[0], np.quantile(fields[0], shares.cumsum()[:-1]))
    else:  # any region may touch any other
        truth = np.full(shape, n_regions - 1)
        for region, share in enumerate(shares[:-1]):
            free = truth == n_regions - 1
            cut = np.quantile(fields[region][free], share / free.mean())
            truth[free & (fields[region] < cut)] = region

    gaps = rng.uniform(0.8, 1.2, n_regions - 1) * min(70, 140 / (n_regions - 1))
    means = 50 + np.append(0, gaps.cumsum())
    sds = np.full(n_regions, gaps.mean() * rng.uniform(0.2, 0.55))
    noise = rng.normal(size=shape)
    if kind == "gamma":
        order = rng.uniform(1.5, 5, n_regions)[truth]
        noise = rng.choice([1, 1, -1], n_regions)[truth] * (rng.gamma(order) - order) / order**0.5
    elif kind == "heavy":
        noise = rng.standard_t(3, shape) / 1.4
    elif kind == "unequal":
        sds *= rng.uniform(0.35, 1.6, n_regions)
    clean = gaussian_filter(means[truth], rng.uniform(0.6, 1.2) * (kind == "blurred"))
    return clean + sds[truth] * noise, truth


def _blobs(rng, side):
    """Ellipses of unequal brightness on a dark ground, with blur and shot noise."""
    y, x = np.indices((side, side))
    light = np.zeros((side, side))
    for _ in range(rng.integers(6, 35)):
        (row, column), turn = rng.uniform(0, side, 2), rng.uniform(0, np.pi)
        along = (x - column) * np.cos(turn) + (y - row) * np.sin(turn)
        across = (y - row) * np.cos(turn) - (x - column) * np.sin(turn)
        inside = np.hypot(along / rng.uniform(7, 14), across / rng.uniform(5, 9)) < 1
        light[inside] = 50 * rng.lognormal(0, 0.4)
    grain = 1 + gaussian_filter(rng.normal(0, 0.7, light.shape), 1.5)
    clean = 18 + gaussian_filter(light * grain, rng.uniform(0.7, 1.6))
    clean += rng.uniform(0, 0.25) * gaussian_filter(light, 8)
    return clean + rng.normal(size=light.shape) * np.sqrt(clean * rng.uniform(0.3, 2)), light > 0
