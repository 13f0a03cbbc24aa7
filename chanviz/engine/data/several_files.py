"""Several files that were given at once, as one upload: a DICOM series, or an image's bands."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Iterable, Sequence

from chanviz import files
from chanviz.engine.data.uploads import Upload
from chanviz.files.images.reader import is_dicom
from chanviz.files.images.volumes.assembly import require_few_voxels
from chanviz.files.images.volumes.packed import zipped
from chanviz.files.in_memory import image_bytes
from chanviz.files.source import require_few_files, require_unpacked_size

_DICOM_START = 132  # bytes that tell the format


def is_series(contents: Iterable[bytes]) -> bool:
    return sum(map(is_dicom, contents)) > 1


def is_zipped_series(content: bytes) -> bool:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            starts = (archive.open(each).read(_DICOM_START) for each in archive.infolist())
            return any(map(is_dicom, starts))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        return False


def joined_upload(named: Sequence[tuple[str, bytes]]) -> Upload:
    """From each file's name and content. The order in which they came does not matter."""
    require_few_files(len(named))
    require_unpacked_size(sum(len(content) for _, content in named))
    if is_series(content for _, content in named):
        members = dict(sorted((_digest(content), content) for _, content in named))
        return Upload(zipped(members), "image", f"Series of {len(named):,} files", is_series=True)
    names, contents = zip(*sorted(named), strict=True)
    volumes = []
    for content in contents:
        volumes.append(files.read_volume(content))
        require_few_voxels(sum(each.voxels.size for each in volumes))
    content = image_bytes(files.join_bands(volumes))
    bands = tuple(zip(names, map(_digest, contents), strict=True))
    return Upload(content, "image", " + ".join(names), bands=bands)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
