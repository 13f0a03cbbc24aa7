"""Textbook cases with too many features to draw, evaluated by the same classifier."""

import numpy as np

from chanviz.cache import cached
from chanviz.engine.data.datasets import sample
from chanviz.lessons.shared.costs import rate
from chanviz.maths.classifier.rule import BayesClassifier
from chanviz.maths.densities import Gaussian

# Fukunaga's standard data sets: a standard normal against a class with this mean and variances.
_FUKUNAGA: dict[str, tuple[list[float], list[float]]] = {
    "I–I": ([2.56, 0, 0, 0, 0, 0, 0, 0], [1] * 8),
    "I–4I": ([0] * 8, [4] * 8),
    "I–Λ": (
        [3.86, 3.1, 0.84, 0.84, 1.64, 1.08, 0.26, 0.01],
        [8.41, 12.06, 0.12, 0.22, 1.49, 1.77, 0.35, 2.73],
    ),
}
HEADINGS = ("Case", "Error", "Chernoff bound", "Bhattacharyya bound")


@cached()
def many_feature_cases() -> list[tuple[str, str, str, str]]:
    rows = []
    for name, (mean, variances) in _FUKUNAGA.items():
        other = Gaussian(mean, np.diag(variances))
        pair = BayesClassifier([Gaussian(np.zeros(8), np.eye(8)), other])
        error, bounds = pair.performance().error_rate, pair.error_bounds()
        limits = rate(bounds.chernoff), rate(bounds.bhattacharyya)
        rows.append((f"Fukunaga’s {name}, 8 features", f"{rate(error)}, exact", *limits))
    iris = sample("iris").content
    x, species = iris.drop(columns="species"), iris["species"].to_numpy()
    quadratic, linear = BayesClassifier.fit(x, species), BayesClassifier.fit(x, species, "shared")
    for kind, fitted in {"quadratic": quadratic, "linear": linear}.items():
        simulated = fitted.performance(n_draws=50_000)
        n_wrong = (fitted.predict(x) != species).sum()
        error_text = f"{rate(simulated.error_rate)} ± {100 * simulated.standard_error:.2f}%"
        account = f"{error_text} (standard error), simulated; {n_wrong} of the {len(x)} flowers"
        rows.append((f"Iris, 4 features, {kind}", account, "", ""))
    return rows
