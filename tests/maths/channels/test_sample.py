import numpy as np
import pytest
from scipy import stats

from chanviz.maths.channels.sample import decode_sample


def turned(angles):
    return (np.asarray(angles) + 180) % 360 - 180


@pytest.mark.parametrize("centre", [0, 3, 180, 357])
def test_one_bump_of_bearings_is_at_its_circular_mean(centre, rng):
    values = rng.normal(centre, 5, 40) % 360
    decoded = decode_sample(values, 360)
    (mode,) = decoded.modes
    assert abs(turned(mode - stats.circmean(values, 360))) < 2
    assert decoded.evidence[0] > 0.85 * 40


def test_the_vector_and_the_evidence_follow_their_formulas(rng):
    values = rng.normal(1, 2, 300)
    decoded = decode_sample(values, 24, n_channels=8)
    apart = np.abs((values[:, None] - 3 * np.arange(8) + 12) % 24 - 12) / 3
    vector = np.where(apart < 1.5, 2 / 3 * np.cos(np.pi * apart / 3) ** 2, 0).sum(axis=0)
    np.testing.assert_allclose(decoded.coefficients, vector, atol=1e-10)
    assert decoded.evidence == pytest.approx([vector[[7, 0, 1]].sum()])


@pytest.mark.parametrize(
    ("draw", "period", "n_modes"),
    [
        (lambda rng, n: rng.normal(size=n), None, 1),
        (lambda rng, n: rng.standard_t(3, n), None, 1),
        (lambda rng, n: rng.binomial(6, 0.4, n), None, 1),
        (lambda rng, n: rng.vonmises(1, 2, n), 2 * np.pi, 1),
        (lambda rng, n: rng.normal(0, 25, n).round(-1), 360, 1),
        (lambda rng, n: rng.uniform(0, 360, n), 360, 0),
        (lambda rng, n: rng.normal(np.resize([30, 90], n), 8), 360, 2),
        (lambda rng, n: rng.normal(np.resize([0, 0, 12], n), 1.5), 24, 2),
        (lambda rng, n: rng.normal(np.resize([0, 6], n), 1), None, 2),
    ],
)
@pytest.mark.parametrize("n_values", [40, 3000])
def test_the_modes_are_counted_rightly(draw, period, n_modes, n_values, rng):
    counts = [len(decode_sample(draw(rng, n_values), period).modes) for _ in range(10)]
    assert counts.count(n_modes) >= 9


def test_the_intervals_hold_the_truth(rng):
    kappa, n_runs, held = 4, 200, np.zeros(3)
    for _ in range(n_runs):
        decoded = decode_sample(rng.vonmises(1.5, kappa, 100), 2 * np.pi, 8)
        shares = decoded.basis.moments(stats.vonmises(kappa, 1.5).pdf)[0]
        low, high = decoded.posterior.interval()
        intervals = decoded.mode_intervals[0], decoded.share_intervals[0], (low[1], high[1])
        truths = 1.5, shares[decoded.windows[0]].sum(), shares[1]
        held += [a <= truth <= b for (a, b), truth in zip(intervals, truths, strict=True)]
    assert (held / n_runs > 0.91).all()
    assert (held[1:] / n_runs < 0.99).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([],), "one row"),
        (([1, np.nan],), "finite"),
        (([2, 2],), "must vary"),
        (([1, 2], 0), "period must"),
        (([1, 2], None, 2), "n_channels"),
        (([1, 2], None, 49), "at most 48"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        decode_sample(*arguments)


def test_forty_values_from_a_flat_density_seldom_show_a_second_mode():
    samples = np.random.default_rng(1).random((150, 40))
    assert np.mean([len(decode_sample(each).modes) > 1 for each in samples]) < 0.1
