"""An image split into regions, by methods that each add one idea."""

from chanviz.engine.data.choice import DataChoice
from chanviz.engine.data.datasets import IMAGES
from chanviz.engine.lesson import Lesson, Opening
from chanviz.lessons.segmentation.params import Params
from chanviz.lessons.segmentation.saving import downloads
from chanviz.lessons.segmentation.toolbar import toolbar
from chanviz.lessons.segmentation.views import compute
from chanviz.lessons.shared.strokes import of_page, on_page

_MAPS = ("mask", "invert_mask", "true_map", "strokes")
_SETTINGS = ("thresholds", "gain", "strength", "smoothing", "zoom", "level_zoom")

LESSON = Lesson(
    name="segmentation",
    params=Params,
    panels={
        "rival": "Rival",
        "levels": "Levels",
        "map": "Map",
        "histogram": "Histogram",
        "image": "Image",
        "truth": "Truth",
        "probe": "Probe",
        "posterior": "Posterior",
        "simplex": "Simplex",
        "uncertainty": "Uncertainty",
        "gain": "Gain",
        "corrected": "Corrected",
        "errors": "Errors",
        "confusion": "Confusion",
        "dice": "Dice",
        "fit": "Fit",
        "corrections": "Corrections",
    },
    opening=Opening(question="Segmentation", example="", settings={}),
    compute=compute,
    toolbar=toolbar,
    downloads=downloads,
    data=DataChoice[Params](
        kind="image",
        samples=IMAGES,
        own_parameters=(*_MAPS, *_SETTINGS),
        on_leaving_page=lambda params, page: {"strokes": on_page(params.strokes, page)},
        for_page_alone=lambda params, page: {"strokes": of_page(params.strokes, page)},
    ),
)
