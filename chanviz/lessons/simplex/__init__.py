"""The simplex: where histograms live, and how those of M trials scatter around P."""

from functools import partial
from typing import Any

import numpy as np

from chanviz.engine.controls.sliders import parameter_slider, share_slider, view_handle
from chanviz.engine.controls.stage import Grid, Handle, Headline, Stage
from chanviz.engine.params import Changes, rounded
from chanviz.figures.text import fixed, from_log, indexed, number, percent, shortened
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.lessons.simplex.model import DATA_KIND, Params, Result, compute, most_trials, numbers
from chanviz.lessons.simplex.panels import draw
from chanviz.maths import multinomial, simplex

__all__ = ["DATA_KIND", "Params", "Result", "compute", "draw", "numbers", "stage"]


def columns_used(result: Result) -> dict[str, str]:
    assert result.table is not None
    return {f"part{n}": name for n, name in enumerate(result.table.columns, start=1)}


def stage(result: Result) -> Stage:
    params, probs, corners, table = result.params, result.probs, result.flat_corners, result.table
    n_bins = len(probs)

    def move_point(x: float, y: float) -> Changes:
        moved = simplex.moved_to(probs, corners, np.array([x, y]))
        return {"probs": rounded(simplex.nearest_counts(moved, 1000) / 1000)}

    x, y = probs @ corners
    kind: Any = "across" if n_bins == 2 else "point"
    handles = [
        Handle(
            name="P", label="The point P", figure="simplex", x=x, y=y, move=move_point, kind=kind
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
    hovers = {"simplex": partial(_hover, result)} if n_bins < 4 else {}
    if table:
        headlines = [
            Headline("Rows", f"{table.n_rows:,}"),
            Headline("P", ", ".join(map(fixed, probs))),
        ]
        grid = Grid(["simplex shares"], [2, 1], [1])
        return Stage(
            grid=grid,
            headlines=headlines,
            handles=handles,
            sliders=sliders,
            buttons=(),
            notes=table.notes,
            hovers=hovers,
            zooms=zooms,
        )

    sliders[:0] = [
        *[parameter_slider(params, "phase", step=0.1, speed=18)] * (n_bins == 5),
        parameter_slider(params, "n_trials", high=most_trials(n_bins, params.show), is_log=True),
        parameter_slider(params, "n_histograms", is_log=True),
    ]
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
    return Stage(
        grid=grid, headlines=headlines, handles=handles, sliders=sliders, hovers=hovers, zooms=zooms
    )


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
