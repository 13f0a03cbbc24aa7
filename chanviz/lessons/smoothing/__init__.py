"""Channel smoothing of an image and of a signal, and the intrinsic dimension of patches."""

from chanviz.engine.controls.fields import Toolbar, box, switch
from chanviz.engine.data.choice import DataChoice
from chanviz.engine.data.datasets import IMAGES
from chanviz.engine.lesson import Lesson, Opening, Views
from chanviz.lessons.smoothing.dimension import Patches
from chanviz.lessons.smoothing.filters import FilteredImage, FilteredSignal
from chanviz.lessons.smoothing.params import Params

VIEWS: Views[Params] = {
    "image": FilteredImage,
    "signal": FilteredSignal,
    "dimension": Patches,
}
_TITLES = {"image": "Image", "signal": "Signal", "dimension": "Edges and junctions"}

LESSON: Lesson[Params] = Lesson(
    name="smoothing",
    params=Params,
    panels={
        "noisy": "Noisy image",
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
    compute=lambda params, data, draft: VIEWS[params.view](params, data, draft),
    toolbar=lambda params: Toolbar(
        fields=[switch(params, "view", _TITLES)],
        settings=[box(params, "probe"), box(params, "seed")],
    ),
    data=DataChoice(
        kind="image",
        samples=IMAGES,
        own_parameters=["zoom"],
        is_used=lambda params: VIEWS[params.view] is not FilteredSignal,
        to_show=lambda _: {"view": "image"},
    ),
)
