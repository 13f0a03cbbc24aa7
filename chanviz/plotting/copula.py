"""A copula's density, as the copula lesson draws it."""

from collections.abc import Sequence

from chanviz.figures.marks import Figure
from chanviz.figures.moving_axes import UNIT
from chanviz.figures.restyling import without_layers
from chanviz.figures.text import plain_names
from chanviz.figures.theme import Theme
from chanviz.lessons.copula.figures import density_figure
from chanviz.maths.channels.basis import ChannelBasis
from chanviz.maths.copula.estimates import Copula
from chanviz.plotting.parts import checked_names

_PIXELS = 360


def draw(copula: Copula, theme: Theme, names: Sequence[str], basis: ChannelBasis | None) -> Figure:
    texts = plain_names(checked_names(names, 2, "variable") or ["x", "y"])
    u, v = UNIT.pixel_centres(_PIXELS)
    density = copula.channel_density(ChannelBasis(6) if basis is None else basis).pdf(u, v).T
    title = "Where points crowd (the copula)"
    figure = density_figure(title, density, names=texts, probe=(0.5, 0.5), theme=theme)
    return without_layers(figure, ["probe"])
