"""The dialog in which the presenter words a question and opens the poll."""

from typing import Any

import streamlit as st

from chanviz.engine.controls.vectors import with_entry
from chanviz.engine.names import LONGEST_NAME
from chanviz.engine.params import P, in_plain_words, updated
from chanviz.engine.poll import LONGEST_QUESTION, Poll
from chanviz.figures.theme import LIGHT
from chanviz.hosts.streamlit.polls.open_polls import OpenPoll
from chanviz.hosts.streamlit.server.addresses import EVERYWHERE, class_addresses
from chanviz.hosts.streamlit.session import literal
from chanviz.hosts.streamlit.visit import Visit

TITLE = "Ask the class"

_NO_NETWORK = "This computer is on no network. Join the one that the class uses, and try again."
_LOOPBACK_ONLY = """Students vote on their phones, but this server answers only on this computer.
To let them in, stop it and start it again with:

```
chanviz --host 0.0.0.0
```

Then everyone on your network can open chanviz, with no password.

If a proxy already serves the class, open this page at the address that students use."""


def ask_dialog(visit: Visit[P]) -> None:
    polling, params = visit.live.lesson.polling, visit.live.shown.params
    assert polling
    if visit.poll:
        st.info("A poll is open. Press **Close the poll** before you ask another question.")
        return
    if not (servers := class_addresses(st.context.url or "")):
        is_open = st.get_option("server.address") in EVERYWHERE
        st.markdown(_NO_NETWORK if is_open else _LOOPBACK_ONLY)
        return

    histogram, titles = 0, polling.histograms(params)
    if titles:
        places = range(len(titles))
        histogram = st.radio(
            "The class fills", places, format_func=lambda at: literal(titles[at]), horizontal=True
        )
    with st.form("ask", border=False):
        question = st.text_input("Question", max_chars=LONGEST_QUESTION)
        answers = st.text_area("Answers, one on each line", "\n".join(polling.bins(params)), 130)
        also = _main_figure_alone(visit)
        if titles:
            title = st.text_input("Name of this histogram", titles[histogram], LONGEST_NAME)
            also[polling.titles] = with_entry(titles, histogram, title)
        server = servers[0]
        if len(servers) > 1:
            server = st.selectbox("This computer’s address on the class’s network", servers)
        other = " The other one stays, unless you change the answers." if titles else ""
        st.caption(
            f"The histogram starts from zero.{other} "
            "The browser’s Back button returns to the present counts."
        )
        if not st.form_submit_button("Open the poll", type="primary"):
            return
    try:
        asked, titled = Poll(question, answers.splitlines()), updated(params, also)
        poll = OpenPoll(asked, polling, histogram, params=titled, server=server)
    except ValueError as error:
        st.error(literal(in_plain_words(error, type(params))))
        return
    visit.close_sweep()
    poll.show(visit.live)
    visit.poll = poll
    visit.open_dialog()
    st.rerun()


def _main_figure_alone(visit: Visit[P]) -> dict[str, Any]:
    """The QR code takes the room of the others."""
    scene = visit.live.shown.scene
    return {"panels": list(scene.figures(LIGHT))[:1]} if scene else {}
