"""Opening a scene in a script or on the command line."""

import hashlib
import os
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import Any

from chanviz.engine.data.datasets import Kind
from chanviz.engine.data.references import DECIMAL_MARKS, MOST_PARTS, SEPARATORS, Reference
from chanviz.engine.data.uploads import FILE_PARAMETERS, Upload, kind_of
from chanviz.engine.lesson import Lesson
from chanviz.engine.links import split_link, strictly_from_settings
from chanviz.engine.params import as_text
from chanviz.engine.saving.exports import StyledScene
from chanviz.engine.saving.look import Look
from chanviz.engine.saving.scene_file import is_bundle, read_scene
from chanviz.engine.scene import Scene
from chanviz.engine.tours.tour import settings_in
from chanviz.files.source import read_bytes
from chanviz.lessons import LESSONS
from chanviz.maths.arrays import require_whole


@dataclass(frozen=True)
class File:
    """A table, an image or a map: its path, or its content.

    `part` is a sheet, page or slice, counted from 1. `separator`, `header` and `decimal` are those
    of `read_table`. A bundle stands for the file that it holds for this parameter, or else for the
    parameter `member`. With `levels`, a lesson on tables takes an image's grey levels.
    """

    path: str | os.PathLike[str] | bytes
    part: int | None = None
    _: KW_ONLY
    separator: str | None = None
    header: int | None = None
    decimal: str | None = None
    member: str | None = None
    levels: bool = False


def find_file(digest: str, folder: str | os.PathLike[str] = ".") -> Path:
    """The file in `folder` whose SHA-256 digest begins with `digest`.

    A script finds a scan in this way, as the scan's name may be a patient's.
    """
    for path in sorted(Path(folder).iterdir()):
        if path.is_file() and os.access(path, os.R_OK):
            with path.open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest().startswith(digest):
                    return path
    raise FileNotFoundError(f"no file in {Path(folder).resolve()} has the digest {digest}")


def open_scene(source: str | os.PathLike[str], /, **settings: Any) -> Scene:
    """A lesson's name, a link, or the path of a scene file or bundle, with `settings` on top.

    A setting is a parameter's value, or its text as in a link. `data` may be a `File`. A file's
    choices for the picture stay with the scene, for `save_picture`.
    """
    lesson, pairs, uploads, look = _read(source)
    for name, value in settings.items():
        if isinstance(value, File):
            if not lesson.data or name not in {*FILE_PARAMETERS} & {*lesson.params.model_fields}:
                raise ValueError(f"the {lesson.name} lesson takes no file as {name}")
            linked = Reference.parsed(dict(pairs).get(name, ""))
            kind = "image" if value.levels else kind_of(lesson.data, name, linked)
            upload = _upload(value, name, kind)
            uploads[upload.name] = upload
            value = _reference(value, upload, linked)
        text = as_text(value.tolist() if hasattr(value, "tolist") else value)
        pairs = [*(pair for pair in pairs if pair[0] != name), (name, text)]
    return StyledScene(lesson, strictly_from_settings(lesson.params, pairs), uploads, look)


def _upload(file: File, parameter: str, kind: Kind) -> Upload:
    content = read_bytes(file.path)
    file_name = "" if isinstance(file.path, bytes) else Path(file.path).name
    if not is_bundle(content):
        return Upload(content, kind, file_name)
    saved, member = read_scene(content, LESSONS, file_name), file.member or parameter
    reference = Reference.parsed(getattr(saved.params, member, "") or "")
    if not reference or reference.file not in saved.uploads:
        raise ValueError(f"the bundle holds no file as {member}")
    return saved.uploads[reference.file]


def _reference(file: File, upload: Upload, linked: Reference | None) -> Reference:
    """What the link says of the same file holds, unless `file` says otherwise."""
    if file.part is not None:
        require_whole("part", file.part, 1, MOST_PARTS)
    if file.header is not None:
        require_whole("header", file.header, 0, MOST_PARTS)
    given: dict[str, Any] = {
        "part": file.part,
        "levels": file.levels or None,
        "separator": _word("separator", file.separator, SEPARATORS),
        "header": file.header,
        "decimal": _word("decimal", file.decimal, DECIMAL_MARKS),
    }
    base = linked if linked and linked.file == upload.name else Reference(upload.name)
    return replace(base, **{name: value for name, value in given.items() if value is not None})


def _word(name: str, value: str | None, marks: dict[str, str]) -> str | None:
    words = {mark: word for word, mark in marks.items()}
    if value is None or value in marks:
        return value
    if value not in words:
        raise ValueError(f"{name} must be one of {', '.join(marks)}; got {value!r}")
    return words[value]


def _read(
    source: str | os.PathLike[str],
) -> tuple[Lesson[Any], list[tuple[str, str]], dict[str, Upload], Look]:
    if isinstance(source, str) and (link := split_link(source))[0] in LESSONS:
        return LESSONS[link[0]], settings_in(LESSONS[link[0]], link[1]), {}, Look()
    if not os.path.isfile(source):  # noqa: PTH113, as Path raises for a link too long for a name
        raise ValueError(
            f"the scene must be one of {', '.join(LESSONS)}, a link to one, or a scene file; "
            f"got {source}"
        )
    saved = read_scene(read_bytes(source), LESSONS, Path(source).name)
    pairs = [(name, as_text(value)) for name, value in saved.params]
    return saved.lesson, pairs, saved.uploads, saved.look
