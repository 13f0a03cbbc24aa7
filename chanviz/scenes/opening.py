"""Opening a scene in a script or on the command line."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from chanviz.files.source import read_bytes
from chanviz.scenes import SCENES, load_scene
from chanviz.scenes.codec import strictly_from_settings
from chanviz.scenes.data import Dataset, split_part, uploaded
from chanviz.scenes.params import as_text
from chanviz.scenes.scene import Scene
from chanviz.scenes.scene_file import read_scene
from chanviz.scenes.tour import scene_in
from chanviz.scenes.uploads import FILE_PARAMETERS, kind_of


@dataclass(frozen=True)
class File:
    """A table, an image or a map on disk. `part` is a sheet, page or slice, counted from 1."""

    path: str | os.PathLike[str]
    part: int | None = None


def open_scene(source: str | os.PathLike[str], /, **settings: Any) -> Scene:
    """A lesson's name, a link, or the path of a scene file or bundle, with `settings` on top.

    A setting is a parameter's value, or its text as in a link. `data` may be a `File`.
    """
    lesson, pairs, uploads = _read(source)
    module = load_scene(lesson)
    for name, value in settings.items():
        if isinstance(value, File):
            if name not in FILE_PARAMETERS or name not in module.Params.model_fields:
                raise ValueError(f"the {lesson} lesson takes no file as {name}")
            data = uploaded(read_bytes(value.path), Path(value.path).name, kind_of(module, name))
            uploads[data.name] = data
            whole, linked_part = split_part(dict(pairs).get(name, ""))
            part = value.part or (linked_part if whole == data.name else None)
            value = f"{data.name}-{part}" if part else data.name
        text = as_text(value.tolist() if hasattr(value, "tolist") else value)
        pairs = [*(pair for pair in pairs if pair[0] != name), (name, text)]
    return Scene(lesson, strictly_from_settings(module.Params, pairs), uploads)


def _read(source: str | os.PathLike[str]) -> tuple[str, list[tuple[str, str]], dict[str, Dataset]]:
    if isinstance(source, str) and (link := scene_in(source))[0] in SCENES:
        return *link, {}
    if not os.path.isfile(source):  # noqa: PTH113, as Path raises for a link too long for a name
        raise ValueError(
            f"the scene must be one of {', '.join(SCENES)}, a link to one, or a scene file; "
            f"got {source}"
        )
    saved = read_scene(read_bytes(source))
    return saved.lesson, [(name, as_text(value)) for name, value in saved.params], saved.uploads
