"""A Dirichlet, as the Dirichlet lesson draws a posterior."""

from collections.abc import Sequence

import numpy as np

from chanviz.figures.marks import Figure
from chanviz.figures.theme import Theme
from chanviz.lessons.dirichlet.triangles import Triangles
from chanviz.lessons.shared.belief import Update
from chanviz.lessons.shared.belief_marginals import Curves, Intervals
from chanviz.lessons.shared.histograms import MOST_BINS
from chanviz.maths.dirichlet.distribution import Dirichlet
from chanviz.plotting.parts import checked_names, titled, with_own_ticks


def draw(belief: Dirichlet, theme: Theme, names: Sequence[str]) -> Figure:
    n_bins = belief.n_bins
    update = Update(belief, np.zeros(n_bins), checked_names(names, n_bins, "bin"))
    del update.estimates["max. likelihood"]  # there are no counts
    if n_bins > 3:
        figure = Intervals(update).draw(theme)["posterior"]
        if n_bins > MOST_BINS and not update.names:
            figure = with_own_ticks(figure, *figure["layout"]["xaxis"]["range"])
        return titled(figure, repr(belief))
    pictures = Curves(update, None) if n_bins == 2 else Triangles(update, None, draft=False)
    if update.is_sharp and pictures.has_close_up:
        return titled(pictures.draw(theme)["close-up"], f"{belief!r}, close up")
    return titled(pictures.draw(theme)["posterior"], repr(belief))
