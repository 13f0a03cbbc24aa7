"""Formulas show every number and any name, and their rounded numbers add up."""

from decimal import Decimal
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from chanviz.engine.controls.formulas import Formula, adding_up, tex, tex_vector, word
from chanviz.figures.text import shortened

_PLAIN = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ",\N{THIN SPACE}")


def exact_value_of(text):
    """A number as the page writes it."""
    if text.startswith("10") and text[2:3] in tuple("⁻¹²³⁴⁵⁶⁷⁸⁹"):
        text = "1×" + text
    return Decimal(text.replace("×10", "e").translate(_PLAIN))


def value_of(text):
    return float(exact_value_of(text))


def texts_in(markup, tag):
    return [node.text or "" for node in ElementTree.fromstring(markup).iterfind(f".//{{*}}{tag}")]


def printed(formula, line):
    """The numbers on the right of a line."""
    return [exact_value_of(text) for text in texts_in(formula.cells()[2 * line + 1], "mn")]


@given(st.text(max_size=30))
@example("NUMBER")
@example("WORD41")
@example(r"} \href{x}{y} & $_^%")
@example("<mtext>NUMBER</mtext>")
@example("12")
def test_a_word_is_shown_as_typed_and_adds_no_markup(text):
    _, cell = Formula([f"{tex(1.5)} + {word(text)} + {tex(2)}"]).cells()
    assert texts_in(cell, "mtext") == [shortened(text, 24)]
    assert texts_in(cell, "mn") == ["1.5", "2"]
    _, usual = Formula([f"{tex(1.5)} + {word('a')} + {tex(2)}"]).cells()
    assert cell.count("<") == usual.count("<")


@given(st.lists(st.integers(0, 999_999), min_size=1, max_size=20))
def test_a_vector_hides_no_entry_and_its_rows_are_short(values):
    formula = Formula([tex_vector(values)])
    assert printed(formula, 0) == values
    root = ElementTree.fromstring(formula.cells()[1])
    for row in root.findall(".//{*}mtr") or [root]:
        assert len("".join(row.itertext())) <= 32


@given(st.lists(st.floats(1e-9, 1e9), min_size=2, max_size=20), st.integers(1, 5))
def test_rounded_shares_sum_to_1_and_stay_within_a_unit(weights, decimals):
    shares = np.divide(weights, sum(weights))
    rounded = adding_up(shares, decimals)
    assert sum(printed(Formula([tex_vector(rounded, 5)]), 0)) == 1
    assert rounded == pytest.approx(shares, abs=10**-decimals)
