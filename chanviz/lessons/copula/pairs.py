"""The pairs of the copula lesson, and what it works out once for each set of them."""

import numpy as np

from chanviz.cache import Cache, cached
from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.data.unusable_rows import not_finite, outlier_notes, usable_rows
from chanviz.figures.text import shortened
from chanviz.lessons.copula.shapes import QUANTILES, Margin, Shape, uniform_pairs
from chanviz.maths.arrays import Floats
from chanviz.maths.channels.basis import ChannelBasis
from chanviz.maths.copula.dependence import log_dependence_factor, margin_surplus
from chanviz.maths.copula.estimates import Copula
from chanviz.maths.copula.uniformization import Uniformization

_PREFERRED = {
    "penguins": ("bill_length_mm", "bill_depth_mm"),
    "iris": ("sepal_length_cm", "sepal_width_cm"),
    "wine": ("flavanoids", "color_intensity"),
}
_POOLED_ABOVE = 50_000
_PIXEL_CENTRES = (np.arange(96) + 0.5) / 96


class Pairs(Cache):
    """`values` and `uniform` [2, n] are the rows that are drawn; `copula` has all of them."""

    def __init__(self, values: Floats, names: list[str], *, notes: list[str], seed: int) -> None:
        super().__init__()
        self.names, self.notes = names, notes
        self.copula = copula = Copula(values[0], values[1], seed)
        self.axes = [Uniformization.of(*axis) for axis in zip(values, copula.ranks, strict=True)]
        constant = [name for name, axis in zip(names, self.axes, strict=True) if axis.is_constant]
        if constant:
            notes.append(f"'{shortened(constant[0], 30)}' is constant, so it can show nothing.")
        elif copula.has_ties:
            notes.append("Ties are spread at random in the pictures, and kept whole in the factor.")
        drawn = columns.rows_to_draw(copula.n_rows)
        self.values, self.uniform = values[:, drawn], copula.points[drawn].T


@cached(16)
def generated(
    shape: Shape, dependence: float, margins: tuple[Margin, Margin], n_rows: int, seed: int
) -> Pairs:
    uniform = uniform_pairs(shape, dependence, n_rows, seed=seed)
    values = [QUANTILES[margin](u) for margin, u in zip(margins, uniform, strict=True)]
    return Pairs(np.stack(values), ["x", "y"], notes=[], seed=seed)


def from_table(table: Dataset, x: str, y: str, seed: int) -> Pairs:
    names = columns.chosen_features(table, {"x": x, "y": y}, _PREFERRED.get(table.name, ()))
    values = columns.values_of(table, names)
    usable, notes = usable_rows(not_finite(values))  # however far out, a value has its rank
    complete = values.T.compress(usable, axis=1)
    n_used = complete.shape[1]
    if n_used < 2:
        both = " and ".join(f"'{shortened(name, 40)}'" for name in names)
        raise ValueError(f"A copula needs 2 rows with both {both}, and the table has {n_used}.")
    notes += outlier_notes(values, usable, names) + columns.drawing_notes(n_used)
    return Pairs(complete, names, notes=notes, seed=seed)


class Estimates:
    """What one number of bins gives. Every matrix is [x, y]."""

    def __init__(self, pairs: Pairs, n_bins: int, kernel: str) -> None:
        copula = pairs.copula
        self.table, self.histogram = copula.table(n_bins), copula.histogram_density(n_bins)
        self.log_bayes_factor = log_dependence_factor(self.table)
        self.surplus = margin_surplus(self.table)
        # Channels that are one bin apart are one or two more than the bins.
        basis = ChannelBasis(n_bins + (1 if kernel == "linear" else 2), kernel)
        self.channels = copula.channel_density(basis, pooled=copula.n_rows > _POOLED_ABOVE)
        self.channel_pixels = self.channels.pdf(_PIXEL_CENTRES[:, None], _PIXEL_CENTRES)

    def histogram_at(self, u: float, v: float) -> float:
        n_bins = len(self.histogram)
        return float(self.histogram[tuple(min(int(at * n_bins), n_bins - 1) for at in (u, v))])
