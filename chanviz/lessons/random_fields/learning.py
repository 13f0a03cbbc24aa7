"""Two views of a random field: learning its marginals back, and deciding each pixel's region."""

from dataclasses import replace
from typing import Any

import numpy as np

from chanviz.cache import cached
from chanviz.engine.controls.formulas import Formula, in_class_colour, tex, word
from chanviz.engine.controls.sliders import choice, parameter_slider
from chanviz.engine.controls.stage import Grid, Headline, Slider, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.figures.marks import Figure
from chanviz.figures.text import percent
from chanviz.figures.theme import Theme
from chanviz.lessons.random_fields import charts, controls
from chanviz.lessons.random_fields.figures import ALARM, with_result
from chanviz.lessons.random_fields.formulas import nats, summed, tex_nats
from chanviz.lessons.random_fields.model import Model, uniforms
from chanviz.lessons.random_fields.params import N_LEVELS, SIDE, Params
from chanviz.maths.arrays import Floats, Ints, defined, read_only
from chanviz.maths.bayes import confusion_counts
from chanviz.maths.dirichlet.distribution import Dirichlet
from chanviz.maths.random_field import (
    energies,
    error_moments,
    estimated_marginals,
    most_probable_regions,
    potentials_of,
)
from chanviz.maths.reprs import counted

_CURVE_SIZES = np.unique(np.geomspace(1, SIDE**2, 28).round().astype(int))
_SEEN = "#ffe600"
_RULES = {
    "true": ("True", "the true marginals"),
    "ml": ("ML", "the marginals learnt by maximum likelihood"),
    "dirichlet": ("Dirichlet", "the marginals learnt with the Dirichlet prior"),
}


@cached(4)
def _visiting_order(seed: int) -> Ints:
    return read_only(uniforms(seed, 2).ravel().argsort())


def _ranks(model: Model) -> Ints:
    """For each site, how many of its region's sites are seen before it."""
    order, ranks = _visiting_order(model.params.seed), np.empty(SIDE**2, dtype=np.intp)
    regions = model.region_map.ravel()[order]
    for region, size in enumerate(model.sizes):
        ranks[order[regions == region]] = np.arange(size)
    return ranks.reshape(SIDE, SIDE)


def _seen_counts(model: Model, ranks: Ints, sizes: Ints) -> Ints:
    """[size, region, level]: the histograms of each region's first pixels, for rising sizes."""
    batches = np.searchsorted(sizes, np.arange(SIDE**2), side="right")[ranks]
    n_rows = (len(sizes) + 1) * model.n_regions
    counts = confusion_counts(
        batches * model.n_regions + model.region_map, model.image, n_rows, N_LEVELS
    )
    return counts.reshape(-1, model.n_regions, N_LEVELS)[:-1].cumsum(axis=0)


def _training_sliders(params: Params) -> list[Slider]:
    return [parameter_slider(params, name, is_log=True) for name in ("n_train", "alpha")]


