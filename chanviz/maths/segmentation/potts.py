"""The Potts prior on a region map: every pair of the 8-neighbours that agree gains `strength` nats.

Fields are [regions, height, width] in single precision.
"""

import numpy as np
from numpy.typing import NDArray

from chanviz.maths.arrays import Bools
from chanviz.maths.bayes import bayes_rule, confusion_counts, most_probable

Field = NDArray[np.float32]

MOST_STRENGTH = 5.0
SWEEPS = 10
DRAFT_SWEEPS = 4
RULED_OUT = -45.0  # nats; as unlikely as a level can make a region, to keep within float32

_MOST_ESTIMATE = 2.0
_MOST_AVERSION = 0.8
_MOST_SITES = 6000


def posterior_of(log_joint: Field, inside: Bools) -> Field:
    """Bayes' rule at every pixel, and 0 outside."""
    posterior = bayes_rule(log_joint.transpose(1, 2, 0))[0].transpose(2, 0, 1)  # type: ignore[arg-type]
    posterior *= inside
    return posterior  # type: ignore[return-value]


def votes_of(posterior: Field) -> Field:
    """For every pixel and region, the expected number of its neighbours that are in the region."""
    # Shifts of the flattened rows are several times faster than shifts along a short last axis.
    flat = posterior.reshape(len(posterior), -1)
    rows = flat.copy()
    rows[:, 1:] += flat[:, :-1]
    rows[:, :-1] += flat[:, 1:]
    across = rows.reshape(posterior.shape)
    across[..., 0], across[..., -1] = (
        posterior[..., :2].sum(axis=2),
        posterior[..., -2:].sum(axis=2),
    )
    votes = across - posterior
    votes[:, 1:] += across[:, :-1]
    votes[:, :-1] += across[:, 1:]
    return votes


def swept(
    posterior: Field, log_joint: Field, inside: Bools, strength: float, aversions: Field | None
) -> Field:
    """One mean-field update of all pixels at once. It looks one pixel away."""
    votes = votes_of(posterior)
    if aversions is not None:
        votes -= np.einsum("kl,lhw->khw", aversions, votes)
    votes *= np.float32(strength)
    votes += log_joint
    return posterior_of(votes, inside)


def mean_field(
    log_joint: Field, inside: Bools, strength: float, n_sweeps: int, aversions: Field | None = None
) -> Field:
    """An approximate posterior. The strength rises at first, so that specks do not freeze."""
    posterior = posterior_of(log_joint, inside)
    for sweep in range(n_sweeps if strength else 0):
        posterior = swept(
            posterior, log_joint, inside, strength * min(1, 2 * (sweep + 1) / n_sweeps), aversions
        )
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
