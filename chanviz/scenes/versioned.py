"""What scene files and tours share: a format's name, a version and checked contents."""

from typing import Any

from pydantic import ValidationError

from chanviz.figures.text import shortened
from chanviz.scenes import SCENES
from chanviz.scenes.params import P

MOST_TEXT_BYTES = 2**20


def checked(model: type[P], contents: Any, kind: str, newest: int) -> P:
    """The version is read before anything else, which a newer one may have changed."""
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
        error = failure.errors()[0]
    place = " ".join(str(at + 1 if isinstance(at, int) else at) for at in error["loc"])
    raise ValueError(f"{shortened(place, 60)}: {error['msg'].removeprefix('Value error, ')}")


def require_lesson(name: str) -> None:
    if name not in SCENES:
        raise ValueError(
            f"the lesson must be one of {', '.join(SCENES)}; got {shortened(name, 60)}"
        )
