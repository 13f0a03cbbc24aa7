"""Images in their own units, whatever their format."""

import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import UnidentifiedImageError
from PIL.Image import DecompressionBombError

from chanviz.files.pictures import read_picture
from chanviz.files.pixels import Image, too_large
from chanviz.files.source import RefusalError, Source, read_bytes
from chanviz.maths.arrays import require_whole

_PICTURE_SIGNATURES = (b"\x89PNG", b"\xff\xd8", b"RIFF")
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_BARE_DICOM_SIGNATURES = (b"\x02\0", b"\x08\0", b"\0\x08")  # the first group, with no preamble


def read_image(source: Source, page: int | None = None) -> Image:
    """A PNG, JPEG, WebP, TIFF, DICOM or NIfTI image.

    `page` counts from 0. By default it is the middle slice of a DICOM or NIfTI volume and the
    first page of anything else.
    """
    content = read_bytes(source)
    if page is not None:
        require_whole("page", page, 0)
    with explained_failures():
        # Each format's library is imported only when such a file arrives.
        if content.startswith(_PICTURE_SIGNATURES):
            return read_picture(content, page)
        if content[128:132] != b"DICM":  # A DICOM file may begin like a TIFF.
            if content.startswith(_TIFF_SIGNATURES):
                from chanviz.files.tiff import read_tiff

                return read_tiff(content, page)
            if _is_nifti(content):
                from chanviz.files.nifti import read_nifti

                return read_nifti(content, page)
            if not content.startswith(_BARE_DICOM_SIGNATURES):
                raise RefusalError("the file is not a PNG, JPEG, WebP, TIFF, DICOM or NIfTI image")
        from chanviz.files.dicom import read_dicom

        return read_dicom(content, page)


def image_file(image: Image) -> bytes:
    """A lossless TIFF of the pixels, the mask and the pixel aspect, and of nothing else."""
    from chanviz.files.tiff import tiff_bytes

    return tiff_bytes(image)


@contextmanager
def explained_failures() -> Iterator[None]:
    """Decoders fail with any kind of error, and their words may quote a patient's details."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except RefusalError:
        raise
    except DecompressionBombError:
        raise too_large() from None
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in ("pydicom", "nibabel"):
            raise
        raise ValueError(
            "DICOM and NIfTI files need the medical extra: in chanviz's folder, run "
            '`pip install ".[medical]"`, or anywhere `pip install pydicom nibabel`'
        ) from None
    except UnidentifiedImageError:
        raise ValueError("the file is damaged, or is not a PNG, JPEG, WebP or TIFF image") from None
    except Exception:
        raise ValueError("the image is damaged or incomplete") from None


def _is_nifti(content: bytes) -> bool:
    if content.startswith(b"\x1f\x8b"):
        content = zlib.decompressobj(zlib.MAX_WBITS + 16).decompress(content[: 2**16], 348)
    return content[344:348] in (b"n+1\0", b"ni1\0") or content[4:8] in (b"n+2\0", b"ni2\0")
