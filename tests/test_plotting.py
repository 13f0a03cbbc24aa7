"""Each `plot` shows its object's own numbers."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from PIL import ImageColor
from scipy import stats

import chanviz as cv
from chanviz.figures.raster import decoded, viridis
from chanviz.figures.theme import CLASS_COLOURS, DARK, decision_colours

LINE = [cv.Gaussian(40, 9), cv.Laplace(50, 3)]
PLANE = [cv.Gaussian([0, 100], [[1, 5], [5, 90]]), cv.Gaussian([2, 110], [[2, 0], [0, 40]])]
STRIPES = np.random.default_rng(0).normal(np.indices((20, 30))[1] // 10, 0.05)
SUBJECTS = [
    *(cv.Dirichlet(alpha) for alpha in ([0.5, 3], [2, 3, 4], [1e5, 2e5, 30], np.arange(1, 60))),
    *(cv.BayesClassifier(classes) for classes in (LINE, PLANE)),
    *(cv.Mixture([0.3, 0.7], parts) for parts in (LINE, PLANE)),
    *(cv.Mixture([1], parts[:1]) for parts in (LINE, PLANE)),
    cv.BayesClassifier([cv.Gaussian([k, k % 3], np.eye(2)) for k in range(12)]),
    cv.ChannelBasis(3, "gauss", periodic=True),
    cv.Copula([1, 2], [1, 1]),
]


def traces(figure, name):
    return [trace for trace in figure.data if trace.name == name]


def picture(figure):
    """The first image's RGB pixels, and the place [rows, columns, 2] of each."""
    image = figure.layout.images[0]
    pixels = np.asarray(decoded(image.source).convert("RGBA"))[..., :3]
    down, across = ((np.arange(size) + 0.5) / size for size in pixels.shape[:2])
    return pixels, np.dstack(
        np.meshgrid(image.x + across * image.sizex, image.y - down * image.sizey)
    )


def rgb(colours):
    return np.array([ImageColor.getrgb(colour) for colour in colours])


@pytest.mark.parametrize("subject", SUBJECTS, ids=lambda each: type(each).__name__)
def test_a_plot_is_a_plotly_figure_that_stands_alone(subject):
    figure = subject.plot(dark=True)
    assert isinstance(figure, go.Figure) and figure.layout.title.text
    assert figure.layout.paper_bgcolor == DARK.paper
    assert not [each.name for each in figure.data if "probe" in each.name or "start" in each.name]
    assert "likelihood" not in figure.to_json()


def test_two_bins_show_the_beta_density():
    figure = cv.Dirichlet([2.5, 7]).plot(["<b>yes", "no"])
    (curve,) = traces(figure, "density")
    np.testing.assert_allclose(curve.y, stats.beta(2.5, 7).pdf(curve.x), atol=1e-10)
    assert figure.layout.xaxis.title.text.startswith("P(&lt;b&gt;yes)")


def test_three_bins_show_the_lessons_posterior():
    lesson = cv.open_scene("dirichlet", counts=[3, 1, 6], alpha=1).figures()["posterior"]
    ours = cv.Dirichlet([4, 2, 7]).plot()
    assert ours.layout.images[0].source == lesson["layout"]["images"][0]["source"]


def test_many_bins_show_their_intervals():
    alpha = np.arange(1.0, 31)
    (boxes,) = traces(cv.Dirichlet(alpha).plot(), "95% interval")
    expected = stats.beta(alpha, alpha.sum() - alpha).interval(0.95)
    np.testing.assert_allclose(np.reshape(boxes.y, (30, 6))[:, 1:3].T, expected, rtol=1e-8)


def test_a_classifier_on_a_line_shows_its_priors_loss_and_reject():
    rule = cv.BayesClassifier(LINE, [0.7, 0.3], [[0, 1], [3, 0]], 0.2)
    figure = rule.plot()
    for k, (prior, law) in enumerate([(0.7, stats.norm(40, 3)), (0.3, stats.laplace(50, 3))]):
        (curve,) = traces(figure, f"curve {k}")
        np.testing.assert_allclose(curve.y, prior * law.pdf(curve.x), atol=1e-12)
    for k in range(3):
        (strip,) = traces(figure, f"decision: {k}")
        lefts, rights = np.reshape(strip.x, (-1, 6))[:, :2].T
        assert len(lefts) and (rule.decide([lefts + 1e-6, rights - 1e-6, lefts + 1e-3]) == k).all()


