"""The plane of two features, with Bayes' rule at a probe beside it."""

from typing import Any

import numpy as np

from chanviz.cache import Cache
from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.stage import Button, Grid, Handle, Headline, Slider, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.figures import decisions, plane
from chanviz.figures.marks import Figure, Trace, Window, points
from chanviz.figures.matrix import confusion_figure
from chanviz.figures.moving_axes import held
from chanviz.figures.plane import KeyEntry
from chanviz.figures.text import percent, short_names
from chanviz.figures.theme import MOST_LISTED, Theme, decision_colours, translucent
from chanviz.lessons.boundaries import borders, formulas, handles, ladder, name_labels
from chanviz.lessons.boundaries.fitted_classes import FittedClasses
from chanviz.lessons.boundaries.known_classes import KnownClasses
from chanviz.lessons.boundaries.params import Params
from chanviz.lessons.shared import costs, decision_formulas
from chanviz.maths.densities import ellipse

_SHAPES = {
    "ellipse": "an ellipse",
    "parallel lines": "two parallel lines",
    "crossing lines": "two crossing lines",
    "none": "no real curve",
}


class Probe(Cache):
    """The plane, with Bayes' rule at the probe beside it. The other views extend this one."""

    title, upper, lower = "Probe", "probe", "confusion"
    by_hand: type[KnownClasses] = KnownClasses
    own_settings: tuple[str, ...] = ()
    suits_tables, is_about_losses = True, False

    def __init__(self, params: Params, data: Dataset | None, draft: bool) -> None:
        super().__init__()
        source = FittedClasses(params, data, draft) if data else self.by_hand(params, draft)
        self.params, self.draft, self.source = params, draft, source
        self.fitted = source if isinstance(source, FittedClasses) else None
        self.axes = source.axes if isinstance(source, KnownClasses) else None
        self.names, self.classifier = source.names, source.classifier
        self.window, probe = source.window, source.probe
        self.probe = probe
        rule, self.options = self.classifier, costs.decision_names(self.classifier, self.names)
        self.log_likelihoods = np.array([each.logpdf(probe) for each in rule.class_conditionals])
        self.posteriors, self.decision = rule.predict_proba(probe), int(rule.decide(probe))
        assumed = borders.gaussians_of(rule)
        self.nearest = [min(own, key=lambda part: part.mahalanobis(probe)) for own in assumed]
        self.distances = np.array([part.mahalanobis(probe) for part in self.nearest])
        self.plain = borders.as_priors_alone(rule)
        scores = (self.plain or rule).log_joint(probe)
        self.contenders = sorted(np.argsort(-scores, kind="stable")[:2].tolist())
        self.conic = borders.conic_between(self.plain or rule, *self.contenders)

    def numbers(self) -> dict[str, Any]:
        rule, source = self.classifier, self.source
        summary = {
            **source.main_numbers(),
            "posterior_of_decision": [*self.posteriors, None][self.decision],
            **source.numbers(),
            "decision": self.options[self.decision],
            "posteriors": self.posteriors,
            "conditional_risks": rule.conditional_risk(self.probe),
            "log_likelihoods": self.log_likelihoods,
            "mahalanobis_distances": self.distances,
        }
        if source.estimator:
            summary["estimator"] = source.estimator
        if self.conic:
            summary["boundary"] = {
                "between": [self.names[index] for index in self.contenders],
                "kind": self.conic.kind(),
                "xx_xy_yy_x_y_1": self.conic.coefficients(),
            }
        return summary | {
            "classes": self.names,
            "class_priors": rule.class_priors,
            "means": [each.mean for each in rule.class_conditionals],
            "covs": [each.cov for each in rule.class_conditionals],
            "probe": self.probe,
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        window = held(self.window, "plane", theme, is_rescaled=False)
        return {"plane": self._plane(window, theme), **self._beside(window, theme)}

    def regions(self, window: Window) -> borders.Regions:
        return self.source.regions(window)

    def _marks(self, window: Window, theme: Theme) -> tuple[list[Trace], list[KeyEntry]]:
        return self.source.marks(window, theme)

    def _plane(self, window: Window, theme: Theme) -> Figure:
        certainty, decided, curves = self.derived(Probe.regions, window)
        strength = certainty if self.params.shading == "posterior" else None
        key, image = plane.shading(decided, strength, len(self.names), window, theme)
        marks, entries = self._marks(window, theme)
        key += entries
        if self.params.reject:
            key.append(plane.key_entry("█", "reject", translucent(decision_colours(0)[-1], 0.4)))
        classes = borders.gaussians_of(self.source.truth)
        rings = [
            np.array(
                [[ellipse(g.mean, g.cov, radius, 73) for g in own] for radius in handles.RINGS]
            )
            for own in classes
        ]
        means = [np.array([g.mean for g in own]) for own in classes]
        axes, probe = self.axes, self.probe
        spokes = [handles.axis_ends(own[0], axes) for own in classes] if axes else None
        if axes:
            wanted = name_labels.below(means, window)
        else:  # the rows stay in sight
            wanted = name_labels.on_far_rims([outer for _, outer in rings], probe, window)
        probe_and_name = probe + points(np.linspace(0, 0.2, 5) * window.width, 0)
        taken = np.vstack([*means, *(spokes or []), probe_and_name])
        names, unnamed = name_labels.in_own_regions(
            self.names, wanted, decided, window, theme, taken=taken
        )
        layers = [
            plane.borders(curves, theme),
            *marks,
            *plane.classes(means, rings, spokes, theme),
            *names,
            *plane.probe_mark(probe, theme),
        ]
        return plane.plane_figure(
            "Which class wins where",
            layers,
            key,
            image,
            window,
            self.source.axis_names,
            theme,
            equal_scales=axes is not None and axes.scales == "equal",
            unnamed=unnamed,
        )

    def _beside(self, window: Window, theme: Theme) -> dict[str, Figure]:
        return {self.upper: self._upper(theme), self.lower: self._lower(window, theme)}

    def _upper(self, theme: Theme) -> Figure:
        at_probe = self.classifier.class_priors, self.log_likelihoods, self.posteriors
        return decisions.probe_figure(self.names, *at_probe, distances=self.distances, theme=theme)

    def _lower(self, window: Window, theme: Theme) -> Figure:
        return confusion_figure(self.source.confusion, self.names, theme)

    def stage(self) -> Stage:
        params, rule, names, chosen = self.params, self.classifier, self.names, {}
        if self.fitted:
            x, y = self.fitted.table.features
            chosen = {"x": x, "y": y, "label": self.fitted.table.label}
        verdict = short_names(self.options, 20)[self.decision]
        if self.decision < len(names):
            verdict += f", {percent(self.posteriors[self.decision])}"
        colour = decision_colours(len(names))[self.decision]
        used = {name for own in params.class_parameters for name in own}
        unused = [n for n, _ in params if n.startswith(("mean", "cov_", "twin")) and n not in used]
        in_use = {"probe": tuple(self.probe.tolist()), "loss": tuple(rule.loss.ravel().tolist())}
        sliders = self._sliders()  # those of the classes first
        n_hidden = len(names) if len(names) > MOST_LISTED else 0
        return Stage(
            grid=self._grid(),
            smaller_grids=[Grid(["plane probe"], [1, 1], [1])],
            headlines=[
                *self.source.headlines(),
                Headline(self.source.probe_label, verdict, colour),
            ],
            handles=self._handles(),
            sliders=sliders[n_hidden:],
            sweep_sliders=sliders[:n_hidden],
            buttons=[*(self.fitted.buttons() if self.fitted else []), *self._buttons()],
            notes=self._notes(),
            hovers={"plane": lambda x, y: costs.posteriors_text(rule, names, x, y)},
            zooms={"plane": "zoom"},
            chosen=chosen,
            entry_names=self._entry_names(),
            in_use={**dict.fromkeys(unused, ()), **in_use},
        )

    def _entry_names(self) -> dict[str, list[list[str]]]:
        """Entries keep their numbers unless names are given."""
        classes, options = (self.names, self.options) if self.params.names else ([], [])
        axes = self.source.axis_names if self.params.features else []
        by_class = "posteriors", "log_likelihoods", "mahalanobis_distances", "class_priors"
        return {
            **{key: [classes] for key in by_class},
            "conditional_risks": [options],
            "confusion": [classes, options],
            "means": [classes, axes],
            "covs": [classes, axes, axes],
            "probe": [axes],
        }

    def _grid(self) -> Grid:
        if len(self.names) > MOST_LISTED:
            return Grid([f"plane {self.upper}", f"plane {self.lower}"], [1.2, 1], [1, 1.9])
        rows = [1 + 0.1 * max(0, len(self.names) - 3), 1.05]
        return Grid([f"plane {self.upper}", f"plane {self.lower}"], [1.4, 1], rows)

    def _handles(self) -> list[Handle]:
        probe = handles.point_handle("probe", "The probe", at=self.probe, window=self.window)
        if not self.axes:
            return [probe]
        classes = borders.gaussians_of(self.source.truth)
        return [*handles.class_handles(self.params, self.names, classes, self.axes), probe]

    def _sliders(self) -> list[Slider]:
        if self.fitted and self.fitted.has_equal_priors:
            return []
        return costs.prior_sliders(self.source.truth.class_priors, self.names)

    def _buttons(self) -> list[Button]:
        if not self.fitted or self.fitted.has_mixtures:
            return []
        current = self.params.estimator
        other = "ml" if current == "unbiased" else "unbiased"
        estimator = Button(
            name="estimator",
            label=f"Divide by {self._divisor(other)}, not {self._divisor(current)}",
            description="Estimate the covariances in the other usual way",
            move=lambda: {"estimator": other},
        )
        return [estimator]

    def _divisor(self, estimator: str) -> str:
        """The unbiased estimate loses one for each mean that it subtracts."""
        is_pooled = self.params.covariance in ("shared", "identity")
        return "n" if estimator == "ml" else f"n − {len(self.names) if is_pooled else 1}"

    def _notes(self) -> list[str]:
        notes = [*(self.fitted.hints() if self.fitted else []), *self.source.notes]
        if self.conic and self.plain and len(self.names) == 2:
            first, second = (short_names(self.names, 20)[index] for index in self.contenders)
            kind = self.conic.kind()
            shape = _SHAPES.get(kind, f"a {kind}")
            notes.insert(0, f"The boundary of {first} and {second} lies on {shape}.")
        if self.fitted and self.fitted.has_mixtures:
            notes.append("Mixtures are fitted by maximum likelihood.")
        elif estimator := self.source.estimator:
            name = "unbiased, as in R" if estimator == "unbiased" else "maximum likelihood"
            notes.append(f"Covariances divide by {self._divisor(estimator)} ({name}).")
        return notes

    def toolbar(self) -> Toolbar:
        return Toolbar(
            settings=[
                *costs.loss_boxes(self.params, self.classifier.loss, self.names),
                fields.box(self.params, "probe", placeholder=self.probe),
                *(fields.box(self.params, name) for name in self.own_settings),
            ]
        )

    def formulas(self) -> list[Formula]:
        rule, posteriors, names = self.classifier, self.posteriors, self.names
        source, probe = self.source, self.probe
        rung = ladder.rung_of(source.judged, source.covariance)
        most = 2 if self.fitted or len(names) > 3 else 3  # their notes and sliders need the room
        found = [ladder.scores(source.judged, rung, names, probe, most)]
        if self.params.has_costs or self.is_about_losses:
            risks = rule.conditional_risk(probe)
            found.insert(0, formulas.least_risks(risks, self.options, len(names)))
        found.append(ladder.ladder(rung, is_table=self.fitted is not None))
        if self.conic:
            shaded = rung if source.judged is rule else ladder.rung_of(rule, "full")
            found.append(
                formulas.discriminants(
                    rule,
                    shaded,
                    self.conic,
                    pair=self.contenders,
                    names=names,
                    features=source.axis_names,
                )
            )
        at_probe = rule.class_priors, self.log_likelihoods, posteriors
        lines = decision_formulas.bayes_rule_at(*at_probe, names)
        found.append(Formula(lines, f"At the probe: {decision_formulas.BAYES_IN_WORDS}."))
        if self.params.has_costs:
            lines = decision_formulas.conditional_risks(rule.decision_loss, posteriors)
            found.append(Formula(lines, decision_formulas.class_symbols(names)))
        if self.source.has_bounds:
            found.append(formulas.error_bounds(self.source.truth))
        return found
