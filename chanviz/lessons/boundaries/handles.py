"""Handles for Gaussian classes in the plane."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from chanviz.engine.controls.stage import Handle
from chanviz.engine.params import Changes, rounded
from chanviz.figures.marks import Window
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.maths.arrays import Floats
from chanviz.maths.densities import Gaussian, principal_axes

RINGS = (1, 2)  # the ellipses' Mahalanobis radii; the handles sit on the outer one

_LEAST_DRAGGED_SD = 0.1


def axis_ends(gaussian: Gaussian, window: Window) -> Floats:
    """One end [2, 2] of each of the outer ellipse's axes: the other one if that is out of view."""
    axes = RINGS[-1] * principal_axes(gaussian.cov)
    ends = gaussian.mean + axes
    is_inside = np.abs(ends - window.at(0.5, 0.5)) <= [window.width / 2, window.height / 2]
    return np.where(is_inside.all(axis=1, keepdims=True), ends, gaussian.mean - axes)


def class_handles(
    letters: Sequence[str], classes: Sequence[Sequence[Gaussian]], window: Window
) -> list[Handle]:
    """For each class, given as its components: their centres, and the ends of the first's axes."""
    handles = []
    for letter, colour, parts in zip(letters, CLASS_COLOURS, classes, strict=False):
        for kind, part in zip(("mean", "twin"), parts, strict=False):
            label = f"The {kind} of class {letter.upper()}"
            centre = point_handle(f"{kind}_{letter}", label, at=part.mean, window=window)
            centre = replace(centre, colour=colour)
            handles.append(centre)
        for which, (x, y) in enumerate(axis_ends(parts[0], window)):
            name = ("long", "short")[which]
            label = f"The {name} axis of class {letter.upper()}"
            end = replace(centre, name=f"{name}-{letter}", label=label, x=x, y=y, kind="small")
            handles.append(replace(end, move=_stretching(parts[0], which, letter)))
    return handles


def holding_view(handle: Handle, window: Window) -> Handle:
    """The handle, made to keep `window`, which would otherwise follow the means as they move."""
    return replace(handle, move=lambda x, y: {**handle.move(x, y), "zoom": window})


def point_handle(parameter: str, label: str, *, at: Floats, window: Window) -> Handle:
    decimals = 3 - int(np.floor(np.log10(min(window.width, window.height))))
    return Handle(
        name=parameter.replace("_", "-"),
        label=label,
        figure="plane",
        x=at[0],
        y=at[1],
        move=lambda x, y: {parameter: rounded((x, y), decimals)},
    )


def _stretching(gaussian: Gaussian, which: int, letter: str) -> Callable[[float, float], Changes]:
    """Dragging the end of an axis stretches that axis and turns the ellipse."""
    other_sd = np.hypot(*principal_axes(gaussian.cov)[1 - which])

    def move(x: float, y: float) -> Changes:
        across, up = (np.array([x, y]) - gaussian.mean) / RINGS[-1]
        angle = np.arctan2(up, across)
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        variances = np.array([max(np.hypot(across, up), _LEAST_DRAGGED_SD), other_sd]) ** 2
        decimals = 2 - int(np.floor(np.log10(variances.min())))
        return {f"cov_{letter}": rounded(((turn * variances) @ turn.T).flat[[0, 1, 3]], decimals)}

    return move
