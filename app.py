"""The dashboard's entry: `streamlit run app.py`."""

import streamlit as st
from streamlit.delta_generator_singletons import context_dg_stack, get_default_dg_stack_value

from chanviz.hosts.streamlit.server import routes
from chanviz.lessons import ENTRIES
from chanviz.paths import ASSETS


def main() -> None:
    # A thread that has just run a dialog alone would draw the whole page inside it.
    context_dg_stack.set(get_default_dg_stack_value())
    st.set_page_config(page_icon=str(ASSETS / "logo.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"))
    st.html(ASSETS / "style.css")
    home = st.Page("pages/home.py", title="chanviz", default=True)
    chapters: dict[str, list[st.Page]] = {"": [home]}
    for name, entry in ENTRIES.items():
        chapters.setdefault(entry.chapter, []).append(st.Page(f"pages/{name}.py", title=entry.menu))
    st.navigation(chapters, position="top").run()


# As a plain script, a deep link on a fresh server would skip `main` for the legacy pages/ folder.
app = st.App(
    main,
    routes=routes.routes(),
    middleware=routes.middleware(),
    lifespan=routes.lifespan,
)
