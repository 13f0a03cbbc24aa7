"""A folder of tours, each known by its file's name, and read again when it is edited."""

import re
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from chanviz.engine.lesson import Lessons
from chanviz.engine.tours.folder import TourFiles, path_within, read_within
from chanviz.engine.tours.format import parse_tour
from chanviz.engine.tours.tour import Tour, made_tour

_Stamps = dict[str, tuple[int, int] | None]  # by a file's name: its time and size, if it is there


class Course:
    """All viewers share it. A tour with a mistake is there as the text of that mistake."""

    def __init__(self, folder: Path, lessons: Lessons) -> None:
        self.folder, self._lessons = folder, lessons
        self._read: dict[str, tuple[_Stamps, Tour | str]] = {}
        self._lock = threading.Lock()

    def names(self) -> list[str]:
        """Without ".toml", and with week2 before week10."""
        found = [each.stem for each in self.folder.glob("[!.]*.toml")]
        return sorted(
            found, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(12), name.lower())
        )

    def tours(self) -> dict[str, Tour | str]:
        return {name: self.tour(name) for name in self.names()}

    def tour(self, name: str) -> Tour | str:
        """`name` may come from a link, so it is only ever compared with the folder's own."""
        if name not in self.names():
            return "the course has no such tour"
        with self._lock:
            stamps, tour = self._read.get(name, ({}, ""))
            if not stamps or stamps != self._stamps(stamps):
                self._read[name] = stamps, tour = self._loaded(f"{name}.toml")
            return tour

    def _loaded(self, file_name: str) -> tuple[_Stamps, Tour | str]:
        stamps, files = self._stamps([file_name]), TourFiles(self.folder)
        tour: Tour | str
        try:
            tour = made_tour(parse_tour(read_within(self.folder, file_name)), self._lessons, files)
        except ValueError as error:
            tour = str(error)
        return self._stamps(files.wanted) | stamps, tour

    def _stamps(self, names: Iterable[str]) -> _Stamps:
        stamps: _Stamps = dict.fromkeys(names)
        for name in stamps:
            with suppress(OSError, ValueError):
                status = path_within(self.folder, name).stat()
                stamps[name] = status.st_mtime_ns, status.st_size
        return stamps
