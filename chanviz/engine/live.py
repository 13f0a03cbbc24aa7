"""One viewer's state in one lesson. Every gesture becomes new parameters and a new scene."""

import threading
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Generic, Literal

from chanviz.cache import cached
from chanviz.engine.controls.data_fields import data_toolbar
from chanviz.engine.controls.fields import Box, Field, Toolbar
from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.history import History, Undoable
from chanviz.engine.controls.panel_fields import panel_fields
from chanviz.engine.controls.stage import Slider, Stage
from chanviz.engine.controls.vectors import shared_out
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.data.references import Reference, file_of
from chanviz.engine.data.uploads import Uploads, chosen_data, data_name, references_in
from chanviz.engine.exploring.pin import Pin
from chanviz.engine.exploring.sweep import Sweep
from chanviz.engine.lesson import Lesson
from chanviz.engine.links import from_settings
from chanviz.engine.params import (
    ALL_PANELS,
    Changes,
    P,
    ParameterError,
    Parameters,
    defaults_of,
    updated,
)
from chanviz.engine.scene import Scene, Screen
from chanviz.figures.restyling import without_layers
from chanviz.figures.theme import Theme

# "numbers" are the headlines, notes, formulas and hover texts; "all" adds the `result` layer.
Conceal = Literal["all", "numbers", "nothing"]


@dataclass(frozen=True)
class Shown(Generic[P]):
    """Parameters with their scene, or with the error that keeps them from having one.

    A `mode` puts a pinned scene or a sweep on the stage beside it. While a question waits for its
    answer, there is no mode, and what `conceal` names is in none of `stage`, `screen` and
    `formulas`.
    """

    params: P
    revision: int
    mode: Pin | Sweep | None = None
    scene: Scene | None = None
    error: ValueError | None = None
    conceal: Conceal = "nothing"

    @property
    def is_concealed(self) -> bool:
        return self.conceal != "nothing"

    @property
    def stage(self) -> Stage | None:
        if self.scene and self.is_concealed:
            return replace(self.scene.stage, headlines=(), notes=(), hovers={})
        if self.scene and isinstance(self.mode, Sweep):
            return self.mode.stage(self.scene)
        return self.scene.stage if self.scene else None

    def with_panels(self, panels: Sequence[str]) -> "Shown[P]":
        scene = self.scene.with_panels(panels) if self.scene else None
        return replace(self, params=updated(self.params, {"panels": panels}), scene=scene)

    def screen(self, theme: Theme) -> Screen | None:
        if self.scene and self.mode:
            return self.mode.screen(self.scene, theme)
        if not (self.scene and (stage := self.stage)):
            return None
        figures = self.scene.figures(theme)
        if self.conceal == "all":
            figures = {name: without_layers(each, ["result"]) for name, each in figures.items()}
        return Screen(figures, stage)

    def formulas(self) -> list[Formula]:
        return self.scene.formulas() if self.scene and not self.is_concealed else []


