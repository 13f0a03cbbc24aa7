"""The stage's messages: a request in, and a frame out that leaves out what has not changed."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from chanviz.engine.controls.fields import Choice, Ticks, Toolbar
from chanviz.engine.controls.stage import Stage
from chanviz.engine.links import to_json
from chanviz.engine.live import LiveLesson, Shown
from chanviz.engine.params import Coordinate, P, Parameters, as_text, in_plain_words
from chanviz.figures.description import description
from chanviz.figures.marks import Figure
from chanviz.figures.restyling import with_type_scaled
from chanviz.figures.theme import DARK, LIGHT


class Request(BaseModel):
    """A gesture on `control`, a `hover` over a figure, or with neither, a call for the picture.

    A field of the toolbar sends its `text`, and any other control its `values`.
    """

    model_config = ConfigDict(allow_inf_nan=False)

    control: str | None = None
    hover: str | None = None
    values: Annotated[list[Coordinate], Field(max_length=800)] = []
    text: str | None = None
    final: bool = True
    typed: bool = False
    dark: bool = False
    type_scale: Annotated[float, Field(ge=0.5, le=4)] = 1


class Conversation:
    """The answers to one stage. It remembers the last frame, to send only the differences."""

    def __init__(self) -> None:
        self._sent: dict[tuple[str, str, int], bytes] = {}

    def answer(self, live: LiveLesson[P], request: Request) -> dict[str, Any]:
        if request.hover is not None:
            hover = stage.hovers.get(request.hover) if (stage := live.shown.stage) else None
            return {"hover": hover(*request.values) if hover and len(request.values) == 2 else ""}
        try:
            shown, refusal = _applied(live, request), None
        except ValueError as error:
            shown, refusal = live.shown, error
        problem = refusal or shown.error
        screen = shown.screen(DARK if request.dark else LIGHT)
        drawn = screen.figures if screen else {}
        figures = {name: with_type_scaled(each, request.type_scale) for name, each in drawn.items()}
        described = figures if request.final else {}
        formulas = shown.formulas()
        cells = [{"cells": each.cells(), "caption": each.caption} for each in formulas]
        before, self._sent = self._sent, {}

        def if_changed(key: tuple[str, str, int], part: Any) -> Any:
            self._sent[key] = to_json(part)
            return None if before.get(key) == self._sent[key] else part

        return {
            "revision": shown.revision,
            "final": request.final,
            "problem": in_plain_words(problem, live.lesson.params) if problem else "",
            "refused": request.control if refusal else None,
            "toolbar": if_changed(("", "toolbar", 0), _toolbar(live.toolbar(shown))),
            "formulas": if_changed(("", "formulas", 0), cells),
            "figures": {
                name: {
                    kind: [
                        if_changed((name, kind, index), part) for index, part in enumerate(parts)
                    ]
                    for kind, parts in _parts(figure).items()
                }
                for name, figure in figures.items()
            },
            "descriptions": {name: description(each) for name, each in described.items()},
            **(_controls(screen.stage, shown.params) if screen else {"grid": None}),
        }


def _applied(live: LiveLesson[P], request: Request) -> Shown[P]:
    if request.control is None:
        return live.shown
    if request.text is not None:
        return live.enter(request.control, request.text)
    return live.gesture(
        request.control, request.values, is_final=request.final, is_typed=request.typed
    )


def _parts(figure: Figure) -> dict[str, list[Any]]:
    layout = dict(figure["layout"])
    return {"data": figure["data"], "images": layout.pop("images"), "layout": [layout]}


def _described(control: Any) -> dict[str, Any]:
    record = {name: value for name, value in vars(control).items() if name != "move"}
    if isinstance(control, Choice):
        record["options"] = [(as_text(value), text) for value, text in control.options.items()]
        record["value"] = as_text(control.value) if control.value in control.options else None
    elif isinstance(control, Ticks):
        record["options"] = list(control.options.values())
        record["value"] = [each in control.value for each in control.options]
    return record


def _toolbar(toolbar: Toolbar) -> dict[str, Any]:
    return {kind: list(map(_described, fields)) for kind, fields in vars(toolbar).items()}


def _controls(stage: Stage, params: Parameters) -> dict[str, Any]:
    return {
        "grid": stage.grid,
        "headlines": stage.headlines,
        "notes": stage.notes,
        "handles": list(map(_described, stage.handles)),
        "brushes": list(map(_described, stage.brushes)),
        "sliders": list(map(_described, stage.sliders)),
        "buttons": list(map(_described, stage.buttons)),
        "hovers": list(stage.hovers),
        "zoomed": {name: bool(getattr(params, field)) for name, field in stage.zooms.items()},
    }
