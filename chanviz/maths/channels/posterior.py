"""A calibrated belief about the channel probabilities P = E[k(x)], for overlapping kernels too."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc

from chanviz.maths.arrays import Floats, as_finite, read_only, require_last_axis, require_number
from chanviz.maths.dirichlet.beta import beta_tails
from chanviz.maths.reprs import brief


@dataclass(frozen=True, eq=False)
class ChannelPosterior:
    """The posterior of P when the density of x has a Dirichlet-process prior.

    `products` [..., N, N] is the sum of k k^T over the samples and the prior's mass. The mean and
    covariance are exact; an interval is that of the Beta with the same two moments. Diagonal
    products, as rectangular kernels give, make this Dir(diagonal) exactly.
    """

    products: Floats

    def __post_init__(self) -> None:
        object.__setattr__(self, "products", read_only(self.products))

    def __repr__(self) -> str:
        *batch, _, n_channels = self.products.shape
        detail = f"a batch of shape {tuple(batch)}" if batch else f"mean={brief(self.mean)}"
        return f"<ChannelPosterior on {n_channels} channels, {detail}>"

    @property
    def total_concentration(self) -> Floats:
        """M + N alpha."""
        return self.products.sum(axis=(-2, -1))

    @property
    def mean(self) -> Floats:
        return self.products.sum(axis=-1) / self.total_concentration[..., None]

    @property
    def cov(self) -> Floats:
        total, mean = self.total_concentration[..., None, None], self.mean
        return (self.products / total - mean[..., :, None] * mean[..., None, :]) / (total + 1)

    def interval(self, mass: float = 0.95, sums: ArrayLike | None = None) -> tuple[Floats, Floats]:
        """Equal-tailed credible intervals (low[N], high[N]) of the channels.

        With `sums`, [N] or [K, N] of True for the channels to add up, those of the sums instead.
        """
        require_number("mass", mass, 1, is_open=True)
        inside, outside = self._beta(sums)
        tail = (1 - mass) / 2
        ends = beta_tails(inside, outside, tail)
        low, high = (np.select([inside == 0, outside == 0], [0, 1], end)[()] for end in ends)
        return low, high

    def cdf(self, probs: ArrayLike, sums: ArrayLike | None = None) -> Floats:
        """For each channel, or each of `sums`, the probability that it is below `probs`."""
        return betainc(*self._beta(sums), np.clip(as_finite("probs", probs), 0, 1))

    def _beta(self, sums: ArrayLike | None) -> tuple[Floats, Floats]:
        """Beta parameters, from sums without differences: a mean near 1 loses no digits."""
        n_channels = self.products.shape[-1]
        chosen = np.eye(n_channels) if sums is None else as_finite("sums", sums)
        require_last_axis("sums", chosen, n_channels, "channel")
        if chosen.ndim > 2 or ((chosen != 0) & (chosen != 1)).any():
            raise ValueError("sums must be a vector or a matrix of True and False")
        others, pooled = 1 - chosen, self.products.sum(axis=-1)
        inside, outside = pooled @ chosen.T, pooled @ others.T
        total, spread = inside + outside, inside * outside
        # The part of a histogram's variance that goes when samples straddle the border of a sum.
        straddling = total * (chosen @ self.products * others).sum(axis=-1)
        saved = np.divide(straddling, spread, out=np.zeros_like(spread), where=spread > 0)
        gain = (1 + saved / total) / np.maximum(1 - saved, 1e-15)
        return gain * inside, gain * outside
