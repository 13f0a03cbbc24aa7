"""The public names: their docstrings, their examples, and the page that is made from them."""

import doctest
import inspect
import re
import subprocess
import sys

import numpy as np
import pytest

import chanviz as cv
import chanviz.files
import chanviz.maths.segmentation
from docs import make_reference
from docs.make_reference import PUBLIC, arguments_of, entries_of, members_of, sections_of
from tests.test_docs import PAGES, blocks

METHODS = {
    f"{name}.{own}": member
    for name, subject in PUBLIC.items()
    for own, member in members_of(subject).items()
    if "Examples" in sections_of(member)
}
EVERYTHING = PUBLIC | METHODS


def test_the_reference_is_the_generated_one():
    is_current = PAGES["docs/reference.md"] == make_reference.reference()
    assert is_current, "run python -m docs.make_reference"


@pytest.mark.parametrize("name", EVERYTHING)
def test_the_example_runs_and_prints_what_it_shows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    given = {"cv": cv, "np": np} if name in METHODS else {}
    text = sections_of(EVERYTHING[name]).get("Examples", "")
    example = doctest.DocTestParser().get_doctest(text, given, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed
    assert not re.search(
        r"np\.(float|u?int|True|False|str)", "".join(e.want for e in example.examples)
    )


@pytest.mark.parametrize("name", EVERYTHING)
def test_every_argument_is_described(name):
    subject, sections = EVERYTHING[name], sections_of(EVERYTHING[name])
    if inspect.isclass(subject) and "Parameters" not in sections:  # a result
        assert "Attributes" in sections
    elif callable(subject):
        entries = entries_of(sections.get("Parameters", ""))
        described = {word for names, _, _ in entries for word in re.findall(r"\w+", names)}
        assert {each.name for each in arguments_of(subject)} <= described


@pytest.mark.parametrize("name", PUBLIC)
def test_help_shows_short_types(name):
    for subject in filter(callable, [PUBLIC[name], *members_of(PUBLIC[name]).values()]):
        for parameter in inspect.signature(subject).parameters.values():
            assert len(str(parameter)) <= 80


def test_what_the_manual_imports_from_deeper_is_in_chanviz_too():
    code = "".join(blocks(page, "python") for page in PAGES if page.startswith("docs/"))
    deep = re.findall(r"from chanviz\.(?:maths|files)\S* import (.*)", code)
    names = {*re.findall(r"\w+", " ".join(deep))}
    assert names | {*chanviz.files.__all__, *chanviz.maths.segmentation.__all__} <= {*cv.__all__}


def test_the_mathematics_loads_no_plotting_and_no_scikit_learn():
    code = (
        "import sys, chanviz as cv; assert 'numpy' not in sys.modules;"
        "cv.Dirichlet, cv.BayesClassifier, cv.Copula, cv.segment;"
        "assert not {'plotly', 'PIL', 'pandas', 'sklearn'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
