"""The segmentation lesson's views."""

from collections.abc import Mapping

from chanviz.engine.data.datasets import Dataset
from chanviz.lessons.segmentation.params import Params, ViewName
from chanviz.lessons.segmentation.views.bands import BandsView
from chanviz.lessons.segmentation.views.base import ImageView
from chanviz.lessons.segmentation.views.compare import CompareView
from chanviz.lessons.segmentation.views.fit import FitView
from chanviz.lessons.segmentation.views.inspection import ErrorsView, GainView, ProbeView
from chanviz.lessons.segmentation.views.paint import PaintView, TextureView

VIEWS: Mapping[ViewName, type[ImageView]] = {
    "compare": CompareView,
    "paint": PaintView,
    "probe": ProbeView,
    "bands": BandsView,
    "gain": GainView,
    "errors": ErrorsView,
    "fit": FitView,
}


def compute(params: Params, data: Dataset | None, draft: bool) -> ImageView:
    assert data is not None
    return (TextureView if params.shows_features else VIEWS[params.view])(params, data, draft)
