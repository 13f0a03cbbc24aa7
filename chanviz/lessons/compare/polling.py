"""A class's votes as one of the two histograms."""

from chanviz.engine.lesson import Polling
from chanviz.engine.names import named
from chanviz.engine.params import Changes, defaults_of
from chanviz.lessons.compare.params import Params
from chanviz.lessons.compare.tables.choices import CHOICES

_COUNTS = "counts_a", "counts_b"


def _bins(params: Params) -> list[str]:
    return named(params.names, [f"bin {n + 1}" for n in range(len(params.counts_a))])


def _groups(params: Params) -> list[str]:
    return named(params.groups, "AB")


def _fill(params: Params, which: int, names: tuple[str, ...], counts: tuple[int, ...]) -> Changes:
    """The other histogram stays only if it counts the same things."""
    own = {_COUNTS[which]: counts, "names": names}
    if not params.data and tuple(_bins(params)) == names:
        return own
    typed = defaults_of(Params, ["data", "form", *CHOICES])
    return {**typed, _COUNTS[1 - which]: (0,) * len(counts), **own}


POLLING = Polling(bins=_bins, fill=_fill, histograms=_groups, titles="groups")
