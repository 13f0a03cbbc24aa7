"""The data that a scene works on: a shipped sample, or an upload known by its digest."""

import hashlib
import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, TypeVar

import numpy as np
from pydantic import AfterValidator

from chanviz import files
from chanviz.maths.arrays import OUTSIDE, RegionMap
from chanviz.maths.image_sample import grey_levels
from chanviz.paths import ASSETS

T = TypeVar("T")
Kind = Literal["table", "image", "map"]

TABLES = {
    "penguins": "Palmer penguins",
    "iris": "Iris flowers",
    "wine": "Wines",
    "islands": "Penguins per island",
}
IMAGES = {
    "brain": "Brain slice",
    "brain-uneven": "Uneven brain slice",
    "camera": "Photographer",
    "coins": "Coins",
    "cell": "Cell",
    "brick": "Brick",
    "grass": "Grass",
    "gravel": "Gravel",
    "tissue": "Stained tissue",
    "retina": "Retina",
    "text": "Handwriting",
}

_MOST_REMEMBERED = 24
_N_LEVEL_ROWS = 1000


class MissingUploadError(ValueError):
    def __init__(self) -> None:
        super().__init__(
            "This scene was made with an uploaded file, which a link or a scene file does not "
            "carry. Open the same file to see the picture."
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Remembering:
    """Data that keeps what was lately derived from it."""

    _memory: OrderedDict[Hashable, Future[Any]] = field(
        default_factory=OrderedDict, init=False, repr=False
    )
    _lock: Any = field(default_factory=threading.Lock, init=False, repr=False)

    def derived(self, function: Callable[..., T], *arguments: Hashable) -> T:
        """`function(self, *arguments)`, remembered with the data and so released with it.

        Viewers share the samples. Only those who ask for the same thing wait for one another.
        """
        key, own = (function, *arguments), Future[T]()
        with self._lock:
            answer = self._memory.setdefault(key, own)
            self._memory.move_to_end(key)
            if len(self._memory) > _MOST_REMEMBERED:
                self._memory.popitem(last=False)
        if answer is own:
            try:
                own.set_result(function(self, *arguments))
            except BaseException:
                with self._lock:
                    self._memory.pop(key, None)
                own.cancel()
                raise
        try:
            return answer.result()
        except CancelledError:  # another viewer's attempt failed
            return self.derived(function, *arguments)


@dataclass(frozen=True, eq=False)
class Dataset(Remembering):
    """`content` is a DataFrame, an Image or a region map; `name` is what a parameter calls it.

    An upload keeps its `file`. Its `file_name` may be a patient's, so exports use the `title`.
    """

    name: str
    title: str
    kind: Kind
    content: Any
    true_map: RegionMap | None = None
    file: bytes = field(default=b"", repr=False)
    file_name: str = ""


def is_upload(name: str) -> bool:
    return re.fullmatch("upload-[0-9a-f]{16}(-[1-9][0-9]{0,4})?", name) is not None


def split_part(name: str) -> tuple[str, int | None]:
    """An upload's name may end in the number of a sheet, page or slice, counted from 1."""
    if is_upload(name) and name.count("-") == 2:
        whole, _, part = name.rpartition("-")
        return whole, int(part)
    return name, None


def names_data(samples: Mapping[str, str], optional: bool = False) -> AfterValidator:
    """The check of a scene's `data` parameter."""

    def check(name: str) -> str:
        if name in samples or is_upload(name) or (optional and not name):
            return name
        raise ValueError(f"one of {', '.join(samples)}, or an upload")

    return AfterValidator(check)


def uploaded(file: bytes, file_name: str, kind: Kind, part: int | None = None) -> Dataset:
    """The file's usual sheet or slice, or else number `part`."""
    # One picture may serve as an image and as a map, and is then two uploads.
    digest = hashlib.sha256(file)
    digest.update(b"map" * (kind == "map"))
    name, index = f"upload-{digest.hexdigest()[:16]}", None
    if part:
        name, index = f"{name}-{part}", part - 1
    reader = {"table": "read_table", "image": "read_image", "map": "read_label_map"}[kind]
    content, title = getattr(files, reader)(file, index), file_name
    if kind == "map" or (kind == "image" and content.is_medical):
        title = "map" if kind == "map" else "scan"
    return Dataset(name, title, kind, content, file=file, file_name=file_name)


def resolved(name: str, data: Dataset | None, kind: Kind) -> Dataset:
    """The given data, or else the sample of that name. Nothing stands in for an absent upload."""
    if data is None and is_upload(name):
        raise MissingUploadError
    found = data or _sample(name)
    if (found.kind, kind) == ("image", "table"):
        return found.derived(_levels_table)
    if found.kind != kind:
        raise MissingUploadError
    return found


def _levels_table(image: Dataset) -> Dataset:
    """An image's histogram as a column: its grey levels at evenly spaced ranks."""
    import pandas as pd

    grey, inside = grey_levels(image.content.pixels, image.content.mask)
    levels = np.sort(grey[inside], axis=None, kind="stable")
    n_rows = min(len(levels), _N_LEVEL_ROWS)
    ranks = ((np.arange(n_rows) + 0.5) * len(levels) / n_rows).astype(int)
    table = pd.DataFrame({"grey level": levels[ranks].astype(float)})
    table.attrs["notes"] = [f"{n_rows:,} evenly spaced ranks stand for {len(levels):,} pixels."]
    return Dataset(image.name, image.title, "table", table)


@cache
def _sample(name: str) -> Dataset:
    if name in TABLES:
        return Dataset(
            name, TABLES[name], "table", files.read_table(ASSETS / "tables" / f"{name}.csv")
        )
    image, truth = files.read_image(ASSETS / "images" / f"{name}.png"), None
    if (truth_file := ASSETS / "images" / f"{name}.truth.png").exists():
        truth = files.read_image(truth_file).pixels
        image.mask[truth == OUTSIDE] = False
    return Dataset(name, IMAGES[name], "image", image, truth)
