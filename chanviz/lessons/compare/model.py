"""What the views share: the two histograms, and every measure of how far apart they are."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np

from chanviz.cache import Cache
from chanviz.engine.controls.formulas import Formula, in_class_colour, tex, word
from chanviz.engine.controls.stage import Headline, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.lesson import View
from chanviz.figures.text import from_log, short_names
from chanviz.lessons.compare.evidence_figures import claim_of
from chanviz.lessons.compare.params import Params, typed_pair
from chanviz.lessons.compare.tables.pair import pair_from
from chanviz.maths.arrays import Floats, defined
from chanviz.maths.dirichlet.comparison import measured
from chanviz.maths.dirichlet.distribution import Dirichlet
from chanviz.maths.dirichlet.evidence import strength_of, verdict

_OF_TYPED_COUNTS = Cache()  # what follows from a table's counts stays with them


class Comparison(View):
    """The measures of a pair. Those of length 2 hold B against A, then A against B."""

    def __init__(self, params: Params, data: Dataset | None, draft: bool) -> None:
        self.params, self.draft = params, draft
        pair = pair_from(data, params) if data else typed_pair(params)
        self.cache, self.counts = pair if data else _OF_TYPED_COUNTS, pair.counts
        self.pair = pair.renamed(params.groups, params.names)
        self.groups = short_names(self.pair.names, 12)
        self.n_bins = self.counts.shape[1]
        self.prior = Dirichlet(np.full(self.n_bins, params.alpha))
        self.log_factor = float(self.prior.log_bayes_factor(*self.counts))
        self.odds = from_log(abs(self.log_factor), 2)  # for the side that the factor favours
        self.plug_in = self._both_ways("plug-in") if self.counts.any(axis=1).all() else None
        self.kl, self.renyi = self._both_ways("kl"), self._both_ways("renyi")
        self.log_predictive = -self._both_ways("predictive")
        self.log_evidence = self.log_predictive - self.log_factor
        self.posteriors = [self.prior.update(row) for row in self.counts]
        self.hellinger = self.posteriors[0].hellinger_distance(self.posteriors[1])

    def _both_ways(self, name: str) -> Floats:
        return measured(name, self.counts[::-1], self.counts, self.prior.alpha, self.params.order)

    @property
    def factor_headlines(self) -> list[Headline]:
        strength, claim = strength_of(self.log_factor), f"for {claim_of(self.log_factor)}"
        return [
            Headline(
                f"Evidence {claim if strength else 'either way'}",
                (strength or "too little").capitalize(),
            ),
            Headline(f"Odds {claim}", f"{self.odds} to 1"),
        ]

    def with_groups(self, text: str) -> str:
        """A text that has {a} and {b} in place of the two names."""
        return text.format(a=self.groups[0], b=self.groups[1])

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
        bins = [pair.bin_names] if self.params.names else []
        typed = {"counts_b": tuple(pair.counts[1].tolist())}
        return replace(
            stage,
            notes=[*pair.notes, *stage.notes],
            chosen=pair.chosen,
            columns=pair.columns,
            entry_names=dict.fromkeys(("counts_a", "counts_b"), bins),
            in_use={"counts_a": (), "counts_b": ()} if pair.chosen else typed,
        )

    def formulas(self) -> list[Formula]:
        a, b = (in_class_colour(index, word(name)) for index, name in enumerate(self.groups))
        given, alone = (tex(from_log(logs[0])) for logs in (self.log_predictive, self.log_evidence))
        after_a, after_b = (
            rf"\mathrm{{Dir}}({in_class_colour(*own)} + \alpha)"
            for own in enumerate(("c_A", "c_B"))
        )
        ratio = " : ".join([tex(self.odds), "1"][:: 1 if self.log_factor > 0 else -1])
        factor = [
            rf"\text{{BF}} &= \frac{{p({b} \mid {a})}}{{p({b})}}",
            rf"&\approx {given} / {alone}",
            rf"&\approx {ratio}",
        ]
        kl = [
            rf"&\mathrm{{KL}}({b} \,\Vert\, {a}) = {tex(self.kl[0])}",
            rf"&= \int {after_b} \, \ln \frac{{{after_b}}}{{{after_a}}} \, dP",
        ]
        return [
            Formula(factor, "Bayes factor: odds of no difference to a real one"),
            Formula(kl, " ".join(["How far apart the posteriors are.", *self._infinities()])),
        ]

    def _infinities(self) -> list[str]:
        reasons = []
        if self.plug_in is None:
            reasons.append(
                "An empty histogram has no shares to plug in; its posterior is the prior."
            )
        elif np.isinf(self.plug_in).any():
            reasons.append("One histogram fills a bin that is empty in the other: plug-in KL is ∞.")
        if np.isinf(self.renyi).any():
            reasons.append("Above order 1, Rényi is ∞ when one posterior’s tail is too thin.")
        return reasons
