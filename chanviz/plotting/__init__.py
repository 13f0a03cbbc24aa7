"""The figures behind the library's `plot` methods, which find this package by its name.

Each module has a `draw`. It works out the object's numbers and hands them to a lesson's figure.
"""

from importlib import import_module
from typing import Any

import plotly.graph_objects as go

from chanviz.figures.restyling import with_layout
from chanviz.figures.theme import DARK, LIGHT

_WIDTH, _HEIGHT = 720, 500  # pixels


def plot(kind: str, subject: object, dark: bool, **options: Any) -> go.Figure:
    drawn = import_module(f"{__name__}.{kind}").draw(subject, DARK if dark else LIGHT, **options)
    return go.Figure(with_layout(drawn, width=_WIDTH, height=_HEIGHT))
