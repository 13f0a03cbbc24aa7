"""What the readers accept as a file, and how large it may be."""

from __future__ import annotations

import io
import os
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import BinaryIO

Source = str | os.PathLike[str] | bytes | BinaryIO
Sources = Source | Sequence[Source]  # a file, a folder, or several files

MEGABYTE = 10**6  # Streamlit's upload box counts so, except on Windows, where it allows more.
MOST_MEGABYTES = 100
MOST_UNPACKED_MEGABYTES = 300  # A million rows of a few columns take that much as XML.
MOST_FILES = 20_000


class RefusalError(ValueError):
    """A message of our own, which unlike a decoder's never quotes a file's header."""


def read_bytes(source: Source) -> bytes:
    """The content of a path, of an open binary file, or the bytes themselves."""
    limit = MOST_MEGABYTES * MEGABYTE
    if isinstance(source, str | os.PathLike):
        with Path(source).open("rb") as file:
            return read_bytes(file)
    content = source if isinstance(source, bytes) else _start_of(source, limit + 1)
    if not content:
        raise RefusalError("the file is empty")
    if len(content) > limit:
        raise RefusalError(
            f"the file is larger than the limit of {MOST_MEGABYTES} MB ({limit:,} bytes)"
        )
    return content


def _start_of(file: BinaryIO, n_bytes: int) -> bytes:
    """In pieces, as `read` reserves all that it is asked for."""
    content = io.BytesIO()
    while content.tell() < n_bytes and (piece := file.read(MEGABYTE)):
        if not isinstance(piece, bytes):
            raise ValueError("source must be a path, bytes or a file opened in binary mode")
        content.write(piece)
    return content.getvalue()


def files_in(folder: Path) -> list[Path]:
    """Those of its subfolders too, without the hidden ones."""

    def walk() -> Iterator[Path]:
        for parent, folders, names in os.walk(folder):
            folders[:] = [name for name in folders if not is_hidden(name)]
            yield from (Path(parent, name) for name in names if not is_hidden(name))

    found = list(islice(walk(), MOST_FILES + 1))
    require_few_files(len(found))
    return sorted(path for path in found if path.is_file())


def is_hidden(name: str) -> bool:
    """What systems add to folders and archives, such as .DS_Store and __MACOSX/."""
    parts = name.split("/")
    return any(part == "__MACOSX" or (part.startswith(".") and part.strip(".")) for part in parts)


def require_few_files(n_files: int) -> None:
    if n_files > MOST_FILES:
        raise RefusalError(f"there are more than the limit of {MOST_FILES:,} files")


def unpack_zip(content: bytes, most_megabytes: int | None = None) -> dict[str, bytes]:
    """Unpack a zip archive in memory, if its files together stay within a limit.

    The declared sizes are checked before anything is unpacked, and no file is unpacked past its
    declared size.

    Parameters
    ----------
    content : bytes
        The archive.
    most_megabytes : int, optional
        The limit. By default 300.

    Returns
    -------
    dict
        Each file's content by its name. The names are the archive's own: do not use them as paths.

    Examples
    --------
    >>> import io, zipfile
    >>> import chanviz as cv
    >>> file = io.BytesIO()
    >>> with zipfile.ZipFile(file, "w") as archive:
    ...     archive.writestr("a.txt", "hello")
    >>> cv.unpack_zip(file.getvalue())
    {'a.txt': b'hello'}
    """
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            require_unpacked_size(sum(member.file_size for member in members), most_megabytes)
            # zipfile cannot bound the output of the other methods.
            if {m.compress_type for m in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                raise RefusalError("the archive must use ordinary zip compression (deflate)")
            return {m.filename: archive.open(m).read(m.file_size) for m in members}
    except RefusalError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError):
        raise ValueError("the file is damaged, incomplete or protected by a password") from None


def read_unpacked(file: io.BufferedIOBase) -> bytes:
    """All of a file that is unpacked as it is read, if that stays within the limit."""
    content = file.read(MOST_UNPACKED_MEGABYTES * MEGABYTE + 1)
    require_unpacked_size(len(content))
    return content


def require_unpacked_size(n_bytes: int, most_megabytes: int | None = None) -> None:
    most_megabytes = MOST_UNPACKED_MEGABYTES if most_megabytes is None else most_megabytes
    if n_bytes > most_megabytes * MEGABYTE:
        raise RefusalError(f"unpacked, the file is larger than the limit of {most_megabytes} MB")
