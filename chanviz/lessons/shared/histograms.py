"""Histograms that the viewer sets: their limits, and the controls that change their counts."""

from collections.abc import Callable, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from chanviz.engine.controls.stage import Handle, Slider
from chanviz.engine.controls.vectors import with_entry
from chanviz.engine.names import named
from chanviz.engine.params import Changes, Vector, Whole
from chanviz.figures.text import short_names
from chanviz.maths import simplex
from chanviz.maths.arrays import Floats

MOST_BINS = 20
MOST_COUNT = 10**9
LEAST_ALPHA, MOST_ALPHA = 0.001, 1000

Alpha = Annotated[float, Field(ge=LEAST_ALPHA, le=MOST_ALPHA)]
Counts = Vector[Annotated[int, Field(ge=0, le=MOST_COUNT), Whole]]


def bin_names(given: Sequence[str], n_bins: int) -> list[str]:
    """A name for every bin, or none at all if none is given."""
    return named(given, [f"bin {n + 1}" for n in range(n_bins)]) if given else []


def place_text(values: Sequence[str], names: Sequence[str], symbol: str = "P") -> str:
    """A value for each bin, for a hover: "bike 0.2, bus 0.8", or without names "P = 0.2, 0.8"."""
    if not names:
        return f"{symbol} = {', '.join(values)}"
    return ", ".join(map(" ".join, zip(short_names(names, 16), values, strict=True)))


class CountControls:
    """`move` receives the new counts. An empty histogram stands at the shares `if_empty`.

    `names` has a name for every bin, or is empty.
    """

    def __init__(
        self,
        counts: Floats,
        if_empty: Floats,
        move: Callable[[list[int]], Changes],
        colour: str | None = None,
        names: Sequence[str] = (),
    ) -> None:
        self.names = short_names(names, 24) or [f"bin {n + 1}" for n in range(len(counts))]
        self.counts, self.total = counts.astype(int).tolist(), int(counts.sum())
        self.shares = counts / self.total if self.total else if_empty
        self.move, self.colour = move, colour

    def _at(self, shares: Floats, total: float) -> Changes:
        return self.move(simplex.nearest_counts(shares, round(total)).tolist())

    def total_slider(self, name: str, label: str) -> Slider:
        return Slider(
            name=name,
            label=label,
            value=self.total,
            low=1,
            high=MOST_COUNT,
            move=lambda total: self._at(self.shares, total),
            step=1,
            is_log=True,
            colour=self.colour,
        )

    def ring(self, name: str, label: str, figure: str) -> Handle:
        """The shares of two or three bins, as a point of the interval or the triangle."""
        total, is_triangle = min(self.total, MOST_COUNT) or 10, len(self.counts) == 3
        corners = simplex.TRIANGLE if is_triangle else simplex.INTERVAL

        def move(x: float, y: float) -> Changes:
            return self._at(simplex.moved_to(self.shares, corners, np.array([x, y])), total)

        x, y = self.shares @ corners
        return Handle(
            name=name,
            label=label,
            figure=figure,
            x=x,
            y=y,
            move=move,
            colour=self.colour,
            kind="point" if is_triangle else "across",
            step=1 / total,
        )

    def bar(
        self,
        index: int,
        *,
        name: str,
        x: float,
        top: float,
        label: str = "",
        colour: str | None = None,
    ) -> Handle:
        """The end of one bar of the figure "counts", whose axis reaches `top`."""

        def move(_: float, height: float) -> Changes:
            count = round(np.clip(height, 0, min(top, MOST_COUNT)))
            return self.move(with_entry(self.counts, index, count))

        return Handle(
            name=name,
            label=label or f"The count in {self.names[index]}",
            figure="counts",
            x=x,
            y=self.counts[index],
            move=move,
            colour=colour or self.colour,
            kind="upright",
            step=1,
        )
