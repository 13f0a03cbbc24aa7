"""A channel basis, as the channels lesson draws its kernels."""

from dataclasses import replace

import numpy as np

from chanviz.figures.marks import Figure
from chanviz.figures.theme import Theme
from chanviz.lessons.channels.encoding_figures import Curves, kernels_figure
from chanviz.maths.arrays import Floats
from chanviz.maths.channels.basis import ChannelBasis
from chanviz.plotting.parts import require_at_most, titled, with_own_ticks, without_traces

_MOST_CHANNELS, _MOST_VALUES = 100, 10
_POINTS_PER_SPACING = 40


def draw(basis: ChannelBasis, theme: Theme, values: Floats) -> Figure:
    """The lesson draws on the domain (0, 1), from which the traces are moved to the basis's own."""
    require_at_most(_MOST_CHANNELS, basis.n_channels, "channels")
    require_at_most(_MOST_VALUES, values.size, "values")
    unit, (low, high) = replace(basis, domain=(0, 1)), basis.domain
    x = np.linspace(0, 1, round(1 / unit.spacing) * _POINTS_PER_SPACING + 1)
    if basis.kernel == "rect":  # a point on either side of every jump
        x = np.add.outer(x, [-1e-7, 1e-7]).ravel()[1:-1]
    curves = Curves(unit, x, unit.encode(x), "x", "value")
    if values.size:
        shares = (values.ravel().astype(float) - low) / basis.length
        figure = kernels_figure(curves, shares % 1 if basis.periodic else shares.clip(0, 1), theme)
    else:  # a value at every centre lights every channel
        lit = kernels_figure(curves, unit.centres.clip(0, 1), theme)
        figure = without_traces(lit, "values", "shares", "value names")

    traces = []
    for trace in figure["data"]:
        # On a circle, a kernel that leaves at one end comes back at the other.
        is_kernel = basis.periodic and trace["mode"] == "lines" and len(trace["x"])
        turns = [t for t in (-1, 1) if is_kernel and (abs(trace["x"] + t - 0.5) < 0.5).any()]
        traces += [{**trace, "x": low + (trace["x"] + t) * basis.length} for t in (0, *turns)]
    title = f"{basis.n_channels} {basis.kernel} channels{' on a circle' if basis.periodic else ''}"
    return titled(with_own_ticks({**figure, "data": traces}, low, high), title)
