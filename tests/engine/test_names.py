"""Names as they are typed, linked and filled in."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chanviz.engine.names import Names, named
from chanviz.engine.params import Settings, as_text, validated


class Named(Settings):
    names: Names = ()


def typed(text):
    return validated(Named, {"names": text}).names


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("bike, bus,car", ("bike", "bus", "car")),
        (" sea  bass ,salmon, ", ("sea bass", "salmon")),
        ('"Paris, Texas", Paris', ("Paris, Texas", "Paris")),
        (",bus", ("", "bus")),
        ("(a),[b]", ("(a)", "[b]")),
        ('5" nails,6" nails', ('5" nails', '6" nails')),
        ("", ()),
    ],
)
def test_typed_names(text, names):
    assert typed(text) == names


def test_two_things_cannot_share_a_name():
    with pytest.raises(ValueError, match="names must be names that all differ; got bus, bus"):
        typed("bus, bus")


@given(st.lists(st.text('ab ,"2', max_size=4), max_size=5, unique_by=lambda t: tuple(t.split())))
def test_names_survive_a_link_and_a_box_and_stay_distinct(given_names):
    names = typed(given_names)
    assert typed(as_text(names)) == typed(as_text(names, ", ")) == names
    filled = named(names, ["1", "2", "3"])
    assert len(set(filled)) == 3 and all(filled)
    assert all(own in ("", shown) for own, shown in zip(names, filled, strict=False))
