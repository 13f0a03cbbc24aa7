"""The images that Pillow reads: PNG, JPEG, WebP, and palette, one-bit, YCbCr or Lab TIFF."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, ImageFile, ImageOps
from PIL import Image as Pillow

from chanviz.files.pixels import Image, chosen_page, pixels_and_mask, require_size, upright

_PNG_DEPTH = 24  # where a PNG file states its bits per sample


def read_picture(content: bytes, page: int | None, keep_indices: bool = False) -> Image:
    picture = opened(content)
    n_pages = getattr(picture, "n_frames", 1)
    page = chosen_page(page, n_pages)
    picture.seek(page)
    require_size(picture.width * picture.height)
    if picture.format == "PNG" and content[_PNG_DEPTH] == 16 and picture.mode != "I;16":
        import imagecodecs  # Pillow keeps only the high byte of 16-bit colour.

        orientation = picture.getexif().get(ExifTags.Base.Orientation, 1)
        return Image(*pixels_and_mask(upright(imagecodecs.png_decode(content), orientation)))
    ImageOps.exif_transpose(picture, in_place=True)
    return Image(*pixels_and_mask(_bands(picture, keep_indices)), n_pages, page)


def opened(content: bytes) -> ImageFile.ImageFile:
    """The picture with its header read and nothing decoded."""
    return Pillow.open(io.BytesIO(content), formats=("PNG", "JPEG", "WEBP", "TIFF"))


def _bands(picture: Pillow.Image, keep_indices: bool) -> NDArray[Any]:
    if keep_indices and picture.mode == "P":
        return np.dstack([np.asarray(picture), np.asarray(picture.convert("RGBA"))[..., 3]])
    if picture.mode not in ("1", "L", "LA", "I;16"):
        return np.asarray(picture.convert("RGBA" if picture.has_transparency_data else "RGB"))
    grey = np.asarray(picture).astype(np.uint16 if picture.mode == "I;16" else np.uint8)
    if (hidden := picture.info.get("transparency")) is None:
        return grey
    return np.dstack([grey, grey != (bool(hidden) if picture.mode == "1" else hidden)])
