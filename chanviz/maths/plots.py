"""How a `plot` method finds its drawing code: by name, as pandas finds its plotting backend.

The mathematics thus imports no plotting, and Plotly is loaded only by the first `plot`.
"""

from importlib import import_module
from typing import Any, TypeAlias

PlotlyFigure: TypeAlias = Any  # a plotly.graph_objects.Figure


def plotted(kind: str, subject: object, **options: Any) -> PlotlyFigure:
    """`subject`, drawn by the module `kind` of the package `chanviz.plotting`."""
    backend = import_module("chanviz.plotting")
    return backend.plot(kind, subject, **options)
