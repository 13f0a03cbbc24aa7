"""The segmentation lesson's views, methods and settings."""

from functools import partial

from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Field, Toolbar
from chanviz.engine.data.datasets import IMAGES, sample
from chanviz.engine.params import ALL_PANELS, Changes
from chanviz.lessons.segmentation.params import FEATURES, METHODS, NEED_STROKES, Params, ViewName
from chanviz.lessons.segmentation.subject import Subject, example_strokes, subject_of
from chanviz.lessons.segmentation.views import VIEWS
from chanviz.maths.segmentation.methods import Method

_VIEW_TITLES = {name: name.capitalize() for name in VIEWS} | {"compare": "Overview"}
_NUMBERED = {name: f"{step} {title}" for step, (name, title) in enumerate(METHODS.items(), start=1)}


def toolbar(params: Params) -> Toolbar:
    """All are here and none in a view, as each may lead out of a state without a picture."""
    methods = [
        fields.menu(params, name, _NUMBERED, move=partial(_chosen, params, name))
        for name in VIEWS[params.view].method_menus
        if name == "method" or {name, "levels", *ALL_PANELS} & set(params.panels)
    ]
    of_mask: list[Field] = [fields.toggle(params, "invert_mask")] if params.mask else []
    features = fields.menu(params, "feature", {"best": "The best", **FEATURES})
    return Toolbar(
        fields=[
            fields.menu(params, "view", _VIEW_TITLES, move=partial(_with_view, params)),
            *methods,
            fields.menu(params, "n_regions"),
            fields.box(params, "names", placeholder="From dark to bright"),
            *([features] if params.shows_features else []),
        ],
        settings=[
            *of_mask,
            fields.switch(params, "background"),
            fields.switch(params, "gain"),
            fields.box(params, "smoothing", placeholder="Automatic"),
            fields.box(params, "probe"),
        ],
    )


def _chosen(params: Params, name: str, method: Method) -> Changes:
    """Texture leads from the overview to the view that shows its features."""
    changes = _with_method(params, name, method)
    is_leaving = (params.view, name, method) == ("compare", "method", "texture")
    if is_leaving and not {"rival", *ALL_PANELS} & set(params.panels):
        return {**changes, "view": "paint"}
    return changes


def _with_method(params: Params, name: str, method: Method) -> Changes:
    """On a sample with a true map, a method that needs strokes opens with an example."""
    if method in NEED_STROKES and params.data in IMAGES and not (params.strokes or params.true_map):
        subject = sample(params.data).derived(subject_of, params.background == "ignore", Subject)
        if subject.n_true == params.n_regions:
            return {name: method, "strokes": subject.derived(example_strokes)}
    return {name: method}


def _with_view(params: Params, view: ViewName) -> Changes:
    method = VIEWS[view].method_after(params)
    if method == params.method:
        return {"view": view}
    return {"view": view, **_with_method(params, "method", method)}
