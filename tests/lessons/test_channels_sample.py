"""The channels lesson's view of a pasted or uploaded sample."""

import io

import numpy as np
import pandas as pd
import pytest
from plotly import graph_objects as go

from chanviz.lessons.channels import LESSON
from chanviz.lessons.channels.cells import READERS
from tests.lessons.looking import live, opened, places, trace, uploaded

NORTH = np.r_[-10:10, -9:11]


def table(cells, heading=None):
    lines = [*([heading] if heading else []), *map(str, cells)]
    return uploaded("\n".join(lines).encode(), "mine.csv", "table")


def decoded(cells, heading=None, **settings):
    return opened("channels", table(cells, heading), view="sample", **settings)


@pytest.mark.parametrize(
    ("cells", "heading", "settings"),
    [
        (NORTH % 360, None, {}),
        (NORTH, "Wind direction", {}),
        (NORTH, None, {"cycle": "compass"}),
        (NORTH, None, {"domain": "angle"}),
        (["N", "NNW", "north", "NNE"] * 10, "wind", {}),
    ],
)
def test_forty_bearings_are_one_mode_at_the_top_of_a_compass(cells, heading, settings):
    scene = decoded(cells, heading, **settings)
    found, dial = scene.numbers(), scene.figures()["sample"]
    assert (found["modes_found"], found["n_samples"], found["cycle"]) == (1, 40, "compass")
    assert abs((found["strongest_mode"] + 180) % 360 - 180) < 3
    assert places(dial, "mode 1")[-1] == pytest.approx([0, 1.43], abs=0.1)
    ticks = dict(zip(trace(dial, "scale")["text"], places(dial, "scale"), strict=True))
    np.testing.assert_allclose([ticks["N"], ticks["E"]], [[0, 0.78], [0.78, 0]], atol=1e-9)
    assert dial["layout"]["yaxis"]["scaleanchor"] == "x"


@pytest.mark.parametrize(
    ("cells", "settings", "reading"),
    [
        (["23:40", "0:20", "11:50 PM", "00:10:00"] * 5, {}, "00:00"),
        (["Sun", "Monday", "mon", "Tues"] * 8, {}, "1.0 (Mon)"),
        (["Dec", "January", "Jan", "Feb"] * 8, {}, "1.0 (Jan)"),
        (["2025-12-28 06:00"] * 20, {"cycle": "weekdays"}, "7.0 (Sun)"),
        ([-0.1, 0.1] * 10, {"cycle": "radians", "sample_channels": 8}, "0.000"),
        ([179, 3] * 10, {"cycle": "orientation", "sample_channels": 8}, "1.0°"),
        ([9.9, 10.3] * 10, {"cycle": "other", "period": 5, "sample_channels": 8}, "0.10"),
    ],
)
def test_other_periods_work_alike(cells, settings, reading):
    scene = decoded(cells, "when", **settings)
    assert [each.value for each in scene.stage.headlines[:2]] == ["1", reading]
    for figure in scene.figures().values():
        go.Figure(figure)


@pytest.mark.parametrize(
    ("cell", "hours"),
    [("12:30 am", 0.5), ("12 PM", 12), ("7h15", 7.25), ("2025-01-02T06:00:36Z", 6.01)],
)
def test_clock_times(cell, hours):
    assert READERS["hours"](cell) == pytest.approx(hours)


def test_unreadable_times_are_named_and_a_first_time_is_no_heading():
    scene = decoded(["23:40", "0:10", "25:00", "0:20", "1:00"])
    assert scene.numbers()["n_samples"] == 4
    assert "cannot be read (row 2)" in scene.notes[0]
    with pytest.raises(ValueError, match="cycle must be hours"):
        scene.changed({"cycle": "months"})


def test_hours_as_plain_numbers_are_offered_their_circle(rng):
    upload = table((rng.normal(0, 1, 60) % 24).round(2))
    lesson = live("channels", **LESSON.opening.settings)
    lesson.uploads[upload.name] = upload
    lesson.use_data(upload.name)
    assert lesson.shown.stage.headlines[0].label == "Clear modes, if on a line"
    found = lesson.gesture("round", [], is_final=True).scene.numbers()
    assert (found["period"], found["modes_found"]) == (24, 1)
    assert lesson.enter("view", "density").scene.view.sample.periodic


def test_bearings_with_a_sign_are_offered_the_compass():
    lesson = live("channels", table(NORTH), view="sample")
    assert lesson.gesture("round", [], is_final=True).scene.numbers()["period"] == 360


def test_the_shipped_measurements_stay_on_a_line():
    for data in ("penguins", "iris", "wine"):
        lesson = live("channels", data, view="density")
        for name in lesson.toolbar(lesson.shown).named("column").options:
            assert not lesson.enter("column", name).scene.view.sample.periodic
    assert opened("channels", "iris", view="sample").numbers()["modes_found"] == 2


def test_the_tables_are_in_the_columns_units(rng):
    scene = decoded(np.r_[rng.normal(1000, 10, 150), rng.normal(1100, 10, 50)].round(2), "mass")
    files = LESSON.downloads(scene.view).files
    modes, channels = (pd.read_csv(io.BytesIO(each.content())) for each in files)
    assert modes["values"].tolist() == pytest.approx([1000, 1100], abs=4)
    assert ((modes["low"] < [1000, 1100]) & (modes["high"] > [1000, 1100])).all()
    assert channels["coefficients"].sum() == pytest.approx(200)
    assert dict(scene.entries())["channels: share high [2]"] == pytest.approx(
        channels["share_high"][1]
    )


def test_clock_times_are_the_default_column_but_timestamps_are_not():
    rows = [f"2026-03-{n + 1:02} 08:00,{7 + n % 5 / 3},23:{n:02}" for n in range(20)]
    assert decoded(rows, "Written,Slept,Bedtime").stage.chosen["column"] == "Bedtime"
    rows = [row.rpartition(",")[0] for row in rows]
    assert decoded(rows, "Written,Slept").stage.chosen["column"] == "Slept"


def test_the_dial_fills_its_panel_and_leaves_room_for_a_reading_at_its_side():
    north, east = (decoded((NORTH + turn) % 360, "bearing").figures()["sample"] for turn in (0, 90))
    assert north["layout"]["xaxis"]["range"][1] < 1.6 < 2 < east["layout"]["xaxis"]["range"][1]
