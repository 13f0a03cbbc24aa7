"""Scenes on disk: a versioned JSON file, or a zip bundle that also holds the uploads."""

import io
import json
import zipfile
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from chanviz.figures.text import shortened
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.files.source import MOST_MEGABYTES, unpack_zip
from chanviz.scenes import SCENES, load_scene
from chanviz.scenes.data import Dataset, Kind, split_part, uploaded
from chanviz.scenes.params import P, updated, validated
from chanviz.scenes.scene import Scene
from chanviz.scenes.uploads import FILE_PARAMETERS, as_mask, uploads_in_use

VERSION = 1
MOST_TEXT_BYTES = 2**20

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


def checked(model: type[P], contents: Any, kind: str, newest: int) -> P:
    """The version is read before anything else, which a newer one may have changed."""
    if not isinstance(contents, dict) or contents.get("format") != f"chanviz {kind}":
        raise ValueError(f'the file is not a chanviz {kind}: its format must be "chanviz {kind}"')
    version = contents.get("version")
    if type(version) is not int or version < 1:
        raise ValueError(f"the {kind}'s version must be a whole number from 1")
    if version > newest:
        raise ValueError(
            f"the {kind} was saved by a newer chanviz, in version {version} of the format. This "
            f"one reads up to version {newest}; upgrade chanviz to open it"
        )
    try:
        return model.model_validate(contents)
    except ValidationError as failure:
        error = failure.errors()[0]
    place = " ".join(str(at + 1 if isinstance(at, int) else at) for at in error["loc"])
    raise ValueError(f"{shortened(place, 60)}: {error['msg'].removeprefix('Value error, ')}")


def require_lesson(name: str) -> None:
    if name not in SCENES:
        raise ValueError(
            f"the lesson must be one of {', '.join(SCENES)}; got {shortened(name, 60)}"
        )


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
