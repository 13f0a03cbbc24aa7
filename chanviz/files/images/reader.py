"""Images in their own units, whatever their format."""

from __future__ import annotations

import gzip
import io
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from PIL import UnidentifiedImageError
from PIL.Image import DecompressionBombError

from chanviz.files.images.npy import open_npy
from chanviz.files.images.pictures import PICTURE_SIGNATURE, open_picture
from chanviz.files.images.pixels import Image, too_large
from chanviz.files.images.stack import Stack
from chanviz.files.source import (
    RefusalError,
    Sources,
    files_in,
    is_hidden,
    read_bytes,
    read_unpacked,
    require_few_files,
    require_unpacked_size,
    unpack_zip,
)
from chanviz.maths.arrays import require_whole

_FORMATS = "PNG, JPEG, WebP, TIFF, DICOM or NIfTI image, nor BMP, GIF, PGM, MGZ or NumPy's .npy"
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_BARE_DICOM_SIGNATURES = (b"\x02\0", b"\x08\0", b"\0\x08")  # the first group, with no preamble


def read_image(source: Sources, page: int | None = None) -> Image:
    """Read one picture: PNG, JPEG, WebP, BMP, GIF, PGM, TIFF, .npy, DICOM, NIfTI or MGZ.

    Parameters
    ----------
    source : path, bytes, binary file, or a list of these
        The format is told from the content. A folder, a zip or a list holds a DICOM series.
    page : int, optional
        Counted from 0. By default the middle slice of a DICOM, NIfTI or MGZ volume, and the
        first page of anything else.

    Returns
    -------
    Image
        Upright, and in the file's own units.

    Examples
    --------
    >>> import numpy as np
    >>> import chanviz as cv
    >>> np.save("stack.npy", np.arange(60).reshape(2, 5, 6))
    >>> image = cv.read_image("stack.npy", page=1)
    >>> image.n_pages, image.pixels[0].tolist()
    (2, [30, 31, 32, 33, 34, 35])
    """
    with opened(source, page) as stack:
        return stack.read(page)


def image_file(image: Image) -> bytes:
    """Write an image as a lossless TIFF that holds nothing else of its file's header.

    Parameters
    ----------
    image : Image
        Its pixels inside the mask, the mask, and the pixels' size or aspect are written.

    Returns
    -------
    bytes
        The file's content.

    Examples
    --------
    >>> import numpy as np
    >>> import chanviz as cv
    >>> np.save("small.npy", [[1.5, 2.5]])
    >>> cv.read_image(cv.image_file(cv.read_image("small.npy"))).pixels.tolist()
    [[1.5, 2.5]]
    """
    from chanviz.files.images.tiff_pages import tiff_bytes

    return tiff_bytes(image)


def is_dicom(file: bytes | Path) -> bool:
    """By its first bytes. A file that cannot be opened is not."""
    start = file if isinstance(file, bytes) else b""
    if isinstance(file, Path) and file.is_file():
        with suppress(OSError), file.open("rb") as stream:
            start = stream.read(132)
    return start[128:132] == b"DICM" or start.startswith(_BARE_DICOM_SIGNATURES)


def dicom_series(paths: Sequence[Path]) -> list[list[Path]]:
    """The paths that are slices of one scan, for each scan of several files."""
    files = [path for path in paths if is_dicom(path)]
    if len(files) < 2:
        return []
    with explained():
        from chanviz.files.images.dicom.series import series_in

        scans = [each for each in series_in(files) if len(each.numbers) > 1 and each.has_positions]
    return [[files[number] for number in each.numbers] for each in scans]


@contextmanager
def opened(
    source: Sources, page: int | None, as_map: bool = False, series: int | None = None
) -> Iterator[Stack]:
    files = _files(source)
    for name, number in (("page", page), ("series", series)):
        if number is not None:
            require_whole(name, number, 0)
    with explained():
        if len(files) == 1:
            yield _stack(read_bytes(files[0]), as_map)
        else:
            yield _series(files, series)


def _files(source: Sources) -> Sequence[bytes | Path]:
    """One file, or those of a folder, a zip archive or a list."""
    if isinstance(source, str | os.PathLike) and Path(source).is_dir():
        return files_in(Path(source))
    if isinstance(source, list | tuple):
        require_few_files(len(source))
        files, n_bytes = [], 0
        for each in source:
            files.append(read_bytes(each))
            require_unpacked_size(n_bytes := n_bytes + len(files[-1]))
        return files
    content = read_bytes(source)  # type: ignore[arg-type]
    if not content.startswith(b"PK\3\4") or is_dicom(content):
        return [content]
    members = unpack_zip(content)
    require_few_files(len(members))
    return [member for name, member in members.items() if not is_hidden(name)]


def _series(files: Sequence[bytes | Path], series: int | None) -> Stack:
    scans = [file for file in files if is_dicom(file)]
    if not scans:
        raise RefusalError("found no DICOM file in it; give any other kind of image by itself")
    from chanviz.files.images.dicom.series import open_series

    return open_series(scans, series, n_strays=len(files) - len(scans))


@contextmanager
def explained() -> Iterator[None]:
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
    from chanviz.files.images.dicom.frames import open_dicom

    return open_dicom(content)
