"""An image split into regions, by a ladder of methods that each add one idea."""

from typing import Any

import numpy as np

from chanviz.engine.controls.stage import Headline, Stage
from chanviz.engine.data.datasets import Dataset, Kind, resolved
from chanviz.engine.params import window_of
from chanviz.figures.marks import Figure
from chanviz.figures.text import fixed, number, percent
from chanviz.figures.theme import CLASS_COLOURS, LIGHT, Theme
from chanviz.lessons.segmentation import controls
from chanviz.lessons.segmentation.method import Rung, Rungs
from chanviz.lessons.segmentation.panels import CHARTS, figures_of, grid_of
from chanviz.lessons.segmentation.params import Params, Settings, settings_of
from chanviz.lessons.segmentation.result import Result
from chanviz.lessons.segmentation.subject import subject_of
from chanviz.maths.image_sample import brightness
from chanviz.maths.segmentation.methods import dice

DATA_KIND: Kind = "image"

Measure = tuple[str, float | None, Headline]  # its key among the numbers, its value, its headline


def compute(params: Params, data: Dataset | None = None, draft: bool = False) -> Result:
    source = resolved(params.data, data, DATA_KIND)
    subject = source.derived(subject_of, params.background == "ignore")
    # An uploaded mask is shown with all that it leaves out.
    frame = subject.frame_of(window_of(params.zoom) or (subject.canvas if params.mask else None))
    page = subject.image.page
    wanted = [settings_of(params, params.method, subject.is_colour, page)]
    if params.view == "compare":
        settings = settings_of(params, params.rival, subject.is_colour, page)
        if params.rival == params.method:  # it then shows what the controls have changed
            strokes = settings.strokes if params.rival == "strokes" else ""
            settings = Settings(params.rival, params.n_regions, strokes=strokes)
        wanted.append(settings)
    rung, *rivals = source.derived(Rungs).get(subject, wanted, draft)
    rival = rivals[0] if rivals else None
    return Result(params, subject, frame, rung=rung, rival=rival, title=source.title)


def _measures(result: Result) -> list[Measure]:
    view, rung = result.params.view, result.rung
    about = "≈ " if result.is_estimated else ""

    def share(key: str, label: str, value: float, mark: str = about) -> Measure:
        return key, value, Headline(label, mark + percent(value))

    def score(key: str, each: Rung) -> Measure:
        label, mark = f"Dice: {result.title_of(each)}", about if each.sites else ""
        return key, each.mean_dice, Headline(label, f"{mark}{each.mean_dice:.3f}")

    def explained(key: str, each: Rung) -> Measure:
        own = "Luma variance explained" if result.subject.is_colour else "Variance explained"
        label = own if each is rung else "Variance that thresholds explain"
        return share(
            key, label, each.explained, about if each.sites and not each.model.rule else ""
        )

    if view == "fit":
        return [
            share("misfit", "Misfit with corrections", result.misfits[0], ""),
            share("mixture_misfit", "Misfit of the mixture alone", result.misfits[1], ""),
        ]
    if view == "probe":
        doubt = rung.mean_uncertainty(result.frame)
        headline = Headline("Mean uncertainty, nats", about + fixed(doubt, 3))
        return [*_probed(result), ("mean_uncertainty", doubt, headline)]
    found = [
        score("mean_dice", rung) if result.is_scored else explained("variance_explained", rung)
    ]
    if (rival := result.rival) and result.is_scored:
        found.append(score("rival_mean_dice", rival))
    elif rival:
        found = [share("agreement", "Pixels on which the two agree", result.agreement)]
        if cut := result.using("otsu"):
            found.append(explained("rival_" * (cut is not rung) + "variance_explained", cut))
    elif view == "gain":
        ratio = result.gain_range[1] / result.gain_range[0]
        found.append(("gain_ratio", ratio, Headline("Highest gain ÷ lowest", fixed(ratio))))
    elif view == "errors" and result.is_scored:
        n_wrong = rung.confusion.sum() - np.trace(rung.confusion)
        found.append(share("error_rate", "Pixels wrong", n_wrong / max(1, rung.confusion.sum())))
    return found


def _probed(result: Result) -> list[Measure]:
    region, chance, level, texts = result.region, None, None, ("–", "–")
    if probe := result.probe:
        chance, level = float(probe.posterior[region]), float(brightness(probe.level))
        texts = percent(chance), number(level, 4)
    label = f"Posterior of region {region} at the probe"
    return [
        ("probe_posterior", chance, Headline(label, texts[0], CLASS_COLOURS[region])),
        ("probe_level", level, Headline("Its level, as the method sees it", texts[1])),
    ]


def _rung_numbers(rung: Rung) -> dict[str, Any]:
    model, (shares, means, _) = rung.model, rung.moments
    found = {"variance_explained": rung.explained, "region_shares": shares, "region_means": means}
    if rung.subject.truth is not None:
        found |= {"mean_dice": rung.mean_dice, "dice": dice(rung.confusion)}
        found["confusion"] = rung.confusion
    if rule := model.rule:
        found |= {"thresholds": rule.thresholds, "region_between_thresholds": rule.regions}
    if (mixture := model.mixture) and model.n_bands == 1:
        parts = {"weights": mixture.weights, "means": mixture.means, "variances": mixture.variances}
        found["mixture"] = parts
    if model.method == "potts":
        found |= {"strength": model.strength, "smoothing": model.smoothing}
    return found


def numbers(result: Result) -> dict[str, Any]:
    summary = {key: value for key, value, _ in _measures(result)} | _rung_numbers(result.rung)
    summary |= {"shape": result.subject.shape, "preview_step": result.step}
    summary["gain_range"] = result.gain_range
    if result.rival:
        summary |= {"agreement": result.agreement, "rival": _rung_numbers(result.rival)}
    if probe := result.probe:
        summary["probe"] = vars(probe)
    if result.params.view == "fit":
        fit = result.combination
        summary["combination"] = {"weights": fit.weights, "means": fit.means, "sds": fit.sds}
    return summary


def draw(result: Result, theme: Theme = LIGHT) -> dict[str, Figure]:
    return figures_of(result, theme)


def stage(result: Result) -> Stage:
    grid = grid_of(result)
    pictures = [name for name in grid.names if name not in CHARTS]
    hovers = dict.fromkeys(pictures, controls.hover(result, result.rung))
    if result.rival:
        hovers["rival"] = controls.hover(result, result.rival)
    histograms = [name for name in ("histogram", "levels") if name in grid.names]
    return Stage(
        grid=grid,
        headlines=[headline for *_, headline in _measures(result)],
        handles=controls.handles_and_sliders(result, grid.names)[0],
        sliders=controls.handles_and_sliders(result, grid.names)[1],
        buttons=controls.buttons(result, grid.names),
        notes=controls.notes(result),
        hovers=hovers,
        zooms=dict.fromkeys(pictures, "zoom") | dict.fromkeys(histograms, "level_zoom"),
        brushes=controls.brushes(result),
    )
