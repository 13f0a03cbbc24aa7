"""Channel smoothing of an image and of a signal, and the intrinsic dimension of patches."""

from typing import Any

from chanviz.engine.controls.stage import Stage
from chanviz.engine.data.datasets import Dataset, Kind, resolved
from chanviz.figures.marks import Figure
from chanviz.figures.theme import LIGHT, Theme
from chanviz.lessons.smoothing.dimension import Patches
from chanviz.lessons.smoothing.filters import FilteredImage, FilteredSignal
from chanviz.lessons.smoothing.params import Params
from chanviz.lessons.smoothing.subject import image_subject, signal_subject

DATA_KIND: Kind = "image"

Result = FilteredImage | FilteredSignal | Patches


def uses_data(params: Params) -> bool:
    return params.view != "signal"


def compute(params: Params, data: Dataset | None = None, draft: bool = False) -> Result:
    """A draft of the image view tries fewer settings, but scores its pictures in full."""
    if not uses_data(params):
        return FilteredSignal(params, signal_subject())
    subject = resolved(params.data, data, DATA_KIND).derived(image_subject)
    if params.view == "image":
        return FilteredImage(params, subject, draft)
    return Patches(params, subject)


def numbers(result: Result) -> dict[str, Any]:
    return result.numbers()


def draw(result: Result, theme: Theme = LIGHT) -> dict[str, Figure]:
    return result.draw(theme)


def stage(result: Result) -> Stage:
    return result.stage()
