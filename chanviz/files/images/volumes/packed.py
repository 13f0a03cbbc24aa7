"""A volume as one file that holds its voxels and their places, and no text of its header.

It is a zip archive of `voxels.npy`, `mask.npy` and `volume.json`. Bundles carry it, so what was
once written must stay readable.
"""

import io
import zipfile
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from chanviz.files.images.pixels import METRES, Geometry, Image, with_size
from chanviz.files.images.reader import explained
from chanviz.files.images.stack import Storage
from chanviz.files.images.turns import Turn
from chanviz.files.images.volumes.volume import Volume
from chanviz.files.source import unpack_zip

_DESCRIPTION = "volume.json"

_Step = Annotated[FiniteFloat, Field(gt=0)]


class _Description(BaseModel):
    version: Literal[1]
    bands: tuple[str, ...]
    spacing: tuple[_Step, _Step, _Step]
    unit: str
    affine: list[list[FiniteFloat]] | None
    is_even: bool
    is_medical: bool
    notes: tuple[str, ...]
    storage: tuple[Turn, str] | None  # with the bare NIfTI header, in hexadecimal


def zipped(members: dict[str, bytes]) -> bytes:
    """The archive holds no date, so the same members always give the same bytes."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
    return file.getvalue()


def packed(volume: Volume) -> bytes:
    """Voxels outside the mask become 0."""
    storage = volume.storage
    description = _Description(
        version=1,
        bands=volume.bands,
        spacing=volume.spacing,
        unit=volume.unit,
        affine=None if volume.affine is None else volume.affine.tolist(),
        is_even=volume.is_even,
        is_medical=volume.is_medical,
        notes=volume.notes,
        storage=(storage.turn, storage.header.binaryblock.hex()) if storage else None,
    )
    members = {_DESCRIPTION: description.model_dump_json().encode()}
    voxels = np.where(volume.mask[..., None], volume.voxels, volume.voxels.dtype.type(0))
    for name, array in ("voxels", voxels), ("mask", volume.mask):
        np.save(file := io.BytesIO(), np.ascontiguousarray(array))
        members[f"{name}.npy"] = file.getvalue()
    return zipped(members)


def is_packed(content: bytes) -> bool:
    """By the name of the archive's first member."""
    return content.startswith(b"PK\3\4") and content.startswith(_DESCRIPTION.encode(), 30)


def unpacked(content: bytes) -> Volume:
    members = unpack_zip(content)
    with explained():
        found = _Description.model_validate_json(members[_DESCRIPTION])
        voxels, mask = (np.load(io.BytesIO(members[f"{name}.npy"])) for name in ("voxels", "mask"))
        is_sound = mask.dtype == bool and mask.ndim == 3 and voxels.dtype.kind in "uif"
        if not (is_sound and voxels.size and voxels.shape == (*mask.shape, len(found.bands))):
            raise ValueError
        if found.unit and found.unit not in METRES:
            raise ValueError
        return Volume(
            voxels=voxels,
            mask=mask & np.isfinite(voxels).all(axis=-1),
            bands=found.bands,
            spacing=found.spacing,
            unit=found.unit,
            affine=None if found.affine is None else np.reshape(found.affine, (4, 4)),
            is_even=found.is_even,
            is_medical=found.is_medical,
            time=0,
            n_times=1,
            notes=found.notes,
            pages=tuple(_page(found, index, len(mask)) for index in range(len(mask))),
            storage=Storage(found.storage[0], _header(found.storage[1])) if found.storage else None,
        )


def _page(found: _Description, index: int, n_slices: int) -> Image:
    nothing, place = np.empty((0, 0), bool), Geometry(index, n_slices)
    page = Image(nothing, nothing, n_slices, index, is_medical=found.is_medical, geometry=place)
    return with_size(page, *found.spacing[1:], found.unit)


def _header(digits: str) -> Any:
    from nibabel.nifti1 import Nifti1Header
    from nibabel.nifti2 import Nifti2Header

    block = bytes.fromhex(digits)
    kind: Any = Nifti1Header if len(block) == Nifti1Header.sizeof_hdr else Nifti2Header
    return kind(block)
