"""The figures of the simplex lesson."""

import numpy as np

from chanviz.engine.params import window_of
from chanviz.figures import triangle
from chanviz.figures.keys import key_lines
from chanviz.figures.marks import Figure, Trace, area, joined, line
from chanviz.figures.matrix import covariance_figure
from chanviz.figures.raster import Raster
from chanviz.figures.text import plain
from chanviz.figures.theme import LIGHT, Theme, translucent
from chanviz.lessons.simplex import figures
from chanviz.lessons.simplex.charts import moments_figure, shares_figure
from chanviz.lessons.simplex.model import Result

_LEAST_SHARE_DRAWN = 0.004  # of the likeliest histogram's probability
_SIDE_IN_PIXELS = 430


def draw(result: Result, theme: Theme = LIGHT) -> dict[str, Figure]:
    params, probs, zoom = result.params, result.probs, window_of(result.params.zoom)
    if table := result.table:
        rows = figures.compositions(table.groups, table.row_names, zoom or triangle.WINDOW, theme)
        names = [plain(name) for name in table.columns]
        return {
            "simplex": figures.triangle_figure("Compositions", probs, names, rows, [], zoom, theme),
            "shares": shares_figure(table.columns, table.mean, probs, theme),
        }
    theory = params.n_trials * probs, np.sqrt(np.diag(result.cov))
    experiment = result.sample_mean, np.sqrt(np.diag(result.sample_cov))
    return {
        "simplex": _draw_interval(result, theme) if len(probs) == 2 else _draw_shape(result, theme),
        "moments": moments_figure(params.n_trials, theory, experiment, theme),
        "covariance": covariance_figure(result.cov, result.sample_cov, theme),
    }


def _draw_interval(result: Result, theme: Theme) -> Figure:
    params, share = result.params, result.probs[0]
    if result.variance_field is not None:
        layers = [line("variance", result.variance_field, theme.accent, 2.5)]
        title, y_title, height = (
            "Variance is least at the ends",
            "variance of a count",
            params.n_trials / 4,
        )
    else:
        assert result.exact
        (lattice, chances), (drawn, shares) = result.exact, result.drawn
        is_cloud = params.show == "cloud"
        seen = (drawn[:, 0] / params.n_trials, shares) if is_cloud else None
        visible = (chances > _LEAST_SHARE_DRAWN * chances.max()) | (params.n_trials <= 60)
        layers = figures.stems(lattice[visible, 0] / params.n_trials, chances[visible], seen, theme)
        title = "Drawn (bars) and exact (dots)" if is_cloud else "Exact probabilities"
        y_title, height = "probability", max(chances.max(), shares.max() * is_cloud)
    return figures.interval_figure(
        title, share, layers, height, y_title, window_of(params.zoom), theme
    )


def _draw_shape(result: Result, theme: Theme) -> Figure:
    params, n_bins, zoom = result.params, len(result.probs), window_of(result.params.zoom)
    window = (zoom or triangle.WINDOW) if n_bins == 3 else figures.SOLID_WINDOW
    to_picture = result.flat_corners / params.n_trials
    spacing = _SIDE_IN_PIXELS / params.n_trials * (1.2 / window.width)
    layers: list[Trace] = []
    bar: list[Trace] = []
    images: list[Raster] = []
    key = [("━  theory, 95%", theme.ink)]
    if params.show == "cloud":
        title, (histograms, shares) = "Many histograms of M trials", result.drawn
        layers.append(
            figures.bubbles(
                "cloud",
                histograms @ to_picture,
                shares,
                spacing,
                translucent(theme.accent, 0.5),
                theme,
            )
        )
        key += [
            ("╍  experiment, 95%", theme.accent),
            ("●  area: times drawn", theme.accent),
        ]
    elif result.exact:
        title, (lattice, chances) = "Exact multinomial probabilities", result.exact
        visible = chances > _LEAST_SHARE_DRAWN * chances.max()
        if len(lattice) <= 900:
            layers.append(figures.lattice_points(lattice @ to_picture, theme))
        layers.append(
            figures.bubbles(
                "exact",
                lattice[visible] @ to_picture,
                chances[visible],
                spacing,
                translucent(theme.accent, 0.75),
                theme,
            )
        )
        key.append(("●  area: probability", theme.accent))
    else:
        assert result.ellipse_field is not None
        title = "Variance shrinks toward the corners"
        layers.append(figures.ellipse_field(result.ellipse_field, theme))
        key.append(("○  ½ sd, elsewhere", theme.muted))
        if result.variance_field is not None:
            painted, most = triangle.painted_window(zoom), params.n_trials * 2 / 3
            bar, images = figures.variance_shading(
                result.variance_field, most, painted, window, theme
            )
    layers += figures.ellipses(
        result.ellipses[0], result.ellipses[1] if params.show == "cloud" else None, theme
    )
    if zoom and n_bins == 3:
        backing = joined(box.corners for box in figures.key_boxes(zoom, bool(bar)))
        layers.append(area("key backing", backing, theme.paper))
    layers += bar
    layers += key_lines(key, window.at(0, 0.98), -0.048 * window.height, 13, theme)
    if n_bins > 3:
        return figures.solid_figure(title, result.probs, result.corners, layers, theme)
    names = [f"bin {index + 1}" for index in range(3)]
    return figures.triangle_figure(title, result.probs, names, layers, images, zoom, theme)
