"""Making a bundle: a scene file with just the data that the scene uses."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from chanviz.engine.data.datasets import Dataset, Kind, sample
from chanviz.engine.data.references import Reference
from chanviz.engine.data.uploads import chosen_data, data_name, read_map
from chanviz.engine.params import Parameters, updated
from chanviz.engine.saving.exports import look_of
from chanviz.engine.saving.look import Look
from chanviz.engine.saving.scene_file import SCENE_MEMBER, Saved, scene_json
from chanviz.engine.scene import Scene
from chanviz.figures.text import shortened
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.files.images.volumes.assembly import distinct_names
from chanviz.files.images.volumes.packed import packed
from chanviz.files.images.volumes.volume import Volume
from chanviz.files.source import MEGABYTE, MOST_MEGABYTES
from chanviz.maths.reprs import counted


@dataclass(frozen=True)
class Member:
    """A file of a bundle. Its `title` stands in for the file's name, which may be a person's."""

    kind: Kind
    title: str
    description: str
    content: Callable[[], bytes]


def members_of(scene: Scene) -> dict[str, Member]:
    """By the parameter that names each. Nothing is encoded until its content is asked for."""
    references, members, own = dict(scene.references), {}, None
    if reference := references.pop("data", None):
        own = scene.uploads[reference.file].read(reference)
        if scene.data and scene.data.volume:
            own = chosen_data(scene.lesson.data, scene.params, scene.uploads) or own
        members["data"] = _table(scene) if own.kind == "table" else _image(own)
    if references.pop("original", None) and scene.data:
        members["original"] = _image(replace(scene.data, content=scene.data.original))
    for parameter, reference in references.items():
        image = own or sample(data_name(scene.params))
        labels = read_map(scene.uploads[reference.file], parameter, reference, image)
        members[parameter] = _map(labels, image.volume, is_mask=parameter == "mask")
    return members


def bundle(scene: Scene, look: Look | None = None) -> bytes:
    members, file = members_of(scene), io.BytesIO()
    contents = {parameter: member.content() for parameter, member in members.items()}
    listed = {name: {"title": each.title, "kind": each.kind} for name, each in members.items()}
    saved = Saved(scene.lesson, _bundled_params(scene))
    contents[SCENE_MEMBER] = scene_json(saved, look or look_of(scene), listed)
    if sum(map(len, contents.values())) > MOST_MEGABYTES * MEGABYTE:
        raise ValueError(f"the bundle would be larger than the limit of {MOST_MEGABYTES} MB")
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return file.getvalue()


def _bundled_params(scene: Scene) -> Parameters:
    """Each file of a bundle has one part, and a table has only the columns in use."""
    changes: dict[str, Any] = {
        name: str(Reference(each.file, levels=each.levels))
        for name, each in scene.references.items()
    }
    if "data" in changes and scene.data and scene.lesson.data:
        changes |= scene.stage.chosen
        if scene.data.kind == "image" and not scene.data.volume:
            changes |= scene.lesson.data.for_page_alone(scene.params, scene.data.content.page)
    return updated(scene.params, changes)


def _table(scene: Scene) -> Member:
    table = scene.table_in_use()
    table.attrs = {}
    names = ", ".join(f"'{shortened(name, 40)}'" for name in table.columns)
    size = f"{counted(len(table), 'row')} of {counted(len(table.columns), 'column')}"
    return Member("table", "table", f"{size}: {names}", lambda: table.to_parquet(index=False))


def _image(data: Dataset) -> Member:
    from chanviz.files import image_file

    image, title = data.content, "scan" if data.title == "scan" else "image"
    if data.volume:
        return _volume(data.volume, title)
    height, width = image.mask.shape
    which = f"part {image.page + 1} of {image.n_pages}" if image.n_pages > 1 else "the image"
    description = f"The visible pixels of {which}, {width:,} × {height:,}"
    return Member("image", title, description, lambda: image_file(image))


def _volume(volume: Volume, title: str) -> Member:
    """The bands' names are text of the header, so they stay behind."""
    n_slices, height, width, n_bands = volume.voxels.shape
    if not volume.is_colour:
        volume = replace(volume, bands=distinct_names([""], range(n_bands)))
    parts = f"{counted(n_slices, 'slice')} and {counted(n_bands, 'band')}"
    description = f"The visible pixels of {parts}, {width:,} × {height:,}, and their places"
    if volume.is_medical and n_slices > 1:
        description += ". A whole scan of a head can show a face"
    return Member("image", title, description, lambda: packed(volume))


def _map(labels: Any, volume: Volume | None, is_mask: bool) -> Member:
    from chanviz.files import region_map_png, region_map_tiff

    colours = ["black", "white"] if is_mask else CLASS_COLOURS
    description = f"The {'mask' if is_mask else 'true map'} of the picture that is shown"
    if volume:
        description = description.replace("picture that is shown", "whole image")
        return Member("map", "map", description, lambda: region_map_tiff(labels, volume, colours))
    return Member(
        "map", "map", description, lambda: region_map_png(labels.astype("uint8"), colours)
    )
