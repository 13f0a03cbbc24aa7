"""The probe in an image, and the controls that the smoothing lesson's views share."""

import numpy as np

from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Handle, Slider
from chanviz.engine.params import Changes, rounded, window_of
from chanviz.figures.marks import Figure, Trace, Window, in_layer
from chanviz.figures.raster import greys, raster
from chanviz.figures.theme import Theme
from chanviz.lessons.shared.pixels import Lattice, Pixel
from chanviz.lessons.smoothing import figures
from chanviz.lessons.smoothing.contest import Contest, Filtered
from chanviz.lessons.smoothing.params import Params
from chanviz.lessons.smoothing.subject import Subject
from chanviz.maths.channels.kernels import Reals

Picture = Subject | Contest | Filtered


def noise_sliders(params: Params) -> list[Slider]:
    return [
        parameter_slider(params, "noise", step=0.005),
        parameter_slider(params, "outliers", step=0.01),
    ]


def grey_of(picture: Picture, crop: figures.Crop) -> str:
    return figures.level_source(picture.values, greys(), picture.mask, crop)


class ImageProbe:
    def __init__(self, params: Params, subject: Subject) -> None:
        self.mask, self.shape = subject.mask, subject.values.shape
        self.index = subject.index_at(params.probe)
        self.lattice = Lattice(*self.shape)
        self.place = self.lattice.centre_of(self.index)
        self.crop = figures.cropped(self.shape, window_of(params.zoom))

    def moved_to(self, pixel: Pixel) -> Changes:
        return {"probe": rounded(self.lattice.shares_of(pixel))}

    def handle(self, figure: str) -> Handle:
        return self.lattice.probe_handle(figure, self.index, self.moved_to, figures.PROBE_COLOUR)

    def picture(
        self,
        title: str,
        source: str,
        caption: str,
        theme: Theme,
        key: str | None = None,
        *,
        is_given: bool = False,
    ) -> Figure:
        """Unless it `is_given`, the picture is a result."""
        image = raster(source, Window(*self.crop))
        (layer,) = [image] if is_given else in_layer("result", image)
        return figures.picture_figure(title, layer, self.crop, self.place, caption, theme, key)

    def patch(
        self, title: str, levels: Reals, radius: int, marks: list[Trace], caption: str, theme: Theme
    ) -> Figure:
        near = np.add.outer(self.index, np.arange(-radius, radius + 1))
        kept = np.clip(near, 0, np.array(self.shape)[:, None] - 1)
        block = np.ix_(*kept)
        inside = np.outer(*(kept == near)) & (True if self.mask is None else self.mask[block])
        return figures.patch_figure(title, levels[block], inside, marks, caption, theme)
