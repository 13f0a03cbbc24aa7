"""Learning each region's texture from strokes, and then from the pixels that resemble them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chanviz.maths.arrays import Bools, Floats, Ints, require_number
from chanviz.maths.bayes import bayes_rule
from chanviz.maths.image_sample import brightness, finite_inside
from chanviz.maths.segmentation.potts import MOST_STRENGTH, Field, Spacing
from chanviz.maths.segmentation.strokes import painted_places
from chanviz.maths.segmentation.texture.densities import TextureDensities
from chanviz.maths.segmentation.texture.features import BLURS, Features, without_extremes
from chanviz.maths.segmentation.texture.model import TextureModel
from chanviz.maths.segmentation.texture.survey import TextureSurvey

STRENGTH = 1.0
MOST_PAINTED = 600  # pixels a region

_N_PARTS = 2  # of each region's mixture
_N_STEPS = 3  # of EM on the strokes alone
_N_PRIOR_STEPS = 5
_POOLED = 0.3  # the share of a part's scatter that is the regions' mean scatter
_RIDGE = 0.04  # the share of the image's scatter that is added to it
_UNPAINTED = 0.5  # the weight of a region's unpainted pixels, against its painted ones


def fit_texture(
    image: NDArray[Any],
    inside: Bools | None,
    strokes: ArrayLike | None,
    n_regions: int,
    *,
    spacing: Spacing = None,
    strength: float | None = None,
) -> TextureModel:
    """`image` is [*space, bands]. `strokes` [*space] must paint every region inside the mask."""
    inside = finite_inside(image, inside)
    require_number("strength", strength or 0, MOST_STRENGTH)
    if strokes is None:
        raise ValueError("strokes must be given for the method 'texture'")
    places, regions = painted_places(image, inside, strokes, n_regions, MOST_PAINTED)
    if missing := np.setdiff1d(np.arange(n_regions), regions).tolist():
        raise ValueError(
            "strokes must paint every region inside the mask for the method 'texture'; "
            f"there is none for region {', '.join(map(str, missing))}"
        )
    survey = TextureSurvey(image, inside, spacing)
    return learned_texture(survey, survey.at(places), regions, strength)


def learned_texture(
    survey: TextureSurvey, painted: Field, regions: Ints, strength: float | None
) -> TextureModel:
    """From the features [d, n] of pixels that were painted with `regions` [n], each at least once.

    A few strokes show only part of a region's variety. So the last step of EM also counts the
    survey's sample, each pixel by its posterior.
    """
    features, sample = survey.features, survey.sample
    fit = _Fit(features, sample)
    is_own = regions == np.arange(regions.max() + 1)[:, None]
    own = is_own / is_own.sum(axis=1, keepdims=True)
    densities = fit.maximised(painted, fit.halves(painted, own))
    for _ in range(_N_STEPS - 1):
        densities = fit.maximised(painted, _among_parts(densities, painted, own))

    posterior = _posterior(densities, sample)
    guessed = posterior / posterior.sum(axis=1, keepdims=True)
    both = np.hstack([painted, sample])
    weights = np.hstack([(1 - _UNPAINTED) * own, _UNPAINTED * guessed])
    densities = fit.maximised(both, _among_parts(densities, both, weights))

    priors = _posterior(densities, sample).mean(axis=1)
    levels = brightness(features.levels(sample[: features.n_colours]))
    n_axes = survey.image.ndim - 1
    return TextureModel(
        method="texture",
        n_bands=survey.image.shape[-1],
        densities=densities,
        priors=priors,
        shares=priors,
        level_range=(float(levels.min()), float(levels.max())),
        smoothing=BLURS[0],
        strength=STRENGTH if strength is None else float(strength),
        band_axis="auto" if n_axes == 2 and survey.image.shape[-1] in (1, 3) else -1,
        spacing=survey.spacing,
        n_axes=n_axes,
    )


class _Fit:
    """The M-step, with what it needs to know of the whole image."""

    def __init__(self, features: Features, sample: Field) -> None:
        usual = without_extremes(sample)
        self.features, self.centre = features, usual.mean(axis=1)
        self.scatter = np.cov(usual, bias=True)
        # The ridge keeps the correlation of a blur's colours, so that a faint tint still counts.
        shape = 0.9 * (features.kinds == features.kinds[:, None]) + 0.1 * np.eye(len(usual))
        self.ridge = _RIDGE * self.scatter * shape + 1e-8 * np.eye(len(usual))

    def halves(self, values: Field, weights: Floats) -> Floats:
        """Weights [regions, parts, n] that cut each region across its longest axis."""
        units = values / np.sqrt(np.diag(self.ridge))[:, None]
        parts = np.zeros((len(weights), _N_PARTS, values.shape[1]))
        for region, own in enumerate(weights):
            kept = np.flatnonzero(own)
            axis = np.linalg.eigh(np.cov(units[:, kept], bias=True))[1][:, -1]
            for part, half in enumerate(
                np.array_split(np.argsort(axis @ units[:, kept]), _N_PARTS)
            ):
                parts[region, part, kept[half]] = own[kept[half]]
        return parts + 1e-6 * weights[:, None]  # a region may have a single pixel

    def maximised(self, values: Field, weights: Floats) -> TextureDensities:
        """From pixels [d, n] and their weights [regions, parts, n]."""
        sizes, points = weights.sum(axis=2), values.astype(float)
        shares = sizes / sizes.sum(axis=1, keepdims=True)
        weights = (weights / sizes[..., None]).reshape(sizes.size, -1)
        centres = weights @ points.T
        scatters = np.array(
            [_scatter(points, *each) for each in zip(centres, weights, strict=True)]
        )
        by_region = centres.reshape(*sizes.shape, -1)
        between = (by_region - shares[:, None] @ by_region).reshape(centres.shape)
        pooled = np.tensordot(shares.ravel(), scatters, 1) + between.T * shares.ravel() @ between
        scatters = (1 - _POOLED) * scatters + _POOLED * pooled / len(sizes)
        return TextureDensities(
            self.features,
            shares,
            np.vstack([centres, self.centre]),
            np.concatenate([scatters, self.scatter[None]]) + self.ridge,
        )


def _scatter(points: Floats, centre: Floats, weights: Floats) -> Floats:
    kept = np.flatnonzero(weights > 1e-3 * weights.mean())
    offsets = (points.take(kept, axis=1) - centre[:, None]) * np.sqrt(weights[kept])
    return np.asarray(offsets @ offsets.T)


def _among_parts(densities: TextureDensities, values: Field, weights: Floats) -> Floats:
    """The E-step: `weights` [regions, n], shared out among each region's parts."""
    logs = densities.of_parts(values)[1, :-1].reshape(*densities.weights.shape, -1)
    log_joint = logs.astype(float) + np.log(densities.weights)[..., None]
    shares = bayes_rule(log_joint.swapaxes(1, 2))[0].swapaxes(1, 2)
    return np.asarray((shares + 1e-6) * weights[:, None])


def _posterior(densities: TextureDensities, sample: Field) -> Floats:
    """[regions, n], under priors that EM estimates from the sample. None is quite 0."""
    logs = densities.log_densities(sample).T
    priors = np.ones(logs.shape[1])
    for _ in range(_N_PRIOR_STEPS):
        posterior = bayes_rule(logs + np.log(priors))[0] + 1e-6
        priors = posterior.mean(axis=0)
    return np.asarray(posterior.T / posterior.sum(axis=1))
