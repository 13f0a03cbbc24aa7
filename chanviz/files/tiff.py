"""TIFF files of any sample type, through tifffile."""

import io
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from chanviz.files.pictures import read_picture
from chanviz.files.pixels import (
    Image,
    aspect_ratio,
    chosen_page,
    pixels_and_mask,
    require_size,
    upright,
)
from chanviz.files.source import RefusalError

_N_BANDS: dict[int, int] = {
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.SEPARATED: 4,
}


def read_tiff(content: bytes, page: int | None) -> Image:
    """The planes of a volume, and the bands of a grey image that has several, count as pages."""
    with tifffile.TiffFile(io.BytesIO(content)) as file:
        n_layers = file.pages.first.imagedepth * _n_greys(file.pages.first)
        n_pages = len(file.pages) * n_layers
        page = chosen_page(page, n_pages)
        stored = file.pages[page // n_layers].aspage()
        require_size(stored.size / min(stored.samplesperpixel, 4))
        require_size(stored.tilewidth * stored.tilelength)
        orientation = stored.tags.valueof("Orientation", 1)
        if stored.photometric in _N_BANDS and stored.bitspersample != 1:
            pixels, mask = pixels_and_mask(upright(_bands(stored, page % n_layers), orientation))
        elif stored.bitspersample <= 8:
            picture = read_picture(content, page)
            pixels, mask = picture.pixels, picture.mask
        else:
            raise RefusalError("a TIFF image of more than 8 bits must be grey, RGB or CMYK")
        across, down = stored.resolution
    aspect = aspect_ratio(down, across) if orientation > 4 else aspect_ratio(across, down)
    return Image(pixels, mask, n_pages, page, float(aspect))


def tiff_bytes(image: Image) -> bytes:
    """The mask becomes alpha and the pixel aspect a resolution without a unit."""
    bands, aspect = image.pixels, aspect_ratio(image.pixel_aspect, 1)
    if is_masked := not image.mask.all():
        opaque = 1 if bands.dtype.kind == "f" else np.iinfo(bands.dtype).max
        bands = np.dstack([bands, image.mask * bands.dtype.type(opaque)])
    file = io.BytesIO()
    tifffile.imwrite(
        file,
        bands,
        photometric="rgb" if image.pixels.ndim == 3 else "minisblack",
        planarconfig="contig" if bands.ndim == 3 else None,
        extrasamples=["unassalpha"] if is_masked else None,
        resolution=(aspect.numerator, aspect.denominator),
        resolutionunit="none",
        compression=COMPRESSION.ADOBE_DEFLATE,
        metadata=None,
        software=False,
    )
    return file.getvalue()


def _alpha(stored: tifffile.TiffPage) -> int | None:
    """The kind of the first extra sample, if it is alpha."""
    return next((kind for kind in stored.extrasamples[:1] if kind != EXTRASAMPLE.UNSPECIFIED), None)


def _n_greys(stored: tifffile.TiffPage) -> int:
    is_grey = _N_BANDS.get(stored.photometric) == 1
    return stored.samplesperpixel if is_grey and not _alpha(stored) else 1


def _bands(stored: tifffile.TiffPage, layer: int) -> NDArray[Any]:
    """Grey or RGB, perhaps with alpha."""
    plane, first = divmod(layer, _n_greys(stored))
    samples = np.moveaxis(stored.asarray(squeeze=False)[:, plane], 0, -1)
    samples = samples.reshape(*samples.shape[:2], -1)
    n_bands, dtype = _N_BANDS[stored.photometric], samples.dtype
    bands = samples[..., first : first + n_bands]
    alpha = samples[..., n_bands : n_bands + 1] if _alpha(stored) else None
    full = 1 if dtype.kind == "f" else 2 ** (stored.bitspersample - (dtype.kind == "i")) - 1

    def rounded(values: NDArray[Any]) -> NDArray[Any]:
        return (values if dtype.kind == "f" else np.rint(values).clip(0, full)).astype(dtype)

    if alpha is not None and _alpha(stored) == EXTRASAMPLE.ASSOCALPHA:
        bands = rounded(bands * (full / np.where(alpha > 0, alpha, full)))
    if stored.photometric == PHOTOMETRIC.SEPARATED:
        bands = rounded((full - bands[..., :3]) * (1 - bands[..., 3:] / full))
    elif stored.photometric == PHOTOMETRIC.MINISWHITE:
        bands = full - bands if dtype.kind == "u" else ~bands if dtype.kind == "i" else -bands
    return bands if alpha is None else np.dstack([bands, alpha])
