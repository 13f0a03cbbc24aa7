"""What the views share: the two histograms, and every measure of how far apart they are."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np

from chanviz.cache import Cache
from chanviz.engine.controls.formulas import Formula, in_class_colour, tex
from chanviz.engine.controls.stage import Headline, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.lesson import View
from chanviz.figures.text import from_log
from chanviz.lessons.compare.params import Params, typed_pair
from chanviz.lessons.compare.tables.pair import pair_from
from chanviz.maths.arrays import Floats, defined
from chanviz.maths.dirichlet.comparison import measured
from chanviz.maths.dirichlet.distribution import Dirichlet
from chanviz.maths.dirichlet.evidence import verdict

_OF_TYPED_COUNTS = Cache()  # what follows from a table's counts stays with them


class Comparison(View):
    """The measures of a pair. Those of length 2 hold B against A, then A against B."""

    def __init__(self, params: Params, data: Dataset | None, draft: bool) -> None:
        self.params, self.draft = params, draft
        self.pair = pair_from(data, params) if data else typed_pair(params)
        self.cache, self.counts = self.pair if data else _OF_TYPED_COUNTS, self.pair.counts
        self.n_bins = self.counts.shape[1]
        self.prior = Dirichlet(np.full(self.n_bins, params.alpha))
        self.log_factor = float(self.prior.log_bayes_factor(*self.counts))
        self.plug_in = self._both_ways("plug-in") if self.counts.any(axis=1).all() else None
        self.kl, self.renyi = self._both_ways("kl"), self._both_ways("renyi")
        self.log_predictive = -self._both_ways("predictive")
        self.log_evidence = self.log_predictive - self.log_factor
        self.posteriors = [self.prior.update(row) for row in self.counts]
        self.hellinger = self.posteriors[0].hellinger_distance(self.posteriors[1])

    def _both_ways(self, name: str) -> Floats:
        return measured(name, self.counts[::-1], self.counts, self.prior.alpha, self.params.order)

    @property
    def factor_headline(self) -> Headline:
        return Headline("Bayes factor for one source", from_log(self.log_factor))

    def numbers(self) -> dict[str, Any]:
        plug_in = np.full(2, np.nan) if self.plug_in is None else self.plug_in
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
            "counts_a": self.counts[0].astype(int),
            "counts_b": self.counts[1].astype(int),
            **self.pair.chosen,
            **({"bins": tuple(self.pair.bin_names)} if self.pair.bin_names else {}),
        }

    @abstractmethod
    def _own_stage(self) -> Stage: ...

    def stage(self) -> Stage:
        """The view's own, which also says where the two histograms come from."""
        stage, pair = self._own_stage(), self.pair
        typed = {"counts_b": tuple(pair.counts[1].tolist())}
        return replace(
            stage,
            notes=[*pair.notes, *stage.notes],
            chosen=pair.chosen,
            columns=pair.columns,
            in_use={"counts_a": (), "counts_b": ()} if pair.chosen else typed,
        )

    def formulas(self) -> list[Formula]:
        a, b = in_class_colour(0, "A"), in_class_colour(1, "B")
        given, alone = (tex(from_log(logs[0])) for logs in (self.log_predictive, self.log_evidence))
        after_a, after_b = (rf"\mathrm{{Dir}}({counts} + \alpha)" for counts in (a, b))
        factor = [
            rf"&\frac{{p({a}, {b} \mid \text{{one source}})}}{{p({a}, {b} \mid \text{{two}})}}"
            rf" = \frac{{p({b} \mid {a})}}{{p({b})}}",
            rf"&= \frac{{{given}}}{{{alone}}} = {tex(from_log(self.log_factor))}",
        ]
        kl = [
            rf"&\mathrm{{KL}}({b} \,\Vert\, {a}) = {tex(self.kl[0])}",
            rf"&= \int {after_b} \, \ln \frac{{{after_b}}}{{{after_a}}} \, dP",
        ]
        return [Formula(factor, caption=verdict(self.log_factor)), Formula(kl)]
