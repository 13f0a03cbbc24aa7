import math

import numpy as np
import pytest
from scipy import ndimage, stats
from scipy.integrate import trapezoid
from scipy.special import logsumexp
from sklearn.feature_selection import f_classif

import chanviz as cv
from chanviz.maths.segmentation.texture import survey as surveys
from chanviz.maths.segmentation.texture.blur import blurred
from chanviz.maths.segmentation.texture.densities import FREEDOM, UNSEEN
from chanviz.maths.segmentation.texture.features import BLURS, KINDS, Features
from chanviz.maths.segmentation.texture.separation import separations
from chanviz.maths.segmentation.texture.survey import TextureSurvey

PLAIN = Features(np.zeros(1), np.eye(1), np.ones(1))
ROWS, COLUMNS = np.indices((128, 128))
DISC = (np.hypot(ROWS - 60, COLUMNS - 68) < 40).astype(np.uint8)
STROKES = np.full(DISC.shape, 255, dtype=np.uint8)
STROKES[8:120, 10] = STROKES[116, 10:110] = 0
STROKES[35:85, 68] = STROKES[60, 40:95] = 1


def features_of(pixels, spacing=None):
    found = PLAIN.of(pixels[..., None], np.ones(pixels.shape, bool), spacing)
    return dict(zip(KINDS, found, strict=True))


def noise(rng, sd=0):
    return stats.zscore(ndimage.gaussian_filter(rng.normal(size=DISC.shape), sd), axis=None)


def rough_disc(rng):
    return 100 + noise(rng) * (5 + 5 * DISC)


@pytest.mark.parametrize("pair", ["spread", "grain", "stripes"])
def test_textures_of_equal_mean_are_told_apart_where_levels_fail(pair, rng):
    outer, inner = {
        "spread": (noise(rng), 2 * noise(rng)),
        "grain": (noise(rng), noise(rng, 1.5)),
        "stripes": (np.sin(1.5 * COLUMNS), np.sin(0.5 * COLUMNS)),
    }[pair]
    pixels = np.where(DISC, inner, outer) + 0.1 * noise(rng)
    by_texture, by_level = (
        np.mean(cv.segment(pixels, 2, strokes=STROKES, method=method).region_map == DISC)
        for method in ("texture", "strokes")
    )
    assert by_texture > 0.93
    assert by_level < 0.75


@pytest.mark.parametrize("spacing", [(1, 1), (2, 1), (1, 1, 3)])
def test_features_of_a_quadratic_are_its_gradient_and_eigenvalues(spacing, rng):
    n_axes = len(spacing)
    hessian, slope = np.cov(rng.normal(size=(n_axes, 5))), rng.normal(size=n_axes)
    places = (np.indices((25,) * n_axes).T - 12) * spacing
    pixels = (np.sum(places @ hessian * places, axis=-1) / 2 + places @ slope).T
    found = {name: each[(12,) * n_axes] for name, each in features_of(pixels, spacing).items()}
    for name, sd in (("fine", BLURS[1]), ("coarse", BLURS[2])):
        bends = np.linalg.eigvalsh(hessian) * sd**2
        expected = [np.linalg.norm(slope) * sd, bends.mean(), bends.std()]
        shapes = [found[f"{kind}-{name}"] for kind in ("edges", "spots", "lines")]
        np.testing.assert_allclose(shapes, expected, rtol=1e-3)


@pytest.mark.parametrize(("shape", "sds"), [((3, 70, 45), (8, 0.5)), ((5, 1, 33), (3, 3, 1.5))])
def test_the_blur_is_scipys(shape, sds, rng):
    field, radii = rng.normal(size=shape).astype(np.float32), [math.ceil(2.5 * sd) for sd in sds]
    expected = ndimage.gaussian_filter(field, sds, radius=radii, axes=tuple(range(-len(sds), 0)))
    np.testing.assert_allclose(blurred(field, sds), expected, atol=1e-6)


def test_features_turn_with_the_image(rng):
    pixels = noise(rng, 1)[:50, :70]
    turned = features_of(np.rot90(pixels))
    for name, feature in features_of(pixels).items():
        np.testing.assert_allclose(turned[name], np.rot90(feature), atol=1e-4)


