"""The widget: one scene, which Python and any number of views on the page may change."""

import threading
import traceback
from collections.abc import Callable
from typing import Any
from uuid import uuid4

import traitlets
from anywidget import AnyWidget
from IPython.display import display, update_display

from chanviz.engine.frames import Conversation, Request
from chanviz.engine.links import to_json
from chanviz.engine.live import LiveLesson, Shown
from chanviz.engine.scene import Scene
from chanviz.hosts.notebook.library import library_version, packed_library
from chanviz.hosts.notebook.saving import files_of, still_of
from chanviz.hosts.web_files import modules
from chanviz.lessons.opening import scene_from


class LiveScene(AnyWidget):
    """What `live` returns.

    Attributes
    ----------
    scene : Scene
        The last state that had a picture. Assign a scene or a link to move the picture.
    height : int or None
        Of the figures, in pixels. By default it follows the width of the cell.
    """

    _esm = modules(__package__)["widget.js"]

    scene: "traitlets.TraitType[Scene, Scene | str]" = traitlets.TraitType()
    height = traitlets.Int(None, allow_none=True, min=200).tag(sync=True)
    # The page counts its finished gestures, as marimo runs cells again only for a trait it sets.
    gestures = traitlets.Int(0).tag(sync=True)

    def __init__(self, scene: Scene) -> None:
        self._first = scene
        self._key, self._is_displayed = uuid4().hex, False
        self._lock = threading.RLock()  # JupyterLab's messages come on a thread of their own
        self._live = _live_lesson(scene)
        self._view, self._conversation = "", Conversation()
        super().__init__()
        self.scene = scene
        self.on_msg(self._hear)

    def on_change(self, callback: Callable[[Scene], object]) -> None:
        """Calls `callback(scene)` after each finished gesture and each assignment to `scene`."""
        self.observe(lambda change: callback(change["new"]), "scene")

    def __repr__(self) -> str:
        return f"<Live{repr(self.scene)[1:]}"

    def _ipython_display_(self) -> None:
        data, metadata = self._repr_mimebundle_() or ({}, {})
        display(data, metadata=metadata, raw=True)  # type: ignore[no-untyped-call]
        self._send_still(display)
        self._is_displayed = True

    @traitlets.validate("scene")
    def _opened(self, proposal: Any) -> Scene:
        """A link may name the data that the widget already has."""
        value = proposal["value"]
        scene = value if isinstance(value, Scene) else scene_from(value, {}, self._live.uploads)
        with self._lock:
            if scene is not self._live.shown.scene:
                self._live = _live_lesson(scene)
                self.send({"changed": scene.lesson.name})
        return scene

    @traitlets.observe("scene")
    def _renew_still(self, _: Any) -> None:
        if self._is_displayed:
            self._send_still(update_display)

    def _send_still(self, show: Callable[..., object]) -> None:
        show(still_of(self.scene, self._key), raw=True, display_id=self._key)

    def _hear(self, _: Any, message: dict[str, Any], __: Any) -> None:
        """Every question is answered, or its view would wait for ever."""
        with self._lock:
            before = self._live.shown
            try:
                self.send({"answers": message["id"]}, [self._answer(message)])
            except Exception as error:
                self.send({"answers": message["id"], "error": _in_a_line(error)})
                raise
            if (shown := self._live.shown) is before:
                return
            self.send({"changed": self._live.lesson.name, "by": message.get("view")})
            try:
                if shown.scene:
                    self.scene = shown.scene
            except Exception as error:
                self.send({"error": f"A callback failed. {_in_a_line(error)}"})
                raise

    def _answer(self, message: dict[str, Any]) -> bytes:
        match message["kind"]:
            case "frame":
                if message["view"] != self._view:  # it has not seen the last frame
                    self._view, self._conversation = message["view"], Conversation()
                request = Request.model_validate(message["request"])
                return self._conversation.reply(self._live, request)
            case "library":
                return packed_library()
            case "files":
                menu = files_of(self.scene)
                files = [(each.label, each.name) for each in menu.files]
                return to_json({**vars(menu), "files": files})
            case "file":
                offered = {each.name: each for each in files_of(self.scene).files}
                return offered[message["name"]].content()
            case "reset":
                self._live = _live_lesson(self._first)
        lesson = self._live.lesson.name
        return to_json({"lesson": lesson, "key": self._key, "version": library_version()})


def _live_lesson(scene: Scene) -> LiveLesson[Any]:
    """Nothing is computed again."""
    live = LiveLesson(scene.lesson, dict(scene.uploads))
    live.shown = Shown(scene.params, revision=0, scene=scene)
    return live


def _in_a_line(error: Exception) -> str:
    if isinstance(error, ValueError):
        return str(error)
    return traceback.format_exception_only(error)[-1].strip()
