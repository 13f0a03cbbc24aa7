"""One viewer's files, and the data that a scene's parameters take from them."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from chanviz import files
from chanviz.engine.data.datasets import (
    IMAGES,
    TABLES,
    Dataset,
    Kind,
    MissingUploadError,
    Remembering,
    resolved,
)
from chanviz.engine.data.references import Reference
from chanviz.engine.params import ParameterError
from chanviz.maths.arrays import OUTSIDE, Bools, RegionMap
from chanviz.maths.lazy import lazy

FILE_PARAMETERS = ("data", "mask", "true_map")

_MAP_TITLES = {"mask": "mask", "true_map": "true map"}


@dataclass(frozen=True, eq=False)
class Upload(Remembering):
    """A file as it was given. Pasted cells have no `file_name`.

    One that came in a bundle has the bundle's `file_name`, and its `member` and `title` there.
    """

    content: bytes = field(repr=False)
    kind: Kind
    file_name: str = ""
    member: str = ""
    title: str = ""

    @lazy
    def name(self) -> str:
        # One picture may serve as an image and as a map, and is then two uploads.
        digest = hashlib.sha256(self.content)
        if self.kind == "map":
            digest.update(b"map")
        return f"upload-{digest.hexdigest()[:16]}"

    @property
    def label(self) -> str:
        """What the viewer's own page calls it."""
        if self.member in _MAP_TITLES:
            return f"{self.file_name}: {_MAP_TITLES[self.member]}"
        return self.file_name or "Pasted cells"

    def read(self, reference: Reference | None = None) -> Dataset:
        """The table or the image; by default its usual sheet or slice."""
        return self.derived(_read, reference or Reference(self.name))


Uploads = Mapping[str, Upload]


def _read(upload: Upload, reference: Reference) -> Dataset:
    title = upload.title or upload.label
    if upload.kind == "table":
        table = files.read_table(
            upload.content,
            reference.index,
            separator=reference.separator,
            header=reference.header,
            decimal=reference.decimal,
        )
        return Dataset(str(reference), title, "table", table)
    if reference.table_settings:
        raise ValueError("a separator, a header row and a decimal mark are for tables only")
    image = files.read_image(upload.content, reference.index)
    return Dataset(str(reference), "scan" if image.is_medical else title, "image", image)


def kind_of(scene_module: Any, parameter: str) -> Kind:
    return scene_module.DATA_KIND if parameter == "data" else "map"


def uses_data(scene_module: Any, params: Any) -> bool:
    """A view that does not use the lesson's data asks for no file, and hands none on."""
    if hasattr(scene_module, "uses_data"):
        return scene_module.uses_data(params)
    return hasattr(params, "data")


def references_in(scene_module: Any, params: Any) -> dict[str, Reference]:
    """The uploads that the scene uses, by the parameter that names each."""
    if not uses_data(scene_module, params):
        return {}
    named = {name: Reference.parsed(getattr(params, name, "")) for name in FILE_PARAMETERS}
    return {name: reference for name, reference in named.items() if reference}


def chosen_data(scene_module: Any, params: Any, uploads: Uploads) -> Dataset | None:
    """The sample or upload in use. None for data that the lesson generates."""
    if not uses_data(scene_module, params):
        return None
    own = None
    if (reference := Reference.parsed(params.data)) and reference.file in uploads:
        try:
            own = uploads[reference.file].read(reference)
        except ValueError as error:
            raise ParameterError("data", f"The file cannot be read: {error}.") from None
    elif not reference and params.data not in TABLES | IMAGES:
        return None
    return resolved(params.data, own, scene_module.DATA_KIND)


def data_for(scene_module: Any, params: Any, uploads: Uploads) -> Dataset | None:
    """The chosen data with its mask and true map."""
    references = references_in(scene_module, params)
    missing = [
        _MAP_TITLES.get(parameter) or scene_module.DATA_KIND
        for parameter, reference in references.items()
        if reference.file not in uploads
    ]
    if missing:
        raise MissingUploadError(missing)
    data = chosen_data(scene_module, params, uploads)
    references.pop("data", None)
    for parameter, reference in references.items():
        # The upload remembers the pair, since a sample would keep it after its viewer has gone.
        is_inverted = parameter == "mask" and params.invert_mask
        data = uploads[reference.file].derived(_attached, parameter, reference, data, is_inverted)
    return data


def read_map(upload: Upload, parameter: str, reference: Reference, data: Dataset) -> Any:
    """The mask or the true map that belongs to the image `data`."""
    reader = files.read_mask if parameter == "mask" else files.read_label_map
    try:
        return reader(upload.content, reference.index, like=data.content)
    except ValueError as error:
        message = f"The {_MAP_TITLES[parameter]} cannot be used: {error}."
        raise ParameterError(parameter, message) from None


def _attached(
    upload: Upload, parameter: str, reference: Reference, data: Dataset, is_inverted: bool
) -> Dataset:
    image = data.content
    if parameter == "mask":
        inside: Bools = read_map(upload, parameter, reference, data) != is_inverted
    else:
        true_map: RegionMap = read_map(upload, parameter, reference, data)
        data, inside = replace(data, true_map=true_map), true_map != OUTSIDE
    if not (image.mask & inside).any():
        title = _MAP_TITLES[parameter]
        if image.n_pages > 1:  # it may suit the other slices
            raise ValueError(f"The {title} keeps no pixel of this slice. Choose another slice.")
        raise ParameterError(parameter, f"The {title} keeps no pixel of the image.")
    notes = (*image.notes, *files.map_notes(upload.content, reference.index, like=image))
    return replace(data, content=replace(image, mask=image.mask & inside, notes=notes))
