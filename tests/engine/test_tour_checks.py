"""A tour's mistakes are found when it is loaded, and named."""

import json

import pytest

import chanviz as cv
from chanviz.engine.saving.scene_file import read_scene, scene_json
from chanviz.engine.tours import tour
from chanviz.engine.tours.tour import read_tour, tour_of
from chanviz.lessons import LESSONS

START = 'format = "chanviz tour"\nversion = 1\ntitle = "Week 3"\n'
GOOD = START + '[[step]]\nscene = "simplex"\ntext = "First."\n'


def second_step(link):
    return f'{GOOD}[[step]]\nscene = "{link}"\ntext = "Second."\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (second_step("boundaries?data=iris&x=petal_lenght"), "^step 2 scene: .*petal_lenght"),
        (second_step("copula?data=wine&y=hew"), "^step 2 scene: .*hew"),
        (second_step("bayes-rule?class_priors=1,2,3"), "^step 2 scene: .*2 proportions.*got 3"),
        (
            GOOD + 'question = "?"\nanswer = "!"\nreveal = "bayes-rule?loss=0,1,1"',
            "^step 1 reveal: .*4 numbers",
        ),
        (GOOD.replace("[[step]]", "[[steps]]"), '^there is no key "steps"; write "step"'),
        (GOOD.replace("title", "Titel"), '^there is no key "Titel"; write "title"'),
        (GOOD.replace("format", "fromat"), '^there is no key "fromat"; write "format"'),
        (GOOD.replace("version", "Version"), '^there is no key "Version"; write "version"'),
        (GOOD.replace("text =", "txt ="), '^step 1: there is no key "txt"; write "text"'),
        (
            GOOD + 'anwser = "!"\nquestion = "?"',
            '^step 1: there is no key "anwser"; write "answer"',
        ),
        (GOOD + 'picture = "a"', '^step 1: there is no key "picture"; the keys are scene, text, '),
    ],
)
def test_a_mistake_is_named_with_its_step(text, message):
    with pytest.raises(ValueError, match=message):
        read_tour(text.encode(), LESSONS)


def test_a_step_on_an_upload_is_checked_only_if_the_upload_is_there(tmp_path):
    (path := tmp_path / "own.csv").write_text("a,b\n1,2\n3,1\n4,7\n2,9\n5,5\n")
    scene = cv.open_scene("copula", data=cv.File(path))
    text = second_step(f"{scene.link}&x=c").encode()
    assert len(read_tour(text, LESSONS).stops) == 2
    with pytest.raises(ValueError, match=r"^step 2 scene: "):
        read_tour(text, LESSONS, scene.uploads)


def test_the_shipped_tours_open_without_being_computed(monkeypatch):
    monkeypatch.setattr(tour, "Scene", None)
    monkeypatch.setattr(tour, "LiveLesson", None)
    assert all(tour_of.__wrapped__(lesson).stops for lesson in LESSONS.values())


def test_a_misspelt_key_of_a_scene_file_is_named():
    contents = json.loads(scene_json(cv.open_scene("simplex")))
    contents["paramters"] = contents.pop("parameters")
    with pytest.raises(ValueError, match='there is no key "paramters"; write "parameters"'):
        read_scene(json.dumps(contents).encode(), LESSONS)
