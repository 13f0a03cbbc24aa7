"""The Dirichlet lesson's sliders, handles and buttons, which change the counts or the prior."""

from collections.abc import Callable, Sequence

import numpy as np

from chanviz.engine.controls.stage import Button, Handle, Slider
from chanviz.engine.controls.vectors import shared_out, significant, with_entry
from chanviz.engine.params import Changes
from chanviz.figures.bars import counts_top
from chanviz.figures.text import indexed, short_names
from chanviz.figures.theme import bin_colours
from chanviz.lessons.dirichlet.params import Params
from chanviz.lessons.shared.belief import Update
from chanviz.lessons.shared.histograms import LEAST_ALPHA, MOST_ALPHA, CountControls
from chanviz.maths.arrays import Floats

SetCounts = Callable[[list[int]], Changes]


def sliders(params: Params, update: Update, set_counts: SetCounts) -> list[Slider]:
    mean_alpha = update.prior.total_concentration / len(params.counts)
    counts = CountControls(update.counts, _source(params), set_counts)

    def scale_alpha(alpha: float) -> Changes:
        scaled = shared_out(params.alpha, alpha * len(params.alpha), held={})
        return {"alpha": np.clip(scaled, LEAST_ALPHA, MOST_ALPHA).tolist()}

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
        counts.total_slider("total", "Observations M"),
    ]


def handles(update: Update, set_counts: SetCounts) -> list[Handle]:
    counts = CountControls(update.counts, update.posterior.mean, set_counts, names=update.names)
    top = counts_top(update.counts)
    bars = [
        counts.bar(n - 1, name=f"count-{n}", x=n, top=top, colour=colour)
        for n, colour in enumerate(bin_colours(len(update.counts)), start=1)
    ]
    if len(bars) > 3:
        return bars
    return [counts.ring("counts", "The observed proportions", "posterior"), *bars]


def buttons(params: Params, names: Sequence[str], set_counts: SetCounts) -> list[Button]:
    n_bins = len(params.counts)
    short = short_names(names, 18 if 3 < n_bins <= 5 else 12)
    short = short or [indexed("c", index) for index in range(n_bins)]

    def add_to(index: int) -> Changes:
        return set_counts(with_entry(params.counts, index, params.counts[index] + 1))

    def add_random() -> Changes:
        rng = np.random.default_rng([params.seed, sum(params.counts)])
        return add_to(int(rng.choice(n_bins, p=_source(params))))

    def adder(index: int, colour: str) -> Button:
        return Button(
            name=f"add-{index + 1}",
            label=f"{short[index]} + 1",
            description=f"Add an observation to {names[index] if names else f'bin {index + 1}'}",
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
            move=lambda: set_counts([0] * n_bins),
        ),
    ]


def _source(params: Params) -> Floats:
    weights = np.array(params.source) if params.source else np.add(params.counts, params.alpha)
    return weights / weights.sum()
