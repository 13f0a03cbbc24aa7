"""Workbooks against pandas."""

import io
from functools import partial

import pandas as pd

from benchmarks.inputs import table_file
from chanviz.files import read_table


def read_excel(content, engine):
    return pd.read_excel(io.BytesIO(content), engine=engine)


def jobs():
    for n_rows in (150, 10_000):
        file = io.BytesIO()
        pd.read_csv(io.BytesIO(table_file(n_rows))).to_excel(file, index=False)
        for peer, engine in (("pandas", None), ("pandas with calamine", "calamine")):
            yield (
                f"`read_table`, xlsx of {n_rows:,} rows",
                peer,
                partial(read_table, file.getvalue()),
                partial(read_excel, file.getvalue(), engine),
            )
