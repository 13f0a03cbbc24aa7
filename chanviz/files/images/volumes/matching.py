"""Turning a mask, a true map or another band to lie over a volume, voxel for voxel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from chanviz.files.images.alignment import TOLERANCE, elsewhere, matching_page, other_count
from chanviz.files.images.pixels import METRES, Image
from chanviz.files.images.stack import Stack
from chanviz.files.images.turns import Turn
from chanviz.files.images.volumes.assembly import (
    assembled,
    distinct_names,
    merged_notes,
    require_few_voxels,
)
from chanviz.files.images.volumes.volume import Volume
from chanviz.files.source import RefusalError

_AS_DISPLAYED = "Only one of the two files has positions, so they are paired as displayed."


def join_bands(volumes: Sequence[Volume]) -> Volume:
    """Join co-registered volumes or pictures as the bands of one, such as T1 with T2.

    Scans are paired by their positions, so they may be stored in different orientations. Nothing
    is resampled: a `ValueError` says if the voxels do not coincide.

    Parameters
    ----------
    volumes : sequence of Volume
        The first gives the result its shape, spacing and place.

    Returns
    -------
    Volume
        With the bands of all, in order. Its mask is true where every mask is.

    Examples
    --------
    >>> import numpy as np
    >>> import chanviz as cv
    >>> np.save("t1.npy", np.zeros((2, 5, 6)))
    >>> np.save("t2.npy", np.ones((2, 5, 6)))
    >>> cv.join_bands([cv.read_volume("t1.npy"), cv.read_volume("t2.npy")]).bands
    ('band1', 'band2')
    """
    if not volumes:
        raise ValueError("volumes must hold at least one volume")
    first, *others = volumes
    require_few_voxels(sum(each.voxels.size for each in volumes))
    turned = [first, *(_turned(each, first, "band") for each in others)]
    names = [name for each in volumes for name in each.bands]
    is_named = not any(name.removeprefix("band").isdigit() for name in names)
    return replace(
        first,
        voxels=np.concatenate([each.voxels for each in turned], axis=3),
        mask=np.logical_and.reduce([each.mask for each in turned]),
        bands=distinct_names(names if is_named else [""], range(len(names))),
        is_medical=any(each.is_medical for each in volumes),
        notes=tuple(dict.fromkeys(note for each in turned for note in each.notes)),
    )


def matching_slices(stack: Stack, page: int | None, like: Volume, what: str) -> Image:
    """The slices of a map that go with a volume's, one below another as one picture."""
    place = stack.place(0)
    is_positioned = place.corners is not None and like.affine is not None
    if is_positioned and page is None and like.n_slices > 1 and stack.n_pages > 1:
        if place.n_times not in (1, like.n_times):
            raise other_count(place.n_times, like.n_times, "volume", what)
        found = _turned(assembled(stack, like.time if place.n_times > 1 else 0), like, what)
        voxels, mask = found.voxels, found.mask
        notes = [note for note in found.notes if note not in stack.volume_notes]
    else:
        pages = [matching_page(stack, page, like.image(k), what) for k in range(like.n_slices)]
        voxels = np.stack(np.broadcast_arrays(*(np.atleast_3d(each.pixels) for each in pages)))
        mask = np.stack([each.mask for each in pages])
        notes = merged_notes(note for each in pages for note in each.notes)
    tall = voxels.reshape(-1, *voxels.shape[2:])
    tall = tall if tall.shape[2] > 1 else tall[..., 0]
    return Image(tall, mask.reshape(tall.shape[:2]), notes=tuple(notes))


def _turned(found: Volume, like: Volume, what: str) -> Volume:
    """Only its voxels, mask and notes are changed."""
    if found.affine is None or like.affine is None:
        _require_shape(found.mask.shape, like, what)
        if (found.affine is None) != (like.affine is None):
            return replace(found, notes=(*found.notes, _AS_DISPLAYED))
        return found

    scale = METRES.get(found.unit, METRES["mm"]) / METRES.get(like.unit, METRES["mm"])
    affine = np.diag([scale, scale, scale, 1]) @ found.affine
    turn = Turn.towards(affine[:3, :3].T, like.affine[:3, :3].T)
    mask = turn.of(found.mask)
    _require_shape(mask.shape, like, what)
    corners = np.array([(*each, 1) for each in product(*((0, n - 1) for n in mask.shape))])
    errors = corners @ (affine @ turn.matrix(found.mask.shape) - like.affine)[:3].T
    if np.abs(errors @ np.linalg.inv(like.affine[:3, :3]).T).max() > TOLERANCE:
        distance = np.linalg.norm(errors, axis=1).max()
        raise elsewhere(what, f"their corners are up to {distance:.3g} {like.unit or 'mm'} apart")
    if found.is_even != like.is_even:
        raise elsewhere(what, "only one of them has evenly spaced slices")
    return replace(found, voxels=turn.of(found.voxels), mask=mask)


def _require_shape(shape: tuple[int, ...], like: Volume, what: str) -> None:
    if shape != like.mask.shape:
        wanted, got = (" × ".join(map(str, each[::-1])) for each in (like.mask.shape, shape))
        raise RefusalError(f"the {what} must have the image's size, {wanted} voxels; got {got}")
