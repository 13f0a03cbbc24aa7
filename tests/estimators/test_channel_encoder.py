import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, SplineTransformer
from sklearn.utils import estimator_checks

from chanviz.estimators import ChannelEncoder

ROWS = np.random.default_rng(0).normal([0, 500], [1, 30], (200, 2))


@pytest.mark.filterwarnings("ignore:Skipping check", "ignore:X .* feature names")
@pytest.mark.parametrize("encoder", [ChannelEncoder(), ChannelEncoder(5, "gauss", (0, 2), True)])
def test_it_passes_scikit_learns_checks(encoder):
    estimator_checks.check_estimator(encoder)
    for check in (
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_pandas,
    ):
        check("ChannelEncoder", encoder)


@pytest.mark.parametrize(
    ("kernel", "peer"),
    [
        ("bspline", SplineTransformer(6, 2)),
        ("linear", SplineTransformer(7, 1)),
        ("rect", KBinsDiscretizer(7, encode="onehot-dense", strategy="uniform")),
    ],
)
def test_it_equals_splines_and_bins_also_beyond_the_fitted_range(kernel, peer):
    found = ChannelEncoder(7, kernel).fit(ROWS[:20]).transform(ROWS)
    np.testing.assert_allclose(found, peer.fit(ROWS[:20]).transform(ROWS), atol=1e-12)


def test_values_are_read_back_even_from_a_constant_feature():
    rows = np.c_[ROWS, np.full(len(ROWS), 7)]
    encoder = ChannelEncoder().fit(rows)
    np.testing.assert_allclose(encoder.inverse_transform(encoder.transform(rows)), rows, atol=1e-9)
    with pytest.raises(ValueError, match="X must have 24 columns"):
        encoder.inverse_transform(rows)


def test_each_feature_may_have_its_own_circle_and_keeps_its_name():
    table = pd.DataFrame({"hour": [1, 25], "wind": [-10, 350]}, index=["a", "b"])
    encoder = ChannelEncoder(3, domain=[(0, 24), (0, 360)], periodic=True)
    encoded = encoder.set_output(transform="pandas").fit_transform(table)
    assert list(encoded) == [f"{name}_channel_{n}" for name in table for n in range(3)]
    np.testing.assert_allclose(encoded.loc["a"], encoded.loc["b"], atol=1e-12)


def test_a_search_finds_enough_channels_for_a_wave():
    x = np.random.default_rng(0).uniform(0, 12, (200, 1))
    pipeline = make_pipeline(ChannelEncoder(), Ridge(1e-3))
    search = GridSearchCV(pipeline, {"channelencoder__n_channels": [3, 14]}).fit(x, np.sin(x[:, 0]))
    assert search.best_params_ == {"channelencoder__n_channels": 14}
    assert search.best_score_ > 0.98


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"periodic": True}, "domain must be given"),
        ({"domain": [(0, 1)] * 3}, "each of 2 features"),
        ({"domain": (1, 0)}, "low below high"),
        ({"kernel": "box"}, "kernel must"),
        ({"n_channels": 2}, "n_channels"),
    ],
)
def test_a_bad_parameter_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        ChannelEncoder(**options).fit(ROWS)
