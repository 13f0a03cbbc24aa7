"""A region map as a file that lies over its image: PNG, TIFF or NIfTI."""

from __future__ import annotations

import gzip
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image as Pillow
from PIL import ImageColor

from chanviz.files.images.reader import explained
from chanviz.files.images.stack import Storage
from chanviz.files.images.turns import Turn
from chanviz.files.images.volumes.volume import Volume
from chanviz.maths.arrays import OUTSIDE, RegionMap

_COLUMNS_FIRST = Turn((2, 1, 0), (1, 1, 1))
_IMAGEJ_UNITS = {"µm": "um", "in": "inch", "Å": "angstrom"}  # Its header is ASCII.


def region_map_png(region_map: RegionMap, colours: Sequence[str]) -> bytes:
    """Write a palette PNG whose indices are the region numbers.

    Parameters
    ----------
    region_map : ndarray of uint8
        [height, width]. 255, outside the mask, becomes transparent.
    colours : sequence of str
        A colour for each region, such as "#0072b2" or "orange".

    Returns
    -------
    bytes
        The file's content.

    Examples
    --------
    >>> import numpy as np
    >>> import chanviz as cv
    >>> png = cv.region_map_png(np.array([[0, 1, 255]], np.uint8), ["blue", "orange"])
    >>> cv.read_label_map(png).tolist()
    [[0, 1, 255]]
    """
    picture = Pillow.fromarray(region_map)
    picture.putpalette(_palette(colours).tobytes())
    file = io.BytesIO()
    picture.save(file, "PNG", transparency=OUTSIDE)
    return file.getvalue()


def region_map_tiff(region_map: ArrayLike, like: Volume, colours: Sequence[str] = ()) -> bytes:
    """Write a map as an 8-bit ImageJ stack with the volume's spacing.

    Parameters
    ----------
    region_map : array_like
        Whole numbers from 0 to 255, in the shape of `like.mask`.
    like : Volume
        What was segmented.
    colours : sequence of str, optional
        A display colour for each region. Without them the file is grey.

    Returns
    -------
    bytes
        The file's content.

    Examples
    --------
    >>> import numpy as np
    >>> import chanviz as cv
    >>> np.save("stack.npy", np.arange(60).reshape(2, 5, 6))
    >>> volume = cv.read_volume("stack.npy")
    >>> cv.read_volume(cv.region_map_tiff(volume.pixels > 40, volume)).mask.shape
    (2, 5, 6)
    """
    import tifffile

    depth, height, width = like.spacing
    unit = _IMAGEJ_UNITS.get(like.unit, like.unit) or "pixel"
    file = io.BytesIO()
    tifffile.imwrite(
        file,
        _checked(region_map, like),
        imagej=True,
        photometric="palette" if colours else "minisblack",
        colormap=_palette(colours).T * np.uint16(257) if colours else None,
        resolution=(1 / width, 1 / height),
        metadata={"axes": "ZYX", "spacing": depth, "unit": unit},
        compression="zlib",
    )
    return file.getvalue()


def region_map_nifti(region_map: ArrayLike, like: Volume) -> bytes:
    """Write a map as a .nii.gz file that lies over the volume, voxel for voxel.

    The map of a NIfTI file has that file's order of axes, qform and sform. The header holds no
    text of the volume's file.

    Parameters
    ----------
    region_map : array_like
        Whole numbers from 0 to 255, in the shape of `like.mask`.
    like : Volume
        What was segmented. Its slices must be evenly spaced.

    Returns
    -------
    bytes
        The file's content.

    Examples
    --------
    >>> import numpy as np
    >>> import chanviz as cv
    >>> np.save("stack.npy", np.arange(60).reshape(2, 5, 6))
    >>> volume = cv.read_volume("stack.npy")
    >>> cv.read_volume(cv.region_map_nifti(volume.pixels > 40, volume)).mask.shape
    (2, 5, 6)
    """
    regions = _checked(region_map, like)
    if not like.is_even:
        raise ValueError("NIfTI cannot hold slices that are unevenly spaced; save the map as TIFF")
    with explained():
        from chanviz.files.images.nifti import nifti_bytes
    storage = like.storage or _new_storage(like)
    return gzip.compress(nifti_bytes(storage.turn.of(regions), storage.header), 3, mtime=0)


def _new_storage(like: Volume) -> Storage:
    """A scan's columns come first, as in ITK. Any other picture is axial and stays upright."""
    from chanviz.files.images.nifti import header_for

    shape = like.mask.shape
    if like.affine is None:
        turn, affine = Turn((2, 1, 0), (1, -1, 1)), np.diag([*like.spacing[::-1], 1])
    else:
        turn, affine = _COLUMNS_FIRST, like.affine @ _COLUMNS_FIRST.matrix(shape)
    return Storage(turn, header_for(affine, shape[::-1], like.unit))


def _checked(region_map: ArrayLike, like: Volume) -> RegionMap:
    regions: Any = np.asarray(region_map)
    if regions.shape not in (like.mask.shape, like.inside.shape):
        raise ValueError(
            f"region_map must have the volume's shape {like.inside.shape}; got {regions.shape}"
        )
    if regions.dtype.kind not in "bui" or regions.min() < 0 or regions.max() > OUTSIDE:
        raise ValueError(f"region_map must hold whole numbers from 0 to {OUTSIDE}")
    return regions.astype(np.uint8, copy=False).reshape(like.mask.shape)


def _palette(colours: Sequence[str]) -> RegionMap:
    palette = np.zeros((256, 3), np.uint8)
    for region, colour in enumerate(colours):
        palette[region] = ImageColor.getrgb(colour)[:3]
    return palette
