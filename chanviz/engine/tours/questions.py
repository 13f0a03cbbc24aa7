"""A step's question, with everything worked out that is needed to check an answer."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches

from chanviz.cache import lazy
from chanviz.figures.text import number, shortened

_ROUNDING = 1e-9  # relative: an answer just at the tolerance is right


@dataclass(frozen=True)
class Verdict:
    """What the student is told: one line of safe HTML, without a paragraph around it."""

    is_right: bool
    html: str


@dataclass(frozen=True)
class Option:
    html: str
    verdict: Verdict


@dataclass(frozen=True, kw_only=True)
class Number:
    """All in the `unit` that the student types, "%" or none. From `low` to `high` is right."""

    value: float
    low: float
    high: float
    unit: str
    text: str  # the value with its unit
    right: Verdict
    wrong: Verdict

    def check(self, typed: str) -> Verdict:
        readings = _readings(typed, in_percent=bool(self.unit))
        return self.right if any(self.low <= each <= self.high for each in readings) else self.wrong


@dataclass(frozen=True, eq=False)
class Question:
    """With neither `choices` nor a `number`, it is only revealed."""

    html: str
    choices: Sequence[Option] = ()
    work_out: Callable[[], Number] | None = field(default=None, repr=False)

    @lazy
    def number(self) -> Number | None:
        """Computes its scene when it is first read, so that a shipped tour is cheap to open."""
        return self.work_out() if self.work_out else None

    @property
    def solution(self) -> str:
        """The right choice or number as HTML, for one who reveals it without answering."""
        right = [each.html for each in self.choices if each.verdict.is_right]
        return self.number.text if self.number else "".join(right)


def options(choices: Sequence[str], correct: int, feedback: Sequence[str]) -> list[Option]:
    """The texts are HTML, and `correct` is counted from 1."""

    def verdict(place: int) -> Verdict:
        own = feedback[place - 1] if feedback else ""
        if place == correct:
            return _verdict(True, own or choices[place - 1])
        return _verdict(False, own, f"The answer is: {choices[correct - 1]}")

    return [Option(html, verdict(place)) for place, html in enumerate(choices, start=1)]


def asked_number(
    measures: Mapping[str, float], name: str, tolerance: float, *, in_percent: bool
) -> Number:
    if name not in measures:
        nearest = "; ".join(get_close_matches(name, measures, n=6, cutoff=0))
        raise ValueError(f'the scene has no number "{shortened(name, 60)}"; nearest are: {nearest}')
    if not math.isfinite(measures[name]):
        raise ValueError(f'"{name}" has no finite value in this scene')
    scale, unit = (100, "%") if in_percent else (1, "")
    value = scale * measures[name]
    margin = scale * tolerance + _ROUNDING * abs(value)
    # The value that is shown must itself be a right answer.
    digits = next(n for n in range(3, 18) if abs(float(f"{value:.{n}g}") - value) <= margin)
    text = number(value, digits) + unit
    return Number(
        value=value,
        low=value - margin,
        high=value + margin,
        unit=unit,
        text=text,
        right=_verdict(True, f"It is {text}."),
        wrong=_verdict(False, f"It is {text}."),
    )


def _verdict(is_right: bool, *sentences: str) -> Verdict:
    first = "<strong>Right.</strong>" if is_right else "<strong>Not quite.</strong>"
    return Verdict(is_right, " ".join(filter(None, [first, *sentences])))


def _readings(typed: str, *, in_percent: bool) -> list[float]:
    """What 0.25, 0,25, 25% or 1/4 may mean, in the question's unit. 1,200 has two readings."""
    text = re.sub(r"\s", "", typed).replace("−", "-")
    bare = text.removesuffix("%")
    spellings = [bare.replace(",", ".")]
    if re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", bare):
        spellings.append(bare.replace(",", ""))
    is_share = "/" in bare and bare == text
    scale = (100 if is_share else 1) if in_percent else (1 if bare == text else 0.01)
    readings = []
    for spelling in spellings:
        above, slash, below = spelling.partition("/")
        with suppress(ValueError, ZeroDivisionError):
            readings.append(scale * float(above) / (float(below) if slash else 1))
    if not any(map(math.isfinite, readings)):
        raise ValueError("Type a number, such as 0.25, 25% or 1/4.")
    return readings
