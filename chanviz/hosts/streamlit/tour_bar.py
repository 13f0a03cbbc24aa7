"""A tour's text, question and buttons, in the place of the lesson's heading."""

import html
from dataclasses import replace
from typing import Any

import streamlit as st

from chanviz.engine.params import P
from chanviz.engine.tours.tour import Tour, tour_of
from chanviz.hosts.streamlit.components import mount
from chanviz.hosts.streamlit.session import literal, peek
from chanviz.hosts.streamlit.shelf import Place
from chanviz.hosts.streamlit.visit import Visit


def start_tour(visit: Visit[P], own: Tour | None = None, at: int = 1) -> None:
    if own:
        visit.shelf.load(own)
    visit.go_to_stop(Place(own or tour_of(visit.live.lesson), "own_tour" if own else "tour", at))


def reset(visit: Visit[P]) -> None:
    """Back to the tour's stop, to the scene that a course page embeds, or to the opening."""
    visit.live.set_mode(None)
    if place := visit.place:
        visit.go_to_stop(place)
    elif "menu" in visit.options.hide and visit.first_params:
        visit.live.show(visit.first_params)
    else:
        visit.live.show(visit.live.lesson.opening_params)


def show_tour_bar(visit: Visit[P], place: Place) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="tour"):
        with st.container(gap=None, key="tour-text"):
            _show_text(visit, place)
        with st.container(horizontal=True, width="content", key="tour-buttons"):
            _show_buttons(visit, place)


def _show_text(visit: Visit[P], place: Place) -> None:
    shelf, tour, stop = visit.shelf, place.tour, place.stop
    count = f"step {stop.step} of {tour.stops[-1].step}{', the answer' if stop.is_answer else ''}"
    question = stop.question and {
        "html": stop.question.html,
        "choices": [each.html for each in stop.question.choices],
        "unit": stop.question.number.unit if stop.question.number else None,
    }
    mount(
        "tour.js",
        "tour-prose",
        lambda message: _answer(visit, place, message),
        at=place.at,
        is_slide=not stop.scene,
        heading=stop.title or tour.title,
        place=f"{tour.title} · {count}" if stop.title and tour.title else count,
        verdict=_verdict(visit, place),
        html=stop.html,
        question=question,
        notes=stop.notes if shelf.notes_at == place else "",
        problem=shelf.not_a_number[1]
        if shelf.not_a_number and shelf.not_a_number[0] == place
        else "",
    )


def _verdict(visit: Visit[P], place: Place) -> dict[str, str] | None:
    """On the answer that was given, or else just the right one."""
    if visit.shelf.answered and visit.shelf.answered[0] == place:
        _, typed, verdict = visit.shelf.answered
        yours = f" You answered {html.escape(typed)}." if typed else ""
        return {"kind": "right" if verdict.is_right else "wrong", "html": verdict.html + yours}
    question = place.tour.stops[place.at - 2].question if place.stop.is_answer else None
    if question and question.solution:
        return {"kind": "revealed", "html": f"<strong>The answer:</strong> {question.solution}"}
    return None


def _answer(visit: Visit[P], place: Place, message: dict[str, Any]) -> None:
    question, typed = place.stop.question, str(message.get("typed", "")).strip()[:40]
    if not question or message.get("at") != place.at or visit.place != place:
        return  # the page has moved on meanwhile
    if number := question.number:
        try:
            verdict = number.check(typed)
        except ValueError as error:
            visit.shelf.not_a_number = place, str(error)
            return
        typed += "" if "/" in typed or typed.endswith("%") else number.unit
    elif message.get("choice") in range(len(question.choices)):
        verdict = question.choices[int(message["choice"])].verdict
    else:
        return
    visit.go_to_stop(answer := replace(place, at=place.at + 1))
    visit.shelf.answered = answer, typed, verdict


def _show_buttons(visit: Visit[P], place: Place) -> None:
    shelf, stop, last = visit.shelf, place.stop, len(place.tour.stops)

    def go(at: int | None) -> None:
        if at:
            visit.go_to_stop(replace(place, at=min(at, last)))

    def toggle_notes() -> None:
        shelf.notes_at = None if shelf.notes_at == place else place

    steps = place.tour.steps
    st.menu_button(
        "Steps",
        list(steps),
        format_func=lambda at: literal(f"{steps[at].step}. {steps[at].label}"),
        key="tour-steps",
        on_click=lambda: go(peek("tour-steps")),
        type="tertiary",
    )
    if stop.notes:
        st.button("Notes", "tour-notes", on_click=toggle_notes, type="tertiary")
    st.button("End", "tour-end", on_click=visit.end_tour, type="tertiary")
    st.button("Back", "tour-back", on_click=go, args=(place.at - 1,), disabled=place.at == 1)
    st.button(
        "Reveal" if stop.question else "Next",
        "tour-next",
        on_click=go,
        args=(place.at + 1,),
        type="primary",
        disabled=place.at == last,
    )
