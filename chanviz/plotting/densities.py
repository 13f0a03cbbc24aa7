"""Where densities lie, and several of them in the plane."""

from collections.abc import Sequence

import numpy as np

from chanviz.figures import plane
from chanviz.figures.marks import Figure, Window
from chanviz.figures.theme import Theme, decision_colours, translucent
from chanviz.lessons.boundaries import name_labels
from chanviz.lessons.boundaries.borders import Regions
from chanviz.lessons.boundaries.handles import RINGS
from chanviz.lessons.shared.scales import round_ends
from chanviz.maths.arrays import Floats
from chanviz.maths.classifier.performance import parts_of
from chanviz.maths.densities import Density, ellipse

_REACH = 3.5  # standard deviations around each mean
_LABEL_SCALE = 0.6  # the lesson leaves its names the room that they need on a phone


def extent_of(densities: Sequence[Density]) -> Floats:
    """Round limits [d, 2] around all their components."""
    parts = parts_of(densities)[0]
    means = np.array([part.mean for part in parts])
    reach = _REACH * np.sqrt([np.diag(part.cov) for part in parts])
    ends = zip((means - reach).min(axis=0), (means + reach).max(axis=0), strict=True)
    return np.array([round_ends(low, high, 20)[:2] for low, high in ends])


def levels_for(densities: Sequence[Density]) -> Floats:
    """Levels of one feature: even ones, and close ones that resolve each peak."""
    ((low, high),) = extent_of(densities)
    steps = np.linspace(-8, 8, 161)
    peaks = [part.mean + np.sqrt(part.cov[0]) * steps for part in parts_of(densities)[0]]
    return np.union1d(np.linspace(low, high, 561), np.clip(peaks, low, high))


def in_plane(
    title: str,
    densities: Sequence[Density],
    names: Sequence[str],
    axis_names: Sequence[str],
    regions: Regions,
    window: Window,
    theme: Theme,
) -> Figure:
    """Each density's region, name and ellipses. A region past the last density's is reject."""
    certainty, decided, borders = regions
    size, parts = len(densities), [parts_of([each])[0] for each in densities]
    key, image = plane.shading(decided, certainty if size > 1 else None, size, window, theme)
    key.append(plane.key_entry("◎", f"{RINGS[0]} and {RINGS[1]} sd", theme.ink))
    if (decided == size).any():
        key.append(plane.key_entry("█", "reject", translucent(decision_colours(0)[-1], 0.4)))
    means = [np.array([part.mean for part in own]) for own in parts]
    rings = [np.array([[ellipse(p.mean, p.cov, r) for p in own] for r in RINGS]) for own in parts]
    labels, unnamed = name_labels.in_own_regions(
        names,
        name_labels.below([each.mean[None] for each in densities], window),
        decided,
        window,
        theme,
        taken=np.vstack(means),
        scale=_LABEL_SCALE,
    )
    traces = [plane.borders(borders, theme), *plane.classes(means, rings, None, theme), *labels]
    is_equal = 0.8 <= window.width / window.height <= 2
    return plane.plane_figure(
        title, traces, key, image, window, axis_names, theme, equal_scales=is_equal, unnamed=unnamed
    )
