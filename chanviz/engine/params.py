"""What scenes' parameter models share: field types, and one validation with plain messages."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from chanviz.figures.marks import Window
from chanviz.figures.text import shortened

P = TypeVar("P", bound=BaseModel)
Changes = Mapping[str, Any]

CONFIG = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True)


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
Proportions = Annotated[
    tuple[Annotated[float, Field(ge=0, le=1e9)], ...], Commas, AfterValidator(_not_all_zero)
]
Zoom = Annotated[tuple[Coordinate, ...], Field(max_length=4), Commas, AfterValidator(_is_window)]
Seed = Annotated[int, Field(ge=0, le=999_999, title="Random seed")]
Column = Annotated[str, Field(max_length=500, json_schema_extra={"holds": "numbers"})]
ClassColumn = Annotated[str, Field(max_length=500, json_schema_extra={"holds": "classes"})]


def window_of(zoom: tuple[float, ...]) -> Window | None:
    return Window(*zoom) if zoom else None


def rounded(values: Any, decimals: int = 3) -> tuple[float, ...]:
    """Numbers from a drag, short enough for a link."""
    return tuple(round(float(value), decimals) + 0.0 for value in values)


def validated(model: type[P], values: Changes) -> P:
    """The one validation. Its ParameterError names the parameter and says what it may be."""
    try:
        return model.model_validate(values)
    except ValidationError as failure:
        error = failure.errors()[0]
    name = str(error["loc"][0])
    if name not in model.model_fields:
        known = ", ".join(model.model_fields)
        raise ParameterError(name, f"{shortened(name, 40)} is not a parameter; there are {known}.")
    is_own = error["type"] == "value_error"
    legal = error["ctx"]["error"] if is_own else _describe(limits_of(model, name))
    given = shortened(as_text(values.get(name, error["input"])), 60) or "nothing"
    raise ParameterError(name, f"{name} must be {legal}; got {given}.")


def updated(params: P, changes: Changes) -> P:
    return validated(type(params), {**dict(params), **changes})


def as_text(value: Any, comma: str = ",") -> str:
    """A value as links and `--set` write it. Floats keep every digit."""
    if isinstance(value, Sequence) and not isinstance(value, str):
        return comma.join(map(as_text, value))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0").replace("e+", "e")
    return str(value)


def limits_of(model: type[BaseModel], name: str) -> dict[str, Any]:
    """The field's JSON schema: its title, description, type, limits and options."""
    return _schema(model)["properties"][name]


@cache
def _schema(model: type[BaseModel]) -> dict[str, Any]:
    return model.model_json_schema()


def _describe(limits: dict[str, Any], plural: bool = False) -> str:
    if "enum" in limits:
        return "one of " + ", ".join(limits["enum"])
    if limits["type"] == "boolean":
        return "true or false"
    if "pattern" in limits:
        return "names of controls"
    if limits["type"] == "string":
        return f"text of at most {limits['maxLength']} characters"
    if limits["type"] == "array":
        least, most = limits.get("minItems"), limits["maxItems"]
        how_many = most if least == most else f"{least} to {most}" if least else f"up to {most}"
        return f"{how_many} {_describe(limits['items'], plural=True)}, separated by commas"
    kind = "whole number" if limits["type"] == "integer" else "number"
    span = f"from {limits['minimum']:,.12g} to {limits['maximum']:,.12g}"
    return f"{kind}s {span}" if plural else f"a {kind} {span}"
