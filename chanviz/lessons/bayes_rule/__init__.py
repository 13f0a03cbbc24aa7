"""Bayes' rule on one feature, step by step: from priors alone to losses, rejection and the ROC."""

from dataclasses import replace

import numpy as np

from chanviz.engine.controls.stage import Button, Grid, Handle, Headline, Slider, Stage
from chanviz.engine.controls.vectors import pushed
from chanviz.engine.params import Changes
from chanviz.figures.text import number, percent, shortened
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.lessons.bayes_rule.model import (
    LEAST_SD,
    LEFT,
    MOST_SD,
    RIGHT,
    YOURS,
    Params,
    Result,
    compute,
    numbers,
)
from chanviz.lessons.bayes_rule.panels import PANELS, draw
from chanviz.lessons.shared import costs
from chanviz.maths.classifier.operating_curves import area_under

__all__ = ["Params", "Result", "compute", "draw", "numbers", "stage"]


def stage(result: Result) -> Stage:
    params, classifier, names = result.params, result.classifier, result.names
    priors = costs.prior_sliders(classifier.class_priors, names)
    bars = [_prior_handle(slider, index) for index, slider in enumerate(priors)]
    if params.step == "priors":
        return Stage(
            grid=Grid(["priors catch"], [1, 1.3], [1]),
            headlines=_headlines(result),
            handles=bars,
            sliders=priors,
        )

    sliders = priors
    if params.step in ("loss", "roc"):
        sliders = costs.loss_sliders(classifier.loss, names) + priors[: 2 * (len(names) == 2)]
    elif params.step == "reject":
        sliders = [costs.reject_slider(params.reject_cost, classifier.loss), *priors]
    pointers = _threshold_handles(result) if YOURS in result.rules else [_probe_handle(result)]
    shapes = [handle for index in range(len(names)) for handle in _density_handles(result, index)]
    handles = pointers + shapes if YOURS in result.rules else shapes + pointers

    def hover(x: float, _: float) -> str:
        shares = zip(names, classifier.predict_proba([x]), strict=True)
        return "\n".join(
            [
                f"x = {x:.2f}",
                *(f"{shortened(name, 30)}: {percent(share)}" for name, share in shares),
            ]
        )

    lower, side = PANELS[params.step]
    grid = Grid(
        ["densities priors", f"densities {side}", f"{lower or 'densities'} {side}"],
        [2.2, 1],
        [1.1, 0.75, 1.05],
    )
    hovers, zooms = {"densities": hover}, {"densities": "zoom"}
    return Stage(
        grid=grid,
        headlines=_headlines(result),
        handles=handles + bars,
        sliders=sliders,
        buttons=_buttons(result),
        notes=_notes(result),
        hovers=hovers,
        zooms=zooms,
        in_use={"sds": tuple(result.sds.tolist()), "thresholds": ()},
        sweep_sliders=_threshold_sliders(result) if YOURS in result.rules else [],
    )


def _headlines(result: Result) -> list[Headline]:
    step, reached = result.params.step, result.rule.performance
    if step == "loss":
        unaware = result.rules["MAP"].performance
        return [
            Headline("Least risk", number(reached.risk)),
            Headline("Risk of MAP, which ignores losses", number(unaware.risk)),
            Headline("Error at the least risk", costs.rate(reached.error_rate)),
        ]
    if step == "reject":
        return [
            Headline("Error", costs.rate(reached.error_rate)),
            Headline("Rejected", costs.rate(reached.reject_rate)),
            Headline("Risk", number(reached.risk)),
        ]
    errors = [
        Headline(f"Error: {name}", costs.rate(rule.performance.error_rate))
        for name, rule in result.rules.items()
    ]
    if step == "roc" and result.params.loss:  # the Bayes rule then has the least risk, not error
        errors = [
            Headline(f"Risk: {name}", number(rule.performance.risk))
            for name, rule in result.rules.items()
        ]
    if step == "roc":
        return [
            Headline("Area under the ROC curve", f"{area_under(result.trade_offs['best']):.3f}"),
            *errors,
        ]
    if step == "decision":
        return [*errors, Headline("Avoidable", costs.rate(result.avoidable_error))]
    return errors


