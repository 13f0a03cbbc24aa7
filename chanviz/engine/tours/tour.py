"""A tour that is ready to be given: its stops, each with its scene, its text and its question."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from html import unescape
from pathlib import PureWindowsPath
from typing import Any

from chanviz.cache import cached
from chanviz.engine.data.datasets import MissingUploadError
from chanviz.engine.data.references import Reference
from chanviz.engine.data.uploads import FILE_PARAMETERS, Upload, Uploads, kind_of, references_in
from chanviz.engine.lesson import Lesson, Lessons
from chanviz.engine.links import PAGE_OPTIONS, split_link, strictly_from_settings, to_settings
from chanviz.engine.live import Conceal, LiveLesson
from chanviz.engine.params import updated
from chanviz.engine.recording.tracks import tracks_for
from chanviz.engine.saving.scene_file import Saved
from chanviz.engine.saving.versioned import lesson_named
from chanviz.engine.scene import Scene
from chanviz.engine.tours.folder import Folder, TourFiles
from chanviz.engine.tours.format import Contents, Step, parse_tour
from chanviz.engine.tours.markup import to_html
from chanviz.engine.tours.questions import Number, Question, asked_number, options
from chanviz.paths import ASSETS


@dataclass(frozen=True, kw_only=True)
class Stop:
    """One screen of a tour. A step with a question has two: the question, then its answer.

    `title` is plain text; `html` and `notes` are safe HTML. A stop with only text has no `scene`.
    `move` names the controls of a published page, and None stands for the first slider.
    """

    step: int
    title: str
    scene: Saved | None
    html: str
    notes: str
    move: tuple[str, ...] | None
    question: Question | None = None
    conceal: Conceal = "nothing"
    is_answer: bool = False

    @property
    def label(self) -> str:
        """For a list of steps: its title, or else the start of its text."""
        text = self.html or (self.question.html if self.question else "")
        words = unescape(re.sub("<[^>]*>", "", text))
        return self.title or textwrap.shorten(words, 60, placeholder="…") or "A picture"

    def live(self, uploads: Uploads | None = None) -> LiveLesson[Any]:
        """Its scene, concealed as it should be. One that has no picture raises a ValueError."""
        assert self.scene
        live = LiveLesson(self.scene.lesson, {**(uploads or {}), **self.scene.uploads})
        live.show(self.scene.params, self.conceal)
        if live.shown.error:
            raise live.shown.error
        return live


@dataclass(frozen=True, eq=False)
class Tour:
    """`contents` is what its file says, and `files` has those beside it that it uses, by name."""

    contents: Contents
    files: Mapping[str, bytes]
    stops: tuple[Stop, ...]

    @property
    def title(self) -> str:
        return self.contents.title

    @property
    def steps(self) -> dict[int, Stop]:
        """Each step's first stop, by its place among the stops, counted from 1."""
        return {at: stop for at, stop in enumerate(self.stops, start=1) if not stop.is_answer}


def read_tour(
    content: bytes, lessons: Lessons, uploads: Uploads | None = None, folder: Folder | None = None
) -> Tour:
    """Computes every stop, since some values prove bad only then, such as a column's name.

    `folder` holds the files that the tour names. A stop whose link alone names an upload that is
    not among `uploads` cannot be computed, and is accepted. The error has a line for each bad step.
    """
    return made_tour(parse_tour(content), lessons, TourFiles(folder or {}), uploads)


def made_tour(
    contents: Contents,
    lessons: Lessons,
    files: TourFiles,
    uploads: Uploads | None = None,
    *,
    compute: bool = True,
) -> Tour:
    reader = _StepReader(lessons, uploads or {}, files)
    stops: list[Stop] = []
    mistakes = []
    for number, step in enumerate(contents.step, start=1):
        try:
            stops += (own := reader.stops(number, step))
            if compute:
                reader.check(step, own)
        except ValueError as error:
            mistakes.append(f"step {number} {error}")
    if mistakes:
        raise ValueError("\n".join(mistakes))
    return Tour(contents, files.used, tuple(stops))


def joined(tours: Sequence[Tour], title: str | None = None) -> Tour:
    """One after another, with their steps counted on."""
    steps: list[Step] = []
    stops: list[Stop] = []
    for tour in tours:
        stops += [replace(stop, step=len(steps) + stop.step) for stop in tour.stops]
        steps += tour.contents.step
    title = title or " · ".join(tour.title for tour in tours)
    files = {name: content for tour in tours for name, content in tour.files.items()}
    return Tour(Contents.model_construct(title=title, step=steps), files, tuple(stops))


