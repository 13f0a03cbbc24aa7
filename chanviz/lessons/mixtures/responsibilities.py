"""The file of each row's responsibilities."""

from functools import partial

import numpy as np

from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.lesson import Download, Downloads, View
from chanviz.lessons.mixtures.points import unusable
from chanviz.lessons.mixtures.steps import Steps
from chanviz.lessons.shared.row_files import left_out_because, rows_csv


def downloads(view: View) -> Downloads | None:
    if not isinstance(view, Steps) or view.data is None:
        return None
    content, n_steps = partial(_responsibilities, view, view.data), view.run.n_steps
    when = "the last step" if view.step == n_steps else f"step {view.step} of {n_steps}"
    early = "" if view.step == n_steps else " Press End first for the finished fit."
    return Downloads(
        heading=f"The groups of all {len(view.data.content):,} rows, at {when}.{early}",
        files=[Download("Responsibilities", f"responsibilities-step-{view.step}.csv", content)],
        footnote="A responsibility is the posterior that a component made the row.",
    )


def _responsibilities(view: Steps, data: Dataset) -> bytes:
    values = columns.values_of(data, view.points.names)
    causes = left_out_because(unusable(values))
    is_usable = causes == ""
    shares = np.full((len(values), len(view.names)), np.nan)
    shares[is_usable] = view.mixture.responsibilities(values[is_usable])
    groups = np.where(is_usable, np.array(view.names, dtype=object)[shares.argmax(axis=1)], "")
    results = [
        ("group", groups),
        *zip((f"P({name})" for name in view.names), shares.T, strict=True),
        ("left out because", causes),
    ]
    return rows_csv(data, results)
