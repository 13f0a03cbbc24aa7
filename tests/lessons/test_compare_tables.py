"""Every form of table that holds two histograms, read as its author meant it."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import gammaln

import chanviz as cv
from chanviz.lessons.compare.tables.pair import from_selection


@pytest.fixture
def opened(tmp_path):
    def open_text(text, link="compare", **settings):
        (tmp_path / "table.csv").write_text(text)
        return cv.open_scene(link, data=cv.File(tmp_path / "table.csv"), **settings)

    return open_text


def counts_of(scene):
    return [scene.numbers()[name].tolist() for name in ("counts_a", "counts_b")]


def log_factor(a, b):
    """Under a flat prior, B(a + b + 1) B(1) / (B(a + 1) B(b + 1))."""

    def log_beta(counts):
        return gammaln(np.add(counts, 1)).sum() - gammaln(np.sum(counts) + len(counts))

    return log_beta(np.add(a, b)) + log_beta(np.zeros(len(a))) - log_beta(a) - log_beta(b)


A, B = [120, 30, 8], [20, 110, 40]
LISTED = "".join(
    f"{group},{level},{count}\n"
    for group, counts in (("town", A), ("farm", B))
    for level, count in zip(("low", "mid", "high"), counts, strict=True)
)


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("A\tB\n120\t20\n30\t110\n8\t40", "count-columns"),
        ("120\t20\n30\t110\n8\t40", "count-columns"),
        ("size,town,farm\nlow,120,20\nmid,30,110\nhigh,8,40", "count-columns"),
        ("stars,town,farm\n1,120,20\n2,30,110\n3,8,40", "count-columns"),
        ("mm,town,farm\n0.5,120,20\n1.5,30,110\n2.5,8,40", "count-columns"),
        ("town,farm,sea\n120,20,1\n30,110,5\n8,40,7", "count-columns"),
        (
            "size,town n,share,farm n\nlow,120,.76,20\nmid,30,.19,110\nhigh,8,.05,40",
            "count-columns",
        ),
        ("low,mid,high\n120,30,8\n20,110,40", "count-rows"),
        ("place,low,mid,high\ntown,120,30,8\nfarm,20,110,40", "count-rows"),
        ("year,low,mid,high,Total\n2019,120,30,8,158\n2020,20,110,40,170", "count-rows"),
        ("group,low,mid,high\nx,120,30,8\ny,20,110,40\nz,1,2,3", "count-rows"),
        ("group,category,count\n" + LISTED, "count-list"),
        ("place,size,birds\n" + LISTED, "count-list"),
        ("stars,shop,n\n1,x,120\n1,y,20\n2,x,30\n2,y,110\n3,x,8\n3,y,40", "count-list"),
        ("g,c,n\nx,u,100\nx,v,30\nx,w,8\ny,u,20\ny,v,110\ny,w,40\nx,u,20", "count-list"),
    ],
)
def test_a_table_of_counts_gives_its_two_histograms(opened, text, form):
    scene = opened(text)
    assert (scene.numbers()["form"], counts_of(scene)) == (form, [A, B])
    assert scene.numbers()["log_bayes_factor"] == pytest.approx(log_factor(A, B), 1e-12)
    assert np.exp(scene.numbers()["log_bayes_factor"]) == pytest.approx(1.8e-31, 0.03, abs=0)
    assert scene.stage.notes[0].startswith("Read as counts in")
    assert scene.figures()
    # What a menu on the page does: it fixes every choice that was guessed.
    assert counts_of(scene.changed(scene.view.pair.chosen)) == [A, B]


def test_many_unnamed_bins_are_counts(opened, rng):
    a, b = (np.histogram(rng.normal(mean, 1, 400), 12, (-3, 3))[0].tolist() for mean in (0, 0.3))
    assert counts_of(opened(pd.DataFrame({"x": a, "y": b}).to_csv(index=False))) == [a, b]


def test_one_column_of_counts_is_compared_with_equal_bins(opened):
    scene = opened("face,throws\n1,8\n2,9\n3,7\n4,11\n5,6\n6,19\n")
    assert counts_of(scene) == [[8, 9, 7, 11, 6, 19], [10] * 6]


def test_bins_beyond_twenty_are_pooled_and_counted(opened):
    rows = "".join(f"{chr(97 + at)},{100 - at},{50 - at}\n" for at in range(26))
    scene = opened("letter,english,french\n" + rows)
    assert counts_of(scene)[0] == [*range(100, 81, -1), sum(range(75, 82))]
    assert "emptiest 7 of 26" in scene.stage.notes[1]


@pytest.mark.parametrize("index", [None, "subject"])
@pytest.mark.parametrize(
    ("n_a", "n_b", "decimals"), [(5, 5, 2), (12, 12, 0), (9, 6, 0), (70, 90, 0)]
)
def test_measurements_side_by_side_share_their_bins(opened, rng, n_a, n_b, decimals, index):
    a, b = rng.normal(170, 9, n_a).round(decimals), rng.normal(160, 9, n_b).round(decimals)
    table = pd.DataFrame({"men": pd.Series(a), "women": pd.Series(b)})
    scene = opened(table.to_csv(index=bool(index), index_label=index), n_bins=4)
    edges = np.histogram_bin_edges(np.append(a, b), 4)
    assert counts_of(scene) == [np.histogram(own, edges)[0].tolist() for own in (a, b)]
    assert scene.stage.notes[0].startswith(f"Read as observations side by side: {n_a} in 'men'")
    assert "left out" not in str(scene.stage.notes)


@pytest.mark.parametrize("answers", [["no", "unsure", "yes"], [1, 2, 3, 4, 5]])
@pytest.mark.parametrize("n_rows", [16, 200])
def test_answers_side_by_side_are_tallied(opened, rng, answers, n_rows):
    a, b = (rng.permutation([*answers, *rng.choice(answers, n_rows - len(answers))]) for _ in "ab")
    scene = opened(pd.DataFrame({"before": a, "after": b}).to_csv(index=False), n_bins=5)
    assert counts_of(scene) == [[(own == each).sum() for each in answers] for own in (a, b)]


@pytest.mark.parametrize(
    "text",
    [
        "group,score\n0,12\n0,15\n1,30\n1,33\n",
        "diet,score\nx,12\nx,15\ny,30\ny,33\n",
        "dose,score\n1,12.5\n1,15\n2,30\n2,33\n",
        "subject,condition,score\n1,x,12\n2,x,15\n1,y,30\n2,y,33\n",
        "count,spray\n12,x\n15,x\n30,y\n33,y\n",
    ],
)
def test_observations_in_groups_stay_observations(opened, text):
    scene = opened(text, n_bins=2)
    assert (scene.numbers()["form"], counts_of(scene)) == ("grouped", [[2, 0], [0, 2]])


def test_columns_called_a_and_b_are_two_samples_however_they_differ(opened):
    scene = opened("A,B\n" + "0,7\n1,8\n0,9\n" * 10, n_bins=2)
    assert counts_of(scene) == [[30, 0], [0, 30]]


@pytest.mark.parametrize(
    "text",
    [
        "answer,x,y\nyes,30,12\nno,10,28",
        "drug,yes,no\nx,30,10\ny,12,28",
        "group,cured,ill\nx,30,10\ny,12,28",
    ],
)
def test_the_headings_tell_which_way_a_two_by_two_table_lies(opened, text):
    assert counts_of(opened(text)) == [[30, 10], [12, 28]]


def test_the_viewer_has_the_last_word(opened):
    text = "A,B\n120,20\n30,110\n8,40"
    assert counts_of(opened(text, form="side-by-side")) == [[2, 0, 1], [2, 0, 1]]
    assert counts_of(opened(text, form="count-rows", group_b="row 3")) == [[120, 20], [8, 40]]
    assert counts_of(opened(text, column_a="B")) == [B, A]
    assert counts_of(opened(text, "compare?column=A&by=B")) == [[0, 0, 1], [1, 0, 0]]


def test_columns_picked_in_the_preview_are_read_in_their_own_form(opened):
    scene = opened("x,y,z\n5,120,20\n9,30,110\n2,8,40")
    assert counts_of(scene.changed(from_selection(scene.data, ["y", "z"]))) == [A, B]


def test_what_is_left_out_or_filled_in_is_named(opened):
    scene = opened("size,x,y\nlow,120,\nmid,30,110\n,5,5\nhigh,8,40\n")
    assert counts_of(scene) == [A, [0, 110, 40]]
    assert scene.stage.notes[1:3] == [
        "1 row left out: the bin has no name (row 3).",
        "1 empty cell counted as 0 (row 1).",
    ]


@pytest.mark.parametrize("cell", ["-3", "2.5", "inf", "1e12"])
def test_a_cell_that_is_no_count_is_named(opened, cell):
    with pytest.raises(ValueError, match=r"whole numbers .* 'y' holds .* \(row 2\)"):
        opened(f"x,y\n1,2\n3,{cell}\n5,1\n", form="count-columns")


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("kind,size,x\nx,u,1\nx,v,2\nother,u,3\nother,v,4", None),
        (
            "group,low,mid,high,note\nnote,120,30,8,p\ny,20,110,40,q",
            ["group", "low", "mid", "high"],
        ),
        ("diet,score,grouped,x\nx,12.5,1,3\nx,15,1,4\ny,30,2,6\ny,33,1,5", ["diet", "score"]),
        ("A,B,C\n120,20,1\n30,110,5\n8,40,7", ["A", "B"]),
    ],
)
def test_the_stage_names_the_columns_that_are_read_and_no_group(opened, text, read):
    scene = opened(text)
    assert sorted(scene.stage.columns) == sorted(read or scene.data.content)


MEN, WOMEN = [50, 20, 30], [30, 20, 50]
ANSWERS = "No,50,30\nUnsure,20,20\nYes,30,50\n"
WITH_SUMS = "No,50,30,80\nUnsure,20,20,40\nYes,30,50,80\n"


@pytest.mark.parametrize(
    ("text", "total"),
    [
        (f"answer,Men,Women,All\n{WITH_SUMS}All,100,100,200", "row, 'All'"),
        (f"answer,Men,Women,Razem\n{WITH_SUMS}Razem,100,100,200", "row, 'Razem'"),
        (f"answer,Men,Women\n{ANSWERS}Total (n),100,100", "row, 'Total (n)'"),
        (f"answer,Men,Women\nTotal,100,100\n{ANSWERS}", "first row, 'Total'"),
        (f"answer,Men,Women\n{ANSWERS},100,100", "last row is"),
        ("answer,N,Men,Women\nNo,80,50,30\nUnsure,40,20,20\nYes,80,30,50", "column, 'N'"),
        ("stars,x,y,All\n1,50,30,80\n2,20,20,40\n3,30,50,80\nAll,100,100,200", "row, 'All'"),
        (",No,Eh,Yes,Sum\nMen,50,20,30,100\nWomen,30,20,50,100\nSum,80,40,80,200", "column, 'Sum'"),
        ("sex,1,2,3,All\nm,50,20,30,100\nw,30,20,50,100\nAll,80,40,80,200", "column, 'All'"),
        (
            "group,answer,Freq\nm,No,50\nw,No,30\nm,Eh,20\nw,Eh,20\nm,Yes,30\nw,Yes,50\n"
            "m,Sum,100\nw,Sum,100",
            "bin, 'Sum'",
        ),
    ],
)
def test_totals_are_found_by_their_sums_and_named(opened, text, total):
    scene = opened(text)
    assert counts_of(scene) == [MEN, WOMEN]
    assert scene.numbers()["log_bayes_factor"] == pytest.approx(log_factor(MEN, WOMEN), 1e-12)
    assert any(total in note and "left out as a total" in note for note in scene.stage.notes)
    assert counts_of(scene.changed(scene.view.pair.chosen)) == [MEN, WOMEN]


def test_totals_that_the_reader_keeps_are_left_out_also_in_a_bundle(tmp_path):
    text = f"answer,Men,Women,Grand Total\n{WITH_SUMS}Grand Total,100,100,200"
    (tmp_path / "pivot.csv").write_text(text)
    table = cv.files.read_table(text.encode(), separator="comma", header=1, decimal="point")
    assert len(table) == 4
    table.to_parquet(tmp_path / "pivot.parquet")
    scene = cv.open_scene("compare", data=cv.File(tmp_path / "pivot.parquet"))
    scene.table_in_use().to_parquet(tmp_path / "used.parquet")
    again = cv.open_scene("compare", data=cv.File(tmp_path / "used.parquet"))
    assert counts_of(scene) == counts_of(again) == [MEN, WOMEN]


@pytest.mark.parametrize(
    ("rows", "counts", "is_doubtful"),
    [
        ("No,50,50\nUnsure,30,25\nYes,20,25", [[50, 30, 20], [50, 25, 25]], True),
        ("Few,20,10\nSome,30,15\nAll,50,70", [[20, 30, 50], [10, 15, 70]], True),
        ("Few,20,10\nSome,30,15\nAll,5,7", [[20, 30, 5], [10, 15, 7]], False),
    ],
)
def test_a_sum_by_chance_or_a_word_alone_is_no_total(opened, rows, counts, is_doubtful):
    scene = opened("answer,x,y\n" + rows)
    assert counts_of(scene) == counts
    assert ("may be a total" in str(scene.stage.notes)) == is_doubtful


def test_rows_keep_their_numbers_below_a_total(opened):
    scene = opened("answer,x,y\nTotal,100,70\nNo,50,\nUnsure,20,20\nYes,30,50")
    assert "1 empty cell counted as 0 (row 2)." in scene.stage.notes


@pytest.mark.parametrize("cell", ["130*", "<5", "NA", "-"])
def test_a_count_that_cannot_be_read_is_no_zero(opened, cell):
    with pytest.raises(ValueError, match=re.escape(f"'Men' holds '{cell}' (row 4)")):
        opened(f"answer,Men,Women\n{ANSWERS}Other,{cell},12\nX,9,9")
    others = f"group,u,v,w\nx,50,20,30\ny,30,20,50\nz,{cell},1,2\nt,4,4,4"
    assert counts_of(opened(others)) == [MEN, WOMEN]


def test_some_of_the_bins_in_rows_cannot_be_selected(opened):
    scene = opened("place,low,mid,high,top\ntown,120,30,8,1\nfarm,20,110,40,2")
    with pytest.raises(ValueError, match="every column of counts is a bin"):
        from_selection(scene.data, ["place", "low", "mid", "high"])
    changes = from_selection(scene.data, ["low", "mid", "high", "top"])
    assert counts_of(scene.changed(changes)) == [[*A, 1], [*B, 2]]
