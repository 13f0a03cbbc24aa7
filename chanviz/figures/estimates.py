"""What every picture of a belief shares: the masses of its regions and its point estimates."""

from collections.abc import Mapping
from functools import partial

from chanviz.figures.marks import Trace, dots, in_layer, labels
from chanviz.figures.theme import LIGHT, Theme
from chanviz.maths.arrays import Floats

MASSES = (0.5, 0.8, 0.95)
KEY_ROW = (0.04, 0.3, 0.56)  # shares of a width, at which a key in one row fits a phone
EDGE_MARGIN = 0.01  # "near an edge" means a probability below this

Estimates = Mapping[str, Floats | None]  # None where there is no such estimate

_SYMBOLS = {"mean": "diamond", "mode": "triangle-up", "max. likelihood": "circle"}
_SIZES = {"max. likelihood": 1.35}  # it often has the mode's place, and must show around it


def estimate_marks(places: Estimates, size: float) -> list[Trace]:
    mark = partial(dots, colour=LIGHT.paper, edge=LIGHT.ink)
    return [
        mark(name, [] if at is None else at, size=size * _SIZES.get(name, 1), symbol=_SYMBOLS[name])
        for name, at in reversed(list(places.items()))
    ]


def estimate_key(estimates: Estimates, spots: Floats, theme: Theme) -> list[Trace]:
    spots = spots[: len(estimates)]
    marks = estimate_marks(dict(zip(estimates, spots, strict=True)), 10)
    texts = [f"   {'no ' if value is None else ''}{name}" for name, value in estimates.items()]
    return in_layer(
        "key",
        *({**mark, "name": "key symbol"} for mark in marks),
        labels("key names", spots, texts, theme.ink, 12, "middle right", halo=theme.paper),
    )
