"""The frames of a DICOM file in the modality's units, through pydicom."""

import io
import zlib
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image as Pillow
from PIL import UnidentifiedImageError
from pydicom import Dataset, dcmread, uid
from pydicom.encaps import get_frame
from pydicom.filereader import read_dataset, read_preamble
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut

from chanviz.files.images.pixels import (
    Geometry,
    Image,
    aspect_ratio,
    from_bands,
    require_size,
    rescaled,
)
from chanviz.files.images.stack import Stack
from chanviz.files.source import RefusalError, require_unpacked_size
from chanviz.maths.arrays import Bools, Floats

_SPACINGS = ("PixelSpacing", "ImagerPixelSpacing", "NominalScannedPixelSpacing", "PixelAspectRatio")
_LOSSY = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit, uid.JPEGLSNearLossless)
_TO_RIGHT_AND_FRONT = (-1, -1, 1)  # DICOM's axes run to the left and the back.


def open_dicom(content: bytes) -> Stack:
    _require_inflated_size(content)
    dataset = dcmread(io.BytesIO(content), force=True)
    if not any(f"{kind}PixelData" in dataset for kind in ("", "Float", "DoubleFloat")):
        raise RefusalError("the DICOM file holds no image, or is incomplete")
    require_size(dataset.Rows * dataset.Columns)
    n_pages = max(1, int(dataset.get("NumberOfFrames") or 1))
    if "TransferSyntaxUID" not in dataset.file_meta:
        dataset.file_meta.TransferSyntaxUID = {
            (True, True): uid.ImplicitVRLittleEndian,
            (False, True): uid.ExplicitVRLittleEndian,
        }.get(dataset.original_encoding, uid.ExplicitVRBigEndian)  # type: ignore[arg-type]

    def decode(page: int) -> Image:
        bands, absent, notes = _frame(dataset, page, n_pages), {}, []
        if dataset.PhotometricInterpretation == "PALETTE COLOR":
            bands = apply_color_lut(bands, dataset)
        elif bands.ndim == 2:
            absent["padding"] = _is_padding(bands, dataset)
            if dataset.PhotometricInterpretation == "MONOCHROME1":
                notes.append("The file stores white as its lowest value, so values are reversed.")
            bands = _in_modality_units(bands, dataset, page)
        aspect = aspect_ratio(*_spacing(dataset, page))
        return from_bands(bands, absent=absent, notes=notes, pixel_aspect=aspect, is_medical=True)

    # A series repeats its positions, one for each time.
    positions = [_position(dataset, page) for page in range(len(_frame_groups(dataset)))]
    slices = list(dict.fromkeys(positions))
    is_series = 1 < len(slices) < n_pages == len(positions)

    def geometry(page: int) -> Geometry:
        corners = _corners(dataset, page)
        if not is_series:
            return Geometry(page, n_pages, corners=corners)
        return Geometry(
            slices.index(positions[page]),
            len(slices),
            time=positions[:page].count(positions[page]),
            n_times=positions.count(positions[page]),
            corners=corners,
        )

    is_lossy = dataset.file_meta.TransferSyntaxUID in _LOSSY
    return Stack(n_pages, decode, geometry, default_page=n_pages // 2, is_lossy=is_lossy)


def _require_inflated_size(content: bytes) -> None:
    """pydicom inflates a deflated file whole, before the image's size can be seen."""
    file = io.BytesIO(content)
    read_preamble(file, force=True)
    meta = read_dataset(file, False, True, stop_when=lambda tag, *_: tag.group != 2)
    if meta.get("TransferSyntaxUID") == uid.DeflatedExplicitVRLittleEndian:
        inflater, n_bytes = zlib.decompressobj(-zlib.MAX_WBITS), 0
        while chunk := file.read(2**14):
            n_bytes += len(inflater.decompress(chunk))
            require_unpacked_size(n_bytes)


def _frame(dataset: Dataset, page: int, n_pages: int) -> NDArray[Any]:
    """The stored values, with YBR turned into RGB."""
    syntax = dataset.file_meta.TransferSyntaxUID
    try:
        decoder = get_decoder(syntax)
    except NotImplementedError:
        raise RefusalError(
            "the DICOM file is a video or has an unknown compression; export it uncompressed"
        ) from None
    if not decoder.is_native:
        from chanviz.files.images import dicom_codecs

        if dicom_codecs.is_available(syntax):
            decoder = dicom_codecs.decoder_for(syntax)
        if not decoder.is_available:
            raise RefusalError(
                f"no decoder is installed for this DICOM file's compression, {syntax.name}; "
                "export it uncompressed"
            )
        # A compressed frame states a size of its own, which is the one that its decoder believes.
        frame = get_frame(dataset.PixelData, page, number_of_frames=n_pages)
        with suppress(UnidentifiedImageError):
            picture = Pillow.open(io.BytesIO(frame), formats=("JPEG", "JPEG2000"))
            require_size(picture.width * picture.height)
    return decoder.as_array(dataset, index=page)[0]


def _frame_groups(dataset: Dataset) -> list[Dataset]:
    return dataset.get("PerFrameFunctionalGroupsSequence") or []


def _group(dataset: Dataset, page: int, name: str) -> Dataset:
    """Enhanced files keep a frame's scaling and position in groups, its own or shared ones."""
    own = _frame_groups(dataset)[page : page + 1]
    for groups in (*own, *dataset.get("SharedFunctionalGroupsSequence", [])):
        if groups.get(name):
            return groups.get(name)[0]
    return dataset


def _numbers(dataset: Dataset, name: str, length: int) -> tuple[float, ...]:
    """Empty if the element is absent, blank or malformed."""
    with suppress(TypeError, ValueError):
        values = np.array(dataset.get(name), float).reshape(length)
        if np.isfinite(values).all():
            return tuple(values.tolist())
    return ()


def _in_modality_units(stored: NDArray[Any], dataset: Dataset, page: int) -> NDArray[Any]:
    scaling = _group(dataset, page, "PixelValueTransformationSequence")
    slope = float(scaling.get("RescaleSlope") or 1) * float(dataset.get("DoseGridScaling") or 1)
    intercept = float(scaling.get("RescaleIntercept") or 0)
    values = stored
    if has_table := bool(scaling.get("ModalityLUTSequence")):
        values, slope, intercept = apply_modality_lut(stored, scaling), 1, 0
    if dataset.PhotometricInterpretation == "MONOCHROME1":
        # Reversed between the values that the file could hold, so that all its frames are alike.
        ends = _stored_range(stored, dataset)
        ends = apply_modality_lut(ends, scaling) if has_table else ends
        slope, intercept = -slope, intercept + slope * float(ends.sum())
    return values if (slope, intercept) == (1, 0) else rescaled(values, slope, intercept)


def _stored_range(stored: NDArray[Any], dataset: Dataset) -> NDArray[Any]:
    if stored.dtype.kind == "f":
        return np.zeros(2, int)
    lowest = -(2 ** (dataset.BitsStored - 1)) if stored.dtype.kind == "i" else 0
    return np.array([lowest, lowest + 2**dataset.BitsStored - 1])


def _is_padding(stored: NDArray[Any], dataset: Dataset) -> Bools:
    """The filling around a scanner's round field of view."""
    ends = [dataset.get(name) for name in ("PixelPaddingValue", "PixelPaddingRangeLimit")]
    values = np.array([end for end in ends if isinstance(end, int)])
    if not values.size:
        return np.zeros(stored.shape, dtype=bool)
    values = values.astype(stored.dtype)  # Some scanners write a negative value as unsigned.
    return (values.min() <= stored) & (stored <= values.max())


def _spacing(dataset: Dataset, page: int) -> tuple[float, ...]:
    """A pixel's height and width."""
    measures = _group(dataset, page, "PixelMeasuresSequence")
    return next(filter(None, (_numbers(measures, name, 2) for name in _SPACINGS)), (1.0, 1.0))


def _position(dataset: Dataset, page: int) -> tuple[float, ...]:
    group = _group(dataset, page, "PlanePositionSequence")
    return _numbers(group, "ImagePositionPatient", 3) or (0.0, 0.0, 0.0)


def _corners(dataset: Dataset, page: int) -> Floats:
    """A file that does not say where it lies is axial and at the origin, as in ITK."""
    plane = _group(dataset, page, "PlaneOrientationSequence")
    cosines = _numbers(plane, "ImageOrientationPatient", 6) or (1.0, 0.0, 0.0, 0.0, 1.0, 0.0)
    across, down = np.reshape(cosines, (2, 3))
    first = np.array(_position(dataset, page))
    if page and _group(dataset, page, "PlanePositionSequence") is dataset:  # that of frame 0
        first += np.cross(across, down) * _depth(dataset, page)
    height, width = _spacing(dataset, page)
    bottom, right = (dataset.Rows - 1) * height * down, (dataset.Columns - 1) * width * across
    return (
        first + np.array([[np.zeros(3), right], [bottom, bottom + right]])
    ) * _TO_RIGHT_AND_FRONT


def _depth(dataset: Dataset, page: int) -> float:
    """How far a frame lies from the first."""
    if offsets := _numbers(dataset, "GridFrameOffsetVector", int(dataset.NumberOfFrames)):
        return offsets[page] - offsets[0]
    measures = _group(dataset, page, "PixelMeasuresSequence")
    steps = _numbers(measures, "SpacingBetweenSlices", 1) + _numbers(measures, "SliceThickness", 1)
    return page * (steps[0] if steps else 1)
