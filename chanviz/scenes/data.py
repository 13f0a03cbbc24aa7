"""The data that a scene works on: a shipped sample, or an upload known by its digest."""

import hashlib
import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, TypeVar

from pydantic import AfterValidator

from chanviz.files import read_image, read_table
from chanviz.maths.segmentation import OUTSIDE, RegionMap
from chanviz.paths import ASSETS

T = TypeVar("T")
Kind = Literal["table", "image"]

TABLES = {
    "penguins": "Palmer penguins",
    "iris": "Iris flowers",
    "wine": "Wines",
    "islands": "Penguins per island",
}
IMAGES = {
    "brain": "Brain slice",
    "brain-uneven": "Brain slice, uneven, 16-bit",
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


class MissingUploadError(ValueError):
    def __init__(self) -> None:
        super().__init__(
            "This link was made with an uploaded file, and a link does not carry the file. "
            "Open the same file to see the picture."
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Remembering:
    """Data that keeps what was lately derived from it."""

    _memory: OrderedDict[Hashable, Any] = field(default_factory=OrderedDict, repr=False)
    _lock: Any = field(default_factory=threading.RLock, repr=False)

    def derived(self, function: Callable[..., T], *arguments: Hashable) -> T:
        """`function(self, *arguments)`, remembered with the data and so released with it."""
        key = (function, *arguments)
        with self._lock:
            if key not in self._memory:
                self._memory[key] = function(self, *arguments)
            self._memory.move_to_end(key)
            if len(self._memory) > _MOST_REMEMBERED:
                self._memory.popitem(last=False)
            return self._memory[key]


@dataclass(frozen=True, eq=False)
class Dataset(Remembering):
    """`content` is a DataFrame or an Image; `name` is what a scene's `data` parameter calls it."""

    name: str
    title: str
    kind: Kind
    content: Any
    true_map: RegionMap | None = None


def is_upload(name: str) -> bool:
    return re.fullmatch("upload-[0-9a-f]{16}", name) is not None


def names_data(samples: Mapping[str, str], optional: bool = False) -> AfterValidator:
    """The check of a scene's `data` parameter."""

    def check(name: str) -> str:
        if name in samples or is_upload(name) or (optional and not name):
            return name
        raise ValueError(f"one of {', '.join(samples)}, or an upload")

    return AfterValidator(check)


def uploaded(content: bytes, title: str, kind: Kind) -> Dataset:
    name = "upload-" + hashlib.sha256(content).hexdigest()[:16]
    return Dataset(
        name, title, kind, read_table(content) if kind == "table" else read_image(content)
    )


def resolved(name: str, data: Dataset | None, kind: Kind) -> Dataset:
    """The given data, or else the sample of that name. Nothing stands in for an absent upload."""
    if data is None and is_upload(name):
        raise MissingUploadError
    found = data or _sample(name)
    if found.kind != kind:
        raise MissingUploadError
    return found


@cache
def _sample(name: str) -> Dataset:
    if name in TABLES:
        return Dataset(name, TABLES[name], "table", read_table(ASSETS / "tables" / f"{name}.csv"))
    image, truth = read_image(ASSETS / "images" / f"{name}.png"), None
    if (truth_file := ASSETS / "images" / f"{name}.truth.png").exists():
        truth = read_image(truth_file).pixels
        image.mask[truth == OUTSIDE] = False
    return Dataset(name, IMAGES[name], "image", image, truth)
