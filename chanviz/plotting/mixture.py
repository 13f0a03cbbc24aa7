"""A mixture, as the mixtures lesson draws one, but without data."""

import numpy as np

from chanviz.figures.marks import Figure, Window, points
from chanviz.figures.plane import field_of
from chanviz.figures.restyling import without_layers
from chanviz.figures.text import indexed, number
from chanviz.figures.theme import CLASS_COLOURS, Theme
from chanviz.lessons.boundaries.borders import Regions
from chanviz.lessons.mixtures.figures import line_figure
from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.bayes import most_probable
from chanviz.maths.mixture.model import Mixture
from chanviz.plotting.densities import extent_of, in_plane, levels_for
from chanviz.plotting.parts import require_at_most, titled, without_traces

_PIXELS = 480


def draw(mixture: Mixture, theme: Theme) -> Figure:
    require_at_most(2, mixture.n_features, "features", ", so fit a mixture to two of them")
    require_at_most(len(CLASS_COLOURS), len(mixture.components), "components")
    names = [f"{indexed('w', k)} = {number(weight, 2)}" for k, weight in enumerate(mixture.weights)]
    if mixture.n_features == 1:
        return _on_line(mixture, names, theme)

    def claims(places: Floats) -> tuple[Floats, Ints]:
        shares = mixture.responsibilities(places)
        return shares.max(axis=-1), most_probable(shares)

    window = Window(*extent_of([mixture]).ravel().tolist())
    regions = Regions(*field_of(claims, points(*window.pixel_centres(_PIXELS))), borders=[])
    title = "The components, and where each is most responsible"
    return in_plane(title, mixture.components, names, ["x₁", "x₂"], regions, window, theme)


def _on_line(mixture: Mixture, names: list[str], theme: Theme) -> Figure:
    """The lesson's figure takes its height from bars, and its means from the ends of paths."""
    x = levels_for([mixture])
    joint = np.exp(mixture.log_joint(x))
    tallest = joint.sum(axis=1).max()
    figure = line_figure(
        histogram=(x[[0, -1]], np.array([tallest])),
        x=x,
        joint=joint,
        paths=np.array([[part.mean] * 2 for part in mixture.components]),
        step=1,
        names=names,
        axis_name="x",
        zoom=Window(x[0], x[-1], -0.04 * tallest, 1.1 * tallest),
        theme=theme,
    )
    bare = without_traces(without_layers(figure, ["guides"]), "bars")
    return titled(bare, "The weighted components and their sum")
