"""A Dirichlet update on three bins, pictured on triangles with regions of given probability."""

import numpy as np

from chanviz.cache import cached
from chanviz.figures import triangle
from chanviz.figures.estimates import EDGE_MARGIN, MASSES
from chanviz.figures.marks import Figure, Window
from chanviz.figures.moving_axes import held
from chanviz.figures.raster import contours
from chanviz.figures.text import from_log
from chanviz.figures.theme import Theme
from chanviz.lessons.dirichlet.figures import (
    Field,
    close_up_figure,
    thumbnail_figure,
    triangle_figure,
)
from chanviz.lessons.shared.belief import TITLES, Hovers, Update
from chanviz.lessons.shared.histograms import place_text
from chanviz.maths.arrays import Floats, read_only
from chanviz.maths.dirichlet.credible import LogitChart, log_probs_at
from chanviz.maths.dirichlet.distribution import Dirichlet

_SPECK = 0.03  # a peak whose four standard deviations span less of the picture gets a ring


class Triangles:
    def __init__(self, update: Update, zoom: Window | None, draft: bool) -> None:
        self.update, self.zoom = update, zoom
        posterior, n_trials = update.posterior, update.counts.sum()
        small, large = (64, 144) if draft else (240, 560)
        main, closer = (small, large) if update.is_sharp else (large, small * 3 // 2)
        log_factor = -np.log((n_trials + 1) * (n_trials + 2))  # from Dir(c + 1) to p(c | P)
        self.fields = {
            "posterior": _field(posterior, main, zoom),
            "prior": _field(update.prior, small),
            "likelihood": _field(update.scaled_likelihood, small, log_factor=log_factor),
        }

        self.levels: Floats = np.zeros(0)
        self.log_regions: list[list[Floats]] = [[] for _ in MASSES]
        if not posterior.is_flat:
            chart = LogitChart(posterior, 150 if draft else 500)
            self.levels = (chart if draft else LogitChart(posterior)).levels(MASSES)
            self.log_regions = _traced(chart, self.levels)

        near_edge, near_corner = posterior.mass_near_ends(EDGE_MARGIN)
        infinite = np.flatnonzero(posterior.alpha < 1).tolist()
        self.edge_masses = {index: float(near_edge[index]) for index in infinite}
        self.corner_masses = {
            index: float(mass) for index, mass in enumerate(near_corner) if infinite and mass > 0.02
        }
        # With three infinite edges there is no one place to look at closely.
        self.has_close_up = len(infinite) < 3 and (bool(infinite) or update.is_narrow)
        if self.has_close_up:
            self.close_up = _CloseUp(update, closer)

    def draw(self, theme: Theme) -> dict[str, Figure]:
        update, posterior = self.update, self.fields["posterior"]
        if update.is_sharp:
            main = thumbnail_figure(
                TITLES["posterior"],
                posterior,
                theme,
                names=update.names,
                zoom=self.zoom,
                is_result=True,
            )
        else:
            main = triangle_figure(
                TITLES["posterior"],
                posterior,
                regions=[[np.exp(curve) for curve in curves] for curves in self.log_regions],
                estimates=update.estimates,
                edge_masses=self.edge_masses,
                corner_masses=self.corner_masses,
                zoom=self.zoom,
                names=update.names,
                theme=theme,
            )
        drawn = {"posterior": main}
        for name in ("prior", "likelihood"):
            drawn[name] = thumbnail_figure(
                TITLES[name], self.fields[name], theme, names=update.names
            )
        if self.has_close_up:
            drawn["close-up"] = self.close_up.draw(self.levels, self.log_regions, theme)
        return drawn

    def hovers(self) -> Hovers:
        closer = {"close-up": self.close_up.hover} if self.has_close_up else {}
        return self.update.hovers() | closer


def _traced(chart: LogitChart, levels: Floats) -> list[list[Floats]]:
    """Each level's curves in ln P. Only the part of the chart that they can reach is searched."""

    def reached(along: Floats, across: Floats) -> slice:
        above = np.flatnonzero(along + across.max() >= levels.min())
        return slice(max(above[0] - 1, 0), above[-1] + 2) if len(above) else slice(None)

    u, v = reached(chart.along_u, chart.along_v), reached(chart.along_v, chart.along_u)
    log_density = chart.along_u[u] + chart.along_v[v, None]
    traced = contours(chart.u[u], chart.v[v], log_density, levels=levels.tolist())
    return [[log_probs_at(*curve.T) for curve in curves] for curves in traced]


def _log_peak(belief: Dirichlet) -> float | None:
    if not belief.is_bounded:
        return None
    return float(belief.logpdf(belief.mean if belief.is_flat else belief.mode()))


@cached(6)
def _pixel_probs(window: Window, n_pixels: int) -> Floats:
    """Stored bin by bin, which is the order in which `logpdf` reads them."""
    by_bin = np.moveaxis(triangle.pixel_probs(window, n_pixels), -1, 0)
    return np.moveaxis(read_only(np.ascontiguousarray(by_bin)), 0, -1)


def _field(
    belief: Dirichlet, n_pixels: int, zoom: Window | None = None, log_factor: float = 0
) -> Field:
    window, peak = triangle.painted_window(zoom), _log_peak(belief)
    is_speck = 4 * np.sqrt(np.diag(belief.cov)).prod() ** (1 / 3) < _SPECK * window.width
    return Field(
        belief.logpdf(_pixel_probs(window, n_pixels)) + log_factor,
        window,
        log_peak=None if peak is None else peak + log_factor,
        speck=belief.mean if is_speck else None,
    )


class _CloseUp:
    """The two rarer bins on axes fitted to their spread; log10 where the density is infinite.

    Those two are never strongly correlated, so the picture is not a thin diagonal.
    """

    def __init__(self, update: Update, n_pixels: int) -> None:
        self.update, self.n_pixels = update, n_pixels
        self.belief = belief = update.posterior
        self.bins = np.sort(np.argsort(belief.alpha, kind="stable")[:2])
        self.third = 3 - self.bins.sum()
        self.in_logs = belief.alpha[self.bins] < 1
        low, high = (ends[self.bins] for ends in belief.interval(0.9995))
        log_low = belief.log_quantile(0.02)[self.bins] / np.log(10)
        low = np.where(self.in_logs, log_low, low * (low > high / 20))
        high = np.where(self.in_logs, np.minimum(np.log10(high) + 0.5, 0), high)
        self.field = self._field_on(Window(low[0], high[0], low[1], high[1]))

    def _field_on(self, window: Window) -> Field:
        log_probs = self._log_probs(*window.pixel_centres(self.n_pixels))
        return Field(self.belief.logpdf_from_logs(log_probs), window, _log_peak(self.belief))

    def _log_probs(self, x: Floats, y: Floats) -> Floats:
        logs = [
            at * np.log(10) if is_log else np.log(np.maximum(at, 1e-300))
            for at, is_log in zip((x, y), self.in_logs, strict=True)
        ]
        first, second = (np.exp(np.minimum(each, 0)) for each in logs)
        logs.insert(self.third, np.log1p(-np.minimum(first + second, 1 - 1e-12)))
        return np.moveaxis(np.array(np.broadcast_arrays(*logs)), 0, -1)

    def _places(self, log_probs: Floats) -> Floats:
        logs = log_probs[..., self.bins]
        return np.where(self.in_logs, logs / np.log(10), np.exp(logs))

    def draw(self, levels: Floats, log_regions: list[list[Floats]], theme: Theme) -> Figure:
        regions = [[self._places(curve) for curve in curves] for curves in log_regions]
        places = {
            name: None if probs is None else self._places(np.log(np.maximum(probs, 1e-300)))
            for name, probs in self.update.estimates.items()
        }
        best = self.update.estimates.get("max. likelihood")
        if best is not None and not best[self.bins][self.in_logs].all():
            places["max. likelihood"] = np.full(2, np.nan)  # 0 has no place on a log axis
        # Beyond the line on which the two shares sum to 1 there is no simplex.
        shares = log_probs_at(np.linspace(-12, 12, 97), np.array(40.0))[:, :2]
        edge = self._places(np.insert(shares, self.third, 0, axis=1))
        axes = tuple(zip(self.bins.tolist(), self.in_logs.tolist(), strict=True))
        window = held(self.field.window, ("close-up", axes), theme)
        field = self.field if window == self.field.window else self._field_on(window)
        outside = np.vstack([edge, edge.max(axis=0)]).clip(window.at(-9, -9), window.at(9, 9))
        return close_up_figure(
            field,
            levels=levels,
            regions=regions,
            estimates=places,
            axes=axes,
            names=self.update.names,
            outside=outside,
            has_key=self.update.is_sharp,
            theme=theme,
        )

    def hover(self, x: float, y: float) -> str:
        log_probs = self._log_probs(*self.field.window.at(x, y))
        if x > 1 or np.logaddexp(*log_probs[self.bins]) >= 0:
            return ""
        shares = [from_log(value, 7 if value > -9 else 3) for value in log_probs]
        place = place_text(shares, self.update.names)
        return f"{place}\ndensity {from_log(float(self.belief.logpdf_from_logs(log_probs)), 4)}"
