"""Guided tours: a TOML file of links and plain text."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from chanviz.cache import cached
from chanviz.engine.data.datasets import MissingUploadError
from chanviz.engine.data.uploads import Uploads
from chanviz.engine.lesson import Lesson, Lessons
from chanviz.engine.links import PAGE_OPTIONS, split_link, strictly_from_settings, to_settings
from chanviz.engine.saving.scene_file import Saved
from chanviz.engine.saving.versioned import MOST_TEXT_BYTES, checked, lesson_named
from chanviz.engine.scene import Scene
from chanviz.paths import ASSETS

VERSION = 1
MOST_STEPS = 100


_Link = Annotated[str, Field(max_length=8000)]
_Text = Annotated[str, Field(max_length=1000)]


class _Step(BaseModel):
    model_config = ConfigDict(extra="forbid")

    scene: _Link
    text: _Text
    question: _Text = ""
    answer: _Text = ""
    reveal: _Link | None = None

    @model_validator(mode="after")
    def _asks_and_answers(self) -> Self:
        if bool(self.question) != bool(self.answer) or (self.reveal and not self.question):
            raise ValueError("a prediction needs both a question and an answer")
        return self


class _Contents(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: str
    version: int
    title: Annotated[str, Field(max_length=100)]
    step: Annotated[list[_Step], Field(min_length=1, max_length=MOST_STEPS)]


@dataclass(frozen=True)
class Stop:
    """One screen of a tour. A step that asks for a prediction has two."""

    step: int
    scene: Saved
    text: str
    question: str = ""
    is_answer: bool = False


@dataclass(frozen=True)
class Tour:
    title: str
    stops: tuple[Stop, ...]


def read_tour(content: bytes, lessons: Lessons, uploads: Uploads | None = None) -> Tour:
    """Computes every stop, since some values prove bad only then, such as a column's name.

    A stop whose upload is not among `uploads` cannot be computed, and is accepted.
    """
    tour = _parsed(content, lessons)
    for stop in tour.stops:
        try:
            Scene(stop.scene.lesson, stop.scene.params, uploads or {})
        except MissingUploadError:
            continue
        except ValueError as error:
            key = "reveal" if stop.is_answer else "scene"
            raise ValueError(f"step {stop.step} {key}: {error}") from None
    return tour


def _parsed(content: bytes, lessons: Lessons) -> Tour:
    from bs4.dammit import UnicodeDammit

    if len(content) > MOST_TEXT_BYTES:
        raise ValueError("the file is not a chanviz tour: it is larger than 1 MB")
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    try:
        given = tomllib.loads(text or "")
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the file is not a chanviz tour: it is not TOML ({error})") from None
    contents = checked(_Contents, given, "tour", VERSION)
    stops = []
    for number, step in enumerate(contents.step, start=1):
        scene = _scene_of(step.scene, lessons, f"step {number} scene")
        stops.append(Stop(number, scene, step.text, step.question))
        if step.question:
            if step.reveal:
                scene = _scene_of(step.reveal, lessons, f"step {number} reveal")
            stops.append(Stop(number, scene, step.answer, is_answer=True))
    return Tour(contents.title, tuple(stops))


def _scene_of(link: str, lessons: Lessons, place: str) -> Saved:
    """Only the lesson's name and the settings are read from a link; nothing is fetched."""
    name, pairs = split_link(link.strip())
    try:
        lesson = lesson_named(name, lessons)
        return Saved(lesson, strictly_from_settings(lesson.params, settings_in(lesson, pairs)))
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None


def settings_in(lesson: Lesson[Any], pairs: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """Those of a link's pairs that are about the scene. `tour=N` alone means that stop's scene."""
    settings = [pair for pair in pairs if pair[0] not in PAGE_OPTIONS]
    stop = dict(pairs).get("tour", "")
    if not settings and re.fullmatch("[1-9][0-9]{0,2}", stop):
        return list(to_settings(tour_of(lesson).stops[: int(stop)][-1].scene.params).items())
    return settings


def tour_file(lesson: str) -> bytes:
    return (ASSETS / "tours" / f"{lesson}.toml").read_bytes()


@cached()
def tour_of(lesson: Lesson[Any]) -> Tour:
    """The tests compute the shipped tours, so opening a page need not."""
    return _parsed(tour_file(lesson.name), {lesson.name: lesson})
