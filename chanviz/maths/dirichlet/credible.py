"""Highest-density credible regions of a Dirichlet on three bins.

With u = P_1 and v = P_2 / (P_2 + P_3), u and v are independent Beta variables and the log density
is f(u) + g(v). On grids in logit(u) and logit(v) that follow those two Betas, a peak 1e-5 wide and
an edge layer 1e-300 thick are resolved alike; a grid on the triangle resolves neither.
"""

from collections.abc import Sequence

import numpy as np
import scipy  # which loads its optimisers only when one is called
from scipy.special import log_expit, softmax

from chanviz.maths.arrays import Floats
from chanviz.maths.dirichlet.distribution import Dirichlet

_TAIL_NATS = 25.0


class LogitChart:
    """The log density as `along_u[:, None] + along_v` on the nodes `u` and `v` (both logits)."""

    def __init__(self, belief: Dirichlet, n_nodes: int = 1536) -> None:
        first, second, third = belief.alpha
        self.u, self._mass_u = _beta_nodes(first, second + third, n_nodes)
        self.v, self._mass_v = _beta_nodes(second, third, n_nodes)
        centre_u, centre_v = self._mass_u.argmax(), self._mass_v.argmax()
        self.along_u = belief.logpdf_from_logs(log_probs_at(self.u, self.v[centre_v]))
        self.along_v = belief.logpdf_from_logs(log_probs_at(self.u[centre_u], self.v))
        self.along_v -= self.along_u[centre_u]

    def levels(self, masses: Sequence[float]) -> Floats:
        """For each mass, the log density whose upper level set holds that much probability."""
        terms = [_in_order(self.along_u, self._mass_u), _in_order(self.along_v, self._mass_v)]
        # The term that varies less is summed over; the other, never constant, is interpolated.
        (narrow, narrow_mass), (wide, wide_mass) = sorted(terms, key=lambda term: _variance(*term))
        above = 1 - (np.cumsum(wide_mass) - wide_mass / 2)

        def surplus(level: float, mass: float) -> float:
            return float(narrow_mass @ np.interp(level - narrow, wide, above, 1, 0)) - mass

        low, high = narrow[0] + wide[0] - 1, narrow[-1] + wide[-1] + 1
        return np.array(
            [scipy.optimize.brentq(surplus, low, high, args=(mass,), xtol=1e-9) for mass in masses]
        )


def log_probs_at(u: Floats, v: Floats) -> Floats:
    """ln P [..., 3] at the logits u and v."""
    parts = log_expit(u), log_expit(-u) + log_expit(v), log_expit(-u) + log_expit(-v)
    return np.stack(np.broadcast_arrays(*parts), axis=-1)


def _beta_nodes(a: float, b: float, n_nodes: int) -> tuple[Floats, Floats]:
    """Quadrature nodes and masses for the logit of Beta(a, b): dense in the bulk, sparse beyond."""
    centre, width = np.log((a + 1) / (b + 1)), np.sqrt(1 / (a + 1) + 1 / (b + 1))
    left, right = (np.arcsinh(8 + _TAIL_NATS / (slope * width)) for slope in (a, b))
    steps = np.linspace(-left, right, n_nodes)
    nodes = centre + width * np.sinh(steps)
    return nodes, softmax(a * log_expit(nodes) + b * log_expit(-nodes) + np.log(np.cosh(steps)))


def _in_order(values: Floats, mass: Floats) -> tuple[Floats, Floats]:
    order = np.argsort(values)
    return values[order], mass[order]


def _variance(values: Floats, mass: Floats) -> float:
    return float(mass @ (values - mass @ values) ** 2)
