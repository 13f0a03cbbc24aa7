"""Copulas: what is left of two variables once ranking has made both margins uniform."""

import math
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Grid, Handle, Headline, Slider, Stage
from chanviz.engine.data.columns import MOST_ROWS_DRAWN
from chanviz.engine.data.datasets import TABLES, DataName, Dataset, Kind, names_data, resolved
from chanviz.engine.params import Changes, Column, Commas, Parameters, Seed, Whole, rounded
from chanviz.figures.marks import Figure
from chanviz.figures.text import fixed, from_log, number, shortened
from chanviz.figures.theme import LIGHT, Theme
from chanviz.lessons.copula.figures import (
    PROBE_COLOUR,
    Side,
    correlation_figure,
    density_figure,
    evidence_figure,
    round_values,
    scatter_figure,
)
from chanviz.lessons.copula.pairs import Estimates, Pairs, estimates_of, from_table, generated
from chanviz.lessons.copula.shapes import Margin, Shape
from chanviz.maths.arrays import Floats
from chanviz.maths.dirichlet.evidence import strength_of

DATA_KIND: Kind = "table"
SAMPLES = {name: TABLES[name] for name in ("penguins", "iris", "wine")}

_N_MARGIN_BINS = 20
_GRID = Grid(["scatter histogram correlation", "scatter channels evidence"], [2.2, 1.35, 1], [1, 1])


class Params(Parameters):
    data: Annotated[DataName, names_data(SAMPLES, optional=True)] = ""
    x: Column = Field("", title="Across")
    y: Column = Field("", title="Up")
    shape: Shape = Field("valley", title="Shape")
    dependence: float = Field(0.8, ge=-1, le=1, title="Dependence")
    margin_x: Margin = Field("normal", title="Margin across")
    margin_y: Margin = Field("skewed", title="Margin up")
    n_points: Annotated[int, Field(ge=10, le=MOST_ROWS_DRAWN), Whole] = Field(300, title="Points")
    uniformize: float = Field(0, ge=0, le=1, title="Uniformize")
    n_bins: int = Field(5, ge=2, le=12, title="Bins a side")
    kernel: Literal["linear", "cos2", "bspline"] = Field("cos2", title="Kernel")
    probe: Annotated[
        tuple[Annotated[float, Field(ge=0, le=1)], ...], Field(min_length=2, max_length=2), Commas
    ] = Field(
        (0.9, 0.9), title="Probe", description="u, v: the shares of rows left of it and below it."
    )
    seed: Seed = 0


@dataclass(frozen=True, eq=False)
class Result:
    params: Params
    pairs: Pairs
    estimates: Estimates
    is_generated: bool
    correlations: dict[str, float | None]
    probe_density: float

    @property
    def progress(self) -> float:
        """The slider, eased so that its animation lingers at both ends."""
        return self.params.uniformize**2 * (3 - 2 * self.params.uniformize)

    def probe_places(self) -> list[float]:
        """Where the probe is in the scatter."""
        both = zip(self.pairs.axes, self.params.probe, strict=True)
        return [float(axis.place_of_share(share, self.progress)) for axis, share in both]

    def shares_at(self, x: float, y: float) -> list[float]:
        """The (u, v) of a place in the scatter."""
        both = zip(self.pairs.axes, (x, y), strict=True)
        return [float(axis.share_at(place, self.progress)) for axis, place in both]

    def histogram_at(self, u: float, v: float) -> float:
        n_bins = self.params.n_bins
        cell = tuple(min(int(share * n_bins), n_bins - 1) for share in (u, v))
        return float(self.estimates.histogram[cell])


def compute(params: Params, data: Dataset | None = None, draft: bool = False) -> Result:
    is_generated = data is None and not params.data
    if is_generated:
        margins = params.margin_x, params.margin_y
        pairs = generated(params.shape, params.dependence, margins, params.n_points, params.seed)
    else:
        table = resolved(params.data, data, "table")
        pairs = table.derived(from_table, params.x, params.y, params.seed)
    copula, estimates = pairs.copula, pairs.derived(estimates_of, params.n_bins, params.kernel)
    correlations = {
        "Pearson": copula.pearson,
        "Spearman": copula.spearman,
        "Kendall": copula.kendall,
    }
    density = float(estimates.channels.pdf(*params.probe))
    return Result(params, pairs, estimates, is_generated, correlations, density)


def verdict(log_factor: float) -> tuple[str, str]:
    """A Bayes factor in words, on two lines."""
    if strength := strength_of(log_factor):
        return f"{strength} for", "dependence" if log_factor > 0 else "independence"
    return "too little", "to tell"


def columns_used(result: Result) -> dict[str, str]:
    return dict(zip("xy", result.pairs.names, strict=True))


