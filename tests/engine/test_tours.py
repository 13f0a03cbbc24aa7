"""Tours of version 2: their text, questions, files, drafts and courses."""

import io
import json
import os
import re
import zipfile
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import chanviz as cv
from chanviz.cli import main
from chanviz.engine.exploring.pin import Pin
from chanviz.engine.frames import Conversation, Request
from chanviz.engine.links import to_json
from chanviz.engine.tours.course import Course
from chanviz.engine.tours.draft import Draft, tour_download
from chanviz.engine.tours.folder import tour_among
from chanviz.engine.tours.format import Contents, Step, StepKeys, parse_tour, tour_toml
from chanviz.engine.tours.markup import to_html
from chanviz.engine.tours.questions import asked_number
from chanviz.engine.tours.tour import read_tour
from chanviz.figures.marks import layers_of
from chanviz.hosts.streamlit import shelf
from chanviz.lessons import LESSONS

SAVED = Path(__file__).parents[1] / "saved"
START = 'format = "chanviz tour"\nversion = 2\ntitle = "Week 3"\n[[step]]\n'
SCENE = 'scene = "dirichlet?counts=3,1,6&alpha=1"\n'
ASKED = SCENE + 'question = "What?"\n'
TABLE = b"a,b\n1,2\n3,1\n4,7\n2,9\n5,5\n"
ON_TABLE = 'scene = "copula?x=b&y=a"\ndata = "own.csv"\n'


def tour(step, folder=None):
    return read_tour((START + step).encode(), LESSONS, folder=folder)


def page(text):
    return BeautifulSoup(to_html(text, str), "html.parser")


def png():
    Image.new("RGB", (4, 3), "red").save(content := io.BytesIO(), "PNG")
    return content.getvalue()


def test_markdown_and_latex_become_html_and_mathml():
    made = page("**A** $\\frac{a}{b}$\n\n$$\\text{5\\%} < x$$\n\n|a|b|\n|-|-|\n|1|2|")
    assert (made.strong.text, made.mfrac.text) == ("A", "ab")
    assert made.find("math", display="block").text == "5%<x"
    assert [cell.text for cell in made("td")] == ["1", "2"]


@pytest.mark.parametrize("text", ["$5 and $6", "from $5-$6", "5$ or 6$", "<b>a</b> <!-- b -->"])
def test_prices_and_html_stay_text(text):
    assert page(text).p.contents == [text]


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script><img src=x onerror=alert(1)>",
        r"$\text{<img src=x onerror=alert(1)>}$ $\text{</mtext></math><a href=x>}$",
        r"$\text{&lt;img src=x&gt;}$",
        r"$\href{javascript:alert(1)}{x}$ $\style{background:url(x)}{y}$",
        "[a](javascript:alert(1)) [b](JaVaScRiPt&colon;x) <javascript:x> [c](data:text/html,x)",
        "![a](data:image/svg+xml,x)",
    ],
)
def test_nothing_in_a_text_runs_or_fetches(text):
    for node in page(text)(True):
        assert node.name == "p" or node.name.startswith("m")
        assert set(node.attrs) <= {"display"}


@given(st.text(st.sampled_from("ab1 .)\\`*_$[](){}<>&#;~!|+-=:/@\"'\n"), max_size=30))
def test_the_text_of_version_1_stays_as_typed(text):
    old = START.replace("= 2", "= 1") + f'scene = "simplex"\ntext = {json.dumps(text)}'
    made = page(parse_tour(old.encode()).step[0].text)
    assert made.text == " ".join(text.split())
    assert {node.name for node in made(True)} <= {"p"}


def test_a_prediction_of_version_1_is_two_stops_and_conceals_nothing():
    asked, answer, _ = read_tour((SAVED / "v1-tour.toml").read_bytes(), LESSONS).stops
    assert asked.question.html == "<p>Predict: what will a thousand do?</p>"
    assert (asked.conceal, asked.question.solution) == ("nothing", "")
    assert (answer.step, answer.scene.params.counts) == (1, (300, 100, 600))


