"""The view of a table's rows on the triangle."""

from functools import partial
from typing import Any

from chanviz.engine.controls.formulas import Formula, adding_up, tex_vector
from chanviz.engine.controls.stage import Grid, Headline, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.lesson import View
from chanviz.figures.marks import Figure, Trace, dots, in_layer, labels
from chanviz.figures.text import fixed, plain_names, short_names
from chanviz.figures.theme import CLASS_COLOURS, CLASS_SYMBOLS, Theme, translucent
from chanviz.lessons.shared.histograms import place_text
from chanviz.lessons.simplex.charts import shares_figure
from chanviz.lessons.simplex.compositions import Compositions
from chanviz.lessons.simplex.figures import Overlay, triangle_figure, window_around
from chanviz.lessons.simplex.formulas import barycentric
from chanviz.lessons.simplex.params import PARTS, Params
from chanviz.lessons.simplex.point import Point


class Table(View):
    def __init__(self, params: Params, data: Dataset) -> None:
        self.rows = data.derived(Compositions, params.part1, params.part2, params.part3)
        self.params, self.point = params, Point(params, self.rows.parts)

    def numbers(self) -> dict[str, Any]:
        return {
            "n_rows": self.rows.n_rows,
            "probabilities": self.point.probs,
            "columns": self.rows.parts,
            "n_rows_left_out": self.rows.n_left_out,
            "mean_composition": self.rows.mean,
            "notes": self.rows.notes,
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        overlay = Overlay("Each row as parts of a whole", self._marks(theme))
        bars = {"Mean of the rows": self.rows.mean, "P": self.point.probs}
        return {
            "simplex": triangle_figure(self.point, overlay, theme),
            "shares": shares_figure(self.rows.parts, bars, theme),
        }

    def stage(self) -> Stage:
        rows, shares = self.rows, ", ".join(map(fixed, self.point.probs))
        stage = Stage(
            grid=Grid(["simplex shares"], [2, 1], [1]),
            headlines=[Headline("Rows", f"{rows.n_rows:,}"), Headline("P", shares)],
            notes=rows.notes,
            chosen=dict(zip(PARTS, rows.parts, strict=True)),
            columns=rows.columns_read,
        )
        names = [f"Share 0–1: {name}" for name in short_names(rows.parts, 18)]
        return self.point.added_to(
            stage, names, lambda at: place_text([fixed(p, 3) for p in at], rows.parts)
        )

    def formulas(self) -> list[Formula]:
        return [
            barycentric(self.point.probs, self.rows.parts),
            Formula([r"P_n &= \frac{x_n}{x_1 + x_2 + x_3}"]),
            Formula([rf"\text{{mean}} &= {tex_vector(adding_up(self.rows.mean, 3))}"]),
        ]

    def _marks(self, theme: Theme) -> list[Trace]:
        """The corners own the first three colours, so the groups take others."""
        colours = (theme.accent, *CLASS_COLOURS[3:6], theme.muted, theme.ink)
        size = 12 if self.rows.names else 7 if self.rows.n_rows < 600 else 4
        traces, written = [], partial(labels, colour=theme.ink, position="middle right")
        names = plain_names([name for name, _ in self.rows.groups])
        for index, (name, rows) in enumerate(self.rows.groups):
            colour, marked = colours[index], partial(dots, symbol=CLASS_SYMBOLS[index])
            places = rows @ self.point.corners
            traces.append(marked(f"rows {index}", places, translucent(colour, 0.7), size=size))
            if name:
                spot = window_around(self.point).at(0.02, 0.97 - 0.05 * index)
                traces += in_layer(
                    "key",
                    marked(f"group {index}", spot, colour, size=9),
                    written(f"group name {index}", spot, ["   " + names[index]]),
                )
        if self.rows.names:  # then all rows are in one group
            texts = ["   " + name for name in plain_names(self.rows.names, 14)]
            traces.append(
                written("row names", places, texts, position="top right", halo=theme.paper)
            )
        return traces
