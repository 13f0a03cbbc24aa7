"""The Dirichlet lesson's one view: the update, its counts and what it predicts."""

from dataclasses import replace
from typing import Any

import numpy as np

from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.stage import Grid, Headline, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.lesson import View
from chanviz.engine.names import LONGEST_NAME, named
from chanviz.engine.params import Changes, updated, window_of
from chanviz.figures.bars import counts_figure, predictive_figure
from chanviz.figures.marks import Figure
from chanviz.figures.text import fixed, from_log, number, short_names
from chanviz.figures.theme import Theme
from chanviz.lessons.dirichlet.controls import buttons, handles, sliders
from chanviz.lessons.dirichlet.formulas import formulas
from chanviz.lessons.dirichlet.intervals import intervals_figure
from chanviz.lessons.dirichlet.params import Params
from chanviz.lessons.dirichlet.table import tally_from
from chanviz.lessons.dirichlet.toolbar import prior_menu
from chanviz.lessons.dirichlet.triangles import Triangles
from chanviz.lessons.shared.belief import Update
from chanviz.lessons.shared.belief_marginals import Curves, Intervals
from chanviz.lessons.shared.histograms import bin_names
from chanviz.lessons.shared.tallies.tally import Tally
from chanviz.maths.arrays import Floats
from chanviz.maths.dirichlet.distribution import Dirichlet

_BY_BIN = (
    "mean",
    "mode",
    "maximum_likelihood",
    "central_95_percent_interval",
    "predicted_counts",
    "predicted_90_percent_range",
    "posterior_alpha",
    "counts",
)


class Inference(View):
    """`params` has a table's counts and names as if they were typed."""

    def __init__(self, params: Params, data: Dataset | None, draft: bool) -> None:
        self.tally = tally_from(data, params) if data else None
        params = _as_typed(params, self.tally) if self.tally else params
        counts, zoom = np.array(params.counts, dtype=float), window_of(params.zoom)
        self.params, self.names = params, bin_names(params.names, len(counts))
        prior = Dirichlet(np.resize(params.alpha, len(counts)))
        self.update = update = Update(prior, counts, self.names)
        self.log_evidence = float(update.prior.log_evidence(counts))
        self.intervals = np.column_stack(update.posterior.interval(0.95))
        cumulative = update.posterior.predictive_pmf(params.n_new).cumsum(axis=1)
        low, high = ((cumulative < share).sum(axis=1) for share in (0.05, 0.95))
        self.predicted_range = low, high
        self.beliefs: Curves | Triangles | Intervals
        if len(counts) == 2:
            self.beliefs = Curves(update, zoom)
        elif len(counts) == 3:
            self.beliefs = Triangles(update, zoom, draft)
        else:
            self.beliefs = Intervals(update)

    def numbers(self) -> dict[str, Any]:
        posterior, estimates = self.update.posterior, self.update.estimates
        learned = {"kl_from_prior": posterior.kl_divergence(self.update.prior)}
        main = learned if posterior.n_bins > 3 else {}
        return {
            **main,
            "log_evidence": self.log_evidence,
            "mean": posterior.mean,
            "mode": estimates["mode"],
            "maximum_likelihood": estimates["max. likelihood"],
            "central_95_percent_interval": self.intervals,
            "entropy": posterior.entropy(),
            **learned,
            "predicted_counts": self.params.n_new * posterior.mean,
            "predicted_90_percent_range": np.column_stack(self.predicted_range),
            "posterior_alpha": posterior.alpha,
            **({"counts": self.params.counts, "bins": self.names} if self.tally else {}),
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        n_new, beliefs = self.params.n_new, self.beliefs.draw(theme)
        expected = n_new * self.update.posterior.mean
        return {
            **{name: beliefs[name] for name in ("posterior", "close-up") if name in beliefs},
            **beliefs,
            "counts": counts_figure(self.update.counts, theme, self.names),
            "predictive": predictive_figure(
                expected, *self.predicted_range, n_new, theme=theme, names=self.names
            ),
            "intervals": intervals_figure(self.update, theme),
        }

    def stage(self) -> Stage:
        params, update = self.params, self.update
        has_few_bins = len(params.counts) <= 3
        if has_few_bins:
            names = ", ".join(short_names(self.names, 11))
            label = f"Estimated shares of {names}" if names else "Estimated shares"
            main = Headline(label, _shares_text(update.posterior.mean))
        else:
            learned = update.posterior.kl_divergence(update.prior)
            main = Headline("Learned: KL from the prior", f"{number(learned)} nats")
        evidence = Headline("Evidence p(c)", from_log(self.log_evidence), panel="predictive")
        grid, *smaller_grids = self._grids()
        stage = Stage(
            grid=grid,
            smaller_grids=smaller_grids,
            entry_names={key: [self.names] for key in _BY_BIN},
            headlines=[main, evidence],
            handles=handles(update, self._set_counts),
            sliders=sliders(params, update, self._set_counts),
            buttons=buttons(params, self.names, self._set_counts),
            notes=[update.why_no_mode] if update.why_no_mode else [],
            hovers=self.beliefs.hovers(),
            zooms={"posterior": "zoom"} if has_few_bins else {},
        )
        if not (tally := self.tally):
            return stage
        return replace(
            stage,
            notes=[*tally.notes, "A drag leaves the table and keeps its counts.", *stage.notes],
            chosen=tally.chosen,
            columns=tally.columns,
            in_use={"counts": ()},
        )

    def toolbar(self) -> Toolbar:
        return Toolbar(fields=[prior_menu(self.params)] if self.tally else [])

    def _set_counts(self, counts: list[int]) -> Changes:
        kept = {"data", "names", "source", "zoom"} if self.tally else set()
        return {**self.params.model_dump(include=kept), "counts": counts}

    def formulas(self) -> list[Formula]:
        return formulas(self.update, self.log_evidence)

    def _grids(self) -> list[Grid]:
        """The grid of all figures, and then those for the posterior with a few others."""
        has_close_up = self.beliefs.has_close_up
        if len(self.update.counts) > 3:
            upper = "close-up" if has_close_up else "prior"
            areas = [f"posterior intervals {upper}", "counts intervals predictive"]
            return [Grid(areas, [1.9, 1.35, 1], [1.35, 1])]
        is_sharp = self.update.is_sharp
        large, small = ("close-up", "posterior") if is_sharp else ("posterior", "close-up")
        left = ["prior prior"] * 7 + ["likelihood likelihood"] * 7
        if has_close_up:
            left = ["prior likelihood"] * 4 + [f"{small} {small}"] * 10
        middle = [large] * 10 + ["intervals"] * 4
        right = ["counts"] * 7 + ["predictive"] * 7
        areas = list(map(" ".join, zip(left, middle, right, strict=True)))
        return [
            Grid(areas, [0.63, 0.63, 1.85, 1], [1] * 14),
            Grid([f"{large} {small}", f"{large} counts"], [2, 1], [1, 1]),
            Grid([f"{large} counts", f"{large} intervals"], [1.5, 1], [1.1, 1]),
            Grid([f"{large} {small}", f"{large} counts", f"{large} intervals"], [1.5, 1], [1] * 3),
        ]


def _as_typed(params: Params, tally: Tally) -> Params:
    names = named(params.names, short_names(tally.names, LONGEST_NAME))
    return updated(params, {"data": "", "counts": tally.counts.tolist(), "names": names})


def _shares_text(shares: Floats) -> str:
    decimals = 2 + int(shares.min() < 0.005) + int(shares.min() < 0.0005)
    return ", ".join(fixed(share, decimals) for share in shares)
