"""Two histograms: how far apart they are, and whether they have one source."""

from chanviz.engine.data.datasets import Dataset
from chanviz.engine.lesson import Lesson
from chanviz.lessons.compare.curves import AgainstAlpha, AgainstSize
from chanviz.lessons.compare.model import Comparison
from chanviz.lessons.compare.params import Params
from chanviz.lessons.compare.posteriors import Posteriors
from chanviz.lessons.compare.toolbar import DATA, toolbar

AnyView = Posteriors | AgainstSize | AgainstAlpha

_VIEWS: dict[str, type[AnyView]] = {
    "posteriors": Posteriors,
    "size": AgainstSize,
    "alpha": AgainstAlpha,
}


def compute(params: Params, data: Dataset | None, draft: bool) -> AnyView:
    return _VIEWS[params.view](Comparison(params, data, draft))


LESSON = Lesson(name="compare", params=Params, compute=compute, toolbar=toolbar, data=DATA)
