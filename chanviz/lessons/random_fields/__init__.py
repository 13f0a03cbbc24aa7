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
        "image": "The image",
        "map": "Region map",
        "marginals": "Chance of each grey level",
        "site": "How one pixel is drawn",
        "shuffled": "The image, rearranged",
        "counts": "Histograms",
        "potentials": "Cost of each level (potentials)",
        "terms": "Counts times costs",
        "correlation": "How alike neighbours are",
        "fresh": "A new image",
        "estimates": "Learnt marginals",
        "scores": "How well each estimate predicts",
        "joint": "Where errors come from",
        "errors": "Errors, predicted and counted",
        "truth": "True map",
    },
    opening=Opening(
        question="Can we read a map from a noisy image?",
        example="In a made-up satellite image, each pixel’s grey hints at water, soil or forest.",
        settings={
            "view": "decide",
            "map": "blobs",
            "names": ("water", "soil", "forest"),
            "panels": ("map", "image", "marginals"),
        },
    ),
    compute=lambda params, data, draft: _VIEWS[params.view](params, data, draft),
    toolbar=lambda params: Toolbar(fields=[switch(params, "view", _TITLES)]),
    data=DataChoice[Params](
        kind="image",
        samples={name: IMAGES[name] for name in ("brick", "grass", "gravel")} | IMAGES,
        is_used=lambda params: _VIEWS[params.view] is Texture,
        to_show=lambda _: {"view": "texture"},
    ),
)
