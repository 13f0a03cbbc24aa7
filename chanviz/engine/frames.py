"""The stage's messages: a request in, and a frame out that leaves out what has not changed."""

from dataclasses import fields
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from chanviz.engine.controls.stage import Stage
from chanviz.engine.links import to_json
from chanviz.engine.live import LiveLesson
from chanviz.engine.params import Coordinate
from chanviz.figures.description import description
from chanviz.figures.marks import Figure
from chanviz.figures.restyling import enlarged
from chanviz.figures.theme import DARK, LIGHT


class Request(BaseModel):
    """A gesture on `control`, a `hover` over a figure, or with neither, a call for the picture."""

    model_config = ConfigDict(allow_inf_nan=False)

    control: str | None = None
    hover: str | None = None
    values: Annotated[list[Coordinate], Field(max_length=800)] = []
    final: bool = True
    dark: bool = False
    type_scale: Annotated[float, Field(ge=0.5, le=4)] = 1


class Conversation:
    """The answers on one socket. It remembers the last frame, to send only the differences."""

    def __init__(self) -> None:
        self._sent: dict[tuple[str, str, int], bytes] = {}

    def answer(self, lesson: LiveLesson, request: Request, unasked: int = 0) -> bytes:
        """A frame that no request called for names, as `unasked`, the revision that did."""
        shown, refusal = lesson.shown, ""
        if request.hover is not None:
            hover = stage.hovers.get(request.hover) if (stage := shown.stage) else None
            return to_json(
                {"hover": hover(*request.values) if hover and len(request.values) == 2 else ""}
            )
        if request.control is not None:
            try:
                shown = lesson.gesture(request.control, request.values, request.final)
            except ValueError as error:
                refusal = str(error)
        view = shown.view(DARK if request.dark else LIGHT)
        figures = view.figures if view else {}
        figures = {name: enlarged(each, request.type_scale) for name, each in figures.items()}
        described = figures if request.final else {}
        return to_json(
            {
                "unasked": unasked,
                "revision": shown.revision,
                "final": request.final,
                "dark": request.dark,
                "problem": refusal or str(shown.error or ""),
                "figures": self._differences(figures),
                "descriptions": {name: description(each) for name, each in described.items()},
                **(_controls(view.stage, shown.params) if view else {"grid": None}),
            }
        )

    def _differences(self, figures: dict[str, Figure]) -> dict[str, Any]:
        """Each trace, image and layout, or null where it is as in the last frame."""
        before, self._sent = self._sent, {}

        def if_changed(key: tuple[str, str, int], part: Any) -> Any:
            self._sent[key] = to_json(part)
            return None if before.get(key) == self._sent[key] else part

        differences = {}
        for name, figure in figures.items():
            layout = dict(figure["layout"])
            parts = {"data": figure["data"], "images": layout.pop("images"), "layout": [layout]}
            differences[name] = {
                kind: [if_changed((name, kind, index), part) for index, part in enumerate(items)]
                for kind, items in parts.items()
            }
        return differences


def _controls(stage: Stage, params: Any) -> dict[str, Any]:
    def described(control: Any) -> dict[str, Any]:
        return {f.name: getattr(control, f.name) for f in fields(control) if f.name != "move"}

    return {
        "grid": stage.grid,
        "headlines": stage.headlines,
        "notes": stage.notes,
        "handles": [described(handle) for handle in stage.handles],
        "brushes": [described(brush) for brush in stage.brushes],
        "sliders": [described(slider) for slider in stage.sliders],
        "buttons": [described(button) for button in stage.buttons],
        "hovers": list(stage.hovers),
        "zoomed": {name: bool(getattr(params, field)) for name, field in stage.zooms.items()},
    }
