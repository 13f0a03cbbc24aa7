"""The image that the segmentation lesson works on, and what is derived from it only once."""

import colorsys
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.ndimage import distance_transform_edt

from chanviz.cache import Cache, lazy
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.params import ParameterError
from chanviz.figures.marks import Window
from chanviz.figures.regions import colour_source, grey_source, hatching_source, map_source
from chanviz.files import Image
from chanviz.files.images.volumes.volume import COLOURS, Volume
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
from chanviz.lessons.shared.pixels import SHADED_RANGE, Lattice
from chanviz.lessons.shared.strokes import Canvas, extended
from chanviz.maths.arrays import OUTSIDE, Floats, Ints, RegionMap
from chanviz.maths.background import foreground
from chanviz.maths.discrete_gaussians import DiscreteGaussians, fit_discrete_gaussians
from chanviz.maths.image_sample import BandAxis, brightness, n_bands_of
from chanviz.maths.segmentation.gain_field import GainField
from chanviz.maths.segmentation.methods import RegionModel, fit_regions
from chanviz.maths.segmentation.statistics import joint_counts, region_moments, strips
from chanviz.maths.segmentation.texture.features import BLURS

PREVIEW_PIXELS = 400_000

_GRID_PIXELS = 100_000
_STROKE_SIDE = 500
_MOST_DAB = 0.01  # of the image's longer side


@dataclass(frozen=True, eq=False)
class Subject(Cache):
    """`truth` numbers the true regions from the darkest. A file taken whole has a `volume`."""

    image: Image
    grey: GreyImage
    truth: RegionMap | None
    n_true: int
    background_share: float
    n_masked: int  # pixels that were left out before any background
    volume: Volume | None = None

    @property
    def whole(self) -> "Subject":
        """What the model is fitted to."""
        return self

    @lazy
    def page(self) -> int:
        """The one that its strokes name."""
        return self.image.page

    @property
    def shape(self) -> tuple[int, int]:
        return self.image.pixels.shape[0], self.image.pixels.shape[1]

    @property
    def lattice(self) -> Lattice:
        return Lattice(*self.shape, self.image.pixel_aspect)

    @property
    def n_bands(self) -> int:
        return n_bands_of(self.image.pixels)

    @property
    def band_names(self) -> tuple[str, ...]:
        return self.volume.bands if self.volume else COLOURS[: self.n_bands]

    @property
    def is_colour(self) -> bool:
        """Or of several bands of any kind."""
        return self.n_bands > 1

    @property
    def level_name(self) -> str:
        return {1: "grey level", 3: "luma"}.get(self.n_bands, "mean of the bands")

    @property
    def band_axis(self) -> BandAxis:
        return -1 if self.volume else "auto"

    @property
    def spacing(self) -> tuple[float, ...] | None:
        return self.volume.pixel_spacing if self.volume else None

    @lazy
    def grid(self) -> tuple[Ints, ...]:
        """The places of some pixels inside the mask, at an even step."""
        frame = self.overview.thinned(_GRID_PIXELS)
        places = np.mgrid[frame.slices][:, self.image.mask[frame.slices]]
        return tuple(places) if places.size else np.nonzero(self.image.mask)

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

    def gain_over(self, gain: GainField, frame: Frame) -> Floats:
        return gain.at(*(np.r_[side] for side in frame.slices))

    def levels_over(self, model: RegionModel, frame: Frame) -> Floats:
        """As the model sees them. It may also need the pixels between those of the frame."""
        pixels, mask, model = self.image.pixels, self.grey.mask, replace(model, strength=0)
        if not model.reach:
            return model.apply(pixels, mask, window=frame.slices).levels
        levels = np.empty(frame.shape)
        for block, place in frame.blocks():
            every_pixel = model.apply(pixels, mask, window=block.slices).levels
            levels[place] = every_pixel[:: frame.step, :: frame.step]
        return levels

    def usual_levels(self, model: RegionModel) -> Floats:
        """Enough of those for a histogram. They are NaN outside the mask."""
        return self.levels_over(model, self.overview)


def subject_of(data: Dataset, ignores_background: bool, kind: type[Subject]) -> Subject:
    if volume := data.volume:
        pixels = volume.voxels if volume.n_slices > 1 else volume.voxels[0]
        image = replace(volume.pages[0], pixels=pixels, mask=volume.inside, n_pages=1, page=0)
        true_map = None if data.true_map is None else data.true_map.reshape(image.mask.shape)
        data = replace(data, content=image, true_map=true_map)
    image, share = data.content, 0.0
    if ignores_background and image.mask.any():
        kept = foreground(image.pixels, image.mask, band_axis=-1 if volume else "auto")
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
    return kind(
        data.content,
        grey,
        truth,
        n_true=n_true,
        background_share=float(share),
        n_masked=n_masked,
        volume=volume,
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
            band_axis=None if method == "otsu" else subject.band_axis,
            spacing=subject.spacing,
            method="gain" if waits else method,
            family=settings.family,
            gain=False if waits else settings.gain,
            smoothing=settings.smoothing,
        )
    except ValueError as error:
        if (name := str(error).partition(" ")[0]) in Settings._fields:
            raise ParameterError(name, f"{error}.") from None
        raise
    return replace(model, method=method, band_axis=subject.band_axis)