@contextmanager
def naming(key: str) -> Iterator[None]:
    """A ValueError in the block begins with `key`."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{key}: {error}") from None


class _StepReader:
    def __init__(self, lessons: Lessons, uploads: Uploads, files: TourFiles) -> None:
        self.lessons, self.uploads, self.files = lessons, uploads, files
        self._own: dict[str, Upload] = {}  # steps share a file, so that it is decoded once

    def stops(self, number: int, step: Step) -> list[Stop]:
        scene = self._scene(step, "scene")
        first = Stop(
            step=number,
            title=step.title,
            scene=scene,
            html=self._html("text", step.text),
            notes=self._html("notes", step.notes),
            move=None if step.move is None else tuple(step.move),
        )
        if not step.question:
            return [first]
        revealed = self._scene(step, "reveal") or scene
        answer = replace(first, scene=revealed, html=self._html("answer", step.answer))
        if scene and revealed and revealed.lesson is not scene.lesson:
            answer = replace(answer, move=None)
        return [
            replace(first, question=self._question(step, revealed), conceal=step.conceal),
            replace(answer, is_answer=True),
        ]

    def check(self, step: Step, stops: Sequence[Stop]) -> None:
        for stop, key in zip(stops, ("scene", "reveal"), strict=False):
            if not getattr(step, key):
                continue
            with naming(key):
                try:
                    live = stop.live(self.uploads)
                except MissingUploadError:
                    continue
                if stop.move:
                    tracks_for(live, stop.move)
        with naming("number"):
            _ = stops[0].question and stops[0].question.number

    def _html(self, key: str, text: str, inline: bool = False) -> str:
        with naming(key):
            return to_html(text, self.files.image_url, inline=inline)

    def _question(self, step: Step, scene: Saved | None) -> Question:
        def work_out() -> Number:
            assert scene
            computed = Scene(scene.lesson, scene.params, {**self.uploads, **scene.uploads})
            return asked_number(
                computed.measures(), step.number, step.tolerance or 0, in_percent=step.percent
            )

        choices = [self._html("choices", each, inline=True) for each in step.choices]
        feedback = [self._html("feedback", each, inline=True) for each in step.feedback]
        return Question(
            self._html("question", step.question),
            options(choices, step.correct or 0, feedback),
            work_out if step.number else None,
        )

    def _scene(self, step: Step, key: str) -> Saved | None:
        """Only the lesson's name and the settings are read from a link; nothing is fetched."""
        if not (link := getattr(step, key)):
            return None
        with naming(key):
            name, pairs = split_link(link.strip())
            lesson = lesson_named(name, self.lessons)
            settings = settings_in(lesson, pairs)
        named = {each: getattr(step, each) for each in FILE_PARAMETERS if getattr(step, each)}
        uploads = {}
        for parameter, file_name in named.items():
            if lesson.data and parameter in lesson.params.model_fields:
                with naming(parameter):
                    content = self.files.read(file_name)
                # The link may say how the file is read, also if the file has been edited since.
                linked = Reference.parsed(dict(settings).get(parameter, ""))
                kind = kind_of(lesson.data, parameter, linked)
                upload = Upload(content, kind, PureWindowsPath(file_name).name)
                uploads[upload.name] = self._own.setdefault(upload.name, upload)
                reference = replace(linked or Reference(upload.name), file=upload.name)
                settings = list((dict(settings) | {parameter: str(reference)}).items())
        with naming(key):
            params = strictly_from_settings(lesson.params, settings)
            if uploads and lesson.data and not lesson.data.is_used(params):
                params = updated(params, {**lesson.data.to_show(params), **dict(settings)})
            unused = [each for each in named if each not in references_in(lesson.data, params)]
            if unused and (key == "scene" or not step.scene):
                raise ValueError(f'it takes no file as "{unused[0]}"')
        return Saved(lesson, params, uploads)


def settings_in(lesson: Lesson[Any], pairs: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """Those of a link's pairs that are about the scene. `tour=N` alone means that stop's scene."""
    settings = [pair for pair in pairs if pair[0] not in PAGE_OPTIONS]
    stop = dict(pairs).get("tour", "")
    if not settings and re.fullmatch("[1-9][0-9]{0,2}", stop):
        scene = tour_of(lesson).stops[: int(stop)][-1].scene
        return list(to_settings(scene.params).items()) if scene else []
    return settings


def tour_file(lesson: str) -> bytes:
    return (ASSETS / "tours" / f"{lesson}.toml").read_bytes()


@cached()
def tour_of(lesson: Lesson[Any]) -> Tour:
    """The tests compute the shipped tours, so opening a page need not."""
    contents = parse_tour(tour_file(lesson.name))
    return made_tour(contents, {lesson.name: lesson}, TourFiles({}), compute=False)
