"""Independent random fields: sampled, scored, compared with real textures, learnt and decided."""

from chanviz.engine.controls.fields import Toolbar, switch
from chanviz.engine.data.choice import DataChoice
from chanviz.engine.data.datasets import IMAGES
from chanviz.engine.lesson import Lesson, Opening, Views
from chanviz.lessons.random_fields.learning import Deciding, Learning
from chanviz.lessons.random_fields.params import Params
from chanviz.lessons.random_fields.sampling import Likelihood, Sampling
from chanviz.lessons.random_fields.textures import Texture

_VIEWS: Views[Params] = {
    "sample": Sampling,
    "likelihood": Likelihood,
    "texture": Texture,
    "learn": Learning,
    "decide": Deciding,
}
_TITLES = {name: name.capitalize() for name in _VIEWS} | {"texture": "Textures"}

LESSON = Lesson(
    name="random-fields",
    params=Params,
    panels={
        "marginals": "Marginals",
        "image": "Image",
        "map": "Map",
        "site": "Site",
        "shuffled": "Shuffled",
        "counts": "Counts",
        "potentials": "Potentials",
        "terms": "Terms",
        "correlation": "Correlation",
        "fresh": "Fresh",
        "estimates": "Estimates",
        "scores": "Scores",
        "joint": "Joint",
        "errors": "Errors",
        "truth": "Truth",
    },
    opening=Opening(question="Random fields", example="", settings={}),
    compute=lambda params, data, draft: _VIEWS[params.view](params, data, draft),
    toolbar=lambda params: Toolbar(fields=[switch(params, "view", _TITLES)]),
    data=DataChoice[Params](
        kind="image",
        samples={name: IMAGES[name] for name in ("brick", "grass", "gravel")} | IMAGES,
        is_used=lambda params: _VIEWS[params.view] is Texture,
        to_show=lambda _: {"view": "texture"},
    ),
)
