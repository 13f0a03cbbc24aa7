"""What the readers accept as a file, and how large it may be."""

import os
from pathlib import Path
from typing import BinaryIO

Source = str | os.PathLike[str] | bytes | BinaryIO

MOST_MEGABYTES = 100


def read_bytes(source: Source) -> bytes:
    """The content of a path, of an open binary file, or the bytes themselves."""
    limit = MOST_MEGABYTES * 2**20
    if isinstance(source, str | os.PathLike):
        with Path(source).open("rb") as file:
            return read_bytes(file)
    content = source if isinstance(source, bytes) else source.read(limit + 1)
    if not isinstance(content, bytes):
        raise ValueError("source must be a path, bytes or a file opened in binary mode")
    if not content:
        raise ValueError("the file is empty")
    if len(content) > limit:
        raise ValueError(f"the file is larger than the limit of {MOST_MEGABYTES} MB")
    return content
