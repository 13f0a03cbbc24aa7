"""A tour's TOML file, as it is written: read in any version, and written in the newest."""

import re
import tomllib
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from chanviz.engine.live import Conceal
from chanviz.engine.saving.versioned import MOST_TEXT_BYTES, checked

VERSION = 2
MOST_STEPS = 100
MOST_CHOICES = 8
MOST_TEXT = 10_000

_Link = Annotated[str, Field(max_length=MOST_TEXT_BYTES)]  # strokes can be long
_Title = Annotated[str, Field(max_length=100)]
_Text = Annotated[str, Field(max_length=MOST_TEXT)]
_Name = Annotated[str, Field(max_length=200)]

# A key has a meaning only beside another one.
NEEDS = {
    **dict.fromkeys(["answer", "reveal", "choices", "number", "conceal"], "question"),
    **dict.fromkeys(["correct", "feedback"], "choices"),
    **dict.fromkeys(["tolerance", "percent"], "number"),
}


class StepKeys(BaseModel):
    """A step whose keys need not fit together yet."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    title: _Title = ""
    scene: _Link = ""
    data: _Name = ""
    mask: _Name = ""
    true_map: _Name = ""
    original: _Name = ""
    move: Annotated[list[_Name], Field(max_length=8)] | None = None
    text: _Text = ""
    question: _Text = ""
    choices: Annotated[list[_Text], Field(max_length=MOST_CHOICES)] = []
    correct: Annotated[int, Field(strict=True)] | None = None
    feedback: list[_Text] = []
    number: _Name = ""
    tolerance: Annotated[float, Field(ge=0)] | None = None
    percent: bool = False
    conceal: Conceal = "all"
    answer: _Text = ""
    reveal: _Link = ""
    notes: _Text = ""


class Step(StepKeys):
    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        given, n_choices = self.model_dump(exclude_defaults=True), len(self.choices)
        for key, needed in NEEDS.items():
            if key in given and needed not in given:
                raise ValueError(f'"{key}" needs "{needed}" in the same step')
        if not (self.scene or self.title or self.text or self.question):
            raise ValueError("a step needs a scene, a title, a text or a question")
        if self.question and not (self.answer or self.reveal or self.choices or self.number):
            raise ValueError('a question needs "answer", "reveal", "choices" or "number"')
        if self.choices and self.number:
            raise ValueError("a question takes choices or a number, but not both")
        if n_choices == 1 or not all(map(str.strip, self.choices)):
            raise ValueError('"choices" needs at least two texts, none of them empty')
        if self.choices and not 1 <= (self.correct or 0) <= n_choices:
            raise ValueError(f'"correct" must be the right choice\'s place, from 1 to {n_choices}')
        if self.feedback and len(self.feedback) != n_choices:
            raise ValueError(f'"feedback" needs one text for each of the {n_choices} choices')
        if self.number and self.tolerance is None:
            raise ValueError('"number" needs "tolerance" in the same step')
        for key in ("number", "move", "data", "mask", "true_map", "original"):
            if given.get(key) and not (self.scene or self.reveal):
                raise ValueError(f'"{key}" needs "scene" in the same step')
        return self


class Contents(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format: str = "chanviz tour"
    version: int = VERSION
    title: _Title
    step: Annotated[list[Step], Field(min_length=1, max_length=MOST_STEPS)]


_PlainText = Annotated[str, Field(max_length=1000)]


class _StepV1(BaseModel):
    model_config = ConfigDict(extra="forbid")

    scene: Annotated[_Link, Field(min_length=1)]
    text: _PlainText
    question: _PlainText = ""
    answer: _PlainText = ""
    reveal: _Link = ""

    @model_validator(mode="after")
    def _asks_and_answers(self) -> Self:
        if bool(self.question) != bool(self.answer) or (self.reveal and not self.question):
            raise ValueError("a prediction needs both a question and an answer")
        return self

    def migrated(self) -> Step:
        """Its texts were plain, and its question followed "Predict:" and concealed nothing."""
        if not self.question:
            return Step(scene=self.scene, text=_as_markdown(self.text))
        return Step(
            scene=self.scene,
            text=_as_markdown(self.text),
            question=_as_markdown(f"Predict: {self.question}"),
            conceal="nothing",
            answer=_as_markdown(self.answer) or " ",
            reveal=self.reveal,
        )


class _ContentsV1(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: str
    version: int
    title: _Title
    step: Annotated[list[_StepV1], Field(min_length=1, max_length=MOST_STEPS)]


def _as_markdown(plain: str) -> str:
    """One paragraph, with a backslash before whatever would format it or begin a list."""
    marked = re.sub(r"[\\`*_$\[\]<>&#~]|^[-+]", r"\\\g<0>", " ".join(plain.split()))
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", marked)


def parse_tour(content: bytes) -> Contents:
    from bs4.dammit import UnicodeDammit

    if len(content) > MOST_TEXT_BYTES:
        raise ValueError("the file is not a chanviz tour: it is larger than 1 MB")
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    try:
        given = tomllib.loads(text or "")
    except (ValueError, RecursionError) as error:
        advice = "; write LaTeX between ''' and '''" if "'\\'" in str(error) else ""
        raise ValueError(
            f"the file is not a chanviz tour: it is not TOML ({error}){advice}"
        ) from None
    if given.get("version") != 1:
        return checked(Contents, given, "tour", VERSION)
    old = checked(_ContentsV1, given, "tour", VERSION)
    return Contents(title=old.title, step=[step.migrated() for step in old.step])


def tour_toml(contents: Contents) -> bytes:
    import tomli_w

    head = tomli_w.dumps(contents.model_dump(exclude={"step"}))
    # One at a time, or short steps would be written as inline tables.
    steps = [
        tomli_w.dumps(step.model_dump(exclude_defaults=True), multiline_strings=True)
        for step in contents.step
    ]
    return "\n[[step]]\n".join([head, *steps]).encode()