def test_densities_are_scipys_student_mixtures(rng):
    pixels = np.dstack([rough_disc(rng), noise(rng, 2) + DISC, noise(rng)])
    densities = cv.fit_regions(pixels, 2, strokes=STROKES).densities
    values = TextureSurvey(pixels, None).sample[:, :50]
    expected = 0
    for n in (3, len(values)):
        logs = np.array(
            [
                stats.multivariate_t(centre[:n], scatter[:n, :n], FREEDOM).logpdf(values[:n].T)
                for centre, scatter in zip(densities.centres, densities.scatters, strict=True)
            ]
        )
        expected += np.array(
            [
                logsumexp(logs[[2 * k, 2 * k + 1, -1]].T, 1, np.r_[(1 - UNSEEN) * own, UNSEEN])
                for k, own in enumerate(densities.weights)
            ]
        )
    np.testing.assert_allclose(densities.log_densities(values), expected, atol=2e-3)
    swapped = densities.taken(np.array([1, 0])).log_densities(values)
    np.testing.assert_allclose(swapped, expected[::-1], atol=2e-3)


def test_marginals_are_densities_around_the_regions_levels(rng):
    result = cv.segment(500 + 100.0 * DISC + 10 * noise(rng), 2, strokes=STROKES)
    levels = np.linspace(0, 1100, 4000)
    marginals = result.marginals(levels)
    np.testing.assert_allclose(trapezoid(marginals, levels, axis=0), 1, atol=1e-3)
    np.testing.assert_allclose(levels[marginals.argmax(axis=0)], [500, 600], atol=5)
    assert result.levels[DISC == 1].mean() == pytest.approx(600, abs=2)
    np.testing.assert_allclose(result.model.priors, [1 - DISC.mean(), DISC.mean()], atol=0.03)


def test_separation_is_the_share_of_variance_between_regions(rng):
    regions = np.arange(90) % 3
    values = rng.normal(np.outer([0, 1, 5], regions))
    f, _ = f_classif(values.T, regions)
    np.testing.assert_allclose(separations(values, regions), 2 * f / (2 * f + 87), rtol=1e-6)


def test_units_and_whatever_lies_outside_the_mask_change_nothing(rng):
    pixels, mask = rough_disc(rng), ROWS + COLUMNS > 40
    expected = cv.segment(pixels, 2, mask, strokes=STROKES).region_map
    assert (expected[~mask] == 255).all()
    for other in (pixels * 1e-20, pixels * 1e20 - 1e25, np.where(mask, pixels, np.nan)):
        assert np.mean(cv.segment(other, 2, mask, strokes=STROKES).region_map != expected) < 1e-3


def test_a_hot_pixel_harms_only_its_surroundings(rng):
    pixels = rough_disc(rng)
    pixels[2, 125] = 1e12
    found = cv.segment(pixels, 2, strokes=STROKES).region_map
    assert np.mean((found == DISC)[25:]) > 0.93


def test_an_image_taken_in_pieces_gives_the_same_model_and_a_window_the_same_map(rng, monkeypatch):
    pixels, mask = rough_disc(rng), ROWS + COLUMNS > 40
    whole = cv.segment(pixels, 2, mask, strokes=STROKES)
    monkeypatch.setattr(surveys, "_MOST_AT_ONCE", 90 * 90 * 13)
    model = cv.fit_regions(pixels, 2, mask, strokes=STROKES)
    np.testing.assert_allclose(model.densities.centres, whole.model.densities.centres, atol=1e-4)
    part = model.apply(pixels, mask, strokes=STROKES, window=np.s_[90:100, 60:80])
    np.testing.assert_allclose(part.posterior, whole.posterior[90:100, 60:80], atol=1e-3)


@pytest.mark.parametrize("n_bands", [2, 30])
def test_bands_that_oppose_each_other_do_not_cancel(n_bands, rng):
    signs = np.resize([1, -1], n_bands)
    pixels = rough_disc(rng)[..., None] * signs + rng.normal(size=(*DISC.shape, n_bands))
    found = cv.segment(pixels, 2, strokes=STROKES, band_axis=-1).region_map
    assert np.mean(found == DISC) > 0.93


def test_strokes_on_one_slice_teach_a_volume(rng):
    volume = np.array([rough_disc(rng) for _ in range(8)])
    strokes = np.full(volume.shape, 255, dtype=np.uint8)
    strokes[3] = STROKES
    result = cv.segment(volume, 2, strokes=strokes, band_axis=None, spacing=(3, 1, 1))
    assert np.mean(result.region_map == DISC) > 0.93


def test_one_painted_pixel_a_region_is_enough_for_flat_regions():
    strokes = np.full(DISC.shape, 255)
    strokes[5, 5], strokes[60, 68] = 1, 0
    assert np.mean(cv.segment(DISC, 2, strokes=strokes).region_map == 1 - DISC) > 0.99


def test_a_region_without_a_stroke_is_named(rng):
    with pytest.raises(ValueError, match="none for region 1"):
        cv.segment(rough_disc(rng), 2, DISC == 0, method="texture", strokes=STROKES)
