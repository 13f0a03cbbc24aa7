"""One frame of a DICOM file in the modality's units, through pydicom."""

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
from pydicom.pixels.utils import pixel_array

from chanviz.files import source
from chanviz.files.pixels import Image, aspect_ratio, chosen_page, pixels_and_mask, require_size
from chanviz.files.source import RefusalError
from chanviz.maths.arrays import Bools

_SPACINGS = ("PixelSpacing", "ImagerPixelSpacing", "NominalScannedPixelSpacing", "PixelAspectRatio")


def read_dicom(content: bytes, page: int | None) -> Image:
    _require_inflated_size(content)
    dataset = dcmread(io.BytesIO(content), force=True)
    if not any(f"{kind}PixelData" in dataset for kind in ("", "Float", "DoubleFloat")):
        raise RefusalError("the DICOM file holds no image, or is incomplete")
    require_size(dataset.Rows * dataset.Columns)
    n_pages = max(1, int(dataset.get("NumberOfFrames") or 1))
    page = chosen_page(page, n_pages, n_pages // 2)

    stored = _frame(dataset, page, n_pages)
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        pixels, mask = pixels_and_mask(apply_color_lut(stored, dataset))
    elif stored.ndim == 3:
        pixels, mask = pixels_and_mask(stored)
    else:
        pixels, mask = pixels_and_mask(_in_modality_units(stored, dataset, page))
        mask &= ~_is_padding(stored, dataset)
    return Image(pixels, mask, n_pages, page, _aspect(dataset, page), is_medical=True)


def _require_inflated_size(content: bytes) -> None:
    """pydicom inflates a deflated file whole, before the image's size can be seen."""
    file = io.BytesIO(content)
    read_preamble(file, force=True)
    meta = read_dataset(file, False, True, stop_when=lambda tag, *_: tag.group != 2)
    if meta.get("TransferSyntaxUID") == uid.DeflatedExplicitVRLittleEndian:
        inflater, n_bytes = zlib.decompressobj(-zlib.MAX_WBITS), 0
        while chunk := file.read(2**14):
            n_bytes += len(inflater.decompress(chunk))
            source.require_unpacked_size(n_bytes, source.MOST_UNPACKED_MEGABYTES)


def _frame(dataset: Dataset, page: int, n_pages: int) -> NDArray[Any]:
    """The stored values, with YBR turned into RGB."""
    if "TransferSyntaxUID" not in dataset.file_meta:
        dataset.file_meta.TransferSyntaxUID = {
            (True, True): uid.ImplicitVRLittleEndian,
            (False, True): uid.ExplicitVRLittleEndian,
        }.get(dataset.original_encoding, uid.ExplicitVRBigEndian)  # type: ignore[arg-type]
    syntax = dataset.file_meta.TransferSyntaxUID
    try:
        decoder = get_decoder(syntax)
    except NotImplementedError:
        raise RefusalError(
            "the DICOM file is a video or has an unknown compression; export it uncompressed"
        ) from None
    if decoder.is_native:
        return pixel_array(dataset, index=page)

    # A compressed frame states a size of its own, which is the one that its decoder believes.
    frame = get_frame(dataset.PixelData, page, number_of_frames=n_pages)
    with suppress(UnidentifiedImageError):
        picture = Pillow.open(io.BytesIO(frame), formats=("JPEG", "JPEG2000"))
        require_size(picture.width * picture.height)
    try:
        return pixel_array(dataset, index=page)
    except RuntimeError:
        is_twelve_bit = syntax == uid.JPEGExtended12Bit and len(decoder.available_plugins) < 2
        if decoder.is_available and not is_twelve_bit:
            raise
        raise RefusalError(
            f"no decoder is installed for this DICOM file's compression, {syntax.name}; export it "
            "uncompressed, or install a decoder for pydicom (`pip install python-gdcm` reads most)"
        ) from None


def _group(dataset: Dataset, page: int, name: str) -> Dataset:
    """Enhanced files keep a frame's scaling and spacing in groups, its own or shared ones."""
    own = dataset.get("PerFrameFunctionalGroupsSequence", [])[page : page + 1]
    for groups in (*own, *dataset.get("SharedFunctionalGroupsSequence", [])):
        if groups.get(name):
            return groups.get(name)[0]
    return dataset


def _in_modality_units(stored: NDArray[Any], dataset: Dataset, page: int) -> NDArray[Any]:
    scaling = _group(dataset, page, "PixelValueTransformationSequence")
    for name in ("RescaleSlope", "RescaleIntercept"):
        if name in scaling and scaling.get(name) is None:
            delattr(scaling, name)
    values = apply_modality_lut(stored, scaling)
    if dataset.PhotometricInterpretation == "MONOCHROME1":
        values = _lowest_plus_highest(stored, dataset, scaling) - values.astype(float)
    if stored.dtype.kind != "f" and values.dtype.kind == "f":
        for dtype in (np.int16, np.int32):  # Whole numbers, such as Hounsfield units, stay whole.
            if np.abs(values).max() <= np.iinfo(dtype).max and (values == values.round()).all():
                return values.astype(dtype)
    return values


def _lowest_plus_highest(stored: NDArray[Any], dataset: Dataset, scaling: Dataset) -> float:
    """Of the values that the file could hold, so that all its frames are inverted alike."""
    if stored.dtype.kind == "f":
        return 0
    lowest = -(2 ** (dataset.BitsStored - 1)) if stored.dtype.kind == "i" else 0
    ends = np.array([lowest, lowest + 2**dataset.BitsStored - 1])
    return float(apply_modality_lut(ends, scaling).astype(float).sum())


def _is_padding(stored: NDArray[Any], dataset: Dataset) -> Bools:
    """The filling around a scanner's round field of view."""
    ends = [dataset.get(name) for name in ("PixelPaddingValue", "PixelPaddingRangeLimit")]
    values = np.array([end for end in ends if isinstance(end, int)])
    if not values.size:
        return np.zeros(stored.shape, dtype=bool)
    values = values.astype(stored.dtype)  # Some scanners write a negative value as unsigned.
    return (values.min() <= stored) & (stored <= values.max())


def _aspect(dataset: Dataset, page: int) -> float:
    for name in _SPACINGS:
        with suppress(TypeError, ValueError):
            height, width = map(float, _group(dataset, page, "PixelMeasuresSequence").get(name))
            return float(aspect_ratio(height, width))
    return 1.0
