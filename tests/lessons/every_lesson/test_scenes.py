"""What must hold for all lessons, over their whole range of parameters."""

import json
import re
import subprocess
import sys
from urllib.parse import urlencode

import numpy as np
import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chanviz import open_scene
from chanviz.engine.links import from_settings, split_link, to_settings
from chanviz.engine.params import ParameterError, as_text, limits_of, updated
from chanviz.engine.saving.scene_file import Saved, read_scene, scene_json
from chanviz.engine.scene import Scene
from chanviz.figures.theme import CLASS_COLOURS, DARK
from chanviz.lessons import LESSONS

NAMES = {
    "data": ["", "iris", "penguins", "islands", "wine", "brain", "brain-uneven", "coins"],
    "zoom": [(), (0.2, 0.4, 0.1, 0.3), (-50, -40, 7, 9), (-1e6, 1e6, -1e6, 1e6)],
}

OWN_NAMES = ["", "2", "Stage I cancer", "Stage II cancer", '"a", b', "<b>$x_{$&"]

# What an empty bin or a heavy order makes infinite.
TRULY_INFINITE = re.compile("plug.in|renyi|^ml_log_lik|^rearranged_log_lik|^potentials")


def values_within(limits):
    if "enum" in limits:
        return st.sampled_from(limits["enum"])
    if limits["type"] == "boolean":
        return st.booleans()
    if limits["type"] == "string":
        return st.just("")
    if limits["type"] == "array":
        least, most = limits.get("minItems", 0), limits["maxItems"]
        sizes = st.sampled_from(
            [size for size in (least, 2, 3, 3, 4, most) if least <= size <= most]
        )
        return sizes.flatmap(lambda size: st.tuples(*[values_within(limits["items"])] * size))
    low, high = limits["minimum"], limits["maximum"]
    kind = st.integers if limits["type"] == "integer" else st.floats
    return st.one_of(
        st.sampled_from([low, high]),
        kind(low, high),
        kind(max(low, -5), min(high, max(low, 0) + 5)),
    )


def any_params(name):
    model = LESSONS[name].params
    fields = {
        field: st.sampled_from(NAMES[key])
        if (key := field.split("_")[-1]) in NAMES
        else values_within(limits_of(model, field))
        for field in model.model_fields
    }
    fields["panels"] = st.lists(st.sampled_from(list(LESSONS[name].panels)), max_size=4)
    if "names" in fields:
        fields["names"] = st.lists(st.sampled_from(OWN_NAMES), max_size=5, unique=True)
    return st.fixed_dictionaries({}, optional=fields).map(
        lambda values: from_settings(
            model, [(key, as_text(value)) for key, value in values.items()]
        )[0]
    )


@pytest.mark.parametrize("name", LESSONS)
def test_any_parameters_give_a_picture_and_every_control_works(name):
    tried, pictured = set(), set()

    @given(data=st.data())
    def try_parameters(data):
        params = data.draw(any_params(name))
        tried.add(params)
        try:
            scene = Scene(LESSONS[name], params, {}, draft=data.draw(st.booleans()))
        except ParameterError as error:
            assert error.name in type(params).model_fields
        else:
            check_picture_and_controls(scene, params, data)
            pictured.add(params)

    try_parameters()
    assert len(pictured) >= max(5, len(tried) / 5), "nearly every case was refused"


def check_picture_and_controls(scene, params, data):
    figures, stage = scene.figures(DARK), scene.stage
    assert set(figures) == set(stage.grid.names)
    figures = scene.view.figures(DARK)
    assert set(figures) == set(scene.in_view) <= set(scene.lesson.panels)
    for figure in figures.values():
        for axis in ("xaxis", "yaxis"):
            low, high = figure["layout"][axis]["range"]
            assert -np.inf < low < high < np.inf
        for trace in figure["data"]:
            assert not np.isinf([trace["x"], trace["y"]]).any()
            assert len(trace.get("text", trace["x"])) == len(trace["x"])
    assert "nan" not in str(stage.headlines).lower()
    assert scene.lesson.toolbar(params) + scene.view.toolbar()
    for formula in scene.view.formulas():
        assert not re.search(r"\\|nan\b", "".join(formula.cells()))
    bounded = {k: v for k, v in scene.numbers().items() if not TRULY_INFINITE.search(k)}
    assert "Infinity" not in json.dumps(bounded, default=lambda array: array.tolist())

    def somewhere(figure):
        ranges = [figures[figure]["layout"][axis]["range"] for axis in ("xaxis", "yaxis")]
        return [low + (high - low) * data.draw(st.floats(0, 1)) for low, high in ranges]

    for figure, hover in stage.hovers.items():
        assert "nan" not in hover(*somewhere(figure))
    for slider in stage.sliders:
        for value in (slider.low, slider.high):
            assert updated(params, slider.changes(value))
    if not getattr(params, "zoom", ()) and (stage.handles or not scene.data):
        handle = data.draw(st.sampled_from(stage.handles))
        assert set(handle.move(*somewhere(handle.figure))) <= set(dict(params))


