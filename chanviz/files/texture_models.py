"""A texture model as a file. It is JSON, so opening one runs no code."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from chanviz.files.source import Source, read_bytes
from chanviz.maths.arrays import Floats
from chanviz.maths.densities import is_positive_definite
from chanviz.maths.image_sample import MOST_BANDS
from chanviz.maths.segmentation.level_rules import MOST_REGIONS
from chanviz.maths.segmentation.model import RegionModel
from chanviz.maths.segmentation.potts import MOST_STRENGTH
from chanviz.maths.segmentation.texture.densities import TextureDensities
from chanviz.maths.segmentation.texture.features import BLURS, MOST_COLOURS, Features
from chanviz.maths.segmentation.texture.model import TextureModel

FORMAT = "chanviz texture model"
VERSION = 1  # a change to the features, or to how densities are made of the numbers, needs another

_Positive = Annotated[float, Field(gt=0)]


class _Saved(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    format: str
    version: int
    names: list[Annotated[str, Field(max_length=200)]] = Field(max_length=MOST_REGIONS)
    n_axes: Literal[2, 3]
    band_axis: Literal["auto"] | Annotated[int, Field(ge=-4, le=3)] | None
    spacing: tuple[_Positive, ...] | None
    strength: float = Field(ge=0, le=MOST_STRENGTH)
    level_range: tuple[float, float]
    priors: list[_Positive] = Field(min_length=2, max_length=MOST_REGIONS)
    band_centres: list[float] = Field(min_length=1, max_length=MOST_BANDS)
    projection: list[list[float]]
    mix: list[float] = Field(min_length=1, max_length=MOST_COLOURS)
    weights: list[Annotated[list[_Positive], Field(min_length=1, max_length=8)]] = Field(
        min_length=2
    )
    centres: list[list[float]]
    scatters: list[list[list[float]]]

    def array(self, name: str, *shape: int) -> Floats:
        found = np.array(getattr(self, name), dtype=object)
        if found.shape != shape:
            raise ValueError(f"the model is damaged: {name} must have the shape {shape}")
        return found.astype(float)


def model_bytes(model: RegionModel, names: Sequence[str] = ()) -> bytes:
    """Write what strokes taught as a file, for `read_model` or ``chanviz segment --model``.

    Parameters
    ----------
    model : TextureModel
        From `fit_regions` with strokes, or the `model` of what `segment` gave.
    names : sequence of str, optional
        One for each region.

    Returns
    -------
    bytes
        Versioned JSON. It holds means and covariances, and no picture.

    Examples
    --------
    >>> import chanviz as cv
    >>> from chanviz.files import model_bytes
    >>> model = cv.fit_regions([[10, 12, 90, 95]], 2, strokes=[[0, 255, 255, 1]])
    >>> model_bytes(model)[:33]
    b'{"format":"chanviz texture model"'
    """
    if not isinstance(model, TextureModel):
        raise ValueError(f"only the method 'texture' has a model to save; got {model.method!r}")
    densities, features = model.densities, model.densities.features
    saved = _Saved(
        format=FORMAT,
        version=VERSION,
        names=list(names or model.names)[: model.n_regions],
        n_axes=3 if model.n_axes == 3 else 2,
        band_axis=model.band_axis,
        spacing=model.spacing,
        strength=model.strength,
        level_range=model.level_range,
        priors=model.priors.tolist(),
        band_centres=features.centre.tolist(),
        projection=features.projection.tolist(),
        mix=features.mix.tolist(),
        weights=densities.weights.tolist(),
        centres=densities.centres.tolist(),
        scatters=densities.scatters.tolist(),
    )
    return saved.model_dump_json().encode()


def read_model(source: Source) -> TextureModel:
    """Read a model that `model_bytes`, the page or ``chanviz segment`` saved.

    Parameters
    ----------
    source : path, bytes or binary file

    Returns
    -------
    TextureModel
        Its `apply` gives the regions of an image.

    Examples
    --------
    >>> import chanviz as cv
    >>> from chanviz.files import model_bytes, read_model
    >>> model = cv.fit_regions([[10, 12, 90, 95]], 2, strokes=[[0, 255, 255, 1]])
    >>> read_model(model_bytes(model, ["ink", "paper"])).names
    ('ink', 'paper')
    """
    saved = _checked(read_bytes(source))
    n_regions, n_bands, n_colours = len(saved.priors), len(saved.band_centres), len(saved.mix)
    features = Features(
        saved.array("band_centres", n_bands),
        saved.array("projection", n_colours, n_bands),
        saved.array("mix", n_colours),
    )
    weights = saved.array("weights", n_regions, len(saved.weights[0]))
    n_parts, d = weights.size + 1, len(features.kinds)
    centres, scatters = saved.array("centres", n_parts, d), saved.array("scatters", n_parts, d, d)
    if not all(map(is_positive_definite, scatters)):
        raise ValueError("the model is damaged: scatters must be symmetric and positive definite")
    if saved.spacing is not None:
        saved.array("spacing", saved.n_axes)
    priors = saved.array("priors", n_regions)
    return TextureModel(
        method="texture",
        n_bands=n_bands,
        densities=TextureDensities(features, weights, centres, scatters),
        priors=priors,
        shares=priors,
        level_range=saved.level_range,
        smoothing=BLURS[0],
        strength=saved.strength,
        band_axis=saved.band_axis,
        spacing=saved.spacing,
        n_axes=saved.n_axes,
        names=tuple(saved.names),
    )


def _checked(content: bytes) -> _Saved:
    """The version is read before anything else, which a newer one may have changed."""
    try:
        contents: Any = json.loads(content)
    except (ValueError, RecursionError):
        raise ValueError(f"the file is not a {FORMAT}, or is cut short: it is not JSON") from None
    if not isinstance(contents, dict) or contents.get("format") != FORMAT:
        raise ValueError(f'the file is not a {FORMAT}: its format must be "{FORMAT}"')
    if type(version := contents.get("version")) is not int or version < 1:
        raise ValueError("the model's version must be a whole number from 1")
    if version > VERSION:
        raise ValueError(
            f"the model was saved by a newer chanviz, in version {version} of the format. This "
            f"one reads up to version {VERSION}; upgrade chanviz to open it"
        )
    try:
        return _Saved.model_validate(contents)
    except ValidationError as failure:
        error = failure.errors()[0]
        raise ValueError(f"the model is damaged: {error['loc'][0]!s:.40}: {error['msg']}") from None
