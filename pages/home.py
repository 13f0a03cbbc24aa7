import streamlit as st

from chanviz.hosts.streamlit.course import show_course
from chanviz.hosts.streamlit.session import PREVIOUS_PAGE
from chanviz.hosts.streamlit.shelf import served_course
from chanviz.lessons import ENTRIES
from chanviz.paths import ASSETS

st.session_state[PREVIOUS_PAGE] = "home"
theme = st.context.theme.type or "light"

if course := served_course():
    show_course(course)

with st.container(key="story"):
    st.title("From counts to decisions to maps", anchor=False)
    st.markdown(
        "Count how often things happen, and you have a **point on a simplex** and a **belief** "
        "about where the truth lies. Beliefs become **decisions** by Bayes’ rule. A decision at "
        "every pixel becomes a **region map**. Everything here can be dragged, every picture "
        "downloads, and the address bar always holds a link to what you see. New to a lesson? "
        "Press **Tour** at its top."
    )

cards = st.grid(4)
for name, entry in ENTRIES.items():
    with cards.container(border=True, height="stretch", key=f"card-{name}"):
        st.caption(entry.chapter.upper())
        st.image(ASSETS / "gallery" / f"{name}-{theme}.png", width="stretch", alt=entry.title)
        st.page_link(f"pages/{name}.py", label=entry.title)
        st.markdown(entry.blurb)
