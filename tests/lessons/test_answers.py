"""Answers, and names with counts, become the same named counts in dirichlet and compare."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

import chanviz as cv
from chanviz.engine.data.uploads import Upload
from chanviz.engine.live import LiveLesson
from chanviz.engine.saving.bundle import bundle
from chanviz.lessons import LESSONS
from chanviz.lessons.onward import onward_from

TRAVEL = {"bike": 2, "bus": 3, "car": 1}
SURVEY = "Timestamp,Email,How do you travel?,Comment\n" + "".join(
    f"2026/03/0{n + 1} 10:1{n},a{n}@example.org,{answer},c{n}\n"
    for n, answer in enumerate(["bus", "bike", "bus", "car", "bus", "bike"])
)


def counted(lesson, text, **settings):
    numbers = cv.open_scene(lesson, data=cv.File(text.encode()), **settings).numbers()
    counts = numbers["counts" if lesson == "dirichlet" else "counts_a"]
    return dict(zip(numbers["bins"], counts, strict=True))


@pytest.mark.parametrize("lesson", ["dirichlet", "compare"])
@pytest.mark.parametrize(
    "text",
    [
        "bike\nbus\ncar\nbus\nbus\nbike\n",
        "How do you travel?\nbike\nBus\ncar\nbus \nbus\n\nbike\nN/A\n",
        SURVEY,
        "id,travel\n1,bus\n2,bike\n3,bus\n4,car\n5,bike\n6,bus\n",
        "bike,2\nbus,3\ncar,1\n",
        "mode\tn\t%\nbike\t2\t33.3%\nbus\t3\t50%\ncar\t1\t16.7%\nTotal\t6\t100%\n",
        "mode;percent;students\nbike;33;2\nbus;50;3\ncar;17;1\n",
        "bike,bus,car\n2,3,1\n",
    ],
)
def test_each_way_of_saving_a_survey_gives_the_same_counts(lesson, text):
    assert list(counted(lesson, text).items()) == list(TRAVEL.items())


@pytest.mark.parametrize("lesson", ["dirichlet", "compare"])
def test_codes_that_differ_in_capitals_stay_apart(lesson):
    assert counted(lesson, "type\nAA\nAa\naa\nAa\n") == {"AA": 1, "Aa": 2, "aa": 1}


def test_the_posterior_is_that_of_the_counted_answers():
    answers = np.random.default_rng(0).choice(["yes", "no", "not sure", "other"], 5000)
    scene = cv.open_scene("dirichlet", data=cv.File("\n".join(["Q", *answers]).encode()), alpha=1)
    numbers, tally = scene.numbers(), Counter(answers)
    alpha = [tally[name] + 1 for name in numbers["bins"]]
    np.testing.assert_allclose(numbers["mean"], stats.dirichlet(alpha).mean(), rtol=1e-12)
    assert dict(scene.entries())["counts [not sure]"] == tally["not sure"]


def test_many_answers_are_pooled_with_those_called_other():
    answers = [f"town {n:02}" for n in range(25) for _ in range(n + 2)] + ["Other"] * 90
    counts = counted("dirichlet", "\n".join(["Home", *answers]))
    assert len(counts) == 20
    assert counts["other"] == 90 + sum(range(2, 8))
    assert sum(counts.values()) == len(answers)


def test_a_list_of_counts_is_summed_over_its_groups():
    text = "travel,year,n\nbike,1,2\nbus,1,1\nbike,2,4\nbus,2,5\n"
    assert counted("dirichlet", text) == {"bike": 6, "bus": 6}
    assert counted("dirichlet", text, column="year") == {"1": 3, "2": 9}


@pytest.mark.parametrize("text", ["bike 12\non foot 30\ncar 8\n", "x\n1.5\n2.25\n3.5\n"])
def test_what_holds_no_answers_is_refused(text):
    with pytest.raises(ValueError, match="answers recur"):
        counted("dirichlet", text)


def test_a_drag_keeps_the_tables_counts_and_names():
    upload = Upload(b"Q\nred\nred\nblue\ngreen\nblack\nred\n", "table")
    live = LiveLesson(LESSONS["dirichlet"], {upload.name: upload})
    live.change({"names": ("x", "y", "z"), "alpha": (0.5,)})
    live.use_data(upload.name)
    assert onward_from(live.shown.scene)[0].settings["counts_a"] == (1, 1, 1, 3)
    params = live.gesture("add-2", [], is_final=True).params
    assert (params.data, params.counts, params.alpha) == ("", (1, 2, 1, 3), (0.5,))
    assert params.names == ("black", "blue", "green", "red")


def test_a_bundle_holds_the_answers_and_no_address(tmp_path):
    scene = cv.open_scene("dirichlet", data=cv.File(SURVEY.encode()))
    (tmp_path / "survey.zip").write_bytes(bundle(scene))
    again = cv.open_scene(tmp_path / "survey.zip")
    assert list(again.data.content) == ["How do you travel?"]
    assert again.numbers()["counts"] == (2, 3, 1)


@pytest.mark.parametrize("lesson", ["dirichlet", "compare"])
def test_the_steps_of_a_scale_keep_their_order(lesson):
    steps = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly Agree", "Don’t know"]
    text = "Was it easy?\n" + "".join(f"{step}\n" * (n + 2) for n, step in enumerate(steps[::-1]))
    assert list(counted(lesson, text).items()) == list(zip(steps, range(7, 1, -1), strict=True))


@pytest.mark.parametrize(
    ("n_bins", "expected"),
    [
        (2, {"1 to 2": 3, "3 to 5": 12}),
        (3, {"1 to 2": 3, "3": 3, "4 to 5": 9}),
        (5, {"1": 1, "2": 2, "3": 3, "4": 4, "5": 5}),
    ],
)
def test_bins_of_ratings_are_named_by_the_ratings_that_they_hold(n_bins, expected):
    text = "year,stars\n" + "".join(f"first,{n}\nsecond,{6 - n}\n" * n for n in range(1, 6))
    assert counted("compare", text, n_bins=n_bins) == expected


def test_groups_that_differ_only_in_capitals_are_one_group():
    text = "travel,glad\n" + "Bus,yes\nBus,no\nbus,yes\nTrain,no\nTrain,yes\n" * 2
    assert counted("compare", text, form="grouped", by="travel") == {"no": 2, "yes": 4}
