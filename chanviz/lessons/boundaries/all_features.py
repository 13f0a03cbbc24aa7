"""A rule on any number of a table's columns, judged by cross-validation and seen on a plane."""

from typing import Any

import numpy as np

from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.controls.formulas import Formula, tex
from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Button, Grid, Handle, Headline, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.params import Changes, window_of
from chanviz.figures.marks import Figure
from chanviz.figures.matrix import confusion_figure
from chanviz.figures.moving_axes import held
from chanviz.figures.text import number, percent, short_names
from chanviz.figures.theme import MOST_LISTED, Theme
from chanviz.lessons.boundaries import ladder, study_figures
from chanviz.lessons.boundaries.labelled_rows import many_columns, passed_over
from chanviz.lessons.boundaries.params import MOST_FEATURES, Params
from chanviz.lessons.boundaries.study import Plane, Study
from chanviz.lessons.boundaries.table_rules import learner_for
from chanviz.lessons.shared import costs
from chanviz.lessons.shared.several_columns import axis_formula, listed, ticked_columns
from chanviz.maths.bayes import bayes_rule
from chanviz.maths.classifier.validation import N_FOLDS
from chanviz.maths.reprs import counted

_NEAR = 0.02  # of the window: how close the pointer must be to a row
_UNUSED = ("mean", "cov_", "twin", "probe")  # how the names of the other views' vectors begin


