"""The Dirichlet lesson's sliders, handles and buttons, which change the counts or the prior."""

import numpy as np

from chanviz.engine.controls.stage import Button, Handle, Slider
from chanviz.engine.controls.vectors import shared_out, significant
from chanviz.engine.params import Changes
from chanviz.figures.bars import counts_top
from chanviz.figures.text import indexed
from chanviz.figures.theme import bin_colours
from chanviz.lessons.dirichlet.params import Params
from chanviz.lessons.shared.belief import Update
from chanviz.lessons.shared.histograms import LEAST_ALPHA, MOST_ALPHA, MOST_COUNT
from chanviz.maths import simplex
from chanviz.maths.arrays import Floats


def sliders(params: Params, update: Update) -> list[Slider]:
    total, mean_alpha = sum(params.counts), update.prior.total_concentration / len(params.counts)

    def scale_alpha(alpha: float) -> Changes:
        scaled = shared_out(params.alpha, alpha * len(params.alpha), held={})
        return {"alpha": np.clip(scaled, LEAST_ALPHA, MOST_ALPHA).tolist()}

    def scale_counts(n_trials: float) -> Changes:
        return _counts_at(update.counts if total else _source(params), round(n_trials))

    return [
        Slider(
            name="alpha",
            label="Prior strength α" if len(params.alpha) == 1 else "Prior strength, mean α",
            value=significant(mean_alpha),
            low=LEAST_ALPHA,
            high=MOST_ALPHA,
            move=scale_alpha,
            is_log=True,
        ),
        Slider(
            name="total",
            label="Observations M",
            value=total,
            low=1,
            high=MOST_COUNT,
            move=scale_counts,
            step=1,
            is_log=True,
        ),
    ]


def handles(params: Params, update: Update) -> list[Handle]:
    bars = [_bar_handle(params, index) for index in range(len(params.counts))]
    return [_ring(update), *bars] if len(bars) <= 3 else bars


def _ring(update: Update) -> Handle:
    counts, is_triangle = update.counts, len(update.counts) == 3
    total = min(int(counts.sum()), MOST_COUNT) or 10
    corners = simplex.TRIANGLE if is_triangle else simplex.INTERVAL
    shares = counts / counts.sum() if counts.any() else update.posterior.mean

    def move(x: float, y: float) -> Changes:
        return _counts_at(simplex.moved_to(shares, corners, np.array([x, y])), total)

    x, y = shares @ corners
    return Handle(
        name="counts",
        label="The observed proportions",
        figure="posterior",
        x=x,
        y=y,
        move=move,
        kind="point" if is_triangle else "across",
        step=1 / total,
    )


def _bar_handle(params: Params, index: int) -> Handle:
    top = min(counts_top(np.array(params.counts)), MOST_COUNT)

    def move(_: float, height: float) -> Changes:
        return _with_count(params, index, round(np.clip(height, 0, top)))

    return Handle(
        name=f"count-{index + 1}",
        label=f"The count in bin {index + 1}",
        figure="counts",
        x=index + 1,
        y=params.counts[index],
        move=move,
        colour=bin_colours(len(params.counts))[index],
        kind="upright",
        step=1,
    )


def buttons(params: Params) -> list[Button]:
    n_bins = len(params.counts)

    def add_to(index: int) -> Changes:
        return _with_count(params, index, params.counts[index] + 1)

    def add_random() -> Changes:
        rng = np.random.default_rng([params.seed, sum(params.counts)])
        return add_to(int(rng.choice(n_bins, p=_source(params))))

    def adder(index: int, colour: str) -> Button:
        return Button(
            name=f"add-{index + 1}",
            label=f"{indexed('c', index)} + 1",
            description=f"Add an observation to bin {index + 1}",
            move=lambda: add_to(index),
            colour=colour,
        )

    at_random = "at random, from " + ("the true P" if params.source else "the posterior predictive")
    return [
        *(adder(index, colour) for index, colour in enumerate(bin_colours(n_bins))),
        Button(
            name="observe",
            label="Random + 1",
            description=f"Add an observation {at_random}",
            move=add_random,
        ),
        Button(
            name="play",
            label="Play",
            description=f"Keep adding observations {at_random}",
            move=add_random,
            repeats=True,
        ),
        Button(
            name="clear",
            label="Clear",
            description="Forget all observations",
            move=lambda: {"counts": (0,) * n_bins},
        ),
    ]


def _source(params: Params) -> Floats:
    weights = np.array(params.source) if params.source else np.add(params.counts, params.alpha)
    return weights / weights.sum()


def _counts_at(shares: Floats, n_trials: int) -> Changes:
    return {"counts": simplex.nearest_counts(shares, n_trials).tolist()}


def _with_count(params: Params, index: int, count: int) -> Changes:
    return {"counts": (*params.counts[:index], count, *params.counts[index + 1 :])}
