"""The course on the home page: its tours, with a link to each step."""

import streamlit as st

from chanviz.engine.tours.course import Course
from chanviz.engine.tours.tour import Tour
from chanviz.hosts.streamlit.session import literal
from chanviz.lessons import LESSONS
from chanviz.maths.reprs import counted


def show_course(course: Course) -> None:
    with st.container(key="course"):
        st.header("Your course", anchor=False)
        if not (tours := course.tours()):
            st.caption("The course’s folder has no tour yet.")
        for name, tour in tours.items():
            if isinstance(tour, str):
                lines = [f"{name}.toml was not opened:", *tour.splitlines()]
                st.error("  \n".join(map(literal, lines)))
                continue
            title = f"**{literal(tour.title or name)}** · {counted(len(tour.steps), 'step')}"
            with st.expander(title, expanded=len(tours) == 1):
                for at, stop in tour.steps.items():
                    st.page_link(
                        f"pages/{_lesson_at(tour, at)}.py",
                        label=literal(f"{stop.step}. {stop.label}"),
                        query_params={"course": name, "stop": str(at)},
                    )


def _lesson_at(tour: Tour, at: int) -> str:
    """A step with only text can stand on any lesson's page, and best on the next step's."""
    stops = (*tour.stops[at - 1 :], *reversed(tour.stops))
    return next((each.scene.lesson.name for each in stops if each.scene), next(iter(LESSONS)))
