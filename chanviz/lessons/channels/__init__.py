"""Channel representations: encoding values, estimating densities, and honest uncertainty."""

from chanviz.engine.controls.fields import Toolbar, menu, switch
from chanviz.engine.data.choice import DataChoice, numeric_choices
from chanviz.engine.lesson import Lesson, Opening, Views
from chanviz.lessons.channels.coverage import Coverage
from chanviz.lessons.channels.densities import Densities
from chanviz.lessons.channels.encoding import Encoding, OnTriangle
from chanviz.lessons.channels.params import KERNELS, SAMPLES, Params

VIEWS: Views[Params] = {
    "encode": Encoding,
    "density": Densities,
    "uncertainty": Coverage,
    "triangle": OnTriangle,
}

LESSON: Lesson[Params] = Lesson(
    name="channels",
    params=Params,
    panels={
        "kernels": "Kernels",
        "vector": "Vector",
        "decoded": "Decoded",
        "histogram": "Histogram",
        "polygon": "Polygon",
        "linear": "Linear",
        "maxent": "Maxent",
        "coverage": "Coverage",
        "multinomial": "Multinomial",
        "exact": "Exact",
        "simulated": "Simulated",
        "dirichlet": "Dirichlet",
        "calibrated": "Calibrated",
        "triangle": "Triangle",
    },
    opening=Opening(question="Channel representations", example="", settings={}),
    compute=lambda params, data, draft: VIEWS[params.view](params, data, draft),
    toolbar=lambda params: Toolbar(
        fields=[switch(params, "view"), menu(params, "kernel", KERNELS)]
    ),
    data=DataChoice(
        kind="table",
        samples=SAMPLES,
        own_parameters=["column"],
        columns=lambda _, table, __: numeric_choices(table, ["column"]),
        is_used=lambda params: VIEWS[params.view] is Densities,
        to_show=lambda _: {"view": "density"},
    ),
)
