"""The view of a table's rows on the triangle."""

from functools import partial
from typing import Any

from chanviz.engine.controls.formulas import Formula, tex_vector
from chanviz.engine.controls.stage import Grid, Headline, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.lesson import View
from chanviz.figures.marks import Figure, Trace, dots, labels
from chanviz.figures.text import fixed, plain, shortened
from chanviz.figures.theme import CLASS_COLOURS, CLASS_SYMBOLS, Theme, translucent
from chanviz.lessons.simplex.compositions import Compositions
from chanviz.lessons.simplex.figures import Overlay, shares_figure, triangle_figure, window_around
from chanviz.lessons.simplex.params import PARTS, Params
from chanviz.lessons.simplex.point import Point


class Table(View):
    def __init__(self, params: Params, data: Dataset) -> None:
        self.params, self.point = params, Point(params)
        self.rows = data.derived(Compositions, params.part1, params.part2, params.part3)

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
        overlay = Overlay("Compositions", self._marks(theme))
        names = [plain(name) for name in self.rows.parts]
        bars = {"Mean of the rows": self.rows.mean, "P": self.point.probs}
        return {
            "simplex": triangle_figure(self.point, overlay, names=names, theme=theme),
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
        names = [f"Share 0–1: {shortened(name, 18)}" for name in rows.parts]
        return self.point.added_to(stage, names, lambda at: ", ".join(fixed(p, 3) for p in at))

    def formulas(self) -> list[Formula]:
        return [
            Formula([r"P_n &= \frac{x_n}{x_1 + x_2 + x_3}"]),
            Formula([rf"\text{{mean}} &= {tex_vector(self.rows.mean)}"]),
        ]

    def _marks(self, theme: Theme) -> list[Trace]:
        """The corners own the first three colours, so the groups take others."""
        colours = (theme.accent, *CLASS_COLOURS[3:6], theme.muted, theme.ink)
        size = 12 if self.rows.names else 7 if self.rows.n_rows < 600 else 4
        traces, written = [], partial(labels, colour=theme.ink, position="middle right")
        for index, (name, rows) in enumerate(self.rows.groups):
            colour, marked = colours[index], partial(dots, symbol=CLASS_SYMBOLS[index])
            places = rows @ self.point.corners
            traces.append(marked(f"rows {index}", places, translucent(colour, 0.7), size=size))
            if name:
                spot = window_around(self.point).at(0.02, 0.97 - 0.05 * index)
                traces.append(marked(f"group {index}", spot, colour, size=9))
                traces.append(written(f"group name {index}", spot, ["   " + plain(name)]))
        if self.rows.names:  # then all rows are in one group
            texts = ["   " + plain(name, 14) for name in self.rows.names]
            traces.append(
                written("row names", places, texts, position="top right", halo=theme.paper)
            )
        return traces
