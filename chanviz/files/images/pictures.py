"""The images that Pillow reads: PNG, JPEG, WebP, BMP, GIF, PGM, and fax, YCbCr or Lab TIFF."""

import io
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, ImageFile
from PIL import Image as Pillow

from chanviz.files.images.pixels import Geometry, Image, from_bands, left_out, require_size, upright
from chanviz.files.images.stack import Stack

PICTURE_SIGNATURE = re.compile(rb"\x89PNG|\xff\xd8|RIFF|BM|GIF8|P[1-6f]\s")

_PNG_DEPTH = 24  # where a PNG file states its bits per sample


def open_picture(content: bytes, as_map: bool) -> Stack:
    formats = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "PPM", "TIFF")
    picture = Pillow.open(io.BytesIO(content), formats=formats)
    require_size(picture.width * picture.height)
    n_pages, notes = getattr(picture, "n_frames", 1), []
    if picture.format == "MPO":  # Phones add previews, depth maps and gain maps.
        n_pages, notes = 1, left_out(n_pages - 1, "extra picture")
    if picture.mode == "CMYK":
        notes.append("The four inks are turned into red, green and blue.")
    palette = None
    if as_map and picture.mode == "P" and picture.format != "GIF":  # GIF writers renumber colours.
        palette = np.zeros((256, 3), np.uint8)
        colours = picture.getpalette() or []
        palette.flat[: len(colours)] = colours

    def decode(page: int) -> Image:
        picture.seek(page)
        require_size(picture.width * picture.height)
        return from_bands(_bands(picture, content, palette is not None), notes=notes, as_map=as_map)

    is_lossy = picture.format in ("JPEG", "MPO") or (
        picture.format == "WEBP" and b"VP8L" not in content
    )

    def geometry(page: int) -> Geometry:
        return Geometry(0, 1, time=page, n_times=n_pages)  # An animation's frames are not slices.

    return Stack(
        n_pages, decode, geometry if n_pages > 1 else None, palette=palette, is_lossy=is_lossy
    )


def _bands(picture: ImageFile.ImageFile, content: bytes, keep_indices: bool) -> NDArray[Any]:
    if picture.format == "PPM" and picture.mode not in ("1", "F"):
        return _netpbm_samples(picture, content)
    if picture.format == "PNG" and content[_PNG_DEPTH] == 16 and picture.mode != "I;16":
        import imagecodecs  # Pillow keeps only the high byte of 16-bit colour.

        orientation = picture.getexif().get(ExifTags.Base.Orientation, 1)
        return upright(imagecodecs.png_decode(content), orientation)

    if keep_indices:
        bands = np.dstack([np.asarray(picture), np.asarray(picture.convert("RGBA"))[..., 3]])
    elif picture.mode not in ("1", "L", "LA", "I;16", "F"):
        mode = "RGBA" if picture.has_transparency_data else "RGB"
        bands = np.asarray(picture if picture.mode == mode else picture.convert(mode))
    else:
        bands = np.asarray(picture)
        if (hidden := picture.info.get("transparency")) is not None:
            bands = np.dstack([bands, bands != (bool(hidden) if picture.mode == "1" else hidden)])
    return upright(bands, picture.getexif().get(ExifTags.Base.Orientation, 1))


def _netpbm_samples(picture: ImageFile.ImageFile, content: bytes) -> NDArray[Any]:
    """Pillow reads the header. It would stretch the samples to 8 or 16 bits."""
    decoder, _, offset, arguments = picture.tile[0]
    is_deep = picture.mode == "I" or (isinstance(arguments, tuple) and arguments[-1] > 255)
    dtype = ">u2" if is_deep else "u1"
    shape = (picture.height, picture.width, len(picture.getbands()))
    if decoder == "ppm_plain":
        samples = np.fromstring(re.sub(rb"#[^\r\n]*", b"", content[offset:]), np.uint16, sep=" ")
    else:
        samples = np.frombuffer(content, dtype, count=np.prod(shape), offset=offset)
    return samples.astype(dtype).reshape(shape)
