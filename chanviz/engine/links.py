"""Scenes as text: parameters to and from a link, and results as JSON."""

from collections import Counter
from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import pydantic_core
from pydantic import BaseModel

from chanviz.engine.params import ParameterError, Parameters, S, as_text, validated
from chanviz.figures.text import shortened

# What a link says about the page and not about the scene. The last two are Streamlit's.
PAGE_OPTIONS = (
    *("tour", "own_tour", "course", "stop", "present", "controls", "hide"),
    *("embed", "embed_options"),
)

# An address must fit the 8 kB request line that proxies allow. A longer value is written as
# LEFT_OUT. The dashboard's address.js has the same two constants.
MOST_IN_ADDRESS = 6006
LEFT_OUT = "in-the-scene-file"


def to_settings(params: BaseModel) -> dict[str, str]:
    """The query of the link to `params`. Defaults are left out."""
    fields = type(params).model_fields
    given = sorted(params, key=lambda item: item[0] == "panels")
    return {name: as_text(value) for name, value in given if value != fields[name].default}


def link_settings(params: Parameters) -> dict[str, str]:
    """Never empty, since a bare address stands for the lesson's opening."""
    return to_settings(params) or {"panels": as_text(params.panels)}


def within_address(query: str) -> str:
    """The query with LEFT_OUT for each value that is too long, such as very many strokes."""
    pairs = parse_qsl(query, keep_blank_values=True)
    kept = [(name, text if len(text) <= MOST_IN_ADDRESS else LEFT_OUT) for name, text in pairs]
    return query if kept == pairs else urlencode(kept, safe=",")


def from_settings(model: type[S], pairs: Iterable[tuple[str, str]]) -> tuple[S, list[str]]:
    """The parameters that a link's good values give, and a message for each bad one."""
    given = list(pairs)
    repeated = [name for name, n in Counter(name for name, _ in set(given)).items() if n > 1]
    problems = [f"{shortened(name, 40)} is given more than once." for name in repeated]
    values = {name: text for name, text in given if name not in repeated}
    for name in [name for name, text in values.items() if text == LEFT_OUT]:
        problems.append(f"The link had no room for the {shortened(name, 40)}: open the scene file.")
        del values[name]
    while True:
        try:
            return validated(model, values), problems
        except ParameterError as error:
            problems.append(str(error))
            del values[error.name]


def split_link(link: str) -> tuple[str, list[tuple[str, str]]]:
    """The lesson's name and the query's pairs in a link, or in a bare name."""
    parts = urlsplit(link)
    return parts.path.rstrip("/").rpartition("/")[2], parse_qsl(parts.query, keep_blank_values=True)


def strictly_from_settings(model: type[S], pairs: Iterable[tuple[str, str]]) -> S:
    params, problems = from_settings(model, pairs)
    if problems:
        raise ValueError("\n".join(problems))
    return params


def to_json(value: Any) -> bytes:
    """Numbers, figures or controls; arrays become lists, and NaN becomes null."""
    return pydantic_core.to_json(value, inf_nan_mode="null", fallback=lambda array: array.tolist())
