"""Prior x likelihood = posterior, for the bin probabilities of a histogram."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from chanviz.engine.controls.stage import Grid, Headline, Stage
from chanviz.engine.params import window_of
from chanviz.figures.bars import counts_figure, predictive_figure
from chanviz.figures.marks import Figure
from chanviz.figures.text import fixed, from_log, number
from chanviz.figures.theme import LIGHT, Theme
from chanviz.lessons.dirichlet.controls import buttons, handles, sliders
from chanviz.lessons.dirichlet.params import Params as Params
from chanviz.lessons.dirichlet.triangles import Triangles
from chanviz.lessons.shared.belief import Update
from chanviz.lessons.shared.belief_marginals import Curves, Intervals
from chanviz.maths.arrays import Floats
from chanviz.maths.dirichlet.distribution import Dirichlet


@dataclass(frozen=True, eq=False)
class Result:
    params: Params
    update: Update
    log_evidence: float
    predicted_range: tuple[Floats, Floats]
    view: Curves | Triangles | Intervals


def compute(params: Params, data: None = None, draft: bool = False) -> Result:
    counts, zoom = np.array(params.counts, dtype=float), window_of(params.zoom)
    update = Update(Dirichlet(np.resize(params.alpha, len(counts))), counts)
    cumulative = update.posterior.predictive_pmf(params.n_new).cumsum(axis=1)
    low, high = ((cumulative < share).sum(axis=1) for share in (0.05, 0.95))
    view: Curves | Triangles | Intervals
    if len(counts) == 2:
        view = Curves(update, zoom)
    elif len(counts) == 3:
        view = Triangles(update, zoom, draft)
    else:
        view = Intervals(update)
    return Result(params, update, float(update.prior.log_evidence(counts)), (low, high), view)


def numbers(result: Result) -> dict[str, Any]:
    posterior, estimates = result.update.posterior, result.update.estimates
    return {
        **dict.fromkeys(["kl_from_prior"] * (posterior.n_bins > 3)),  # then the main headline
        "log_evidence": result.log_evidence,
        "mean": posterior.mean,
        "mode": estimates["mode"],
        "maximum_likelihood": estimates["max. likelihood"],
        "central_95_percent_interval": np.column_stack(posterior.interval(0.95)),
        "entropy": posterior.entropy(),
        "kl_from_prior": posterior.kl_divergence(result.update.prior),
        "predicted_counts": result.params.n_new * posterior.mean,
        "predicted_90_percent_range": np.column_stack(result.predicted_range),
        "posterior_alpha": posterior.alpha,
    }


def draw(result: Result, theme: Theme = LIGHT) -> dict[str, Figure]:
    n_new, beliefs = result.params.n_new, result.view.draw(theme)
    return {
        **{name: beliefs[name] for name in ("posterior", "close-up") if name in beliefs},
        **beliefs,
        "counts": counts_figure(result.update.counts, theme),
        "predictive": predictive_figure(
            n_new * result.update.posterior.mean, *result.predicted_range, n_new, theme
        ),
    }


def stage(result: Result) -> Stage:
    params, update = result.params, result.update
    is_pictured_whole = len(params.counts) <= 3
    if is_pictured_whole:
        main = Headline("Posterior mean", _shares_text(update.posterior.mean))
    else:
        learned = update.posterior.kl_divergence(update.prior)
        main = Headline("Learned: KL from the prior", f"{number(learned)} nats")
    return Stage(
        _grid(result),
        [main, Headline("Evidence p(c)", from_log(result.log_evidence))],
        handles(params, update),
        sliders(params, update),
        buttons(params),
        notes=[update.why_no_mode] if update.why_no_mode else [],
        hovers=result.view.hovers(),
        zooms={"posterior": "zoom"} if is_pictured_whole else {},
    )


def _shares_text(shares: Floats) -> str:
    decimals = 2 + int(shares.min() < 0.005) + int(shares.min() < 0.0005)
    return ", ".join(fixed(share, decimals) for share in shares)


def _grid(result: Result) -> Grid:
    has_close_up = result.view.has_close_up
    if len(result.update.counts) > 3:
        upper = "close-up" if has_close_up else "prior"
        return Grid([f"posterior {upper}", "counts predictive"], [2.4, 1], [1.35, 1])
    large, small = (
        ("close-up", "posterior") if result.update.is_sharp else ("posterior", "close-up")
    )
    left = ["prior prior"] * 3 + ["likelihood likelihood"] * 3
    if has_close_up:
        left = ["prior likelihood"] * 2 + [f"{small} {small}"] * 4
    right = ["counts"] * 3 + ["predictive"] * 3
    areas = [f"{first} {large} {last}" for first, last in zip(left, right, strict=True)]
    return Grid(areas, [0.56, 0.56, 2.05, 1], [1] * 6)