@pytest.mark.parametrize("name", LESSONS)
@given(data=st.data())
def test_parameters_survive_the_link_and_the_file(name, data):
    params = data.draw(any_params(name))
    lesson, pairs = split_link(f"http://127.0.0.1:8501/{name}?{urlencode(to_settings(params))}")
    assert (lesson, *from_settings(type(params), pairs)) == (name, params, [])
    assert read_scene(scene_json(saved := Saved(LESSONS[name], params)), LESSONS) == saved


@pytest.mark.parametrize("name", LESSONS)
@given(data=st.data())
def test_any_text_in_a_link_is_accepted_or_named(name, data):
    model = LESSONS[name].params
    field = data.draw(st.sampled_from(list(model.model_fields)))
    text = data.draw(st.text(max_size=8) | st.text("0123456789,.-e naif", max_size=12))
    params, problems = from_settings(model, [(field, text)])
    if problems:
        assert params == model()
        assert problems[0].startswith(f"{field} must be ")


@pytest.mark.parametrize("name", LESSONS)
def test_every_parameter_has_a_title_and_a_description(name):
    fields = LESSONS[name].params.model_fields
    assert [key for key, field in fields.items() if not (field.title and field.description)] == []


def test_a_bad_value_is_named_with_its_range_and_the_rest_applies():
    pairs = split_link("/dirichlet?counts=3,-1,6&alpha=0.5&n_new=0&colour=red&seed=1&seed=2")[1]
    params, problems = from_settings(LESSONS["dirichlet"].params, pairs)
    assert to_settings(params) == {"alpha": "0.5"}
    assert problems[:3] == [
        "seed is given more than once.",
        "counts must be 2 to 20 whole numbers from 0 to 1,000,000,000, separated by commas; "
        "got 3,-1,6.",
        "n_new must be a whole number from 1 to 500; got 0.",
    ]
    assert problems[3].startswith("colour is not a parameter")


@pytest.mark.parametrize(
    "link",
    [
        *LESSONS,
        "simplex?probs=1,2",
        "simplex?probs=1,2,3,4,5&show=lattice",
        "simplex?show=variance",
        "simplex?data=iris",
        "dirichlet?counts=7e8,3e8",
        "dirichlet?counts=0,5000,9000&alpha=0.5",
        "dirichlet?counts=1,2,3,4",
        "boundaries?data=penguins",
    ],
)
def test_plotly_accepts_the_figures(link):
    for figure in open_scene(link).figures().values():
        assert go.Figure(figure).layout.title.text


def test_importing_streamlit_does_not_change_a_figures_colours():
    import streamlit.elements.plotly_chart  # noqa: F401

    figure = go.Figure(open_scene("boundaries?data=iris").figures()["plane"])
    assert [t.marker.color for t in figure.data if t.name.startswith("rows")] == [
        *CLASS_COLOURS[:3]
    ]
    assert "#000001" not in figure.to_json()


def test_each_layer_of_the_library_loads_only_what_it_needs():
    script = """
import sys, chanviz

chanviz.Dirichlet, chanviz.BayesClassifier, chanviz.fit_mixture, chanviz.segment
print(*sys.modules)
from chanviz.lessons import LESSONS
for name in LESSONS:
    LESSONS[name]
scene = chanviz.open_scene("dirichlet")
scene.numbers(), scene.figures()
print(*sys.modules)
for name in chanviz.__all__:
    getattr(chanviz, name)
print(*sys.modules)
"""
    lines = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    maths, lessons, everything = (set(line.split()) for line in lines)
    assert "chanviz.maths.segmentation.methods" in maths
    assert not maths & {"streamlit", "plotly", "pandas"}
    assert lessons >= {f"chanviz.lessons.{name.replace('-', '_')}" for name in LESSONS}
    assert not lessons & {"streamlit", "pandas"}
    assert everything > lessons
    assert "streamlit" not in everything
