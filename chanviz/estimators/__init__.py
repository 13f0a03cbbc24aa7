"""The Bayes classifier and the channel encoding as scikit-learn estimators."""

from chanviz.estimators.channel_encoder import ChannelEncoder
from chanviz.estimators.gaussian_bayes import GaussianBayes

__all__ = ["ChannelEncoder", "GaussianBayes"]
