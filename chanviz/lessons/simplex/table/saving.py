"""The files of a table's view: its rows as shares, and each group's fits."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from chanviz.engine.lesson import Download, Downloads, View
from chanviz.files.export import csv_bytes, csv_from_columns
from chanviz.lessons.simplex.params import MODELS, NO_COLUMN
from chanviz.lessons.simplex.table.groups import MASSES, Group
from chanviz.lessons.simplex.table.view import Table


def downloads(view: View) -> Downloads | None:
    if not isinstance(view, Table):
        return None
    return Downloads(
        heading="The rows as shares, and what was fitted to them.",
        files=[
            Download("Rows", "simplex-rows.csv", lambda: _rows(view)),
            Download("Fits", "simplex-fits.csv", lambda: _fits(view)),
            Download("Outlines", "simplex-outlines.csv", lambda: _outlines(view)),
        ],
        footnote="Shares are from 0 to 1. Row 1 is the first below the header.",
    )


def _rows(view: Table) -> bytes:
    rows, table = view.rows, view.data.content
    named = [
        name for name in dict.fromkeys([view.name_column, view.group_column]) if name != NO_COLUMN
    ]
    cells = [table[name][rows.usable].to_numpy() for name in named]
    header = ["row", *named, *(f"share of {part}" for part in rows.parts)]
    return csv_from_columns(header, [rows.indices + 1, *cells, *rows.shares.T])


def _fits(view: Table) -> bytes:
    parts = view.rows.parts
    ratios = [f"ln({part} / {parts[2]})" for part in parts[:2]]
    header = [
        *("group", "rows", "zeros"),
        *(f"{what} of {part}" for what in ("centre", "alpha") for part in parts),
        *(f"{what} of {ratio}" for what in ("mean", "variance") for ratio in ratios),
        "covariance of the log ratios",
        *(f"held-out log density, {model}" for model in ("Dirichlet", "logistic-normal")),
        *("95% margin of their difference", "fits better"),
    ]
    return csv_bytes(header, map(_fit_cells, view.groups))


def _fit_cells(group: Group) -> Iterator[Any]:
    yield from (group.name, len(group.members), group.n_zeros, *group.centre)
    yield from group.dirichlet.alpha if group.dirichlet else [None] * 3
    normal, found = group.logistic_normal, group.comparison
    yield from (*normal.mean, *np.diag(normal.cov), normal.cov[0, 1]) if normal else [None] * 5
    yield from (found.dirichlet, found.logistic_normal, found.margin) if found else [None] * 3
    yield group.verdict


def _outlines(view: Table) -> bytes:
    """The regions' points in order, for drawing them in another program."""
    header = ["group", "model", "mass", *(f"share of {part}" for part in view.rows.parts)]
    rows = (
        (group.name, MODELS[model], mass, *point)
        for group in view.groups
        for model, outlines in group.regions.items()
        for mass, outline in zip(MASSES, outlines, strict=True)
        for point in outline.tolist()
    )
    return csv_bytes(header, rows)
