"""A DataFrame or an array as the bytes of a file, so that it is read and saved like any upload.

Parquet and .npy hold every value exactly.
"""

import io
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image as Pillow

from chanviz.files.source import MEGABYTE, MOST_MEGABYTES

if TYPE_CHECKING:
    import pandas as pd


def table_bytes(table: Any) -> bytes:
    """From a DataFrame, a Series, a dict, or an array of rows."""
    import pandas as pd
    import pyarrow as pa
    from pyarrow import parquet

    if isinstance(table, Mapping):
        table = pd.Series(table) if all(map(np.isscalar, table.values())) else pd.DataFrame(table)
    elif hasattr(table, "to_pandas"):
        table = table.to_pandas()
    if np.ndim(table) not in (1, 2):
        raise ValueError(f"a table has rows and columns; got an array of shape {np.shape(table)}")
    frame = pd.DataFrame(table)
    if frame.empty:
        raise ValueError("the table is empty")
    if not isinstance(table, pd.DataFrame) and isinstance(frame.columns, pd.RangeIndex):
        frame.columns = pd.Index([f"column {place + 1}" for place in frame.columns])
    columns = [*_labels(frame), *((_name(name), _typed(each)) for name, each in frame.items())]
    arrays = [pa.array(column, from_pandas=True) for _, column in columns]
    file = io.BytesIO()
    parquet.write_table(pa.table(arrays, names=[name for name, _ in columns]), file)
    return _within_limit(file, "table")


def _labels(frame: "pd.DataFrame") -> Iterator[tuple[str, "pd.Series[Any]"]]:
    """The index as columns. Nameless whole numbers are row numbers, except in `value_counts()`."""
    is_tally = list(frame.columns) in (["count"], ["proportion"])
    for level in map(frame.index.get_level_values, range(frame.index.nlevels)):
        labels, is_whole = level.to_series(), level.dtype.kind in "iu"
        if level.name in frame.columns or (level.name is None and is_whole and not is_tally):
            continue
        name = "label" if level.name is None else _name(level.name)
        yield name, labels.astype("string") if is_whole or is_tally else _typed(labels)


def _name(label: Any) -> str:
    return " ".join(map(str, label)) if isinstance(label, tuple) else str(label)


def _typed(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Numbers stay numbers. All else becomes text, and so do categories that are numbers."""
    from pandas.api.types import infer_dtype

    if column.dtype.kind == "b":
        return column
    if infer_dtype(column) in ("floating", "integer", "mixed-integer-float", "decimal"):
        return column.where(column.notna(), np.nan).astype(float)
    return column.astype("string")


def image_bytes(image: Any) -> bytes:
    """From an array, a Pillow image, an `Image` or a `Volume`. Masked pixels become NaN."""
    from chanviz.files.images.pixels import Image
    from chanviz.files.images.reader import image_file
    from chanviz.files.images.volumes.packed import packed
    from chanviz.files.images.volumes.volume import Volume

    if isinstance(image, Volume):
        return _within_limit(io.BytesIO(packed(image)), "volume")
    if isinstance(image, Image):
        return image_file(image)
    file = io.BytesIO()
    if isinstance(image, Pillow.Image):
        image.save(file, "TIFF" if image.mode in ("I", "F", "CMYK") else "PNG")
        return _within_limit(file, "image")
    pixels = image.astype(float).filled(np.nan) if np.ma.is_masked(image) else np.asarray(image)
    if pixels.dtype.kind not in "biuf" or pixels.ndim < 2:
        raise ValueError(
            "an image has rows and columns of real numbers; "
            f"got an array of shape {pixels.shape} and type {pixels.dtype}"
        )
    np.save(file, np.ascontiguousarray(pixels))
    return _within_limit(file, "image")


def _within_limit(file: io.BytesIO, what: str) -> bytes:
    if len(content := file.getvalue()) > MOST_MEGABYTES * MEGABYTE:
        raise ValueError(f"the {what} is larger than the limit of {MOST_MEGABYTES} MB")
    return content
