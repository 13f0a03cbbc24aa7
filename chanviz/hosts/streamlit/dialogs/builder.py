"""The dialog in which a tour is built from views of the lessons."""

import textwrap
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from chanviz.engine.links import split_link
from chanviz.engine.params import P
from chanviz.engine.tours.draft import tour_download
from chanviz.engine.tours.folder import TourFiles
from chanviz.engine.tours.format import MOST_CHOICES, MOST_TEXT, StepKeys
from chanviz.engine.tours.markup import to_html
from chanviz.engine.tours.tour import tour_of
from chanviz.figures.text import shortened
from chanviz.hosts.streamlit.components import mount
from chanviz.hosts.streamlit.keeping import keep_draft
from chanviz.hosts.streamlit.session import literal, peek, taken
from chanviz.hosts.streamlit.tour_bar import start_tour
from chanviz.hosts.streamlit.visit import Visit
from chanviz.lessons import LESSONS

TITLE = "Build a tour"

_MADE = "builder made"  # a key in the session
_CONCEALED = {"all": "Hide all results", "numbers": "Hide only numbers", "nothing": "Hide nothing"}


def builder_dialog(visit: Visit[P]) -> None:
    builder = _Builder(visit)
    if builder.kept.is_known:
        steps, editor = st.columns([2, 3], gap="medium")
        with steps:
            builder.show_steps()
        with editor:
            if builder.draft.steps:
                builder.show_step()
            else:
                st.markdown(
                    "Set up a picture in any lesson, come here, and press **Add this view**. Then "
                    "write what you want to say about it. Close this window to set up the next "
                    "picture. The draft stays until you close the browser’s tab."
                )
        builder.show_ending()
    keep_draft(visit.shelf, "keep-in-builder", is_wanted=True)


