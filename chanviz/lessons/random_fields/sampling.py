"""Two views of a random field: sampling an image, and the likelihood of that image."""

from typing import Any

import numpy as np

from chanviz.engine.controls.sliders import choice, setter
from chanviz.engine.controls.stage import Button, Grid, Headline, Slider, Stage
from chanviz.engine.params import Changes
from chanviz.figures.marks import Figure
from chanviz.figures.theme import CLASS_COLOURS, Theme
from chanviz.lessons.random_fields import figures
from chanviz.lessons.random_fields.model import Model, nats, uniforms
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


def share_moved(params: Params) -> Slider:
    return Slider(
        name="share",
        label="Share of pixels",
        value=params.share,
        low=0,
        high=1,
        move=setter("share"),
        step=0.01,
        speed=0.3,
    )


def next_shuffle(params: Params) -> Changes:
    return {"n_shuffles": (params.n_shuffles + 1) % 1000}


def shuffle_rng(seed: int, n_shuffles: int) -> np.random.Generator:
    return np.random.default_rng([seed, 3, n_shuffles])


class Sampling:
    def __init__(self, params: Params, is_draft: bool) -> None:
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

    def draw(self, theme: Theme) -> dict[str, Figure]:
        model = self.model
        title = "Map m: a single region" if model.is_uniform else "Region map m"
        return {
            "marginals": model.marginals_figure(theme),
            "image": model.with_probe(
                model.picture("Image g, sampled from the field", model.image, theme)
            ),
            "map": model.map_picture(title, model.region_map, theme),
            "site": figures.site_figure(self.marginal, self.uniform, self.level, theme),
        }

    def stage(self) -> Stage:
        params, model = self.params, self.model
        sliders, buttons, brushes = model.sliders(), [], []
        if not model.is_uniform:
            sliders.append(
                Slider(
                    name="brush-size",
                    label="Brush radius",
                    value=params.brush,
                    low=1,
                    high=20,
                    move=setter("brush", round),
                    step=1,
                )
            )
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
            model.resample_button(),
        ]
        return Stage(
            grid=Grid(
                ["map site image", "marginals marginals image"], [0.9, 1.15, 1.95], [1, 1.15]
            ),
            headlines=[
                Headline("Log-likelihood of this image", nats(self.log_likelihood)),
                Headline("Its mean over all samples", nats(self.expected)),
            ],
            handles=[*model.handles(), model.probe_handle()],
            sliders=sliders,
            buttons=buttons,
            notes=model.notes(),
            hovers={"image": model.hover(model.image)},
            brushes=brushes,
        )


class Likelihood:
    def __init__(self, params: Params, is_draft: bool) -> None:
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

    def draw(self, theme: Theme) -> dict[str, Figure]:
        model, most = self.model, self.model.sizes.max() * self.model.top
        title = "Histograms h (dots: rearranged)"
        terms = "Sums of V over those pixels" if model.drifts else "Products h · V"
        return {
            "marginals": model.marginals_figure(theme),
            "image": model.probed_if_drifting(model.picture("Image g", model.image, theme)),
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
        params, model = self.params, self.model
        buttons = [
            Button(
                name=order,
                label=("✓ " if order == params.order else "") + label,
                description=does,
                move={"order": order, **next_shuffle(params)}.copy,
            )
            for order, (_, label, does) in _ORDERS.items()
        ]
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
            handles=model.handles_with_column(),
            sliders=[share_moved(params), *model.sliders()],
            buttons=buttons,
            notes=[note, *model.notes()],
            hovers={"image": model.hover(model.image), "shuffled": model.hover(self.other)},
        )
