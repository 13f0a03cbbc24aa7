"""The data that a scene works on: a shipped sample, or an upload known by its digest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, Field

from chanviz import files
from chanviz.cache import Cache, cached
from chanviz.engine.data.references import Reference
from chanviz.figures.text import shortened
from chanviz.files.images.volumes.volume import Volume
from chanviz.maths.arrays import OUTSIDE, RegionMap
from chanviz.maths.image_sample import grey_levels
from chanviz.paths import ASSETS

Kind = Literal["table", "image", "map"]
DataName = Annotated[
    str, Field(max_length=100, title="Data", description="A sample, or an upload.")
]

MEASUREMENTS = {"penguins": "Palmer penguins", "iris": "Iris flowers", "wine": "Wines"}
TABLES = {**MEASUREMENTS, "islands": "Penguins per island"}
IMAGES = {
    "brain": "Brain slice",
    "brain-uneven": "Uneven brain slice",
    "camera": "Photographer",
    "coins": "Coins",
    "cell": "Cell",
    "brick": "Brick",
    "grass": "Grass",
    "gravel": "Gravel",
    "patchwork": "Three textures",
    "tissue": "Stained tissue",
    "tissue-colour": "Tissue in colour",
    "retina": "Retina",
    "text": "Handwriting",
}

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


@dataclass(frozen=True, eq=False)
class Dataset(Cache):
    """`content` is a DataFrame or an Image; `name` is what a parameter calls it.

    Exports use the `title`, which for a scan is not its file's name: that may be a patient's.
    A file that is taken whole has a `volume`. `content` is then its usual page, and a mask and the
    `true_map` belong to the volume.
    """

    name: str
    title: str
    kind: Kind
    content: Any
    true_map: RegionMap | None = None
    original: Any = None  # a clean Image, of which `content` is a noisy copy
    volume: Volume | None = None

    @property
    def notes(self) -> list[str]:
        """What was left out or reinterpreted in reading it."""
        if self.kind == "table":
            found = self.content.attrs
            notes, sheets = list(found.get("notes", [])), found.get("sheets", [])
            if len(sheets) > 1:
                name = shortened(sheets[found["sheet"]], 40)
                notes.insert(0, f"Of {len(sheets):,} sheets, '{name}' is used.")
            return notes
        if self.volume:
            return list(self.volume.notes)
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
        raise ValueError(f"one of {', '.join(samples)}, or an upload" if samples else "an upload")

    return AfterValidator(check)


def as_kind(data: Dataset, kind: Kind) -> Dataset:
    """An image can stand as a table of its grey levels."""
    if (data.kind, kind) == ("image", "table"):
        return data.derived(_levels_table)
    if data.kind != kind:
        raise MissingUploadError([kind])
    return data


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


@cached()
def sample(name: str) -> Dataset:
    if name in TABLES:
        return Dataset(
            name, TABLES[name], "table", files.read_table(ASSETS / "tables" / f"{name}.csv")
        )
    image, truth = files.read_image(ASSETS / "images" / f"{name}.png"), None
    if (truth_file := ASSETS / "images" / f"{name}.truth.png").exists():
        truth = files.read_image(truth_file).pixels
        image.mask[truth == OUTSIDE] = False
    return Dataset(name, IMAGES[name], "image", image, truth)
