"""The rings that place EM's start, and the sliders and buttons that move through its run."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Button, Handle, Slider
from chanviz.engine.params import Changes, rounded
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.lessons.mixtures.params import MOST_STEPS, Params
from chanviz.lessons.mixtures.points import Points
from chanviz.lessons.mixtures.runs import Run, placed_means
from chanviz.maths.arrays import Floats


def _go_to(run: Run, step: float) -> Changes:
    """The last step stands for the end, wherever another start may put it."""
    return {"step": MOST_STEPS if step >= run.n_steps else max(round(step), 0)}


def sliders(params: Params, run: Run, step: int) -> list[Slider]:
    steps = parameter_slider(
        params,
        "step",
        label=f"Steps of improvement, of {run.n_steps}",
        value=step,
        high=run.n_steps,
        move=partial(_go_to, run),
        speed=max(3, run.n_steps / 10),
    )
    return [steps, parameter_slider(params, "width", is_log=True, panel="climb")]


def buttons(run: Run, step: int) -> list[Button]:
    return [
        Button(name=name, label=label, description=does, move=partial(_go_to, run, target))
        for name, label, does, target in (
            ("first", "Start", "Go to the start", 0),
            ("back", "− 1", "Go one step back", step - 1),
            ("forward", "+ 1", "Improve the groups once: an E-step and an M-step", step + 1),
            ("last", "End", "Go to the last step", run.n_steps),
        )
    ]


def start_handles(
    params: Params, points: Points, places: Floats, names: Sequence[str]
) -> list[Handle]:
    """`places` [K, 2] are in the figure. On the line, a start keeps its y in the plane."""
    n_features = len(points.low)
    means = places[:, :n_features]
    if params.means:
        unseen = placed_means(params)[:, n_features:]
        means = np.hstack([means, np.resize(unseen, (len(means), unseen.shape[1]))])

    def move(index: int, x: float, y: float) -> Changes:
        moved, place = means.copy(), np.clip([x, y][:n_features], points.low, points.high)
        moved[index, :n_features] = rounded(place, points.decimals)
        return {"means": moved.ravel().tolist(), "n_placed": len(moved)}

    return [
        Handle(
            name=f"start-{index + 1}",
            label=f"The start of {names[index]}",
            figure="fit",
            x=x,
            y=y,
            move=partial(move, index),
            colour=CLASS_COLOURS[index],
            kind="across" if n_features == 1 else "point",
        )
        for index, (x, y) in enumerate(places)
    ]
