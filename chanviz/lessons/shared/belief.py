"""One Dirichlet update, as its pictures for any number of bins need it."""

from collections.abc import Callable, Sequence

import numpy as np

from chanviz.cache import lazy
from chanviz.figures.text import from_log, number
from chanviz.lessons.shared.histograms import place_text
from chanviz.maths import multinomial, simplex
from chanviz.maths.arrays import Floats
from chanviz.maths.dirichlet.distribution import Dirichlet

Hovers = dict[str, Callable[[float, float], str]]

NARROW = 0.06  # a 95% interval shorter than this needs a close-up
TITLES = {
    "prior": "Prior",
    "likelihood": "Likelihood",
    "posterior": "Updated belief (posterior)",
    "close-up": "Posterior, close up",
}

_SHARP_CONCENTRATION = 5000


class Update:
    """`names` has a name for every bin, or is empty."""

    def __init__(self, prior: Dirichlet, counts: Floats, names: Sequence[str] = ()) -> None:
        self.names = names
        self.prior, self.counts, self.posterior = prior, counts, prior.update(counts)
        self.scaled_likelihood = Dirichlet(counts + 1)
        try:
            mode, self.why_no_mode = self.posterior.mode(), ""
        except ValueError as reason:
            mode, self.why_no_mode = None, f"{reason}.".capitalize()
        self.estimates = {
            "mean": self.posterior.mean,
            "mode": mode,
            "max. likelihood": counts / counts.sum() if counts.any() else None,
        }

    @lazy
    def is_narrow(self) -> bool:
        low, high = self.posterior.interval(0.95)
        return bool((high - low).min() < NARROW)

    @property
    def is_sharp(self) -> bool:
        """Whether the posterior is a speck wherever it lies, so that the close-up leads."""
        return self.posterior.total_concentration >= _SHARP_CONCENTRATION

    def hovers(self) -> Hovers:
        """For pictures of the whole interval or triangle."""
        n_bins = len(self.counts)

        def likelihood(x: float, y: float) -> str:
            probs = simplex.probs_at(n_bins, x, y)
            if probs.min() < 0:
                return ""
            return f"p(c | P) = {from_log(float(multinomial.logpmf(self.counts, probs)))}"

        return {
            "prior": lambda x, y: self.density_text(self.prior, simplex.probs_at(n_bins, x, y)),
            "posterior": lambda x, y: self.density_text(
                self.posterior, simplex.probs_at(n_bins, x, y)
            ),
            "likelihood": likelihood,
        }

    def density_text(self, belief: Dirichlet, probs: Floats) -> str:
        if probs.min() < 0:
            return ""
        digits = int(np.clip(3 + np.log10(belief.total_concentration) / 2, 3, 8))
        place = place_text([number(share, digits) for share in probs], self.names)
        return f"{place}\ndensity {from_log(float(belief.logpdf(probs)), 4)}"
