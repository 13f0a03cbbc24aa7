"""The image that the segmentation lesson works on, and what is derived from it only once."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.ndimage import distance_transform_edt

from chanviz.cache import Cache, lazy
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.params import ParameterError
from chanviz.figures.marks import Window
from chanviz.figures.regions import colour_source, hatching_source, map_source
from chanviz.files import Image
from chanviz.lessons.segmentation.params import MOST_REGIONS, Settings
from chanviz.lessons.shared.grey_image import (
    Bars,
    Frame,
    GreyImage,
    bars_like,
    bars_of,
    grey_image,
    shaded,
)
from chanviz.lessons.shared.pixels import Lattice
from chanviz.lessons.shared.strokes import Canvas, extended
from chanviz.maths.arrays import OUTSIDE, Floats, RegionMap
from chanviz.maths.background import foreground
from chanviz.maths.discrete_gaussians import DiscreteGaussians, fit_discrete_gaussians
from chanviz.maths.segmentation.methods import RegionModel, fit_regions
from chanviz.maths.segmentation.statistics import joint_counts, region_moments, strips
from chanviz.maths.segmentation.texture.features import BLURS

PREVIEW_PIXELS = 400_000

_STROKE_SIDE = 500
_MOST_DAB = 0.01  # of the image's longer side


@dataclass(frozen=True, eq=False)
class Subject(Cache):
    """`truth` numbers the true regions from the darkest."""

    image: Image
    grey: GreyImage
    truth: RegionMap | None
    n_true: int
    background_share: float
    n_masked: int  # pixels that were left out before any background

    @property
    def shape(self) -> tuple[int, int]:
        return self.image.pixels.shape[0], self.image.pixels.shape[1]

    @property
    def lattice(self) -> Lattice:
        return Lattice(*self.shape, self.image.pixel_aspect)

    @property
    def is_colour(self) -> bool:
        return self.image.pixels.ndim == 3

    @property
    def uncropped(self) -> Frame:
        return Frame(0, self.shape[0], 0, self.shape[1])

    @lazy
    def box(self) -> Frame:
        return Frame.around(self.grey)

    @property
    def overview(self) -> Frame:
        """The pixels that a picture of everything inside the mask shows."""
        return self.box.thinned(PREVIEW_PIXELS)

    def extent(self, frame: Frame) -> Window:
        return frame.extent(self.shape[0], self.image.pixel_aspect)

    def frame_of(self, zoom: Window | None) -> Frame:
        if zoom is None:
            return self.overview
        top, left = self.lattice.nearest_pixel(zoom.left, zoom.top)
        bottom, right = self.lattice.nearest_pixel(zoom.right, zoom.bottom)
        return Frame(top, bottom + 1, left, right + 1).thinned(PREVIEW_PIXELS)


def subject_of(data: Dataset, ignores_background: bool) -> Subject:
    image, share = data.content, 0.0
    if ignores_background and image.mask.any():
        kept = foreground(image.pixels, image.mask)
        share = 1 - np.count_nonzero(kept) / np.count_nonzero(image.mask)
        data = replace(data, content=replace(image, mask=kept))
    try:
        grey = data.derived(grey_image)
    except ValueError:
        if not share:
            raise
        message = "The background must be kept here: what is left without it is constant."
        raise ParameterError("background", message) from None
    truth, n_true = (None, 0) if data.true_map is None else _darkest_first(data.true_map, grey)
    n_masked = image.mask.size - int(np.count_nonzero(image.mask))
    return Subject(
        data.content, grey, truth, n_true=n_true, background_share=float(share), n_masked=n_masked
    )


def _darkest_first(true_map: RegionMap, image: GreyImage) -> tuple[RegionMap | None, int]:
    """Only the regions that have a pixel inside the mask count."""
    true_map = true_map if image.mask is None else np.where(image.mask, true_map, OUTSIDE)
    labels = np.flatnonzero(joint_counts([true_map], OUTSIDE)[:-1])
    if len(labels) > MOST_REGIONS:
        message = f"The true map may have up to {MOST_REGIONS} regions; got {len(labels)}."
        raise ParameterError("true_map", message)
    means = region_moments(image.grey, true_map, OUTSIDE)[1][labels]
    numbers = np.full(OUTSIDE + 1, OUTSIDE, dtype=np.uint8)
    numbers[labels[np.argsort(means, kind="stable")]] = np.arange(len(labels))
    return numbers[true_map] if len(labels) else None, len(labels)


def fitted_model(subject: Subject, settings: Settings) -> RegionModel:
    """Before any stroke. Until it has some, the method "strokes" is a mixture.

    "texture" has no model yet, so that mixture stands in, with the levels as "texture" sees them.
    """
    if settings.method == "texture":
        stand_in = subject.derived(fitted_model, Settings("strokes", settings.n_regions))
        return replace(stand_in, smoothing=BLURS[0], rule=None, strays=None)
    method, waits = settings.method, settings.method == "strokes"
    try:
        model = fit_regions(
            subject.grey.grey if method == "otsu" else subject.image.pixels,
            settings.n_regions,
            subject.grey.mask,
            method="gain" if waits else method,
            family=settings.family,
            gain=False if waits else settings.gain,
            smoothing=settings.smoothing,
        )
    except ValueError as error:
        if (name := str(error).partition(" ")[0]) in Settings._fields:
            raise ParameterError(name, f"{error}.") from None
        raise
    return replace(model, method=method)


def raw_bars(subject: Subject, zoom: Window | None) -> Bars:
    return bars_of(subject.grey.histogram, zoom)


def level_bars(subject: Subject, settings: Settings, zoom: Window | None) -> Bars:
    """The histogram of the levels that a model sees, with the gain removed and smoothed."""
    model, bars = subject.derived(fitted_model, settings), subject.derived(raw_bars, zoom)
    if not (model.gain or model.smoothing):
        return bars
    levels = _levels_over(subject, model, subject.overview)
    return bars_like(bars, levels[np.isfinite(levels)], zoom)


def corrected_picture(subject: Subject, settings: Settings, frame: Frame) -> str:
    levels = _levels_over(subject, subject.derived(fitted_model, settings), frame)
    return shaded(levels, np.isfinite(levels), subject.grey.histogram)


def _levels_over(subject: Subject, model: RegionModel, frame: Frame) -> Floats:
    """As the model sees them. It may also need the pixels between those of the frame."""
    pixels, mask, model = subject.image.pixels, subject.grey.mask, replace(model, strength=0)
    if not model.reach:
        return model.apply(pixels, mask, window=frame.slices).levels
    levels = np.empty(frame.shape)
    for block, place in frame.blocks():
        every_pixel = model.apply(pixels, mask, window=block.slices).levels
        levels[place] = every_pixel[:: frame.step, :: frame.step]
    return levels


def gain_range(subject: Subject, settings: Settings) -> tuple[float, float]:
    """The lowest and the highest gain inside the mask."""
    if not (gain := subject.derived(fitted_model, settings).gain):
        return 1.0, 1.0
    rows, columns = map(np.arange, subject.shape)
    parts = (gain.at(rows[at], columns)[subject.image.mask[at]] for at in strips(subject.shape))
    ends = [float(end) for part in parts if len(part) for end in (part.min(), part.max())]
    return min(ends), max(ends)


def combination(subject: Subject, n_regions: int, n_corrections: int) -> DiscreteGaussians:
    bars = subject.derived(raw_bars, None)
    n_dominant = min(n_regions, int(np.count_nonzero(bars.heights)))
    centres = (bars.edges[1:] + bars.edges[:-1]) / 2
    return fit_discrete_gaussians(centres, bars.heights, n_dominant, n_corrections)


def image_picture(subject: Subject, frame: Frame) -> str:
    pixels, inside = subject.image.pixels[frame.slices], subject.image.mask[frame.slices]
    if not subject.is_colour:
        return shaded(pixels, inside, subject.grey.histogram)
    black, white = 0.0, 255.0
    if pixels.dtype != np.uint8 and inside.any():
        black, white = min(0, pixels[inside].min()), np.quantile(pixels[inside], 0.999)
    return colour_source((pixels - np.float32(black)) / ((white - black) or 1), inside)


def mask_picture(subject: Subject, frame: Frame) -> str:
    return hatching_source(~subject.image.mask[frame.slices])


def true_picture(subject: Subject, frame: Frame, pairing: tuple[int, ...]) -> str:
    return map_source(paired_truth(subject, frame, pairing), is_draft=False)


def paired_truth(subject: Subject, frame: Frame, pairing: tuple[int, ...]) -> RegionMap:
    """The true map, with each region numbered like the decided one that it is paired with."""
    assert subject.truth is not None
    numbers = np.full(OUTSIDE + 1, OUTSIDE, dtype=np.uint8)
    numbers[list(pairing)] = np.arange(len(pairing))
    return numbers[subject.truth[frame.slices]]


def canvas_of(_: Subject, shape: tuple[int, int]) -> Canvas:
    return Canvas(shape)


def stroke_picture(subject: Subject, strokes: str) -> str:
    step = -(-max(subject.shape) // _STROKE_SIDE)
    height, width = (-(-size // step) for size in subject.shape)
    return map_source(subject.derived(canvas_of, (height, width)).painted(strokes), is_draft=True)


def example_strokes(subject: Subject) -> str:
    """For each true region, a dab where it is thickest in each ninth of the image."""
    assert subject.truth is not None
    frame, strokes, (height, width) = subject.overview, "", subject.shape
    truth = subject.truth[frame.slices]
    thirds = [np.array_split(np.arange(size), min(3, size)) for size in truth.shape]
    for region in range(subject.n_true):
        depths = distance_transform_edt(np.pad(truth == region, 1))[1:-1, 1:-1]
        for rows, columns in product(*thirds):
            part = depths[np.ix_(rows, columns)]
            row, column = np.unravel_index(part.argmax(), part.shape)
            if (depth := part[row, column]) >= min(2, max(1, depths.max())):
                radius = min(np.floor(depth - 1) * frame.step / max(height, width), _MOST_DAB)
                x = frame.left + frame.step * columns[column] + 0.5
                y = frame.top + frame.step * rows[row] + 0.5
                image, dab = Window(0, width, -height, 0), np.array([[x, -y]])
                strokes = extended(strokes, image, region, radius, dab)
    return strokes
