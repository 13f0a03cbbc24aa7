"""The Save menu, with the files that a lesson offers."""

from mimetypes import guess_type

import streamlit as st

from chanviz.engine.lesson import Downloads


def show_downloads(downloads: Downloads) -> None:
    with st.popover("Save"):
        st.caption(downloads.heading)
        for file in downloads.files:
            st.download_button(
                file.label,
                data=file.content,
                file_name=file.name,
                mime=guess_type(file.name)[0],
                icon=":material/download:",
                on_click="ignore",
            )
        st.caption(downloads.footnote, width=300)
