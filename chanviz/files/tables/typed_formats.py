"""Tables from formats that state their columns' types: Parquet and ARFF."""

import io
import re
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from chanviz.files.notes import quoted
from chanviz.files.source import require_unpacked_size
from chanviz.files.tables.cells import distinct_names
from chanviz.files.tables.reading import LINES_EXAMINED, MOST_ROWS, Reading, require_size

_ARFF_ATTRIBUTE = re.compile(r"""(?im)^[ \t]*@attribute\s+('[^'\n]*'|"[^"\n]*"|[^\s{]+)\s*(.*)$""")
_ARFF_START = re.compile(r"(?i)(?:\s*+%.*+)*+\s*+@relation\s")


def require_shape(n_rows: int, n_columns: int) -> None:
    require_size(n_rows, n_columns)
    require_unpacked_size(8 * n_rows * n_columns)


def plain_table(names: list[str], columns: list[pa.ChunkedArray], reading: Reading) -> pa.Table:
    """Numbers as floats and other single values as text, with nothing read into them."""
    reading.separator = reading.header = reading.decimal = None
    plain = dict(zip(distinct_names(names, reading), map(_plain, columns), strict=True))
    table = pa.table({name: column for name, column in plain.items() if column is not None})
    if not len(table):
        raise ValueError("the table has no rows of numbers or text")
    others = [quoted(name) for name, column in plain.items() if column is None]
    reading.note(len(others), "column(s) of neither numbers nor text", "left out", examples=others)
    return table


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


def parquet_table(content: bytes, reading: Reading) -> pa.Table:
    from pyarrow import parquet

    try:
        about = parquet.read_metadata(pa.BufferReader(content))
        require_shape(about.num_rows, about.num_columns)
        groups = [about.row_group(index) for index in range(about.num_row_groups)]
        require_unpacked_size(sum(group.total_byte_size for group in groups))
        # Each distinct text is decoded once, so its repeats can be measured before they are made.
        file = parquet.ParquetFile(
            pa.BufferReader(content), read_dictionary=list(range(about.num_columns))
        )
        table = file.read(use_threads=False)
    except (pa.ArrowException, OSError):
        raise ValueError("the Parquet file is damaged or incomplete") from None
    require_unpacked_size(sum(map(_text_size, table.columns)))
    names = [re.sub(r"^__index_level_\d+__$", "", name) for name in table.column_names]
    return plain_table(names, table.columns, reading)


def _text_size(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type) or pa.types.is_primitive(column.type.value_type):
        return 0
    lengths = (pc.binary_length(part.dictionary).take(part.indices) for part in column.chunks)
    return sum(pc.sum(each, min_count=0).as_py() for each in lengths)


def is_arff(text: str) -> bool:
    return _ARFF_START.match(text) is not None


def arff_table(text: str, reading: Reading) -> pa.Table:
    """Through liac-arff. SciPy's reader refuses strings, accents, sparse rows and many quotes."""
    import arff  # type: ignore[import-untyped]

    text = _ARFF_ATTRIBUTE.sub(_plain_attribute, text)
    try:
        found = arff.load(io.StringIO(text), return_type=arff.DENSE_GEN)
        names = [name for name, _ in found["attributes"]]
        require_shape(text.count("\n") - len(names) - LINES_EXAMINED, len(names))
        rows = list(islice(found["data"], MOST_ROWS + 1))
    except arff.ArffException as error:
        cause = str(error).replace(" at line -1", "").replace(" in line -1", "")
        raise ValueError(f"the ARFF file cannot be read ({cause[:200]})") from None
    require_shape(len(rows), len(names))
    types = [pa.float64() if kind == "REAL" else pa.string() for _, kind in found["attributes"]]
    columns = [pa.chunked_array([[row[at] for row in rows]], kind) for at, kind in enumerate(types)]
    return plain_table(names, columns, reading)


def _plain_attribute(line: re.Match[str]) -> str:
    """As numbers or text. The library knows no dates or ranges, and cuts off integers' decimals."""
    kind = line[2].lower()
    if kind.startswith(("numeric", "real", "integer")):
        return f"@attribute {line[1]} real"
    return f"@attribute {line[1]} {'string' if kind.startswith('date') else line[2]}"
