"""Channel representations: encoding values, estimating densities, and honest uncertainty."""

from chanviz.engine.controls.fields import Toolbar, menu
from chanviz.engine.data.choice import DataChoice
from chanviz.engine.lesson import Lesson, Opening, Views
from chanviz.lessons.channels.column import column_choices
from chanviz.lessons.channels.coverage import Coverage
from chanviz.lessons.channels.densities import Densities
from chanviz.lessons.channels.encoding import Encoding, OnTriangle
from chanviz.lessons.channels.params import KERNELS, SAMPLES, Params
from chanviz.lessons.channels.sample import Decoding, downloads

VIEWS: Views[Params] = {
    "encode": Encoding,
    "sample": Decoding,
    "density": Densities,
    "uncertainty": Coverage,
    "triangle": OnTriangle,
}


def _toolbar(params: Params) -> Toolbar:
    """A sample is decoded with cos² alone: the others pull a broad peak to a channel's centre."""
    kernel = [] if params.view == "sample" else [menu(params, "kernel", KERNELS)]
    return Toolbar(fields=[menu(params, "view"), *kernel])


LESSON: Lesson[Params] = Lesson(
    name="channels",
    params=Params,
    panels={
        "triangle": "Triangle of three channels",
        "kernels": "The channels",
        "vector": "What is stored",
        "decoded": "What is read back",
        "sample": "The sample",
        "shares": "Its channel vector",
        "modes": "Its modes",
        "histogram": "Histogram",
        "polygon": "Frequency polygon",
        "linear": "Linear channel density",
        "maxent": "Maximum entropy",
        "coverage": "How often intervals hold",
        "multinomial": "Multinomial covariance",
        "exact": "Exact covariance",
        "simulated": "Simulated covariance",
        "dirichlet": "Dirichlet intervals",
        "calibrated": "Calibrated intervals",
    },
    opening=Opening(
        question="How can a few bins remember an exact value?",
        example="A robot stores its heading in overlapping bins, called channels.",
        settings={
            "feature": "heading",
            "domain": "angle",
            "kernel": "linear",
            "n_channels": 8,
            "values": (0.2875,),
            "panels": ("kernels", "vector"),
        },
    ),
    compute=lambda params, data, draft: VIEWS[params.view](params, data, draft),
    toolbar=_toolbar,
    downloads=downloads,
    version_1=lambda params: {} if params.data in SAMPLES else {"cycle": "none"},
    data=DataChoice(
        kind="table",
        samples=SAMPLES,
        own_parameters=["column", "feature", "domain", "cycle", "period", "sample_channels"],
        columns=lambda _, table, __: column_choices(table),
        is_used=lambda params: VIEWS[params.view] in (Decoding, Densities),
        to_show=lambda _: {"view": "sample"},
    ),
)
