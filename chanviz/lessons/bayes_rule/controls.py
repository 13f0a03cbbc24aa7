"""The handles on the bayes-rule lesson's figures, and the controls of your own thresholds."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from chanviz.engine.controls.stage import Button, Handle, Slider
from chanviz.engine.controls.vectors import pushed, with_entry
from chanviz.engine.params import Changes
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.lessons.bayes_rule.model import Curves
from chanviz.lessons.bayes_rule.params import LEAST_SD, LEFT, MOST_SD, RIGHT, Params
from chanviz.maths.arrays import Floats


def _level(x: float) -> float:
    return round(min(max(x, LEFT), RIGHT), 2)


def level_handle(
    name: str, label: str, *, x: float, y: float, move: Callable[[float], Changes]
) -> Handle:
    """It moves along the axis of the densities, and `move` receives a rounded level."""
    return Handle(
        name=name,
        label=label,
        figure="densities",
        x=x,
        y=y,
        move=lambda x, _: move(_level(x)),
        kind="across",
    )


def prior_handles(sliders: Sequence[Slider]) -> list[Handle]:
    def handle(index: int, slider: Slider) -> Handle:
        return Handle(
            name=f"prior-{index + 1}",
            label=slider.label,
            figure="priors",
            x=index,
            y=slider.value,
            move=lambda _, height: slider.move(round(min(max(height, 0), 1), 3)),
            colour=slider.colour,
            kind="upright",
        )

    return [handle(index, slider) for index, slider in enumerate(sliders)]


def threshold_sliders(thresholds: Floats) -> list[Slider]:
    is_alone = len(thresholds) == 1

    def slider(index: int) -> Slider:
        return Slider(
            name="thresholds" if is_alone else f"thresholds-{index + 1}",
            label="Your threshold" if is_alone else f"Your threshold {index + 1}",
            value=float(thresholds[index]),
            low=LEFT,
            high=RIGHT,
            move=lambda level: {"thresholds": pushed(thresholds, index, level)},
        )

    return [slider(index) for index in range(len(thresholds))]


def threshold_button(params: Params, thresholds: Floats) -> Button:
    """With two classes, your rule may have one threshold or two."""
    if len(thresholds) == 2:
        label, description = "Use one threshold", "Remove the outer threshold"
        new = [float(thresholds[np.abs(thresholds - np.mean(params.means)).argmin()])]
    else:
        label, description = "Add a second threshold", "Enclose the narrower class"
        mirrored = 2 * params.means[np.argmin(params.sds_in_use)] - thresholds[0]
        new = sorted([float(thresholds[0]), _level(mirrored)])
    return Button(
        name="second", label=label, description=description, move=lambda: {"thresholds": new}
    )


def density_handles(params: Params, index: int, curves: Curves, thresholds: Floats) -> list[Handle]:
    """The peak moves a density, and the point one standard deviation out widens it."""
    means, sds, name = params.means, params.sds_in_use, params.names[index]
    peak = means[index]
    side = 1 if peak >= np.mean(means) else -1
    side = side if LEFT <= peak + side * sds[index] <= RIGHT else -side
    flank = peak + side * sds[index]

    def move_mean(x: float) -> Changes:
        return {"means": with_entry(means, index, x), "thresholds": thresholds.tolist()}

    def move_sd(x: float, _: float) -> Changes:
        sd = round(min(max(abs(x - peak), LEAST_SD), MOST_SD), 2)
        return {"sds": with_entry(sds, index, sd)}

    top, lower = np.interp([peak, flank], curves.x, curves.heights[:, index])
    mean = level_handle(f"mean-{index + 1}", f"The mean of {name}", x=peak, y=top, move=move_mean)
    mean = replace(mean, colour=CLASS_COLOURS[index])
    spread = replace(mean, name=f"sd-{index + 1}", label=f"The spread of {name}", kind="small")
    return [mean, replace(spread, x=flank, y=lower, move=move_sd)]
