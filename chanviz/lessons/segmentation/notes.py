"""What the segmentation lesson says beside its pictures, in several views."""

from collections.abc import Sequence

import numpy as np

from chanviz.figures.text import number, percent
from chanviz.files.images.volumes.volume import COLOURS
from chanviz.lessons.segmentation.model import Model
from chanviz.lessons.segmentation.params import WITH_GAIN
from chanviz.maths.reprs import counted


def _listed(regions: Sequence[int], names: Sequence[str]) -> str:
    if any(names):
        return ", ".join(names[region] or f"region {region}" for region in regions)
    return f"{'regions' if len(regions) > 1 else 'region'} {', '.join(map(str, regions))}"


def method_notes(model: Model, own: Sequence[str]) -> list[str]:
    """With the view's `own` notes among them."""
    params, subject, found = model.params, model.subject, []
    if model.is_estimated and model.cut:
        is_by_level = all(each.model.rule for each in model.results if each.sites)
        source = "some of the voxels" if is_by_level else "this slice alone"
        found.append(f"Until you let go, ≈ marks an estimate from {source}.")
    elif model.is_estimated:
        found.append("Until you let go, the map is a preview and ≈ marks an estimate.")
    if (waiting := model.using("strokes")) and waiting.unpainted:
        missing = _listed(waiting.unpainted, model.brush_names)
        found.append(f"Paint {missing}. Until then a mixture stands in.")
    elif model.cut and model.teaching and not model.using(*model.learners):
        found.append("In a volume, strokes teach only the method Texture.")
    elif (taught := model.using(*WITH_GAIN)) and taught.settings.strokes:
        found.append(f"The strokes also teach the {taught.title}.")
    found += own
    if model.is_scored and subject.n_true != params.n_regions:
        regions = counted(subject.n_true, "region")
        found.append(f"The true map has {regions}; any without a partner scores 0.")
    if params.names and len(params.names) != params.n_regions and not model.names_truth:
        names = counted(len(params.names), "name")
        found.append(f"{names} for {params.n_regions} regions: check that each is on its own.")
    if subject.is_colour and model.using("otsu"):
        found.append(
            "Thresholds see only brightness; the other methods see "
            + ("colour." if subject.band_names == COLOURS else "every band.")
        )
    for each in model.results:
        if strays := each.model.strays:
            found.append(f"{each.title}: hot or dead pixels left out of the fit: {strays.count:,}.")
        rule = each.model.rule
        if rule and len(set(rule.regions.tolist())) < len(rule.regions):
            found.append("A wide component wins on both sides of a narrow one.")
        if empty := np.flatnonzero(each.moments[0] == 0).tolist():
            found.append(
                f"{each.title}: no pixel falls in {_listed(empty, model.given_names(each))}."
            )
    return found


def image_notes(model: Model) -> list[str]:
    bars, found = model.bars_of(None), []
    if model.shows_mask:
        n_masked, size = model.subject.n_masked, model.subject.whole.image.mask.size
        elements = "voxels" if model.cut else "pixels"
        mask = "inverted mask" if model.params.mask and model.params.invert_mask else "mask"
        found.append(
            f"Left out, and hatched: {n_masked:,} of {size:,} {elements} "
            f"({percent(n_masked / size)}), which are outside the {mask} or have no value."
        )
    if model.params.background == "ignore":
        share = model.subject.background_share
        found.append(
            f"Left out as background: {percent(share)}." if share else "No background was found."
        )
    if bars.is_cropped:
        found.append("A few stray levels lie beyond the histogram’s axis.")
    if bars.is_cut:
        found.append(f"The tallest bar, {number(bars.heights.max())} pixels, is cut off.")
    return found
