"""The segmentation lesson's handles, sliders, buttons, brush and hover."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from chanviz.engine.controls.sliders import choice
from chanviz.engine.controls.stage import Button, Handle, Slider
from chanviz.engine.controls.vectors import pushed
from chanviz.engine.data.references import file_of
from chanviz.engine.names import named
from chanviz.engine.params import Changes, limits_of, rounded
from chanviz.figures.text import short_names
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.lessons.segmentation.model import Model
from chanviz.lessons.segmentation.params import (
    WITH_GAIN,
    WITH_NEIGHBOURS,
    Params,
)
from chanviz.lessons.segmentation.results import MethodResult
from chanviz.lessons.segmentation.subject import example_strokes
from chanviz.lessons.shared.strokes import Painting
from chanviz.maths.arrays import OUTSIDE

_GAINS = {
    "auto": ("Auto gain", "Keep a gain field only if the data support it"),
    "on": ("On", "Always fit a gain field"),
    "off": ("Off", "Fit no gain field"),
}
_FAMILIES = {"gaussian": "Gaussian", "laplace": "Laplacian"}


def probe_handle(model: Model) -> Handle:
    lattice, decimals = model.subject.lattice, len(str(max(model.subject.shape)))
    return lattice.probe_handle(
        "image", model.site, lambda pixel: {"probe": rounded(lattice.shares_of(pixel), decimals)}
    )


def thresholds(model: Model) -> list[tuple[Handle, Slider]]:
    if not (result := model.using("otsu")):
        return []
    return [_threshold(model, result, k) for k in range(model.params.n_regions - 1)]


def _threshold(model: Model, result: MethodResult, index: int) -> tuple[Handle, Slider]:
    assert result.model.rule
    image, levels = model.subject.grey, result.model.rule.thresholds
    low, high = image.histogram.tops[[0, -1]].tolist()
    step = 1 if image.gap else 10.0 ** np.floor(np.log10((high - low) / 2000))
    decimals, legal = -round(np.log10(step)), limits_of(Params, "thresholds")["items"]

    def move(level: float) -> Changes:
        return {"thresholds": pushed(levels, index, level)}

    def drag(x: float, _: float) -> Changes:
        return move(round(float(np.clip(x - image.gap, low, high)), decimals))

    darker, brighter = short_names(model.names_of(result, "{}"), 12)[index : index + 2]
    name, label = f"threshold-{index + 1}", f"Threshold {darker} | {brighter}"
    figure = "histogram" if result is model.result else "levels"
    x, y = levels[index] + image.gap, model.bars_of(result).window.at(0, 0.85)[1]
    return (
        Handle(
            name=name, label=label, figure=figure, x=x, y=y, move=drag, kind="across", step=step
        ),
        Slider(
            name=f"level-{index + 1}",
            label=label,
            value=float(levels[index]),
            low=low,
            high=high,
            move=move,
            step=step,
            limits=(legal["minimum"], legal["maximum"]),
            panel=_panel_of(model, result),
        ),
    )


def _panel_of(model: Model, result: MethodResult) -> str:
    """The rival's controls are shown only with its map."""
    return "" if result is model.result else "rival"


def strength_sliders(model: Model) -> list[Slider]:
    if not (result := model.using(*WITH_NEIGHBOURS)):
        return []
    limits = limits_of(Params, "strength")
    slider = Slider(
        name="strength",
        label=limits["title"],
        value=model.params.strength[0]
        if model.params.strength
        else round(result.model.strength, 2),
        low=limits["items"]["minimum"],
        high=limits["items"]["maximum"],
        move=lambda value: {"strength": (value,)},
        step=0.01,
        panel=_panel_of(model, result),
    )
    return [slider]


def region_buttons(model: Model, does: str, given: Sequence[str]) -> list[Button]:
    """`given` are the viewer's names for the regions."""
    labels = short_names(named(given, [str(k) for k in range(len(given))]), 14)
    spelt = given if any(given) else [f"region {name}" for name in model.names]
    return [
        choice("region", k, model.region, label, f"{does} {spelt[k] or label}", CLASS_COLOURS[k])
        for k, label in enumerate(labels)
    ]


def brush_buttons(model: Model, tools: Painting) -> list[Button]:
    def example() -> Changes:
        return _with_strokes(model, model.subject.derived(example_strokes))

    found = tools.buttons(region_buttons(model, "Paint", model.brush_names))
    if model.subject.n_true == model.params.n_regions:
        does = "Take dabs from the true map"
        found.append(Button(name="example", label="Example", description=does, move=example))
    return found


def gain_buttons(model: Model) -> list[Button]:
    if not model.using(*WITH_GAIN):
        return []
    return [choice("gain", key, model.params.gain, *texts) for key, texts in _GAINS.items()]


def method_buttons(model: Model, shows_map: bool) -> list[Button]:
    params = model.params
    found: list[Button] = []

    def add(result: MethodResult, *buttons: Button) -> None:
        found.extend(replace(button, panel=_panel_of(model, result)) for button in buttons)

    if (result := model.using("mixture", "gain")) and not model.subject.is_colour:
        for key, name in _FAMILIES.items():
            add(result, choice("family", key, params.family, name, f"Fit a mixture of {name}s"))
    if result := model.using("otsu"):
        does = "Let Otsu’s method set the thresholds"
        add(result, choice("thresholds", (), params.thresholds, "Automatic", does))
    if result := model.using("potts"):
        does = "Estimate the strength from the image"
        add(result, choice("strength", (), params.strength, "Estimate β", does))
        does = "Allow a slight blur before deciding, or treat the pixels as independent"
        is_on = params.smoothing != (0,)
        add(result, _toggle("smoothing", is_on, other=(0,) if is_on else (), does=does))
    if shows_map:
        does = limits_of(Params, "outlines")["description"]
        outlines = _toggle("outlines", params.outlines, other=not params.outlines, does=does)
        found.append(replace(outlines, panel="map"))
    return found


def _toggle(name: str, is_on: bool, *, other: object, does: str) -> Button:
    label = f"✓ {name.capitalize()}" if is_on else name.capitalize()
    return Button(name=name, label=label, description=does, move=lambda: {name: other})


def _with_strokes(model: Model, strokes: str) -> Changes:
    """A stroke would teach thresholds and mixtures nothing, so it also changes the method."""
    changes = model.with_strokes(strokes)
    is_idle = strokes and not model.using(*model.learners)
    return {**changes, "method": "texture"} if is_idle else changes


def painting(model: Model) -> Painting:
    params, region = model.params, model.region
    return Painting(
        figure="image",
        image=model.subject.lattice.canvas,
        strokes=model.strokes,
        region=region,
        name=model.brush_names[region] or f"region {region}",
        erases=params.eraser,
        radius=params.brush / 100,
        replaced=partial(_with_strokes, model),
        key=(file_of(params.data), bool(model.cut), model.subject.page),
    )


def hover(model: Model, result: MethodResult) -> Callable[[float, float], str]:
    def text(x: float, y: float) -> str:
        (row, column), frame = model.subject.lattice.pixel_at(x, y), model.frame
        if not (frame.top <= row < frame.bottom and frame.left <= column < frame.right):
            return ""
        if (region := result.region_at(row, column)) == OUTSIDE:
            return f"row {row}, column {column}\noutside the mask"
        levels = ", ".join(f"{v:.6g}" for v in model.subject.image.pixels[row, column].flat)
        return f"row {row}, column {column}\nlevel {levels}\n{model.names_of(result)[region]}"

    return text
