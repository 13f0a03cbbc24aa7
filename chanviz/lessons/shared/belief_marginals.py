"""A Dirichlet update pictured by its marginals: curves for two bins, intervals for four or more."""

from functools import partial

import numpy as np

from chanviz.figures.estimates import EDGE_MARGIN, MASSES
from chanviz.figures.marginals import Curve, close_curve_figure, curve_figure, intervals_figure
from chanviz.figures.marks import Figure, Window, points, round_up
from chanviz.figures.moving_axes import held
from chanviz.figures.text import from_log, indexed, number, percent, share_names, short_names
from chanviz.figures.theme import Theme
from chanviz.lessons.shared.belief import NARROW, TITLES, Hovers, Update
from chanviz.maths.dirichlet.distribution import Dirichlet


class Curves:
    def __init__(self, update: Update, zoom: Window | None) -> None:
        self.update, posterior = update, update.posterior
        self.curves = {
            "posterior": density_curve(posterior, zoom),
            "prior": density_curve(update.prior),
            "likelihood": density_curve(update.scaled_likelihood),
        }
        near_zero, near_one = posterior.mass_near_ends(EDGE_MARGIN)
        below, above = posterior.alpha < 1
        self.end_notes = [
            f"← {percent(near_zero[0])} under {EDGE_MARGIN:g}" if below else "",
            f"{percent(near_one[0])} over {1 - EDGE_MARGIN:g} →" if above else "",
        ]
        # Floats are finest near 0, so the close-up follows the rarer bin.
        self.rarer = int(posterior.alpha.argmin())
        self.has_close_up = update.is_sharp or (update.is_narrow and not (below and above))
        if self.has_close_up:
            rare = posterior.marginal(self.rarer)
            low, high = (ends[0] for ends in rare.interval(0.9995))
            self.curves["close-up"] = density_curve(
                rare, Window(low * (low > high / 20), high, 0, 0)
            )

    def draw(self, theme: Theme) -> dict[str, Figure]:
        update, curves = self.update, self.curves
        pictured = partial(curve_figure, end_notes=self.end_notes, theme=theme, names=update.names)
        drawn = {
            name: pictured(
                TITLES[name],
                curves[name],
                update.estimates if name == "posterior" else {},
                is_large=name == "posterior" and not update.is_sharp,
            )
            for name in ("posterior", "prior", "likelihood")
        }
        if self.has_close_up:
            rare = {
                name: p if p is None else p[self.rarer :] for name, p in update.estimates.items()
            }
            x_title = share_names(update.names, 2)[self.rarer]
            curve = curves["close-up"]
            if (window := held(curve.window, ("close-up", x_title), theme)) != curve.window:
                curve = density_curve(update.posterior.marginal(self.rarer), window)
            drawn["close-up"] = close_curve_figure(
                TITLES["close-up"], curve, rare, x_title, is_large=update.is_sharp, theme=theme
            )
        return drawn

    def hovers(self) -> Hovers:
        def close_up(x: float, y: float) -> str:
            share = self.curves["close-up"].window.at(x, y)[0]
            probs = np.roll([share, 1 - share], self.rarer)
            return self.update.density_text(self.update.posterior, probs)

        return self.update.hovers() | ({"close-up": close_up} if self.has_close_up else {})


def density_curve(belief: Dirichlet, window: Window | None = None) -> Curve:
    """The first bin's density across the window. A window of no height gets one that fits."""
    window = window or Window(0, 1, 0, 0)
    low, high = window.left, window.right
    bands = [(lows[0], highs[0]) for lows, highs in map(belief.interval, MASSES)]
    bulk = belief.mean[0] + np.sqrt(belief.cov[0, 0]) * np.linspace(-6, 6, 121)
    ends = window.width * np.geomspace(1e-4, 0.02, 12)
    nodes = np.concatenate([np.linspace(low, high, 121), bulk, low + ends, high - ends, *bands])
    x = np.unique(np.clip(nodes, 0, 1))
    density = np.exp(np.minimum(belief.logpdf(points(x, 1 - x)), 600))
    if not window.height:
        # An infinite end is cut off at the height that the curve has a little way in.
        left, right = ends[-1] * (belief.alpha < 1)
        tallest = density[(x >= low + left) & (x <= high - right)].max(initial=0)
        window = window._replace(top=round_up(1.15 * tallest) if 1e-6 < tallest < 1e30 else 1.0)
    return Curve(points(x, density), window, bands)


class Intervals:
    def __init__(self, update: Update) -> None:
        self.update = update
        self.bands = [update.posterior.interval(mass) for mass in MASSES]
        low, high = self.bands[-1]
        marked = [probs for probs in update.estimates.values() if probs is not None]
        self.top = min(1, round_up(np.max([high, *marked])))
        self.has_close_up = bool(0 < (high - low).max() < NARROW * self.top)

    def draw(self, theme: Theme) -> dict[str, Figure]:
        prior, mean = self.update.prior, self.update.posterior.mean
        pictured = partial(
            intervals_figure,
            y_title="share P",
            is_large=False,
            theme=theme,
            names=self.update.names,
        )
        title, span = TITLES["posterior"], (-0.02 * self.top, 1.08 * self.top)
        main = pictured(title, self.bands, self.update.estimates, y_range=span, is_large=True)
        if self.has_close_up:
            offsets = [(low - mean, high - mean) for low, high in self.bands]
            reach = round_up(np.abs(offsets[-1]).max())
            close_up = pictured(
                TITLES["close-up"], offsets, {}, y_title="P minus its mean", y_range=(-reach, reach)
            )
            return {"posterior": main, "close-up": close_up}
        bands = [prior.interval(mass) for mass in MASSES]
        span = 0, 1.04 * min(1, round_up(np.max([bands[-1][1], prior.mean])))
        before = pictured(TITLES["prior"], bands, {"mean": prior.mean}, y_range=span)
        return {"posterior": main, "prior": before}

    def hovers(self) -> Hovers:
        def describe(x: float, y: float) -> str:
            index, posterior = round(x) - 1, self.update.posterior
            if not (0 <= index < posterior.n_bins and 0 <= y <= 1):
                return ""
            low, high = (number(ends[index], 5) for ends in self.bands[-1])
            density = from_log(float(posterior.marginal(index).logpdf([y, 1 - y])), 4)
            names = short_names(self.update.names, 24)
            name = names[index] if names else indexed("P", index)
            return f"{name}: 95% from {low} to {high}\ndensity {density} at {number(y)}"

        return {"posterior": describe}