def raw_bars(subject: Subject, zoom: Window | None) -> Bars:
    return bars_of(subject.grey.histogram, zoom)


def level_bars(subject: Subject, settings: Settings, zoom: Window | None) -> Bars:
    """The histogram of the levels that a model sees, with the gain removed and smoothed."""
    model, bars = subject.derived(fitted_model, settings), subject.derived(raw_bars, zoom)
    if not (model.gain or model.smoothing):
        return bars
    levels = subject.usual_levels(model)
    return bars_like(bars, levels[np.isfinite(levels)], zoom)


def corrected_picture(subject: Subject, settings: Settings, frame: Frame) -> str:
    levels = subject.levels_over(subject.whole.derived(fitted_model, settings), frame)
    return shaded(levels, np.isfinite(levels), subject.grey.histogram)


def gain_range(subject: Subject, settings: Settings) -> tuple[float, float]:
    """The lowest and the highest gain inside the mask."""
    if not (gain := subject.derived(fitted_model, settings).gain):
        return 1.0, 1.0
    mask = subject.image.mask
    rows, *others = map(np.arange, mask.shape)
    parts = (gain.at(rows[at], *others)[mask[at]] for at in strips(mask.shape) if mask[at].any())
    ends = [float(end) for part in parts for end in (part.min(), part.max())]
    return min(ends), max(ends)


def combination(subject: Subject, n_regions: int, n_corrections: int) -> DiscreteGaussians:
    bars = subject.derived(raw_bars, None)
    n_dominant = min(n_regions, int(np.count_nonzero(bars.heights)))
    centres = (bars.edges[1:] + bars.edges[:-1]) / 2
    return fit_discrete_gaussians(centres, bars.heights, n_dominant, n_corrections)


def evened(subject: Subject, model: RegionModel, places: tuple[Ints, ...]) -> Floats:
    """The bands [bands, n] at `places`, divided by the model's gain."""
    bands = subject.image.pixels[places].reshape(len(places[0]), -1).T.astype(float)
    return bands / model.gain.at_places(list(places)) if model.gain else bands


def decided_by_level(model: RegionModel, bands: Floats) -> RegionMap:
    """The regions [n] of `bands` [bands, n], if no neighbour had a say."""
    if model.rule:
        return model.rule.apply(brightness(bands))
    seen = brightness(bands)[None] if model.n_bands == 1 else bands
    return model.log_joint(seen).argmax(axis=0).astype(np.uint8)


def band_ranges(subject: Subject) -> Floats:
    """[bands, 2]: the levels that a picture shows as black and as white."""
    low, high = np.quantile(subject.image.pixels[subject.grid], SHADED_RANGE, axis=0)
    return np.column_stack([low, np.where(high > low, high, low + 1)])


def image_picture(subject: Subject, frame: Frame, band: int) -> str:
    """`band` counts from 1. With 0, bands that are no colours each get a hue of their own."""
    pixels, inside = subject.image.pixels[frame.slices], subject.image.mask[frame.slices]
    if not subject.is_colour:
        return shaded(pixels, inside, subject.grey.histogram)
    if band or subject.band_names != COLOURS:
        low, high = subject.whole.derived(band_ranges).T.astype(np.float32)
        lights = ((pixels - low) / (high - low)).clip(0, 1)
        if band:
            return grey_source(lights[..., band - 1], inside)
        return colour_source(lights @ band_hues(subject.n_bands), inside)
    black, white = 0.0, 255.0
    if pixels.dtype != np.uint8 and subject.volume:
        ranges = subject.whole.derived(band_ranges)
        black, white = min(0, ranges.min()), ranges.max()
    elif pixels.dtype != np.uint8 and inside.any():
        black, white = min(0, pixels[inside].min()), np.quantile(pixels[inside], 0.999)
    return colour_source((pixels - np.float32(black)) / ((white - black) or 1), inside)


def band_hues(n_bands: int) -> Floats:
    """[bands, 3], which add up to white. Two bands are magenta and green."""
    hues = np.array([colorsys.hsv_to_rgb(5 / 6 + k / n_bands, 1, 1) for k in range(n_bands)])
    return np.asarray(hues / hues.sum(axis=0))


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
