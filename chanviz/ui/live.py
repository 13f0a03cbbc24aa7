"""One viewer's state in one lesson. The page's widgets and the stage's socket both change it."""

import secrets
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

from chanviz.scenes import load_scene
from chanviz.scenes.codec import from_settings
from chanviz.scenes.data import Dataset
from chanviz.scenes.params import Changes, ParameterError, updated
from chanviz.scenes.stage import Stage

_BY_TOKEN: WeakValueDictionary[str, "LiveLesson"] = WeakValueDictionary()


@dataclass(frozen=True)
class Shown:
    """Parameters with their result and stage, or with the error that keeps them from having any."""

    params: Any
    revision: int
    result: Any = None
    stage: Stage | None = None
    error: ValueError | None = None


class LiveLesson:
    """Lives as long as the viewer's Streamlit session. Only its secret `token` leads to it."""

    def __init__(self, name: str, uploads: dict[str, Dataset]) -> None:
        self.name, self.scene, self.uploads = name, load_scene(name), uploads
        self.shown = Shown(self.scene.Params(), revision=0)
        self.token = secrets.token_urlsafe(24)
        self._slid: tuple[str, int, Stage] | None = None  # slider, revision, stage before it
        self._lock = threading.Lock()
        _BY_TOKEN[self.token] = self

    @staticmethod
    def find(token: str) -> "LiveLesson | None":
        return _BY_TOKEN.get(token)

    def open_link(self, pairs: Sequence[tuple[str, str]]) -> list[str]:
        """Applies a link's good values and returns a message for each bad one."""
        params, problems = from_settings(self.scene.Params, pairs)
        with self._lock:
            shown = self._evaluated(params)
            # Some values prove bad only against the data, such as a column that is not there.
            while isinstance(shown.error, ParameterError):
                name = shown.error.name
                default = self.scene.Params.model_fields[name].default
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
            if isinstance(error, ParameterError) and error.name in changes and self.shown.stage:
                raise error
            self.shown = shown

    def gesture(self, control: str, values: Sequence[float], is_final: bool) -> Shown:
        """The answer to a control of the stage. Only a final gesture changes the state."""
        with self._lock:
            if self.shown.stage is None:
                return self.shown
            # One slider, used again and again, keeps working from where it began. Otherwise a
            # release at its end would lose the proportions that it scales.
            stage = self.shown.stage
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
        revision = self.shown.revision + (not draft)
        try:
            result = self.scene.compute(
                params, self.uploads.get(getattr(params, "data", "")), draft
            )
        except ValueError as error:
            return Shown(params, revision, error=error.with_traceback(None))
        return Shown(params, revision, result, self.scene.stage(result))
