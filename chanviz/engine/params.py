"""What lessons' parameter models share: field types, and one validation with plain messages."""

import csv
import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
)
from pydantic_core import ErrorDetails

from chanviz.cache import cached
from chanviz.figures.marks import Window
from chanviz.figures.text import shortened

Changes = Mapping[str, Any]

ALL_PANELS = ("all",)
MOST_CHOSEN_COLUMNS = 200

_LAST_SEED = 999_999


class Settings(BaseModel):
    """Every field has a title, a description and limits, for controls, messages and the manual."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True
    )


S = TypeVar("S", bound=Settings)
T = TypeVar("T")


class ParameterError(ValueError):
    """A value that the parameter `name` may not have."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


def _split(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    items = value.replace("−", "-").strip(" ,()[]")
    return re.split(r"\s*,\s*|\s+", items) if items else ()


def split_names(value: Any) -> Any:
    """Commas stand between names, and a name that holds one is quoted, as in a CSV file."""
    if not isinstance(value, str):
        return value
    try:
        return next(csv.reader([value], skipinitialspace=True))
    except csv.Error as error:
        raise ValueError("a shorter text, on one line") from error


def _whole(value: Any) -> Any:
    """Lets 1e9 stand for a whole number."""
    try:
        return float(value) if isinstance(value, str) else value
    except ValueError:
        return value


def _is_window(limits: tuple[float, ...]) -> tuple[float, ...]:
    pairs = [limits[:2], limits[2:]] if len(limits) == 4 else []
    if limits and not (pairs and all(b - a > 1e-12 * max(abs(a), abs(b), 1e-18) for a, b in pairs)):
        raise ValueError("four numbers: left, right, bottom, top, each pair rising")
    return limits


def _not_all_zero(weights: tuple[float, ...]) -> tuple[float, ...]:
    if weights and sum(weights) < 1e-12:
        raise ValueError("proportions with at least one above 0")
    return weights


Commas = BeforeValidator(_split)
Whole = BeforeValidator(_whole)
Coordinate = Annotated[float, Field(ge=-1e30, le=1e30)]
Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=1e9)]
Vector = Annotated[tuple[T, ...], Commas]
Position = Annotated[tuple[T, ...], Field(min_length=2, max_length=2), Commas]
Proportions = Annotated[Vector[Weight], AfterValidator(_not_all_zero)]
Zoom = Annotated[
    tuple[Coordinate, ...],
    Field(max_length=4, title="Zoom", description="Left, right, bottom and top. Empty shows all."),
    Commas,
    AfterValidator(_is_window),
]
Seed = Annotated[
    int, Field(ge=0, le=_LAST_SEED, title="Random seed", description="Another gives other draws.")
]
Column = Annotated[str, Field(max_length=500)]
Columns = Annotated[
    tuple[Column, ...],
    Field(max_length=MOST_CHOSEN_COLUMNS),
    BeforeValidator(split_names),
    AfterValidator(lambda names: tuple(dict.fromkeys(filter(None, names)))),
]
Keys = Vector[Annotated[str, Field(pattern=r"^[a-z0-9_-]+$", max_length=40)]]


class Parameters(Settings):
    """A lesson's parameters. The engine acts on `panels`, so a view need not read it."""

    panels: Keys = Field(
        default=ALL_PANELS,
        max_length=60,
        title="Panels",
        description="The figures that are shown, the main one first.",
    )


P = TypeVar("P", bound=Parameters)


def window_of(zoom: tuple[float, ...]) -> Window | None:
    return Window(*zoom) if zoom else None


def next_seed(seed: int) -> Changes:
    return {"seed": (seed + 1) % (_LAST_SEED + 1)}


def rounded(values: Any, decimals: int = 3) -> tuple[float, ...]:
    """Numbers from a drag, short enough for a link."""
    return tuple(round(float(value), decimals) + 0.0 for value in values)


