"""How large each region is, in the file's own unit if it has one."""

import math
from typing import Any, NamedTuple

import numpy as np

from chanviz.figures.text import number, short_names
from chanviz.lessons.segmentation.model import Model
from chanviz.maths.arrays import Floats, Ints


class Sizes(NamedTuple):
    """`kind` is "area" or "volume"."""

    kind: str
    counts: Ints
    values: Floats
    unit: str


def sizes_of(model: Model) -> Sizes:
    whole = model.subject.whole
    counts = np.rint(model.result.moments[0] * whole.grey.histogram.counts.sum()).astype(int)
    kind, power, element = ("volume", "³", "voxels") if model.cut else ("area", "²", "pixels")
    sides, unit = whole.image.pixel_size, whole.image.unit
    if whole.volume:
        sides, unit = whole.volume.pixel_spacing, whole.volume.unit
    if not (sides and unit):
        return Sizes(kind, counts, counts.astype(float), element)
    return Sizes(kind, counts, counts * math.prod(sides), unit + power)


def size_numbers(model: Model) -> dict[str, Any]:
    sizes = sizes_of(model)
    return {
        "region_pixels": sizes.counts,
        f"region_{sizes.kind}s": sizes.values,
        f"{sizes.kind}_unit": sizes.unit,
    }


def size_note(model: Model) -> str:
    sizes, names = sizes_of(model), short_names(model.names_of(model.result), 24)
    texts = [f"{value:,.0f}" if value >= 1000 else number(value, 4) for value in sizes.values]
    mark = "≈ " if model.result.sites and not model.result.model.rule else ""
    listed = "; ".join(f"{name}: {mark}{text}" for name, text in zip(names, texts, strict=True))
    by = f" ({model.result.title})" if model.rival or model.params.view == "fit" else ""
    return f"{sizes.kind.capitalize()}s in {sizes.unit}{by}. {listed[0].upper()}{listed[1:]}."