def test_a_saved_tour_of_version_2_opens_whole():
    slide, asked, answer = read_tour((SAVED / "v2-tour.toml").read_bytes(), LESSONS).stops
    assert (slide.scene, slide.title) == (None, "A slide")
    assert slide.notes == "<p>Ask for a show of hands.</p>"
    number = asked.question.number
    assert [number.low, number.value, number.high] == pytest.approx([187 / 13, 200 / 13, 213 / 13])
    assert (asked.move, asked.conceal, answer.conceal) == (("alpha",), "numbers", "nothing")


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (ASKED + 'number = "maen [2]"\ntolerance = 1', r"step 1 number: .*nearest are: mean \[2\]"),
        (ASKED + 'number = "mean [2]"', 'step 1: "number" needs "tolerance"'),
        (ASKED + 'choices = ["a", "b"]\ncorrect = 3', 'step 1: "correct" must be .* 1 to 2'),
        (ASKED + 'choices = ["a", "b"]\ncorrect = 1\nfeedback = [""]', "each of the 2 choices"),
        (SCENE + 'answer = "a"', 'step 1: "answer" needs "question"'),
        (SCENE + 'move = ["alhpa"]', "step 1 scene: move must name some of .*alpha"),
        (SCENE + r"notes = '$\alhpa$'", r"step 1 notes: .*unknown command \\alhpa"),
        (r"text = '$\frac{a}$'", "step 1 text: .*incomplete"),
        (r"text = '$\sqrt{a$'", "step 1 text: .*brace"),
        (r'text = "$\beta$"', "step 1 text: TOML has taken a backslash"),
        (r'text = "$\gamma$"', "write LaTeX between '''"),
        ("text = '![](http://127.0.0.1/a.png)'", "step 1 text: an image must be a file beside"),
        ("text = '![](own.csv)'", "step 1 text: own.csv is not a whole PNG"),
        ("text = '![](cut.png)'", "step 1 text: cut.png is not a whole PNG"),
        ("text = '![](large.png)'", "step 1 text: the image large.png is larger than 5 MB"),
        (ON_TABLE.replace("own", "won"), "step 1 data: won.csv: there is no such file"),
        (ON_TABLE.replace("x=b", "x=c"), "step 1 scene: .*c"),
        (ON_TABLE + 'mask = "own.csv"', 'step 1 scene: it takes no file as "mask"'),
        ('scene = "a"\n[[step]]\n' + SCENE + '[[step]]\nscene = "b"', "step 1 .*\nstep 3 scene"),
    ],
)
def test_a_mistake_is_named_with_its_step(step, message):
    files = {"own.csv": TABLE, "cut.png": png()[:45], "large.png": png() + bytes(5_000_000)}
    with pytest.raises(ValueError, match=message):
        tour(step, files)


def test_each_choice_has_its_verdict():
    step = ASKED + 'choices = ["a", "*b*"]\ncorrect = 2\nfeedback = ["Think.", ""]'
    wrong, right = (each.verdict for each in tour(step).stops[0].question.choices)
    assert (wrong.is_right, right.is_right) == (False, True)
    assert wrong.html.endswith("Think. The answer is: <em>b</em>")


def test_a_number_comes_from_the_scene_of_the_answer():
    step = ASKED + 'number = "mean [2]"\ntolerance = 0\nreveal = "dirichlet?counts=0,7,0&alpha=1"'
    assert tour(step).stops[0].question.number.value == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("value", "in_percent", "right", "wrong"),
    [
        (0.25, False, ["0.25", "0,25", ".26", "25%", "25 %", "1/4", "0,5/2"], ["25", "0.261"]),
        (0.25, True, ["25", "25%", "24,5", "1/4", "24"], ["0.25", "23.9"]),
        (-1200, False, ["-1,200", "−1 200", "-1.2e3"], ["1200", "-1.200"]),
        (1.2, False, ["1,200"], ["1200"]),
    ],
)
def test_a_typed_number_is_read_as_it_is_meant(value, in_percent, right, wrong):
    number = asked_number({"x": value}, "x", 0.01, in_percent=in_percent)
    assert [each for each in right + wrong if number.check(each).is_right] == right
    for text in ("", "abc", "1/0", "nan", "1/", "1/2/3"):
        with pytest.raises(ValueError, match="Type a number"):
            number.check(text)


def test_the_value_that_is_shown_is_a_right_answer():
    assert asked_number({"x": 1 / 3}, "x", 1e-5, in_percent=False).text == "0.33333"


def parts_in(frame):
    return [part for each in frame["figures"].values() for part in (*each["data"], *each["images"])]


@pytest.mark.parametrize("conceal", ["all", "numbers"])
def test_a_concealed_frame_has_no_results_also_during_a_drag(conceal):
    live = tour(f'{ASKED}answer = "!"\nconceal = "{conceal}"').stops[0].live()
    drag = {"control": "count-2", "values": [2, 5]}
    for request in (Request(), Request(**drag, final=False), Request(**drag)):
        frame = json.loads(to_json(Conversation().answer(live, request)))
        assert frame["headlines"] == frame["notes"] == frame["formulas"] == frame["hovers"] == []
        has_results = any("result" in layers_of(part) for part in parts_in(frame))
        assert has_results == (conceal == "numbers")
        assert ("95%" in frame["descriptions"].get("posterior", "95%" * has_results)) == has_results
    hover = Request(hover="posterior", values=[0.5, 0.3])
    assert Conversation().answer(live, hover) == {"hover": ""}
    live.set_conceal("nothing")
    assert Conversation().answer(live, hover)["hover"]
    assert live.shown.stage.headlines and live.shown.formulas()


def test_a_pin_waits_while_a_question_is_open():
    live = tour(SCENE).stops[0].live()
    live.set_mode(pin := Pin(live.shown.scene))
    live.show(live.shown.params, "all")
    assert live.change({"alpha": [2]}).mode is None
    live.show(live.shown.params, "nothing")
    assert live.shown.mode is pin


