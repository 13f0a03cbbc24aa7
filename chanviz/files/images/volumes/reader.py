"""Reading every slice and band of a file, whatever its format."""

from __future__ import annotations

from collections.abc import Sequence

from chanviz.files.images.reader import opened
from chanviz.files.images.volumes.assembly import assembled
from chanviz.files.images.volumes.volume import Volume
from chanviz.files.source import RefusalError, Sources
from chanviz.maths.arrays import require_whole


def read_volume(
    source: Sources,
    *,
    bands: Sequence[int] | None = None,
    time: int | None = None,
    series: int | None = None,
    axes: str | None = None,
) -> Volume:
    """Read a whole volume, or a picture with all its bands.

    Parameters
    ----------
    source : path, bytes, binary file, or a list of these
        Anything that `read_image` takes. A folder, a zip or a list holds a DICOM series.
    bands : sequence of int, optional
        The bands to read, counted from 0. By default all.
    time : int, optional
        Counted from 0. By default the first; but the volumes of a 4-D NIfTI file, and the echoes
        of an MR series, are then read as bands.
    series : int, optional
        One of several DICOM or OME series, counted from 0. By default the largest.
    axes : str, optional
        What the axes of a .npy or TIFF array are, such as "YXC": T is time, Z depth, C bands,
        Y rows and X columns.

    Returns
    -------
    Volume
        The voxels with their mask, spacing and place.

    Examples
    --------
    >>> import numpy as np
    >>> import chanviz as cv
    >>> np.save("cells.npy", np.random.default_rng(0).random((8, 20, 30, 2)))
    >>> volume = cv.read_volume("cells.npy", axes="ZYXC")
    >>> volume
    <Volume of 30 × 20 pixels, 8 slices, 2 bands>
    >>> result = cv.segment(volume.pixels, 2, band_axis=volume.band_axis, method="otsu")
    >>> result.region_map.shape
    (8, 20, 30)
    """
    if time is not None:
        require_whole("time", time, 0)
    if bands is not None:
        for band in bands:
            require_whole("each of bands", band, 0)
        if not 0 < len(bands) == len(set(bands)):
            raise ValueError("bands must name at least one band, and each only once")
    with opened(source, None, series=series) as stack:
        if axes is None:
            return assembled(stack, time, bands, series)
        if stack.with_axes is None:
            raise RefusalError("axes can be named only for a .npy or TIFF file")
        return assembled(stack.with_axes(str(axes)), time, bands, series)
