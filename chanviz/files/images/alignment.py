"""Finding the page of a mask or a true map that belongs to a picture, and turning it to match."""

from dataclasses import replace

import numpy as np

from chanviz.files.images.pixels import Geometry, Image, upright
from chanviz.files.images.stack import Stack
from chanviz.files.source import RefusalError
from chanviz.maths.arrays import Floats
from chanviz.maths.reprs import counted

TOLERANCE = 0.25  # pixels; headers round their positions


def matching_stack(stack: Stack, like: Image | None) -> Stack:
    """Planes that may be colours or slices are slices if the image needs more pages."""
    if like is None or stack.as_slices is None:
        return stack
    target = like.geometry or Geometry(like.page, like.n_pages)
    fits = stack.n_pages in (like.n_pages, target.n_slices, target.n_slices * target.n_times)
    return stack if fits else stack.as_slices()


def matching_page(stack: Stack, page: int | None, like: Image | None, what: str) -> Image:
    """The given page, or else the one that goes with `like`. `what` names the file in messages.

    One page may serve every slice as a mask, but not as a true map.
    """
    if like is None:
        return stack.read(page)
    target = like.geometry or Geometry(like.page, like.n_pages)
    if stack.geometry and stack.geometry(0).corners is not None and target.corners is not None:
        return _by_position(stack, page, like, what)

    found = stack.read(_by_number(stack.n_pages, like, what) if page is None else page)
    if found.mask.shape != like.mask.shape:
        raise _other_size(found, like, what)
    notes = list(found.notes)
    if stack.n_pages == 1 and like.n_pages > 1:
        notes.append(f"Its one page is used for all {like.n_pages:,} pages of the image.")
    if found.is_medical != like.is_medical:
        notes.append("Only one of the two files has positions, so they are paired as displayed.")
    return replace(found, notes=tuple(notes))


def _by_number(n_pages: int, like: Image, what: str) -> int:
    target = like.geometry or Geometry(like.page, like.n_pages)
    if n_pages == like.n_pages:
        return like.page
    is_film = target.n_slices == 1 and target.n_times > 1
    if n_pages == target.n_slices and not is_film:
        return target.slice
    if n_pages == target.n_slices * target.n_times:
        return target.time * target.n_slices + target.slice
    if n_pages == 1 and what == "mask":
        return 0
    if is_film:
        raise other_count(n_pages, target.n_times, "frame", what)
    raise other_count(n_pages, target.n_slices, "slice", what)


def _by_position(stack: Stack, page: int | None, like: Image, what: str) -> Image:
    """A page that the caller chose may lie elsewhere, but must have the same directions."""
    assert like.geometry and like.geometry.corners is not None
    corners = like.geometry.corners
    (top_left, top_right), (bottom_left, bottom_right) = corners
    n_steps = max(1, np.hypot(*np.subtract(like.mask.shape, 1)))
    tolerance = TOLERANCE * np.linalg.norm(bottom_right - top_left) / n_steps
    if page is None:
        normal = np.cross(top_right - top_left, bottom_left - top_left)
        if stack.along and normal.any():
            stack = stack.along(normal)
        page = _page_at(stack, like, tolerance, what)
    found = stack.read(page)
    assert found.geometry and found.geometry.corners is not None
    if sorted(found.mask.shape) != sorted(like.mask.shape):
        raise _other_size(found, like, what)
    for orientation in range(1, 9):
        mask = upright(found.mask, orientation)
        errors = _centred(upright(found.geometry.corners, orientation)) - _centred(corners)
        if mask.shape == like.mask.shape and np.linalg.norm(errors, axis=2).max() <= tolerance:
            return replace(found, pixels=upright(found.pixels, orientation), mask=mask)
    raise elsewhere(what, "their pixels differ in size or direction")


def _page_at(stack: Stack, like: Image, tolerance: float, what: str) -> int:
    """The page whose centre is that of the picture."""
    assert stack.geometry and like.geometry and like.geometry.corners is not None
    target, n_slices = like.geometry, stack.geometry(0).n_slices
    if n_slices != target.n_slices and 1 not in (n_slices, target.n_slices):
        raise other_count(n_slices, target.n_slices, "slice", what)
    corners = np.array([stack.geometry(page).corners for page in range(stack.n_pages)])
    distances = np.linalg.norm((corners - target.corners).mean(axis=(1, 2)), axis=1)
    pages = np.flatnonzero(distances <= tolerance)
    if len(pages) == 1:
        return int(pages[0])
    if len(pages) == target.n_times:
        return int(pages[target.time])
    if len(pages):
        raise other_count(len(pages), target.n_times, "volume", what)
    if sorted((found := stack.read(0)).mask.shape) != sorted(like.mask.shape):
        raise _other_size(found, like, what)
    raise elsewhere(what, f"the nearest of its slices is {distances.min():.3g} mm away")


def _centred(corners: Floats) -> Floats:
    return corners - corners.mean(axis=(0, 1))


def _other_size(found: Image, like: Image, what: str) -> RefusalError:
    wanted, got = (f"{each.mask.shape[1]} × {each.mask.shape[0]}" for each in (like, found))
    return RefusalError(f"the {what} must have the image's size, {wanted} pixels; got {got}")


def other_count(got: int, wanted: int, noun: str, what: str) -> RefusalError:
    return RefusalError(
        f"the {what} has {counted(got, noun)} and the image has {wanted:,}; "
        f"they must have the same number of {noun}s"
    )


def elsewhere(what: str, reason: str) -> RefusalError:
    return RefusalError(
        f"the {what} and the image lie in different places, as their files give them: {reason}; "
        f"save the {what} with the image's own position and voxel size"
    )
