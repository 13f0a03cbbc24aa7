"""Counts, beliefs, decisions and region maps: the library behind the chanviz dashboard."""

from chanviz.maths.classifier import BayesClassifier
from chanviz.maths.densities import Gaussian, Laplace
from chanviz.maths.dirichlet import Dirichlet
from chanviz.maths.mixture import Mixture, fit_mixture
from chanviz.maths.segmentation import RegionModel, Segmentation, fit_regions, segment

__all__ = [
    "BayesClassifier",
    "Dirichlet",
    "Gaussian",
    "Laplace",
    "Mixture",
    "RegionModel",
    "Segmentation",
    "fit_mixture",
    "fit_regions",
    "segment",
]
