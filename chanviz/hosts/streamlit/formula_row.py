"""Formulas side by side, which stack where the page is narrow."""

from collections.abc import Sequence

import streamlit as st

from chanviz.engine.controls.formulas import aligned


def show_formulas(*blocks: Sequence[str]) -> None:
    """Each block holds the lines of one aligned formula. Keep each line within a phone's width."""
    with st.container(horizontal=True, horizontal_alignment="center", gap="medium"):
        for lines in blocks:
            st.latex(aligned([r" \\[0.3em] ".join(lines)]), width="content")
