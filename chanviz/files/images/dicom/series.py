"""The series among several DICOM files. No message quotes a file's name or a header's text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from pydicom import Dataset

from chanviz.files.images.dicom.frames import has_image, open_frames, read_header
from chanviz.files.images.dicom.places import group_of, n_frames, numbers_in, pixel_size, position
from chanviz.files.images.pixels import Image, left_out
from chanviz.files.images.stack import Stack
from chanviz.files.source import RefusalError, require_unpacked_size
from chanviz.maths.reprs import counted

_MOST_LISTED = 12
_SAME_FRAME = 1e-3  # in cosines and millimetres; headers round them


@dataclass(eq=False)
class Series:
    """Images of one series that have the same size and direction. `numbers` are their files'."""

    frame: tuple[float, ...]
    numbers: list[int] = field(default_factory=list)
    datasets: list[Dataset] = field(default_factory=list)

    @property
    def n_images(self) -> int:
        return sum(map(n_frames, self.datasets))

    @property
    def has_positions(self) -> bool:
        return bool(position(self.datasets[0], 0))

    def __str__(self) -> str:
        first = self.datasets[0]
        modality = str(first.get("Modality"))
        noun = f"{modality} image" if re.fullmatch("[A-Z]{2}", modality) else "image"
        return f"{counted(self.n_images, noun)} of {first.Columns} × {first.Rows}"


def open_series(files: Sequence[bytes | Path], chosen: int | None, n_strays: int) -> Stack:
    """The `chosen` series, counted from 0, or else the one with most images."""
    found = series_in(files)
    if not found:
        raise RefusalError("none of the DICOM files holds an image")
    if chosen is None:
        chosen = int(np.argmax([series.n_images for series in found]))
    if chosen >= len(found):
        raise RefusalError(f"there is no such series: the files hold {_listed(found)}")
    series = found[chosen]
    own = [files[number] for number in series.numbers]
    require_unpacked_size(sum(each.stat().st_size for each in own if isinstance(each, Path)))

    n_others = len(files) + n_strays - sum(len(each.numbers) for each in found)
    notes = left_out(n_others, "stray, damaged or repeated file")
    if len(found) > 1:
        notes.append(f"The files hold {_listed(found)}. Series {chosen + 1} is read.")
    if len(own) > 1 and not series.has_positions:
        notes.append("The files give no positions, so they are not slices of one volume.")
    stack = open_frames(sorted(series.datasets, key=lambda each: _number(each, "InstanceNumber")))

    def decode(page: int) -> Image:
        image = stack.decode(page)
        return replace(image, notes=(*notes, *image.notes))

    return replace(
        stack, decode=decode, geometry=lambda page: replace(stack.place(page), series=chosen)
    )


def series_in(files: Sequence[bytes | Path]) -> list[Series]:
    """In the order of their numbers. A copy of a file counts once."""
    by_name: dict[str, list[Series]] = {}
    seen = set()
    for number, dataset, frame in _images(files):
        identity = (
            str(dataset.get("SOPInstanceUID") or number),
            position(dataset, 0),
            _number(dataset, "InstanceNumber"),
        )
        name = str(dataset.get("SeriesInstanceUID"))
        if (name, identity) in seen:
            continue
        seen.add((name, identity))
        fellows = by_name.setdefault(name, [])
        alike = (
            each for each in fellows if np.abs(np.subtract(each.frame, frame)).max() < _SAME_FRAME
        )
        if (series := next(alike, None)) is None:
            fellows.append(series := Series(frame))
        series.numbers.append(number)
        series.datasets.append(dataset)
    found = [series for name in sorted(by_name) for series in by_name[name]]
    return sorted(found, key=lambda each: (_number(each.datasets[0], "SeriesNumber"), each.frame))


def _images(files: Sequence[bytes | Path]) -> Iterator[tuple[int, Dataset, tuple[float, ...]]]:
    """Each readable image's number and header, and its size, spacing and direction."""
    for number, file in enumerate(files):
        try:
            dataset = read_header(file)
            plane = group_of(dataset, 0, "PlaneOrientationSequence")
            cosines = numbers_in(plane, "ImageOrientationPatient", 6) or (0,) * 6
            frame = (int(dataset.Rows), int(dataset.Columns), *pixel_size(dataset, 0)[:2], *cosines)
        except RefusalError:
            raise
        except Exception:  # A DICOMDIR or a report has no rows, and a damaged file fails anyhow.
            continue
        if has_image(dataset):
            yield number, dataset, frame


def _number(dataset: Dataset, name: str) -> tuple[float, ...]:
    return numbers_in(dataset, name, 1)


def _listed(found: Sequence[Series]) -> str:
    named = [f"{number}: {each}" for number, each in enumerate(found[:_MOST_LISTED], 1)]
    more = "; and more" if len(found) > _MOST_LISTED else ""
    return f"{len(found):,} series ({'; '.join(named)}{more})"
