"""Two views of a random field: sampling an image, and the likelihood of that image."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from chanviz.engine.controls.formulas import Formula, in_class_colour, tex, word
from chanviz.engine.controls.sliders import choice, parameter_slider
from chanviz.engine.controls.stage import Button, Grid, Headline, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.figures.marks import Figure
from chanviz.figures.regions import with_probe
from chanviz.figures.text import short_names
from chanviz.figures.theme import CLASS_COLOURS, Theme
from chanviz.lessons.random_fields import controls, figures
from chanviz.lessons.random_fields.formulas import adding_up, inner_product, nats, summed, tex_nats
from chanviz.lessons.random_fields.model import LATTICE, shuffle_rng, uniforms
from chanviz.lessons.random_fields.params import N_LEVELS, SIDE, Params
from chanviz.lessons.shared.strokes import Painting, link_notes
from chanviz.maths.arrays import defined
from chanviz.maths.random_field import energies, potentials_of, shuffled, sorted_within

# order: the picture's title, the button, and what the button does
_ORDERS = {
    "shuffled": ("Shuffled within regions", "Shuffle", "Shuffle the pixels within each region"),
    "sorted": ("Sorted within regions", "Sort", "Sort the pixels within each region"),
    "mixed": ("Shuffled across regions", "Mix regions", "Shuffle the pixels, ignoring the map"),
}
_GIVEN_MAP = r" \mid m(r)"


class Sampling(controls.FieldView):
    def __init__(self, params: Params, _: Dataset | None, is_draft: bool) -> None:
        super().__init__(params, is_draft)
        self.log_likelihood = self.field.log_likelihood(self.image)
        self.expected = 0.0 - self.field.entropy()
        self.region, self.level = int(self.region_map[self.site]), int(self.image[self.site])
        self.marginal = self.at_probe[self.region]
        self.uniform = float(uniforms(params.seed, 0)[self.site])

    def numbers(self) -> dict[str, Any]:
        return {
            "log_likelihood": self.log_likelihood,
            "expected_log_likelihood": self.expected,
            "probe_level": self.level,
            "histograms": self.histograms(self.image),
            "probe_marginal": self.marginal,
            **super().numbers(),
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        title = "Map m: a single region" if self.is_uniform else "Map m of the regions"
        image = self.picture("Image g: each pixel drawn by chance", self.image, theme)
        return {
            "marginals": self.marginals_figure(theme),
            "image": with_probe(image, LATTICE.centre_of(self.site)),
            "map": self.map_picture(title, self.region_map, theme),
            "site": figures.site_figure(self.marginal, self.uniform, self.level, theme),
        }

    def stage(self) -> Stage:
        params = self.params
        sliders, buttons = controls.drift_sliders(self), []
        painting = Painting(
            figure="map",
            image=LATTICE.canvas,
            strokes=params.strokes,
            region=self.selected,
            name=self.names()[self.selected],
            erases=params.eraser,
            radius=params.brush / SIDE,
        )
        if not self.is_uniform:
            sliders.append(parameter_slider(params, "brush", name="brush-size", panel="map"))
            panel = "map" if params.edit == "bells" else ""
            for k, label in enumerate(short_names(self.names("{}"), 14)):
                does = f"Paint {self.names()[k]}, or edit its bars"
                button = choice("region", k + 1, self.selected + 1, label, does, CLASS_COLOURS[k])
                buttons.append(replace(button, panel=panel))
            buttons = painting.buttons(buttons, panel="map")
        other = "bars" if params.edit == "bells" else "bells"
        does = "Drag whole marginals as bells, or one region’s bars singly"
        buttons += [
            Button(
                name="edit",
                label="Free shape" if params.edit == "bells" else "✓ Free shape",
                description=does,
                move=lambda: {"edit": other},
                panel="marginals",
            ),
            controls.resample_button(self.params),
        ]
        return Stage(
            grid=Grid(
                ["map site image", "marginals marginals image"], [0.9, 1.15, 1.95], [1, 1.15]
            ),
            smaller_grids=[Grid(["map image", "marginals image"], [1, 1.25], [1, 1.1])],
            headlines=[
                Headline("Log-likelihood of this image", nats(self.log_likelihood), panel="site"),
                Headline("Its mean over all samples", nats(self.expected), panel="site"),
                Headline(
                    "Grey level drawn at the red ring",
                    str(self.level),
                    CLASS_COLOURS[self.region],
                    panel="image",
                ),
            ],
            handles=controls.handles(self, has_probe=True),
            sliders=sliders,
            buttons=buttons,
            notes=[*link_notes(params.strokes), *self.notes()],
            hovers={"image": self.hover(self.image)},
            brushes=[] if self.is_uniform else [painting.brush],
            undoable=painting.undoable,
            entry_names=self.entry_names,
            in_use=controls.NOT_SWEPT,
        )

    def formulas(self) -> list[Formula]:
        prob, level = self.marginal[self.level], self.level
        name = word(self.labels[self.region]) if self.params.names else str(self.region + 1)
        given = "" if self.is_uniform else rf" \mid {name}"
        rule, factor = rf"P(g(r){'' if self.is_uniform else _GIVEN_MAP})", f"P({level}{given})"
        if self.drifts:
            rule, factor = "P_r(g(r))", f"P_r({level}{given})"
        product = [
            rf"P(g) &= \textstyle\prod_r {rule}",
            f"{in_class_colour(self.region, factor)} &= {in_class_colour(self.region, tex(prob))}",
        ]
        image = [
            r"P(g) &= \prod_r P_r(g(r))",
            r"&= e^{-\sum_r \sum_q V_r(q)\, \delta(g(r) - q)}",
            f"&= e^{{{tex_nats(self.log_likelihood)}}}",
        ]
        site = [
            rf"V_r({level}) &= -\ln " + in_class_colour(self.region, f"P_r({level})"),
            rf"&= -\ln {tex(prob)} = {tex_nats(-np.log(prob), 2)}",
        ]
        return [
            Formula(product, "An image’s chance has a factor for each pixel r, like this one"),
            Formula(image),
            Formula(site, f"At the probe, 1 term of {SIDE**2:,}"),
        ]


class Likelihood(controls.FieldView):
    def __init__(self, params: Params, _: Dataset | None, is_draft: bool) -> None:
        super().__init__(params, is_draft)
        rearranged = sorted_within if params.order == "sorted" else shuffled
        regions = np.zeros_like(self.region_map) if params.order == "mixed" else self.region_map
        rng = shuffle_rng(params.seed, params.n_shuffles)
        self.other = rearranged(self.image, regions, rng, params.share)
        self.counts, self.other_counts = map(self.histograms, (self.image, self.other))
        self.potentials = potentials_of(self.at_probe)
        by_group = energies(self.field.histograms(self.image), self.field.potentials)
        self.terms = by_group.reshape(self.n_regions, -1, N_LEVELS).sum(axis=1)
        self.log_likelihood = 0.0 - float(by_group.sum())
        self.other_log_likelihood = self.field.log_likelihood(self.other)

    def numbers(self) -> dict[str, Any]:
        return {
            "log_likelihood": self.log_likelihood,
            "rearranged_log_likelihood": defined(self.other_log_likelihood),
            "n_pixels_changed": int(np.count_nonzero(self.other != self.image)),
            "histograms": self.counts,
            "rearranged_histograms": self.other_counts,
            "potentials": [[defined(value) for value in row] for row in self.potentials],
            "energy_by_region": self.terms.sum(axis=1),
            **super().numbers(),
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        most = self.sizes.max() * self.top
        title = "Histograms h (dots: rearranged)"
        terms = "Sums of potentials V" if self.drifts else "Counts h times potentials V"
        return {
            "marginals": self.marginals_figure(theme),
            "image": self.image_picture("Image g", self.image, theme),
            "shuffled": self.picture(_ORDERS[self.params.order][0], self.other, theme),
            "counts": figures.level_bars(
                title,
                "pixels",
                self.counts,
                most,
                theme,
                names=self.labels,
                marks=self.other_counts,
            ),
            "potentials": figures.potentials_figure(
                f"Potentials V = −ln P{self.probe_place}",
                self.potentials,
                self.labels,
                theme,
            ),
            # No product much exceeds the region's size times max(-P ln P) = 1 / e.
            "terms": figures.level_bars(
                terms, "nats", self.terms, self.sizes.max() / 2, theme, names=self.labels
            ),
        }

    def stage(self) -> Stage:
        params, buttons = self.params, []
        for order, (_, label, does) in _ORDERS.items():
            text = f"✓ {label}" if order == params.order else label
            move = partial(controls.reshuffled, params, order=order)
            buttons.append(Button(name=order, label=text, description=does, move=move))
        if not np.array_equal(self.counts, self.other_counts):
            note = "Pixels have changed region, so the histograms have changed too."
        elif self.drifts and params.drift:
            note = "Each site has its own marginal, so the regions’ histograms are not sufficient."
        else:
            note = "The histograms are the same, and so is the likelihood."
        return Stage(
            grid=Grid(
                ["marginals image shuffled", "counts potentials terms"], [1, 1, 1], [1.15, 1]
            ),
            smaller_grids=[Grid(["image shuffled", "counts counts"], [1, 1], [1.5, 1])],
            headlines=[
                Headline("Log-likelihood of the image", nats(self.log_likelihood)),
                Headline(
                    "Of the rearranged image", nats(self.other_log_likelihood), panel="shuffled"
                ),
                Headline(
                    "Pixels that changed",
                    f"{np.count_nonzero(self.other != self.image):,}",
                    panel="shuffled",
                ),
            ],
            handles=controls.handles(self, has_probe=self.drifts),
            sliders=[
                replace(controls.share_slider(params), panel="shuffled"),
                *controls.drift_sliders(self),
            ],
            buttons=[replace(button, panel="shuffled") for button in buttons],
            notes=self.notes(),
            panel_notes={"shuffled": [note]},
            hovers={"image": self.hover(self.image), "shuffled": self.hover(self.other)},
            entry_names=self.entry_names,
            in_use=controls.NOT_SWEPT,
        )

    def formulas(self) -> list[Formula]:
        total = f"&= {tex_nats(self.log_likelihood)}"
        if self.drifts:
            sums = [
                in_class_colour(k, tex_nats(part))
                for k, part in enumerate(adding_up(self.terms.sum(axis=1)))
            ]
            rule = r"\ln P(g) &= -\sum_\ell \sum_{r \in R_\ell} V_r(g(r))"
            return [Formula([rule, *summed(sums, "-"), total])]
        rule = r"\ln P &= -\textstyle\sum_{\ell, q} h(q \mid \ell)\, V_{q:\ell}"
        return [
            Formula(
                [rule, *inner_product(self.counts, self.potentials), total],
                "Given the map, only the counts h matter",
            ),
            Formula([r"V_{q:\ell} = -\ln P(q \mid \ell)"]),
        ]
