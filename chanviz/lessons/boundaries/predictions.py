"""The file of decisions and posteriors for every row of a table."""

from functools import partial

import numpy as np

from chanviz.engine.data import columns
from chanviz.engine.data.unusable_rows import not_measured
from chanviz.engine.lesson import Download, Downloads, View
from chanviz.engine.names import named
from chanviz.lessons.boundaries.all_features import AllFeatures
from chanviz.lessons.boundaries.fitted_classes import FittedClasses
from chanviz.lessons.boundaries.probe import Probe
from chanviz.lessons.shared.costs import decision_names
from chanviz.lessons.shared.row_files import left_out_because, rows_csv
from chanviz.maths.bayes import bayes_rule


def downloads(view: View) -> Downloads | None:
    source = view.fitted if isinstance(view, Probe) else view
    if not isinstance(source, AllFeatures | FittedClasses):
        return None
    n_rows, n_features = len(source.data.content), len(source.table.features)
    return Downloads(
        heading=f"The decisions and posteriors of all {n_rows:,} rows, by {n_features} features.",
        files=[Download("Predictions", "predictions.csv", partial(_predictions, source))],
        footnote="The last column says which posteriors are cross-validated. A row without a label "
        "is decided by the rule that is fitted to the labelled rows.",
    )


def _predictions(source: AllFeatures | FittedClasses) -> bytes:
    table, rule, held_out = source.table, source.classifier, source.held_out
    values = columns.values_of(source.data, table.features)
    log_joint = np.zeros((len(values), rule.n_classes))
    kinds = np.full(len(values), "fitted rule, row not in the fit", dtype=object)
    kinds[table.used] = "fitted rule, row in the fit"
    causes = left_out_because(not_measured(values))
    is_measured = causes == ""
    kinds[~is_measured] = "none: " + causes[~is_measured]
    log_joint[is_measured] = rule.log_joint(values[is_measured])
    if held_out is not None:
        validated = np.flatnonzero(table.used)[held_out.used]
        log_joint[validated], kinds[validated] = held_out.log_joint(rule), "cross-validated"

    labels = np.array([*named(source.params.names, table.all_names), ""], dtype=object)
    options = np.array(decision_names(rule, source.names), dtype=object)
    posteriors = np.where(is_measured[:, None], bayes_rule(log_joint)[0], np.nan)
    results = [
        ("label", labels[table.labels]),
        ("decision", np.where(is_measured, options[rule.decisions_from(log_joint)], "")),
        *zip((f"P({name})" for name in source.names), posteriors.T, strict=True),
        ("posteriors from", kinds),
    ]
    return rows_csv(source.data, results)
