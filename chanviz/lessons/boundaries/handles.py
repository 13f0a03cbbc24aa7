"""Handles for Gaussian classes in the plane."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from chanviz.engine.controls.stage import Handle
from chanviz.engine.params import Changes, ParameterError, updated
from chanviz.figures.marks import Window
from chanviz.figures.text import short_names
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.lessons.boundaries.axes import Axes, axes_of, cov_numbers, on_grid
from chanviz.lessons.boundaries.params import Params
from chanviz.maths.arrays import Floats
from chanviz.maths.densities import Gaussian, principal_axes

RINGS = (1, 2)  # the ellipses' Mahalanobis radii; the handles sit on the outer one

_LEAST_DRAGGED_SD = 0.1  # in `Axes.units`
_THINNEST = 1e-10  # the ratio of two variances that a turn leaves clear of singular


def _seen_axes(gaussian: Gaussian, units: Floats) -> Floats:
    """The ellipse's axes as the picture shows them, measured in `units`."""
    return principal_axes(gaussian.cov / np.outer(units, units))


def axis_ends(gaussian: Gaussian, axes: Axes) -> Floats:
    """One end [2, 2] of each of the outer ellipse's axes: the other one if that is out of view."""
    spokes, window = RINGS[-1] * _seen_axes(gaussian, axes.units) * axes.units, axes.zoom
    ends = gaussian.mean + spokes
    is_inside = np.abs(ends - window.at(0.5, 0.5)) <= [window.width / 2, window.height / 2]
    return np.where(is_inside.all(axis=1, keepdims=True), ends, gaussian.mean - spokes)


def class_handles(
    params: Params, names: Sequence[str], classes: Sequence[Sequence[Gaussian]], axes: Axes
) -> list[Handle]:
    """For each class, given as its components: their centres, and the ends of the first's axes."""
    handles = []
    owners = zip(params.letters, short_names(names, 30), CLASS_COLOURS, classes, strict=False)
    for letter, name, colour, parts in owners:
        for kind, part in zip(("mean", "twin"), parts, strict=False):
            label = f"The {kind} of class {name}"
            centre = point_handle(f"{kind}_{letter}", label, at=part.mean, window=axes.zoom)
            centre = replace(centre, colour=colour)
            handles.append(centre)
        for which, (x, y) in enumerate(axis_ends(parts[0], axes)):
            length = ("long", "short")[which]
            label = f"The {length} axis of class {name}"
            end = replace(centre, name=f"{length}-{letter}", label=label, x=x, y=y, kind="small")
            handles.append(replace(end, move=_stretching(parts[0], which, letter, axes.units)))
    return [_holding(handle, params, axes) for handle in handles]


def _holding(handle: Handle, params: Params, axes: Axes) -> Handle:
    """The handle, made to keep the axes and the probe, which would otherwise follow the classes."""

    def move(x: float, y: float) -> Changes:
        changes = handle.move(x, y)
        with suppress(ParameterError):  # which the engine reports, when it applies the changes
            return {**changes, **axes.kept_in(axes_of(updated(params, changes)))}
        return changes

    return replace(handle, move=move)


def point_handle(parameter: str, label: str, *, at: Floats, window: Window) -> Handle:
    return Handle(
        name=parameter.replace("_", "-"),
        label=label,
        figure="plane",
        x=at[0],
        y=at[1],
        move=lambda x, y: {parameter: on_grid(np.array([x, y], float), window)},
    )


def _stretching(
    gaussian: Gaussian, which: int, letter: str, units: Floats
) -> Callable[[float, float], Changes]:
    """Dragging the end of an axis stretches that axis and turns the ellipse."""
    other_sd = np.hypot(*_seen_axes(gaussian, units)[1 - which])

    def move(x: float, y: float) -> Changes:
        across, up = (np.array([x, y]) - gaussian.mean) / units / RINGS[-1]
        angle = np.arctan2(up, across)
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        variances = np.array([max(np.hypot(across, up), _LEAST_DRAGGED_SD), other_sd]) ** 2
        variances = variances.clip(min=_THINNEST * variances.max())
        return {f"cov_{letter}": cov_numbers((turn * variances) @ turn.T, units)}

    return move
