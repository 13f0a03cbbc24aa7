"""What painted pixels teach: the regions' numbers, and their marginals."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import scipy  # which loads its optimisers only when one is called
from numpy.typing import ArrayLike, NDArray

from chanviz.maths.arrays import UNPAINTED, Bools, Floats, Ints
from chanviz.maths.bayes import confusion_counts, most_probable
from chanviz.maths.densities import Density
from chanviz.maths.image_sample import (
    checked_image,
    evenly_spread,
    finite_inside,
    first_distinct,
    luma_of,
    shape_of,
    tiles_at,
)
from chanviz.maths.mixture.model import fit_mixture
from chanviz.maths.segmentation.gain_field import corrected
from chanviz.maths.segmentation.marginals import (
    N_BINS,
    Bins,
    Blend,
    Densities,
    Marginals,
    Tables,
    learned_tables,
)
from chanviz.maths.segmentation.model import RegionModel, checked_strokes, require_regions
from chanviz.maths.segmentation.potts import mean_field
from chanviz.maths.segmentation.presmoothing import smoothed
from chanviz.maths.segmentation.statistics import strips

_PATCH = 7
_MOST_PATCHES = 200  # a region
_MOST_ALONE = 4000  # pixels a region, where neighbours play no part
_PIXELS_A_COLOUR = 40
_MOST_COLOURS = 3
_LEAST_SD = 0.01  # of the image's range
_AGREES, _DISAGREES = 1.0, 0.3  # shares of a region's strokes that the model already has right


def with_strokes(
    model: RegionModel, pixels: ArrayLike, mask: ArrayLike | None, strokes: ArrayLike
) -> RegionModel:
    """Teach a model that was fitted without strokes. It keeps its gain and strength.

    Its regions take the numbers of the strokes that they match best. Under "potts", the more
    strokes the model then gets wrong, the more the painted regions' marginals give way to the
    strokes'. Under "strokes" and "gain" they give way wholly.

    Parameters
    ----------
    model : RegionModel
        From `fit_regions`, with the method "gain" or "potts".
    pixels, mask, strokes
        As for `segment`. The strokes need not paint every region.

    Returns
    -------
    RegionModel

    Examples
    --------
    >>> import chanviz as cv
    >>> pixels = [[10, 12, 11, 90, 95, 93]]
    >>> model = cv.fit_regions(pixels, 2, method="gain", gain=False)
    >>> taught = cv.with_strokes(model, pixels, None, [[1, 255, 255, 255, 255, 0]])
    >>> taught.apply(pixels).region_map.tolist()
    [[1, 1, 1, 0, 0, 0]]
    """
    if model.method not in ("strokes", "gain", "potts"):
        raise ValueError(
            f"strokes need the method 'strokes', 'gain' or 'potts'; got {model.method!r}"
        )
    image, inside = checked_image(pixels, mask, model.band_axis)
    n_regions, is_local = model.n_regions, model.method == "potts"
    (rows, columns), painted = painted_places(
        image, inside, strokes, n_regions, _MOST_PATCHES if is_local else _MOST_ALONE
    )
    if not len(rows):
        return model
    side = _PATCH if is_local else 1 + 2 * model.reach
    patches = tiles_at(image, inside, rows - side // 2, columns - side // 2, side)
    if model.n_bands < len(patches.bands):
        patches = patches.with_bands(luma_of(np.moveaxis(patches.bands, 0, 2))[None])
    if model.strays:
        patches = patches.with_bands(model.strays.repaired(patches.bands, patches.inside))
    bands = smoothed(corrected(patches, model.gain).bands, patches.inside, model.smoothing)
    values = patches.centres(bands)

    posterior = mean_field(model.log_joint(bands), patches.inside, model.strength, 2)
    decided = most_probable(patches.centres(posterior).T)
    confusion = confusion_counts(painted, decided, n_regions)
    sizes = confusion.sum(axis=1)
    agreement = confusion / np.maximum(sizes, 1)[:, None]
    places = np.arange(n_regions)
    # Among equal matches, regions stay in their order of brightness.
    _, order = scipy.optimize.linear_sum_assignment(
        1e-6 * (places - places[:, None]) ** 2 - agreement
    )
    model = replace(model.renumbered(order), rule=None, mixture=None)

    worst = agreement[places, order][sizes > 0].min()
    doubt = np.clip((_AGREES - worst) / (_AGREES - _DISAGREES), 0, 1) if is_local else 1.0
    if not doubt:
        return model
    # An unpainted region gets a stand-in, to which the blend gives no weight.
    groups = [values[:, painted == region] if sizes[region] else values for region in places]
    marginals = _blended(model.densities, groups, Bins(*model.level_range), doubt * (sizes > 0))
    return replace(
        model, densities=marginals, priors=(1 - doubt) * model.priors + doubt / n_regions
    )


def painted_places(
    image: NDArray[Any], mask: Bools | None, strokes: ArrayLike, n_regions: int, most: int
) -> tuple[Ints, Ints]:
    """The places [axes, n] and the regions [n] of up to `most` usable pixels of each region."""
    regions = checked_strokes(strokes, shape_of(image))
    assert regions is not None
    parts = [rows for rows in strips(regions.shape) if (regions[rows] != UNPAINTED).any()]

    def usable(rows: slice) -> tuple[Ints, NDArray[Any]]:
        """The painted pixels of a strip: their flat indices in the image, and their regions."""
        inside = finite_inside(image[rows], None if mask is None else mask[rows])
        is_painted = regions[rows] != UNPAINTED
        places = np.flatnonzero(is_painted if inside is None else is_painted & inside)
        painted = regions[rows].ravel()[places]
        require_regions(painted, n_regions)
        return places + rows.start * regions[0].size, painted.astype(np.intp)

    # Counting first keeps the memory small, however much is painted.
    sizes = [np.bincount(usable(rows)[1], minlength=n_regions) for rows in parts]
    starts = np.cumsum([np.zeros(n_regions, dtype=np.intp), *sizes], axis=0)
    ranks = [evenly_spread(total, most) for total in starts[-1]]
    kept = [[np.empty(0, dtype=np.intp)] for _ in ranks]
    for rows, first, last in zip(parts, starts[:-1], starts[1:], strict=True):
        places, painted = usable(rows)
        for region in np.flatnonzero(last > first):
            low, high = ranks[region].searchsorted([first[region], last[region]])
            kept[region].append(places[painted == region][ranks[region][low:high] - first[region]])
    found = np.unravel_index(np.concatenate([*chain(*kept)]), regions.shape)
    return np.array(found), regions[found].astype(np.intp)


def _blended(old: Marginals, groups: list[Floats], bins: Bins, shares: Floats) -> Marginals:
    least_sd = _LEAST_SD * (bins.high - bins.low)
    if len(groups[0]) > 1:
        learned = Densities(tuple(_colours(group, least_sd) for group in groups))
        return learned if shares.min() == 1 else Blend(old, learned, shares)
    counts = np.array([np.bincount(bins.of(group[0]), minlength=N_BINS) for group in groups])
    blend = Blend(old, learned_tables(bins, counts, least_sd), shares)
    return Tables(bins, blend.log_densities(bins.centres[None]))


def _colours(values: Floats, least_sd: float) -> Density:
    most = int(np.clip(values.shape[1] // _PIXELS_A_COLOUR, 1, _MOST_COLOURS))
    n_colours = len(first_distinct(values, most))
    return fit_mixture(
        values.T, n_colours, min_variance=least_sd**2, tolerance=1e-2, most_steps=4, search=False
    )


def unpainted_regions(
    image: NDArray[Any], mask: Bools | None, strokes: ArrayLike | None, n_regions: int
) -> list[int]:
    """The regions with no stroke inside the mask."""
    if strokes is None:
        return list(range(n_regions))
    _, painted = painted_places(image, mask, strokes, n_regions, 1)
    return np.setdiff1d(np.arange(n_regions), painted).tolist()
