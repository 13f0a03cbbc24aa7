"""How much of each Gaussian in the plane falls to each decision.

The plane is cut into parallel slices. On a slice the decisions' borders are found by root finding,
and each Gaussian's mass between them is a difference of normal distribution functions. Adaptive
quadrature then adds up the slices, and refines where one grazes a border or meets a corner.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.classifier.crossings import find_crossings, handicap, spread_nodes
from chanviz.maths.densities import Gaussian
from chanviz.maths.gaussian_kernel import bell, bell_area

RisksOfColumns = Callable[[Floats], Floats]  # [n_decisions, n] for points [2, n]


class _Effort(NamedTuple):
    reach: float  # all in standard deviations
    slice_spacing: float
    node_spacing: float
    island_spacing: float
    n_rounds: int
    interval_tolerance: float
    most_splits: int  # at each depth


_FULL = _Effort(6.5, 0.5, 0.5, 0.2, 4, 2e-10, 80)
_DRAFT = _Effort(4.2, 1.4, 0.7, 0.7, 1, 5e-5, 30)

# The 4-point Lobatto rule and its 7-point Kronrod extension (Gander and Gautschi 2000).
_ABSCISSAE = (
    np.array([-1, -np.sqrt(2 / 3), -np.sqrt(0.2), 0, np.sqrt(0.2), np.sqrt(2 / 3), 1]) + 1
) / 2
_KRONROD = np.array([77, 432, 625, 672, 625, 432, 77]) / 2940
_LOBATTO = np.array([1, 0, 5, 0, 5, 0, 1]) / 12
_MOST_DEPTH = 10
_NODES_AT_ONCE = 40_000  # bounds the memory
_TURN = 0.4321  # radians; keeps the slices oblique to the borders of symmetric examples


def masses_in_plane(
    risks_of: RisksOfColumns, measured: Sequence[Gaussian], shaping: Sequence[Gaussian], draft: bool
) -> Floats:
    """masses[i, decision] of `measured`, under a rule built from the Gaussians `shaping`."""
    slices = _Slices(risks_of, measured, shaping, _DRAFT if draft else _FULL)
    breaks = slices.breaks()
    low, high, total = breaks[:-1], breaks[1:], np.zeros(())
    for depth in range(_MOST_DEPTH):
        at = low[:, None] + (high - low)[:, None] * _ABSCISSAE
        distinct, repeats = np.unique(at, return_inverse=True)
        values = (
            slices.masses(distinct)[repeats.reshape(at.shape)] * (high - low)[:, None, None, None]
        )
        fine, coarse = (np.einsum("n,inkd->ikd", rule, values) for rule in (_KRONROD, _LOBATTO))
        # Where rounding keeps nearly singular classes rough for good, only the worst are split.
        errors = np.abs(fine - coarse).max(axis=(1, 2))
        is_rough = errors > slices.effort.interval_tolerance
        is_rough[np.argsort(-errors)[slices.effort.most_splits :]] = False
        if depth == _MOST_DEPTH - 1 or not is_rough.any():
            break
        total = total + fine[~is_rough].sum(axis=0)
        low, high = at[is_rough, :-1].ravel(), at[is_rough, 1:].ravel()
    masses = np.maximum(total + fine.sum(axis=0), 0)
    return masses / masses.sum(axis=1, keepdims=True)


class _Slices:
    """Coordinates (u, t) that are free of the features' units; a slice has a constant u."""

    def __init__(
        self,
        risks_of: RisksOfColumns,
        measured: Sequence[Gaussian],
        shaping: Sequence[Gaussian],
        effort: _Effort,
    ) -> None:
        self.effort, self.n_measured = effort, len(measured)
        gaussians = [*measured, *(each for each in shaping if each not in measured)]
        typical = Gaussian(measured[0].mean, np.mean([each.cov for each in measured], axis=0))
        turn = np.array([[np.cos(_TURN), -np.sin(_TURN)], [np.sin(_TURN), np.cos(_TURN)]])
        to_chart = turn @ typical.whitener
        to_plane = typical.cov @ to_chart.T
        self._risks_in_plane, self._origin, self._to_plane = (
            risks_of,
            typical.mean[:, None],
            to_plane,
        )
        self.mean_u, self.mean_t = (
            to_chart @ np.array([each.mean - typical.mean for each in gaussians]).T
        )
        # Each covariance as R R^T, so that a very thin class loses no digits.
        roots = np.array([to_chart @ each.cov @ each.whitener.T for each in gaussians])
        self.sd_u = np.hypot(*roots[:, 0].T)
        self.slope = (roots[:, 0] * roots[:, 1]).sum(axis=1) / self.sd_u**2
        self.sd_t = np.abs(np.linalg.det(roots)) / self.sd_u
        self.steps = spread_nodes(effort.reach, effort.node_spacing, 4 * effort.reach)

    def risks_of(self, u: Floats, t: Floats) -> Floats:
        return self._risks_in_plane(self._origin + self._to_plane @ np.array([u, t]))

    def breaks(self) -> Floats:
        """Where the first intervals end: close enough for the narrowest class there."""
        reach, spacing, own = self.effort.reach, self.effort.slice_spacing, slice(self.n_measured)
        low, high = (
            (self.mean_u - reach * self.sd_u)[own].min(),
            (self.mean_u + reach * self.sd_u)[own].max(),
        )
        wanted = self.mean_u[:, None] + self.sd_u[:, None] * np.arange(
            -reach, reach + spacing / 2, spacing
        )
        room = (0.7 * spacing * self.sd_u).repeat(wanted.shape[1])
        breaks = [low]
        for place, least in sorted(zip(wanted.ravel().tolist(), room.tolist(), strict=True)):
            if place - breaks[-1] > least:
                breaks.append(place)
        return np.unique(np.clip([*breaks, high, *self._islands()], low, high))

    def _islands(self) -> Floats:
        """The u of regions so small that every slice might miss them."""
        spacing = self.effort.island_spacing
        steps = np.arange(-0.75 * self.effort.reach, 0.75 * self.effort.reach + spacing, spacing)
        which = np.arange(len(self.mean_u))[:, None, None]
        _, risks = self._around(which, steps[:, None], steps)
        best, second = np.partition(risks, 1, axis=0)[:2]
        gaps = risks - np.where(risks == best, second, best)
        middle = gaps[..., 1:-1, 1:-1]
        sides = np.array(
            [gaps[..., :-2, 1:-1], gaps[..., 2:, 1:-1], gaps[..., 1:-1, :-2], gaps[..., 1:-1, 2:]]
        )
        may_be_small = (middle < sides.min(axis=0)) & (
            np.abs(middle) < 2 * (sides.max(axis=0) - middle)
        )
        decision, index, row, column = np.nonzero(may_be_small)
        if not len(decision):
            return np.zeros(0)

        across, along, rows = steps[row + 1], steps[column + 1], np.arange(len(decision))
        pattern = np.mgrid[-1:1:7j, -1:1:7j].reshape(2, -1) * 1.5 * spacing
        for _ in range(2 * self.effort.n_rounds):
            tried = across[:, None] + pattern[0], along[:, None] + pattern[1]
            u, risks = self._around(index[:, None], *tried)
            behind = handicap(risks, decision)
            nearest = behind.argmin(axis=1)
            across, along, pattern = tried[0][rows, nearest], tried[1][rows, nearest], pattern / 2
        return u[rows, nearest][behind[rows, nearest] < 0]

    def _around(self, which: Ints, across: Floats, along: Floats) -> tuple[Floats, Floats]:
        """u and the risks at points given in standard deviations of the Gaussians `which`."""
        shift = self.sd_u[which] * across
        t = self.mean_t[which] + self.slope[which] * shift + self.sd_t[which] * along
        u = np.broadcast_to(self.mean_u[which] + shift, t.shape)
        return u, self.risks_of(u.ravel(), t.ravel()).reshape(-1, *t.shape)

    def masses(self, u: Floats) -> Floats:
        """[slice, measured Gaussian, decision]: probability per unit of u."""
        n_blocks = 1 + len(u) * len(self.sd_t) * len(self.steps) // _NODES_AT_ONCE
        return np.concatenate([self._masses_of(block) for block in np.array_split(u, n_blocks)])

    def _masses_of(self, u: Floats) -> Floats:
        centres = self.mean_t + self.slope * (u[:, None] - self.mean_u)
        # Staggered, so that two equal classes do not give the same nodes.
        steps = self.steps + 0.01 * np.arange(len(self.sd_t))[:, None]
        nodes = np.sort((centres[..., None] + self.sd_t[:, None] * steps).reshape(len(u), -1))
        found = find_crossings(
            lambda line, t: self.risks_of(u[line], t), nodes, self.effort.n_rounds
        )

        own = slice(self.n_measured)
        below = ndtr((found.t[:, None] - centres[found.line, own]) / self.sd_t[own])
        shares = np.zeros((len(u), len(self.risks_of(u[:1], u[:1])), self.n_measured))
        shares[np.arange(len(u)), found.last] = 1
        np.add.at(shares, (found.line, found.before), below)
        np.subtract.at(shares, (found.line, found.after), below)
        z = (u[:, None] - self.mean_u[own]) / self.sd_u[own]
        density = bell(z) / bell_area(self.sd_u[own])
        return shares.transpose(0, 2, 1) * density[..., None]
