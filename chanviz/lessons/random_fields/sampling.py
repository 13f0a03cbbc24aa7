"""Two views of a random field: sampling an image, and the likelihood of that image."""

from functools import partial
from typing import Any

import numpy as np

from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.controls.formulas import Formula, in_class_colour, tex
from chanviz.engine.controls.sliders import choice, parameter_slider
from chanviz.engine.controls.stage import Button, Grid, Headline, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.figures.marks import Figure
from chanviz.figures.regions import with_probe
from chanviz.figures.theme import CLASS_COLOURS, Theme
from chanviz.lessons.random_fields import controls, figures
from chanviz.lessons.random_fields.formulas import inner_product, nats, summed, tex_nats
from chanviz.lessons.random_fields.model import Model, shuffle_rng, uniforms
from chanviz.lessons.random_fields.params import N_LEVELS, SIDE, Params
from chanviz.lessons.shared.strokes import brush, stroke_buttons
from chanviz.maths.arrays import defined
from chanviz.maths.random_field import energies, potentials_of, shuffled, sorted_within

# order: the picture's title, the button, and what the button does
_ORDERS = {
    "shuffled": ("Shuffled within regions", "Shuffle", "Shuffle the pixels within each region"),
    "sorted": ("Sorted within regions", "Sort", "Sort the pixels within each region"),
    "mixed": ("Shuffled across regions", "Mix regions", "Shuffle the pixels, ignoring the map"),
}