def test_a_step_takes_its_table_and_images_from_beside_the_tour(tmp_path):
    (tmp_path / "own.csv").write_bytes(TABLE)
    (tmp_path / "my images").mkdir()
    (tmp_path / "my images" / "ä.png").write_bytes(png())
    made = tour(ON_TABLE + "text = '![red](<./my images/ä.png>)'", tmp_path)
    direct = cv.open_scene("copula?x=b&y=a", data=cv.File(TABLE))
    assert made.stops[0].live().shown.scene.measures() == direct.measures()
    assert re.search('src="data:image/png;base64,[^"]+" alt="red"', made.stops[0].html)
    assert set(made.files) == {"own.csv", "my images/ä.png"}


@pytest.mark.parametrize(
    "name", ["../own.csv", "..\\own.csv", "{}/own.csv", "link.csv", "up/own.csv"]
)
def test_no_name_leads_out_of_the_folder(name, tmp_path):
    (tmp_path / "own.csv").write_bytes(TABLE)
    (folder := tmp_path / "course").mkdir()
    (folder / "link.csv").symlink_to(tmp_path / "own.csv")
    (folder / "up").symlink_to(tmp_path)
    with pytest.raises(ValueError, match=r"step 1 data: .*not in the tour's folder"):
        tour(f"scene = 'copula'\ndata = '{name.format(tmp_path)}'", folder)


def test_a_course_keeps_good_tours_beside_bad_ones_and_follows_edits(tmp_path):
    (folder := tmp_path / "course").mkdir()
    (tmp_path / "outside.toml").write_text(START + SCENE)
    (folder / "linked.toml").symlink_to(tmp_path / "outside.toml")
    (folder / "week10.toml").write_text(START + ON_TABLE)
    (folder / "week2.toml").write_text(START + SCENE)
    course = Course(folder, LESSONS)
    tours = course.tours()
    assert list(tours) == ["linked", "week2", "week10"]
    assert "not in the tour's folder" in tours["linked"]
    assert "no such file" in tours["week10"]
    for name in ("../outside", os.fspath(tmp_path / "outside")):
        assert course.tour(name) == "the course has no such tour"
    assert course.tour("week2") is tours["week2"]

    for table in (TABLE, TABLE + b"7,7\n"):
        (folder / "own.csv").write_bytes(table)
        assert course.tour("week10").files == {"own.csv": table}
    (folder / "week2.toml").write_text(START + SCENE + 'title = "Edited"')
    assert course.tour("week2").stops[0].title == "Edited"


TEXTS = st.text(st.characters(codec="utf-8", exclude_characters="\r"), min_size=1, max_size=40)


@given(TEXTS, TEXTS)
def test_a_written_tour_reads_back_the_same(title, text):
    asked = Step(question=text, choices=["a", f"b{text}"], correct=2, conceal="nothing", move=[])
    contents = Contents(title=title, step=[Step(text=text), asked])
    assert parse_tour(tour_toml(contents)) == contents


def test_a_draft_with_files_survives_the_browser_and_its_download():
    draft, own = Draft(), cv.open_scene("copula?x=b&y=a", data=cv.File(TABLE))
    draft.add_tour(read_tour((SAVED / "v1-tour.toml").read_bytes(), LESSONS))
    image = draft.add_file("a (1).png", png())
    assert draft.add_file("a (1).png", b"other") != image
    draft.insert(2, StepKeys(**draft.keys_of(own), text=f"![]({image})", answer="left over"))
    draft.swap(1, 2)
    assert draft.measures(1, LESSONS, {}) == own.measures()
    with pytest.raises(ValueError, match="same files"):
        draft.reveal(1, cv.open_scene("copula?data=iris"))

    made = Draft.model_validate_json(draft.model_dump_json()).tour(LESSONS)
    name, content = tour_download(made)
    toml, files = tour_among({name: content})
    again = read_tour(toml, LESSONS, folder=files)
    assert (name, again.contents) == ("week-3.zip", made.contents)
    assert again.files == {"data.csv": TABLE, image: png()}
    assert again.stops[2].scene.params == own.params


def test_a_zipped_folder_opens_as_its_tour():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("week/tour.toml", START + ON_TABLE)
        archive.writestr("__MACOSX/week/._tour.toml", "")
        archive.writestr("week/own.csv", TABLE)
    toml, files = tour_among({"week.zip": content.getvalue()})
    assert read_tour(toml, LESSONS, folder=files).files == {"own.csv": TABLE}
    assert tour_among({"own.csv": TABLE}) is None
    with pytest.raises(ValueError, match="several tours"):
        tour_among({"a.toml": toml, "b.toml": toml})


def test_the_server_names_a_courses_mistakes_and_still_starts(tmp_path, monkeypatch):
    (tmp_path / "good.toml").write_text(START + SCENE)
    (tmp_path / "bad.toml").write_text(START + ON_TABLE)
    started = []
    monkeypatch.setenv(shelf.COURSE_VARIABLE, "")
    monkeypatch.setattr(shelf, "served_course", shelf.served_course.__wrapped__)
    monkeypatch.setattr("streamlit.web.cli.main", lambda *given, **_: started.append(given))
    output = CliRunner().invoke(main, ["--tours", str(tmp_path)]).output
    assert "bad.toml was not opened:\n    step 1 data: own.csv: there is no such file" in output
    assert "good.toml: 1 step" in output
    assert started
