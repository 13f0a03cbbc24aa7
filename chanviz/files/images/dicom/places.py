"""Where DICOM frames lie, and their order as the slices and times of a volume."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from pydicom import Dataset

from chanviz.files.images.pixels import Geometry
from chanviz.files.images.turns import unit_vectors
from chanviz.maths.arrays import Floats, Ints

_SPACINGS = ("PixelSpacing", "ImagerPixelSpacing", "NominalScannedPixelSpacing")
_TO_RIGHT_AND_FRONT = (-1, -1, 1)  # DICOM's axes run to the left and the back.
_SAME_PLACE = 0.01  # of a pixel's width; headers round their positions
_EVEN = 0.1  # of the distance between slices


def n_frames(dataset: Dataset) -> int:
    return max(1, int(dataset.get("NumberOfFrames") or 1))


def frame_groups(dataset: Dataset) -> list[Dataset]:
    return dataset.get("PerFrameFunctionalGroupsSequence") or []


def group_of(dataset: Dataset, page: int, name: str) -> Dataset:
    """Enhanced files keep a frame's scaling and position in groups, its own or shared ones."""
    own = frame_groups(dataset)[page : page + 1]
    for groups in (*own, *dataset.get("SharedFunctionalGroupsSequence", [])):
        if groups.get(name):
            return groups.get(name)[0]
    return dataset


def numbers_in(dataset: Dataset, name: str, length: int) -> tuple[float, ...]:
    """Empty if the element is absent, blank or malformed."""
    with suppress(TypeError, ValueError):
        values = np.array(dataset.get(name), float).reshape(length)
        if np.isfinite(values).all():
            return tuple(values.tolist())
    return ()


def pixel_size(dataset: Dataset, page: int) -> tuple[float, float, str]:
    """A pixel's height and width, and their unit if they are more than a ratio."""
    measures = group_of(dataset, page, "PixelMeasuresSequence")
    sizes = next(filter(None, (numbers_in(measures, name, 2) for name in _SPACINGS)), ())
    height, width = sizes or numbers_in(measures, "PixelAspectRatio", 2) or (1.0, 1.0)
    return height, width, "mm" if sizes else ""


def position(dataset: Dataset, page: int) -> tuple[float, ...]:
    return numbers_in(group_of(dataset, page, "PlanePositionSequence"), "ImagePositionPatient", 3)


def echo_time(dataset: Dataset, page: int) -> tuple[float, ...]:
    group = group_of(dataset, page, "MREchoSequence")
    return numbers_in(group, "EffectiveEchoTime", 1) or numbers_in(group, "EchoTime", 1)


def is_film(dataset: Dataset) -> bool:
    """Its frames follow one another in time, as in ultrasound."""
    return "FrameTime" in dataset or "FrameTimeVector" in dataset


def frame_places(dataset: Dataset) -> list[Geometry]:
    """The corners and steps of each frame. Its slice and time are left to `arranged`."""
    pages = range(n_frames(dataset))
    if group_of(dataset, 0, "PlanePositionSequence") is not dataset:
        return [_place(dataset, page) for page in pages]
    first = _place(dataset, 0)  # Only this frame has a position.
    if len(pages) == 1:
        return [first]
    assert first.corners is not None and first.steps is not None
    shifts = np.outer(pages, first.steps[0])
    if offsets := numbers_in(dataset, "GridFrameOffsetVector", len(pages)):
        shifts = np.outer(np.subtract(offsets, offsets[0]), unit_vectors(first.steps[0]))
    is_guessed = not (offsets or _depth(dataset, 0))
    return [replace(first, corners=first.corners + each, is_guessed=is_guessed) for each in shifts]


def _depth(dataset: Dataset, page: int) -> float:
    """The distance between slices that the header states, or 0."""
    measures = group_of(dataset, page, "PixelMeasuresSequence")
    depths = (numbers_in(measures, name, 1) for name in ("SpacingBetweenSlices", "SliceThickness"))
    return next((depth[0] for depth in depths if any(depth)), 0)


def _place(dataset: Dataset, page: int) -> Geometry:
    """A file that does not say where it lies is axial and at the origin, as in ITK."""
    plane = group_of(dataset, page, "PlaneOrientationSequence")
    cosines = numbers_in(plane, "ImageOrientationPatient", 6) or (1.0, 0.0, 0.0, 0.0, 1.0, 0.0)
    across, down = np.reshape(cosines, (2, 3))
    height, width, _ = pixel_size(dataset, page)
    depth = _depth(dataset, page) or 1
    steps = np.array([depth * np.cross(across, down), height * down, width * across])
    ends = np.array([[(0, 0), (0, 1)], [(1, 0), (1, 1)]]) * (dataset.Rows - 1, dataset.Columns - 1)
    corners = ends @ steps[1:] + (position(dataset, page) or 0)
    return Geometry(0, 1, corners=corners * _TO_RIGHT_AND_FRONT, steps=steps * _TO_RIGHT_AND_FRONT)


def arranged(places: Sequence[Geometry], keep_direction: bool) -> list[Geometry]:
    """Numbers the slices by position. Frames at one position are times, in the order given.

    They run along the frames' normal, or with `keep_direction` from the first frame to the last.
    """
    steps = places[0].steps
    assert steps is not None
    normal = unit_vectors(np.cross(steps[2], steps[1]))
    depths = np.array([place.corners for place in places])[:, 0, 0] @ normal
    if keep_direction and depths[0] > depths[-1]:
        depths = -depths
    slices = _slice_numbers(depths, _SAME_PLACE * float(np.linalg.norm(steps[2]))).tolist()
    n_slices, n_times, seen = max(slices) + 1, max(Counter(slices).values()), Counter[int]()
    numbered = []
    for place, number in zip(places, slices, strict=True):
        numbered.append(
            replace(place, slice=number, n_slices=n_slices, time=seen[number], n_times=n_times)
        )
        seen[number] += 1
    return numbered


def _slice_numbers(depths: Floats, tolerance: float) -> Ints:
    """If every gap is a whole number of the usual gap, the missing slices keep their numbers."""
    order = np.argsort(depths)
    gaps = np.diff(depths[order])
    jumps = (gaps > tolerance).astype(np.intp)
    if jumps.any():
        multiples = gaps / np.quantile(gaps[jumps > 0], 0.5, method="lower")
        whole = np.maximum(multiples.round(), jumps)
        if np.abs(multiples - whole).max() < _EVEN:
            jumps = whole.astype(np.intp)
    return np.r_[0, np.cumsum(jumps)][np.argsort(order)]