class Sampling:
    def __init__(self, params: Params, _: Dataset | None, is_draft: bool) -> None:
        self.params, self.model = params, (model := Model(params, is_draft))
        self.log_likelihood = model.field.log_likelihood(model.image)
        self.expected = 0.0 - model.field.entropy()
        site = params.probe[1], params.probe[0]
        self.region, self.level = int(model.region_map[site]), int(model.image[site])
        self.marginal = model.at_probe[self.region]
        self.uniform = float(uniforms(params.seed, 0)[site])

    def numbers(self) -> dict[str, Any]:
        return {
            "log_likelihood": self.log_likelihood,
            "expected_log_likelihood": self.expected,
            "histograms": self.model.histograms(self.model.image),
            "probe_level": self.level,
            "probe_marginal": self.marginal,
            **self.model.numbers(),
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        model = self.model
        title = "Map m: a single region" if model.is_uniform else "Region map m"
        image = model.picture("Image g, sampled from the field", model.image, theme)
        return {
            "marginals": model.marginals_figure(theme),
            "image": with_probe(image, model.probe_centre),
            "map": model.map_picture(title, model.region_map, theme),
            "site": figures.site_figure(self.marginal, self.uniform, self.level, theme),
        }

    def stage(self) -> Stage:
        params, model = self.params, self.model
        sliders, buttons, brushes = controls.drift_sliders(model), [], []
        if not model.is_uniform:
            sliders.append(parameter_slider(params, "brush", name="brush-size"))
            for region, colour in enumerate(CLASS_COLOURS[: model.n_regions], start=1):
                does = f"Paint region {region}, or edit its bars"
                buttons.append(
                    choice("region", region, model.selected + 1, str(region), does, colour)
                )
            buttons += stroke_buttons(params.strokes)
            square = figures.extent(model.image)
            brushes = [brush("map", square, params.strokes, model.selected, params.brush / SIDE)]
        other = "bars" if params.edit == "bells" else "bells"
        does = "Drag whole marginals as bells, or one region’s bars singly"
        buttons += [
            Button(
                name="edit", label=f"Drag {other}", description=does, move=lambda: {"edit": other}
            ),
            controls.resample_button(self.params),
        ]
        return Stage(
            grid=Grid(
                ["map site image", "marginals marginals image"], [0.9, 1.15, 1.95], [1, 1.15]
            ),
            headlines=[
                Headline("Log-likelihood of this image", nats(self.log_likelihood)),
                Headline("Its mean over all samples", nats(self.expected)),
            ],
            handles=controls.handles(model, has_probe=True),
            sliders=sliders,
            buttons=buttons,
            notes=model.notes(),
            hovers={"image": model.hover(model.image)},
            brushes=brushes,
            in_use=controls.NOT_SWEPT,
        )

    def toolbar(self) -> Toolbar:
        return controls.field_toolbar(self.model)

    def formulas(self) -> list[Formula]:
        prob, level = self.marginal[self.level], self.level
        image = [
            r"P(g) &= \prod_r P_r(g(r))",
            r"&= e^{-\sum_r \sum_q V_r(q)\, \delta(g(r) - q)}",
            f"&= e^{{{tex_nats(self.log_likelihood)}}}",
        ]
        site = [
            rf"V_r({level}) &= -\ln " + in_class_colour(self.region, f"P_r({level})"),
            rf"&= -\ln {tex(prob)} = {tex_nats(-np.log(prob), 2)}",
        ]
        return [Formula(image), Formula(site, f"At the probe, 1 term of {SIDE**2:,}")]


class Likelihood:
    def __init__(self, params: Params, _: Dataset | None, is_draft: bool) -> None:
        self.params, self.model = params, (model := Model(params, is_draft))
        rearranged = sorted_within if params.order == "sorted" else shuffled
        regions = np.zeros_like(model.region_map) if params.order == "mixed" else model.region_map
        rng = shuffle_rng(params.seed, params.n_shuffles)
        self.other = rearranged(model.image, regions, rng, params.share)
        self.counts, self.other_counts = map(model.histograms, (model.image, self.other))
        self.potentials = potentials_of(model.at_probe)
        by_group = energies(model.field.histograms(model.image), model.field.potentials)
        self.terms = by_group.reshape(model.n_regions, -1, N_LEVELS).sum(axis=1)
        self.log_likelihood = 0.0 - float(by_group.sum())
        self.other_log_likelihood = model.field.log_likelihood(self.other)

    def numbers(self) -> dict[str, Any]:
        return {
            "log_likelihood": self.log_likelihood,
            "rearranged_log_likelihood": defined(self.other_log_likelihood),
            "n_pixels_changed": int(np.count_nonzero(self.other != self.model.image)),
            "histograms": self.counts,
            "rearranged_histograms": self.other_counts,
            "potentials": [[defined(value) for value in row] for row in self.potentials],
            "energy_by_region": self.terms.sum(axis=1),
            **self.model.numbers(),
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        model, most = self.model, self.model.sizes.max() * self.model.top
        title = "Histograms h (dots: rearranged)"
        terms = "Sums of V over those pixels" if model.drifts else "Products h · V"
        return {
            "marginals": model.marginals_figure(theme),
            "image": model.image_picture("Image g", model.image, theme),
            "shuffled": model.picture(_ORDERS[self.params.order][0], self.other, theme),
            "counts": figures.level_bars(
                title, "pixels", self.counts, most, theme, marks=self.other_counts
            ),
            "potentials": figures.potentials_figure(
                f"Potentials V = −ln P{model.probe_place}", self.potentials, theme
            ),
            # No product much exceeds the region's size times max(-P ln P) = 1 / e.
            "terms": figures.level_bars(terms, "nats", self.terms, model.sizes.max() / 2, theme),
        }

    def stage(self) -> Stage:
        params, model, buttons = self.params, self.model, []
        for order, (_, label, does) in _ORDERS.items():
            text = f"✓ {label}" if order == params.order else label
            move = partial(controls.reshuffled, params, order=order)
            buttons.append(Button(name=order, label=text, description=does, move=move))
        if not np.array_equal(self.counts, self.other_counts):
            note = "Pixels have changed region, so the histograms have changed too."
        elif model.drifts and params.drift:
            note = "Each site has its own marginal, so the regions’ histograms are not sufficient."
        else:
            note = "The histograms are the same, and so is the likelihood."
        return Stage(
            grid=Grid(
                ["marginals image shuffled", "counts potentials terms"], [1, 1, 1], [1.15, 1]
            ),
            headlines=[
                Headline("Log-likelihood of the image", nats(self.log_likelihood)),
                Headline("Of the rearranged image", nats(self.other_log_likelihood)),
                Headline("Pixels that changed", f"{np.count_nonzero(self.other != model.image):,}"),
            ],
            handles=controls.handles(model, has_probe=model.drifts),
            sliders=[controls.share_slider(params), *controls.drift_sliders(model)],
            buttons=buttons,
            notes=[note, *model.notes()],
            hovers={"image": model.hover(model.image), "shuffled": model.hover(self.other)},
            in_use=controls.NOT_SWEPT,
        )

    def toolbar(self) -> Toolbar:
        return controls.field_toolbar(self.model)

    def formulas(self) -> list[Formula]:
        total = f"&= {tex_nats(self.log_likelihood)}"
        if self.model.drifts:
            sums = [in_class_colour(k, tex_nats(row.sum())) for k, row in enumerate(self.terms)]
            rule = r"\ln P(g) &= -\sum_\ell \sum_{r \in R_\ell} V_r(g(r))"
            return [Formula([rule, *summed(sums, "-"), total])]
        rule = r"\ln P(g \mid m) = -\sum_{\ell, q} h(q \mid \ell)\, V_{q:\ell}"
        return [
            Formula([r"V_{q:\ell} = -\ln P(q \mid \ell)"]),
            Formula([rule, *inner_product(self.counts, self.potentials), total]),
        ]
