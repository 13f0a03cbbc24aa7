"""Texture models for the command: learned from a file of strokes, and applied to other images."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from chanviz.cli.segment.inputs import Note
from chanviz.files import read_label_map
from chanviz.files.images.volumes.volume import Volume
from chanviz.maths.arrays import UNPAINTED, Bools, RegionMap
from chanviz.maths.image_sample import brightness
from chanviz.maths.segmentation.model import Progress, RegionModel, Segmentation

_SAMPLE = 100_000  # pixels, which is plenty for a median


def read_strokes(path: Path, like: Volume, n_regions: int | None) -> tuple[RegionMap, int]:
    """The strokes with their regions numbered from 0, and how many regions there are.

    A file without transparency or 255 leaves its commonest value unpainted, such as napari's 0,
    unless it has just `n_regions` values.
    """
    try:
        labels = read_label_map(path, like=like).reshape(like.inside.shape)
    except ValueError as error:
        raise ValueError(f"{path} cannot be its strokes: {error}") from None
    counts = np.bincount(labels.ravel(), minlength=UNPAINTED + 1)
    if not counts[UNPAINTED] and np.count_nonzero(counts) != n_regions:
        counts[counts.argmax()] = 0
    painted = np.flatnonzero(counts[:UNPAINTED])
    if len(painted) < 2 or n_regions not in (None, len(painted)):
        raise ValueError(
            f"{path} must paint {n_regions or 'at least 2'} regions; it has {len(painted)}"
        )
    numbers = np.full(UNPAINTED + 1, UNPAINTED, np.uint8)
    numbers[painted] = range(len(painted))
    return numbers[labels], len(painted)


def applied(
    model: RegionModel,
    volume: Volume,
    inside: Bools,
    *,
    strokes: RegionMap | None,
    note: Note,
    progress: Progress,
) -> Segmentation:
    model = replace(model, band_axis=volume.band_axis, spacing=volume.pixel_spacing)
    result = model.apply(volume.pixels, inside, strokes=strokes, progress=progress)
    places = np.flatnonzero(inside)
    sample = volume.voxels.reshape(inside.size, -1)[places[:: len(places) // _SAMPLE + 1]]
    low, high = model.level_range
    if len(sample) and not low <= (level := np.median(brightness(sample.T.astype(float)))) <= high:
        note(
            f"its median level, {level:.4g}, is outside those that the model learned from, "
            f"{low:.4g} to {high:.4g}, so its map may be wrong"
        )
    return result
