"""Shortened names can still be told apart."""

import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from chanviz.figures.text import short_names, shortened

WORDS = st.sampled_from(["Stage", "I", "II", "III", "cancer", "north", "a", "#2", "…", "x" * 15])
NAMES = st.lists(WORDS, min_size=1, max_size=5).map(" ".join) | st.text(max_size=30)


@given(st.lists(NAMES, max_size=20), st.integers(3, 24))
@example(["same name here", "same name here", "same#1"], 6)
def test_short_names_differ_and_fit(names, most):
    short = short_names(names, most)
    assert len(set(short)) == len(names)
    assert all(len(name) <= most for name in short)


@given(st.text(max_size=30), st.integers(1, 24))
def test_a_shortened_text_fits(text, most):
    assert len(shortened(text, most)) <= most


def test_names_that_fit_stay():
    assert short_names(["bike", "bus", "by car"], 6) == ["bike", "bus", "by car"]


@pytest.mark.parametrize("most", range(5, 22))
@pytest.mark.parametrize("ending", ["cancer", "cancer, treated"])
def test_a_stage_is_never_read_as_another(most, ending):
    stages = ["I", "II", "III"]
    short = short_names([f"Stage {stage} {ending}" for stage in stages], most)
    assert [re.findall(r"\bI+\b", name) for name in short] == [[stage] for stage in stages]


def test_names_keep_their_beginning_where_that_tells_them_apart():
    names = ["Stage I cancer", "Stage II cancer", "Stage III cancer"]
    assert short_names(names, 12) == ["Stage I can…", "Stage II ca…", "Stage III c…"]
