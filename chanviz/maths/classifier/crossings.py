"""Where the decision of least risk changes along straight lines, for any loss."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.bayes import most_probable

# The risks [n_decisions, n] at the positions t [n] on the lines with these indices [n].
RisksOnLines = Callable[[Ints, Floats], Floats]

_SECTIONS = np.linspace(0, 1, 9)


class Crossings(NamedTuple):
    """On `line`, the decision changes from `before` to `after` at `t`. `last` ends each line."""

    line: Ints
    t: Floats
    before: Ints
    after: Ints
    last: Ints


def find_crossings(risks_at: RisksOnLines, nodes: Floats, n_rounds: int) -> Crossings:
    """All changes between the first and last of `nodes` [n_lines, n], which rise along each line.

    Each round cuts every bracket into eight and keeps the parts whose ends differ, so several
    changes between two nodes are all found.
    """
    n_lines, n_nodes = nodes.shape
    line, t = np.arange(n_lines).repeat(n_nodes), nodes.ravel()
    risks = risks_at(line, t)
    decided = most_probable(-risks.T)
    last = decided[n_nodes - 1 :: n_nodes]

    place, inside, winner = _slivers(risks_at, nodes, risks, min(n_rounds, 4))
    line, t = np.insert(line, place, line[place]), np.insert(t, place, inside)
    decided = np.insert(decided, place, winner)

    changes = np.flatnonzero((decided[:-1] != decided[1:]) & (line[:-1] == line[1:]))
    line, low, high = line[changes], t[changes], t[changes + 1]
    for _ in range(n_rounds):
        t, risks = _sections(risks_at, line, low, high)
        decided = most_probable(-np.moveaxis(risks, 0, -1))
        row, part = np.nonzero(decided[:, :-1] != decided[:, 1:])
        line, low, high = line[row], t[row, part], t[row, part + 1]
        if len(line) > 3 * len(changes) + 100:  # brackets multiply only in rounding noise
            break

    before, after = decided[row, part], decided[row, part + 1]
    lead, lag = (risks[after, row, end] - risks[before, row, end] for end in (part, part + 1))
    return Crossings(line, low + (high - low) * lead / (lead - lag), before, after, last)


def _sections(
    risks_at: RisksOnLines, line: Ints, low: Floats, high: Floats
) -> tuple[Floats, Floats]:
    # Written so that both ends are met exactly, and keep the decisions that they had.
    t = low[:, None] * (1 - _SECTIONS) + high[:, None] * _SECTIONS
    risks = risks_at(line.repeat(len(_SECTIONS)), t.ravel())
    return t, risks.reshape(len(risks), *t.shape)


def handicap(risks: Floats, decision: Ints) -> Floats:
    """By how much each row's `decision` [n] loses to its best rival, for risks [D, n, m]."""
    is_own = (np.arange(len(risks))[:, None] == decision)[..., None]
    return risks[decision, np.arange(len(decision))] - np.where(is_own, np.inf, risks).min(axis=0)


def _slivers(
    risks_at: RisksOnLines, nodes: Floats, risks: Floats, n_rounds: int
) -> tuple[Ints, Floats, Ints]:
    """Points of regions so thin that no node fell in them, as where a line grazes a boundary.

    They are sought wherever a decision comes close to winning and then falls back. Returned are
    each point's place in the flattened nodes, its position and its decision.
    """
    gaps = (risks - risks.min(axis=0)).reshape(len(risks), *nodes.shape)
    middle = gaps[..., 1:-1]
    is_dip = (middle > 0) & (middle < gaps[..., :-2]) & (middle <= gaps[..., 2:])
    decision, line, node = np.unravel_index(np.flatnonzero(is_dip), is_dip.shape)  # beats nonzero
    around = node[:, None] + np.arange(3)
    t, gap = nodes[line[:, None], around], gaps[decision[:, None], line[:, None], around]
    steepest = np.abs(np.diff(gap) / np.maximum(np.diff(t), 1e-300)).max(axis=1)
    may_win = gap[:, 1] < steepest * (t[:, 2] - t[:, 0])
    decision, line, node, t = decision[may_win], line[may_win], node[may_win], t[may_win]
    if not len(line):
        return node, t[:, 0], decision

    low, high, rows = t[:, 0], t[:, 2], np.arange(len(line))
    for _ in range(n_rounds):
        tried, risks = _sections(risks_at, line, low, high)
        behind = handicap(risks, decision)
        best = behind[:, 1:-1].argmin(axis=1) + 1
        low, high = tried[rows, best - 1], tried[rows, best + 1]
    inside, wins = tried[rows, best], np.flatnonzero(behind[rows, best] < 0)
    place = line * nodes.shape[1] + node + 1 + (inside > t[:, 1])
    wins = wins[np.lexsort((inside[wins], place[wins]))]
    return place[wins], inside[wins], decision[wins]


def spread_nodes(reach: float, spacing: float, farthest: float) -> Floats:
    """Multiples of a class's spread: even out to `reach`, then doubling out to `farthest`."""
    beyond = reach * 2.0 ** np.arange(1, np.log2(farthest / reach) + 1)
    return np.concatenate([-beyond[::-1], np.arange(-reach, reach + spacing / 2, spacing), beyond])
