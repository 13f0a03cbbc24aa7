"""A class's votes as the counts."""

from chanviz.engine.lesson import Polling
from chanviz.engine.names import named
from chanviz.engine.params import Changes
from chanviz.lessons.dirichlet.params import Params
from chanviz.lessons.dirichlet.toolbar import with_counts


def _bins(params: Params) -> list[str]:
    return named(params.names, [f"bin {n + 1}" for n in range(len(params.counts))])


def _fill(params: Params, _: int, names: tuple[str, ...], counts: tuple[int, ...]) -> Changes:
    """As if the counts were typed, which fits the prior to their number."""
    return {"data": "", **with_counts(params, counts), "names": names}


POLLING = Polling(bins=_bins, fill=_fill)
