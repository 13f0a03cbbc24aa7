"""Independent random fields against NumPy and scikit-learn."""

import numpy as np
from sklearn.naive_bayes import CategoricalNB

from chanviz.maths.random_field import IndependentField

N_REGIONS, N_LEVELS = 3, 256


def field_jobs(side):
    rng, size = np.random.default_rng(0), f"{side:,} x {side:,}"
    marginals = rng.dirichlet(np.ones(N_LEVELS), N_REGIONS)
    regions = (np.arange(side * side) * 7 // side % N_REGIONS).reshape(side, side).astype(np.uint8)
    field = IndependentField(marginals, regions)
    image, masks = field.sample(rng), [regions == k for k in range(N_REGIONS)]

    def choice():
        levels = np.empty_like(image)
        for mask, marginal in zip(masks, marginals, strict=True):
            levels[mask] = rng.choice(N_LEVELS, np.count_nonzero(mask), p=marginal)
        return levels

    yield f"`IndependentField.sample`, {size}", "NumPy `choice`", lambda: field.sample(rng), choice
    yield (
        f"`IndependentField.log_likelihood`, {size}",
        "NumPy indexing",
        lambda: field.log_likelihood(image),
        lambda: np.log(marginals)[regions, image].sum(),
    )
    peer = CategoricalNB(alpha=0.5, min_categories=N_LEVELS)
    yield (
        f"`IndependentField.fit`, {size}",
        "scikit-learn CategoricalNB",
        lambda: IndependentField.fit(image, regions, N_LEVELS, alpha=0.5),
        lambda: peer.fit(image.reshape(-1, 1), regions.ravel()),
    )


def jobs():
    yield from field_jobs(96)
    yield from field_jobs(1000)
