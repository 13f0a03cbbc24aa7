"""A tour's text and buttons, in the place of the lesson's heading."""

import streamlit as st

from chanviz.engine.saving.tour import Tour, tour_of
from chanviz.hosts.streamlit.options import PageOptions
from chanviz.hosts.streamlit.session import OWN_TOUR, Lesson, go_to, literal


def start_tour(lesson: Lesson, own: Tour | None = None) -> None:
    if own:
        st.session_state[OWN_TOUR] = own
    _visit(lesson, own or tour_of(lesson.live.name), "own_tour" if own else "tour", 1)


def _visit(lesson: Lesson, tour: Tour, option: str, stop: int) -> None:
    scene = tour.stops[stop - 1].scene
    options = PageOptions(**{**dict(lesson.options), "tour": 0, "own_tour": 0, option: stop})
    go_to(scene.lesson, scene.params, options)


def _under_way(lesson: Lesson) -> tuple[Tour, str, int] | None:
    """The tour, the option that counts its stops, and the present stop."""
    options, own = lesson.options, st.session_state.get(OWN_TOUR)
    if options.own_tour and own:
        return own, "own_tour", min(options.own_tour, len(own.stops))
    if options.tour:
        tour = tour_of(lesson.live.name)
        return tour, "tour", min(options.tour, len(tour.stops))
    return None


def reset(lesson: Lesson) -> None:
    """Back to the tour's stop, to the scene that a course page embeds, or to the defaults."""
    lesson.live.set_mode(None)
    if touring := _under_way(lesson):
        _visit(lesson, *touring)
    elif "menu" in lesson.options.hide and lesson.first_params:
        lesson.live.show(lesson.first_params)
    else:
        lesson.live.show(lesson.live.module.Params())


def show_tour_bar(lesson: Lesson) -> bool:
    """Whether a tour is under way."""
    if not (touring := _under_way(lesson)):
        return False
    tour, option, at = touring
    stop, is_last = tour.stops[at - 1], at == len(tour.stops)

    def step(by: int) -> None:
        _visit(lesson, tour, option, min(max(at + by, 1), len(tour.stops)))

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