def validated(model: type[S], values: Changes) -> S:
    """The one validation. Its ParameterError names the parameter and says what it may be."""
    try:
        return model.model_validate(values)
    except ValidationError as failure:
        error = failure.errors()[0]
    name = str(error["loc"][0])
    if name not in model.model_fields:
        known = ", ".join(model.model_fields)
        raise ParameterError(name, f"{shortened(name, 40)} is not a parameter; there are {known}.")
    raise _refusal(model, name, error, values.get(name, error["input"]))


def updated(params: S, changes: Changes) -> S:
    return validated(type(params), {**dict(params), **changes})


def validated_value(model: type[Parameters], name: str, text: str) -> Any:
    """One parameter by itself, which may not yet fit the others."""
    try:
        return _adapter(model, name).validate_python(text)
    except ValidationError as failure:
        raise _refusal(model, name, failure.errors()[0], text) from None


@cached()
def _adapter(model: type[Parameters], name: str) -> TypeAdapter[Any]:
    field = model.model_fields[name]
    return TypeAdapter(field.rebuild_annotation(), config=ConfigDict(allow_inf_nan=False))


def _refusal(model: type[Settings], name: str, error: ErrorDetails, given: Any) -> ParameterError:
    legal = (
        error["ctx"]["error"] if error["type"] == "value_error" else allowed(limits_of(model, name))
    )
    text = shortened(as_text(given), 60) or "nothing"
    return ParameterError(name, f"{name} must be {legal}; got {text}.")


def in_plain_words(error: ValueError, model: type[Parameters]) -> str:
    """The message for a page, which calls parameters by their titles and not as a link does."""
    message, got, given = str(error).partition("; got ")
    name = error.name if isinstance(error, ParameterError) else ""

    def titled(word: re.Match[str]) -> str:
        is_code = "_" in word[0] or (word.start() == 0 and word[0] == name)
        if is_code and word[0] in model.model_fields:
            return f"“{limits_of(model, word[0])['title']}”"
        return word[0]

    return re.sub(r"\b[a-z][a-z0-9_]*", titled, message) + got + given


def defaults_of(model: type[Parameters], names: Sequence[str]) -> dict[str, Any]:
    return {name: model.model_fields[name].default for name in names}


def as_text(value: Any, comma: str = ",") -> str:
    """A value as links and `--set` write it. Floats keep every digit."""
    if isinstance(value, Sequence) and not isinstance(value, str):
        return comma.join(_quoted(as_text(item)) for item in value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0").replace("e+", "e")
    return str(value)


def _quoted(item: str) -> str:
    return '"' + item.replace('"', '""') + '"' if re.search(r'^[\s"]|[,\r\n]', item) else item


def limits_of(model: type[BaseModel], name: str) -> dict[str, Any]:
    """The field's JSON schema: its title, description, type, limits and options."""
    return {"description": ""} | _schema(model)["properties"][name]


@cached()
def _schema(model: type[BaseModel]) -> dict[str, Any]:
    return model.model_json_schema()


def allowed(limits: dict[str, Any], plural: bool = False) -> str:
    if "enum" in limits:
        return "one of " + ", ".join(limits["enum"])
    if limits["type"] == "boolean":
        return "true or false"
    if "pattern" in limits:
        return "names in small letters"
    if limits["type"] == "string":
        return f"{'names' if plural else 'text'} of at most {limits['maxLength']} characters"
    if limits["type"] == "array":
        least, most = limits.get("minItems"), limits["maxItems"]
        if most == 1 and not least:
            return f"empty, or {allowed(limits['items'])}"
        how_many = most if least == most else f"{least} to {most}" if least else f"up to {most}"
        return f"{how_many} {allowed(limits['items'], plural=True)}, separated by commas"
    kind = "whole number" if limits["type"] == "integer" else "number"
    span = f"from {limits['minimum']:,.12g} to {limits['maximum']:,.12g}"
    return f"{kind}s {span}" if plural else f"a {kind} {span}"