class _Builder:
    def __init__(self, visit: Visit[Any]) -> None:
        self.visit, self.shelf, self.kept = visit, visit.shelf, visit.shelf.kept_draft
        self.draft, self.scene = self.kept.draft, visit.live.shown.scene
        self.at = min(self.shelf.edited_step, len(self.draft.steps) - 1)

    def _key(self, name: str) -> str:
        """The fields start again from the draft after every change that is not their own."""
        return f"build-{name}-{self.shelf.n_rearrangements}"

    def _rearrange(self, action: Callable[[], object], then_at: int | None = None) -> None:
        self.shelf.n_rearrangements += 1
        try:
            action()
        except ValueError as error:
            self.shelf.refused_edit = f"That was not done: {error}."
            return
        self.shelf.edited_step = max(self.at if then_at is None else then_at, 0)
        self.kept.change()

    def _button(
        self, label: str, action: Callable[[], object], then_at: int | None = None, **more: Any
    ) -> None:
        st.button(label, on_click=self._rearrange, args=(action, then_at), **more)

    def _on_change(self, name: str, action: Callable[[Any], object]) -> dict[str, Any]:
        """A field's key and callback. A slow browser still sends the fields of an earlier step."""
        key = self._key(name)

        def changed() -> None:
            if key == self._key(name):
                action(peek(key))
                self.kept.change()

        return {"key": key, "on_change": changed}

    def _field(self, widget: Callable[..., Any], label: str, name: str, **more: Any) -> None:
        """`read` turns the field's value into changes of the step."""
        read = more.pop("read", lambda value: {name: value})
        edit = self._on_change(name, lambda value: self.draft.edit(self.at, **read(value)))
        widget(label, **edit, **more)

    def _text(self, label: str, name: str, height: int = 68) -> None:
        value = getattr(self.draft.steps[self.at], name)
        self._field(st.text_area, label, name, value=value, height=height, max_chars=MOST_TEXT)

    def show_steps(self) -> None:
        draft, at, scene = self.draft, self.at, self.scene
        step_key = self._key("step")
        retitle = self._on_change("tour", partial(setattr, draft, "title"))

        def add(has_view: bool) -> None:
            draft.insert(at + 1, StepKeys(**draft.keys_of(scene) if scene and has_view else {}))

        st.text_input("Title of the tour", draft.title, 100, **retitle)
        with st.container(horizontal=True):
            self._button(
                "Add this view", partial(add, True), at + 1, type="primary", disabled=not scene
            )
            self._button("Add text only", partial(add, False), at + 1)
        if draft.steps:
            with st.container(height=250, key="build-steps"):
                for index, step in enumerate(draft.steps):
                    self._button(
                        literal(f"{index + 1}. {_label(step)}"),
                        lambda: None,
                        index,
                        key=f"{step_key}-{index}",
                        type="secondary" if index == at else "tertiary",
                        width="stretch",
                    )
            with st.container(horizontal=True):
                for label, other in (("Move up", at - 1), ("Move down", at + 1)):
                    is_there = 0 <= other < len(draft.steps)
                    self._button(
                        label, partial(draft.swap, at, other), other, disabled=not is_there
                    )
                self._button("Remove", partial(draft.remove, at))
        place = self.visit.place
        tour = place.tour if place else tour_of(self.visit.live.lesson)
        label = literal(f"Add the steps of “{shortened(tour.title, 40)}”")
        self._button(label, partial(draft.add_tour, tour), len(draft.steps), type="tertiary")

    def show_step(self) -> None:
        draft, at, scene = self.draft, self.at, self.scene
        step = draft.steps[at]
        self._field(
            st.text_input, f"Title of step {at + 1}", "title", value=step.title, max_chars=100
        )
        text, question, notes, image = st.tabs(["Text", "Question", "Notes", "Image"])
        with text:
            self._text(r"Text, in Markdown with LaTeX as in \$\\alpha\$", "text", 140)
            try:
                preview = to_html(step.text, TourFiles(draft.files).image_url)
            except ValueError:
                preview = ""  # the mistake is named below
            mount("tour.js", "build-preview", html=preview)
            if scene:
                replace = partial(draft.edit, at, move=None)
                label = "Use this view instead" if step.scene else "Show this view with it"
                self._button(label, lambda: replace(**draft.keys_of(scene)))
        with question:
            self._show_question(step)
        with notes:
            self._text("Speaker’s notes", "notes", 140)
        with image:
            key = self._key("image")
            label = "An image, added at the end of the text"
            st.file_uploader(label, key=key, on_change=self._take_image, args=(key,))

    def _take_image(self, key: str) -> None:
        for file_name, content in taken(key):
            self._rearrange(partial(self._add_image, file_name, content))

    def _add_image(self, file_name: str, content: bytes) -> None:
        TourFiles({"image": content}).image_url("image")
        name = self.draft.add_file(file_name, content)
        text = f"{self.draft.steps[self.at].text}\n\n![{name.rpartition('.')[0]}]({name})"
        self.draft.edit(self.at, text=text.lstrip())

    def _show_question(self, step: StepKeys) -> None:
        self._field(st.text_input, "Question", "question", value=step.question, max_chars=MOST_TEXT)
        choices, number = st.columns(2)
        with choices:
            self._show_choices(step)
        with number:
            self._show_number(step)
        self._text("Explanation, shown after the answer", "answer")
        with st.container(horizontal=True):
            self._field(
                st.selectbox,
                "Until it is answered",
                "conceal",
                options=list(_CONCEALED),
                index=list(_CONCEALED).index(step.conceal),
                format_func=_CONCEALED.get,
                label_visibility="collapsed",
            )
            if scene := self.scene:
                label = f"Show this view with the answer{' instead' if step.reveal else ''}"
                self._button(label, partial(self.draft.reveal, self.at, scene))

    def _show_choices(self, step: StepKeys) -> None:
        def read(text: str) -> dict[str, Any]:
            lines = [line.strip() for line in text.splitlines() if line.strip()][:MOST_CHOICES]
            said = dict(zip(step.choices, step.feedback, strict=False))
            feedback = [said.get(line, "") for line in lines]
            return {"choices": lines, "feedback": feedback if any(feedback) else []}

        self._field(
            st.text_area,
            "Either choices, one on each line",
            "choices",
            value="\n".join(step.choices),
            read=read,
            height=100,
            max_chars=MOST_TEXT,
        )
        if step.choices:
            self._field(
                st.number_input,
                "The line of the right choice",
                "correct",
                value=step.correct,
                min_value=1,
                max_value=MOST_CHOICES,
            )

    def _show_number(self, step: StepKeys) -> None:
        try:
            measures = self.draft.measures(self.at, LESSONS, self.shelf.uploads)
        except ValueError:
            measures = {}
        names = list(dict.fromkeys(["", *measures, step.number]))
        self._field(
            st.selectbox,
            "Or a number of the picture",
            "number",
            options=names,
            index=names.index(step.number),
            format_func=lambda name: name or "None",
        )
        if step.number:
            self._field(
                st.number_input,
                f"Tolerance around {measures.get(step.number, float('nan')):.4g}",
                "tolerance",
                value=step.tolerance,
                min_value=0.0,
                format="%g",
            )
            self._field(st.checkbox, "Ask for a percentage", "percent", value=step.percent)

    def show_ending(self) -> None:
        problems = [self.shelf.refused_edit, self.kept.problem]
        self.shelf.refused_edit = ""
        if self.draft.steps:
            try:
                self._show_tour_buttons()
            except ValueError as error:
                problems += str(error).splitlines()
        if any(problems):
            st.warning("  \n".join(literal(each) for each in problems if each))

    def _show_tour_buttons(self) -> None:
        """A download button that was always there would miss the text that its own click enters."""
        self.draft.tour(LESSONS, self.shelf.uploads, compute=False)
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button("Try it from this step", icon=":material/play_arrow:"):
                tour = self.draft.tour(LESSONS, self.shelf.uploads)
                start_tour(self.visit, tour, list(tour.steps)[self.at])
                self.visit.open_dialog()
                st.rerun()
            if st.button("Check and make the file"):
                st.session_state[_MADE] = self.kept.revision
            if st.session_state.get(_MADE) != self.kept.revision:
                return
            tour = self.draft.tour(LESSONS, self.shelf.uploads)
            name, content = tour_download(tour)
            icon = ":material/download:"
            st.download_button(
                "Download", content, name, icon=icon, on_click="ignore", type="primary"
            )
            if tour.files:
                st.caption(literal(f"The zip holds these files, whole: {', '.join(tour.files)}"))


def _label(step: StepKeys) -> str:
    words = step.title or step.text or step.question or split_link(step.scene)[0] or "Empty"
    return textwrap.shorten(words, 50, placeholder="…")
