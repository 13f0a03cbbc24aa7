"""Query by example: tiles ranked by two kinds of feature, and by their fusion."""

from dataclasses import replace
from functools import partial

import numpy as np

from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Grid, Handle, Headline, Slider, Stage
from chanviz.engine.params import Changes
from chanviz.lessons.retrieval import figures
from chanviz.lessons.retrieval.model import (
    DATA_KIND,
    HALF_TILE,
    RANKINGS,
    Params,
    Result,
    centres_of,
    compute,
    corner_near,
    n_infinite,
    numbers,
    precision_marks,
)
from chanviz.lessons.retrieval.panels import draw
from chanviz.lessons.retrieval.tiles import collection

__all__ = ["DATA_KIND", "Params", "Result", "compute", "draw", "numbers", "stage"]


def stage(result: Result) -> Stage:
    params, tiles, (height, width) = result.params, collection(), result.sheet.pixels.shape
    column, row = (result.corner + HALF_TILE).tolist()

    def drag(x: float, y: float) -> Changes:
        return {"query": np.rint(np.clip([x, height - y], 0, [width, height])).astype(int).tolist()}

    def nearest(axis: int, place: float) -> float:
        return int(corner_near(np.full(2, round(place)), result.sheet)[axis]) + HALF_TILE

    def weigh(weight: float, _: float) -> Changes:
        return {"weight": round(float(np.clip(weight, 0, 1)), 2)}

    fusion_colour, query_colour = figures.FUSION_COLOUR, figures.QUERY_COLOUR
    weight, precision = precision_marks(result)[-1].tolist()
    handles = [
        Handle(
            name="query",
            label="Query window",
            figure="query",
            x=column,
            y=height - row,
            move=drag,
            colour=query_colour,
            step=1,
        ),
        Handle(
            name="fusion",
            label="Weight",
            figure="precision",
            x=weight,
            y=precision,
            move=weigh,
            colour=fusion_colour,
            kind="across",
            step=0.01,
        ),
    ]
    sliders = [
        parameter_slider(
            params, "weight", label="Wavelets’ weight w", step=0.01, colour=fusion_colour
        ),
        parameter_slider(params, "k", label="Results k"),
        Slider(
            name="column",
            label="Query column",
            value=column,
            low=0,
            high=width,
            move=lambda x: drag(x, height - row),
            step=1,
        ),
        Slider(
            name="row",
            label="Query row",
            value=row,
            low=0,
            high=height,
            move=lambda y: drag(column, height - y),
            step=1,
        ),
    ]
    if result.precision is None:
        headlines = [Headline(f"Precision at {params.k}", "undefined")]
        reason = "Precision is undefined: no tile comes from this image, so none is right or wrong."
        notes = [reason, " ".join(result.sheet.notes)][: 1 + bool(result.sheet.notes)]
    else:
        shown = zip(RANKINGS, result.precision, figures.RANKING_COLOURS, strict=True)
        headlines = [
            Headline(f"Precision at {params.k}, {name}", f"{share:.0%}", colour)
            for name, share, colour in shown
        ]
        notes = ["× marks a tile from another picture. Tiles that overlap the query are left out."]
    if params.histograms == "plug-in":
        notes.append(f"{n_infinite(result)} tiles lack a level of the query and tie at ∞.")

    def hover(x: float, y: float) -> str:
        if not (0 <= x < width and 0 < y <= height):
            return ""
        tile = int(np.abs(centres_of(result, tiles.corners) - [x, y]).max(axis=1).argmin())
        if result.excluded[tile]:
            return "overlaps the query: left out"
        ranks = 1 + (result.distances[:, ~result.excluded] < result.distances[:, [tile]]).sum(
            axis=1
        )
        return "\n".join(
            f"rank {rank} by {name}" for name, rank in zip(RANKINGS, ranks, strict=True)
        )

    grid = Grid(
        ["query ranking ranking ranking", "query levels band precision"],
        [2.5, 1, 1.05, 1.35],
        [1, 1.08],
    )
    hovers = {} if result.picture is None else {"query": hover}
    return Stage(
        grid=grid,
        headlines=headlines,
        handles=handles,
        sliders=sliders,
        notes=notes,
        hovers=hovers,
        zooms={"query": "zoom"},
        # The window is moved to fit, so the parameter alone would not say where it is.
        sweep_sliders=[
            replace(each, name=f"query-{n}", label=f"Query [{n}]")
            for n, each in enumerate(sliders[-2:], start=1)
        ],
        nearest={
            name: partial(nearest, axis)
            for axis, names in enumerate([("column", "query-1"), ("row", "query-2")])
            for name in names
        },
    )
