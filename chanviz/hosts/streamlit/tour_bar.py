"""A tour's text and buttons, in the place of the lesson's heading."""

import streamlit as st

from chanviz.engine.params import P
from chanviz.engine.tours.tour import Tour, tour_of
from chanviz.hosts.streamlit.options import PageOptions
from chanviz.hosts.streamlit.session import OWN_TOUR, literal
from chanviz.hosts.streamlit.visit import Visit


def start_tour(visit: Visit[P], own: Tour | None = None) -> None:
    if own:
        st.session_state[OWN_TOUR] = own
    _go(visit, own or tour_of(visit.live.lesson), "own_tour" if own else "tour", 1)


def _go(visit: Visit[P], tour: Tour, option: str, stop: int) -> None:
    scene = tour.stops[stop - 1].scene
    options = PageOptions(**{**dict(visit.options), "tour": 0, "own_tour": 0, option: stop})
    if scene:
        visit.go_to(scene.lesson.name, scene.params, options)


def _under_way(visit: Visit[P]) -> tuple[Tour, str, int] | None:
    """The tour, the option that counts its stops, and the present stop."""
    options, own = visit.options, st.session_state.get(OWN_TOUR)
    if options.own_tour and own:
        return own, "own_tour", min(options.own_tour, len(own.stops))
    if options.tour:
        tour = tour_of(visit.live.lesson)
        return tour, "tour", min(options.tour, len(tour.stops))
    return None


def reset(visit: Visit[P]) -> None:
    """Back to the tour's stop, to the scene that a course page embeds, or to the opening."""
    visit.live.set_mode(None)
    if touring := _under_way(visit):
        _go(visit, *touring)
    elif "menu" in visit.options.hide and visit.first_params:
        visit.live.show(visit.first_params)
    else:
        visit.live.show(visit.live.lesson.opening_params)


def show_tour_bar(visit: Visit[P]) -> bool:
    """Whether a tour is under way."""
    if not (touring := _under_way(visit)):
        return False
    tour, option, at = touring
    stop, is_last = tour.stops[at - 1], at == len(tour.stops)

    def step(by: int) -> None:
        _go(visit, tour, option, min(max(at + by, 1), len(tour.stops)))

    with st.container(horizontal=True, vertical_alignment="center", key="tour"):
        with st.container(gap=None, key="tour-text"):
            place = f"step {stop.step} of {tour.stops[-1].step}"
            if stop.is_answer:
                place += ", the answer"
            st.caption(f"**{literal(tour.title) or 'Tour'}** · {place}")
            st.html(stop.html + (stop.question.html if stop.question else "") or "<p></p>")
        st.button("Back", "tour-back", on_click=step, args=(-1,), disabled=at == 1)
        label = "Reveal" if stop.question else "Next"
        st.button(label, "tour-next", on_click=step, args=(1,), type="primary", disabled=is_last)
        st.button("End", on_click=lambda: visit.set_options(tour=0, own_tour=0), type="tertiary")
    return True
