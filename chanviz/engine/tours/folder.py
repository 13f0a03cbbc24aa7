"""The files beside a tour: in a folder on disk, or given together with it."""

import base64
import io
from collections.abc import Mapping
from pathlib import Path, PurePosixPath, PureWindowsPath

from PIL import Image

from chanviz.figures.text import shortened
from chanviz.files.source import MEGABYTE, read_bytes

Folder = Path | Mapping[str, bytes]

MOST_IMAGE_MEGABYTES = 5
MOST_IMAGES_MEGABYTES = 20  # of one tour, counting an image each time that it is shown

_IMAGE_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
_MOST_IMAGE_PIXELS = 50_000_000


def read_within(folder: Folder, name: str) -> bytes:
    """A file of the folder or of its subfolders. No name and no link may lead out of it."""
    called, path = shortened(name, 60), PureWindowsPath(name)  # which knows both separators
    if path.anchor or ".." in path.parts or "\0" in name:
        raise ValueError(f"{called} is not in the tour's folder")
    relative = PurePosixPath(*path.parts)
    if not isinstance(folder, Path):
        # Files that are chosen together in a browser come without their subfolders.
        for key in (str(relative), relative.name):
            if key in folder:
                return folder[key]
        raise ValueError(f"there is no file {called} beside the tour")
    try:
        found = (folder / relative).resolve()
        if not found.is_relative_to(folder.resolve()):
            raise ValueError(f"{called} is not in the tour's folder")
        if not found.is_file():
            raise ValueError(f"there is no file {called} beside the tour")
        try:
            return read_bytes(found)
        except ValueError as error:
            raise ValueError(f"{called}: {error}") from None
    except (OSError, RuntimeError):  # the latter is a loop of links
        raise ValueError(f"{called} cannot be read") from None


class TourFiles:
    """Reads each file once, and so knows the ones that a tour uses."""

    def __init__(self, folder: Folder) -> None:
        self._folder, self._image_bytes = folder, 0
        self.used: dict[str, bytes] = {}

    def read(self, name: str) -> bytes:
        if name not in self.used:
            self.used[name] = read_within(self._folder, name)
        return self.used[name]

    def image_url(self, name: str) -> str:
        """The image itself, as a data: URL."""
        content, called = self.read(name), shortened(name, 60)
        if len(content) > MOST_IMAGE_MEGABYTES * MEGABYTE:
            raise ValueError(f"the image {called} is larger than {MOST_IMAGE_MEGABYTES} MB")
        self._image_bytes += len(content)
        if self._image_bytes > MOST_IMAGES_MEGABYTES * MEGABYTE:
            raise ValueError(f"together, the images are larger than {MOST_IMAGES_MEGABYTES} MB")
        try:
            image = Image.open(io.BytesIO(content), formats=_IMAGE_FORMATS)
            if image.width * image.height > _MOST_IMAGE_PIXELS:
                raise Image.DecompressionBombError
            image.load()
        except Image.DecompressionBombError:
            raise ValueError(
                f"the image {called} has more than {_MOST_IMAGE_PIXELS:,} pixels"
            ) from None
        except (OSError, SyntaxError, ValueError):
            raise ValueError(f"{called} is not a whole PNG, JPEG, GIF or WebP image") from None
        kind = "jpeg" if image.format == "MPO" else str(image.format).lower()  # a phone's JPEG
        return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
