"""Scenes on disk: a versioned JSON file, or a zip bundle that also holds the uploads."""

import io
import json
import zipfile
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ConfigDict

from chanviz.figures.text import shortened
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.files.source import MOST_MEGABYTES, unpack_zip
from chanviz.scenes import load_scene
from chanviz.scenes.data import Dataset, Kind, split_part, uploaded
from chanviz.scenes.params import updated, validated
from chanviz.scenes.scene import Scene
from chanviz.scenes.uploads import FILE_PARAMETERS, as_mask, uploads_in_use
from chanviz.scenes.versioned import MOST_TEXT_BYTES, checked, require_lesson

VERSION = 1

_FORMAT = "chanviz scene"
_SCENE_MEMBER = "scene.json"


class _File(BaseModel):
    title: str
    kind: Kind


class _Contents(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: str
    version: int
    lesson: str
    parameters: dict[str, Any]
    files: dict[str, _File] = {}


@dataclass(frozen=True)
class Saved:
    """A scene as it was read, not yet computed: its uploads may be absent."""

    lesson: str
    params: Any
    uploads: dict[str, Dataset] = field(default_factory=dict)


def scene_json(scene: Scene | Saved, files: dict[str, Any] | None = None) -> bytes:
    """Every parameter is written, so that a later change of a default does not reach the file."""
    contents = {"format": _FORMAT, "version": VERSION, "lesson": scene.lesson}
    contents |= {"parameters": dict(scene.params)} | ({"files": files} if files else {})
    return json.dumps(contents, indent=2, ensure_ascii=False).encode() + b"\n"


def bundle(scene: Scene) -> bytes:
    """A table goes in as it was uploaded. Of an image only the shown page's pixels go in."""
    used, file = uploads_in_use(scene.params, scene.uploads), io.BytesIO()
    members = {parameter: _without_details(parameter, data) for parameter, data in used.items()}
    files = {name: {"title": data.title, "kind": data.kind} for name, data in used.items()}
    members[_SCENE_MEMBER] = scene_json(scene, files)
    if sum(map(len, members.values())) > MOST_MEGABYTES * 2**20:
        raise ValueError(f"the bundle would be larger than the limit of {MOST_MEGABYTES} MB")
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def _without_details(parameter: str, data: Dataset) -> bytes:
    from chanviz.files import image_file, region_map_png

    if parameter == "mask":
        return region_map_png(data.derived(as_mask).astype("uint8"), ["black", "white"])
    if data.kind == "map":
        return region_map_png(data.content, CLASS_COLOURS)
    return image_file(data.content) if data.kind == "image" else data.file


def read_scene(content: bytes) -> Saved:
    """A scene file or a bundle. One bad value refuses it, since half a scene is another scene."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return _parsed(content)[0]
    members = unpack_zip(content, MOST_MEGABYTES)

    def member(name: str) -> bytes:
        if name not in members:
            raise ValueError(f"the file is not a whole bundle: it has no {name}")
        return members[name]

    saved, files = _parsed(member(_SCENE_MEMBER))
    names = {}
    for parameter, file in files.items():
        if parameter not in FILE_PARAMETERS or not hasattr(saved.params, parameter):
            raise ValueError(f"the lesson takes no file as {shortened(parameter, 40)}")
        data = uploaded(member(parameter), shortened(file.title, 200), file.kind)
        part = split_part(getattr(saved.params, parameter))[1] if file.kind == "table" else None
        saved.uploads[data.name] = data
        names[parameter] = f"{data.name}-{part}" if part else data.name
    return Saved(saved.lesson, updated(saved.params, names), saved.uploads)


def _parsed(text: bytes) -> tuple[Saved, dict[str, _File]]:
    if len(text) > MOST_TEXT_BYTES:
        raise ValueError("the file is not a chanviz scene: it is larger than 1 MB")
    try:
        given = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the file is not a chanviz scene: it is not JSON ({error})") from None
    contents = checked(_Contents, given, "scene", VERSION)
    require_lesson(contents.lesson)
    params = validated(load_scene(contents.lesson).Params, contents.parameters)
    return Saved(contents.lesson, params), contents.files
