"""An image split into regions, by methods that each add one idea."""

from chanviz.engine.data.choice import DataChoice
from chanviz.engine.data.datasets import IMAGES
from chanviz.engine.lesson import Lesson, Opening
from chanviz.lessons.segmentation.params import Params
from chanviz.lessons.segmentation.saving import downloads
from chanviz.lessons.segmentation.toolbar import toolbar
from chanviz.lessons.segmentation.views import compute
from chanviz.lessons.shared.strokes import of_page, on_page

_MAPS = ("mask", "invert_mask", "true_map", "strokes", "names")
_SETTINGS = ("thresholds", "gain", "strength", "smoothing", "zoom", "level_zoom")
_PARTS = ("stack", "plane", "slice", "band", "band_x", "band_y")

LESSON = Lesson(
    name="segmentation",
    params=Params,
    panels={
        "image": "The image",
        "map": "Region map",
        "histogram": "Grey levels of the regions",
        "features": "What separates the regions",
        "feature": "One feature as a picture",
        "spread": "That feature under each colour",
        "rival": "The other method’s map",
        "levels": "The other histogram",
        "truth": "True map",
        "errors": "Wrong pixels",
        "confusion": "True and decided pixels",
        "dice": "Overlap with the truth",
        "posterior": "Chance of one region",
        "uncertainty": "Uncertainty",
        "probe": "The probe’s chances",
        "simplex": "The probe on the triangle",
        "gain": "Lighting (gain field)",
        "corrected": "Image with even lighting",
        "bands": "Joint histogram of two bands",
        "fit": "Bells fitted to the histogram",
        "corrections": "What the bells miss",
    },
    opening=Opening(
        question="Which region does each pixel belong to?",
        example="An MRI slice of a brain holds three tissues.",
        settings={
            "data": "brain",
            "names": ("fluid", "grey matter", "white matter"),
            "method": "otsu",
            "rival": "potts",
            "panels": ("map", "histogram", "image"),
        },
    ),
    compute=compute,
    toolbar=toolbar,
    downloads=downloads,
    version_1=lambda params: {} if params.data in IMAGES else {"stack": "page"},
    data=DataChoice[Params](
        kind="image",
        samples=IMAGES,
        own_parameters=(*_MAPS, *_SETTINGS, *_PARTS),
        takes_whole=lambda params: params.takes_whole,
        on_leaving_page=lambda params, page: {"strokes": on_page(params.strokes, page)},
        for_page_alone=lambda params, page: {"strokes": of_page(params.strokes, page)},
    ),
)