def test_a_classifier_in_the_plane_paints_its_own_decisions():
    rule = cv.BayesClassifier(PLANE, [0.8, 0.2], [[0, 1], [4, 0]], 0.4, feature_names=["a", "b"])
    figure = rule.plot()
    pixels, places = picture(figure)
    joint = [
        p * stats.multivariate_normal(g.mean, g.cov).pdf(places)
        for p, g in zip([0.8, 0.2], PLANE, strict=True)
    ]
    decided = (np.dstack(joint) @ [[0, 1, 0.4], [4, 0, 0.4]]).argmin(axis=-1)
    assert len(np.unique(decided)) == 3
    np.testing.assert_array_equal(pixels, rgb(decision_colours(2))[decided])
    assert (figure.layout.xaxis.title.text, figure.layout.yaxis.title.text) == ("a", "b")


def test_a_mixture_shows_its_sum_and_its_ellipses():
    (total,) = traces(cv.Mixture([0.3, 0.7], LINE).plot(), "mixture")
    expected = 0.3 * stats.norm(40, 3).pdf(total.x) + 0.7 * stats.laplace(50, 3).pdf(total.x)
    np.testing.assert_allclose(total.y, expected, atol=1e-12)
    (ring,) = traces(cv.Mixture([0.3, 0.7], PLANE).plot(), "ellipse 0")
    np.testing.assert_allclose(PLANE[0].mahalanobis(np.c_[ring.x, ring.y][:-1]), 2)


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize("kernel", ["linear", "cos2", "bspline"])
def test_a_basis_shows_each_kernel_over_its_whole_domain(kernel, periodic):
    basis, x = cv.ChannelBasis(5, kernel, (-12, 36), periodic), np.linspace(-11.9, 35.9, 99)
    figure = basis.plot([30])
    for n in range(5):
        pieces = traces(figure, f"kernel {n + 1}")
        drawn = sum(np.interp(x, each.x, each.y, left=0, right=0) for each in pieces)
        np.testing.assert_allclose(drawn, basis.encode(x)[:, n], atol=1e-3)
    assert traces(figure, "values")[0].x[0] == pytest.approx(30)
    assert figure.layout.xaxis.range == (-12, 36)


def test_a_copula_shows_its_density_with_x_across(rng):
    x = rng.normal(size=400)
    copula = cv.Copula(x, x**2 + rng.normal(size=400))
    figure = copula.plot(pd.Index(["heat", "power"]))
    pixels, places = (each[::9, ::9] for each in picture(figure))
    shade = np.abs(pixels[:, :, None].astype(int) - viridis()[:, :3]).sum(axis=-1).argmin(axis=-1)
    density = copula.channel_density(cv.ChannelBasis(6)).pdf(places[..., 0], places[..., 1])
    np.testing.assert_allclose(3 * shade / 255, np.minimum(density, 3), atol=0.02)
    assert "heat" in figure.layout.xaxis.title.text


def test_a_segmentation_shows_its_map_upright_with_a_key():
    result = cv.segment(STRIPES.T, 3, method="otsu")
    figure = result.plot(["sky", "sea", "sand"])
    pixels, _ = picture(figure)
    np.testing.assert_array_equal(pixels[::30, ::30], rgb(CLASS_COLOURS)[result.region_map])
    assert "sand" in traces(figure, "key")[0].text[0]


def test_a_volume_shows_its_middle_slice_in_its_own_proportions():
    volume = np.stack([STRIPES, STRIPES[:, ::-1], STRIPES])
    result = cv.segment(volume, 3, method="otsu", band_axis=None, spacing=(5, 2, 1))
    figure = result.plot()
    pixels, _ = picture(figure)
    np.testing.assert_array_equal(pixels[::30, ::30], rgb(CLASS_COLOURS)[result.region_map[1]])
    assert figure.layout.images[0].sizey / figure.layout.images[0].sizex == pytest.approx(40 / 30)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cv.BayesClassifier([cv.Gaussian([0] * 3, np.eye(3))] * 2).plot(), "2 features"),
        (lambda: cv.BayesClassifier(LINE * 7).plot(), "at most 12 classes; there are 14"),
        (lambda: cv.Mixture([0.1] * 10, LINE * 5).plot(), "at most 8 components"),
        (lambda: cv.ChannelBasis(500).plot(), "at most 100 channels"),
        (lambda: cv.ChannelBasis(5).plot(2), "values must lie in the domain"),
        (lambda: cv.Dirichlet([1, 2]).plot("ab"), "names must be a list of 2"),
        (lambda: cv.Dirichlet([1, 2]).plot(["a"]), "names must be a list of 2"),
    ],
)
def test_what_cannot_be_drawn_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_many_bins_keep_their_names():
    names = ["bike", "bus", "car", "train", "on foot"]
    assert list(cv.Dirichlet([1, 2, 3, 4, 5]).plot(names).layout.xaxis.ticktext) == names
