"""A tour that is being written, with its files. Unlike a tour, it may have mistakes."""

import io
import re
import zipfile
from pathlib import PurePath, PurePosixPath
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from chanviz.engine.data.uploads import FILE_PARAMETERS, Uploads
from chanviz.engine.lesson import Lessons
from chanviz.engine.saving.versioned import checked
from chanviz.engine.scene import Scene
from chanviz.engine.tours.folder import TourFiles
from chanviz.engine.tours.format import (
    MOST_STEPS,
    NEEDS,
    VERSION,
    Contents,
    Step,
    StepKeys,
    tour_toml,
)
from chanviz.engine.tours.tour import Tour, made_tour


class Draft(BaseModel):
    """Its JSON is what a viewer's browser keeps."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    title: str = "My tour"
    steps: list[StepKeys] = []
    files: dict[str, bytes] = {}

    @classmethod
    def of(cls, tour: Tour) -> Self:
        return cls(title=tour.title, steps=list(tour.contents.step), files=dict(tour.files))

    def tour(
        self, lessons: Lessons, uploads: Uploads | None = None, *, compute: bool = True
    ) -> Tour:
        steps = [_in_force(step.model_dump(exclude_defaults=True)) for step in self.steps]
        given = {"format": "chanviz tour", "version": VERSION, "title": self.title, "step": steps}
        contents = checked(Contents, given, "tour", VERSION)
        return made_tour(contents, lessons, TourFiles(self.files), uploads, compute=compute)

    def measures(self, at: int, lessons: Lessons, uploads: Uploads) -> dict[str, float]:
        """The numbers that a step can ask for."""
        step = self.steps[at]
        files = step.model_dump(include=set(FILE_PARAMETERS))
        view = Step(scene=step.scene, question="?", answer="!", reveal=step.reveal, **files)
        tour = Draft(steps=[view], files=self.files).tour(lessons, compute=False)
        scene = tour.stops[-1].live(uploads).shown.scene if tour.stops[-1].scene else None
        return scene.measures() if scene else {}

    def insert(self, at: int, *steps: StepKeys) -> None:
        if len(self.steps) + len(steps) > MOST_STEPS:
            raise ValueError(f"a tour has at most {MOST_STEPS} steps")
        self.steps[at:at] = steps

    def add_tour(self, tour: Tour) -> None:
        """Its steps, after those that are there."""
        for name, content in tour.files.items():
            if self.files.get(name, content) != content:
                raise ValueError(f"the draft already has another file named {name}")
        self.title = self.title if self.steps else tour.title
        self.insert(len(self.steps), *tour.contents.step)
        self.files |= tour.files

    def edit(self, at: int, **changes: Any) -> None:
        self.steps[at] = self.steps[at].model_copy(update=changes)

    def swap(self, at: int, other: int) -> None:
        self.steps[at], self.steps[other] = self.steps[other], self.steps[at]

    def remove(self, at: int) -> None:
        del self.steps[at]
        if not self.steps:
            self.files = {}

    def keys_of(self, scene: Scene) -> dict[str, Any]:
        """A step's keys for this view. Its uploads become files of the draft."""
        keys = {"scene": scene.link, **dict.fromkeys(FILE_PARAMETERS, "")}
        for parameter, reference in scene.references.items():
            upload = scene.uploads[reference.file]
            name = "" if upload.member else upload.file_name
            if upload.kind != "table" or not name:  # a scan's name may be a patient's
                usual = ".csv" if upload.kind == "table" else ""
                name = parameter + (PurePath(name).suffix or usual)
            keys[parameter] = self.add_file(name, upload.content)
        return keys

    def reveal(self, at: int, scene: Scene) -> None:
        """A step names its files once, for its scene and for the answer's."""
        keys, step = self.keys_of(scene), self.steps[at]
        link, files = keys.pop("scene"), {name: file for name, file in keys.items() if file}
        has_other = any(files.get(name, "") != getattr(step, name) for name in FILE_PARAMETERS)
        if step.scene and scene.data and has_other:
            raise ValueError("the answer's view must use the same files as the step's view")
        self.edit(at, reveal=link, **files)

    def add_file(self, name: str, content: bytes) -> str:
        """Returns its name in the draft: no other file's, and fit for a Markdown link."""
        path = PurePosixPath(re.sub(r"[^\w.-]+", "-", name).lstrip(".")[-100:] or "file")
        name, n = path.name, 1
        while self.files.get(name, content) != content:
            name = f"{path.stem}-{(n := n + 1)}{path.suffix}"
        self.files[name] = content
        return name


def _in_force(keys: dict[str, Any]) -> dict[str, Any]:
    """What was written for a question that has been taken out again is left out."""
    for key, needed in NEEDS.items():
        if needed not in keys:
            keys.pop(key, None)
    return keys


def tour_download(tour: Tour) -> tuple[str, bytes]:
    """A file's name and content: the TOML, or a zip of it and the files that it uses."""
    stem = re.sub(r"\W+", "-", tour.title.lower()).strip("-")[:60] or "tour"
    if not tour.files:
        return f"{stem}.toml", tour_toml(tour.contents)
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, each in {f"{stem}.toml": tour_toml(tour.contents), **tour.files}.items():
            archive.writestr(name, each)
    return f"{stem}.zip", content.getvalue()
