"""Scenes on disk: a versioned JSON file, or a zip bundle that also holds the uploads."""

import io
import json
import zipfile
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import BaseModel, ConfigDict

from chanviz.engine.data.datasets import Kind
from chanviz.engine.data.references import Reference
from chanviz.engine.data.uploads import FILE_PARAMETERS, Upload
from chanviz.engine.lesson import Lesson, Lessons
from chanviz.engine.params import Parameters, updated, validated
from chanviz.engine.saving.exports import look_of
from chanviz.engine.saving.look import Look
from chanviz.engine.saving.versioned import MOST_TEXT_BYTES, checked, lesson_named
from chanviz.engine.scene import Scene
from chanviz.figures.text import shortened
from chanviz.files.source import MOST_MEGABYTES, unpack_zip

VERSION = 2  # which added the picture's choices
SCENE_MEMBER = "scene.json"

_FORMAT = "chanviz scene"


class _File(BaseModel):
    title: str
    kind: Kind


class _Contents(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: str
    version: int
    lesson: str
    parameters: dict[str, Any]
    picture: dict[str, Any] = {}
    files: dict[str, _File] = {}


@dataclass(frozen=True)
class Saved:
    """A scene as it was read, not yet computed: its uploads may be absent."""

    lesson: Lesson[Any]
    params: Parameters
    uploads: dict[str, Upload] = field(default_factory=dict)
    look: Look = field(default_factory=Look)


def scene_json(
    scene: Scene | Saved, look: Look | None = None, files: dict[str, Any] | None = None
) -> bytes:
    """Every value is written, so that a later change of a default does not reach the file."""
    look = look or (scene.look if isinstance(scene, Saved) else look_of(scene))
    contents = {"format": _FORMAT, "version": VERSION, "lesson": scene.lesson.name}
    contents |= {"parameters": dict(scene.params), "picture": dict(look)}
    contents |= {"files": files} if files else {}
    return json.dumps(contents, indent=2, ensure_ascii=False).encode() + b"\n"


def is_bundle(content: bytes) -> bool:
    """A workbook is a zip archive too."""
    try:
        return SCENE_MEMBER in zipfile.ZipFile(io.BytesIO(content)).namelist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return False


def read_scene(content: bytes, lessons: Lessons, file_name: str = "") -> Saved:
    """A scene file or a bundle. One bad value refuses it, since half a scene is another scene."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return _parsed(content, lessons)[0]
    members = unpack_zip(content, MOST_MEGABYTES)

    def member(name: str) -> bytes:
        if name not in members:
            raise ValueError(f"the file is not a whole bundle: it has no {name}")
        return members[name]

    saved, files = _parsed(member(SCENE_MEMBER), lessons)
    names = {}
    for parameter, file in files.items():
        if parameter not in FILE_PARAMETERS or not hasattr(saved.params, parameter):
            raise ValueError(f"the lesson takes no file as {shortened(parameter, 40)}")
        title = shortened(file.title, 200)
        upload = Upload(member(parameter), file.kind, file_name, member=parameter, title=title)
        saved.uploads[upload.name] = upload
        # An image is stored as the page that was shown; a workbook may have all its sheets.
        named = Reference.parsed(getattr(saved.params, parameter))
        kept = named or Reference(upload.name)
        if file.kind != "table":
            kept = Reference(upload.name, levels=kept.levels)
        names[parameter] = str(replace(kept, file=upload.name))
    return replace(saved, params=updated(saved.params, names))


def _parsed(text: bytes, lessons: Lessons) -> tuple[Saved, dict[str, _File]]:
    if len(text) > MOST_TEXT_BYTES:
        raise ValueError("the file is not a chanviz scene: it is larger than 1 MB")
    try:
        given = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the file is not a chanviz scene: it is not JSON ({error})") from None
    contents = checked(_Contents, given, "scene", VERSION)
    lesson = lesson_named(contents.lesson, lessons)
    params, look = validated(lesson.params, contents.parameters), validated(Look, contents.picture)
    if contents.version == 1:
        params = updated(params, lesson.version_1(params))
    return Saved(lesson, params, look=look), contents.files
