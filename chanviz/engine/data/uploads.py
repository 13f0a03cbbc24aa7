"""One viewer's files, and the data that a scene's parameters take from them."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from chanviz import files
from chanviz.cache import Cache, lazy
from chanviz.engine.data.choice import DataChoice
from chanviz.engine.data.datasets import (
    IMAGES,
    TABLES,
    Dataset,
    Kind,
    MissingUploadError,
    as_kind,
    sample,
)
from chanviz.engine.data.references import Reference
from chanviz.engine.data.volumes import has_parts, page_of, whole_volume
from chanviz.engine.params import P, ParameterError, Parameters
from chanviz.maths.arrays import OUTSIDE, Bools, RegionMap

# The files that go with an image.
MAP_TITLES = {"mask": "mask", "true_map": "true map", "original": "clean original"}
MAP_KINDS: dict[str, Kind] = {"mask": "map", "true_map": "map", "original": "image"}
FILE_PARAMETERS = ("data", *MAP_TITLES)


@dataclass(frozen=True, eq=False)
class Upload(Cache):
    """A file as it was given. Pasted cells have no `file_name`.

    One that came in a bundle has the bundle's `file_name`, and its `member` and `title` there.
    `reading` is how the viewer has settled that a table is read, for any lesson.
    `is_series` if it is a zip of DICOM files that came one by one. One that was joined from the
    files of its `bands` has each one's name and digest.
    """

    content: bytes = field(repr=False)
    kind: Kind
    file_name: str = ""
    member: str = ""
    title: str = ""
    reading: Reference | None = None
    is_series: bool = False
    bands: tuple[tuple[str, str], ...] = ()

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
        if self.member in MAP_TITLES:
            return f"{self.file_name}: {MAP_TITLES[self.member]}"
        return self.file_name or self.title or "Pasted cells"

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
    image = page_of(upload.content, reference.index)
    return Dataset(str(reference), "scan" if image.is_medical else title, "image", image)


def _whole(upload: Upload, page: Dataset) -> Dataset:
    """A file that cannot be taken whole leaves its page, with a note that says why."""
    image = page.content
    try:
        return replace(page, volume=whole_volume(upload.content, image))
    except ValueError as error:
        notes = (*image.notes, f"The file is not taken whole: {error}.")
        return replace(page, content=replace(image, notes=notes))


def data_name(params: Parameters) -> str:
    return getattr(params, "data", "")


def kind_of(choice: DataChoice[P], parameter: str, reference: Reference | None = None) -> Kind:
    if parameter != "data":
        return MAP_KINDS[parameter]
    return "image" if reference and reference.levels else choice.kind


def references_in(choice: DataChoice[P] | None, params: P) -> dict[str, Reference]:
    """The uploads that the scene uses, by the parameter that names each."""
    if choice is None or not choice.is_used(params):
        return {}
    named = {name: Reference.parsed(getattr(params, name, "")) for name in FILE_PARAMETERS}
    return {name: reference for name, reference in named.items() if reference}


def chosen_data(choice: DataChoice[P] | None, params: P, uploads: Uploads) -> Dataset | None:
    """The sample or upload in use. None for data that the lesson generates."""
    if choice is None or not choice.is_used(params):
        return None
    name = data_name(params)
    if (reference := Reference.parsed(name)) is None:
        return as_kind(sample(name), choice.kind) if name in TABLES | IMAGES else None
    if reference.file not in uploads:
        raise MissingUploadError([choice.kind])
    upload = uploads[reference.file]
    try:
        own = upload.read(reference)
    except ValueError as error:
        raise ParameterError("data", f"The file cannot be read: {error}.") from None
    if own.kind == "image" and choice.takes_whole(params) and has_parts(own.content):
        own = upload.derived(_whole, own)
    return as_kind(own, choice.kind)


def data_for(choice: DataChoice[P] | None, params: P, uploads: Uploads) -> Dataset | None:
    """The chosen data with the files that go with it."""
    references = references_in(choice, params)
    absent = [name for name, reference in references.items() if reference.file not in uploads]
    if choice and absent:
        raise MissingUploadError(
            [MAP_TITLES.get(name) or kind_of(choice, name, references[name]) for name in absent]
        )
    data = chosen_data(choice, params, uploads)
    references.pop("data", None)
    for parameter, reference in references.items():
        # The upload keeps the pair, since a sample would keep it after its viewer has gone.
        upload = uploads[reference.file]
        if parameter == "original":
            data = upload.derived(_with_original, reference, data)
            continue
        is_inverted = parameter == "mask" and getattr(params, "invert_mask", False)
        data = upload.derived(_attached, parameter, reference, data, is_inverted)
    return data


def _with_original(upload: Upload, reference: Reference, data: Dataset) -> Dataset:
    """A stack's original follows its page."""
    noisy = data.content
    try:
        clean = upload.read(reference).content
        if reference.part is None and clean.n_pages > 1:
            clean = upload.read(replace(reference, part=noisy.page + 1)).content
    except ValueError as error:
        raise ParameterError("original", f"The clean original cannot be read: {error}.") from None
    if clean.mask.shape != noisy.mask.shape:
        sizes = ["{1:,} × {0:,}".format(*each.mask.shape) for each in (clean, noisy)]
        message = f"The clean original has {sizes[0]} pixels, and the image has {sizes[1]}."
        raise ParameterError("original", message)
    return replace(data, original=clean)


def read_map(upload: Upload, parameter: str, reference: Reference, data: Dataset) -> Any:
    """The mask or the true map that belongs to the image `data`."""
    reader = files.read_mask if parameter == "mask" else files.read_label_map
    try:
        return reader(upload.content, reference.index, like=data.volume or data.content)
    except ValueError as error:
        message = f"The {MAP_TITLES[parameter]} cannot be used: {error}."
        raise ParameterError(parameter, message) from None


def _attached(
    upload: Upload, parameter: str, reference: Reference, data: Dataset, is_inverted: bool
) -> Dataset:
    image = data.volume or data.content
    is_page = data.volume is None and data.content.n_pages > 1
    if parameter == "mask":
        inside: Bools = read_map(upload, parameter, reference, data) != is_inverted
    else:
        true_map: RegionMap = read_map(upload, parameter, reference, data)
        data, inside = replace(data, true_map=true_map), true_map != OUTSIDE
    if not (image.mask & inside).any():
        title = MAP_TITLES[parameter]
        if is_page:  # it may suit the other slices
            raise ValueError(f"The {title} keeps no pixel of this slice. Choose another slice.")
        raise ParameterError(parameter, f"The {title} keeps no pixel of the image.")
    assumed = files.map_notes(
        upload.content, reference.index, like=image, as_mask=parameter == "mask"
    )
    if reference.part and is_page and reference.index != data.content.page:
        assumed += (f"Its part {reference.part} is used, as the link says.",)
    notes = (*image.notes, *(f"{MAP_TITLES[parameter].capitalize()}: {each}" for each in assumed))
    masked: Any = replace(image, mask=image.mask & inside, notes=notes)
    return replace(data, volume=masked) if data.volume else replace(data, content=masked)
