"""A DataFrame or an array as the bytes of a file, so that it is read and saved like any upload.

Parquet and .npy hold every value exactly.
"""

import io
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image as Pillow

from chanviz.files.source import MEGABYTE, MOST_MEGABYTES

if TYPE_CHECKING:
    import pandas as pd


def table_bytes(table: Any) -> bytes:
    """From a DataFrame or a Series of pandas or Polars, a dict of columns, or an array of rows.

    An index becomes columns, unless it is nameless and only numbers the rows.
    """
    import pandas as pd
    import pyarrow as pa
    from pyarrow import parquet

    if hasattr(table, "to_pandas"):
        table = table.to_pandas()
    has_names = (
        isinstance(table, pd.DataFrame | Mapping) or getattr(table, "name", None) is not None
    )
    if not isinstance(table, Mapping) and np.ndim(table) not in (1, 2):
        raise ValueError(f"a table has rows and columns; got an array of shape {np.shape(table)}")
    frame = pd.DataFrame(table)
    if frame.empty:
        raise ValueError("the table is empty")
    has_names = has_names or bool(getattr(getattr(table, "dtype", None), "names", None))
    columns = [(_name(name) if has_names else "", column) for name, column in frame.items()]
    levels = map(frame.index.get_level_values, range(frame.index.nlevels))
    kept = [
        ("row" if level.name is None else _name(level.name), level.to_series())
        for level in levels
        if level.name not in frame.columns and (level.name is not None or level.dtype.kind != "i")
    ]
    # The reader names the nameless columns by their places, so an index comes last beside those.
    named = [*kept, *columns] if has_names else [*columns, *kept]
    arrays = [pa.array(_typed(column), from_pandas=True) for _, column in named]
    file = io.BytesIO()
    parquet.write_table(pa.table(arrays, names=[name for name, _ in named]), file)
    return _within_limit(file, "table")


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
    """From an array, a Pillow image, or what `read_image` returns. Masked pixels become NaN."""
    from chanviz.files.images.pixels import Image
    from chanviz.files.images.reader import image_file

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
