"""The pages of an opened file, put together as a volume."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from chanviz.files.images import pixels
from chanviz.files.images.alignment import TOLERANCE
from chanviz.files.images.pixels import Geometry, Image, left_out
from chanviz.files.images.stack import Stack
from chanviz.files.images.turns import unit_vectors
from chanviz.files.images.volumes.volume import COLOURS, Volume
from chanviz.files.source import RefusalError
from chanviz.maths.arrays import Floats
from chanviz.maths.image_sample import MOST_BANDS

_LEFT_OUT = re.compile(r"([0-9,]+) (.+ pixel)s? (?:is|are) left out\.")
_NOTHING = np.empty((0, 0), bool)


def assembled(
    stack: Stack,
    time: int | None = None,
    bands: Sequence[int] | None = None,
    series: int | None = None,
) -> Volume:
    """The limits are checked once the first page is decoded, since that tells the pages' size."""
    places, notes = _chosen_pages(stack, time, series)
    first_page, first = next(iter(places.items()))
    if bands is not None and first.n_bands == 1:
        return _some_colours(assembled(stack, time, None, series), bands)
    chosen = _checked_bands(bands, first.n_bands)
    stack = stack.loaded() if stack.loaded else stack
    sample = stack.decode(first_page)
    require_few_voxels(first.n_slices * len(chosen) * sample.mask.size)

    images = {
        (place.slice, chosen.index(place.band)): replace(
            sample if page == first_page else stack.decode(page),
            n_pages=stack.n_pages,
            page=page,
            geometry=place,
        )
        for page, place in places.items()
        if place.band in chosen
    }
    volume = _filled(images, first.n_slices, len(chosen))
    if len(volume.bands) == len(chosen):
        names = {place.band: place.band_name for place in places.values()}
        volume = replace(volume, bands=distinct_names([names.get(k, "") for k in chosen], chosen))
    return replace(
        volume,
        time=first.time,
        n_times=first.n_times,
        notes=(*volume.notes, *stack.volume_notes, *notes),
        storage=stack.storage() if stack.storage else None,
    )


def volume_of(image: Image) -> Volume:
    """One picture as a volume of one slice."""
    return _filled({(0, 0): image}, 1, 1)


def distinct_names(names: Sequence[str], numbers: Iterable[int]) -> tuple[str, ...]:
    """The bands' numbers stand in for names that are absent or the same."""
    if all(names) and len(set(names)) == len(names):
        return tuple(names)
    return tuple(f"band{number + 1}" for number in numbers)


def _chosen_pages(
    stack: Stack, time: int | None, series: int | None
) -> tuple[dict[int, Geometry], list[str]]:
    """The pages of one series and time, with their places, and notes on those left out."""
    every = [stack.place(page) for page in range(stack.n_pages)]
    n_series, notes = len({place.series for place in every}), []
    if series is None:
        series = every[stack.default_page].series
        if n_series > 1:
            notes.append(f"The file holds {n_series:,} series. Series {series + 1} is read.")
    places = {page: place for page, place in enumerate(every) if place.series == series}
    if not places:
        raise RefusalError(f"there is no such series: the file holds {n_series:,}")

    n_times = next(iter(places.values())).n_times
    if time is None and stack.times_are_bands:
        return {
            page: replace(place, time=0, n_times=1, band=place.time, n_bands=n_times)
            for page, place in places.items()
        }, notes
    if time is None and n_times > 1:
        notes.append(f"The file holds {n_times:,} times. The first is read.")
    places = {page: place for page, place in places.items() if place.time == (time or 0)}
    if not places:
        raise RefusalError(f"there is no such time: the file holds {n_times:,}")
    return places, notes


def _checked_bands(bands: Sequence[int] | None, n_bands: int) -> list[int]:
    chosen = list(range(n_bands) if bands is None else bands)
    if max(chosen) >= n_bands:
        raise RefusalError(f"there is no such band: the file holds {n_bands:,}")
    if len(chosen) > MOST_BANDS:
        raise RefusalError(
            f"the file has {len(chosen):,} bands, and the limit is {MOST_BANDS}; choose some"
        )
    return chosen


def _some_colours(volume: Volume, bands: Sequence[int]) -> Volume:
    chosen = _checked_bands(bands, len(volume.bands))
    return replace(
        volume, voxels=volume.voxels[..., chosen], bands=tuple(volume.bands[k] for k in chosen)
    )


def require_few_voxels(n_voxels: int) -> None:
    if n_voxels > pixels.MOST_MEGAPIXELS * 1e6:
        raise RefusalError(
            f"the volume has {n_voxels:,} voxels in all its bands, and the limit is "
            f"{pixels.MOST_MEGAPIXELS} million; crop it, or choose fewer bands or one slice"
        )


