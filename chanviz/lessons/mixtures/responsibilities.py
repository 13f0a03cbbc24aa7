"""The file of each row's responsibilities."""

from functools import partial

import numpy as np

from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.lesson import Download, Downloads, View
from chanviz.lessons.mixtures.points import unusable
from chanviz.lessons.mixtures.steps import Steps
from chanviz.lessons.shared.row_files import left_out_because, rows_csv
from chanviz.maths.mixture.model import mixture_of


def downloads(view: View) -> Downloads | None:
    if not isinstance(view, Steps) or view.data is None:
        return None
    content = partial(_responsibilities, view, view.data)
    early = "" if view.step == view.run.n_steps else " Press End to see that fit."
    return Downloads(
        heading=f"The groups of all {len(view.data.content):,} rows, at the end of EM.{early}",
        files=[Download("Responsibilities", "responsibilities.csv", content)],
        footnote="A responsibility is the posterior that a component made the row.",
    )


def _responsibilities(view: Steps, data: Dataset) -> bytes:
    values = columns.values_of(data, view.points.names)
    causes = left_out_because(unusable(values))
    is_usable = causes == ""
    shares = np.full((len(values), len(view.names)), np.nan)
    finished = mixture_of(view.run.estimates[-1], view.family)
    shares[is_usable] = finished.responsibilities(values[is_usable])
    groups = np.where(is_usable, np.array(view.names, dtype=object)[shares.argmax(axis=1)], "")
    results = [
        ("group", groups),
        *zip((f"P({name})" for name in view.names), shares.T, strict=True),
        ("left out because", causes),
    ]
    return rows_csv(data, results)
