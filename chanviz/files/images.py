"""Images in their own units, and region maps as palette PNGs."""

import io
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image as Pillow
from PIL import ImageColor, ImageFile, ImageOps, UnidentifiedImageError
from PIL.TiffImagePlugin import (
    BITSPERSAMPLE,
    PHOTOMETRIC_INTERPRETATION,
    PLANAR_CONFIGURATION,
    SAMPLEFORMAT,
    TiffImageFile,
)

from chanviz.files.source import Source, read_bytes
from chanviz.maths.arrays import Bools, require_whole
from chanviz.maths.segmentation import OUTSIDE, RegionMap

MOST_MEGAPIXELS = 100

_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF")
_DEEP_GREY_MODES = ("I", "F", "I;16", "I;16L", "I;16B", "I;16N")
_UNSIGNED, _SIGNED = 1, 2  # TIFF sample formats
_WHITE_IS_ZERO = 0


@dataclass(frozen=True, eq=False)
class Image:
    """`pixels` is [height, width] or [height, width, 3], upright and in the file's own units.

    `mask` is true for the pixels that are neither transparent nor NaN or infinite.
    """

    pixels: NDArray[Any]
    mask: Bools
    n_pages: int = 1


def read_image(source: Source, page: int = 0) -> Image:
    """A PNG, JPEG, WebP or TIFF image; `page` chooses from a stack."""
    content = read_bytes(source)
    try:
        with warnings.catch_warnings(action="ignore"):
            picture = _opened(content, 0)
            n_pages = getattr(picture, "n_frames", 1)
            require_whole("page", page, 0)
            if page >= n_pages:
                raise ValueError(f"page must be below {n_pages}, the number of pages; got {page}")
            pixels, mask = _pixels_and_mask(content, page)
    except UnidentifiedImageError:
        raise ValueError(
            "the file is not a PNG, JPEG, WebP or TIFF image, or has a sample type that cannot be "
            "read, such as 64-bit floats"
        ) from None
    except Pillow.DecompressionBombError:
        raise _too_large() from None
    except (OSError, SyntaxError, EOFError) as error:
        raise ValueError(f"the image is damaged or incomplete ({error})") from None
    if pixels.dtype.kind == "f":
        mask = mask & np.isfinite(pixels)
    return Image(pixels, mask, n_pages)


def _too_large() -> ValueError:
    return ValueError(f"the image is larger than the limit of {MOST_MEGAPIXELS} megapixels")


def _opened(content: bytes, page: int) -> ImageFile.ImageFile:
    """The picture with its header read and nothing decoded."""
    picture = Pillow.open(io.BytesIO(content), formats=_FORMATS)
    picture.seek(page)
    if picture.width * picture.height > MOST_MEGAPIXELS * 1e6:
        raise _too_large()
    return picture


def _pixels_and_mask(content: bytes, page: int) -> tuple[NDArray[Any], Bools]:
    picture = _opened(content, page)
    tags: dict[int, Any] = dict(picture.tag_v2) if isinstance(picture, TiffImageFile) else {}
    layout = _raw_mode(picture)
    is_deep = ";16" in layout or 16 in tags.get(BITSPERSAMPLE, ())

    if is_deep and picture.mode not in _DEEP_GREY_MODES:
        if picture.mode not in ("RGB", "RGBA") or tags.get(PLANAR_CONFIGURATION) == 2:
            raise ValueError("a 16-bit colour image must be RGB with its bands interleaved")
        bands = _deep_bands(content, page, layout)
    elif picture.mode in (*_DEEP_GREY_MODES, "L"):
        bands = _in_tiff_units(_upright(picture), tags)[..., None]
    elif picture.mode == "1":
        bands = _upright(picture).astype(np.uint8)[..., None]
    else:
        mode = "LA" if picture.mode == "LA" else "RGBA" if picture.has_transparency_data else "RGB"
        bands = np.asarray(ImageOps.exif_transpose(picture).convert(mode))

    if bands.shape[2] in (2, 4):
        bands, mask = bands[..., :-1], bands[..., -1] > 0
    elif "transparency" in picture.info:
        mask = (bands != picture.info["transparency"]).any(axis=2)
    else:
        mask = np.ones(bands.shape[:2], dtype=bool)
    is_grey = all(np.array_equal(band, bands[..., 0]) for band in np.moveaxis(bands, 2, 0)[1:])
    return np.ascontiguousarray(bands[..., 0] if is_grey else bands), mask


def _upright(picture: Pillow.Image) -> NDArray[Any]:
    ImageOps.exif_transpose(picture, in_place=True)
    pixels = np.asarray(picture)
    return pixels.astype(pixels.dtype.newbyteorder("="), copy=False)


def _in_tiff_units(pixels: NDArray[Any], tags: dict[int, Any]) -> NDArray[Any]:
    """Pillow misreads the sign of two sample types, and inverts white-is-zero only at 8 bits."""
    sample_format, bits = tags.get(SAMPLEFORMAT, (_UNSIGNED,))[0], tags.get(BITSPERSAMPLE, (0,))[0]
    if (sample_format, bits) == (_SIGNED, 8):
        return pixels.view(np.int8)
    if (sample_format, bits) == (_UNSIGNED, 32):
        pixels = pixels.view(np.uint32)
    if tags.get(PHOTOMETRIC_INTERPRETATION) == _WHITE_IS_ZERO and bits > 8:
        return 2**bits - 1 - pixels if pixels.dtype.kind == "u" else -pixels
    return pixels


def _raw_mode(picture: ImageFile.ImageFile) -> str:
    arguments = picture.tile[0].args if picture.tile else ""
    return str(arguments[0] if isinstance(arguments, tuple) else arguments)


def _deep_bands(content: bytes, page: int, layout: str) -> NDArray[Any]:
    """Pillow keeps only the high byte of 16-bit colour. The other byte order gives the low."""

    def decoded_as(raw_mode: str) -> NDArray[Any]:
        picture = _opened(content, page)
        picture.tile = [
            tile._replace(
                args=(raw_mode, *tile.args[1:]) if isinstance(tile.args, tuple) else raw_mode
            )
            for tile in picture.tile
        ]
        return _upright(picture).astype(np.uint16)

    if layout == "LA;16B":
        four_bytes = decoded_as("RGBA")
        return four_bytes[..., ::2] << 8 | four_bytes[..., 1::2]
    if layout.startswith("RGBa"):
        raise ValueError("a 16-bit colour image must not have premultiplied alpha")
    is_big_endian = layout.endswith("B") or (layout.endswith("N") and sys.byteorder == "big")
    return decoded_as(layout) << 8 | decoded_as(layout[:-1] + ("L" if is_big_endian else "B"))


def region_map_png(region_map: RegionMap, colours: Sequence[str]) -> bytes:
    """A palette PNG whose indices are the region numbers; 255, outside the mask, is transparent."""
    palette = [band for colour in colours for band in ImageColor.getrgb(colour)[:3]]
    picture = Pillow.fromarray(region_map)
    picture.putpalette(palette + [0] * (768 - len(palette)))
    file = io.BytesIO()
    picture.save(file, "PNG", transparency=OUTSIDE)
    return file.getvalue()
