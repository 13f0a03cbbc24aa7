"""One slice of a NIfTI volume, through nibabel."""

import gzip
import io
import math
from typing import Any

import numpy as np
from nibabel import Nifti1Image, Nifti2Image, apply_orientation, io_orientation
from numpy.lib.recfunctions import structured_to_unstructured

from chanviz.files import source
from chanviz.files.pixels import Image, aspect_ratio, chosen_page, pixels_and_mask, require_size
from chanviz.files.source import RefusalError


def read_nifti(content: bytes, page: int | None) -> Image:
    """Axial slices from the feet up, with the front at the top and the subject's right on the
    right. The volumes of a series follow one another. A single slice is shown in its own plane.
    """
    volume = _opened(content)
    shape = (*volume.shape, 1, 1)[: max(3, len(volume.shape))]
    orientation = io_orientation(volume.affine)
    if np.isnan(orientation).any():  # The header gives some axis no direction.
        orientation = np.array([[0, 1], [1, 1], [2, 1]])
    stored_axes = np.argsort(orientation[:, 0]).tolist()  # those that run right, forward and up
    through = next((axis for axis in stored_axes[::-1] if shape[axis] == 1), stored_axes[2])
    n_slices, n_pages = shape[through], shape[through] * math.prod(shape[3:])
    page = chosen_page(page, n_pages, n_slices // 2)

    time, position = divmod(page, n_slices)
    if orientation[through, 1] < 0:
        position = n_slices - 1 - position
    where = [slice(position, position + 1) if axis == through else slice(None) for axis in range(3)]
    slab = volume.dataobj.reshape(shape)[*where, *np.unravel_index(time, (*shape[3:], 1), "F")[:-1]]
    plane = np.rot90(apply_orientation(slab, orientation).squeeze(stored_axes.index(through)))
    if plane.dtype.names:  # RGB or RGBA
        plane = structured_to_unstructured(plane)

    voxel_size = np.linalg.norm(volume.affine[:3, :3], axis=0)
    width, height = (voxel_size[axis] for axis in stored_axes if axis != through)
    aspect = float(aspect_ratio(height, width))
    return Image(*pixels_and_mask(plane), n_pages, page, aspect, is_medical=True)


def _opened(content: bytes) -> Any:
    """The volume with its header read and no voxel unpacked."""
    file: Any = io.BytesIO(content)
    if content.startswith(b"\x1f\x8b"):
        file = gzip.GzipFile(fileobj=file)
    start = file.read(Nifti2Image.header_class.sizeof_hdr)
    kind: Any = Nifti2Image if start[4:7] == b"n+2" else Nifti1Image
    header = kind.header_class(start[: kind.header_class.sizeof_hdr], check=False)
    if header["magic"].item() != header.single_magic:
        raise RefusalError("a NIfTI image must be a single .nii or .nii.gz file")
    # To reach a slice, all that lies before it is unpacked: the whole file counts.
    require_size(math.prod(map(int, header.get_data_shape())))
    source.require_unpacked_size(header.get_data_offset(), source.MOST_MEGABYTES)
    file.seek(0)
    return kind.from_stream(file)
