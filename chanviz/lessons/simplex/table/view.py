"""The view of a table's rows on the triangle."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.controls.formulas import Formula, tex, word
from chanviz.engine.controls.stage import Button, Grid, Headline, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.params import as_text, rounded, window_of
from chanviz.figures.marks import Figure, Window
from chanviz.figures.text import number, plain_names, short_names, shortened
from chanviz.figures.theme import Theme
from chanviz.lessons.shared.histograms import place_text
from chanviz.lessons.simplex.params import MODELS, NO_COLUMN, PARTS, Params
from chanviz.lessons.simplex.table import charts, choosing
from chanviz.lessons.simplex.table.groups import Group, groups_of, rows_in_view
from chanviz.lessons.simplex.table.rows import Rows
from chanviz.lessons.simplex.table.ternary import ternary_figure
from chanviz.maths import simplex
from chanviz.maths.arrays import Floats, Ints

_MOST_LABELLED = 40  # rows in view
_REACH = 0.02  # of the view's height: how near the pointer must be to a row
_BY_PART = ("mean_composition", "geometric_centre", "alpha")


class Table:
    def __init__(self, params: Params, data: Dataset) -> None:
        self.params, self.data, self.zoom = params, data, window_of(params.zoom)
        self.corners = corners = choosing.corners_of(data, params)
        self.group_column = choosing.group_column(data, params.group)
        self.name_column = choosing.name_column(data, params.row_names, corners)
        self.rows = data.derived(Rows, corners)
        self.groups = data.derived(groups_of, corners, self.group_column)
        drawn, n_in_view = data.derived(rows_in_view, corners, self.group_column, self.zoom)
        self.places = [self.rows.shares[each] @ simplex.TRIANGLE for each in drawn]
        self.drawn = np.concatenate(drawn)
        self.group_of_drawn = np.repeat(np.arange(len(drawn)), [len(each) for each in drawn])
        self.notes = [*self.rows.notes, *_notes_on_fits(self.groups)]
        if len(self.drawn) < n_in_view:
            n_rows = len(self.rows.shares)
            self.notes.append(f"All {n_rows:,} rows count; a random {len(self.drawn):,} are drawn.")

    def numbers(self) -> dict[str, Any]:
        rows = self.rows
        return {
            "n_rows": len(rows.shares),
            "n_zeros": rows.n_zeros,
            "columns": rows.parts,
            "n_rows_left_out": len(rows.usable) - len(rows.shares),
            "mean_composition": rows.mean,
            "groups": list(map(_numbers_of, self.groups)),
            "notes": self.notes,
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        params, parts = self.params, self.rows.parts
        is_labelled = params.labels and len(self.drawn) <= _MOST_LABELLED
        ternary = ternary_figure(
            parts,
            self.groups,
            self.places,
            row_names=_labels(self._names_of(self.drawn)) if is_labelled else (),
            models=[model for model in MODELS if params.regions in (model, "both")],
            zoom=self.zoom,
            theme=theme,
        )
        return {
            "simplex": ternary,
            "shares": charts.centres_figure(parts, self.groups, theme),
            "fits": charts.comparison_figure(self.groups, theme),
        }

    def stage(self) -> Stage:
        rows, named = self.rows, {"group": self.group_column, "row_names": self.name_column}
        headlines = [Headline("Rows", f"{len(rows.shares):,}")]
        if rows.n_zeros:
            headlines.append(Headline("Zeros", f"{rows.n_zeros:,}"))
        if any(group.comparison for group in self.groups):
            headlines.append(Headline("Fits better", self._verdict()))
        around = self._around_rows()
        closer = Button(
            name="close-up",
            label="Zoom to the rows",
            description="Fills the picture with the rows",
            move=lambda: {"zoom": rounded(around, 6)},
            panel="simplex",
        )
        grid = Grid(["simplex shares", "simplex fits"], [1.75, 1], [1, 1.08])
        return Stage(
            grid=grid,
            smaller_grids=[Grid([f"simplex {name}"], [1.75, 1], [1]) for name in grid.names[1:]],
            headlines=headlines,
            buttons=[closer] if around.height < 1 else [],  # else it would not enlarge them
            notes=self.notes,
            hovers={"simplex": self._hover},
            zooms={"simplex": "zoom"},
            chosen={**dict(zip(PARTS, self.corners, strict=True)), **named},
            entry_names={
                "groups": [[group.name for group in self.groups]],
                **{key: [rows.parts] for key in _BY_PART},
            },
        )

    def toolbar(self) -> Toolbar:
        regions = fields.menu(self.params, "regions", {"both": "Both", **MODELS, "none": "None"})
        return Toolbar(settings=[regions, fields.toggle(self.params, "labels")])

    def formulas(self) -> list[Formula]:
        shares = Formula(
            [r"P_n &= \frac{x_n}{x_1 + x_2 + x_3}"],
            caption="A row’s shares are its amounts x, divided by their sum.",
        )
        names = short_names([group.name for group in self.groups], 16)
        fitted = [
            rf"{word(name)} &\sim \mathrm{{Dir}}({', '.join(_alphas(group.dirichlet.alpha))})"
            for name, group in zip(names, self.groups, strict=True)
            if group.dirichlet
        ]
        caption = "The Dirichlet of maximum likelihood. Larger numbers mean less scatter."
        return [shares, Formula(fitted, caption=caption)] if fitted else [shares]

    def _verdict(self) -> str:
        verdicts = {group.verdict for group in self.groups if group.comparison}
        return verdicts.pop() if len(verdicts) == 1 else "varies by group"

    def _names_of(self, members: Ints) -> list[str]:
        if self.name_column == NO_COLUMN:
            return [""] * len(members)
        cells = self.data.content[self.name_column].iloc[self.rows.indices[members]]
        return [as_text(cell) for cell in cells.astype(object).fillna("")]

    def _hover(self, x: float, y: float) -> str:
        """The nearest row, or else the shares at the pointer."""
        distances = np.hypot(*(np.vstack(self.places) - [x, y]).T)
        if distances.min(initial=np.inf) > _REACH * (self.zoom.height if self.zoom else 1):
            shares = simplex.probs_at(3, x, y)
            return self._in_percent(shares) if shares.min() >= 0 else ""
        nearest = distances.argmin()
        member, group = self.drawn[nearest], self.groups[self.group_of_drawn[nearest]]
        (name,), row = self._names_of(self.drawn[[nearest]]), self.rows.indices[member] + 1
        heading = [name, group.name if len(self.groups) > 1 else "", f"row {row}"]
        lines = [" · ".join(shortened(each, 40) for each in heading if each)]
        lines.append(self._in_percent(self.rows.shares[member]))
        if n_more := int((distances <= distances.min() + 1e-12).sum()) - 1:
            lines.append(f"and {n_more:,} more at this point")
        return "\n".join(lines)

    def _in_percent(self, shares: Floats) -> str:
        return place_text([f"{number(100 * share)}%" for share in shares], self.rows.parts)

    def _around_rows(self) -> Window:
        """With room for the keys above, and for the names of the outermost rows."""
        places = simplex.TRIANGLE.T @ self.rows.shares.T
        low, high = places.min(axis=1), places.max(axis=1)
        (x, y), height = (low + high) / 2, max(*((high - low) * [1.1, 1.6]), 1e-4)
        return Window(x - 0.6 * height, x + 0.6 * height, y - 0.42 * height, y + 0.58 * height)


def _notes_on_fits(groups: Sequence[Group]) -> list[str]:
    """Why no headline names a model."""
    if any(group.comparison for group in groups):
        return []
    return [f"No model is called better: {'; '.join(dict.fromkeys(g.verdict for g in groups))}."]


def _labels(names: list[str]) -> list[str]:
    """Rows may share a name, or have none."""
    distinct = list(dict.fromkeys(names))
    short = dict(zip(distinct, plain_names(distinct, 16), strict=True))
    return [short[name] for name in names]


def _alphas(alpha: Floats) -> list[str]:
    """Commas part the entries, so none parts the thousands."""
    return [tex(number(each).replace(",", "")) for each in alpha]


def _numbers_of(group: Group) -> dict[str, Any]:
    normal, found = group.logistic_normal, group.comparison
    return {
        "name": group.name,
        "n_rows": len(group.members),
        "n_zeros": group.n_zeros,
        "geometric_centre": group.centre,
        "alpha": group.dirichlet.alpha if group.dirichlet else None,
        "log_ratio_mean": normal.mean if normal else None,
        "log_ratio_cov": normal.cov if normal else None,
        "held_out_dirichlet": found.dirichlet if found else None,
        "held_out_logistic_normal": found.logistic_normal if found else None,
        "held_out_margin": found.margin if found else None,
        "fits_better": group.verdict,
    }
