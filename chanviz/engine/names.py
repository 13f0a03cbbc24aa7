"""The viewer's own names for bins, classes, regions and features."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from chanviz.engine.params import split_names

LONGEST_NAME = 60
MOST_NAMES = 20


def _split(value: Any) -> Any:
    return split_names(" ".join(value.split())) if isinstance(value, str) else value


def _tidied(names: tuple[str, ...]) -> tuple[str, ...]:
    tidy = [" ".join(name.split()) for name in names]
    while tidy and not tidy[-1]:
        tidy.pop()
    given = list(filter(None, tidy))
    if len(set(given)) < len(given):
        raise ValueError("names that all differ")
    return tuple(tidy)


Name = Annotated[str, Field(max_length=LONGEST_NAME)]
Names = Annotated[
    tuple[Name, ...], Field(max_length=MOST_NAMES), BeforeValidator(_split), AfterValidator(_tidied)
]


def named(given: Sequence[str], usual: Sequence[str]) -> list[str]:
    """A name for each of `usual`, which stands in where none is given. They all differ.

    Names beyond those are not shown; they wait until there are that many things again.
    """
    own = [*given, *[""] * len(usual)][: len(usual)]
    names = list(own)
    for index, stand_in in enumerate(usual):
        if not own[index]:
            while stand_in in names:
                stand_in += "′"
            names[index] = stand_in
    return names
