"""Zero-centred Gaussian and Laplacian mixtures on the wavelet coefficients of an image."""

from typing import Any

import numpy as np

from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Grid, Handle, Headline, Stage
from chanviz.engine.data.datasets import IMAGES, Dataset, sample
from chanviz.engine.params import Changes, limits_of
from chanviz.figures.marks import Figure, Window
from chanviz.figures.raster import raster
from chanviz.figures.regions import picture_figure
from chanviz.figures.text import fixed, number
from chanviz.figures.theme import Theme
from chanviz.lessons.mixtures.formulas import mixture_formula
from chanviz.lessons.mixtures.params import FAMILIES, MOST_TAIL, Params
from chanviz.lessons.mixtures.tail_figures import COLOURS, band_source, scores_figure, tails_figure
from chanviz.lessons.shared.grey_image import grey_image, preview_of
from chanviz.maths.arrays import Floats
from chanviz.maths.histogram import histogram_of
from chanviz.maths.mixture.model import Mixture, fit_mixture
from chanviz.maths.wavelets import ORIENTATIONS, haar_transform

_MOST_LEVELS = 1024


class BandFit:
    """Fits a random half of the coefficients and scores on the other half.

    Uniform noise of one grey level undoes the pixels' rounding. Without it a density could score
    by spiking on the coefficients that are exactly 0.

    `coefficients` is the sub-band, NaN outside the mask. `models` are by family and size, and their
    `scores` are held-out log-likelihoods in nats a coefficient. `heights` are the held-out density.
    """

    def __init__(self, image: Dataset, level: int, band: str, seed: int) -> None:
        grey, rng = image.derived(grey_image), np.random.default_rng(seed)
        pixels = grey.grey + grey.histogram.step * rng.uniform(-0.5, 0.5, grey.grey.shape)
        if grey.mask is not None:
            pixels[~grey.mask] = np.nan
        self.coefficients = haar_transform(pixels, level).details[-1][ORIENTATIONS.index(band)]
        values = rng.permutation(self.coefficients[np.isfinite(self.coefficients)])
        self.training, self.held_out = training, held_out = values[::2], values[1::2]

        sizes = histogram_of(np.abs(training)).coarsened(_MOST_LEVELS)  # the models ignore the sign
        self.models = {
            (family, n): fit_mixture(
                sizes.levels, n, family, sample_weight=sizes.counts, fixed_locations=0
            )
            for n in (1, 2)
            for family in FAMILIES
        }
        self.scores = {key: float(fit.logpdf(held_out).mean()) for key, fit in self.models.items()}
        reach, n_bars = np.abs(held_out).max(), min(int(np.sqrt(len(held_out))), 70) | 1
        self.edges = _finest_at_zero(reach, n_bars + 1)
        self.heights = np.histogram(held_out, self.edges, density=True)[0]
        self.sd = float(np.sqrt(np.mean(training**2)))


def _finest_at_zero(reach: float, n_points: int) -> Floats:
    """From -reach to reach: close enough to resolve the peak, and far apart where data is rare."""
    return reach * (np.sinh(np.linspace(-4, 4, n_points)) / np.sinh(4))


def share_beyond(mixture: Mixture, cut: float) -> float:
    """P(|c| > cut) under a zero-centred mixture."""
    return float(2 * mixture.cdf(np.array(-cut)))


