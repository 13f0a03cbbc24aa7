"""The slices of a NIfTI or FreeSurfer (MGH, MGZ) volume, through nibabel."""

import math
from typing import Any

import numpy as np
from nibabel import MGHImage, Nifti1Image, Nifti2Image, io_orientation
from nibabel.volumeutils import apply_read_scaling
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.typing import NDArray

from chanviz.files import source
from chanviz.files.images.pixels import METRES, Geometry, Image, from_bands, require_size, with_size
from chanviz.files.images.stack import Stack, Storage
from chanviz.files.images.turns import Turn
from chanviz.files.source import RefusalError
from chanviz.maths.arrays import Floats

_UNITS = {1: "m", 2: "mm", 3: "µm"}  # by the lowest three bits of xyzt_units
_POSITION = (
    *("qform_code", "quatern_b", "quatern_c", "quatern_d", "qoffset_x", "qoffset_y", "qoffset_z"),
    *("sform_code", "srow_x", "srow_y", "srow_z"),
)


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


def _slices(volume: Any, through: int | None = None, unscaled: Any = None) -> Stack:
    """The slices through one stored axis; the volumes of a series follow one another.

    By default they are axial, from the feet up, with the front at the top and the subject's right
    on the right. A single slice is shown in its own plane. `unscaled` is the stored array, if it
    has been read.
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
    across, up = (axis for axis in stored_axes if axis != through)
    axes = (through, up, across)
    turn = Turn(axes, tuple((orientation[axes, 1] * (1, -1, 1)).astype(int).tolist()))
    shown_steps = (volume.affine @ turn.matrix(shape))[:3, :3].T
    voxels = (volume.dataobj if unscaled is None else unscaled).reshape(shape)
    unit = "mm" if isinstance(volume, MGHImage) else _UNITS.get(volume.header["xyzt_units"] & 7)

    def stored_position(page: int) -> int:
        return page % n_slices if orientation[through, 1] > 0 else n_slices - 1 - page % n_slices

    def decode(page: int) -> Image:
        where = [slice(None)] * 3
        where[through] = slice(stored_position(page), stored_position(page) + 1)
        time = np.unravel_index(page // n_slices, (*shape[3:], 1), "F")[:-1]
        plane = turn.of(voxels[*where, *time])[0]
        if plane.dtype.names:  # RGB or RGBA
            plane = structured_to_unstructured(plane)
        elif unscaled is not None:
            scaling = np.array([volume.dataobj.slope, volume.dataobj.inter], float)
            plane = apply_read_scaling(plane, *scaling)
        image = from_bands(plane, is_medical=True)
        return with_size(image, voxel_size[up], voxel_size[across], unit or "mm")

    ends = [[0] if axis == through else [0, shape[axis] - 1] for axis in range(3)]
    first_corners = turn.of(np.stack(np.meshgrid(*ends, indexing="ij"), -1) @ steps.T + origin)[0]

    def geometry(page: int) -> Geometry:
        corners = first_corners + stored_position(page) * steps[:, through]
        time, position = divmod(page, n_slices)
        return Geometry(position, n_slices, time, n_times, corners=corners, steps=shown_steps)

    def along(normal: NDArray[Any] | None) -> Stack:
        if normal is not None:
            return _slices(volume, int(np.abs(normal @ steps).argmax()), unscaled)
        # A packed file is read from its start again for each step backwards.
        return _slices(type(volume)(volume.dataobj, np.eye(4), volume.header), 2, unscaled)

    return Stack(
        n_slices * n_times,
        decode,
        geometry,
        default_page=n_slices // 2,
        along=along,
        loaded=None
        if unscaled is not None
        else lambda: _slices(volume, through, volume.dataobj.get_unscaled()),
        times_are_bands=True,
        volume_notes=() if unit else ("The file names no unit, so millimetres are assumed.",),
        storage=lambda: Storage(turn.inverse(), _bare_header(volume, shape[:3])),
    )


def _bare_header(volume: Any, shape: tuple[int, ...]) -> Any:
    """A new header, since the texts and extensions of the file's own may name the patient."""
    if isinstance(volume, MGHImage):
        return header_for(volume.affine, shape, "mm")
    header = type(volume.header)()
    header.set_data_shape(volume.shape[:3])
    for name in _POSITION:
        header[name] = volume.header[name]
    header["pixdim"][:4] = volume.header["pixdim"][:4]
    header["xyzt_units"] = volume.header["xyzt_units"] & 7
    return header


def header_for(affine: Floats, shape: tuple[int, ...], unit: str) -> Any:
    """The qform cannot hold the shear of a tilted gantry, so it is then marked as unknown."""
    if unit and unit not in _UNITS.values():
        wanted = "µm" if METRES[unit] < METRES["µm"] else "mm"
        affine, unit = np.diag([*[METRES[unit] / METRES[wanted]] * 3, 1]) @ affine, wanted
    header: Any = (Nifti1Image if max(shape) < 2**15 else Nifti2Image).header_class()
    header.set_data_shape(shape)
    header.set_sform(affine, "scanner")
    header.set_qform(affine, "scanner")
    if not np.allclose(header.get_qform(), affine, rtol=0, atol=1e-3 * min(header.get_zooms())):
        header["qform_code"] = 0
    header["xyzt_units"] = next((code for code, name in _UNITS.items() if name == unit), 0)
    return header


def nifti_bytes(labels: NDArray[np.uint8], header: Any) -> bytes:
    """Viewers are told that the values are labels, and the range in which to show them."""
    kind: Any = Nifti2Image if isinstance(header, Nifti2Image.header_class) else Nifti1Image
    image = kind(labels.reshape(header.get_data_shape()), None, header, dtype=np.uint8)
    image.header.set_intent("label")
    image.header["cal_max"] = (labels + np.uint8(1)).max()  # 255, for outside, wraps round to 0.
    return image.to_bytes()
