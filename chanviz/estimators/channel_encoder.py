"""`ChannelBasis` as a scikit-learn transformer."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from chanviz.maths.arrays import Floats, as_finite, blocks
from chanviz.maths.channels.basis import ChannelBasis
from chanviz.maths.channels.kernels import Reals

_FLOATS = (np.float64, np.float32)


class ChannelEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns each feature into its channel vector: soft bins, from which it can be read back.

    A value beyond the domain counts as the nearer end, unless the domain is periodic.

    Parameters
    ----------
    n_channels : int
        For each feature.
    kernel : "rect", "linear", "cos2", "bspline" or "gauss"
    domain : (low, high) or array [d, 2], optional
        For all features, or for each. By default each feature's range in `fit`.
    periodic : bool
        For angles, hours and the like. It needs `domain`.

    Attributes
    ----------
    bases_ : list of ChannelBasis
        One for each feature.

    Examples
    --------
    >>> from chanviz.estimators import ChannelEncoder
    >>> encoder = ChannelEncoder(3, "linear").fit([[0], [10]])
    >>> encoder.transform([[2.5]]).tolist()
    [[0.5, 0.5, 0.0]]
    >>> encoder.inverse_transform([[0.5, 0.5, 0]]).tolist()
    [[2.5]]
    """

    def __init__(
        self,
        n_channels: int = 8,
        kernel: str = "cos2",
        domain: ArrayLike | None = None,
        periodic: bool = False,
    ) -> None:
        self.n_channels = n_channels
        self.kernel = kernel
        self.domain = domain
        self.periodic = periodic

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Lays out the channels for each feature of `X` [n, d]. `y` is ignored."""
        rows = validate_data(self, X, dtype=np.float64)
        self.bases_ = [
            ChannelBasis(self.n_channels, self.kernel, (low, high), self.periodic)
            for low, high in self._domains(rows).tolist()
        ]
        return self

    def transform(self, X: ArrayLike) -> Reals:
        """[n, d * n_channels]: the first feature's channels, then the second's, and so on."""
        check_is_fitted(self, "bases_")
        rows = validate_data(self, X, dtype=_FLOATS, reset=False)
        encoded = np.empty((*rows.shape, self.bases_[0].n_channels), rows.dtype)
        for block in blocks(len(rows)):
            for index, basis in enumerate(self.bases_):
                values = rows[block, index].astype(np.float64)
                inside = values if basis.periodic else values.clip(*basis.domain)
                encoded[block, index] = basis.encode(inside)
        return encoded.reshape(len(rows), -1)

    def inverse_transform(self, X: ArrayLike) -> Reals:
        """The strongest value [n, d] in each feature's channels; for "rect", its bin's centre."""
        check_is_fitted(self, "bases_")
        rows, width = check_array(X, dtype=_FLOATS), sum(each.n_channels for each in self.bases_)
        if rows.shape[1] != width:
            raise ValueError(f"X must have {width} columns, one per channel; got {rows.shape[1]}")
        parts = zip(self.bases_, np.hsplit(rows, len(self.bases_)), strict=True)
        return np.column_stack([basis.decode(part) for basis, part in parts])

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[Any]:
        """The names of the new columns, such as "length_channel_0"."""
        check_is_fitted(self, "bases_")
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        channels = range(self.bases_[0].n_channels)
        return np.array([f"{name}_channel_{n}" for name in names for n in channels], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _domains(self, rows: Floats) -> Floats:
        if self.domain is None:
            if self.periodic:
                raise ValueError("domain must be given for periodic values, such as (0, 360)")
            low, high = np.transpose([(each.min(), each.max()) for each in rows.T])
            return np.c_[low, np.where(low < high, high, low + np.maximum(np.abs(low), 1))]
        given, shape = as_finite("domain", self.domain), (rows.shape[1], 2)
        if given.shape not in ((2,), shape):
            raise ValueError(f"domain must be (low, high), or that for each of {shape[0]} features")
        return np.broadcast_to(given, shape)
