"""Quantiles of the Beta distribution."""

import numpy as np
from scipy.special import betainccinv, betaincinv

from chanviz.maths.arrays import Floats

# SciPy 1.17 inverts wrongly when one shape is exactly this and the other is in the millions.
_FAULTY_SHAPE = 1000.0


def beta_tails(a: Floats, b: Floats, tail: float) -> tuple[Floats, Floats]:
    """The values that have probability `tail` below and above them."""
    a, b = (np.where(each == _FAULTY_SHAPE, np.nextafter(each, np.inf), each) for each in (a, b))
    return betaincinv(a, b, tail), betainccinv(a, b, tail)
