"""Streamlit widgets that write a lesson's parameters.

A widget reads its label, help and limits from the parameter model, and a value that the model
refuses is explained next to the widget.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from chanviz.engine.params import Changes, as_text, limits_of, updated, validated
from chanviz.figures.text import shortened
from chanviz.hosts.streamlit.session import Lesson, literal
from chanviz.maths.arrays import Floats

ToChanges = Callable[[Any], Changes]


def toolbar() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="bottom", key="toolbar")


def wired(
    lesson: Lesson, name: str, value: Any, to_changes: ToChanges | None, keeps_refused: bool = False
) -> dict[str, Any]:
    """The key and callback of a widget that should now show `value`.

    When something else has changed the value, the widget gets a new key. Otherwise its old value,
    still on its way from the browser, would pass for an edit and undo that change.
    """
    generation, held = lesson.widgets.get(name, (0, value))
    revision, _ = lesson.refusals.get(name, (lesson.shown.revision, ""))
    if revision != lesson.shown.revision:
        del lesson.refusals[name]
    generation += held != value or revision != lesson.shown.revision
    lesson.widgets[name] = generation, value
    key = f"{lesson.live.name}-{name}--{generation}"

    last_seen = value

    def apply() -> None:
        nonlocal last_seen
        # Indexing the state would let a waiting rerun abandon this callback, and lose the edit.
        entered = st.session_state.to_dict().get(key, last_seen)
        lesson.refusals.pop(name, None)
        if entered == last_seen:  # Streamlit takes a removed widget's late value for an edit
            return
        last_seen, is_shown = entered, entered is not None  # a cleared widget is filled again
        try:
            if is_shown:
                lesson.live.change(to_changes(entered) if to_changes else {name: entered})
        except ValueError as error:
            lesson.refusals[name] = lesson.live.shown.revision, str(error)
            if keeps_refused:
                return
            is_shown = False
        if lesson.widgets[name][0] == generation:
            lesson.widgets[name] = (generation, entered) if is_shown else (generation + 1, value)

    return {"key": key, "on_change": apply}


def explain_refusal(lesson: Lesson, name: str) -> None:
    if name in lesson.refusals:
        st.error(literal(lesson.refusals[name][1]))


def _limits(lesson: Lesson, name: str) -> dict[str, Any]:
    return limits_of(type(lesson.params), name)


def switch(
    lesson: Lesson,
    name: str,
    options: Mapping[Any, str],
    value: Any = None,
    label: str | None = None,
    to_changes: ToChanges | None = None,
) -> None:
    """A row of choices. With `value`, `label` and `to_changes` it need not be one parameter."""
    value = getattr(lesson.params, name) if value is None else value
    st.segmented_control(
        label or _limits(lesson, name)["title"],
        list(options),
        default=value,
        required=True,
        format_func=options.__getitem__,
        **wired(lesson, name, value, to_changes),
    )
    explain_refusal(lesson, name)


def menu(
    lesson: Lesson,
    name: str,
    options: Mapping[Any, str],
    value: Any,
    label: str | None = None,
    to_changes: ToChanges | None = None,
    placeholder: str = "Choose",
    width: int = 190,
) -> None:
    st.selectbox(
        label or _limits(lesson, name)["title"],
        list(options),
        index=list(options).index(value) if value in options else None,
        format_func=options.__getitem__,
        placeholder=placeholder,
        width=width,
        **wired(lesson, name, value if value in options else None, to_changes),
    )
    explain_refusal(lesson, name)


def column_menu(
    lesson: Lesson,
    name: str,
    columns: Sequence[str],
    shown: Mapping[str, str],
    forgotten: Changes,
    width: int = 172,
) -> None:
    """`shown` has the columns in use. A choice fixes them all, so the others stay as they are."""

    def choose(column: str) -> Changes:
        return {**shown, name: column, **forgotten}

    menu(
        lesson, name, {each: each for each in columns}, shown[name], to_changes=choose, width=width
    )


def vector(
    lesson: Lesson,
    name: str,
    label: str | None = None,
    to_changes: ToChanges | None = None,
    placeholder: str | None = None,
    width: int = 190,
) -> None:
    """Numbers typed with commas between them."""
    limits, text = _limits(lesson, name), as_text(getattr(lesson.params, name), ", ")
    st.text_input(
        label or limits["title"],
        text,
        help=limits.get("description"),
        placeholder=placeholder,
        width=width,
        **wired(lesson, name, text, to_changes, keeps_refused=True),
    )
    explain_refusal(lesson, name)


def number(lesson: Lesson, name: str) -> None:
    limits, value = _limits(lesson, name), getattr(lesson.params, name)
    kind = int if limits["type"] == "integer" else float
    low, high = kind(limits["minimum"]), kind(limits["maximum"])
    st.number_input(
        limits["title"],
        low,
        high,
        kind(value),
        kind(1),
        width=190,
        **wired(lesson, name, value, None),
    )
    explain_refusal(lesson, name)


def example_menu(lesson: Lesson, examples: Mapping[str, Changes], view: str, width: int) -> None:
    """Each example is a set of changes to the defaults; it stays chosen whatever `view` is."""
    defaults = type(lesson.params)()
    whole = {title: updated(defaults, changes) for title, changes in examples.items()}
    shown = lesson.params.model_dump(exclude={view})
    same = (title for title, params in whole.items() if params.model_dump(exclude={view}) == shown)
    current = next(same, None)
    titles = {title: title for title in examples}
    menu(lesson, "example", titles, current, "Example", lambda t: dict(whole[t]), "Your own", width)


def loss_matrix(lesson: Lesson, loss: Floats, names: Sequence[str]) -> None:
    """A box for each row of the parameter `loss`."""
    st.caption("Losses for deciding " + ", ".join(literal(name) for name in names))
    with st.container(horizontal=True):
        for index, name in enumerate(names):

            def with_row(entered: str, index: int = index) -> Changes:
                row = validated(type(lesson.params), {"loss": entered}).loss
                if len(row) != len(names):
                    raise ValueError(f"A row needs {len(names)} losses; got {len(row)}.")
                return {"loss": [*loss[:index].flat, *row, *loss[index + 1 :].flat]}

            text, key = as_text(loss[index].tolist(), ", "), f"loss-{index}"
            label = f"if it is {literal(shortened(name, 16))}"
            st.text_input(
                label, text, width=200, **wired(lesson, key, text, with_row, keeps_refused=True)
            )
            explain_refusal(lesson, key)
