"""An image split into regions by its grey levels."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, ValidationInfo, field_validator

from chanviz.figures import regions as figures
from chanviz.figures.marks import Figure, points
from chanviz.figures.raster import raster
from chanviz.figures.text import number, percent
from chanviz.figures.theme import CLASS_COLOURS, LIGHT, Theme
from chanviz.files import region_map_png
from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.bayes import confusion_counts
from chanviz.maths.densities import Gaussian
from chanviz.maths.segmentation import (
    OUTSIDE,
    LevelRule,
    Method,
    RegionMap,
    dice,
    threshold_rule,
    variance_floor,
)
from chanviz.scenes.data import IMAGES, Dataset, Kind, names_data, resolved
from chanviz.scenes.grey_image import (
    Bars,
    GreyImage,
    Preview,
    bars_of,
    grey_image,
    preview_of,
    rule_of,
)
from chanviz.scenes.params import CONFIG, Changes, Commas, Coordinate, Zoom, window_of
from chanviz.scenes.stage import Grid, Handle, Headline, Slider, Stage, pushed

DATA_KIND: Kind = "image"
TISSUES = ("fluid", "grey matter", "white matter")  # of the samples that have a true map

_PICTURES = ("image", "map", "overlay", "truth")
_BELL_AT = np.linspace(-4.5, 4.5, 73)
_BELL = np.exp(Gaussian(0, 1).logpdf(_BELL_AT[:, None]))


class Params(BaseModel):
    model_config = CONFIG

    data: Annotated[str, Field(max_length=40), names_data(IMAGES)] = "brain"
    n_regions: int = Field(3, ge=2, le=len(CLASS_COLOURS), title="Regions")
    method: Method = Field("mixture", title="Method")
    thresholds: Annotated[
        tuple[Coordinate, ...], Field(max_length=len(CLASS_COLOURS) - 1), Commas
    ] = ()
    opacity: float = Field(0.4, ge=0, le=1)
    zoom: Zoom = ()
    level_zoom: Zoom = ()

    @field_validator("thresholds")
    @classmethod
    def _between_regions(cls, values: tuple[float, ...], info: ValidationInfo) -> tuple[float, ...]:
        n_needed = info.data.get("n_regions", len(values) + 1) - 1
        if values and (len(values) != n_needed or list(values) != sorted(values)):
            raise ValueError(
                f"empty, or {n_needed} levels in rising order, one fewer than n_regions"
            )
        return values


@dataclass(frozen=True, eq=False)
class Result:
    params: Params
    is_draft: bool
    image: GreyImage
    preview: Preview
    bars: Bars
    rule: LevelRule
    preview_map: RegionMap
    shares: Floats  # of the pixels, per region
    means: Floats
    explained: float  # the share of the variance that lies between regions
    curves: list[Floats]
    grips: Floats  # the n_regions - 1 thresholds that can be dragged
    confusion: Ints | None


def compute(params: Params, data: Dataset | None = None, draft: bool = False) -> Result:
    source, n_regions = resolved(params.data, data, DATA_KIND), params.n_regions
    image = source.derived(grey_image)
    histogram = image.histogram
    if params.thresholds:
        rule = threshold_rule(params.thresholds)
    else:
        rule = source.derived(rule_of, n_regions, params.method)
    shares, means, variances = histogram.moments(rule.apply(histogram.tops), n_regions)
    within = np.nansum(shares * variances)
    between = np.nansum(shares * (means - np.nansum(shares * means)) ** 2)

    preview = source.derived(preview_of, window_of(params.zoom), 360 if draft else 900)
    bars = source.derived(bars_of, window_of(params.level_zoom))
    bells = shares, means, np.maximum(variances, variance_floor(histogram))
    if mixture := rule.mixture:
        bells = mixture.weights, mixture.means, mixture.variances
    confusion = None
    if source.true_map is not None and n_regions == len(TISSUES):
        inside = source.true_map != OUTSIDE
        confusion = confusion_counts(
            source.true_map[inside], rule.apply(image.grey[inside]), n_regions
        )
    return Result(
        params=params,
        is_draft=draft,
        image=image,
        preview=preview,
        bars=bars,
        rule=rule,
        preview_map=rule.apply(preview.grey, preview.mask),
        shares=shares,
        means=means,
        explained=float(between / (between + within)),
        curves=[_curve(*bell, bars) for bell in zip(*bells, strict=True)],
        grips=_grips(rule, n_regions, image),
        confusion=confusion,
    )


def _curve(weight: float, mean: float, variance: float, bars: Bars) -> Floats:
    """A component as pixels per bar; an empty region has no curve."""
    if not weight:
        return np.zeros((0, 2))
    levels = mean + np.sqrt(variance) * _BELL_AT
    return points(levels, bars.pixels_per_density * weight / np.sqrt(variance) * _BELL)


def _grips(rule: LevelRule, n_regions: int, image: GreyImage) -> Floats:
    """The thresholds that come closest to `rule` if a mixture's regions are not in one run each."""
    if np.array_equal(rule.regions, np.arange(n_regions)):
        return rule.thresholds
    histogram = image.histogram
    regions = rule.apply(histogram.tops)
    surplus = [
        np.cumsum(np.where(regions <= k, 1, -1) * histogram.counts) for k in range(n_regions - 1)
    ]
    return np.sort(histogram.tops[np.argmax(surplus, axis=1)])


