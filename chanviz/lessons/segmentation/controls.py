"""The segmentation lesson's handles, sliders, buttons, brush and notes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from chanviz.engine.controls.sliders import choice, setter
from chanviz.engine.controls.stage import Brush, Button, Handle, Slider
from chanviz.engine.controls.vectors import pushed
from chanviz.engine.params import Changes, rounded
from chanviz.figures.text import number, percent
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.lessons.segmentation.method import Rung
from chanviz.lessons.segmentation.panels import is_brushed
from chanviz.lessons.segmentation.params import BRUSH_RANGE, TAUGHT_BY_STROKES, WITH_GAIN
from chanviz.lessons.segmentation.result import Result
from chanviz.lessons.segmentation.subject import example_strokes
from chanviz.lessons.shared.strokes import brush, stroke_buttons
from chanviz.maths.arrays import OUTSIDE
from chanviz.maths.discrete_gaussians import MOST_CORRECTIONS
from chanviz.maths.segmentation.methods import MOST_STRENGTH

_GAINS = {
    "auto": ("Auto gain", "Keep a gain field only if the data support it"),
    "on": ("On", "Always fit a gain field"),
    "off": ("Off", "Fit no gain field"),
}
_FAMILIES = {"gaussian": "Gaussian", "laplace": "Laplacian"}


def handles_and_sliders(result: Result, shown: Sequence[str]) -> tuple[list[Handle], list[Slider]]:
    params, handles, sliders = result.params, [], []
    if params.view == "fit":
        move, value = setter("n_corrections", round), params.n_corrections
        slider = Slider(
            name="corrections",
            label="Terms of each sign",
            value=value,
            low=0,
            high=MOST_CORRECTIONS,
            move=move,
            step=1,
        )
        return [_probe(result)], [slider]
    if rung := result.using("otsu"):
        for index in range(params.n_regions - 1):
            handle, slider = _threshold(result, rung, index)
            if handle.figure in shown:
                handles.append(handle)
            sliders.append(slider)
    if rung := result.using("potts"):
        strength, move = rung.model.strength, setter("strength", lambda value: (value,))
        sliders.append(
            Slider(
                name="strength",
                label="Potts strength β",
                value=strength,
                low=0,
                high=MOST_STRENGTH,
                move=move,
                step=0.01,
            )
        )
    if is_brushed(result):
        size = Slider(
            name="brush-size",
            label="Brush, %",
            value=params.brush,
            low=BRUSH_RANGE[0],
            high=BRUSH_RANGE[1],
            move=setter("brush"),
            step=0.1,
        )
        sliders.append(size)
    return [*handles, _probe(result)], sliders


def _probe(result: Result) -> Handle:
    canvas, (height, width) = result.subject.canvas, result.subject.shape

    def move(x: float, y: float) -> Changes:
        place = np.clip(result.subject.pixel_at(x, y), 0, [height - 1, width - 1])
        centre = (place + 0.5) / [height, width]
        return {"probe": rounded(centre[::-1], len(str(max(height, width))))}

    x, y = result.probe_place
    return Handle(
        name="probe",
        label="Probe",
        figure="image",
        x=x,
        y=y,
        move=move,
        step=max(1, canvas.height / height),
    )


def _threshold(result: Result, rung: Rung, index: int) -> tuple[Handle, Slider]:
    assert rung.model.rule
    image, grips = result.subject.grey, rung.model.rule.thresholds
    low, high = image.histogram.tops[[0, -1]].tolist()
    step = 1 if image.gap else 10.0 ** np.floor(np.log10((high - low) / 2000))
    decimals = -round(np.log10(step))

    def move(level: float) -> Changes:
        return {"thresholds": pushed(grips, index, level)}

    def drag(x: float, _: float) -> Changes:
        return move(round(float(np.clip(x - image.gap, low, high)), decimals))

    name, label = f"threshold-{index + 1}", f"Threshold {index} | {index + 1}"
    figure = "histogram" if rung is result.rung else "levels"
    x, y = grips[index] + image.gap, result.bars_of(rung).window.at(0, 0.85)[1]
    return (
        Handle(
            name=name, label=label, figure=figure, x=x, y=y, move=drag, kind="across", step=step
        ),
        Slider(
            name=f"level-{index + 1}",
            label=label,
            value=float(grips[index]),
            low=low,
            high=high,
            move=move,
            step=step,
        ),
    )


def has_example(result: Result) -> bool:
    return result.subject.n_true == result.params.n_regions


def example_changes(result: Result) -> Changes:
    return result.with_strokes(result.subject.derived(example_strokes))


def buttons(result: Result, shown: Sequence[str]) -> list[Button]:
    params, found = result.params, []
    if params.view == "fit":
        return []
    if is_brushed(result) or params.view == "probe":
        does = "Paint region" if is_brushed(result) else "Show the posterior of region"
        found += [
            choice("region", k, result.region, str(k), f"{does} {name}", CLASS_COLOURS[k])
            for k, name in enumerate(result.names[: params.n_regions])
        ]
    if is_brushed(result):
        found += stroke_buttons(result.strokes, result.with_strokes)
        if has_example(result):

            def example() -> Changes:
                return {**example_changes(result), **_taught(result)}

            found.append(
                Button(
                    name="example",
                    label="Example",
                    description="Take dabs from the true map",
                    move=example,
                )
            )
    if params.view == "gain" and result.using(*WITH_GAIN):
        found += [choice("gain", key, params.gain, *texts) for key, texts in _GAINS.items()]
    if result.using("mixture", "gain") and not result.subject.is_colour:
        found += [
            choice("family", key, params.family, name, f"Fit a mixture of {name}s")
            for key, name in _FAMILIES.items()
        ]
    if result.using("otsu"):
        does = "Let Otsu’s method set the thresholds"
        found.append(choice("thresholds", (), params.thresholds, "Otsu", does))
    if result.using("potts"):
        does = "Estimate the strength from the image"
        found.append(choice("strength", (), params.strength, "Estimate β", does))
        does = "Allow a slight blur before deciding, or treat the pixels as independent"
        is_on = params.smoothing != (0,)
        found.append(_toggle("smoothing", is_on, (0,) if is_on else (), "Smoothing", does))
    if "map" in shown:
        does = "Draw the regions’ outlines on the image"
        found.append(_toggle("outlines", params.outlines, not params.outlines, "Outlines", does))
    return found


def _toggle(name: str, is_on: bool, other: object, label: str, description: str) -> Button:
    return Button(
        name=name,
        label=f"✓ {label}" if is_on else label,
        description=description,
        move=lambda: {name: other},
    )


def _taught(result: Result) -> Changes:
    """A stroke would teach thresholds and mixtures nothing, so it moves one rung up."""
    return {} if result.using(*TAUGHT_BY_STROKES) else {"method": "strokes"}


def brushes(result: Result) -> list[Brush]:
    if not is_brushed(result):
        return []
    params, region = result.params, result.region
    plain = brush("image", result.subject.canvas, result.strokes, region, params.brush / 100)

    def paint(values: Sequence[float]) -> Changes:
        return {**result.with_strokes(plain.move(values)["strokes"]), **_taught(result)}

    return [replace(plain, label=f"Paint region {region}", move=paint)]


def hover(result: Result, rung: Rung) -> Callable[[float, float], str]:
    def text(x: float, y: float) -> str:
        (row, column), frame = result.subject.pixel_at(x, y), result.frame
        if not (frame.top <= row < frame.bottom and frame.left <= column < frame.right):
            return ""
        if (region := rung.at(row, column).region_map.item()) == OUTSIDE:
            return f"row {row}, column {column}\noutside the mask"
        levels = ", ".join(f"{v:.6g}" for v in result.subject.image.pixels[row, column].flat)
        return f"row {row}, column {column}\nlevel {levels}\nregion {region}"

    return text


def notes(result: Result) -> list[str]:
    found = _image_notes(result)
    return found if result.params.view == "fit" else [*_method_notes(result), *found]


def _verdict_at_probe(result: Result) -> str:
    assert result.subject.truth is not None
    rung, site = result.rung, result.site
    true, decided = result.subject.truth[site], rung.at(*site).region_map.item()
    if OUTSIDE in (true, decided):
        return "The probe is outside the mask."
    truly, found = result.names[rung.pairing.index(true)], result.names[decided]
    return f"At the probe: truly {truly}, decided {found}."


def _listed(regions: Sequence[int]) -> str:
    return f"{'regions' if len(regions) > 1 else 'region'} {', '.join(map(str, regions))}"


def _method_notes(result: Result) -> list[str]:
    params, subject, rung, found = result.params, result.subject, result.rung, []
    if result.is_estimated:
        found.append("Until you let go, the map is a preview and ≈ marks an estimate.")
    if (waiting := result.using("strokes")) and waiting.unpainted:
        found.append(f"Paint {_listed(waiting.unpainted)}. Until then a mixture stands in.")
    elif (taught := result.using(*WITH_GAIN)) and taught.settings.strokes:
        found.append(f"The strokes also teach the {taught.title}.")
    if params.view == "gain" and not rung.model.gain:
        if params.method not in WITH_GAIN:
            found.append("Only the last two methods have a gain field.")
        elif params.gain != "off":
            found.append("These levels support no gain field.")
    if params.view == "errors":
        advice = "To count errors, upload a true map under More, or choose a brain slice."
        found.append(_verdict_at_probe(result) if result.is_scored else advice)
    if result.is_scored and subject.n_true != params.n_regions:
        found.append(f"The true map has {subject.n_true} regions; any without a partner scores 0.")
    if subject.is_colour and result.using("otsu"):
        found.append("Thresholds see only brightness; the other methods see colour.")
    for each in result.rungs:
        if strays := each.model.strays:
            found.append(f"{each.title}: hot or dead pixels left out of the fit: {strays.count:,}.")
        rule = each.model.rule
        if rule and len(set(rule.regions.tolist())) < len(rule.regions):
            found.append("A wide component wins on both sides of a narrow one.")
        if empty := np.flatnonzero(each.moments[0] == 0).tolist():
            found.append(f"{each.title}: no pixel falls in {_listed(empty)}.")
    return list(dict.fromkeys(found))


def _image_notes(result: Result) -> list[str]:
    bars, found = result.bars_of(None), []
    if result.shows_mask:
        n_masked, size = result.subject.n_masked, result.subject.uncropped.n_pixels
        mask = "inverted mask" if result.params.mask and result.params.invert_mask else "mask"
        found.append(
            f"Left out, and hatched: {n_masked:,} of {size:,} pixels ({percent(n_masked / size)}), "
            f"which are outside the {mask} or have no value."
        )
    if result.params.background == "ignore":
        share = result.subject.background_share
        found.append(
            f"Left out as background: {percent(share)}." if share else "No background was found."
        )
    if bars.is_cropped:
        found.append("A few stray levels lie beyond the histogram’s axis.")
    if bars.is_cut:
        found.append(f"The tallest bar, {number(bars.heights.max())} pixels, is cut off.")
    return found