def numbers(result: Result) -> dict[str, Any]:
    pairs, estimates, probe = result.pairs, result.estimates, result.params.probe
    return {
        "log10_bayes_factor": estimates.log_bayes_factor / math.log(10),
        "pearson": result.correlations["Pearson"],
        "channel_density_at_probe": result.probe_density,
        **{name.lower(): value for name, value in result.correlations.items()},
        "histogram_density_at_probe": result.histogram_at(*probe),
        "log_bayes_factor": estimates.log_bayes_factor,
        "discount_for_ties": estimates.surplus,
        "verdict": " ".join(verdict(estimates.log_bayes_factor)),
        "probe_values": [axis.value_at(u) for axis, u in zip(pairs.axes, probe, strict=True)],
        "cell_counts": estimates.table,
        "histogram_density": estimates.histogram,
        "channel_shares": estimates.channels.shares,
        "n_rows": pairs.copula.n_rows,
        "columns": pairs.names,
        "notes": pairs.notes,
    }


def draw(result: Result, theme: Theme = LIGHT) -> dict[str, Figure]:
    estimates, probe, progress = result.estimates, result.params.probe, result.progress
    caption = "values" if progress < 0.01 else "ranks" if progress > 0.99 else f"{progress:.0%}"
    log_factor = estimates.log_bayes_factor
    return {
        "scatter": scatter_figure(_side(result, 0), _side(result, 1), caption, theme),
        "histogram": density_figure("Histogram copula", estimates.histogram, probe, theme),
        "channels": density_figure("Channel copula", estimates.channel_pixels, probe, theme),
        "correlation": correlation_figure(result.correlations, theme),
        "evidence": evidence_figure(log_factor, verdict(log_factor), theme),
    }


def _side(result: Result, index: int) -> Side:
    pairs, params, progress = result.pairs, result.params, result.progress
    axis, share = pairs.axes[index], params.probe[index]
    values, texts = round_values(*axis.values[[0, -1]].tolist())
    ticks: Floats = axis.place_of_value(values, progress)
    longest = max(map(len, texts))
    if progress > 0.99:
        ticks, texts = np.array([0, 0.5, 1]), ["0", "0.5", "1"]
    return Side(
        pairs.names[index],
        axis.place(pairs.values[index], pairs.uniform[index], progress),
        axis.place_of_share(np.arange(1, params.n_bins) / params.n_bins, progress),
        axis.histogram(_N_MARGIN_BINS, progress),
        ticks,
        texts,
        longest,
        float(axis.place_of_share(share, progress)),
        (f"{'uv'[index]} =", fixed(share)),
    )


def stage(result: Result) -> Stage:
    params, pairs = result.params, result.pairs

    def correlation(name: str) -> str:
        value = result.correlations[name]
        return "undefined" if value is None else fixed(value)

    def to_square(u: float, v: float) -> Changes:
        return {"probe": rounded(np.clip([u, v], 0, 1), 4)}

    def to_scatter(x: float, y: float) -> Changes:
        return to_square(*result.shares_at(x, y))

    def over_scatter(x: float, y: float) -> str:
        rows = zip(pairs.names, pairs.axes, "uv", result.shares_at(x, y), strict=True)
        return "\n".join(
            f"{shortened(name, 24)} = {number(axis.value_at(share))}, {letter} = {share:.2f}"
            for name, axis, letter, share in rows
            if 0 <= min(x, y) <= max(x, y) <= 1
        )

    def over_square(u: float, v: float) -> str:
        if not 0 <= min(u, v) <= max(u, v) <= 1:
            return ""
        smooth = float(result.estimates.channels.pdf(u, v))
        return f"histogram {result.histogram_at(u, v):.2f}\nchannels {smooth:.2f}"

    (x, y), (u, v) = result.probe_places(), params.probe
    return Stage(
        grid=_GRID,
        headlines=[
            Headline("Bayes factor for dependence", from_log(result.estimates.log_bayes_factor, 2)),
            Headline("Pearson correlation", correlation("Pearson")),
            Headline("Channel density at the probe", fixed(result.probe_density), PROBE_COLOUR),
        ],
        handles=[
            Handle(
                name="probe",
                label="Probe in the scatter",
                figure="scatter",
                x=x,
                y=y,
                move=to_scatter,
                colour=PROBE_COLOUR,
            ),
            *(
                Handle(
                    name=f"probe-{name}",
                    label=f"Probe on the {name}",
                    figure=name,
                    x=u,
                    y=v,
                    move=to_square,
                    colour=PROBE_COLOUR,
                )
                for name in ("histogram", "channels")
            ),
        ],
        sliders=_sliders(result),
        notes=pairs.notes,
        hovers={"scatter": over_scatter, "histogram": over_square, "channels": over_square},
    )


def _sliders(result: Result) -> list[Slider]:
    params = result.params
    generating = [
        parameter_slider(params, "dependence", step=0.01),
        parameter_slider(params, "n_points", is_log=True),
    ]
    return [
        parameter_slider(params, "uniformize", step=0.005, speed=0.25),
        *(generating if result.is_generated else []),
        parameter_slider(params, "n_bins"),
    ]
