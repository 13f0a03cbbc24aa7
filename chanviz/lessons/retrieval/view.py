"""The retrieval lesson's one view: the query, its rankings, and their precision."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from chanviz.engine.controls.formulas import Formula, in_class_colour, tex
from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Grid, Handle, Headline, Slider, Stage
from chanviz.engine.controls.vectors import significant, with_entry
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.lesson import View
from chanviz.engine.params import Changes
from chanviz.figures.marks import Figure
from chanviz.figures.theme import Theme
from chanviz.lessons.retrieval import figures
from chanviz.lessons.retrieval.figures import (
    FUSION_COLOUR,
    QUERY_COLOUR,
    RANKING_COLOURS,
    RANKING_TITLES,
)
from chanviz.lessons.retrieval.model import HALF_TILE, RANKINGS, Search
from chanviz.lessons.retrieval.params import Params
from chanviz.lessons.retrieval.tiles import PICTURES, collection
from chanviz.maths.reprs import counted
from chanviz.maths.texture import mixture_parameters

_AREAS = ["query ranking ranking ranking", "query levels band precision"]
_OWN_GRID = Grid(["query levels ranking", "band precision ranking"], [1, 1, 2.4], [1, 1])
_FORMULAS = {
    "euclidean": r"\lVert x - m \rVert^2",
    "mahalanobis": r"(x - m)^\top \Sigma^{-1} (x - m)",
    "plug-in": r"\mathrm{KL}(x / M \,\Vert\, m / M)",
    "kl": r"\mathrm{KL}(\mathrm{Dir}(x + 1) \,\Vert\, \mathrm{Dir}(m + 1))",
    "symmetrised": r"(\mathrm{KL}(x \Vert m) + \mathrm{KL}(m \Vert x))_\text{posteriors}",
    "renyi": r"R_{1/2}(\mathrm{Dir}(x + 1) \,\Vert\, \mathrm{Dir}(m + 1))",
    "bayes-factor": r"-\ln (p(x \mid m) / p(x))",
}


class Retrieval(View):
    def __init__(self, params: Params, data: Dataset | None, _: bool) -> None:
        self.params, self.search = params, Search(params, data)
        self.sources = collection().pictures[self.search.found[-1, : params.k]]
        self.agreement = float(np.mean(self.sources == self.sources[0]))

    def numbers(self) -> dict[str, Any]:
        def by_ranking(rows: Iterable[object]) -> dict[str, object]:
            return dict(zip(RANKINGS, rows, strict=True))

        search, tiles = self.search, collection()
        found = search.found[:, : self.params.k]
        distances = np.take_along_axis(search.distances, found, axis=1).tolist()
        return {
            **({"share_from_closest_picture": self.agreement} if search.data else {}),
            "precision": None if search.precision is None else by_ranking(search.precision),
            "mean_precision": by_ranking(search.mean_precision),
            "nearest_pictures": by_ranking(np.array(PICTURES)[tiles.pictures[found]]),
            "nearest_centres": by_ranking(tiles.corners[found] + HALF_TILE),
            "squared_distances": by_ranking(
                [each if each < np.inf else None for each in row] for row in distances
            ),
            "n_tiles_infinitely_far": search.n_infinite,
            "histogram": search.histogram**2,
            "mixture_parameters": mixture_parameters(search.mixtures),
            "n_tiles_ranked": int(np.count_nonzero(~search.excluded)),
            "picture": None if search.picture is None else PICTURES[search.picture],
            "query": search.corner + HALF_TILE,
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        ranking = (
            figures.ranking_figure if self.params.rankings == "all" else figures.gallery_figure
        )
        return {
            "query": figures.query_figure(self.search, theme),
            "ranking": ranking(self.search, theme),
            "levels": figures.histogram_figure(self.search, theme),
            "band": figures.band_figure(self.search.mixtures[self.params.band - 1], theme),
            "precision": figures.precision_figure(self.search, theme),
        }

    def stage(self) -> Stage:
        params, search = self.params, self.search
        is_alone = params.rankings == "fusion"
        crosses: list[str] = []
        if search.precision is None:
            headlines = [
                Headline("The closest picture", PICTURES[self.sources[0]], FUSION_COLOUR),
                Headline("Matches from that picture", f"{self.agreement:.0%}"),
            ]
            notes = [
                "Precision is undefined: no tile comes from this image, so none is right or wrong."
            ]
        else:
            scores = zip(RANKING_TITLES, search.precision, RANKING_COLOURS, strict=True)
            headlines = [
                Headline(f"Right matches by {name}", f"{share:.0%}", colour)
                for name, share, colour in scores
            ]
            if is_alone:
                headlines = [replace(headlines[-1], label="Matches from the same picture")]
            notes, crosses = [], ["× marks a match from another picture."]
        if search.sheet.notes:
            notes.append(" ".join(search.sheet.notes))
        if params.histograms == "plug-in":
            tiles = counted(search.n_infinite, "tile")
            notes.append(f"A level of the query is missing from {tiles}, ranked last at ∞.")
        weight = parameter_slider(params, "weight", step=0.01, colour=FUSION_COLOUR)
        shown = [self._place_slider(axis, name) for axis, name in enumerate(["column", "row"])]
        # The window is moved to fit, so a sweep cannot read its place from the parameter.
        swept = [replace(shown[n - 1], name=f"query-{n}", label=f"Query [{n}]") for n in (1, 2)]
        grid = Grid(_AREAS, [2.2, 1, 1.1, 1.4], [1.5 if is_alone else 1, 1])
        widths = [1.3, 1] if is_alone and not search.data else [1, 1.5]
        return Stage(
            grid=_OWN_GRID if search.data else grid,
            smaller_grids=[Grid(["query ranking"], widths, [1])],
            headlines=headlines,
            handles=self._handles(),
            sliders=[weight, parameter_slider(params, "k", panel="precision"), *shown],
            notes=notes,
            panel_notes={"ranking": crosses},
            hovers={} if search.data else {"query": self._hover},
            zooms={"query": "zoom"},
            sweep_sliders=swept,
            nearest={
                each.name: partial(self._nearest, axis)
                for sliders in (shown, swept)
                for axis, each in enumerate(sliders)
            },
        )

    def formulas(self) -> list[Formula]:
        params, best = self.params, self.search.distances[:, self.search.found[-1, 0]]
        names = [in_class_colour(k, rf"d^2_\text{{{RANKING_TITLES[k]}}}") for k in (0, 1)]
        forms = {r"d^2_\text{feature}": _FORMULAS[params.distance]}
        if params.histograms != "roots":
            forms = {names[0]: _FORMULAS[params.histograms], names[1]: _FORMULAS[params.distance]}
        features = [rf"{name} &= {form} \,/\, \text{{its mean}}" for name, form in forms.items()]
        # The sum is that of the numbers as they are shown.
        weight, shown = significant(params.weight, 3), [significant(each, 4) for each in best[:2]]
        shares = significant(1 - weight), weight
        terms = [f"{tex(shares[k])} \\cdot {in_class_colour(k, tex(shown[k], 4))}" for k in (0, 1)]
        total = sum(share * each for share, each in zip(shares, shown, strict=True) if share)
        fusion = [
            rf"d^2 &= (1 - w)\,{names[0]} + w\,{names[1]}",
            f"&= {terms[0]} + {terms[1]}",
            f"&= {in_class_colour(2, tex(total))}",
        ]
        return [
            Formula(fusion, "How much the best match differs from the patch"),
            Formula(
                features,
                "Each mean is over all pairs of tiles, so that the two features weigh alike.",
            ),
        ]

    def _handles(self) -> list[Handle]:
        search = self.search

        def drag(x: float, y: float) -> Changes:
            return {"query": np.rint(np.clip([x, search.size[1] - y], 0, search.size)).tolist()}

        x, y = search.centres_of(search.corner)
        return [
            Handle(
                name="query",
                label="The patch",
                figure="query",
                x=x,
                y=y,
                move=drag,
                colour=QUERY_COLOUR,
                step=1,
            ),
            Handle(
                name="fusion",
                label="Weight",
                figure="precision",
                x=self.params.weight,
                y=search.precision_marks[-1, 1],
                move=lambda weight, _: {"weight": round(float(np.clip(weight, 0, 1)), 2)},
                colour=FUSION_COLOUR,
                kind="across",
                step=0.01,
            ),
        ]

    def _place_slider(self, axis: int, name: str) -> Slider:
        centre, most = (self.search.corner + HALF_TILE).tolist(), int(self.search.size[axis])

        def move(place: float) -> Changes:
            return {"query": with_entry(centre, axis, round(place))}

        return Slider(
            name=name,
            label=f"The patch’s {name}",
            value=centre[axis],
            low=0,
            high=most,
            move=move,
            step=1,
            panel="levels",
        )

    def _nearest(self, axis: int, place: float) -> float:
        return int(self.search.corner_near(np.full(2, round(place)))[axis]) + HALF_TILE

    def _hover(self, x: float, y: float) -> str:
        search, (width, height) = self.search, self.search.size
        if not (0 <= x < width and 0 < y <= height):
            return ""
        tile = int(np.abs(search.centres_of(collection().corners) - [x, y]).max(axis=1).argmin())
        if search.excluded[tile]:
            return "overlaps the patch: left out"
        is_nearer = search.distances[:, ~search.excluded] < search.distances[:, [tile]]
        return "\n".join(map("rank {} by {}".format, 1 + is_nearer.sum(axis=1), RANKING_TITLES))