class Tails:
    """The fits to one sub-band, and what they say of the coefficients larger than `cut`."""

    most_columns = 0

    def __init__(self, params: Params, _data: Dataset | None, _is_draft: bool) -> None:
        self.params, self.image = params, sample(params.image)
        self.fit = fit = self.image.derived(BandFit, params.level, params.band, params.seed)
        self.most_tail = min(float(np.floor(10 * fit.edges[-1] / fit.sd) / 10), MOST_TAIL)
        self.tail = min(params.tail, self.most_tail)
        self.cut = self.tail * fit.sd
        self.lead = fit.scores["laplace", 2] - fit.scores["gaussian", 2]
        self.n_beyond = int(np.count_nonzero(np.abs(fit.held_out) > self.cut))
        self.expected = {
            family: len(fit.held_out) * share_beyond(fit.models[family, 2], self.cut)
            for family in FAMILIES
        }

    def numbers(self) -> dict[str, Any]:
        fit = self.fit
        return {
            "held_out_lead_of_laplacians": self.lead,
            "n_held_out_beyond_cut": self.n_beyond,
            "n_expected_beyond_cut": self.expected,
            "cut": self.cut,
            "models": {
                f"{family}_{size}": {
                    "weights": model.weights,
                    "variances": model.variances,
                    "held_out_log_likelihood": fit.scores[family, size],
                }
                for (family, size), model in fit.models.items()
            },
            "n_training": len(fit.training),
            "n_held_out": len(fit.held_out),
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        fit, (preview, window) = self.fit, self.image.derived(preview_of, 360)
        x = _finest_at_zero(fit.edges[-1], 241)
        curves = {name: fit.models[family, 2].logpdf(x) for family, name in FAMILIES.items()}
        scores = [(size, FAMILIES[family], score) for (family, size), score in fit.scores.items()]
        rarest = 1 / (len(fit.held_out) * (fit.edges[1] - fit.edges[0]))
        height, width = np.array(fit.coefficients.shape) * 2**self.params.level
        top = self.image.derived(grey_image).grey.shape[0]
        brightest = theme.key_span("band", 0, 3 * fit.sd)[1]
        source = band_source(np.abs(fit.coefficients), self.cut, brightest)
        band = raster(source, Window(0, int(width), top - int(height), top))
        photo = raster(preview, window)
        return {
            "tails": tails_figure(fit.edges, fit.heights, rarest, x, curves, self.cut, theme),
            "photo": picture_figure("Image", [photo], window, theme),
            "band": picture_figure("Large coefficients", [band], window, theme),
            "held-out": scores_figure(scores, theme),
        }

    def stage(self) -> Stage:
        fit = self.fit

        def move(x: float, _: float) -> Changes:
            return {"tail": min(round(abs(x) / fit.sd, 1), self.most_tail)}

        winner = FAMILIES["laplace" if self.lead > 0 else "gaussian"]
        headlines = [
            Headline(f"On unseen data, {winner}s lead by", f"{fixed(abs(self.lead), 3)} nats"),
            Headline(f"Held out and beyond ±{number(self.cut)}", f"{self.n_beyond:,}"),
            *(
                Headline(f"Two {name}s expect", number(self.expected[family]), COLOURS[name])
                for family, name in FAMILIES.items()
            ),
        ]
        handle = Handle(
            name="cut",
            label="Where the tail begins",
            figure="tails",
            x=self.cut,
            y=float(np.log10(fit.heights.max())) - 1.5,
            move=move,
            kind="across",
            step=0.1 * fit.sd,
        )
        tail = parameter_slider(self.params, "tail", value=self.tail, high=self.most_tail, step=0.1)
        grid = Grid(["tails photo band", "tails held-out held-out"], [2.7, 1, 1], [1, 1])
        notes = [f"Fitted to {len(fit.training):,} coefficients; {len(fit.held_out):,} held out."]
        return Stage(grid=grid, headlines=headlines, handles=[handle], sliders=[tail], notes=notes)

    def toolbar(self) -> Toolbar:
        images = {name: IMAGES[name] for name in limits_of(Params, "image")["enum"]}
        image = fields.menu(self.params, "image", images)
        level = fields.switch(self.params, "level", {1: "1: fine", 2: "2", 3: "3: coarse"})
        return Toolbar(fields=[image, level, fields.switch(self.params, "band")])

    def formulas(self) -> list[Formula]:
        return [
            mixture_formula("c", self.fit.models[family, 2], [COLOURS[name]] * 2, f"Two {name}s")
            for family, name in FAMILIES.items()
        ]
