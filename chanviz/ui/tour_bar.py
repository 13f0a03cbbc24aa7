"""A tour's text and buttons, in the place of the lesson's heading."""

import streamlit as st

from chanviz.scenes.tour import Tour, tour_of
from chanviz.ui.options import PageOptions
from chanviz.ui.session import Lesson, go_to, literal

_OWN_TOUR = "own tour"


def start_tour(lesson: Lesson, own: Tour | None = None) -> None:
    if own:
        st.session_state[_OWN_TOUR] = own
    _visit(lesson, own or tour_of(lesson.live.name), "own_tour" if own else "tour", 1)


def _visit(lesson: Lesson, tour: Tour, option: str, stop: int) -> None:
    scene = tour.stops[stop - 1].scene
    options = PageOptions(**{**dict(lesson.options), "tour": 0, "own_tour": 0, option: stop})
    go_to(scene.lesson, scene.params, options)


def show_tour_bar(lesson: Lesson) -> bool:
    """Whether a tour is under way."""
    options, own = lesson.options, st.session_state.get(_OWN_TOUR)
    if options.own_tour and own:
        tour, option = own, "own_tour"
    elif options.tour:
        tour, option = tour_of(lesson.live.name), "tour"
    else:
        return False

    at = min(getattr(options, option), len(tour.stops))
    stop, is_last = tour.stops[at - 1], at == len(tour.stops)

    def step(by: int) -> None:
        # Counted from the latest stop, as a key may be pressed again before the page has caught up.
        wanted = getattr(lesson.options, option) + by
        _visit(lesson, tour, option, min(max(wanted, 1), len(tour.stops)))

    with st.container(horizontal=True, vertical_alignment="center", key="tour"):
        with st.container(gap=None, key="tour-text"):
            place = f"step {stop.step} of {tour.stops[-1].step}" + ", the answer" * stop.is_answer
            st.caption(f"**{literal(tour.title) or 'Tour'}** · {place}")
            question = f" **Predict: {literal(stop.question)}**" if stop.question else ""
            st.markdown(literal(stop.text) + question)
        st.button("Back", "tour-back", on_click=step, args=(-1,), disabled=at == 1)
        label = "Reveal" if stop.question else "Next"
        st.button(label, "tour-next", on_click=step, args=(1,), type="primary", disabled=is_last)
        st.button("End", on_click=lambda: lesson.set_options(tour=0, own_tour=0), type="tertiary")
    return True
