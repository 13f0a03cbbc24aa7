"""The flat / edge / junction triangle, and the colours that it lends to a map."""

import numpy as np
from PIL import ImageColor

from chanviz.cache import cached
from chanviz.figures import triangle
from chanviz.figures.marks import Figure, dots, figure, in_layer
from chanviz.figures.raster import Bytes
from chanviz.figures.theme import CLASS_COLOURS, Theme, translucent
from chanviz.maths.arrays import Floats
from chanviz.maths.channels.kernels import Reals
from chanviz.maths.simplex import TRIANGLE

KINDS = ("flat", "edge", "junction")

_STEPS = 14  # for each of two shares, which makes 225 colours


def colour_indices(shares: Reals) -> Bytes:
    """Indices into `mixed_colours` for shares [..., 3]."""
    edge, junction = np.moveaxis(np.rint(np.nan_to_num(shares[..., 1:]) * _STEPS), -1, 0)
    return (edge * (_STEPS + 1) + junction).astype(np.uint8)


@cached()
def mixed_colours() -> Bytes:
    """The corners' colours, mixed by the shares."""
    edge, junction = np.divmod(np.arange((_STEPS + 1) ** 2), _STEPS + 1)
    shares = np.column_stack([np.maximum(_STEPS - edge - junction, 0), edge, junction])
    corners = np.array([ImageColor.getcolor(colour, "RGBA") for colour in CLASS_COLOURS[:3]])
    return np.rint(shares @ corners / shares.sum(axis=1, keepdims=True)).astype(np.uint8)


def triangle_figure(patches: Floats, probe: Floats, colour: str, theme: Theme) -> Figure:
    """`patches` [n, 3] and `probe` [3] are shares. A dot has its largest share's colour."""
    places, kinds = patches @ TRIANGLE, patches.argmax(axis=1)
    clouds = [
        dots(kind, places[kinds == index], translucent(CLASS_COLOURS[index], 0.6), 5)
        for index, kind in enumerate(KINDS)
    ]
    probed = dots("probe", probe @ TRIANGLE, colour, 11, edge=theme.paper)
    traces = [
        triangle.grid(theme),
        triangle.outline(theme),
        *triangle.scales(),
        *triangle.corner_names(KINDS),
        *in_layer("result", *clouds, *in_layer("probe", probed)),
    ]
    title = "Each dot is a patch (intrinsic dimension)"
    return figure(title, traces, triangle.WINDOW, theme, equal_scales=True)
