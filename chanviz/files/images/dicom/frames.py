"""The frames of DICOM files in the modality's units."""

import io
import zlib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image as Pillow
from PIL import UnidentifiedImageError
from pydicom import Dataset, dcmread, uid
from pydicom.encaps import get_frame
from pydicom.filereader import read_dataset, read_preamble
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut

from chanviz.files.images.dicom.places import (
    arranged,
    echo_time,
    frame_places,
    group_of,
    is_film,
    n_frames,
    pixel_size,
)
from chanviz.files.images.pixels import Image, from_bands, require_size, rescaled, with_size
from chanviz.files.images.stack import Stack
from chanviz.files.source import RefusalError, require_unpacked_size
from chanviz.maths.arrays import Bools

MOST_FRAMES = 20_000

_LOSSY = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit, uid.JPEGLSNearLossless)
_LATER = 4096  # bytes. Longer values stay on the disk until they are used.


def open_dicom(content: bytes) -> Stack:
    dataset = read_header(content)
    if not has_image(dataset):
        raise RefusalError("the DICOM file holds no image, or is incomplete")
    return open_frames([dataset])


def read_header(file: bytes | Path) -> Dataset:
    with io.BytesIO(file) if isinstance(file, bytes) else file.open("rb") as stream:
        _require_inflated_size(stream)
    if isinstance(file, bytes):
        dataset = dcmread(io.BytesIO(file), force=True)
    else:
        dataset = dcmread(file, force=True, defer_size=_LATER)
    if "TransferSyntaxUID" not in dataset.file_meta:
        dataset.file_meta.TransferSyntaxUID = {
            (True, True): uid.ImplicitVRLittleEndian,
            (False, True): uid.ExplicitVRLittleEndian,
        }.get(dataset.original_encoding, uid.ExplicitVRBigEndian)  # type: ignore[arg-type]
    return dataset


def has_image(dataset: Dataset) -> bool:
    return any(f"{kind}PixelData" in dataset for kind in ("", "Float", "DoubleFloat"))


def open_frames(datasets: Sequence[Dataset]) -> Stack:
    """The pages of one file keep their order. Those of several go by time, and then by position."""
    require_size(datasets[0].Rows * datasets[0].Columns)
    if sum(map(n_frames, datasets)) > MOST_FRAMES:
        raise RefusalError(f"the scan has more than the limit of {MOST_FRAMES:,} frames")
    is_one_file = len(datasets) == 1
    frames = [(dataset, page) for dataset in datasets for page in range(n_frames(dataset))]
    places = [place for dataset in datasets for place in frame_places(dataset)]
    echoes = [echo_time(*frame) for frame in frames]
    if not is_one_file:
        order = sorted(range(len(frames)), key=echoes.__getitem__)
        frames, places = [frames[k] for k in order], [places[k] for k in order]
    places = arranged(places, keep_direction=is_one_file)
    if is_film(datasets[0]) and len(frames) > len(datasets):
        places = [
            replace(place, slice=0, n_slices=1, time=page, n_times=len(places))
            for page, place in enumerate(places)
        ]
    if not is_one_file:
        order = sorted(range(len(frames)), key=lambda k: (places[k].time, places[k].slice))
        frames, places = [frames[k] for k in order], [places[k] for k in order]

    counts, notes = Counter(place.slice for place in places).values(), []
    if min(counts) < max(counts):
        notes.append(
            f"The positions have from {min(counts)} to {max(counts)} images each, so some times "
            "may be mixed. They are taken in the order of the images' numbers."
        )
    return Stack(
        len(frames),
        lambda page: _image(*frames[page]),
        places.__getitem__,
        default_page=len(frames) // 2 if is_one_file else len(counts) // 2,
        is_lossy=datasets[0].file_meta.TransferSyntaxUID in _LOSSY,
        times_are_bands=len(set(echoes)) == max(counts),
        volume_notes=tuple(notes),
    )


def _image(dataset: Dataset, page: int) -> Image:
    bands, absent, notes = _frame(dataset, page), {}, []
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        bands = apply_color_lut(bands, dataset)
    elif bands.ndim == 2:
        absent["padding"] = _is_padding(bands, dataset)
        if dataset.PhotometricInterpretation == "MONOCHROME1":
            notes.append("The file stores white as its lowest value, so values are reversed.")
        bands = _in_modality_units(bands, dataset, page)
    image = from_bands(bands, absent=absent, notes=notes, is_medical=True)
    return with_size(image, *pixel_size(dataset, page))


def _require_inflated_size(file: BinaryIO) -> None:
    """pydicom inflates a deflated file whole, before the image's size can be seen."""
    read_preamble(file, force=True)
    meta = read_dataset(file, False, True, stop_when=lambda tag, *_: tag.group != 2)
    if meta.get("TransferSyntaxUID") == uid.DeflatedExplicitVRLittleEndian:
        inflater, n_bytes = zlib.decompressobj(-zlib.MAX_WBITS), 0
        while chunk := file.read(2**14):
            n_bytes += len(inflater.decompress(chunk))
            require_unpacked_size(n_bytes)


def _frame(dataset: Dataset, page: int) -> NDArray[Any]:
    """The stored values, with YBR turned into RGB."""
    syntax = dataset.file_meta.TransferSyntaxUID
    try:
        decoder = get_decoder(syntax)
    except NotImplementedError:
        raise RefusalError(
            "the DICOM file is a video or has an unknown compression; export it uncompressed"
        ) from None
    if not decoder.is_native:
        from chanviz.files.images.dicom import codecs

        if codecs.is_available(syntax):
            decoder = codecs.decoder_for(syntax)
        if not decoder.is_available:
            raise RefusalError(
                f"no decoder is installed for this DICOM file's compression, {syntax.name}; "
                "export it uncompressed"
            )
        # A compressed frame states a size of its own, which is the one that its decoder believes.
        frame = get_frame(dataset.PixelData, page, number_of_frames=n_frames(dataset))
        with suppress(UnidentifiedImageError):
            picture = Pillow.open(io.BytesIO(frame), formats=("JPEG", "JPEG2000"))
            require_size(picture.width * picture.height)
    return decoder.as_array(dataset, index=page)[0]


def _in_modality_units(stored: NDArray[Any], dataset: Dataset, page: int) -> NDArray[Any]:
    scaling = group_of(dataset, page, "PixelValueTransformationSequence")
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
