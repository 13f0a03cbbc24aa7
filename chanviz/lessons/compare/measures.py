"""Every measure of how far apart two histograms are, which the compare lesson's views share."""

from typing import Any

import numpy as np

from chanviz.engine.controls.stage import Headline
from chanviz.figures.text import from_log
from chanviz.lessons.compare.params import Pair, Params
from chanviz.maths.arrays import Floats, defined
from chanviz.maths.dirichlet.comparison import measured
from chanviz.maths.dirichlet.distribution import Dirichlet
from chanviz.maths.dirichlet.evidence import verdict


class Comparison:
    """The measures of a pair. Those of length 2 hold B against A, then A against B."""

    def __init__(self, params: Params, pair: Pair) -> None:
        self.params, self.pair, counts = params, pair, pair.counts
        self.prior = Dirichlet(np.full(counts.shape[1], params.alpha))
        self.log_factor = float(self.prior.log_bayes_factor(*counts))
        self.plug_in = self._both_ways("plug-in") if counts.any(axis=1).all() else None
        self.kl, self.renyi = self._both_ways("kl"), self._both_ways("renyi")
        self.log_predictive = -self._both_ways("predictive")
        self.log_evidence = self.log_predictive - self.log_factor
        self.posteriors = [self.prior.update(row) for row in counts]
        self.hellinger = self.posteriors[0].hellinger_distance(self.posteriors[1])

    def _both_ways(self, name: str) -> Floats:
        counts = self.pair.counts
        return measured(name, counts[::-1], counts, self.prior.alpha, self.params.order)

    @property
    def factor_headline(self) -> Headline:
        return Headline("Bayes factor for one source", from_log(self.log_factor))

    def numbers(self) -> dict[str, Any]:
        plug_in: Any = [None] * 2 if self.plug_in is None else self.plug_in
        directed = {
            "plug_in_kl_{}_against_{}": plug_in,
            "kl_{}_against_{}": self.kl,
            "renyi_{}_against_{}": self.renyi,
            "log_probability_of_{}_given_{}": self.log_predictive,
        }
        return {
            "log_bayes_factor": self.log_factor,
            "verdict": verdict(self.log_factor),
            **{
                name.format(*way): defined(value)
                for name, values in directed.items()
                for way, value in zip(("ba", "ab"), values, strict=True)
            },
            "symmetrised_kl": float(self.kl.sum()),
            "hellinger_distance": self.hellinger,
            "counts_a": self.pair.counts[0].astype(int),
            "counts_b": self.pair.counts[1].astype(int),
            **self.pair.chosen,
            **({"bins": self.pair.bin_names} if self.pair.bin_names else {}),
        }
