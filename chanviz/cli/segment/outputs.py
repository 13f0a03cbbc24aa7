"""Which files the command writes, so that no input and no other result is lost."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from chanviz.figures.theme import CLASS_COLOURS
from chanviz.files import read_label_map
from chanviz.files.images.volumes.volume import Volume
from chanviz.files.region_files import (
    SUFFIXES,
    Format,
    Writer,
    map_writer,
    mask_file,
    mask_writers,
    statistics_writer,
)
from chanviz.maths.segmentation.methods import MOST_REGIONS


class Outputs:
    """The folder of results. Each image gets a map, `n_masks` masks and perhaps statistics."""

    def __init__(
        self,
        folder: Path,
        inputs: Iterable[Path],
        *,
        n_masks: int,
        statistics: bool,
        names: Sequence[str],
    ) -> None:
        self._folder, self._n_masks, self._statistics = folder, n_masks, statistics
        self._names = names
        self._inputs = set[object]().union(*map(identities, inputs))
        self._taken = set(self._inputs)

    def free_stem(self, own: str) -> str:
        """Numbered if one of its files would be an input or another image's. It takes them."""
        for number in count(1):
            stem = own if number == 1 else f"{own}-{number}"
            paths = {path for kind in SUFFIXES for path in self.writers(stem, None, kind)}
            files = set[object]().union(*map(identities, paths))
            if not files & self._taken:
                break
        self._taken |= files
        return stem

    def writers(self, stem: str, like: Volume | None, kind: Format) -> dict[Path, Writer]:
        """The map comes first."""
        writers = [
            map_writer(CLASS_COLOURS, like, kind),
            *mask_writers(self._n_masks, self._names, like, kind),
        ]
        if self._statistics:
            writers.append(statistics_writer(self._names, like))
        return {self._folder / f"{stem}-{ending}": write for ending, write in writers}

    def outdated(
        self, stem: str, files: dict[Path, bytes], like: Volume, kind: Format
    ) -> list[Path]:
        """An earlier run's masks and statistics that `files` leave beside a different map."""
        map_path = next(iter(files))
        if not map_path.is_file() or map_path.read_bytes() == files[map_path]:
            return []
        plain = [*mask_writers(MOST_REGIONS, kind=kind), statistics_writer()]
        others = [self._folder / f"{stem}-{ending}" for ending, _ in plain]
        others += _named_masks(map_path, stem, like, kind)
        left = [path for path in others if path not in files and path.is_file()]
        return [path for path in left if not identities(path) & self._inputs]


def _named_masks(map_path: Path, stem: str, like: Volume, kind: Format) -> list[Path]:
    """Those made from this map. Only its content tells such a mask from the user's own file."""
    found, pattern = [], rf"{re.escape(stem)}-region-([0-9]+)-.+{re.escape(SUFFIXES[kind])}"
    for path in sorted(map_path.parent.iterdir()):
        if name := re.fullmatch(pattern, path.name):
            with suppress(OSError, ValueError):
                old_map = read_label_map(map_path, like=None if kind == "png" else like)
                if path.read_bytes() == mask_file(old_map, int(name[1]), like, kind):
                    found.append(path)
    return found


def identities(path: Path) -> set[object]:
    """Its name, in any case, and the file itself, which links may give other names."""
    found: set[object] = set()
    with suppress(OSError, RuntimeError):
        found.add(str(path.resolve()).casefold())
        status = path.stat()
        found |= {(status.st_dev, status.st_ino)} if status.st_ino else set()
    return found
