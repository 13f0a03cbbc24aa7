"""A real texture beside its shuffled self: what an independent field cannot tell apart."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Button, Grid, Handle, Headline, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.lesson import View
from chanviz.engine.params import Changes
from chanviz.figures.marks import Figure
from chanviz.figures.text import fixed
from chanviz.figures.theme import Theme
from chanviz.files import Image
from chanviz.lessons.random_fields import controls, figures
from chanviz.lessons.random_fields.formulas import inner_product, nats, tex_nats
from chanviz.lessons.random_fields.model import shuffle_rng
from chanviz.lessons.random_fields.params import MOST_LAG, N_LEVELS, Params
from chanviz.lessons.shared.pixels import SHADED_RANGE, image_to
from chanviz.maths.arrays import Bools, Floats, Ints, defined
from chanviz.maths.image_sample import grey_levels
from chanviz.maths.random_field import IndependentField, row_correlations, shuffled

_SIDE = 160


class Patch:
    """The square around the middle pixel of the mask, in N_LEVELS levels.

    `field` is the homogeneous field of its pixels `inside`.
    """

    def __init__(self, data: Dataset) -> None:
        image = image_to("show", data)
        row = _middle(image.mask.any(axis=1))
        corner = np.array([row, _middle(image.mask[row])]) - _SIDE // 2
        top, left = np.minimum(corner, np.subtract(image.mask.shape, _SIDE)).clip(min=0)
        part = np.s_[top : top + _SIDE, left : left + _SIDE]
        self.inside = inside = image.mask[part].copy()
        values = grey_levels(image.pixels[part], inside)[0][inside].astype(float)
        dark, bright = np.quantile(values, SHADED_RANGE)
        if dark == bright:
            message = "The middle of the image is constant, so it has no texture to shuffle."
            raise ValueError(message)
        scaled = ((values - dark) / (bright - dark) * N_LEVELS).clip(0, N_LEVELS - 1)
        self.levels = levels = self.filled(scaled)
        self.field = IndependentField.fit(levels[inside], np.zeros(len(values), np.uint8), N_LEVELS)
        self.correlations = row_correlations(levels, inside, MOST_LAG)
        self.notes = _notes(image, inside)

    def filled(self, values: Ints | Floats) -> Ints:
        levels = np.zeros(self.inside.shape, dtype=np.uint8)
        levels[self.inside] = values
        return levels


def _notes(image: Image, inside: Bools) -> list[str]:
    """What the numbers leave out."""
    found, (height, width) = [], image.mask.shape
    if (n_used := np.count_nonzero(inside)) < image.mask.size:
        found.append(
            f"Pictures and numbers use {n_used:,} pixels from the middle of the {width:,}\u00a0×"
            f"\u00a0{height:,} image; the other {image.mask.size - n_used:,} are left out."
        )
    if image.pixels.ndim == 3:
        found.append("Brightness only.")
    return found


def _middle(is_occupied: ArrayLike) -> int:
    places = np.flatnonzero(is_occupied)
    return int(places[len(places) // 2])


def _shuffled_patch(data: Dataset, seed: int, n_shuffles: int, share: float) -> tuple[Ints, Floats]:
    patch = data.derived(Patch)
    values = shuffled(
        patch.levels[patch.inside], patch.field.region_map, shuffle_rng(seed, n_shuffles), share
    )
    levels = patch.filled(values)
    return levels, row_correlations(levels, patch.inside, MOST_LAG)


def _sampled_patch(data: Dataset, seed: int) -> Ints:
    patch = data.derived(Patch)
    return patch.filled(patch.field.sample(seed))


class Texture(View):
    def __init__(self, params: Params, data: Dataset | None, is_draft: bool) -> None:
        assert data is not None
        self.params, self.is_draft = params, is_draft
        self.patch = patch = data.derived(Patch)
        shuffle = params.seed, params.n_shuffles, params.share
        self.other, self.other_correlations = data.derived(_shuffled_patch, *shuffle)
        self.sampled = data.derived(_sampled_patch, params.seed)
        both = [levels[patch.inside] for levels in (patch.levels, self.other)]
        self.counts, self.other_counts = map(patch.field.histograms, both)
        self.log_likelihood, self.other_log_likelihood = map(patch.field.log_likelihood, both)
        self.at_lag = patch.correlations[params.lag], self.other_correlations[params.lag]

    def numbers(self) -> dict[str, Any]:
        return {
            "log_likelihood": self.log_likelihood,
            "rearranged_log_likelihood": self.other_log_likelihood,
            "correlation": defined(self.at_lag[0]),
            "rearranged_correlation": defined(self.at_lag[1]),
            "histograms": self.counts,
            "marginals": self.patch.field.marginals,
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        patch = self.patch
        pictures = {
            "image": (f"A real image, in {N_LEVELS} levels", patch.levels),
            "shuffled": ("The same pixels, shuffled", self.other),
            "fresh": ("Sampled from the histogram", self.sampled),
        }
        outside = (~patch.inside, theme.paper, 1)
        title, top = "Histogram h (dots: shuffled)", 1.2 * self.counts.max()
        return {
            "correlation": figures.correlation_figure(
                patch.correlations, self.other_correlations, self.params.lag, theme
            ),
            **{
                name: figures.levels_picture(text, levels, theme, self.is_draft, outside)
                for name, (text, levels) in pictures.items()
            },
            "counts": figures.level_bars(
                title, "pixels", self.counts, top, theme, marks=self.other_counts
            ),
        }

    def stage(self) -> Stage:
        params = self.params

        def drag(x: float, _: float) -> Changes:
            return {"lag": round(min(max(x, 1), MOST_LAG))}

        slider = parameter_slider(params, "lag", name="distance", panel="correlation")
        handle = Handle(
            name="lag",
            label=slider.label,
            figure="correlation",
            x=params.lag,
            y=1,
            move=drag,
            kind="across",
            step=1,
        )
        move = partial(controls.reshuffled, params)
        again = Button(
            name="shuffle", label="Shuffle again", description="Another order", move=move
        )
        real, mixed = (fixed(value) if np.isfinite(value) else "undefined" for value in self.at_lag)
        return Stage(
            grid=Grid(
                ["image shuffled fresh", "counts correlation correlation"], [1, 1, 1], [1.4, 1]
            ),
            smaller_grids=[Grid(["image shuffled", "correlation correlation"], [1, 1], [1.4, 1])],
            headlines=[
                Headline("Log-likelihood of the image", nats(self.log_likelihood)),
                Headline("Of the shuffled image", nats(self.other_log_likelihood)),
                Headline("Correlation: real, shuffled", f"{real}, {mixed}", panel="correlation"),
            ],
            handles=[handle],
            sliders=[controls.share_slider(params), slider],
            buttons=[again],
            notes=self.patch.notes,
            in_use=controls.NOT_SWEPT,
        )

    def formulas(self) -> list[Formula]:
        lines = [
            r"\ln P(g) &= -\textstyle\sum_q h(q)\, V_q",
            *inner_product(self.counts, self.patch.field.potentials),
            rf"&= {tex_nats(self.log_likelihood)}",
        ]
        return [Formula(lines, "Only the counts h matter, and a shuffle keeps them")]
