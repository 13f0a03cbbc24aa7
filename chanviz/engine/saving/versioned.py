"""What scene files and tours share: a format's name, a version and checked contents."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from chanviz.engine.lesson import Lesson, Lessons
from chanviz.figures.text import shortened

Model = TypeVar("Model", bound=BaseModel)

MOST_TEXT_BYTES = 2**20


def checked(model: type[Model], contents: Any, kind: str, newest: int) -> Model:
    """The version is read before anything else, which a newer one may have changed."""
    for key in ("format", "version"):
        if isinstance(contents, dict) and key not in contents:
            for given in contents:
                if _nearest(given, [key]):
                    raise ValueError(_unknown_key(given, [key]))
    if not isinstance(contents, dict) or contents.get("format") != f"chanviz {kind}":
        raise ValueError(f'the file is not a chanviz {kind}: its format must be "chanviz {kind}"')
    version = contents.get("version")
    if type(version) is not int or version < 1:
        raise ValueError(f"the {kind}'s version must be a whole number from 1")
    if version > newest:
        raise ValueError(
            f"the {kind} was saved by a newer chanviz, in version {version} of the format. This "
            f"one reads up to version {newest}; upgrade chanviz to open it"
        )
    try:
        return model.model_validate(contents)
    except ValidationError as failure:
        # A misspelt key also leaves the right one missing, which says less.
        error = min(failure.errors(), key=lambda each: each["type"] != "extra_forbidden")
    path, cause = error["loc"], error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        path, cause = path[:-1], _unknown_key(str(path[-1]), _keys_at(model, path[:-1]))
    place = " ".join(str(at + 1 if isinstance(at, int) else at) for at in path)
    raise ValueError(f"{shortened(place, 60)}: {cause}" if place else cause)


def _keys_at(model: Any, path: Sequence[int | str]) -> list[str]:
    """The keys of the table at `path`, which leads through models, lists and dictionaries."""
    for at in path:
        is_model = isinstance(model, type) and issubclass(model, BaseModel)
        model = model.model_fields[at].annotation if is_model else get_args(model)[-1]
    return list(model.model_fields)


def _nearest(given: str, keys: Collection[str]) -> str | None:
    return next(iter(get_close_matches(given.lower(), keys, n=1)), None)


def _unknown_key(given: str, keys: Collection[str]) -> str:
    nearest = _nearest(given, keys)
    advice = f'write "{nearest}"' if nearest else f"the keys are {', '.join(keys)}"
    return f'there is no key "{shortened(given, 40)}"; {advice}'


def lesson_named(name: str, lessons: Lessons) -> Lesson[Any]:
    if name not in lessons:
        raise ValueError(
            f"the lesson must be one of {', '.join(lessons)}; got {shortened(name, 60)}"
        )
    return lessons[name]
