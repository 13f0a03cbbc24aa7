"""Tables from formats that state their columns' types: Parquet and ARFF."""

import io
import re
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from chanviz.files import source
from chanviz.files.tables import layout
from chanviz.files.tables.cells import Columns
from chanviz.files.tables.notes import listed, quoted, were

_ARFF_ATTRIBUTE = re.compile(r"""(?im)^[ \t]*@attribute\s+('[^'\n]*'|"[^"\n]*"|[^\s{]+)\s*(.*)$""")
_ARFF_START = re.compile(r"(?i)(?:\s*+%.*+)*+\s*+@relation\s")


def require_shape(n_rows: int, n_columns: int) -> None:
    layout.require_size(n_rows, n_columns)
    source.require_unpacked_size(8 * n_rows * n_columns, source.MOST_UNPACKED_MEGABYTES)


def plain_columns(names: list[str], arrays: list[pa.ChunkedArray], notes: list[str]) -> Columns:
    """Numbers as floats and other single values as text, with nothing read into them."""
    plain = list(map(_plain, arrays))
    kept = [at for at, column in enumerate(plain) if column is not None]
    if not kept or not len(arrays[0]):
        raise ValueError("the table has no rows of numbers or text")
    if others := [quoted(name) for name, c in zip(names, plain, strict=True) if c is None]:
        which = "of neither numbers nor text"
        notes = [*notes, f"{were(len(others), 'column', which)} left out: {listed(others)}."]
    return Columns([names[at] for at in kept], [plain[at] for at in kept], notes)


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray | None:
    kind = column.type
    if pa.types.is_dictionary(kind):
        return _plain(column.cast(kind.value_type))
    if pa.types.is_boolean(kind):
        return pc.if_else(column, "TRUE", "FALSE")
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return column.cast(pa.float64(), safe=False)
    try:
        return column.cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None


def parquet_columns(content: bytes) -> Columns:
    import pyarrow.parquet as parquet

    try:
        about = parquet.read_metadata(pa.BufferReader(content))
        require_shape(about.num_rows, about.num_columns)
        groups = [about.row_group(index) for index in range(about.num_row_groups)]
        n_bytes = sum(group.total_byte_size for group in groups)
        source.require_unpacked_size(n_bytes, source.MOST_UNPACKED_MEGABYTES)
        # Each distinct text is decoded once, so its repeats can be measured before they are made.
        file = parquet.ParquetFile(
            pa.BufferReader(content), read_dictionary=list(range(about.num_columns))
        )
        table = file.read(use_threads=False)
    except (pa.ArrowException, OSError):
        raise ValueError("the Parquet file is damaged or incomplete") from None
    source.require_unpacked_size(
        sum(map(_text_size, table.columns)), source.MOST_UNPACKED_MEGABYTES
    )
    names = [re.sub(r"^__index_level_\d+__$", "", name) for name in table.column_names]
    return plain_columns(names, table.columns, [])


def _text_size(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type) or pa.types.is_primitive(column.type.value_type):
        return 0
    lengths = (pc.binary_length(part.dictionary).take(part.indices) for part in column.chunks)
    return sum(pc.sum(each, min_count=0).as_py() for each in lengths)


def is_arff(text: str) -> bool:
    return _ARFF_START.match(text) is not None


def arff_columns(text: str) -> Columns:
    """Through liac-arff. SciPy's reader refuses strings, accents, sparse rows and many quotes."""
    import arff  # type: ignore[import-untyped]

    text = _ARFF_ATTRIBUTE.sub(_plain_attribute, text)
    try:
        found = arff.load(io.StringIO(text), return_type=arff.DENSE_GEN)
        names = [name for name, _ in found["attributes"]]
        require_shape(text.count("\n") - len(names) - layout.LINES_EXAMINED, len(names))
        rows = list(islice(found["data"], layout.MOST_ROWS + 1))
    except arff.ArffException as error:
        cause = str(error).replace(" at line -1", "").replace(" in line -1", "")
        raise ValueError(f"the ARFF file cannot be read ({cause[:200]})") from None
    require_shape(len(rows), len(names))
    arrays = [
        pa.chunked_array(
            [[row[at] for row in rows]], pa.float64() if kind == "REAL" else pa.string()
        )
        for at, (_, kind) in enumerate(found["attributes"])
    ]
    return plain_columns(names, arrays, [])


def _plain_attribute(line: re.Match[str]) -> str:
    """As numbers or text. The library knows no dates or ranges, and cuts off integers' decimals."""
    kind = line[2].lower()
    if kind.startswith(("numeric", "real", "integer")):
        return f"@attribute {line[1]} real"
    return f"@attribute {line[1]} {'string' if kind.startswith('date') else line[2]}"