def numbers(result: Result) -> dict[str, Any]:
    summary = {
        "shape": result.image.grey.shape,
        "thresholds": result.rule.thresholds,
        "region_between_thresholds": result.rule.regions,
        "region_shares": result.shares,
        "region_means": result.means,
        "variance_explained": result.explained,
    }
    if mixture := result.rule.mixture:
        summary["mixture"] = {
            "weights": mixture.weights,
            "means": mixture.means,
            "variances": mixture.variances,
        }
    if result.confusion is not None:
        summary |= {"confusion": result.confusion, "dice": dice(result.confusion)}
    return summary


def map_png(result: Result) -> bytes:
    """The region map at the image's full resolution."""
    region_map = result.rule.apply(result.image.grey, result.image.mask)
    return region_map_png(region_map, CLASS_COLOURS[: result.params.n_regions])


def region_names(result: Result) -> list[str]:
    is_brain = result.confusion is not None
    return [f"{k} {TISSUES[k]}" if is_brain else str(k) for k in range(result.params.n_regions)]


def draw(result: Result, theme: Theme = LIGHT) -> dict[str, Figure]:
    preview, bars, rule = result.preview, result.bars, result.rule
    grey = raster(preview.source, preview.extent)
    painted = figures.map_source(result.preview_map, result.is_draft)
    pictures = {
        "image": ("Image", [grey]),
        "map": ("Region map", [raster(painted, preview.extent)]),
        "overlay": ("Overlay", [grey, raster(painted, preview.extent, result.params.opacity)]),
    }
    if preview.true_source:
        pictures["truth"] = ("True map", [raster(preview.true_source, preview.extent)])
    curve_key = "the mixture’s components" if rule.mixture else "a Gaussian for each region"
    histogram = figures.histogram_figure(
        bars.edges,
        bars.heights,
        rule.thresholds,
        result.image.gap,
        rule.regions,
        result.curves,
        curve_key,
        region_names(result),
        bars.window,
        theme,
    )
    return {
        "histogram": histogram,
        **{
            name: figures.picture_figure(title, layers, preview.window, theme)
            for name, (title, layers) in pictures.items()
        },
    }


def stage(result: Result) -> Stage:
    params, image, bars = result.params, result.image, result.bars
    handles, sliders = [], []
    for index in range(params.n_regions - 1):
        handle, slider = _threshold_controls(result, index)
        handles.append(handle)
        sliders.append(slider)
    sliders.append(
        Slider("opacity", "Overlay opacity", params.opacity, 0, 1, lambda v: {"opacity": v}, 0.01)
    )

    headlines = [Headline("Variance explained", percent(result.explained))]
    if result.confusion is not None:
        headlines.insert(
            0,
            Headline("Agreement with the true map (Dice)", f"{dice(result.confusion).mean():.3f}"),
        )
    notes = list(image.notes)
    if bars.is_cropped:
        notes.append("A few stray levels lie beyond the histogram’s axis.")
    if bars.is_cut:
        notes.append(f"The tallest bar, {number(bars.heights.max())} pixels, is cut off.")
    if len(set(result.rule.regions.tolist())) < len(result.rule.regions):
        notes.append("A wide component wins on both sides of a narrow one.")
    if empty := [str(k) for k in np.flatnonzero(result.shares == 0)]:
        notes.append(f"No pixel falls in region {' or '.join(empty)}.")

    def hover(x: float, y: float) -> str:
        height, width = image.grey.shape
        row, column = int(np.floor(height - y)), int(np.floor(x))
        if not (0 <= row < height and 0 <= column < width):
            return ""
        level: NDArray[Any] = image.grey[row, column : column + 1]
        is_inside = image.mask is None or image.mask[row, column]
        region = f"region {result.rule.apply(level)[0]}" if is_inside else "outside the mask"
        return f"row {row}, column {column}\nlevel {level[0]:.6g}\n{region}"

    pictures = _PICTURES[: 4 if result.preview.true_source else 3]
    grid = Grid(
        [" ".join(pictures), " ".join(["histogram"] * len(pictures))],
        [1] * len(pictures),
        [1.25, 1],
    )
    zooms = {**dict.fromkeys(pictures, "zoom"), "histogram": "level_zoom"}
    return Stage(
        grid, headlines, handles, sliders, [], notes, dict.fromkeys(pictures, hover), zooms
    )


def _threshold_controls(result: Result, index: int) -> tuple[Handle, Slider]:
    image, grips = result.image, result.grips
    low, high = image.histogram.tops[[0, -1]].tolist()
    step = 1 if image.gap else 10.0 ** np.floor(np.log10((high - low) / 2000))
    decimals = -round(np.log10(step))

    def move(level: float) -> Changes:
        return {"thresholds": pushed(grips, index, level)}

    def drag(x: float, _: float) -> Changes:
        return move(round(float(np.clip(x - image.gap, low, high)), decimals))

    name, label = f"threshold-{index + 1}", f"Threshold {index} | {index + 1}"
    x, y = grips[index] + image.gap, result.bars.window.at(0, 0.87)[1]
    return (
        Handle(name, label, "histogram", x, y, drag, kind="across", step=step),
        Slider(f"level-{index + 1}", label, round(grips[index], decimals), low, high, move, step),
    )
