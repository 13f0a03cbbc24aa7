"""The fields that choose a lesson's data, its slice, its columns and its maps."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from chanviz.engine.controls.fields import Box, Choice, Field, Toolbar, menu, ticks
from chanviz.engine.data.choice import Chosen, ColumnChoice, DataChoice
from chanviz.engine.data.datasets import IMAGES, Dataset, Kind
from chanviz.engine.data.references import Reference, file_of
from chanviz.engine.data.uploads import MAP_KINDS, MAP_TITLES, Uploads, data_name, references_in
from chanviz.engine.data.volumes import has_parts
from chanviz.engine.params import Changes, P, Parameters, defaults_of
from chanviz.figures.text import shortened

_ABSENT = "An absent upload"


def data_toolbar(
    choice: DataChoice[P],
    params: P,
    uploads: Uploads,
    *,
    data: Dataset | None,
    in_use: Chosen,
) -> Toolbar:
    """`data` is None if it is generated or absent, and `in_use` has the columns of the picture."""
    fields: list[Field] = [_data_menu(choice, params, uploads)]
    if data and data.kind == "image" and data.content.n_pages > 1:
        if "stack" in type(params).model_fields and has_parts(data.content):
            fields.append(_stack_menu(params, data))
        if not data.volume:
            fields.append(_page_box(choice, params, data))
    if data and data.kind == "table":
        fields += _column_menus(choice.columns(params, data, in_use), params, in_use)
    maps = [name for name in MAP_TITLES if name in type(params).model_fields]
    return Toolbar(fields=fields, settings=[_map_menu(params, name, uploads) for name in maps])


def selection_changes(
    choice: DataChoice[P], params: P, data: Dataset, selected: Sequence[str]
) -> Changes:
    """The columns that fit fewest menus choose first, such as one of text."""
    defaults = defaults_of(type(params), choice.own_parameters)
    if choice.from_selection:
        return {**defaults, **choice.from_selection(data, selected)}
    free = list(choice.columns(params, data, {}))
    changes: dict[str, Any] = {}
    for column in sorted(selected, key=lambda name: sum(name in each.options for each in free)):
        fitting = [each for each in free if column in each.options]
        if not fitting:
            raise ValueError(f"This lesson has no use for the column {shortened(column, 40)} too.")
        taker = fitting[0]
        if taker.several:
            changes[taker.name] = (*changes.get(taker.name, ()), column)
        else:
            changes[taker.name] = column
            free.remove(taker)
    return {**defaults, **changes}


def _data_menu(choice: DataChoice[P], params: P, uploads: Uploads) -> Choice:
    chosen, options = (
        file_of(data_name(params)),
        {**choice.samples, **_titles(uploads, choice.kind)},
    )
    if chosen not in options and (chosen in IMAGES or chosen in uploads):
        options[chosen] = f"Levels: {IMAGES.get(chosen) or uploads[chosen].label}"
    field = replace(menu(params, "data", options), label=choice.kind.capitalize())
    if choice.is_used(params):
        return replace(field, value=chosen, placeholder=_ABSENT)
    # It keeps its place in a view without data, and leads to one with it.
    return replace(
        field,
        value=None,
        placeholder="None in use",
        move=lambda name: {"data": name, **choice.to_show(params)},
    )


def _map_menu(params: Parameters, name: str, uploads: Uploads) -> Choice:
    field = menu(params, name, {"": "None", **_titles(uploads, MAP_KINDS[name])})
    return replace(field, value=file_of(getattr(params, name)), placeholder=_ABSENT)


def _titles(uploads: Uploads, kind: Kind) -> dict[str, str]:
    own = {name: shortened(each.label, 60) for name, each in uploads.items() if each.kind == kind}
    titles = list(own.values())
    return {
        name: title if titles.count(title) == 1 else f"{title} ({name[-4:]})"
        for name, title in own.items()
    }


def _stack_menu(params: Parameters, data: Dataset) -> Choice:
    options = {"whole": "Whole", "page": "One slice" if data.content.is_medical else "One page"}
    return replace(menu(params, "stack", options), value="whole" if data.volume else "page")


def _page_box(choice: DataChoice[P], params: P, data: Dataset) -> Box:
    image, word = data.content, "Slice" if data.content.is_medical else "Page"

    def turn_to(text: str) -> Changes:
        if not (text.isdecimal() and 1 <= int(text) <= image.n_pages):
            raise ValueError(f"{word} must be a whole number from 1 to {image.n_pages:,}.")
        reference = Reference(file_of(data.name), int(text))
        # A link may name the same slice for a map, which would then stay behind.
        following = {
            name: each.file
            for name, each in references_in(choice, params).items()
            if each.index == image.page
        }
        return {**following, "data": str(reference), **choice.on_leaving_page(params, image.page)}

    return Box(
        name="slice",
        label=f"{word} of {image.n_pages:,}",
        value=str(image.page + 1),
        move=turn_to,
        kind="number",
        limits=(1, image.n_pages, 1),
    )


def _column_menus(
    columns: Sequence[ColumnChoice], params: Parameters, in_use: Chosen
) -> list[Field]:
    """A choice fixes all the columns in use, so that the others stay as they are."""
    asked = {each.name: each.current or getattr(params, each.name) for each in columns}
    shown = {name: in_use.get(name, value) for name, value in asked.items()}

    def column_menu(column: ColumnChoice) -> Field:
        def choose(name: Any) -> Changes:
            resets = defaults_of(type(params), column.resets)
            return {**shown, **resets, column.name: name, **column.also(name)}

        options = {name: column.titles.get(name, shortened(name, 60)) for name in column.options}
        if column.several:
            return ticks(params, column.name, options, value=shown[column.name], move=choose)
        return replace(menu(params, column.name, options, move=choose), value=shown[column.name])

    return [column_menu(each) for each in columns]
