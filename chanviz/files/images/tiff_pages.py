"""What the samples of one TIFF page mean, and writing such a page."""

import io
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffPage

from chanviz.files.images.pixels import Image, aspect_ratio, from_bands, left_out, rescaled, upright
from chanviz.maths.arrays import Bools

N_BANDS: dict[int, int] = {
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.SEPARATED: 4,
}


def n_layers(directory: TiffPage) -> int:
    """Its planes, times the bands of a grey image."""
    return directory.imagedepth * _n_greys(directory)


def palette_of(directory: TiffPage) -> NDArray[np.uint8]:
    return (np.transpose(directory.tags["ColorMap"].value) >> 8).astype(np.uint8)


def page_image(
    directory: TiffPage,
    samples: NDArray[Any],
    layer: int,
    *,
    ignore_display: bool,
    shown: Bools | None,
    as_map: bool,
) -> Image:
    """One layer of a directory. `ignore_display` ignores a palette and white-is-zero."""
    plane, first = divmod(layer, _n_greys(directory))
    samples = np.moveaxis(samples[:, plane], 0, -1)
    samples = samples.reshape(*samples.shape[:2], -1)
    if samples.dtype == bool:
        samples = samples.astype(np.uint8)
    n_bands = N_BANDS[directory.photometric]
    bands = samples[..., first : first + n_bands]
    alpha = samples[..., n_bands : n_bands + 1] if _alpha(directory) else None
    n_used = n_bands * _n_greys(directory) + (alpha is not None)
    notes = left_out(samples.shape[2] - n_used, "extra band")
    absent = {} if shown is None else {"masked": ~shown}
    if (no_data := directory.tags.valueof("GDAL_NODATA", "").strip()) != "":
        absent["no-data"] = _is_no_data(bands, float(no_data.replace(",", ".")))

    if alpha is not None and _alpha(directory) == EXTRASAMPLE.ASSOCALPHA:
        full = _full(directory)
        bands = _rounded(bands * (full / np.where(alpha > 0, alpha, full)), directory)
    if ignore_display and directory.photometric in (PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.PALETTE):
        notes.append("The display colours (LUT) are ignored, and the stored values are used.")
    else:
        bands = _as_displayed(bands, directory, notes)
    bands = _calibrated(bands, directory.parent.imagej_metadata or {}, notes)

    orientation = directory.tags.valueof("Orientation", 1)
    return from_bands(
        upright(bands if alpha is None else np.dstack([bands, alpha]), orientation),
        absent={kind: upright(pixels, orientation) for kind, pixels in absent.items()},
        notes=notes,
        as_map=as_map,
    )


def tiff_bytes(image: Image) -> bytes:
    """The mask becomes alpha and the pixel's size or aspect a resolution."""
    bands, aspect = image.pixels, aspect_ratio(image.pixel_aspect, 1)
    if is_masked := not image.mask.all():
        opaque = 1 if bands.dtype.kind == "f" else np.iinfo(bands.dtype).max
        bands = np.dstack([bands, np.full(image.mask.shape, opaque, bands.dtype)])
        bands[~image.mask] = 0
    height, width = image.pixel_size or (1 / aspect.denominator, 1 / aspect.numerator)
    file = io.BytesIO()
    tifffile.imwrite(
        file,
        bands,
        photometric="rgb" if image.pixels.ndim == 3 else "minisblack",
        planarconfig="contig" if bands.ndim == 3 else None,
        extrasamples=["unassalpha"] if is_masked else None,
        resolution=(1 / width, 1 / height),
        resolutionunit="none",
        compression=COMPRESSION.ADOBE_DEFLATE,
        metadata={"unit": image.unit} if image.unit else None,
        software=False,
    )
    return file.getvalue()


def _alpha(directory: TiffPage) -> int | None:
    """The kind of the first extra sample, if it is alpha."""
    kinds = directory.extrasamples[:1]
    return next((kind for kind in kinds if kind != EXTRASAMPLE.UNSPECIFIED), None)


def _n_greys(directory: TiffPage) -> int:
    is_grey = N_BANDS.get(directory.photometric) == 1
    return directory.samplesperpixel if is_grey and not _alpha(directory) else 1


def _full(directory: TiffPage) -> int:
    """The sample of white, or of full ink."""
    kind = np.dtype(directory.dtype).kind
    return 1 if kind == "f" else 2 ** (directory.bitspersample - (kind == "i")) - 1


def _rounded(values: NDArray[Any], directory: TiffPage) -> NDArray[Any]:
    if np.dtype(directory.dtype).kind != "f":
        values = np.rint(values).clip(0, _full(directory))
    return values.astype(directory.dtype)


def _is_no_data(bands: NDArray[Any], value: float) -> Bools:
    """As in GDAL, a colour pixel is no-data when all its bands are."""
    is_equal = bands == value
    if bands.dtype.kind == "f":  # The extreme float is often written with only six digits.
        extreme = np.copysign(np.finfo(bands.dtype).max, value)
        if np.isclose(value, extreme):
            is_equal |= bands == extreme
    return is_equal.all(axis=2)


def _as_displayed(bands: NDArray[Any], directory: TiffPage, notes: list[str]) -> NDArray[Any]:
    """Grey or RGB, in which larger is brighter."""
    match directory.photometric:
        case PHOTOMETRIC.PALETTE:
            return palette_of(directory)[bands[..., 0]]
        case PHOTOMETRIC.MINISWHITE:
            notes.append("The file stores white as 0, so its values are reversed.")
            kind = bands.dtype.kind
            return _full(directory) - bands if kind == "u" else ~bands if kind == "i" else -bands
        case PHOTOMETRIC.SEPARATED:
            notes.append("The four inks are turned into red, green and blue.")
            full = _full(directory)
            return _rounded((full - bands[..., :3]) * (1 - bands[..., 3:] / full), directory)
    return bands


def _calibrated(bands: NDArray[Any], imagej: dict[str, Any], notes: list[str]) -> NDArray[Any]:
    """ImageJ's straight line c0 + c1 x, which is also how it stores signed 16-bit values."""
    if "cf" not in imagej:
        return bands
    if imagej["cf"] != 0:
        notes.append("ImageJ's calibration curve is ignored, and the stored values are used.")
        return bands
    return rescaled(bands, float(imagej.get("c1", 1)), float(imagej.get("c0", 0)))