class Learning(controls.FieldView):
    """Scores are log-likelihoods per pixel of a second image, which no estimate has seen."""

    def __init__(self, params: Params, _: Dataset | None, is_draft: bool) -> None:
        super().__init__(params, is_draft)
        ranks = _ranks(self)
        self.is_seen = ranks < params.n_train
        self.curve_sizes = np.union1d(_CURVE_SIZES, [params.n_train])
        counts = _seen_counts(self, ranks, self.curve_sizes)
        now = int(np.searchsorted(self.curve_sizes, params.n_train))
        self.counts = counts[now]

        prior = Dirichlet(np.full(N_LEVELS, params.alpha))
        self.posteriors = [prior.update(row) for row in self.counts]
        self.ml = estimated_marginals(self.counts)
        self.means = np.array([posterior.mean for posterior in self.posteriors])
        new_counts = self.histograms(self.new_image)
        self.ml_curve, self.dirichlet_curve = (
            -energies(new_counts, potentials_of(estimated_marginals(counts, alpha))).sum((1, 2))
            / SIDE**2
            for alpha in (0, params.alpha)
        )
        self.ml_score, self.dirichlet_score = self.ml_curve[now], self.dirichlet_curve[now]
        self.true_score = self.field.log_likelihood(self.new_image) / SIDE**2
        self.is_impossible = (self.ml == 0)[self.region_map, self.new_image]
        self.missed = np.where(self.ml == 0, new_counts, 0)

    @property
    def averaged(self) -> Floats:
        """Each region's marginals, averaged over its sites: what its histogram tends to."""
        weights = self.field.region_sizes.reshape(self.n_regions, -1, 1)
        weights = weights + (self.sizes == 0)[:, None, None]
        return (weights * self.by_column).sum(axis=1) / weights.sum(axis=1)

    def numbers(self) -> dict[str, Any]:
        return {
            "dirichlet_log_likelihood_per_pixel": self.dirichlet_score,
            "ml_log_likelihood_per_pixel": defined(self.ml_score),
            "true_log_likelihood_per_pixel": self.true_score,
            "n_impossible_pixels": int(self.missed.sum()),
            "histograms": self.counts,
            "ml_marginals": self.ml,
            "dirichlet_marginals": self.means,
            **super().numbers(),
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        low, high = np.stack([posterior.interval(0.9) for posterior in self.posteriors], axis=1)
        tint = round(0.7 - 0.4 * float(self.is_seen.mean()), 1)  # or it would drown the image
        seen = self.picture(
            "The image to learn from", self.image, theme, (self.is_seen, _SEEN, tint)
        )
        fresh = self.picture("A new image", self.new_image, theme, (self.is_impossible, ALARM, 1))
        fresh = charts.ringed(fresh, self.is_impossible, ALARM)
        return {
            "marginals": self.marginals_figure(theme),
            "image": charts.captioned(seen, f"Seen (yellow): {self.counts.sum():,}", theme.ink),
            "fresh": charts.captioned(fresh, f"Impossible under ML: {self.missed.sum():,}", ALARM),
            "estimates": charts.estimates_figure(
                self.averaged,
                self.ml,
                (low, self.means, high),
                self.missed > 0,
                self.top,
                self.labels,
                theme,
            ),
            "scores": charts.scores_figure(
                self.curve_sizes,
                self.ml_curve,
                self.dirichlet_curve,
                self.true_score,
                self.params.n_train,
                theme,
            ),
        }

    def stage(self) -> Stage:
        notes = self.notes()
        if n_bins := np.count_nonzero(self.missed):
            bins = counted(int(n_bins), "empty bin")
            notes.insert(0, f"The new image has pixels in {bins} (×), where ML says never.")
        if self.drifts:
            notes.append("One marginal per region cannot learn the drift.")
        return Stage(
            grid=Grid(
                ["marginals image fresh", "estimates estimates scores"], [1, 0.9, 1], [1.1, 1]
            ),
            headlines=[
                Headline(
                    "Fit to a new image (ln P a pixel): Dirichlet", nats(self.dirichlet_score, 3)
                ),
                Headline("Maximum likelihood (ML)", nats(self.ml_score, 3)),
                Headline("The true field", nats(self.true_score, 3)),
            ],
            handles=controls.handles(self),
            sliders=[*_training_sliders(self.params), *controls.drift_sliders(self)],
            buttons=[controls.resample_button(self.params)],
            notes=notes,
            entry_names=self.entry_names,
            in_use=controls.NOT_SWEPT,
        )

    def formulas(self) -> list[Formula]:
        """For the empty bin that does most harm, or else the fullest bin."""
        weights = self.missed if self.missed.any() else self.counts
        region, level = divmod(int(weights.argmax()), N_LEVELS)
        count, total = tex(self.counts[region, level]), tex(self.counts[region].sum())
        alpha, means = tex(self.params.alpha), self.means[region, level]
        name = word(self.labels[region]) if self.params.names else str(region + 1)
        ml = rf"\frac{{h}}{{n}} &= \frac{{{count}}}{{{total}}}"
        dirichlet = (
            rf"\frac{{h + \alpha}}{{n + {N_LEVELS}\alpha}} &= "
            rf"\frac{{{count} + {alpha}}}{{{total} + {N_LEVELS} \cdot {alpha}}}"
        )
        estimates, potentials = [], []
        for kind, fraction, prob in (
            ("ML", ml, self.ml[region, level]),
            ("Dirichlet", dirichlet, means),
        ):
            estimates.append(f"{fraction} = {in_class_colour(region, tex(prob))}")
            symbol = in_class_colour(region, rf"P_\text{{{kind}}}({level} \mid {name})")
            potentials.append(rf"-\ln {symbol} &= {tex_nats(-np.log(prob) if prob else np.inf, 2)}")
        caption = f"The chance of level {level} in {self.names()[region]}: ML, then Dirichlet"
        return [Formula(estimates, caption), Formula(potentials, "Its potential")]


class Deciding(controls.FieldView):
    """Bayes' rule at every pixel, with the regions' shares of the map as priors.

    A learnt rule is tried on a second image, so that its errors are independent of its training.
    """

    keeps_map = True

    def __init__(self, params: Params, _: Dataset | None, is_draft: bool) -> None:
        super().__init__(params, is_draft)
        self.priors = self.sizes / SIDE**2
        self.tested, believed = self.image, self.by_column
        if params.rule != "true":
            counts = _seen_counts(self, _ranks(self), np.array([params.n_train]))[0]
            learnt = estimated_marginals(counts, params.alpha if params.rule == "dirichlet" else 0)
            self.tested, believed = self.new_image, np.broadcast_to(learnt[:, None], believed.shape)
        self.decisions = most_probable_regions(believed, self.priors)  # [column, level]
        self.decided = self.decisions[self.columns, self.tested]

        is_wrong = self.decisions != np.arange(self.n_regions)[:, None, None]
        rates = (self.by_column * is_wrong).sum(axis=-1)
        n_sites = self.field.region_sizes.reshape(rates.shape)
        self.predicted, self.sd = error_moments(rates, n_sites)
        self.confusion = confusion_counts(self.region_map, self.decided, self.n_regions)
        n_wrong = self.sizes - np.diag(self.confusion)
        self.counted = float(n_wrong.sum() / SIDE**2)
        # predicted, its standard deviation and counted, for each region and then for all
        self.rows = np.zeros((self.n_regions + 1, 3))
        for k in np.flatnonzero(self.sizes):
            self.rows[k] = *error_moments(rates[k], n_sites[k]), n_wrong[k] / self.sizes[k]
        self.rows[-1] = self.predicted, self.sd, self.counted

    def numbers(self) -> dict[str, Any]:
        return {
            "predicted_error": self.predicted,
            "counted_error": self.counted,
            "counted_error_sd": self.sd,
            "predicted_error_by_region": self.rows[:-1, 0],
            "confusion": self.confusion,
            "class_priors": self.priors,
            **super().numbers(),
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        title = "The noisy image" if self.params.rule == "true" else "A new image"
        return {
            "marginals": self.marginals_figure(theme),
            "image": self.image_picture(title, self.tested, theme),
            "map": with_result(
                self.map_picture("The map, guessed pixel by pixel", self.decided, theme)
            ),
            "joint": charts.joint_figure(
                f"P(ℓ) P(q | ℓ){self.probe_place}; errors solid",
                self.priors[:, None] * self.at_probe,
                self.decisions[self.columns[self.params.probe[0]]],
                self.priors.max() * self.top,
                self.labels if self.params.names else [],
                theme,
            ),
            "errors": charts.errors_figure(self.rows, self.labels, theme),
            "truth": self.map_picture("True map m", self.region_map, theme),
        }

    def stage(self) -> Stage:
        params = self.params
        notes = self.notes()
        if params.rule != "true":
            notes.insert(0, f"The rule uses {_RULES[params.rule][1]}.")
        if self.is_uniform:
            notes.append("All regions share one marginal, so levels say nothing of the map.")
        if self.drifts and params.rule == "true":
            notes.append("It knows the drift, so its decisions change from column to column.")
        n_sliders = list(_RULES).index(params.rule)
        rules = [
            choice("rule", rule, params.rule, label, f"Decide with {marginals}")
            for rule, (label, marginals) in _RULES.items()
        ]
        return Stage(
            grid=Grid(["marginals image map", "joint errors truth"], [1.2, 1.05, 0.85], [1, 1]),
            smaller_grids=[Grid(["image map", "marginals map"], [1, 1.25], [1, 1])],
            headlines=[
                Headline("Wrong pixels, predicted", _precisely(self.predicted)),
                Headline("Counted in this map", _precisely(self.counted)),
            ],
            handles=controls.handles(self, has_probe=self.drifts),
            sliders=[*_training_sliders(params)[:n_sliders], *controls.drift_sliders(self)],
            buttons=[
                *(replace(button, panel="errors") for button in rules),
                controls.resample_button(self.params),
            ],
            notes=notes,
            panel_notes={
                "marginals": ["Where the peaks overlap, a grey could come from either region."],
                "errors": [f"By chance, the count varies by ± {self.sd:.2%} (one sd)."],
            },
            hovers={"image": self.hover(self.tested)},
            entry_names=self.entry_names,
            in_use=controls.NOT_SWEPT,
        )

    def formulas(self) -> list[Formula]:
        terms = [
            in_class_colour(k, rf"{tex(prior)} \cdot {tex(f'{self.rows[k, 0]:.2%}')}")
            for k, prior in enumerate(self.priors)
        ]
        rule = r"P(\text{error}) &= \textstyle\sum_\ell P(\ell)\, P(\text{error} \mid \ell)"
        fraction = rf"{tex(round(self.counted * SIDE**2))} \,/\, {tex(SIDE**2)}"
        return [
            Formula(
                [rule, *summed(terms, "+"), rf"&\approx {tex(f'{self.predicted:.2%}')}"],
                "Each region’s share of the map, times its error",
            ),
            Formula([rf"\text{{counted}} &= {fraction} = {tex(f'{self.counted:.2%}')}"]),
        ]


def _precisely(share: float) -> str:
    return percent(share) if 0 < share < 0.00005 else f"{share:.2%}"
