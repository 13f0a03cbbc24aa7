"""The channels lesson's own views."""

import pytest

from chanviz.maths.simplex import TRIANGLE


def test_values_merge_on_the_dial_and_one_traces_the_circle(viewer):
    viewer.open("channels").enter("domain", "Angle")
    viewer.drag("value-2", viewer.position("kernels", 0, 1))
    assert viewer.headlines[2] == "1 of 2"
    viewer.enter("count", "1")
    viewer.enter("view", "Triangle")
    viewer.drag("value-1", viewer.position("triangle", *([0.1, 0.1, 0.8] @ TRIANGLE)))
    assert float(viewer.settings["values"]) == pytest.approx(2 / 3, abs=0.005)
    assert viewer.headlines[::2] == ["1.000", "60.46%"]


def test_the_bin_origin_slides_over_an_uploaded_column(viewer):
    viewer.open("channels?view=density")
    with viewer.redrawn():
        viewer.upload("sizes.csv", b"mass,size\n" + b"1,10\n2,31\n5,47\n3,52\n9,110\n" * 9)
    viewer.enter("column", "size")
    viewer.drag("edge", viewer.position("histogram", 68, 0))
    assert float(viewer.settings["origin"]) == pytest.approx(0.8, abs=0.03)
    histogram, _, linear, _ = (float(text.rstrip("%")) for text in viewer.headlines)
    assert linear < histogram / 5


def test_the_coverages_differ_until_the_kernel_is_rectangular(viewer):
    viewer.open("channels?view=uncertainty&domain=angle")
    assert viewer.headlines[0] == "99.6%"
    viewer.drag("probe", viewer.position("coverage", 8, 90))
    assert viewer.settings["channel"] == "8"
    viewer.enter("kernel", "Rectangular")
    assert viewer.headlines[0] == viewer.headlines[1]


def test_the_openings_heading_is_dragged_and_read_back(viewer):
    viewer.arrive("channels").drag("value-1", viewer.position("kernels", -1, 0.2))
    assert float(viewer.headlines[0].rstrip("°")) == pytest.approx(168.7, abs=1)
    assert viewer.headlines[1] == "180.0°"


def test_bearings_around_north_are_one_mode_on_a_round_dial(viewer):
    cells = "\n".join(str(n % 360) for n in [*range(-10, 10), *range(-9, 11)])
    with viewer.arrive("channels").redrawn():
        viewer.upload("walk.csv", cells.encode())
    assert viewer.headlines[0] == "1"
    assert viewer.headlines[1].endswith("(N)")
    centre, north, east = (viewer.position("sample", *at) for at in [(0, 0), (0, 1), (1, 0)])
    assert centre[1] - north[1] == pytest.approx(east[0] - centre[0], abs=0.5)
    viewer.enter("cycle", "None: a line")
    assert viewer.headlines[0] == "2"
