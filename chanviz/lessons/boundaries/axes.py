"""The axes for classes that are set by hand, in any units."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from chanviz.engine.params import Changes, updated, window_of
from chanviz.figures.marks import Window, round_up
from chanviz.lessons.boundaries.params import Params
from chanviz.lessons.shared.scales import decimals_for, round_ends
from chanviz.maths.arrays import Floats

USUAL_WINDOW = Window(-6, 6, -5, 5)

_USUAL_PROBE = (1.7, 0.5)
_REACH = 3  # standard deviations that a window shows around each centre
_FINEST = 1e-9  # the least width of a window, relative to the numbers on it


class Axes(NamedTuple):
    """What the plane shows."""

    zoom: Window
    probe: tuple[float, ...]
    scales: str

    @property
    def units(self) -> Floats:
        """The lengths along x and y that look as long as 1 does in the usual window."""
        across = self.zoom.width / USUAL_WINDOW.width
        up = across if self.scales == "equal" else self.zoom.height / USUAL_WINDOW.height
        return np.array([across, up])

    def kept_in(self, other: "Axes") -> Changes:
        """What must be set for `other` to stay as these are."""
        pairs = zip(("held_zoom", "probe", "scales"), self, other, strict=True)
        return {name: value for name, value, others in pairs if value != others}


def axes_of(params: Params) -> Axes:
    """Unnamed features keep a window around the origin, if that shows the classes."""
    parts = [(centre, cov) for mean, cov, *twin in params.classes for centre in (mean, *twin)]
    means = np.array([centre for centre, _ in parts])
    sds = np.sqrt([cov[::2] for _, cov in parts])
    window = _around_origin(means)
    if params.features or not _shows(window, means, sds):
        window = _around_classes(means, sds)
        probe = on_grid(window.at(0.55, 0.45), window, n_places=10)
        is_equal = window.height <= window.width <= 2 * window.height
    else:
        probe, is_equal = _USUAL_PROBE, True
    scales = params.scales if params.scales != "auto" else "equal" if is_equal else "free"
    return Axes(window_of(params.zoom or params.held_zoom) or window, params.probe or probe, scales)


def _around_origin(means: Floats) -> Window:
    reach = np.abs(means / USUAL_WINDOW.at(1, 1)).max()
    scale = 1 if reach <= 1 else round_up(1.5 * reach)
    return Window(*(scale * limit for limit in USUAL_WINDOW))


def _shows(window: Window, means: Floats, sds: Floats) -> bool:
    """Not if the classes shrink to a spot or a line in it, or if all of them overflow it."""
    size = np.array([window.width, window.height])
    shares = np.ptp([*(means - 2 * sds), *(means + 2 * sds)], axis=0) / size
    return bool(shares.max() > 1 / 8 and shares.min() > 1 / 40 and (2 * sds < size).all(1).any())


def _around_classes(means: Floats, sds: Floats) -> Window:
    """With round limits. A window that is nearly square becomes wide enough for equal scales."""
    reach = np.maximum(_REACH * sds, _FINEST * np.abs(means))
    low, high = (means - reach).min(axis=0), (means + reach).max(axis=0)
    low, high, steps = np.transpose([round_ends(*ends, 20) for ends in zip(low, high, strict=True)])
    width, height = high - low
    extra = steps[0] * (1 + (height - width) // (2 * steps[0])) * (width < height <= 2 * width)
    limits = low[0] - extra, high[0] + extra, low[1], high[1]
    return Window(*(float(f"{limit:z.14g}") for limit in limits))


def on_grid(point: Floats, window: Window, n_places: int = 1000) -> tuple[float, ...]:
    """Each coordinate rounded, so that its axis has at least `n_places`."""
    return _rounded(point, (window.width, window.height), n_places)


def _rounded(values: Floats, lengths: Iterable[float], n_places: int) -> tuple[float, ...]:
    pairs = zip(values.tolist(), lengths, strict=True)
    return tuple(round(value, decimals_for(length, n_places)) + 0.0 for value, length in pairs)


def cov_numbers(cov: Floats, units: Floats) -> tuple[float, ...]:
    """A covariance that is measured in `units`, as a parameter with few digits."""
    squares = np.outer(units, units).flat[[0, 1, 3]]
    return _rounded(cov.flat[[0, 1, 3]] * squares, np.linalg.eigvalsh(cov)[0] * squares, 100)


def brought_into_view(before: Params, after: Params) -> Changes:
    """New classes and twins start in the usual window. This moves them to the one in use."""
    axes, known = axes_of(before), {name for own in before.class_parameters for name in own}
    unheld = updated(before, {"zoom": (), "held_zoom": ()})
    if not before.features and axes_of(unheld).zoom == USUAL_WINDOW:
        return {}
    changes = {}
    for name in (name for own in after.class_parameters for name in own if name not in known):
        value = np.array(getattr(after, name))
        if tuple(value) != Params.model_fields[name].default:
            continue
        if name.startswith("cov"):
            changes[name] = cov_numbers(value[[[0, 1], [1, 2]]], axes.units)
        else:
            shares = 0.5 + value / [USUAL_WINDOW.width, USUAL_WINDOW.height]
            changes[name] = on_grid(axes.zoom.at(*shares), axes.zoom, n_places=100)
    return changes
