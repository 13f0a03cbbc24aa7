"""The toolbar's fields. Each reads its label, help and limits from the lesson's parameters."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from chanviz.engine.params import Changes, Parameters, as_text, limits_of, validated_value
from chanviz.figures.text import shortened

Move = Callable[[Any], Changes]

_STEPS: dict[str, float | str] = {"integer": 1, "number": "any"}


@dataclass(frozen=True, kw_only=True)
class Choice:
    """A menu, or a row of buttons. A `value` that is no option shows the `placeholder`."""

    name: str
    label: str
    options: Mapping[Any, str]
    value: Hashable
    move: Move
    kind: Literal["menu", "switch", "toggle"] = "menu"
    help: str = ""
    placeholder: str = "Choose"

    def changes(self, text: str) -> Changes:
        """An option that has gone while its request was on the way changes nothing."""
        chosen = [value for value in self.options if as_text(value) == text]
        return self.move(chosen[0]) if chosen else {}


@dataclass(frozen=True, kw_only=True)
class Box:
    """Typed text, which `move` receives. A number's `limits` are its least, most and step."""

    name: str
    label: str
    value: str
    move: Callable[[str], Changes]
    kind: Literal["text", "number"] = "text"
    help: str = ""
    placeholder: str = ""
    limits: tuple[float, float, float | str] | None = None
    is_numeric: bool = True

    def changes(self, text: str) -> Changes:
        if self.is_numeric and re.search(r"\d,\d", text) and re.search(r",\s|\d\s+[-−\d]", text):
            raise ValueError(
                f"{self.label}: the commas in {shortened(text, 40)} can be read in two ways. Put "
                "commas only between numbers, as in 1200, 3400 or 1.5, 3."
            )
        return self.move(text)


@dataclass(frozen=True, kw_only=True)
class Ticks:
    """A list of tick boxes. `move` receives the ticked options, in the list's order."""

    name: str
    label: str
    options: Mapping[str, str]
    value: tuple[str, ...]
    move: Callable[[tuple[str, ...]], Changes]
    kind: Literal["ticks"] = "ticks"
    help: str = ""

    def changes(self, text: str) -> Changes:
        """`text` has the ticked options' places in the list, from 0, with commas between them."""
        places = set(text.split(","))
        ticked = tuple(each for place, each in enumerate(self.options) if str(place) in places)
        if not ticked:
            raise ValueError(f"{self.label}: tick at least one.")
        return self.move(ticked)


Field = Choice | Box | Ticks


@dataclass(frozen=True, kw_only=True)
class Toolbar:
    """`fields` stand above the figures. `settings`, and the engine's `panels`, open from there."""

    fields: Sequence[Field] = ()
    settings: Sequence[Field] = ()
    panels: Sequence[Field] = ()

    def __add__(self, other: "Toolbar") -> "Toolbar":
        return Toolbar(
            fields=[*self.fields, *other.fields],
            settings=[*self.settings, *other.settings],
            panels=[*self.panels, *other.panels],
        )

    def named(self, name: str) -> Field | None:
        fields = (*self.fields, *self.settings, *self.panels)
        return next((each for each in fields if each.name == name), None)


def menu(
    params: Parameters,
    name: str,
    options: Mapping[Any, str] | None = None,
    *,
    move: Move | None = None,
    kind: Literal["menu", "switch", "toggle"] = "menu",
) -> Choice:
    """Without `options`, it offers every word or whole number that the parameter may be."""
    limits = limits_of(type(params), name)
    if options is None and "enum" in limits:
        options = {word: word.capitalize() for word in limits["enum"]}
    elif options is None:
        options = counts(limits["minimum"], limits["maximum"])
    return Choice(
        name=name,
        label=limits["title"],
        help=limits["description"],
        options=options,
        value=getattr(params, name),
        move=move or (lambda value: {name: value}),
        kind=kind,
    )


switch = partial(menu, kind="switch")


def toggle(params: Parameters, name: str) -> Choice:
    return menu(params, name, {False: "No", True: "Yes"}, kind="toggle")


def ticks(
    params: Parameters,
    name: str,
    options: Mapping[str, str],
    *,
    value: Sequence[str] | None = None,
    move: Move | None = None,
) -> Ticks:
    """`value` is for options that are in use while the parameter is empty."""
    limits = limits_of(type(params), name)
    return Ticks(
        name=name,
        label=limits["title"],
        help=limits["description"],
        options=options,
        value=tuple(getattr(params, name) if value is None else value),
        move=move or (lambda ticked: {name: ticked}),
    )


def counts(least: int, most: int) -> dict[int, str]:
    return {n: str(n) for n in range(least, most + 1)}


def box(params: Parameters, name: str, *, move: Move | None = None, placeholder: Any = "") -> Box:
    """A number or a name, or several with commas between them. `move` receives the validated value.

    The `placeholder`, a text or numbers, shows what is in use while the box is empty.
    """
    limits = limits_of(type(params), name)
    step = _STEPS.get(limits["type"])

    def entered(text: str) -> Changes:
        value = validated_value(type(params), name, text)
        return move(value) if move else {name: value}

    if not isinstance(placeholder, str):
        placeholder = ", ".join(f"{float(each):.4g}" for each in placeholder)
    return Box(
        name=name,
        label=limits["title"],
        help=limits["description"],
        value=as_text(getattr(params, name), ", "),
        move=entered,
        kind="number" if step else "text",
        placeholder=placeholder,
        limits=(limits["minimum"], limits["maximum"], step) if step else None,
        is_numeric=limits.get("items", limits)["type"] != "string",
    )


def example_menu(
    params: Parameters, examples: Mapping[str, Changes], kept: Sequence[str]
) -> Choice:
    """Each example lists what differs from the defaults. The panels and the parameters `kept` are
    no part of it, unless it names them."""
    fields, kept = type(params).model_fields, ("panels", *kept)
    defaults = {name: field.default for name, field in fields.items() if name not in kept}

    def is_shown(example: Changes) -> bool:
        return all(getattr(params, name) == example.get(name, defaults[name]) for name in defaults)

    return Choice(
        name="example",
        label="Example",
        options={title: title for title in examples},
        value=next((title for title, each in examples.items() if is_shown(each)), None),
        move=lambda title: {**defaults, **examples[title]},
        placeholder="Your own",
    )
