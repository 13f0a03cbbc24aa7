"""Handles for Gaussian classes in the plane."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from chanviz.engine.controls.stage import Handle
from chanviz.engine.params import Changes, rounded
from chanviz.figures.marks import Window
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.lessons.boundaries.params import LETTERS
from chanviz.maths.arrays import Floats
from chanviz.maths.densities import Gaussian, principal_axes

RINGS = (1, 2)  # the ellipses' Mahalanobis radii; the handles sit on the outer one

_LEAST_DRAGGED_SD = 0.1


def axis_ends(gaussian: Gaussian, window: Window) -> Floats:
    """One end [2, 2] of each of the outer ellipse's axes: the other one if that is out of view."""
    axes = RINGS[-1] * principal_axes(gaussian.cov)
    ends = gaussian.mean + axes
    is_in_view = (np.abs(ends - window.at(0.5, 0.5)) <= [window.width / 2, window.height / 2]).all(
        axis=1, keepdims=True
    )
    return np.where(is_in_view, ends, gaussian.mean - axes)


def probe_handle(probe: Floats, window: Window) -> Handle:
    return _point_handle("probe", "The probe", probe, window, None)


def class_handles(classes: Sequence[Sequence[Gaussian]], window: Window) -> list[Handle]:
    """For each class, given as its components: their centres, and the ends of the first's axes."""
    handles = []
    for letter, colour, parts in zip(LETTERS, CLASS_COLOURS, classes, strict=False):
        for kind, part in zip(("mean", "twin"), parts, strict=False):
            label = f"The {kind} of class {letter.upper()}"
            handles.append(_point_handle(f"{kind}_{letter}", label, part.mean, window, colour))
        handles += [_axis_handle(parts[0], which, letter, window, colour) for which in (0, 1)]
    return handles


def holding_view(handle: Handle, window: Window) -> Handle:
    """The handle, made to keep `window`, which would otherwise follow the means as they move."""
    return replace(handle, move=lambda x, y: {**handle.move(x, y), "zoom": window})


def _point_handle(
    parameter: str, label: str, at: Floats, window: Window, colour: str | None
) -> Handle:
    decimals = 3 - int(np.floor(np.log10(min(window.width, window.height))))

    def move(x: float, y: float) -> Changes:
        return {parameter: rounded((x, y), decimals)}

    return Handle(
        name=parameter.replace("_", "-"),
        label=label,
        figure="plane",
        x=at[0],
        y=at[1],
        move=move,
        colour=colour,
    )


def _axis_handle(
    gaussian: Gaussian, which: int, letter: str, window: Window, colour: str
) -> Handle:
    """Dragging the end of an axis stretches that axis and turns the ellipse."""
    other_sd = np.hypot(*principal_axes(gaussian.cov)[1 - which])

    def move(x: float, y: float) -> Changes:
        across, up = (np.array([x, y]) - gaussian.mean) / RINGS[-1]
        angle = np.arctan2(up, across)
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        variances = np.array([max(np.hypot(across, up), _LEAST_DRAGGED_SD), other_sd]) ** 2
        decimals = 2 - int(np.floor(np.log10(variances.min())))
        return {f"cov_{letter}": rounded(((turn * variances) @ turn.T).flat[[0, 1, 3]], decimals)}

    name, (x, y) = ("long", "short")[which], axis_ends(gaussian, window)[which]
    label = f"The {name} axis of class {letter.upper()}"
    return Handle(
        name=f"{name}-{letter}",
        label=label,
        figure="plane",
        x=x,
        y=y,
        move=move,
        colour=colour,
        kind="small",
    )