class LiveLesson(Generic[P]):
    """A method that raises a ValueError changes nothing."""

    def __init__(self, lesson: Lesson[P], uploads: Uploads) -> None:
        self.lesson, self.uploads = lesson, uploads
        self.shown = Shown(lesson.params(), revision=0)
        self._slid: tuple[str, int, Stage] | None = None  # slider, revision, stage before it
        self._typed: tuple[str, int, dict[int, float]] = "", 0, {}  # vector, revision, entries
        self._left: dict[str, Changes] = {}  # by data: its own parameters, when it was last shown
        self._panels: dict[type, tuple[str, ...]] = {}  # by view, when it was last shown
        self._held: Pin | Sweep | None = None  # the mode, while the scene is concealed
        self._histories: dict[Hashable, History] = {}
        self.lock = threading.RLock()

    def data(self, params: P) -> Dataset | None:
        """The sample or upload that the parameters name, unless it is absent."""
        with suppress(ValueError):
            return chosen_data(self.lesson.data, params, self.uploads)
        return None

    def toolbar(self, shown: Shown[P]) -> Toolbar:
        if isinstance(shown.mode, Sweep):
            return Toolbar()
        params, scene = shown.params, shown.scene
        toolbar = self.lesson.toolbar(params) + (scene.view.toolbar() if scene else Toolbar())
        if scene and not shown.mode:
            toolbar += Toolbar(panels=panel_fields(scene))
        if shown.is_concealed:
            fields, settings = map(_without_hints, (toolbar.fields, toolbar.settings))
            toolbar = replace(toolbar, fields=fields, settings=settings)
        if self.lesson.data is None:
            return toolbar
        data, in_use = self.data(params), scene.stage.chosen if scene else {}
        return (
            data_toolbar(self.lesson.data, params, self.uploads, data=data, in_use=in_use) + toolbar
        )

    def open_link(
        self, pairs: Sequence[tuple[str, str]], conceal: Conceal | None = None
    ) -> list[str]:
        """Applies a link's good values and returns a message for each bad one."""
        params, problems = from_settings(self.lesson.params, pairs)
        with self.lock:
            shown = self._evaluated(params)
            # Some values prove bad only against the data, such as a column that is not there.
            while isinstance(shown.error, ParameterError):
                params = updated(shown.params, defaults_of(self.lesson.params, [shown.error.name]))
                if params == shown.params:
                    break
                problems.append(str(shown.error))
                shown = self._evaluated(params)
            self._adopt(shown, conceal)
        return problems

    def show(self, params: Parameters, conceal: Conceal | None = None) -> None:
        """Takes parameters as they are, even if their upload is absent.

        `conceal` begins with them, so that no frame comes between. None leaves it as it is.
        """
        assert isinstance(params, self.lesson.params)
        with self.lock:
            self._adopt(self._evaluated(params), conceal)

    def set_conceal(self, conceal: Conceal) -> None:
        with self.lock:
            self._adopt(replace(self.shown, revision=self.shown.revision + 1), conceal)

    def set_mode(self, mode: Pin | Sweep | None) -> None:
        with self.lock:
            self._held = None
            self._adopt(replace(self.shown, mode=mode, revision=self.shown.revision + 1))

    def _adopt(self, shown: Shown[P], conceal: Conceal | None = None) -> None:
        """A pin or a sweep shows results, so it waits until they are no longer concealed."""
        shown, mode = replace(shown, conceal=conceal or shown.conceal), shown.mode or self._held
        self._held, mode = (mode, None) if shown.is_concealed else (None, mode)
        self.shown = replace(shown, mode=mode)

    def change(self, changes: Changes) -> Shown[P]:
        """Only a value that is bad in itself is refused. Any other may lead to a state without a
        picture, such as on the way from one pair of columns to another."""
        with self.lock:
            before = self.shown.scene
            if before and set(changes) == {"panels"}:
                shown = replace(self.shown, revision=self.shown.revision + 1)
                self.shown = shown.with_panels(changes["panels"])
                return self.shown
            shown = self._evaluated(self._changed(changes))
            error = shown.error
            if isinstance(error, ParameterError) and error.name in changes and before:
                raise error
            # Panels were chosen for one view. Another one has its own, or shows all.
            if before and shown.scene and type(shown.scene.view) is not type(before.view):
                self._panels[type(before.view)] = before.params.panels
                if "panels" not in changes:
                    shown = shown.with_panels(self._panels.get(type(shown.scene.view), ALL_PANELS))
            self.shown = shown
            return shown

    def use_data(self, name: str) -> None:
        """Shows a sample or an upload, in a view that uses it."""
        with self.lock:
            self.change({"data": name, **self._to_show_data()})

    def use_table(self, reference: Reference) -> None:
        """Read in another way, a table keeps its settings if they still give a picture."""
        with self.lock:
            params, changes = self.shown.params, {"data": str(reference), **self._to_show_data()}
            if file_of(data_name(params)) != reference.file:
                self.change(changes)
                return
            self.show(updated(params, changes))
            if self.shown.error and self.lesson.data:
                defaults = defaults_of(self.lesson.params, self.lesson.data.own_parameters)
                self.show(updated(params, defaults | changes))

    def _to_show_data(self) -> Changes:
        choice, params = self.lesson.data, self.shown.params
        return choice.to_show(params) if choice and not choice.is_used(params) else {}

    def enter(self, name: str, text: str) -> Shown[P]:
        """The answer to a field of the toolbar, which may have left it in the meantime."""
        with self.lock:
            field = self.toolbar(self.shown).named(name)
            return self.change(field.changes(text)) if field else self.shown

    def gesture(
        self, control: str, values: Sequence[float], *, is_final: bool, is_typed: bool = False
    ) -> Shown[P]:
        """The answer to a handle, slider or button. Only a final gesture changes the state."""
        with self.lock:
            if (stage := self._stage_for(control)) is None:
                return self.shown
            slider = next((each for each in stage.sliders if each.name == control), None)
            changes = stage.changes(control, values)
            if (undoable := stage.undoable) and is_final:
                history = self._history_up_to(undoable)
                if control == "undo":
                    changes = undoable.move(history.undo(undoable.earlier))
                elif control == "redo":
                    changes = undoable.move(history.redo())
            if slider and is_typed and values:
                changes = {**changes, **self._typed_shares(slider, values[0])}
            shown = self._evaluated(self._changed(changes), draft=not is_final)
            if shown.error:
                raise shown.error
            if is_final:
                self.shown, self._slid = shown, (control, shown.revision, stage) if slider else None
                if shown.stage and shown.stage.undoable:
                    self._history_up_to(shown.stage.undoable)
            return shown

    def dragged(self, control: str, values: Sequence[float]) -> P:
        """The parameters of a gesture's draft, which is not computed here."""
        with self.lock:
            stage = self._stage_for(control)
            return self._changed(stage.changes(control, values) if stage else {})

    def _stage_for(self, control: str) -> Stage | None:
        """One slider, used again and again, keeps working from where it began. Otherwise a release
        at its end would lose the proportions that it scales."""
        if self._slid and self._slid[:2] == (control, self.shown.revision):
            return self._slid[2]
        return self.shown.stage

    def _history_up_to(self, undoable: Undoable) -> History:
        """It takes note of the value, which Reset or a link may also have changed."""
        history = self._histories.setdefault(undoable.key, History(undoable.value))
        history.record(undoable.value)
        return history

    def _typed_shares(self, slider: Slider, value: float) -> Changes:
        """Shares that are typed one after another all hold, for as long as they can."""
        if (entry := slider.share) is None:
            return {}
        is_next = self._typed[:2] == (entry.parameter, self.shown.revision)
        earlier = [item for item in self._typed[2].items() if is_next and item[0] != entry.position]
        for first in range(len(earlier) + 1):
            held = {**dict(earlier[first:]), entry.position: value}
            with suppress(ValueError):
                shares = shared_out(entry.values, 1, held)
                self._typed = entry.parameter, self.shown.revision + 1, held
                return {entry.parameter: shares}
        return {}

    def _changed(self, changes: Changes) -> P:
        """Data that is chosen again gets back what was set for it."""
        params, choice = self.shown.params, self.lesson.data
        if choice is None or "data" not in changes:
            return updated(params, changes)
        old, new = data_name(params), changes["data"]
        if new == file_of(old):
            return updated(params, {**changes, "data": old})
        if file_of(new) == file_of(old):  # another part of the same file
            return updated(params, changes)
        self._left[file_of(old)] = params.model_dump(include={"data", *choice.own_parameters})
        others = {name: value for name, value in changes.items() if name != "data"}
        with suppress(KeyError, ParameterError):
            return updated(params, {**self._left[new], **others})
        if new in self.uploads and (reading := self.uploads[new].reading):
            changes = {**changes, "data": str(reading)}
        return updated(params, {**defaults_of(type(params), choice.own_parameters), **changes})

    def _evaluated(self, params: P, draft: bool = False) -> Shown[P]:
        revision = self.shown.revision + int(not draft)
        shown = Shown(params, revision, self.shown.mode, conceal=self.shown.conceal)
        try:
            if not draft and not references_in(self.lesson.data, params):
                return replace(shown, scene=_shared_scene(self.lesson, params))
            return replace(shown, scene=Scene(self.lesson, params, self.uploads, draft))
        except ValueError as error:
            return replace(shown, error=error.with_traceback(None))


@cached(16)
def _shared_scene(lesson: Lesson[P], params: P) -> Scene:
    """A class that opens one link has it computed once. Such a scene knows no upload."""
    return Scene(lesson, params, {})


def _without_hints(fields: Sequence[Field]) -> list[Field]:
    """An empty box for numbers shows those in use, which may be estimates."""
    return [
        replace(each, placeholder="") if isinstance(each, Box) and each.is_numeric else each
        for each in fields
    ]
