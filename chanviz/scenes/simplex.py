"""The simplex: where histograms live, and how those of M trials scatter around P."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationInfo, field_validator

from chanviz.figures import simplex as figures
from chanviz.figures import triangle
from chanviz.figures.marks import Figure, Trace, line, points
from chanviz.figures.matrix import covariance_figure
from chanviz.figures.raster import Raster
from chanviz.figures.text import fixed, from_log, indexed, number, percent, plain, shortened
from chanviz.figures.theme import CLASS_COLOURS, LIGHT, Theme, translucent
from chanviz.maths import multinomial, simplex
from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.densities import ellipse, radius_holding
from chanviz.scenes.compositions import Compositions, compositions_of
from chanviz.scenes.data import TABLES, Dataset, Kind, names_data, resolved
from chanviz.scenes.params import (
    CONFIG,
    Changes,
    Column,
    Proportions,
    Seed,
    Whole,
    Zoom,
    rounded,
    window_of,
)
from chanviz.scenes.stage import Grid, Handle, Headline, Slider, Stage, share_slider, view_handle

DATA_KIND: Kind = "table"
MOST_TRIALS = 1000
MOST_LATTICE_TRIALS = {2: MOST_TRIALS, 3: 100, 4: 30, 5: 20}  # by the number of bins

_LEAST_SHARE_DRAWN = 0.004  # of the likeliest histogram's probability
_DRAFT_CLOUD = 600  # histograms drawn during a drag; all count in the numbers
_SIDE_IN_PIXELS = 430


class Params(BaseModel):
    model_config = CONFIG

    data: Annotated[str, Field(max_length=40), names_data(TABLES, optional=True)] = ""
    part1: Column = Field("", title="First part")
    part2: Column = Field("", title="Second part")
    part3: Column = Field("", title="Third part")
    probs: Proportions = Field(
        (0.5, 0.2, 0.3),
        min_length=2,
        max_length=5,
        title="P",
        description="Two to five proportions. They are scaled to sum to 1.",
    )
    show: Literal["cloud", "lattice", "variance"] = Field("cloud", title="Show")
    n_trials: Annotated[int, Field(ge=1, le=MOST_TRIALS), Whole] = 20
    n_histograms: Annotated[int, Field(ge=2, le=2000), Whole] = 400
    turn: float = Field(20, ge=-180, le=180, title="Turn (degrees)")
    tilt: float = Field(15, ge=-90, le=90, title="Tilt (degrees)")
    phase: float = Field(0, ge=0, le=360)
    seed: Seed = 0
    zoom: Zoom = ()

    @field_validator("probs")
    @classmethod
    def _three_for_a_table(
        cls, probs: tuple[float, ...], info: ValidationInfo
    ) -> tuple[float, ...]:
        if info.data.get("data") and len(probs) != 3:
            raise ValueError("three proportions when a table is shown")
        return probs

    @field_validator("n_trials")
    @classmethod
    def _lattice_can_be_listed(cls, n_trials: int, info: ValidationInfo) -> int:
        n_bins = len(info.data.get("probs", "123"))
        if n_trials > (most := most_trials(n_bins, info.data.get("show", "cloud"))):
            raise ValueError(f"a whole number from 1 to {most} for the lattice of {n_bins} bins")
        return n_trials


def most_trials(n_bins: int, show: str) -> int:
    return MOST_LATTICE_TRIALS[n_bins] if show == "lattice" else MOST_TRIALS


@dataclass(frozen=True, eq=False)
class Result:
    params: Params
    probs: Floats
    corners: Floats  # [N, 2], or [N, 3] with depth
    cov: Floats
    sample_mean: Floats
    sample_cov: Floats
    drawn: tuple[Ints, Floats]  # distinct histograms, and how often each came up
    exact: tuple[Ints, Floats] | None  # the lattice and its probabilities
    ellipses: tuple[Floats, Floats]  # in theory and in the experiment
    ellipse_field: Floats | None
    variance_field: Floats | None
    table: Compositions | None

    @property
    def flat_corners(self) -> Floats:
        return self.corners[:, :2]


def compute(params: Params, data: Dataset | None = None, draft: bool = False) -> Result:
    probs = np.array(params.probs) / sum(params.probs)
    n_bins, n_trials = len(probs), params.n_trials
    corners = {2: simplex.INTERVAL, 3: simplex.TRIANGLE}.get(n_bins)
    if corners is None:
        corners = simplex.turned_corners(n_bins, params.turn, params.tilt, params.phase)

    def projected_ellipse(mean: Floats, cov: Floats, radius: float, n_points: int = 97) -> Floats:
        to_picture = corners[:, :2] / n_trials
        return ellipse(mean @ to_picture, to_picture.T @ cov @ to_picture, radius, n_points)

    trials = multinomial.uniform_trials(params.seed, n_trials, params.n_histograms)
    histograms = multinomial.histograms_of(trials, probs)
    cov, sample_mean = multinomial.covariance(probs, n_trials), histograms.mean(axis=0)
    sample_cov, radius = np.cov(histograms.T), radius_holding(0.95)

    exact = ellipse_field = variance_field = table = None
    if params.data:
        columns = params.part1, params.part2, params.part3
        table = resolved(params.data, data, DATA_KIND).derived(compositions_of, *columns)
    elif params.show == "variance":
        sites = simplex.lattice(n_bins, {2: 100, 3: 8, 4: 4, 5: 3}[n_bins])
        sites = sites / sites[0].sum()
        if n_bins == 2:
            variance_field = points(sites[:, 0], multinomial.covariance(sites, n_trials)[:, 0, 0])
        else:
            covs = multinomial.covariance(sites, n_trials)
            ellipse_field = projected_ellipse(sites * n_trials, covs, 0.5, 33)
        if n_bins == 3:
            pixels = triangle.pixel_probs(triangle.painted_window(window_of(params.zoom)), 96)
            variance_field = n_trials * (pixels * (1 - pixels)).sum(axis=-1)
    elif params.show == "lattice" or n_bins == 2:
        lattice = simplex.lattice(n_bins, n_trials)
        exact = lattice, np.exp(multinomial.logpmf(lattice, probs))
    ellipses = (
        projected_ellipse(n_trials * probs, cov, radius),
        projected_ellipse(sample_mean, sample_cov, radius),
    )
    return Result(
        params,
        probs,
        corners,
        cov,
        sample_mean,
        sample_cov,
        multinomial.tally(histograms[:_DRAFT_CLOUD] if draft and n_bins > 2 else histograms),
        exact,
        ellipses,
        ellipse_field,
        variance_field,
        table,
    )


def numbers(result: Result) -> dict[str, Any]:
    if table := result.table:
        return {
            "columns": table.columns,
            "n_rows": table.n_rows,
            "n_rows_left_out": table.n_left_out,
            "mean_composition": table.mean,
            "notes": table.notes,
        }
    summary = {
        "probs": result.probs,
        "mean": result.params.n_trials * result.probs,
        "cov": result.cov,
        "sample_mean": result.sample_mean,
        "sample_cov": result.sample_cov,
    }
    if result.exact:
        lattice, chances = result.exact
        summary |= {"likeliest": lattice[chances.argmax()], "likeliest_probability": chances.max()}
    return summary


def draw(result: Result, theme: Theme = LIGHT) -> dict[str, Figure]:
    params, probs, zoom = result.params, result.probs, window_of(result.params.zoom)
    if table := result.table:
        rows = figures.compositions(table.groups, table.row_names, zoom or triangle.WINDOW, theme)
        names = [plain(name) for name in table.columns]
        return {
            "simplex": figures.triangle_figure("Compositions", probs, names, rows, [], zoom, theme),
            "shares": figures.shares_figure(table.columns, table.mean, probs, theme),
        }
    theory = params.n_trials * probs, np.sqrt(np.diag(result.cov))
    experiment = result.sample_mean, np.sqrt(np.diag(result.sample_cov))
    return {
        "simplex": _draw_interval(result, theme) if len(probs) == 2 else _draw_shape(result, theme),
        "moments": figures.moments_figure(params.n_trials, theory, experiment, theme),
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
        title = (
            "Histograms drawn (bars), exact probabilities (dots)"
            if is_cloud
            else "Exact probabilities"
        )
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
    images: list[Raster] = []
    key = [("━  95% ellipse, theory", theme.ink)]
    if params.show == "cloud":
        title, (histograms, shares) = "Many histograms of M trials", result.drawn
        layers.append(
            figures.bubbles(
                "cloud", histograms @ to_picture, shares, spacing, translucent(theme.accent, 0.5)
            )
        )
        key += [
            ("╍  95% ellipse, experiment", theme.accent),
            ("●  area: how often drawn", theme.accent),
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
            )
        )
        key.append(("●  area: probability", theme.accent))
    else:
        assert result.ellipse_field is not None
        title = "Variance shrinks toward the corners"
        layers.append(figures.ellipse_field(result.ellipse_field, theme))
        key.append(("○  half a standard deviation", theme.muted))
        if result.variance_field is not None:
            painted, most = triangle.painted_window(zoom), params.n_trials * 2 / 3
            bar, images = figures.variance_shading(
                result.variance_field, most, painted, window, theme
            )
            layers += bar
    layers += figures.ellipses(
        result.ellipses[0], result.ellipses[1] if params.show == "cloud" else None, theme
    )
    layers += figures.key(key, window, theme)
    if n_bins > 3:
        return figures.solid_figure(title, result.probs, result.corners, layers, theme)
    names = [f"bin {index + 1}" for index in range(3)]
    return figures.triangle_figure(title, result.probs, names, layers, images, zoom, theme)


def stage(result: Result) -> Stage:
    params, probs, corners, table = result.params, result.probs, result.flat_corners, result.table
    n_bins = len(probs)

    def move_point(x: float, y: float) -> Changes:
        moved = simplex.moved_to(probs, corners, np.array([x, y]))
        return {"probs": rounded(simplex.nearest_counts(moved, 1000) / 1000)}

    x, y = probs @ corners
    handles = [
        Handle(
            "P",
            "The point P",
            "simplex",
            x,
            y,
            move_point,
            kind="across" if n_bins == 2 else "point",
        )
    ]
    if n_bins > 3:
        handles.append(view_handle("simplex", params.turn, params.tilt, (-90, 90)))
    names = (
        [shortened(name, 18) for name in table.columns]
        if table
        else [indexed("P", n) for n in range(n_bins)]
    )
    sliders = [share_slider("probs", probs, n, names[n], CLASS_COLOURS[n]) for n in range(n_bins)]
    zooms = {"simplex": "zoom"} if n_bins < 4 else {}
    if table:
        headlines = [
            Headline("Rows", f"{table.n_rows:,}"),
            Headline("P", ", ".join(map(fixed, probs))),
        ]
        grid = Grid(["simplex shares"], [2, 1], [1])
        return Stage(
            grid,
            headlines,
            handles,
            sliders,
            notes=table.notes,
            zooms=zooms,
            hovers={"simplex": lambda x, y: _hover(result, x, y)},
        )

    most = most_trials(n_bins, params.show)
    sliders[:0] = [
        Slider(
            "n_trials", "Trials M", params.n_trials, 1, most, lambda n: {"n_trials": n}, 1, True
        ),
        Slider(
            "n_histograms",
            "Histograms drawn",
            params.n_histograms,
            2,
            2000,
            lambda n: {"n_histograms": n},
            1,
            True,
        ),
    ]
    if n_bins == 5:
        sliders.insert(
            0,
            Slider(
                "phase",
                "Turn in 4-D",
                params.phase,
                0,
                360,
                lambda angle: {"phase": angle},
                0.1,
                speed=18,
            ),
        )
    headlines = [
        Headline("Total variance, theory", number(np.trace(result.cov))),
        Headline("In the experiment", number(np.trace(result.sample_cov))),
    ]
    if params.show == "lattice" and result.exact:
        lattice, chances = result.exact
        likeliest = ", ".join(map(str, lattice[chances.argmax()]))
        headlines = [
            Headline("Likeliest histogram", likeliest),
            Headline("Its probability", percent(chances.max())),
        ]
    grid = Grid(["simplex moments", "simplex covariance"], [1.8, 1], [1, 1.15])
    hovers = {"simplex": lambda x, y: _hover(result, x, y)} if n_bins < 4 else {}
    return Stage(grid, headlines, handles, sliders, hovers=hovers, zooms=zooms)


def _hover(result: Result, x: float, y: float) -> str:
    at = simplex.probs_at(len(result.probs), x, y)
    if at.min() < 0:
        return ""
    place = ", ".join(fixed(share, 3) for share in at)
    if result.table:
        return place
    if result.params.show == "variance":
        spread = np.trace(multinomial.covariance(at, result.params.n_trials))
        return f"{place}\ntotal variance {number(spread)}"
    counts = simplex.nearest_counts(at, result.params.n_trials)
    histograms, shares = result.drawn
    seen = shares[(histograms == counts).all(axis=1)].sum()
    chance = from_log(float(multinomial.logpmf(counts, result.probs)))
    histogram = ", ".join(map(str, counts))
    return f"histogram {histogram}\nprobability {chance}\nshare drawn {number(seen)}"
