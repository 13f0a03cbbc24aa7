"""How large each region is, in the file's own unit if it has one."""

import math
from typing import Any, NamedTuple

import numpy as np

from chanviz.figures.text import number, short_names
from chanviz.lessons.segmentation.model import Model
from chanviz.lessons.segmentation.results import MethodResult
from chanviz.maths.arrays import Floats, Ints

_KEY_CHARACTERS = 24
_SHORT = {"pixels": "px", "voxels": "vox"}


class Sizes(NamedTuple):
    """`kind` is "area" or "volume"."""

    kind: str
    counts: Ints
    values: Floats
    unit: str


def sizes_of(model: Model, result: MethodResult) -> Sizes:
    whole = model.subject.whole
    counts = np.rint(result.moments[0] * whole.grey.histogram.counts.sum()).astype(int)
    kind, power, element = ("volume", "³", "voxels") if model.cut else ("area", "²", "pixels")
    sides = whole.volume.pixel_spacing if whole.volume else whole.image.pixel_size
    unit = (whole.volume or whole.image).unit
    if not (sides and unit):
        return Sizes(kind, counts, counts.astype(float), element)
    return Sizes(kind, counts, counts * math.prod(sides), unit + power)


def size_numbers(model: Model) -> dict[str, Any]:
    sizes = sizes_of(model, model.result)
    return {
        "region_pixels": sizes.counts,
        f"region_{sizes.kind}s": sizes.values,
        f"{sizes.kind}_unit": sizes.unit,
    }


def _texts(sizes: Sizes, result: MethodResult) -> list[str]:
    mark = "≈" if result.sites and not result.model.rule else ""
    return [mark + (f"{size:,.0f}" if size >= 1000 else number(size, 4)) for size in sizes.values]


def key_with_sizes(model: Model, result: MethodResult) -> list[str]:
    """Each region's name and size, short enough for a map's key."""
    sizes = sizes_of(model, result)
    texts = [f"{text} {_SHORT.get(sizes.unit, sizes.unit)}" for text in _texts(sizes, result)]
    room = max(3, _KEY_CHARACTERS - 1 - max(map(len, texts)))
    names = short_names(model.names_of(result, "{}:"), room)
    return [f"{name} {text}" for name, text in zip(names, texts, strict=True)]


def size_note(model: Model) -> str:
    sizes, names = sizes_of(model, model.result), short_names(model.names_of(model.result), 24)
    texts = _texts(sizes, model.result)
    listed = "; ".join(f"{name}: {text}" for name, text in zip(names, texts, strict=True))
    by = f" ({model.result.title})" if model.rival or model.params.view == "fit" else ""
    return f"{sizes.kind.capitalize()}s in {sizes.unit}{by}. {listed[0].upper()}{listed[1:]}."
