"""What the smoothing lesson adds noise to: a test signal, or an image at a workable size."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chanviz.cache import Cache, cached, lazy
from chanviz.engine.data.datasets import IMAGES, Dataset
from chanviz.lessons.shared.pixels import SHADED_RANGE, image_to, pixel_of
from chanviz.lessons.smoothing.contest import Contest
from chanviz.lessons.smoothing.params import Params
from chanviz.maths.arrays import Bools, Floats
from chanviz.maths.channels.kernels import Reals
from chanviz.maths.denoising.tuning import Setting
from chanviz.maths.image_sample import bounding_box, luma_of

MOST_PIXELS_ACROSS = 256

_N_SAMPLES = 300
_NOISES = (0, 0.005, 0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2)
_OUTLIERS = (0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6)

Draws = tuple[Reals, Reals]


class Noise(NamedTuple):
    sd: float
    outliers: float
    kind: str
    seed: int


@dataclass(frozen=True, eq=False)
class Subject(Cache):
    """Clean levels from 0 to 1. `notes` say how they differ from the file's.

    Contests are large and their settings small, so each has a cache of its own size. The caches
    belong to the subject, and are released with it.
    """

    values: Reals
    mask: Bools | None = None
    notes: tuple[str, ...] = ()

    def contest(self, params: Params) -> Contest:
        return self._contest(Noise(params.noise, params.outliers, params.outlier_kind, params.seed))

    @lazy
    def _contest(self) -> Callable[[Noise], Contest]:
        draws = cached(1)(partial(_draws, self.values.shape))
        return cached(6)(partial(_corrupted, self.values, self.mask, draws))

    @lazy
    def _best_setting(self) -> Callable[[Noise, str], Setting]:
        contest = self._contest
        return cached(768)(lambda noise, name: contest(noise).best(name).setting)

    def hints(self, params: Params, name: str) -> list[Setting]:
        """A filter's best settings at the amounts of noise and outliers that bracket these.

        They are remembered, so a drag seldom tunes. Tuning on part of the image would be quicker
        still, but misses rare outliers and can be 1 dB off.
        """
        corners = product(_around(params.noise, _NOISES), _around(params.outliers, _OUTLIERS))
        noises = (Noise(*corner, params.outlier_kind, params.seed) for corner in corners)
        return sorted({self._best_setting(noise, name) for noise in noises})

    def index_at(self, shares: tuple[float, ...]) -> tuple[int, ...]:
        """The sample at these shares of the width and the height, or the nearest in the mask."""
        index = pixel_of(shares, self.values.shape)
        if self.mask is None or self.mask[index]:
            return index
        rows, columns = np.nonzero(self.mask)
        nearest = np.argmin((rows - index[0]) ** 2 + (columns - index[1]) ** 2)
        return int(rows[nearest]), int(columns[nearest])


def _draws(shape: tuple[int, ...], seed: int) -> Draws:
    """One seed's draws serve every amount of noise and of outliers."""
    rng = np.random.default_rng(seed)
    return rng.standard_normal(shape, np.float32), rng.random((2, *shape), np.float32)


def _corrupted(
    clean: Reals, mask: Bools | None, draws: Callable[[int], Draws], noise: Noise
) -> Contest:
    """Clipped Gaussian noise, then outliers."""
    normal, (luck, level) = draws(noise.seed)
    strays = level.round() if noise.kind == "extreme" else level
    noisy = np.where(luck < noise.outliers, strays, np.clip(clean + noise.sd * normal, 0, 1))
    return Contest(clean, noisy, mask, noise=noise.sd, outliers=noise.outliers)


def _around(value: float, stops: tuple[float, ...]) -> set[float]:
    return {max(s for s in stops if s <= value), min(s for s in stops if s >= value)}


@cached()
def signal_subject() -> Subject:
    """Steps high and low, a ramp and a wave."""
    x = (np.arange(_N_SAMPLES) + 0.5) / _N_SAMPLES
    ramp, wave = 0.15 + 2.6 * (x - 0.29), 0.25 + 0.12 * np.sin(2 * np.pi * (x - 0.53) / 0.22)
    pieces = [x < 0.13, x < 0.29, x < 0.53, x < 0.75, x < 0.88]
    return Subject(np.select(pieces, [0.2, 0.8, ramp, wave, 0.85], 0.5).astype(np.float32))


def image_subject(data: Dataset) -> Subject:
    image = image_to("smooth", data)
    part = bounding_box(image.mask, image.mask.shape)
    pixels, mask = image.pixels[part], image.mask[part]
    factor = -(-max(mask.shape) // MOST_PIXELS_ACROSS)
    levels, inside = _reduced(pixels, mask, factor)

    steps, notes = [], []
    if mask.shape != image.mask.shape:
        steps.append("cropped to its mask")
    if factor > 1:
        steps.append("reduced")
    if steps:
        own, used = (f"{w:,}\u00a0×\u00a0{h:,}" for h, w in (image.mask.shape, levels.shape))
        notes.append(f"Image {' and '.join(steps)} from {own} to {used}.")
    if n_outside := image.mask.size - np.count_nonzero(image.mask):
        notes.append(f"Pixels left out, as outside the mask or without a value: {n_outside:,}.")
    if image.pixels.ndim == 3:
        notes.append("Only the brightness is used.")
    black, white = 0.0, 255.0
    if image.pixels.dtype != np.uint8 or levels.max() <= 1:
        black, white = np.quantile(levels[inside], SHADED_RANGE)
        if black == white:
            black, white = levels[inside].min(), levels[inside].max()
        if black == white:
            black, white = black - max(abs(black), 1), black + max(abs(black), 1)
        notes.append(f"Levels {black:.6g} to {white:.6g} become 0 to 1.")
    if factor > 1:
        notes.append("All numbers are those of the reduced image.")
    unit = np.clip((levels - black) / (white - black), 0, 1).astype(np.float32)
    return Subject(unit, None if inside.all() else inside, tuple(notes))


def notes_on(subject: Subject, params: Params) -> list[str]:
    """Only an image of the viewer's own needs an account of what was done to it."""
    return [" ".join(subject.notes)] if subject.notes and params.data not in IMAGES else []


def _reduced(pixels: NDArray[Any], mask: Bools, factor: int) -> tuple[Floats, Bools]:
    """The mean luma inside the mask in each square block, and which blocks have a pixel there."""
    starts, totals, counts = np.arange(0, mask.shape[1], factor), [], []
    for top in range(0, len(mask), factor):
        band, inside = luma_of(pixels[top : top + factor]), mask[top : top + factor]
        totals.append(np.add.reduceat(band.sum(axis=0, dtype=float, where=inside), starts))
        counts.append(np.add.reduceat(inside.sum(axis=0), starts))
    return np.array(totals) / np.maximum(counts, 1), np.array(counts) > 0
