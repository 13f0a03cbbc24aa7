"""A whole volume, or one picture with all its bands."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from numpy.typing import NDArray

from chanviz.files.images.pixels import Image
from chanviz.files.images.stack import Storage
from chanviz.files.images.volumes.planes import Plane, planes_of
from chanviz.maths.arrays import Bools, Floats
from chanviz.maths.reprs import counted

COLOURS = ("red", "green", "blue")


@dataclass(frozen=True, eq=False)
class Volume:
    """Every slice and band of a file, as `read_volume` gives them. A picture has one slice.

    Attributes
    ----------
    voxels : ndarray
        [slices, height, width, bands], in the file's own units. Each slice is turned as
        `read_image` turns it.
    mask : ndarray of bool
        [slices, height, width]. False where a band is transparent, padding, no-data, not finite
        or missing.
    bands : tuple of str
        Their names: the file's own, "red", "green" and "blue", or "band1", "band2", ...
    spacing : tuple of float
        The distance between slices, rows and columns. Their product is a voxel's volume.
    unit : str
        Such as "mm" or "µm". If it is empty, only the ratios in `spacing` have a meaning.
    affine : ndarray or None
        [4, 4], from (slice, row, column, 1) to a scan's axes: towards the subject's right, front
        and head.
    is_even : bool
        False if the slices are unevenly spaced. `spacing` and `affine` then hold their average.
    is_medical : bool
        Whether the file was DICOM, NIfTI or MGZ.
    time, n_times : int
        The time that was read, counted from 0, and how many the file has.
    notes : tuple of str
        Sentences that say what was left out or assumed.

    Examples
    --------
    >>> import numpy as np
    >>> import chanviz as cv
    >>> np.save("stack.npy", np.arange(60).reshape(2, 5, 6))
    >>> volume = cv.read_volume("stack.npy")
    >>> volume
    <Volume of 6 × 5 pixels, 2 slices, 1 band>
    >>> volume.planes[1].name, volume.planes[1].cut(volume.pixels, 0).shape
    ('XZ', (2, 6))
    """

    voxels: NDArray[Any]
    mask: Bools
    bands: tuple[str, ...]
    spacing: tuple[float, float, float]
    unit: str
    affine: Floats | None
    is_even: bool
    is_medical: bool
    time: int
    n_times: int
    notes: tuple[str, ...]
    pages: tuple[Image, ...] = field(repr=False)  # for each slice, without their pixels
    storage: Storage | None = field(default=None, repr=False)

    def __repr__(self) -> str:
        n_slices, height, width, n_bands = self.voxels.shape
        counts = f"{counted(n_slices, 'slice')}, {counted(n_bands, 'band')}"
        return f"<Volume of {width} × {height} pixels, {counts}>"

    @property
    def n_slices(self) -> int:
        return len(self.voxels)

    @property
    def is_colour(self) -> bool:
        return self.bands == COLOURS

    @property
    def pixels(self) -> NDArray[Any]:
        """The voxels as `segment` takes them: without the axis of a single slice or band."""
        voxels = self.voxels if self.band_axis else self.voxels[..., 0]
        return voxels if self.n_slices > 1 else voxels[0]

    @property
    def inside(self) -> Bools:
        """The mask that goes with `pixels`."""
        return self.mask if self.n_slices > 1 else self.mask[0]

    @property
    def band_axis(self) -> int | None:
        """The axis of `pixels` that holds the bands: -1, or None for one band."""
        return -1 if len(self.bands) > 1 else None

    @property
    def pixel_spacing(self) -> tuple[float, ...]:
        """The spacing that goes with `pixels`."""
        return self.spacing if self.n_slices > 1 else self.spacing[1:]

    @property
    def planes(self) -> tuple[Plane, ...]:
        """Axial, coronal and sagittal, or else XY, XZ and YZ. That of its slices is first."""
        is_dicom = self.is_medical and self.storage is None
        return planes_of(self.mask.shape, self.spacing, self.affine, is_mirrored=is_dicom)

    def image(self, index: int, band: int | None = None) -> Image:
        """One slice as an `Image`: by default in colour, or else its first band."""
        is_colour = band is None and self.is_colour
        pixels = self.voxels[index] if is_colour else self.voxels[index, ..., band or 0]
        return replace(self.pages[index], pixels=pixels, mask=self.mask[index], notes=self.notes)