def _buttons(result: Result) -> list[Button]:
    """With two classes, your rule may have one threshold or two."""
    if YOURS not in result.rules or len(result.names) > 2:
        return []
    own, means = result.own.thresholds, result.params.means
    if len(own) == 2:
        kept = [float(own[np.abs(own - np.mean(means)).argmin()])]
        return [
            Button(
                name="second",
                label="Use one threshold",
                description="Remove the outer threshold",
                move=lambda: {"thresholds": kept},
            )
        ]
    both = sorted([float(own[0]), _level(2 * means[result.sds.argmin()] - own[0])])
    return [
        Button(
            name="second",
            label="Add a second threshold",
            description="Enclose the narrower class",
            move=lambda: {"thresholds": both},
        )
    ]


def _notes(result: Result) -> list[str]:
    name, thresholds = [*result.rules][-1], result.rule.thresholds
    is_seen = (result.window.left <= thresholds) & (thresholds <= result.window.right)
    seen, unseen = (", ".join(map(number, thresholds[kept])) for kept in (is_seen, ~is_seen))
    notes = [f"Thresholds, {name}: {seen or ('none in view' if unseen else 'none')}."]
    if unseen:
        notes[0] += f" Out of view: {unseen}."
    if result.params.step == "loss" and not result.params.loss:
        notes.append("These losses are an example. Set your own, and the later steps use them too.")
    return notes


def _level(x: float) -> float:
    return round(min(max(x, LEFT), RIGHT), 2)


def _prior_handle(slider: Slider, index: int) -> Handle:
    def move(_: float, height: float) -> Changes:
        return slider.move(round(min(max(height, 0), 1), 3))

    name = f"prior-{index + 1}"
    return Handle(
        name=name,
        label=slider.label,
        figure="priors",
        x=index,
        y=slider.value,
        move=move,
        colour=slider.colour,
        kind="upright",
    )


def _probe_handle(result: Result) -> Handle:
    x, y = result.params.probe, 0.85 * result.window.top
    return Handle(
        name="probe",
        label="The probe",
        figure="densities",
        x=x,
        y=y,
        move=lambda x, _: {"probe": _level(x)},
        kind="across",
    )


def _threshold_handles(result: Result) -> list[Handle]:
    thresholds, y = result.own.thresholds, 0.85 * result.window.top

    def handle(index: int) -> Handle:
        def move(x: float, _: float) -> Changes:
            return {"thresholds": pushed(thresholds, index, _level(x))}

        name, label = f"threshold-{index + 1}", f"Your threshold {index + 1}"
        return Handle(
            name=name,
            label=label,
            figure="densities",
            x=thresholds[index],
            y=y,
            move=move,
            kind="across",
        )

    return [handle(index) for index in range(len(thresholds))]


def _threshold_sliders(result: Result) -> list[Slider]:
    thresholds = result.own.thresholds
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


def _density_handles(result: Result, index: int) -> list[Handle]:
    """The peak moves a density, and the point one standard deviation out widens it."""
    means, sds, name = result.params.means, result.sds.tolist(), result.names[index]
    side = 1 if means[index] >= np.mean(means) else -1
    side = side if LEFT <= means[index] + side * sds[index] <= RIGHT else -side

    def move_mean(x: float, _: float) -> Changes:
        return {
            "means": [*means[:index], _level(x), *means[index + 1 :]],
            "thresholds": result.own.thresholds.tolist(),
        }

    def move_sd(x: float, _: float) -> Changes:
        sd = round(min(max(abs(x - means[index]), LEAST_SD), MOST_SD), 2)
        return {"sds": [*sds[:index], sd, *sds[index + 1 :]]}

    peak, flank = means[index], means[index] + side * sds[index]
    top, lower = np.interp([peak, flank], result.x, result.heights[:, index])
    mean = Handle(
        name=f"mean-{index + 1}",
        label=f"The mean of {name}",
        figure="densities",
        x=peak,
        y=top,
        move=move_mean,
        colour=CLASS_COLOURS[index],
        kind="across",
    )
    spread = replace(
        mean,
        name=f"sd-{index + 1}",
        label=f"The spread of {name}",
        x=flank,
        y=lower,
        move=move_sd,
        kind="small",
    )
    return [mean, spread]
