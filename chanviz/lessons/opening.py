"""Opening a scene in a script or on the command line."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import Any

from chanviz.engine.data.datasets import Kind
from chanviz.engine.data.references import DECIMAL_MARKS, MOST_PARTS, SEPARATORS, Reference, file_of
from chanviz.engine.data.uploads import FILE_PARAMETERS, MAP_TITLES, Upload, Uploads, kind_of
from chanviz.engine.lesson import Lesson
from chanviz.engine.links import split_link, strictly_from_settings, to_settings
from chanviz.engine.params import as_text, updated
from chanviz.engine.saving.exports import StyledScene, look_of
from chanviz.engine.saving.look import Look
from chanviz.engine.saving.scene_file import is_bundle, read_scene
from chanviz.engine.scene import Scene
from chanviz.engine.tours.tour import settings_in
from chanviz.files.in_memory import image_bytes, table_bytes
from chanviz.files.source import read_bytes
from chanviz.lessons import LESSONS
from chanviz.maths.arrays import require_whole


@dataclass(frozen=True)
class File:
    """A table, an image or a map for `open_scene`, with the way that it is read.

    Parameters
    ----------
    path : path or bytes
        The file, or its content. A bundle stands for the file that it holds for this parameter.
    part : int, optional
        A sheet, page or slice, counted from 1.
    separator, header, decimal : optional
        As for `read_table`.
    member : str, optional
        The parameter whose file is taken from a bundle, if it is another one.
    levels : bool
        If true, a lesson on tables takes an image's grey levels.

    Examples
    --------
    >>> import chanviz as cv
    >>> file = cv.File(b"mode;n\\nbike;12\\nbus;30\\ncar;8", separator=";")
    >>> cv.open_scene("dirichlet", data=file).data.content["n"].tolist()
    [12.0, 30.0, 8.0]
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

    Parameters
    ----------
    digest : str
        The first hexadecimal digits.
    folder : path
        Where to look. Its subfolders are not searched.

    Returns
    -------
    pathlib.Path

    Examples
    --------
    >>> import chanviz as cv
    >>> from pathlib import Path
    >>> size = Path("scan.bin").write_bytes(b"abc")
    >>> cv.find_file("ba7816bf").name
    'scan.bin'
    """
    for path in sorted(Path(folder).iterdir()):
        if path.is_file() and os.access(path, os.R_OK):
            with path.open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest().startswith(digest):
                    return path
    raise FileNotFoundError(f"no file in {Path(folder).resolve()} has the digest {digest}")


def open_scene(source: str | os.PathLike[str] | Scene, /, **settings: Any) -> Scene:
    """Compute a lesson for given parameters and data. A notebook shows the result as a picture.

    Parameters
    ----------
    source : str, path or Scene
        A lesson's name, a link, a scene file or bundle, or a scene. A file's choices for the
        picture stay with the scene, for `save_picture`.
    **settings
        They go on top of `source`. Each is a parameter's value, or its text as in a link. `data`,
        `mask`, `true_map` and `original` also take a DataFrame, a Series, an array, a `Path` or a
        `File`. The values are copied, so a later change of the array does not reach the scene.

    Returns
    -------
    Scene
        With `numbers()`, `figures()`, `params`, `link`, `notes` and `save_files(folder)`.

    Examples
    --------
    >>> import chanviz as cv
    >>> cv.open_scene("dirichlet", counts=[12, 30, 8])
    <Scene dirichlet?counts=12,30,8>
    """
    return scene_from(source, settings, {})


def scene_from(
    source: str | os.PathLike[str] | Scene, settings: Mapping[str, Any], known: Uploads
) -> Scene:
    """A link may name the `known` uploads."""
    lesson, pairs, own, look = _read(source)
    uploads, has_new_data = {**known, **own}, False
    for name, value in settings.items():
        linked, pairs = dict(pairs).get(name, ""), [pair for pair in pairs if pair[0] != name]
        if name in FILE_PARAMETERS and value is None:
            continue
        if isinstance(value, File) or (name in FILE_PARAMETERS and not isinstance(value, str)):
            upload, value = _own_data(lesson, name, value, Reference.parsed(linked))
            uploads[upload.name] = upload
            has_new_data |= name == "data" and upload.name != file_of(linked)
        pairs.append((name, as_text(value.tolist() if hasattr(value, "tolist") else value)))
    params = strictly_from_settings(lesson.params, pairs)
    if has_new_data and lesson.data and not lesson.data.is_used(params):
        # As on the page, new data leads to a view that uses it. A view that is named stays.
        changes = lesson.data.to_show(params)
        params = updated(params, {name: changes[name] for name in changes.keys() - dict(pairs)})
    return StyledScene(lesson, params, uploads, look)


def _own_data(
    lesson: Lesson[Any], parameter: str, value: Any, linked: Reference | None
) -> tuple[Upload, Reference]:
    if not lesson.data or parameter not in {*FILE_PARAMETERS} & {*lesson.params.model_fields}:
        what = "file" if isinstance(value, File) else "table or array"
        raise ValueError(f"the {lesson.name} lesson takes no {what} as {parameter}")
    if not isinstance(value, File | os.PathLike | bytes):
        upload = _in_memory(value, parameter, kind_of(lesson.data, parameter))
        return upload, Reference(upload.name)
    file = value if isinstance(value, File) else File(value)
    kind = "image" if file.levels else kind_of(lesson.data, parameter, linked)
    upload = _upload(file, parameter, kind)
    return upload, _reference(file, upload, linked)


def _in_memory(value: Any, parameter: str, kind: Kind) -> Upload:
    try:
        content = table_bytes(value) if kind == "table" else image_bytes(value)
    except ValueError as error:
        raise ValueError(f"{parameter} cannot be used: {error}") from None
    return Upload(content, kind, title=f"Your {MAP_TITLES.get(parameter, kind)}")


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
    source: str | os.PathLike[str] | Scene,
) -> tuple[Lesson[Any], list[tuple[str, str]], dict[str, Upload], Look]:
    if isinstance(source, Scene):
        return source.lesson, [*to_settings(source.params).items()], source.uploads, look_of(source)
    if isinstance(source, str) and (link := split_link(source))[0] in LESSONS:
        return LESSONS[link[0]], settings_in(LESSONS[link[0]], link[1]), {}, Look()
    # Path would raise for a link that is too long for a name.
    if not isinstance(source, str | os.PathLike) or not os.path.isfile(source):  # noqa: PTH113
        raise ValueError(
            f"the scene must be one of {', '.join(LESSONS)}, a link to one, or a scene file; "
            f"got {source}"
        )
    saved = read_scene(read_bytes(source), LESSONS, Path(source).name)
    pairs = [(name, as_text(value)) for name, value in saved.params]
    return saved.lesson, pairs, saved.uploads, saved.look
