"""One viewer's state in one lesson. The page's widgets and the stage's socket both change it."""

import secrets
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakValueDictionary

from chanviz.engine.controls.stage import Stage
from chanviz.engine.data.uploads import Uploads
from chanviz.engine.exploring.pin import Pin
from chanviz.engine.exploring.sweep import Sweep
from chanviz.engine.links import from_settings
from chanviz.engine.params import Changes, ParameterError, updated
from chanviz.engine.scene import Scene, View
from chanviz.figures.theme import Theme
from chanviz.lessons import load_scene

_BY_TOKEN: WeakValueDictionary[str, "LiveLesson"] = WeakValueDictionary()


@dataclass(frozen=True)
class Shown:
    """Parameters with their scene, or with the error that keeps them from having one.

    A `mode` puts a pinned scene or a sweep on the stage beside it.
    """

    params: Any
    revision: int
    mode: Pin | Sweep | None = None
    scene: Scene | None = None
    error: ValueError | None = None

    @property
    def result(self) -> Any:
        return self.scene.result if self.scene else None

    @property
    def stage(self) -> Stage | None:
        if self.scene and isinstance(self.mode, Sweep):
            return self.mode.stage(self.scene)
        return self.scene.stage if self.scene else None

    def view(self, theme: Theme) -> View | None:
        if self.scene and self.mode:
            return self.mode.view(self.scene, theme)
        return self.scene.view(theme) if self.scene else None


class LiveLesson:
    """Lives as long as the viewer's Streamlit session. Only its secret `token` leads to it."""

    def __init__(self, name: str, uploads: Uploads) -> None:
        self.name, self.module, self.uploads = name, load_scene(name), uploads
        self.shown = Shown(self.module.Params(), revision=0)
        self.token = secrets.token_urlsafe(24)
        self._slid: tuple[str, int, Stage] | None = None  # slider, revision, stage before it
        self._lock = threading.Lock()
        self.on_change: Callable[[int], None] = lambda _: None  # hears a widget's new revision
        _BY_TOKEN[self.token] = self

    @staticmethod
    def find(token: str) -> "LiveLesson | None":
        return _BY_TOKEN.get(token)

    def open_link(self, pairs: Sequence[tuple[str, str]]) -> list[str]:
        """Applies a link's good values and returns a message for each bad one."""
        params, problems = from_settings(self.module.Params, pairs)
        with self._lock:
            shown = self._evaluated(params)
            # Some values prove bad only against the data, such as a column that is not there.
            while isinstance(shown.error, ParameterError):
                name = shown.error.name
                default = self.module.Params.model_fields[name].default
                if getattr(shown.params, name) == default:
                    break
                problems.append(str(shown.error))
                shown = self._evaluated(updated(shown.params, {name: default}))
            self.shown = shown
        return problems

    def change(self, changes: Changes) -> None:
        """Raises a ParameterError, and changes nothing, if a value may not be."""
        with self._lock:
            shown = self._evaluated(updated(self.shown.params, changes))
            error = shown.error
            if isinstance(error, ParameterError) and error.name in changes and self.shown.scene:
                raise error
            self.shown = shown
        self.on_change(shown.revision)

    def show(self, params: Any) -> None:
        """Takes parameters as they are, even if their upload is absent."""
        with self._lock:
            self.shown = self._evaluated(params)

    def set_mode(self, mode: Pin | Sweep | None) -> None:
        with self._lock:
            self.shown = replace(self.shown, mode=mode, revision=self.shown.revision + 1)

    def gesture(self, control: str, values: Sequence[float], is_final: bool) -> Shown:
        """The answer to a control of the stage. Only a final gesture changes the state."""
        with self._lock:
            if (stage := self.shown.stage) is None:
                return self.shown
            # One slider, used again and again, keeps working from where it began. Otherwise a
            # release at its end would lose the proportions that it scales.
            if self._slid and self._slid[:2] == (control, self.shown.revision):
                stage = self._slid[2]
            changes = stage.changes(control, values)
            shown = self._evaluated(updated(self.shown.params, changes), draft=not is_final)
            if shown.error:
                raise shown.error
            if is_final:
                is_slider = any(slider.name == control for slider in stage.sliders)
                self.shown, self._slid = (
                    shown,
                    (control, shown.revision, stage) if is_slider else None,
                )
            return shown

    def _evaluated(self, params: Any, draft: bool = False) -> Shown:
        shown = Shown(params, self.shown.revision + (not draft), self.shown.mode)
        try:
            return replace(shown, scene=Scene(self.name, params, self.uploads, draft))
        except ValueError as error:
            return replace(shown, error=error.with_traceback(None))
