"""Images in their own units, whatever their format."""

import gzip
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import UnidentifiedImageError
from PIL.Image import DecompressionBombError

from chanviz.files.images.npy import open_npy
from chanviz.files.images.pictures import PICTURE_SIGNATURE, open_picture
from chanviz.files.images.pixels import Image, too_large
from chanviz.files.images.stack import Stack
from chanviz.files.source import RefusalError, Source, read_bytes, read_unpacked
from chanviz.maths.arrays import require_whole

_FORMATS = "PNG, JPEG, WebP, TIFF, DICOM or NIfTI image, nor BMP, GIF, PGM, MGZ or NumPy's .npy"
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_BARE_DICOM_SIGNATURES = (b"\x02\0", b"\x08\0", b"\0\x08")  # the first group, with no preamble


def read_image(source: Source, page: int | None = None) -> Image:
    """A PNG, JPEG, WebP, BMP, GIF, PGM, TIFF, .npy, DICOM, NIfTI or MGZ image.

    `page` counts from 0. By default it is the middle slice of a DICOM, NIfTI or MGZ volume and the
    first page of anything else.
    """
    with opened(source, page) as stack:
        return stack.read(page)


def image_file(image: Image) -> bytes:
    """A lossless TIFF of the pixels inside the mask, the mask and the pixel aspect, and no more."""
    from chanviz.files.images.tiff_pages import tiff_bytes

    return tiff_bytes(image)


@contextmanager
def opened(source: Source, page: int | None, as_map: bool = False) -> Iterator[Stack]:
    """Decoders fail with any kind of error, and their words may quote a patient's details."""
    content = read_bytes(source)
    if page is not None:
        require_whole("page", page, 0)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield _stack(content, as_map)
    except RefusalError:
        raise
    except DecompressionBombError:
        raise too_large() from None
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in ("pydicom", "nibabel"):
            raise
        raise ValueError(
            "DICOM, NIfTI and MGZ files need the medical extra: in chanviz's folder, run "
            '`pip install ".[medical]"`, or anywhere `pip install pydicom nibabel`'
        ) from None
    except UnidentifiedImageError:
        raise ValueError(f"the file is damaged, or is not a {_FORMATS}") from None
    except Exception:
        raise ValueError("the image is damaged or incomplete") from None


def _stack(content: bytes, as_map: bool) -> Stack:
    """Each format's library is imported only when such a file arrives."""
    is_packed = content.startswith(b"\x1f\x8b")
    file = gzip.GzipFile(fileobj=io.BytesIO(content)) if is_packed else io.BytesIO(content)
    start = file.read(348)
    file.seek(0)
    is_mgh = start.startswith(b"\0\0\0\1") and start[128:132] != b"DICM"
    if is_mgh or start[344:] in (b"n+1\0", b"ni1\0") or start[4:8] in (b"n+2\0", b"ni2\0"):
        from chanviz.files.images.nifti import open_mgh, open_nifti

        return open_mgh(file) if is_mgh else open_nifti(file)
    if is_packed:
        content = read_unpacked(file)

    if start[128:132] != b"DICM":  # A DICOM file may begin like any other.
        if PICTURE_SIGNATURE.match(start):
            return open_picture(content, as_map)
        if start.startswith(b"\x93NUMPY"):
            return open_npy(content, as_map)
        if start.startswith(_TIFF_SIGNATURES):
            from chanviz.files.images.tiff import open_tiff

            return open_tiff(content, as_map)
        if not start.startswith(_BARE_DICOM_SIGNATURES):
            raise RefusalError(f"the file is not a {_FORMATS}")
    from chanviz.files.images.dicom import open_dicom

    return open_dicom(content)
