"""The files beside a tour: in a folder on disk, or given together with it."""

import io
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath, PureWindowsPath

from PIL import Image

from chanviz.figures.raster import data_url
from chanviz.figures.text import shortened
from chanviz.files.source import MEGABYTE, MOST_MEGABYTES, read_bytes, unpack_zip

Folder = Path | Mapping[str, bytes]

MOST_IMAGE_MEGABYTES = 5
MOST_IMAGES_MEGABYTES = 20  # of one tour, counting an image each time that it is shown

_IMAGE_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
_MOST_IMAGE_PIXELS = 50_000_000


def _relative(name: str) -> PurePosixPath:
    path = PureWindowsPath(name)  # which knows both separators
    if path.anchor or ".." in path.parts or "\0" in name:
        raise ValueError("it is not in the tour's folder")
    return PurePosixPath(*path.parts)


def path_within(folder: Path, name: str) -> Path:
    """A file of the folder or of its subfolders. No name and no link may lead out of it."""
    found = Path(os.path.realpath(folder / _relative(name)))
    if not found.is_relative_to(folder.resolve()):
        raise ValueError("it is not in the tour's folder")
    return found


def read_within(folder: Folder, name: str) -> bytes:
    try:
        if not isinstance(folder, Path):
            # Files that are chosen together in a browser come without their subfolders.
            for key in (str(relative := _relative(name)), relative.name):
                if key in folder:
                    return folder[key]
        elif (found := path_within(folder, name)).is_file():
            return read_bytes(found)
        raise ValueError("there is no such file beside the tour")
    except (ValueError, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise ValueError(f"{shortened(name, 60)}: {cause}") from None


def tour_among(given: Mapping[str, bytes]) -> tuple[bytes, dict[str, bytes]] | None:
    """The tour among files that were chosen together, or in a zip, and the files beside it."""
    files = dict(given)
    for name, content in given.items():
        if name.lower().endswith(".zip") and zipfile.is_zipfile(io.BytesIO(content)):
            files |= unpack_zip(content, MOST_MEGABYTES)
    tours = [PurePosixPath(name) for name, content in files.items() if _is_tour(name, content)]
    if not tours:
        return None
    if len(tours) > 1:
        raise ValueError("there are several tours, and one is opened at a time")
    start = f"{tours[0].parent}/"
    beside = {name.removeprefix(start): content for name, content in files.items()}
    return beside[tours[0].name], beside


def _is_tour(name: str, content: bytes) -> bool:
    path = PurePosixPath(name.lower())
    is_renamed = path.suffix == ".txt" and b"chanviz tour" in content.replace(b"\0", b"")
    return (path.suffix == ".toml" or is_renamed) and not path.name.startswith("._")  # macOS's


class TourFiles:
    """Reads a tour's files, and so knows the ones that it uses."""

    def __init__(self, folder: Folder) -> None:
        self._folder, self._image_bytes = folder, 0
        self.used: dict[str, bytes] = {}
        self.wanted: set[str] = set()  # also those that are not there

    def read(self, name: str) -> bytes:
        self.wanted.add(name)
        content = read_within(self._folder, name)
        return self.used.setdefault(str(_relative(name)), content)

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
        return data_url(f"image/{kind}", content)
