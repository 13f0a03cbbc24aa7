"""Counts, beliefs, decisions and region maps: the library behind the chanviz dashboard."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from chanviz.maths.channels import ChannelBasis
from chanviz.maths.classifier import BayesClassifier
from chanviz.maths.copula import Copula
from chanviz.maths.densities import Gaussian, Laplace
from chanviz.maths.dependence import log_dependence_factor
from chanviz.maths.dirichlet import Dirichlet
from chanviz.maths.divergences import plug_in_kl
from chanviz.maths.evidence import empirical_alpha
from chanviz.maths.mixture import Mixture, fit_mixture
from chanviz.maths.random_field import IndependentField
from chanviz.maths.segmentation import Segmentation, segment

if TYPE_CHECKING:
    from chanviz.scenes.opening import File, open_scene
    from chanviz.scenes.printing import save_picture

__all__ = [
    "BayesClassifier",
    "ChannelBasis",
    "Copula",
    "Dirichlet",
    "File",
    "Gaussian",
    "IndependentField",
    "Laplace",
    "Mixture",
    "Segmentation",
    "empirical_alpha",
    "fit_mixture",
    "log_dependence_factor",
    "open_scene",
    "plug_in_kl",
    "save_picture",
    "segment",
]

# The lessons need Plotly and Pillow, which a script that only computes should not wait for.
_ON_DEMAND = {"File": "opening", "open_scene": "opening", "save_picture": "printing"}


def __getattr__(name: str) -> Any:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module 'chanviz' has no attribute {name!r}")
    return getattr(import_module(f"chanviz.scenes.{_ON_DEMAND[name]}"), name)
