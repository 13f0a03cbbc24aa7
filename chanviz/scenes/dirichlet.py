"""Prior x likelihood = posterior, for the bin probabilities of a histogram."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field, ValidationInfo, field_validator

from chanviz.figures.bars import counts_figure, counts_top, predictive_figure
from chanviz.figures.marks import Figure
from chanviz.figures.text import fixed, from_log, indexed, number
from chanviz.figures.theme import LIGHT, Theme, bin_colours
from chanviz.maths import simplex
from chanviz.maths.arrays import Floats
from chanviz.maths.dirichlet import Dirichlet
from chanviz.scenes.belief import Update
from chanviz.scenes.belief_marginals import Curves, Intervals
from chanviz.scenes.belief_triangles import Triangles
from chanviz.scenes.params import CONFIG, Changes, Commas, Proportions, Seed, Whole, Zoom, window_of
from chanviz.scenes.stage import Button, Grid, Handle, Headline, Slider, Stage

MOST_BINS = 20
MOST_COUNT = 10**9
LEAST_ALPHA, MOST_ALPHA = 0.001, 1000


class Params(BaseModel):
    model_config = CONFIG

    counts: Annotated[tuple[Annotated[int, Field(ge=0, le=MOST_COUNT), Whole], ...], Commas] = (
        Field(
            (3, 1, 6),
            min_length=2,
            max_length=MOST_BINS,
            title="Counts",
            description="One whole number for each of 2 to 20 bins, with commas between bins.",
        )
    )
    alpha: Annotated[tuple[Annotated[float, Field(ge=LEAST_ALPHA, le=MOST_ALPHA)], ...], Commas] = (
        Field(
            (2.0,),
            min_length=1,
            max_length=MOST_BINS,
            title="α",
            description="One number for all bins, or one for each.",
        )
    )
    n_new: Annotated[int, Field(ge=1, le=500), Whole] = Field(10, title="Observations to predict")
    source: Proportions = Field(
        (),
        max_length=MOST_BINS,
        title="True P for random observations",
        description="One proportion for each bin. Empty means the posterior predictive.",
    )
    seed: Seed = 0
    zoom: Zoom = ()

    @field_validator("alpha", "source")
    @classmethod
    def _one_per_bin(cls, values: tuple[float, ...], info: ValidationInfo) -> tuple[float, ...]:
        n_bins, is_alpha = len(info.data.get("counts", values)), info.field_name == "alpha"
        if len(values) not in (n_bins, int(is_alpha)):
            otherwise = "one number" if is_alpha else "empty"
            raise ValueError(f"{otherwise}, or one number for each of the {n_bins} bins")
        return values


def named_priors(n_bins: int) -> dict[str, float]:
    return {
        "Uniform: α = 1": 1,
        "Jeffreys: α = ½": 0.5,
        "Perks: α = 1/N": round(1 / n_bins, 6),
        "Nearly Haldane: α = 0.001": LEAST_ALPHA,
        "Gentle: α = 2": 2,
        "Firm: α = 20": 20,
    }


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
        "interval_95": np.column_stack(posterior.interval(0.95)),
        "entropy": posterior.entropy(),
        "kl_from_prior": posterior.kl_divergence(result.update.prior),
        "predicted_counts": result.params.n_new * posterior.mean,
        "predicted_range_90": np.column_stack(result.predicted_range),
        "posterior_alpha": posterior.alpha,
    }


def draw(result: Result, theme: Theme = LIGHT) -> dict[str, Figure]:
    n_new = result.params.n_new
    return {
        **result.view.draw(theme),
        "counts": counts_figure(result.update.counts, theme),
        "predictive": predictive_figure(
            n_new * result.update.posterior.mean, *result.predicted_range, n_new, theme
        ),
    }


def stage(result: Result) -> Stage:
    params, counts, n_bins = result.params, result.update.counts, len(result.update.counts)
    total = int(counts.sum())
    mean_alpha = result.update.prior.total_concentration / n_bins

    def scale_alpha(alpha: float) -> Changes:
        scaled = np.clip(np.array(params.alpha) * alpha / mean_alpha, LEAST_ALPHA, MOST_ALPHA)
        return {"alpha": tuple(float(f"{value:.6g}") for value in scaled)}

    def scale_counts(n_trials: float) -> Changes:
        return _counts_at(counts if total else _source(params), int(n_trials))

    alpha_label = "Prior strength α" if len(params.alpha) == 1 else "Prior strength, mean α"
    sliders = [
        Slider(
            "alpha",
            alpha_label,
            float(f"{mean_alpha:.6g}"),
            LEAST_ALPHA,
            MOST_ALPHA,
            scale_alpha,
            is_log=True,
        ),
        Slider("total", "Observations M", total, 1, MOST_COUNT, scale_counts, 1, is_log=True),
    ]
    headlines = [Headline("Evidence p(c)", from_log(result.log_evidence))]
    if n_bins <= 3:
        headlines.insert(
            0,
            Headline(
                "Posterior mean",
                _shares_text(result.update.posterior.mean),
            ),
        )
    else:
        learned = result.update.posterior.kl_divergence(result.update.prior)
        headlines.insert(0, Headline("Learned: KL from the prior", f"{number(learned)} nats"))
    notes = [result.update.why_no_mode] if result.update.why_no_mode else []
    hovers = result.view.hovers()
    zooms = {"posterior": "zoom"} if n_bins <= 3 else {}
    return Stage(
        _grid(result), headlines, _handles(result), sliders, _buttons(params), notes, hovers, zooms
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


def _handles(result: Result) -> list[Handle]:
    counts, n_bins = result.update.counts, len(result.update.counts)
    handles = []
    if n_bins <= 3:
        total = min(int(counts.sum()), MOST_COUNT) or 10
        corners = simplex.TRIANGLE if n_bins == 3 else simplex.INTERVAL
        shares = counts / counts.sum() if counts.any() else result.update.posterior.mean

        def move(x: float, y: float) -> Changes:
            return _counts_at(simplex.moved_to(shares, corners, np.array([x, y])), total)

        x, y = shares @ corners
        label = "The observed proportions"
        handles.append(
            Handle(
                "counts",
                label,
                "posterior",
                x,
                y,
                move,
                kind="point" if n_bins == 3 else "across",
                step=1 / total,
            )
        )
    return handles + [_bar_handle(result.params, index) for index in range(n_bins)]


def _bar_handle(params: Params, index: int) -> Handle:
    top = min(counts_top(np.array(params.counts)), MOST_COUNT)

    def move(_: float, height: float) -> Changes:
        return _with_count(params, index, round(np.clip(height, 0, top)))

    colour, label = bin_colours(len(params.counts))[index], f"The count in bin {index + 1}"
    return Handle(
        f"count-{index + 1}",
        label,
        "counts",
        index + 1,
        params.counts[index],
        move,
        colour,
        "upright",
        1,
    )


def _buttons(params: Params) -> list[Button]:
    n_bins = len(params.counts)

    def add_to(index: int) -> Changes:
        return _with_count(params, index, params.counts[index] + 1)

    def add_random() -> Changes:
        rng = np.random.default_rng([params.seed, sum(params.counts)])
        return add_to(int(rng.choice(n_bins, p=_source(params))))

    def adder(index: int, colour: str) -> Button:
        label, description = f"{indexed('c', index)} + 1", f"Add an observation to bin {index + 1}"
        return Button(f"add-{index + 1}", label, description, lambda: add_to(index), colour)

    at_random = "at random, from " + ("the true P" if params.source else "the posterior predictive")
    return [
        *(adder(index, colour) for index, colour in enumerate(bin_colours(n_bins))),
        Button("observe", "Random + 1", f"Add an observation {at_random}", add_random),
        Button("play", "Play", f"Keep adding observations {at_random}", add_random, repeats=True),
        Button("clear", "Clear", "Forget all observations", lambda: {"counts": (0,) * n_bins}),
    ]


def _source(params: Params) -> Floats:
    weights = np.array(params.source) if params.source else np.add(params.counts, params.alpha)
    return weights / weights.sum()


def _counts_at(shares: Floats, n_trials: int) -> Changes:
    return {"counts": simplex.nearest_counts(shares, n_trials).tolist()}


def _with_count(params: Params, index: int, count: int) -> Changes:
    return {"counts": (*params.counts[:index], count, *params.counts[index + 1 :])}
