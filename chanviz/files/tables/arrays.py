"""Tables from NumPy and MATLAB files. Their variables are offered as sheets."""

import io
import math
import struct
import warnings
import zlib
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from chanviz.files.notes import quoted
from chanviz.files.source import RefusalError, require_unpacked_size
from chanviz.files.tables.reading import Reading
from chanviz.files.tables.typed_formats import plain_table, require_shape

_MAT_HEADER_BYTES = 128
_MAT_COMPRESSED = 15


class Variables:
    """The vectors and matrices of a file.

    Those as long as the largest one, such as `X` and `y`, are also offered side by side, first.
    """

    def __init__(self, variables: dict[str, Any]) -> None:
        self._all = list(variables)
        self._arrays = {
            name: array for name, value in variables.items() if (array := _rows(value)) is not None
        }
        if not self._arrays:
            raise ValueError(
                "the file holds no vector or matrix of real numbers or text; a table needs one"
            )
        by_size = sorted(self._arrays, key=lambda name: -self._arrays[name].size)
        n_rows = len(self._arrays[by_size[0]])
        together = [name for name, array in self._arrays.items() if len(array) == n_rows]
        self._sheets = {", ".join(together): together} | {name: [name] for name in by_size}
        self.names = list(self._sheets) if len(self._sheets) > 1 else []

    def table(self, index: int | None, reading: Reading) -> pa.Table:
        reading.sheet = index or 0
        chosen = list(self._sheets.values())[reading.sheet]
        n_columns = sum(math.prod(self._arrays[name].shape[1:]) for name in chosen)
        require_shape(len(self._arrays[chosen[0]]), n_columns)
        named = [each for name in chosen for each in _named_columns(name, self._arrays[name])]
        others = [quoted(name) for name in self._all if name not in chosen]
        reading.note(len(others), "other variable(s)", "left out", examples=others)
        return plain_table([name for name, _ in named], [_arrow(c) for _, c in named], reading)


def _rows(value: Any) -> NDArray[Any] | None:
    """As a vector or a matrix, if it is one. A single row counts as a vector."""
    if type(value) is not np.ndarray or not value.size:
        return None
    array = np.atleast_1d(value.squeeze())
    if array.dtype.kind == "O" and all(isinstance(cell, str) for cell in array.flat):
        return array if array.ndim <= 2 else None
    if array.dtype.names:
        return array if array.ndim == 1 and not array.dtype.hasobject else None
    return array if array.ndim <= 2 and array.dtype.kind in "biufUSM" else None


def _named_columns(name: str, array: NDArray[Any]) -> list[tuple[str, NDArray[Any]]]:
    if array.dtype.names:
        return [each for key in array.dtype.names for each in _named_columns(key, array[key])]
    if array.ndim == 1:
        return [(name, array)]
    columns = array.reshape(len(array), -1).T
    return [(name and f"{name} {at}", column) for at, column in enumerate(columns, start=1)]


def _arrow(column: NDArray[Any]) -> pa.ChunkedArray:
    if column.dtype.kind in "biuf":
        return pa.chunked_array([column if column.dtype == bool else column.astype(float)])
    texts = np.strings.decode(column, errors="replace") if column.dtype.kind == "S" else column
    return pa.chunked_array([[str(text).rstrip() for text in texts]], pa.string())


def npy_variables(files: dict[str, bytes]) -> Variables:
    """From .npy files by name, as an .npz archive holds them. Nothing is unpickled."""
    return Variables({name.removesuffix(".npy"): _npy(content) for name, content in files.items()})


def _npy(content: bytes) -> NDArray[Any] | None:
    file, npy = io.BytesIO(content), np.lib.format
    try:
        is_first_version = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, _, dtype = read_header(file)
        if dtype.hasobject:
            return None
        if math.prod(shape) * max(dtype.itemsize, 1) <= len(content):
            return np.load(io.BytesIO(content), allow_pickle=False)
    except Exception:  # The header is Python text, and its parser fails in many ways.
        pass
    raise ValueError("the NumPy file is damaged or incomplete")


def mat_variables(content: bytes) -> Variables:
    from scipy.io import loadmat, whosmat

    if content.startswith(b"MATLAB 7.3"):
        raise ValueError("MATLAB 7.3 files cannot be read; save the file with the option -v7")
    try:
        _require_small_unpacked(content)
        n_values = sum(math.prod(shape) for _, shape, _ in whosmat(io.BytesIO(content)))
        require_unpacked_size(8 * n_values)
        with warnings.catch_warnings(action="ignore"):
            found = loadmat(io.BytesIO(content), simplify_cells=True)
    except RefusalError:
        raise
    except Exception:  # SciPy has no one error for a damaged file.
        raise ValueError("the MATLAB file is damaged, or holds objects such as tables") from None
    return Variables(_flattened({k: v for k, v in found.items() if not k.startswith("__")}))


def _flattened(variables: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """With each field of a struct as a variable."""
    flat = {}
    for name, value in variables.items():
        if isinstance(value, dict):
            flat.update(_flattened(value, f"{prefix}{name}."))
        else:
            flat[prefix + name] = value
    return flat


def _require_small_unpacked(content: bytes) -> None:
    """Each variable is compressed by itself, and begins with its unpacked size."""
    tag = struct.Struct("<II" if content[126:128] == b"IM" else ">II")
    at, n_bytes = _MAT_HEADER_BYTES, 0
    while at < len(content):
        kind, size = tag.unpack_from(content, at)
        at += tag.size
        if kind == _MAT_COMPRESSED:
            start = zlib.decompressobj().decompress(content[at : at + size], tag.size)
            n_bytes += tag.unpack(start)[1]
        at += size
    require_unpacked_size(n_bytes)
