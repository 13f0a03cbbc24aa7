"""Geometry of the probability simplex. `probs @ corners` is a point's place in the picture."""

from itertools import combinations

import numpy as np

from chanviz.cache import cached
from chanviz.maths.arrays import Floats, Ints, read_only

INTERVAL: Floats = read_only(np.array([[1.0, 0.0], [0.0, 0.0]]))
TRIANGLE: Floats = read_only(np.array([[0.0, 0.0], [1.0, 0.0], [0.5, np.sqrt(3) / 2]]))


def turned_corners(n_bins: int, turn: float, tilt: float, phase: float) -> Floats:
    """Corners [n_bins, 3] of the regular simplex on 4 or 5 bins as (right, up, toward the viewer).

    The projection is orthographic, so straight lines, means and covariances carry over. The
    corners lie at distance 1 from the centre. Angles are in degrees; `phase` turns the 4-simplex
    through its fourth dimension.
    """
    if n_bins == 4:
        around = np.radians([-120.0, 120.0, 0.0])
        base = np.column_stack([np.sqrt(8) * np.sin(around), [-1] * 3, np.sqrt(8) * np.cos(around)])
        corners = np.vstack([base / 3, [0, 1, 0]])
    else:
        around = 2 * np.pi * np.arange(5) / 5
        waves = [np.sin(around), np.cos(around), np.sin(2 * around), np.cos(2 * around)]
        corners = np.column_stack(waves) / np.sqrt(2)
        corners = _rotated(_rotated(corners, 0, 3, phase), 1, 2, 2 * phase)
    return _rotated(_rotated(corners, 2, 0, turn), 1, 2, tilt)[:, :3]


def _rotated(points: Floats, first: int, second: int, degrees: float) -> Floats:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turned = points.copy()
    turned[:, [first, second]] = points[:, [first, second]] @ [[cos, sin], [-sin, cos]]
    return turned


def barycentric(x: Floats, y: Floats) -> Floats:
    """Coordinates [..., 3] of points in the plane of TRIANGLE; one is negative outside it."""
    third = y / TRIANGLE[2, 1]
    second = x - third / 2
    return np.stack(np.broadcast_arrays(1 - second - third, second, third), axis=-1)


def probs_at(n_bins: int, x: float, y: float) -> Floats:
    """The coordinates of one point in the picture of INTERVAL or of TRIANGLE."""
    return np.array([x, 1 - x]) if n_bins == 2 else barycentric(np.array(x), np.array(y))


def moved_to(probs: Floats, corners: Floats, target: Floats) -> Floats:
    """The smallest change of `probs` that is drawn at `target`, kept on the simplex."""
    centred = corners - corners.mean(axis=0)
    return nearest_probs(probs + (target - probs @ corners) @ np.linalg.pinv(centred))


def nearest_probs(point: Floats) -> Floats:
    """Euclidean projection on the simplex: lower all coordinates alike and cut off at zero."""
    excess = (np.cumsum(np.sort(point)[::-1]) - 1) / np.arange(1, len(point) + 1)
    return np.maximum(point - excess.max(), 0)


def with_share(probs: Floats, index: int, share: float) -> Floats:
    """`probs` with one entry set; the others keep their ratios and fill the rest."""
    others = np.delete(probs, index)
    others = others / others.sum() if others.any() else np.full(len(others), 1 / len(others))
    return np.insert(others * (1 - share), index, share)


def nearest_counts(probs: Floats, n_trials: int) -> Ints:
    """The histogram of `n_trials` nearest to `n_trials * probs` (largest remainders)."""
    exact = probs / probs.sum() * n_trials
    counts = np.floor(exact).astype(np.int64)
    counts[np.argsort(counts - exact, kind="stable")[: n_trials - counts.sum()]] += 1
    return counts


def decision_region(loss: Floats, decision: int) -> Floats:
    """The closed polygon [n, 3] of posteriors on three classes at which `decision` risks least."""
    polygon = np.eye(3)
    for rival in range(loss.shape[1]):
        margins = polygon @ (loss[:, rival] - loss[:, decision])
        if rival < decision and not margins.any():  # a tie goes to the earlier decision
            return np.empty((0, 3))
        kept = []
        for index, after in enumerate(np.roll(np.arange(len(polygon)), -1)):
            if margins[index] >= 0:
                kept.append(polygon[index])
            if margins[index] * margins[after] < 0:
                share = margins[index] / (margins[index] - margins[after])
                kept.append(polygon[index] + share * (polygon[after] - polygon[index]))
        polygon = np.reshape(kept, (-1, 3))
    return np.vstack([polygon, polygon[:1]])


@cached(16)
def lattice(n_bins: int, n_trials: int) -> Ints:
    """Every histogram of `n_trials` in `n_bins`, one per row (stars and bars)."""
    n_places = n_trials + n_bins - 1
    bars = np.array(list(combinations(range(n_places), n_bins - 1)))
    return read_only(np.diff(bars, prepend=-1, append=n_places) - 1)
