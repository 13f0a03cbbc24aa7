"""The data that a scene works on: a shipped sample, or an upload known by its digest."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from pydantic import AfterValidator, Field

from chanviz import files
from chanviz.engine.data.references import Reference
from chanviz.maths.arrays import OUTSIDE, RegionMap
from chanviz.maths.image_sample import grey_levels
from chanviz.paths import ASSETS

T = TypeVar("T")
Kind = Literal["table", "image", "map"]
DataName = Annotated[str, Field(max_length=100)]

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
    """`wanted` says what is absent, such as "table" or "true map"."""

    def __init__(self, wanted: Sequence[str]) -> None:
        remedy = f"Upload the same {'file' if len(wanted) == 1 else 'files'}"
        if "table" in wanted:
            remedy += ", or paste the same cells,"
        super().__init__(
            f"This scene uses its maker’s own {' and '.join(wanted)}. Own data is kept only in the "
            "browser tab that gave it, until that is reloaded, closed or offline for hours. "
            f"{remedy} to see the picture."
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
    """`content` is a DataFrame or an Image; `name` is what a parameter calls it.

    Exports use the `title`, which for a scan is not its file's name: that may be a patient's.
    """

    name: str
    title: str
    kind: Kind
    content: Any
    true_map: RegionMap | None = None

    @property
    def notes(self) -> list[str]:
        """What was left out or reinterpreted in reading it."""
        if self.kind == "table":
            return list(self.content.attrs.get("notes", []))
        image = self.content
        if image.n_pages == 1:
            return list(image.notes)
        part = "Slice" if image.is_medical else "Page"
        return [f"{part} {image.page + 1:,} of {image.n_pages:,} is used.", *image.notes]


def names_data(samples: Mapping[str, str], optional: bool = False) -> AfterValidator:
    """The check of a scene's `data` parameter."""

    def check(name: str) -> str:
        if name in samples or Reference.parsed(name) or (optional and not name):
            return name
        raise ValueError(f"one of {', '.join(samples)}, or an upload")

    return AfterValidator(check)


def uploaded(file: bytes, file_name: str, kind: Kind) -> Dataset:
    from chanviz.engine.data.uploads import Upload

    return Upload(file, kind, file_name).read()


def resolved(name: str, data: Dataset | None, kind: Kind) -> Dataset:
    """The given data, or else the sample of that name. Nothing stands in for an absent upload."""
    if data is None and Reference.parsed(name):
        raise MissingUploadError([kind])
    found = data or _sample(name)
    if (found.kind, kind) == ("image", "table"):
        return found.derived(_levels_table)
    if found.kind != kind:
        raise MissingUploadError([kind])
    return found


def _levels_table(image: Dataset) -> Dataset:
    """An image's histogram as a column: its grey levels at evenly spaced ranks."""
    import pandas as pd

    grey, inside = grey_levels(image.content.pixels, image.content.mask)
    levels = np.sort(grey[inside], axis=None, kind="stable")
    n_rows = min(len(levels), _N_LEVEL_ROWS)
    ranks = ((np.arange(n_rows) + 0.5) * len(levels) / n_rows).astype(int)
    table = pd.DataFrame({"grey level": levels[ranks].astype(float)})
    ranked = f"{n_rows:,} evenly spaced ranks stand for {len(levels):,} pixels."
    table.attrs["notes"] = [*image.notes, ranked]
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
