"""From the names in a scene's parameters to one viewer's uploads."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from chanviz import files
from chanviz.maths.arrays import OUTSIDE, Bools
from chanviz.scenes.data import (
    Dataset,
    Kind,
    MissingUploadError,
    is_upload,
    resolved,
    split_part,
    uploaded,
)
from chanviz.scenes.params import ParameterError

Uploads = Mapping[str, Dataset]

FILE_PARAMETERS = ("data", "mask", "true_map")


def kind_of(scene_module: Any, parameter: str) -> Kind:
    return scene_module.DATA_KIND if parameter == "data" else "map"


def uploads_in_use(params: Any, uploads: Uploads) -> dict[str, Dataset]:
    """The upload that each of the parameters names, at the sheet or slice that it names."""
    found = {}
    for parameter in FILE_PARAMETERS:
        if is_upload(name := getattr(params, parameter, "")):
            whole, part = split_part(name)
            if whole not in uploads:
                raise MissingUploadError
            try:
                found[parameter] = uploads[whole].derived(_part, part) if part else uploads[whole]
            except ValueError as error:
                message = f"{parameter} names a part of its file that cannot be read: {error}."
                raise ParameterError(parameter, message) from None
    return found


def data_for(params: Any, uploads: Uploads) -> Dataset | None:
    """`compute`'s second argument: None for a sample as it is shipped."""
    used = uploads_in_use(params, uploads)
    data = used.pop("data", None)
    for parameter, labels in used.items():
        # The upload remembers the pair, since a sample would keep it after its viewer has gone.
        data = labels.derived(attached, parameter, resolved(params.data, data, "image"))
    return data


def _part(whole: Dataset, part: int) -> Dataset:
    return uploaded(whole.file, whole.file_name, whole.kind, part)


def as_mask(labels: Dataset) -> Bools:
    part = split_part(labels.name)[1]
    return files.read_mask(labels.file, part - 1 if part else None)


def attached(labels: Dataset, parameter: str, data: Dataset) -> Dataset:
    """The image `data` with `labels` as its "mask" or its "true_map"."""
    image, region_map = data.content, labels.content
    if labels.kind != "map":
        raise MissingUploadError
    if region_map.shape != image.mask.shape:
        sizes = [f"{width} × {height}" for height, width in (image.mask.shape, region_map.shape)]
        message = "{} must have the image's size, {} pixels; got {}.".format(parameter, *sizes)
        raise ParameterError(parameter, message)
    if parameter == "true_map":
        data, kept = replace(data, true_map=region_map), region_map != OUTSIDE
    else:
        kept = labels.derived(as_mask)
    if not (image.mask & kept).any():
        raise ParameterError(parameter, f"{parameter} must keep some pixels; it keeps none.")
    return replace(data, content=replace(image, mask=image.mask & kept))