class AllFeatures:
    def __init__(self, params: Params, data: Dataset) -> None:
        self.params, self.data = params, data
        self.table = table = many_columns(params, data)
        self.study = study = table.derived(Study, learner_for(params), params.costs)
        self.plane = study.derived(Plane, params.projection)
        self.classifier, self.held_out = study.rule, study.held_out
        self.names, self.size = table.names_given(params.names), len(table.features)
        self.options = costs.decision_names(study.rule, self.names)
        self.window = window_of(params.projection_zoom) or self.plane.window
        self.n_best = min(params.n_best, self.size)
        self.ranked = [table.features[index] for index in study.order]

    def numbers(self) -> dict[str, Any]:
        study, table, rule = self.study, self.table, self.classifier
        error, risk, rejected = study.rates
        with_costs = {"cross_validated_risk": risk, "cross_validated_reject_rate": rejected}
        return {
            "cross_validated_error": error,
            "plane_error": self.plane.error,
            "best_columns_error": study.by_columns[self.n_best - 1],
            **(with_costs if self.params.has_costs else {}),
            "training_error": study.training_error,
            "cross_validated_confusion": study.confusion,
            "error_by_columns": study.by_columns,
            "error_by_components": study.by_components,
            "best_columns": self.ranked,
            "plane_shares": self.plane.projection.shares,
            "plane_weights": self.plane.weights,
            "columns": [*table.features, table.label],
            "n_rows": len(table.rows),
            "n_rows_left_out": table.n_left_out,
            "estimator": self.params.estimator,
            "classes": self.names,
            "class_priors": rule.class_priors,
            "means": [each.mean for each in rule.class_conditionals],
            "notes": [*self._ridge_notes(), *table.notes],
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        study, params = self.study, self.params
        return {
            "projection": study_figures.projection_figure(
                study,
                self.plane,
                held(self.window, "projection", theme, is_rescaled=False),
                theme,
                names=self.names,
                kind=params.projection,
                is_flat=params.shading == "regions",
            ),
            "validated": confusion_figure(
                study.confusion, self.names, theme, "Cross-validated: true class (row), decided"
            ),
            "curve": study_figures.curve_figure(
                study.by_columns, study.by_components, self.n_best, theme
            ),
        }

    def stage(self) -> Stage:
        params, table, n_best = self.params, self.table, self.n_best
        grid = Grid(["projection validated", "projection curve"], [1.3, 1], [1, 1.15])
        if len(self.names) > MOST_LISTED:
            grid = Grid(grid.areas, [1.1, 1], [1.6, 1])
        marker = Handle(
            name="best",
            label="The number of best columns",
            figure="curve",
            x=n_best,
            y=self.study.by_columns[n_best - 1],
            move=lambda x, _: self._marking(x),
            kind="across",
            step=1,
        )
        slider = parameter_slider(
            params, "n_best", value=n_best, high=self.size, move=self._marking, panel="curve"
        )
        back = Button(
            name="two-features",
            label="Back to two features",
            description="Fit the rule to two columns, and drag a probe",
            move=lambda: {"view": "probe"},
        )
        unticked = self.data.derived(ticked_columns, params.columns, MOST_FEATURES, table.label)[1]
        return Stage(
            grid=grid,
            headlines=self._headlines(),
            handles=[marker],
            sliders=[slider],
            buttons=[back],
            notes=[
                *self._ridge_notes(),
                *table.notes,
                *unticked,
                *([] if params.label else self.data.derived(passed_over)),
                *(["Each class is one Gaussian here."] if params.n_components > 1 else []),
            ],
            panel_notes={
                "projection": self._plane_notes(),
                "curve": [
                    f"Best on all rows: {listed(self.ranked[:n_best])}. Each fold picks its own."
                ],
            },
            hovers={"projection": self._row_text, "curve": self._curve_text},
            zooms={"projection": "projection_zoom"},
            chosen={"columns": table.ticked, "label": table.label},
            entry_names={
                "cross_validated_confusion": [self.names, self.options],
                "plane_weights": [table.features, ["across", "up"]],
                "class_priors": [self.names],
                "means": [self.names, table.features],
            },
            in_use={
                **{name: () for name, _ in params if name.startswith(_UNUSED)},
                "class_priors": params.class_priors or tuple(self.classifier.class_priors.tolist()),
                "loss": tuple(self.classifier.loss.ravel().tolist()),
            },
        )

    def _marking(self, n_best: float) -> Changes:
        return {"n_best": int(np.clip(round(n_best), 1, self.size))}

    def _headlines(self) -> list[Headline]:
        (error, risk, rejected), n_best = self.study.rates, self.n_best
        headlines = [
            Headline(f"Cross-validated error, {self.size} features", percent(error)),
            Headline("On this plane alone", percent(self.plane.error), panel="projection"),
            Headline(
                f"With the best {counted(n_best, 'column')}",
                percent(self.study.by_columns[n_best - 1]),
                panel="curve",
            ),
        ]
        if self.params.has_costs:
            rejecting = f", rejecting {percent(rejected)}" if rejected else ""
            headlines.append(Headline(f"Cross-validated risk{rejecting}", number(risk)))
        return headlines

    def _plane_notes(self) -> list[str]:
        if self.params.projection == "principal":
            return ["The plane shows standardised columns, and ignores the classes."]
        return ["The plane was fitted to these rows, so it parts them better than new ones."]

    def _ridge_notes(self) -> list[str]:
        """Why a covariance is singular, in the full fit or in a fold, and what to do about it."""
        sizes, covariance = self.table.sizes, self.params.covariance
        n_trained = sizes - np.ceil(sizes / N_FOLDS)
        is_short = np.zeros(len(sizes), dtype=bool)
        notes = []
        if covariance == "full" and (is_short := n_trained <= self.size).any():
            short = listed([self.names[index] for index in np.flatnonzero(is_short)])
            notes.append(
                f"Too few rows in {short} to learn a shape in {self.size} features, so a ridge was "
                "added. Try shared or diagonal class shapes, or tick fewer columns."
            )
        elif covariance == "shared" and n_trained.sum() - len(sizes) < self.size:
            return [
                f"Too few rows to learn a shape in {self.size} features, so a ridge was added. "
                "Try diagonal class shapes, or tick fewer columns."
            ]
        if len(fixed := np.flatnonzero(np.diag(self.study.validation.moments.within) == 0)):
            notes.append(
                f"Constant within every class: {listed([self.table.features[k] for k in fixed])}. "
                "That gives the class away, so untick it if it is the label in another form."
            )
        elif flat := [self.names[index] for index in self.classifier.ridges if not is_short[index]]:
            way_out = "Try shared class shapes." if covariance in ("full", "diagonal") else ""
            notes.append(
                f"Within {listed(flat)}, a column is constant or follows from others, so a ridge "
                f"was added. {way_out}".strip()
            )
        return notes

    def _row_text(self, x: float, y: float) -> str:
        """The full rule's verdict on the row under the pointer."""
        window, table, rule = self.window, self.table, self.classifier
        gaps = np.hypot(*((self.plane.places - [x, y]) / [window.width, window.height]).T)
        if gaps.min() > _NEAR:
            return (
                f"On this plane alone\n{costs.posteriors_text(self.plane.rule, self.names, x, y)}"
            )
        row, names = table.drawn[[gaps.argmin()]], short_names(self.options, 30)
        log_joint = self.held_out.log_joint(rule, row)
        (decided,), (posteriors,) = rule.decisions_from(log_joint), bayes_rule(log_joint)[0]
        certainty = f", {percent(posteriors[decided])}" if decided < len(posteriors) else ""
        return (
            f"Row {np.flatnonzero(table.used)[row[0]] + 1} is {names[table.true[row[0]]]}\n"
            f"All {self.size} features, cross-validated: {names[decided]}{certainty}"
        )

    def _curve_text(self, x: float, _: float) -> str:
        size, study = self._marking(x)["n_best"], self.study
        added = short_names(self.ranked, 30)[size - 1]
        lines = [
            f"{counted(size, 'column')}, adding {added}: {percent(study.by_columns[size - 1])}"
        ]
        if size <= len(study.by_components):
            lines.append(f"{counted(size, 'component')}: {percent(study.by_components[size - 1])}")
        return "\n".join(lines)

    def toolbar(self) -> Toolbar:
        params = self.params
        return Toolbar(
            settings=[
                *costs.loss_boxes(params, self.classifier.loss, self.names),
                fields.toggle(params, "reject"),
                *([fields.box(params, "reject_cost")] if params.reject else []),
            ]
        )

    def formulas(self) -> list[Formula]:
        error, n_rows = self.study.rates.error, len(self.table.rows)
        counts = r" \,/\, ".join(tex(f"{n:,}") for n in (round(error * n_rows), n_rows))
        lines = [
            r"\text{error} &= \text{wrong when held out} \,/\, \text{rows}",
            f"&= {counts} = {tex(percent(error))}",
        ]
        caption = (
            "Each tenth of the rows is decided by a rule fitted to the other nine. Columns, scales "
            "and planes are chosen without it too."
        )
        return [
            Formula(lines, caption),
            axis_formula(self.plane.weights, self.table.features, panel="projection"),
            ladder.ladder(self.study.learner.covariance, is_table=True),
        ]
