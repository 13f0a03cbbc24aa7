"""Channel smoothing of an image and of a signal, and the intrinsic dimension of patches."""

from chanviz.engine.controls.fields import Toolbar, box, switch, toggle
from chanviz.engine.data.choice import DataChoice
from chanviz.engine.data.datasets import IMAGES, Dataset
from chanviz.engine.lesson import Lesson, Opening, View, Views
from chanviz.lessons.smoothing.dimension import Patches
from chanviz.lessons.smoothing.filters import FilteredImage, FilteredSignal
from chanviz.lessons.smoothing.own_image import OwnImage
from chanviz.lessons.smoothing.params import Params
from chanviz.lessons.smoothing.saving import downloads

VIEWS: Views[Params] = {
    "image": FilteredImage,
    "signal": FilteredSignal,
    "dimension": Patches,
}
_TITLES = {"image": "Image", "signal": "Signal", "dimension": "Edges and junctions"}


def _compute(params: Params, data: Dataset | None, draft: bool) -> View:
    is_own = params.view == "image" and params.is_as_given
    return (OwnImage if is_own else VIEWS[params.view])(params, data, draft)


def _toolbar(params: Params) -> Toolbar:
    has_upload = params.data not in IMAGES and params.view != "signal"
    adding = [toggle(params, "add_noise")] if has_upload else []
    return Toolbar(
        fields=[switch(params, "view", _TITLES), *adding],
        settings=[box(params, "probe"), box(params, "seed")],
    )


LESSON: Lesson[Params] = Lesson(
    name="smoothing",
    params=Params,
    panels={
        "noisy": "Noisy image",
        "whole": "The whole image",
        "signal": "Noisy signal",
        "channels": "Cleaned by voting (channels)",
        "gaussian": "Cleaned by averaging (Gaussian)",
        "median": "Cleaned by the median",
        "votes": "The neighbours’ votes",
        "vector": "The votes, counted",
        "confidence": "The winner’s share (confidence)",
        "picture": "The image",
        "triangle": "Patches on the triangle",
        "kinds": "Flat, edge or junction",
        "patch": "The probe’s patch",
    },
    opening=Opening(
        question="Can we remove noise and keep edges sharp?",
        example="An average smears a photograph’s specks. A vote among neighbours removes them.",
        settings={"panels": ("noisy", "gaussian", "channels")},
    ),
    compute=_compute,
    toolbar=_toolbar,
    downloads=downloads,
    version_1=lambda params: {"add_noise": params.is_as_given},
    data=DataChoice(
        kind="image",
        samples=IMAGES,
        own_parameters=["zoom", "original", "add_noise", "part"],
        is_used=lambda params: VIEWS[params.view] is not FilteredSignal,
        to_show=lambda _: {"view": "image"},
    ),
)
