"""The handles on the bayes-rule lesson's figures, and the sliders and buttons along its axis."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from chanviz.engine.controls.stage import Button, Handle, Slider
from chanviz.engine.controls.vectors import pushed, with_entry
from chanviz.engine.params import Changes, updated
from chanviz.figures.text import short_names
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.lessons.bayes_rule.axis import FARTHEST, Axis
from chanviz.lessons.bayes_rule.model import Curves
from chanviz.lessons.bayes_rule.params import SD_LIMITS, Params
from chanviz.maths.arrays import Floats


def level_handle(name: str, slider: Slider, y: float) -> Handle:
    """The twin of a slider that runs along the densities' axis. It rounds what it sets."""
    axis = Axis(slider.low, slider.high)
    return Handle(
        name=name,
        label=slider.label,
        figure="densities",
        x=slider.value,
        y=y,
        move=lambda x, _: slider.move(axis.level(x)),
        colour=slider.colour,
        kind="across",
    )


def _level_slider(
    params: Params, name: str, label: str, value: float, move: Callable[[float], Changes]
) -> Slider:
    low, high = params.axis_in_use
    limits = -FARTHEST, FARTHEST
    return Slider(name=name, label=label, value=value, low=low, high=high, move=move, limits=limits)


def probe_slider(params: Params) -> Slider:
    return _level_slider(params, "probe", "Probe", params.probe_in_use, params.probe_at)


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


def threshold_sliders(params: Params, thresholds: Floats) -> list[Slider]:
    def slider(index: int) -> Slider:
        name, label = "thresholds", "Chosen threshold"
        if len(thresholds) > 1:
            name, label = f"{name}-{index + 1}", f"{label} {index + 1}"

        def move(level: float) -> Changes:
            return {"thresholds": pushed(thresholds, index, level)}

        return _level_slider(params, name, label, float(thresholds[index]), move)

    return [slider(index) for index in range(len(thresholds))]


def threshold_button(params: Params, thresholds: Floats) -> Button:
    """With two classes, your rule may have one threshold or two."""
    if len(thresholds) == 2:
        label, description = "Use one threshold", "Remove the outer threshold"
        new = [float(thresholds[np.abs(thresholds - np.mean(params.means)).argmin()])]
    else:
        label, description = "Add a second threshold", "Enclose the narrower class"
        mirrored = 2 * params.means[np.argmin(params.sds_in_use)] - thresholds[0]
        new = sorted([float(thresholds[0]), params.axis_in_use.level(mirrored)])
    return Button(
        name="second", label=label, description=description, move=lambda: {"thresholds": new}
    )


def _with_probe(params: Params, changes: Changes) -> Changes:
    """The changes, and what keeps the probe where it is."""
    moved = updated(params, changes)
    is_still = moved.probe_in_use == params.probe_in_use
    return changes if is_still else {**changes, **moved.probe_at(params.probe_in_use)}


def density_sliders(params: Params, index: int) -> tuple[Slider, Slider]:
    """For a class's mean and its standard deviation."""
    means, sds = params.means, params.sds_in_use
    name = short_names(params.names_in_use, 20)[index]

    def move_mean(x: float) -> Changes:
        return _with_probe(params, {"means": with_entry(means, index, x)})

    def move_sd(sd: float) -> Changes:
        return _with_probe(params, {"sds": with_entry(sds, index, sd), "variances": ()})

    mean = _level_slider(params, f"means-{index + 1}", f"Mean of {name}", means[index], move_mean)
    mean = replace(mean, colour=CLASS_COLOURS[index])
    low, high = np.clip(params.axis_in_use.sd_range, *SD_LIMITS).tolist()
    sd = replace(mean, name=f"sds-{index + 1}", label=f"Spread of {name}", value=sds[index])
    return mean, replace(sd, low=low, high=high, move=move_sd, limits=SD_LIMITS)


def density_handles(params: Params, index: int, curves: Curves, thresholds: Floats) -> list[Handle]:
    """The peak moves a density, and the point one standard deviation out widens it."""
    (mean, sd), axis = density_sliders(params, index), params.axis_in_use
    side = 1 if mean.value >= np.mean(params.means) else -1
    side = side if axis.left <= mean.value + side * sd.value <= axis.right else -side
    flank = mean.value + side * sd.value

    def on_this_axis(changes: Changes) -> Changes:
        """An axis that followed the classes would slide from under the pointer."""
        is_still = updated(params, changes).axis_in_use == axis
        return changes if is_still else _with_probe(params, {**changes, "axis": axis})

    def move_mean(x: float) -> Changes:
        return on_this_axis({**mean.move(x), "thresholds": thresholds.tolist()})

    def move_sd(x: float, _: float) -> Changes:
        reach = round(abs(x - mean.value), axis.decimals)
        return on_this_axis(sd.move(min(max(reach, sd.low), sd.high)))

    top, lower = np.interp([mean.value, flank], curves.x, curves.heights[:, index])
    peak = level_handle(f"mean-{index + 1}", replace(mean, move=move_mean), top)
    spread = replace(peak, name=f"sd-{index + 1}", label=sd.label, kind="small")
    return [peak, replace(spread, x=flank, y=lower, move=move_sd)]
