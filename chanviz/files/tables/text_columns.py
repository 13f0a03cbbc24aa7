"""Steps on a whole column of cells at once, which work on the bytes that Arrow stores."""

import math
import re
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

# Arrow tests every cell of a column, even if the first one fails.
_N_TRIED_FIRST = 8
_SHARE_TRIED_FIRST = 0.002

Column: TypeAlias = pa.ChunkedArray


def stored_bytes(column: Column) -> Iterator[NDArray[np.uint8]]:
    """The cells' UTF-8, run together, for each chunk. Null cells may have left theirs in it."""
    return (np.frombuffer(chunk.buffers()[2] or b"", np.uint8) for chunk in column.chunks)


def may_hold(column: Column, characters: bytes) -> bool:
    """False only if no cell has any of these ASCII characters."""
    texts = (bytes(chunk.buffers()[2] or b"") for chunk in column.chunks)
    return any(each in text for text in texts for each in characters)


def trimmed(column: Column) -> Column:
    # As signed bytes, the characters beyond ASCII are below the space too.
    lowest = (text.view(np.int8).min(initial=127) for text in stored_bytes(column))
    return pc.utf8_trim_whitespace(column) if min(lowest, default=127) <= ord(" ") else column


def all_match(column: Column, pattern: str) -> bool:
    if not all(re.match(pattern, cell) for cell in column[:_N_TRIED_FIRST].to_pylist() if cell):
        return False
    return pc.all(pc.match_substring_regex(column, pattern), min_count=0).as_py()


def with_nulls(column: Column, spellings: list[str]) -> Column:
    """No spelling may end in a digit, since such cells are not looked up."""
    known, chunks = pa.array(spellings, pa.string()), []
    for chunk, text in zip(column.chunks, stored_bytes(column), strict=True):
        last = _last_bytes(chunk, text)
        rows = np.flatnonzero((last < ord("0")) | (last > ord("9")))
        looked_up = chunk if len(rows) == len(chunk) else chunk.take(rows)
        is_null = np.zeros(len(chunk), bool)
        is_null[rows] = pc.is_in(looked_up, known).to_numpy(zero_copy_only=False)
        # A struct passes its nulls on to its field, so that no text is copied.
        chunks += pa.StructArray.from_arrays([chunk], ["cell"], mask=pa.array(is_null)).flatten()
    return pa.chunked_array(chunks, pa.string())


def _last_bytes(chunk: pa.Array, text: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """0 for an empty cell."""
    if not len(text):
        return np.zeros(len(chunk), np.uint8)
    edges = np.frombuffer(chunk.buffers()[1], np.int32, len(chunk) + 1, 4 * chunk.offset)
    return text.take(edges[1:] - 1) * (edges[1:] > edges[:-1])


def is_finite(floats: Column) -> bool:
    return math.isfinite(pc.sum(floats).as_py() or 0)


def plain_floats(column: Column, decimal: str) -> Column | None:
    """None unless every cell is null or a number without a unit or grouped digits."""
    if decimal == "comma":
        return _comma_floats(column)
    try:
        column[: _N_TRIED_FIRST + int(_SHARE_TRIED_FIRST * len(column))].cast(pa.float64())
        return column.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def _comma_floats(column: Column) -> Column | None:
    """Unlike a point, a comma must have a digit after it."""
    chunks = []
    for chunk, text in zip(column.chunks, stored_bytes(column), strict=True):
        is_comma = text == ord(",")
        is_last = (_last_bytes(chunk, text) == ord(",")).any()
        if is_last or (text == ord(".")).any() or (is_comma[:-1] & (text[1:] > ord("9"))).any():
            return None
        pointed = pa.py_buffer(text + is_comma * np.uint8(ord(".") - ord(",")))
        buffers = [*chunk.buffers()[:2], pointed]
        chunks.append(pa.Array.from_buffers(pa.string(), len(chunk), buffers, offset=chunk.offset))
    floats = plain_floats(pa.chunked_array(chunks, pa.string()), "point")
    return floats if floats is not None and is_finite(floats) else None