def _filled(images: dict[tuple[int, int], Image], n_slices: int, n_bands: int) -> Volume:
    """From the pages by slice and band. It empties `images`, to free each once it is copied."""
    if not images:
        raise RefusalError("the chosen bands are in another file")
    notes = merged_notes(note for image in images.values() for note in image.notes)
    pages = {
        index: replace(image, pixels=_NOTHING, mask=_NOTHING, alpha=None)
        for (index, _), image in reversed(images.items())
    }
    sample = next(iter(images.values()))
    n_colours = max(np.atleast_3d(image.pixels).shape[2] for image in images.values())
    shape = (n_slices, *sample.mask.shape)
    if n_slices == n_bands == 1:
        voxels, mask = sample.pixels, sample.mask[None]
    else:
        dtype = np.result_type(*{image.pixels.dtype for image in images.values()})
        voxels, mask = np.zeros((*shape, n_bands, n_colours), dtype), np.ones(shape, bool)
        is_whole = np.bincount([index for index, _ in images], minlength=n_slices) == n_bands
        mask[~is_whole] = False
        notes += left_out(int(np.count_nonzero(~is_whole)), "missing slice")
        while images:
            (index, band), image = images.popitem()
            voxels[index, :, :, band] = np.atleast_3d(image.pixels)
            mask[index] &= image.mask

    affine, is_even = _affine(pages, shape, notes)
    spacing, unit = _spacing(sample, affine, n_slices, notes)
    is_colour = (n_bands, n_colours) == (1, 3)
    return Volume(
        voxels=voxels.reshape(*shape, -1),
        mask=mask,
        bands=COLOURS if is_colour else distinct_names([""], range(n_bands * n_colours)),
        spacing=spacing,
        unit=unit if is_even else "",
        affine=affine,
        is_even=is_even,
        is_medical=sample.is_medical,
        time=0,
        n_times=1,
        notes=tuple(notes),
        pages=tuple(pages.get(index) or _missing(pages, index) for index in range(n_slices)),
    )


def _missing(pages: dict[int, Image], index: int) -> Image:
    other = next(iter(pages.values()))
    assert other.geometry
    return replace(other, geometry=replace(other.geometry, slice=index, corners=None))


def merged_notes(notes: Iterable[str]) -> list[str]:
    """Each once, with the pixels left out of every page added up."""
    others, totals = {}, Counter[str]()
    for note in notes:
        if count := _LEFT_OUT.fullmatch(note):
            totals[count[2]] += int(count[1].replace(",", ""))
        else:
            others[re.sub(r"[0-9,]+ pixels?", "", note)] = note
    return [*others.values(), *(note for kind, n in totals.items() for note in left_out(n, kind))]


def _affine(
    pages: dict[int, Image], shape: tuple[int, ...], notes: list[str]
) -> tuple[Floats | None, bool]:
    """From the first slice to the last, and whether all the others lie where it says."""
    places = {index: pages[index].geometry for index in sorted(pages)}
    first = next(iter(places.values()))
    if first is None or first.steps is None:
        return None, True
    indices = np.array(list(places))
    corners = np.array([place.corners for place in places.values() if place])
    steps = first.steps.copy()
    if len(indices) > 1:
        steps[0] = (corners[-1, 0, 0] - corners[0, 0, 0]) / (indices[-1] - indices[0])
    if not np.isfinite(steps).all() or np.linalg.matrix_rank(steps) < 3:
        notes.append("The file's positions are not valid, and are ignored.")
        return None, True
    affine = np.eye(4)
    affine[:3, :3], affine[:3, 3] = steps.T, corners[0, 0, 0] - indices[0] * steps[0]

    moves = (corners - corners[0]) @ np.linalg.inv(steps)  # in slices, rows and columns
    errors = moves - np.outer(indices - indices[0], (1, 0, 0))[:, None, None]
    if np.abs(errors).max() > TOLERANCE:
        gaps = np.linalg.norm(np.diff(corners[:, 0, 0], axis=0), axis=1)
        notes.append(
            f"The slices are not evenly spaced along one line: they are {gaps.min():.3g} to "
            f"{gaps.max():.3g} mm apart. Sizes are given in voxels only."
        )
        return affine, False
    through, down, across = unit_vectors(steps)
    tilt = np.degrees(np.arccos(min(1, abs(through @ unit_vectors(np.cross(down, across))))))
    if tilt >= 0.5 and shape[0] > 1:
        notes.append(
            f"The slices are tilted by {tilt:.0f}° against the line through them. Sizes and a "
            "NIfTI map allow for that; cuts across the slices look slanted."
        )
    return affine, True


def _spacing(
    sample: Image, affine: Floats | None, n_slices: int, notes: list[str]
) -> tuple[tuple[float, float, float], str]:
    """The depth is measured at right angles to the slices."""
    depth = sample.geometry.depth if sample.geometry and sample.unit else None
    height, width = sample.pixel_size or (sample.pixel_aspect, 1.0)
    is_known = depth is not None
    if affine is not None and sample.geometry:
        is_known = not sample.geometry.is_guessed
        through, down, across = affine[:3, :3].T
        height, width = np.linalg.norm([down, across], axis=1).tolist()
        depth = abs(float(through @ np.cross(down / height, across / width)))
    if not is_known and sample.unit and n_slices > 1:
        notes.append("The file has no distance between slices, so sizes are given in voxels only.")
        return (depth or width, height, width), ""
    return (depth or width, height, width), sample.unit
