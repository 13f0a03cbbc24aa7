"""Counts, beliefs, decisions and region maps: the library behind the chanviz dashboard."""

from chanviz.maths.channels import ChannelBasis
from chanviz.maths.classifier import BayesClassifier
from chanviz.maths.densities import Gaussian, Laplace
from chanviz.maths.dirichlet import Dirichlet
from chanviz.maths.mixture import Mixture, fit_mixture
from chanviz.maths.segmentation import Segmentation, segment

__all__ = [
    "BayesClassifier",
    "ChannelBasis",
    "Dirichlet",
    "Gaussian",
    "Laplace",
    "Mixture",
    "Segmentation",
    "fit_mixture",
    "segment",
]
