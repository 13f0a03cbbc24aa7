"""The Potts prior on a region map: every pair of the 8-neighbours that agree gains `strength` nats.

In a volume a pixel has 26 neighbours. Far ones count for less, and together they always count 8,
so a strength means the same everywhere. Fields are [regions, *space] in single precision.
"""

import math

import numpy as np
from numpy.typing import NDArray

from chanviz.maths.arrays import Bools
from chanviz.maths.bayes import bayes_rule, confusion_counts, most_probable

Field = NDArray[np.float32]
Spacing = tuple[float, ...] | None

MOST_STRENGTH = 5.0
SWEEPS = 10
DRAFT_SWEEPS = 4
RULED_OUT = -45.0  # nats; as unlikely as a level can make a region, to keep within float32

_MOST_ESTIMATE = 2.0
_MOST_AVERSION = 0.8
_MOST_SITES = 6000


def posterior_of(log_joint: Field, inside: Bools) -> Field:
    """Bayes' rule at every pixel, and 0 outside."""
    posterior = bayes_rule(log_joint.reshape(len(log_joint), -1).T)[0].T.reshape(log_joint.shape)  # type: ignore[arg-type]
    posterior *= inside
    return posterior  # type: ignore[return-value]


def nearness(spacing: Spacing, n_axes: int) -> list[float]:
    """For each axis, the finest spacing as a share of its own."""
    return [min(spacing) / step for step in spacing] if spacing else [1.0] * n_axes


def votes_of(posterior: Field, spacing: Spacing = None) -> Field:
    """For every pixel and region, the expected number of its neighbours that are in the region."""
    votes, weights = posterior, nearness(spacing, posterior.ndim - 1)
    for axis, weight in enumerate(weights, 1):
        votes = _with_neighbours(votes, axis, weight)
    votes -= posterior
    if (total := math.prod(1 + 2 * weight for weight in weights) - 1) != 8:
        votes *= 8 / total
    return votes


def _with_neighbours(field: Field, axis: int, weight: float) -> Field:
    """Each value plus `weight` times its two neighbours along `axis`."""
    if field.shape[axis] == 1:
        return field.copy()
    # Shifts of the flattened field are several times faster than shifts along a short axis.
    step, flat = math.prod(field.shape[axis + 1 :]), field.ravel()
    sums = np.empty(field.shape, field.dtype)
    np.add(flat[: -2 * step], flat[2 * step :], out=sums.ravel()[step:-step])
    ends, sources = sums.swapaxes(0, axis), field.swapaxes(0, axis)
    ends[0], ends[-1] = sources[1], sources[-2]
    if weight != 1:
        sums *= weight
    sums += field
    return sums


def swept(
    posterior: Field,
    log_joint: Field,
    inside: Bools,
    strength: float,
    aversions: Field | None,
    spacing: Spacing = None,
) -> Field:
    """One mean-field update of all pixels at once. It looks one pixel away."""
    votes = votes_of(posterior, spacing)
    if aversions is None:
        votes *= np.float32(strength)
    else:
        gains = np.float32(strength) * (np.eye(len(votes), dtype=np.float32) - aversions)
        votes = (gains @ votes.reshape(len(votes), -1)).reshape(votes.shape)
    votes += log_joint
    return posterior_of(votes, inside)


def mean_field(
    log_joint: Field,
    inside: Bools,
    strength: float,
    n_sweeps: int,
    aversions: Field | None = None,
    spacing: Spacing = None,
) -> Field:
    """An approximate posterior. The strength rises at first, so that specks do not freeze."""
    posterior = posterior_of(log_joint, inside)
    for sweep in range(n_sweeps if strength else 0):
        rising = strength * min(1, 2 * (sweep + 1) / n_sweeps)
        posterior = swept(posterior, log_joint, inside, rising, aversions, spacing)
    return posterior


def estimated_strength(posterior: Field, inside: Bools) -> float:
    """The strength, from 0 to 2, under which pixels best follow from their neighbours.

    This maximises Besag's pseudo-likelihood, which is concave, by Newton's method.
    """
    sites = np.flatnonzero(inside)
    sites = sites[:: 1 + len(sites) // _MOST_SITES]
    votes, own = (
        field.reshape(len(field), -1).take(sites, axis=1).astype(np.float64)
        for field in (votes_of(posterior), posterior)
    )
    observed, strength = np.sum(own * votes), 0.0
    for _ in range(12):
        expected = bayes_rule(strength * votes.T)[0].T * votes
        means = expected.sum(axis=0)
        variance = np.sum(expected * votes) - np.sum(means**2)
        step = (observed - means.sum()) / max(variance, 1e-9)
        strength = float(np.clip(strength + step, 0, _MOST_ESTIMATE))
        if abs(step) < 1e-3 or strength in (0, _MOST_ESTIMATE):
            break
    return strength


def learned_aversions(posterior: Field, inside: Bools) -> Field:
    """[regions, regions]: what a border costs beyond the usual, in units of the strength.

    It is 0 for regions that often touch, and grows for those that seldom do. Otherwise the prior
    would erase a thin layer between two regions, to save one of its two borders.
    """
    size = len(posterior)
    regions = np.where(inside, most_probable(posterior.transpose(1, 2, 0)), size)  # type: ignore[arg-type]
    pairs = confusion_counts(regions[1:], regions[:-1], size + 1)
    pairs += confusion_counts(regions[:, 1:], regions[:, :-1], size + 1)
    borders = (pairs + pairs.T)[:size, :size] * (1 - np.eye(size)) + 1
    longest = borders.max(axis=1)
    rarity = np.log(np.minimum(longest, longest[:, None]) / borders)
    return ((rarity / 2).clip(0, _MOST_AVERSION) * (1 - np.eye(size))).astype(np.float32)
