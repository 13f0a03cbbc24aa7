"""The slices of a NIfTI or FreeSurfer (MGH, MGZ) volume, through nibabel."""

import math
from typing import Any

import numpy as np
from nibabel import MGHImage, Nifti1Image, Nifti2Image, apply_orientation, io_orientation
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.typing import NDArray

from chanviz.files import source
from chanviz.files.images.pixels import Geometry, Image, aspect_ratio, from_bands, require_size
from chanviz.files.images.stack import Stack
from chanviz.files.source import RefusalError


def open_nifti(file: Any) -> Stack:
    start = file.read(Nifti2Image.header_class.sizeof_hdr)
    kind: Any = Nifti2Image if start[4:7] == b"n+2" else Nifti1Image
    header = kind.header_class(start[: kind.header_class.sizeof_hdr], check=False)
    if header["magic"].item() != header.single_magic:
        raise RefusalError("a NIfTI image must be a single .nii or .nii.gz file")
    source.require_unpacked_size(header.get_data_offset(), source.MOST_MEGABYTES)
    return _opened(kind, header, file)


def open_mgh(file: Any) -> Stack:
    header_class: Any = MGHImage.header_class
    header = header_class(file.read(header_class.template_dtype.itemsize), check=False)
    return _opened(MGHImage, header, file)


def _opened(kind: Any, header: Any, file: Any) -> Stack:
    # To reach a slice, all that lies before it is unpacked: the whole file counts.
    require_size(math.prod(map(int, header.get_data_shape())))
    file.seek(0)
    return _slices(kind.from_stream(file))


def _slices(volume: Any, through: int | None = None) -> Stack:
    """The slices through one stored axis; the volumes of a series follow one another.

    By default they are axial, from the feet up, with the front at the top and the subject's right
    on the right. A single slice is shown in its own plane.
    """
    shape = tuple(map(int, (*volume.shape, 1, 1)[: max(3, len(volume.shape))]))
    steps, origin = volume.affine[:3, :3], volume.affine[:3, 3]
    orientation = io_orientation(volume.affine)
    if np.isnan(orientation).any():  # The header gives some axis no direction.
        orientation = np.array([[0, 1], [1, 1], [2, 1]])
    stored_axes = np.argsort(orientation[:, 0]).tolist()  # those that run right, forward and up
    if through is None:
        through = next((axis for axis in stored_axes[::-1] if shape[axis] == 1), stored_axes[2])
    n_slices, n_times = shape[through], math.prod(shape[3:])
    voxel_size = np.linalg.norm(steps, axis=0)
    width, height = (voxel_size[axis] for axis in stored_axes if axis != through)
    voxels = volume.dataobj.reshape(shape)

    def stored_position(page: int) -> int:
        return page % n_slices if orientation[through, 1] > 0 else n_slices - 1 - page % n_slices

    def as_shown(slab: NDArray[Any]) -> NDArray[Any]:
        return np.rot90(apply_orientation(slab, orientation).squeeze(stored_axes.index(through)))

    def decode(page: int) -> Image:
        where = [slice(None)] * 3
        where[through] = slice(stored_position(page), stored_position(page) + 1)
        time = np.unravel_index(page // n_slices, (*shape[3:], 1), "F")[:-1]
        plane = as_shown(voxels[*where, *time])
        if plane.dtype.names:  # RGB or RGBA
            plane = structured_to_unstructured(plane)
        return from_bands(plane, pixel_aspect=aspect_ratio(height, width), is_medical=True)

    ends = [[0] if axis == through else [0, shape[axis] - 1] for axis in range(3)]
    first_corners = as_shown(np.stack(np.meshgrid(*ends, indexing="ij"), -1) @ steps.T + origin)

    def geometry(page: int) -> Geometry:
        corners = first_corners + stored_position(page) * steps[:, through]
        time, position = divmod(page, n_slices)
        return Geometry(position, n_slices, time=time, n_times=n_times, corners=corners)

    def along(normal: NDArray[Any] | None) -> Stack:
        if normal is not None:
            return _slices(volume, int(np.abs(normal @ steps).argmax()))
        # A packed file is read from its start again for each step backwards.
        return _slices(type(volume)(volume.dataobj, np.eye(4), volume.header), 2)

    return Stack(n_slices * n_times, decode, geometry, default_page=n_slices // 2, along=along)
