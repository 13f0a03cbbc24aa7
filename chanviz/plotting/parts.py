"""What several plots share: their checks, and taking a lesson's figure out of its lesson."""

from collections.abc import Sequence

import numpy as np

from chanviz.figures.marks import Figure
from chanviz.figures.restyling import with_layout


def checked_names(names: Sequence[str], size: int, meaning: str) -> list[str]:
    """One text for each, or none at all."""
    texts = [str(name) for name in names] if np.ndim(names) == 1 else None
    if texts is None or len(texts) not in (0, size):
        raise ValueError(f"names must be a list of {size}, one for each {meaning}; got {names!r}")
    return texts


def require_at_most(most: int, size: int, what: str, advice: str = "") -> None:
    if size > most:
        raise ValueError(f"plot draws at most {most} {what}; there are {size}{advice}")


def titled(figure: Figure, title: str) -> Figure:
    return with_layout(figure, title={**figure["layout"]["title"], "text": title})


def without_traces(figure: Figure, *names: str) -> Figure:
    return {**figure, "data": [trace for trace in figure["data"] if trace["name"] not in names]}


def with_own_ticks(figure: Figure, low: float, high: float) -> Figure:
    """The x axis over this range, with the round ticks that Plotly chooses."""
    axis = {name: value for name, value in figure["layout"]["xaxis"].items() if name != "tickvals"}
    return with_layout(figure, xaxis={**axis, "range": [low, high]})
