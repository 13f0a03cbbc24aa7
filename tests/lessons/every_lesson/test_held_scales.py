"""In a sweep, the scales that are no Plotly axes hold still too, and the content follows them."""

import numpy as np
import pytest
from scipy import stats

from chanviz.figures.theme import LIGHT
from chanviz.maths.simplex import TRIANGLE
from tests.engine.test_exploring import swept
from tests.lessons.looking import index_at, places, trace


def frames_of(link, turned, name):
    sweep = swept(link, turned)
    return [(scene, sweep.figures(scene, LIGHT)[name]) for scene in sweep.scenes()]


def scales_of(figure):
    axes = [figure["layout"][axis] for axis in ("xaxis", "yaxis")]
    drawn = [t for t in figure["data"] if t["name"] == "key" or t["name"].endswith(" scale")]
    places = [(t["text"], t["x"], t["y"]) for t in drawn]
    return str([places, [(axis["range"], axis.get("tickvals")) for axis in axes]])


@pytest.mark.parametrize(
    ("link", "turned", "name"),
    [
        ("simplex?show=variance", "n_trials=5:50:2", "simplex"),
        ("simplex?probs=1,2", "n_trials=2:200:2", "simplex"),
        ("dirichlet?counts=0,1,6", "alpha=0.5:8:3", "posterior"),
        ("dirichlet?counts=3,7", "total=10:300:2", "likelihood"),
        ("dirichlet?counts=3,7", "total=1e4:1e5:2", "close-up"),
        ("dirichlet", "total=1e4:1e5:2", "close-up"),
        ("compare?counts_a=3,7", "total-a=10:300:2", "posteriors"),
        ("compare?counts_a=3e4,7e4", "total-a=1e4:1e8:2", "gap"),
        ("compare?view=size", "alpha=0.01:100:2", "factor"),
        ("compare?view=size", "alpha=0.01:100:2", "measure"),
        ("bayes-rule?sds=1,1", "sds-1=0.2:2:2", "densities"),
        ("boundaries?view=densities&n_classes=2", "cov_a-1=0.3:3:2", "surface"),
        ("mixtures?view=line", "n_components=1:3:2", "climb"),
        ("mixtures?view=line", "n_points=20:300:2", "fit"),
    ],
)
def test_ticks_and_keys_are_the_same_in_every_frame(link, turned, name):
    frames = frames_of(link, turned, name)
    assert len({scales_of(scene.figures()[name]) for scene, _ in frames}) > 1
    assert len({scales_of(figure) for _, figure in frames}) == 1


def test_a_close_ups_raster_and_marks_agree_with_its_ticks():
    frames = frames_of("dirichlet?alpha=1", "total=1e4:4e4:2", "close-up")
    peak = stats.dirichlet.pdf([0.3, 0.1, 0.6], [12001, 4001, 24001])
    for scene, figure in frames:

        def place(axis, share, figure=figure):
            ticks = trace(figure, f"{axis} scale")
            return np.polyval(np.polyfit([*map(float, ticks["text"])], ticks[axis], 1), share)

        np.testing.assert_allclose(
            places(figure, "mode"), [[place("x", 0.3), place("y", 0.1)]], atol=1e-6
        )
        density = stats.dirichlet.pdf([0.302, 0.099, 0.599], np.add(scene.params.counts, 1))
        shade = index_at(figure["layout"]["images"][0], place("x", 0.302), place("y", 0.099))
        assert shade == pytest.approx(255 * density / peak, abs=2)


def test_the_variance_field_and_the_covariances_grow_with_the_trials():
    few, many = (f for _, f in frames_of("simplex?show=variance", "n_trials=10:40:2", "simplex"))
    shades = [index_at(f["layout"]["images"][0], *TRIANGLE.mean(axis=0)) for f in (few, many)]
    assert shades == pytest.approx([149 / 4, 149], abs=1)
    frames = frames_of("simplex", "n_trials=10:40:2", "covariance")
    lengths = [np.ptp(places(figure, "variances")[:5, 0]) for _, figure in frames]
    assert lengths == pytest.approx([0.9 / 4, 0.9])


def test_regions_fill_the_plane_that_all_steps_share():
    for _, figure in frames_of("boundaries?n_classes=2", "mean_a-1=0:20:2", "plane"):
        image, (left, right) = figure["layout"]["images"][0], figure["layout"]["xaxis"]["range"]
        assert (image["x"], image["sizex"]) == (left, right - left)
        assert right > 20
