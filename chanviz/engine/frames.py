"""The stage's messages: a request in, and a frame out that leaves out what has not changed."""

import json
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from chanviz.engine.controls.fields import Choice, Ticks, Toolbar
from chanviz.engine.controls.stage import Stage
from chanviz.engine.links import to_json
from chanviz.engine.live import LiveLesson, Shown
from chanviz.engine.params import Coordinate, P, Parameters, as_text, in_plain_words
from chanviz.figures.description import description
from chanviz.figures.marks import Figure
from chanviz.figures.raster import jpeg_source
from chanviz.figures.restyling import with_type_scaled
from chanviz.figures.theme import DARK, LIGHT

_HEAVY_BYTES = 40_000  # an image that takes 30 ms at 10 Mbit/s


class Request(BaseModel):
    """A gesture on `control`, a `hover` over a figure, or with neither, a call for the picture.

    A field of the toolbar sends its `text`, and any other control its `values`.
    """

    model_config = ConfigDict(allow_inf_nan=False, frozen=True)

    control: str | None = None
    hover: str | None = None
    values: Annotated[tuple[Coordinate, ...], Field(max_length=800)] = ()
    text: str | None = None
    final: bool = True
    typed: bool = False
    dark: bool = False
    type_scale: Annotated[float, Field(ge=0.5, le=4)] = 1


@dataclass(frozen=True)
class Frame:
    """All that the stage shows of one scene, in pieces of JSON. Viewers may share it."""

    toolbar: bytes
    formulas: bytes
    figures: dict[str, dict[str, list[bytes]]]
    controls: dict[str, bytes]


def frame_of(live: LiveLesson[P], shown: Shown[P], request: Request) -> Frame:
    screen = shown.screen(DARK if request.dark else LIGHT)
    drawn = screen.figures if screen else {}
    figures = {name: with_type_scaled(each, request.type_scale) for name, each in drawn.items()}
    described = figures if request.final else {}
    cells = [{"cells": each.cells(), "caption": each.caption} for each in shown.formulas()]
    controls = {
        "descriptions": {name: description(each) for name, each in described.items()},
        **(_controls(screen.stage, shown.params) if screen else {"grid": None}),
    }
    return Frame(
        toolbar=to_json(_toolbar(live.toolbar(shown))),
        formulas=to_json(cells),
        figures={name: _parts(figure) for name, figure in figures.items()},
        controls={name: to_json(each) for name, each in controls.items()},
    )


class Answer(NamedTuple):
    """`status` is one viewer's own. The answer to a hover has no frame."""

    status: dict[str, Any]
    frame: Frame | None = None


def answer_to(
    live: LiveLesson[P],
    request: Request,
    draw: Callable[[LiveLesson[P], Shown[P], Request], Frame] = frame_of,
) -> Answer:
    """Carries out the request."""
    if request.hover is not None:
        hover = stage.hovers.get(request.hover) if (stage := live.shown.stage) else None
        return Answer(
            {"hover": hover(*request.values) if hover and len(request.values) == 2 else ""}
        )
    try:
        shown, refusal = _applied(live, request), None
    except ValueError as error:
        shown, refusal = live.shown, error
    problem = refusal or shown.error
    status = {
        "revision": shown.revision,
        "final": request.final,
        "problem": in_plain_words(problem, live.lesson.params) if problem else "",
        "refused": request.control if refusal else None,
    }
    return Answer(status, draw(live, shown, request))


class Conversation:
    """The messages to one stage. It remembers the last frame, to send only the differences."""

    def __init__(self) -> None:
        self._sent: dict[Hashable, bytes] = {}
        self._inexact: set[Hashable] = set()  # the parts that went as JPEG

    def reply(self, live: LiveLesson[P], request: Request) -> bytes:
        return self.message(answer_to(live, request))

    def answer(self, live: LiveLesson[P], request: Request) -> dict[str, Any]:
        """The reply as the stage reads it."""
        return json.loads(self.reply(live, request))

    def message(self, answer: Answer, lossy: bool = False) -> bytes:
        """With `lossy`, heavy images go as JPEG. The next message without it makes them exact."""
        status, frame = answer
        if frame is None:
            return to_json(status)
        before, self._sent = self._sent, {}
        while self._inexact and not lossy:
            before.pop(self._inexact.pop(), None)

        def if_changed(key: Hashable, part: bytes) -> bytes:
            self._sent[key] = part
            return b"null" if before.get(key) == part else part

        def changed(name: str, kind: str) -> bytes:
            figure = frame.figures[name]
            parts = [if_changed((name, kind, n), part) for n, part in enumerate(figure[kind])]
            if lossy and kind == "images" and parts and len(parts[0]) > _HEAVY_BYTES:
                parts[0] = _as_jpeg(parts[0], figure["layout"][0])
                self._inexact.add((name, kind, 0))
            return b"[%b]" % b",".join(parts)

        figures = {
            name: _object({kind: changed(name, kind) for kind in kinds})
            for name, kinds in frame.figures.items()
        }
        return _object(
            {
                **{name: to_json(value) for name, value in status.items()},
                "toolbar": if_changed("toolbar", frame.toolbar),
                "formulas": if_changed("formulas", frame.formulas),
                "figures": _object(figures),
                **frame.controls,
            }
        )


def _object(members: dict[str, bytes]) -> bytes:
    return b"{%b}" % b",".join(b"%b:%b" % (to_json(name), each) for name, each in members.items())


def _as_jpeg(lowest_image: bytes, layout: bytes) -> bytes:
    """JPEG has no clear pixels, so it suits only an image with nothing but paper under it."""
    image = json.loads(lowest_image)
    if image["layer"] == "below":
        image["source"] = jpeg_source(image["source"], json.loads(layout)["plot_bgcolor"])
    return to_json(image)


def _applied(live: LiveLesson[P], request: Request) -> Shown[P]:
    if request.control is None:
        return live.shown
    if request.text is not None:
        return live.enter(request.control, request.text)
    return live.gesture(
        request.control, request.values, is_final=request.final, is_typed=request.typed
    )


def _parts(figure: Figure) -> dict[str, list[bytes]]:
    layout = dict(figure["layout"])
    parts = {"data": figure["data"], "images": layout.pop("images"), "layout": [layout]}
    return {kind: list(map(to_json, each)) for kind, each in parts.items()}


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
