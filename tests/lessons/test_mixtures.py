import numpy as np
import pytest
from scipy import stats
from sklearn.mixture import GaussianMixture

from chanviz.engine.controls.formulas import tex
from chanviz.engine.params import ParameterError
from chanviz.figures.restyling import without_layers
from chanviz.figures.theme import LIGHT
from chanviz.lessons.mixtures import LESSON
from chanviz.lessons.mixtures.params import MOST_STEPS
from tests.lessons.looking import (
    after_gesture,
    computed,
    drawn,
    live,
    opened,
    places,
    trace,
    uploaded,
)


def headlines(result):
    return [headline.value for headline in result.stage().headlines]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("settings", [{}, {"view": "line"}, {"data": "penguins"}])
def test_the_step_shown_is_scikit_learns(settings):
    result = computed("mixtures", step=5, **settings)
    rows, numbers = result.points.rows, result.numbers()
    start = {
        "weights_init": [1 / 3] * 3,
        "means_init": numbers["starting_means"],
        "precisions_init": [np.diag(1 / (0.4 * rows.std(axis=0)) ** 2)] * 3,
    }
    peer = GaussianMixture(3, tol=0, reg_covar=0, max_iter=5, **start).fit(rows)
    np.testing.assert_allclose(numbers["covs"], peer.covariances_, rtol=1e-8)
    assert numbers["log_likelihoods"][5] == pytest.approx(peer.score(rows))
    drawn_means = [places(result.figures(LIGHT)["fit"], f"mean {k}")[0] for k in range(3)]
    np.testing.assert_allclose(np.array(drawn_means)[:, : rows.shape[1]], peer.means_)


def test_bic_matches_scikit_learn_and_finds_the_three_clusters():
    result = computed("mixtures")
    rows, bics = result.points.rows, places(result.figures(LIGHT)["bic"], "Gaussian")[:, 1]
    for size in (1, 3):
        peer = GaussianMixture(size, tol=1e-7, random_state=0).fit(rows)
        assert bics[size - 1] == pytest.approx(peer.bic(rows), abs=0.05)
    assert bics.argmin() == 2


@pytest.mark.parametrize(("data", "family"), [("bells", "gaussian"), ("peaks", "laplace")])
def test_bic_prefers_the_family_that_made_the_data(data, family):
    result = computed("mixtures", view="line", data=data, n_points=1000)
    bics = result.numbers()["bic"]
    assert min(bics, key=lambda name: bics[name][2]) == family


@pytest.mark.parametrize("view", ["plane", "line"])
def test_the_unlucky_start_is_stuck_where_the_rough_one_is_not(view):
    rough, unlucky = (computed("mixtures", view=view, start=s) for s in ("rough", "unlucky"))
    assert (headlines(rough)[1], headlines(unlucky)[1]) == ("Ends well", "Stalls lower")
    assert (np.diff(unlucky.run.log_likelihoods) >= 0).all()


def test_the_curves_are_the_weighted_laplacians():
    result = computed("mixtures", view="line", family="laplace")
    x, y = places(result.figures(LIGHT)["fit"], "mixture").T
    parts = zip(result.mixture.weights, result.mixture.components, strict=True)
    np.testing.assert_allclose(y, sum(w * stats.laplace.pdf(x, c.loc, c.scale) for w, c in parts))


def test_gestures_move_one_start_and_the_end_stays_the_end():
    result = computed("mixtures")
    assert after_gesture(result, "start-2", 1, 2).means == (
        *result.start[:2],
        1,
        2,
        *result.start[4:],
    )
    steps = [after_gesture(result, b).step for b in ("first", "back", "forward", "last")]
    assert steps == [0, 2, 4, MOST_STEPS]


@pytest.mark.parametrize("means", [(1, 2), (1e9, 0, 0, 0, 1, 1)])
def test_bad_means_are_named(means):
    with pytest.raises(ParameterError, match="means must"):
        computed("mixtures", means=means)


def test_an_upload_of_four_levels():
    levels = np.repeat([10, 11, 12, 200], [25, 50, 25, 100])
    table = uploaded(
        "\n".join(["level,kind", *(f"{level},a" for level in levels)]).encode(),
        "levels.csv",
        "table",
    )
    result = computed("mixtures", table, view="line", n_components=2, step=MOST_STEPS)
    np.testing.assert_allclose(result.mixture.means, [11, 200])
    assert len(places(result.figures(LIGHT)["bic"], "Gaussian")) == 4
    with pytest.raises(ParameterError, match="n_components must be at most 4"):
        computed("mixtures", table, view="line", n_components=5)
    with pytest.raises(ValueError, match="those of 'a' do not"):
        computed("mixtures", uploaded(b"a,b\n1,2\n1,3\n1,7\n", "flat.csv", "table"))


def test_wavelet_scores_and_tails_match_scipy():
    result = computed("mixtures", view="wavelets")
    fit, figure = result.fit, drawn("mixtures", view="wavelets")["tails"]
    assert not set(fit.training) & set(fit.held_out)
    for family, name, law, ratio in [
        ("gaussian", "Gaussian", stats.norm, 1),
        ("laplace", "Laplacian", stats.laplace, 2),
    ]:
        weights, variances = fit.models[family, 2].weights, fit.models[family, 2].variances
        both, (x, y) = law(0, np.sqrt(variances / ratio)), places(figure, name).T
        score = np.log(both.pdf(fit.held_out[:, None]) @ weights).mean()
        assert fit.scores[family, 2] == pytest.approx(score)
        np.testing.assert_allclose(10**y, both.pdf(x[:, None]) @ weights)
        expected = 2 * len(fit.held_out) * both.sf(result.cut) @ weights
        assert result.expected[family] == pytest.approx(expected)
        single = law.fit(fit.training, floc=0)[1]
        assert fit.models[family, 1].variances[0] == pytest.approx(ratio * single**2, rel=1e-4)
    assert max(fit.scores, key=fit.scores.get) == ("laplace", 2)


def starts(lesson):
    return lesson.shown.scene.numbers()["starting_means"].tolist()


def field_names(lesson):
    return [field.name for field in lesson.toolbar(lesson.shown).fields]


@pytest.mark.parametrize("means", [(-4, 0, 1, 2, 3, -1), (-4, 1, 3)])
def test_other_numbers_of_components_cut_or_extend_the_placed_starts(means):
    lesson = live("mixtures", view="plane" if len(means) == 6 else "line", means=means)
    placed = starts(lesson)
    for size in (6, 2, 1, 3):
        lesson.enter("n_components", str(size))
        assert len(np.unique(starts(lesson), axis=0)) == size
        assert starts(lesson)[:3] == placed[:size]


@pytest.mark.parametrize("home", ["plane", "line"])
def test_placed_starts_survive_every_other_view(home):
    lesson = live("mixtures", view=home)
    lesson.gesture("start-2", [1, 2], is_final=True)
    placed = starts(lesson)
    for view in ("wavelets", "plane", "line", "wavelets", home):
        assert lesson.enter("view", view).scene
    assert starts(lesson) == placed


def test_a_drag_on_the_line_keeps_the_starts_heights_in_the_plane():
    lesson = live("mixtures", means=(-4, 0, 1, 2, 3, -1))
    lesson.enter("view", "line")
    lesson.gesture("start-2", [0.5, 0], is_final=True)
    lesson.enter("view", "plane")
    assert starts(lesson) == [[-4, 0], [0.5, 2], [3, -1]]


def test_data_gets_its_starts_back_whatever_changed_in_between():
    lesson = live("mixtures")
    lesson.gesture("start-1", [-4, 0], is_final=True)
    placed = [[x] for x, _ in starts(lesson)]
    assert lesson.enter("data", "iris").params.means == ()
    for name, text in (("n_components", "6"), ("view", "line"), ("data", "bells")):
        lesson.enter(name, text)
    np.testing.assert_allclose(starts(lesson)[:3], placed, atol=0.005)  # the line has 2 decimals


def test_starts_are_typed_edited_and_given_up():
    lesson = live("mixtures", width=1)
    lesson.enter("means", "-4, 0, 1, 2, 3, -1")
    lesson.enter("n_components", "2")
    lesson.enter("means", "-4, 1, 1, 2, 3, -1")
    assert starts(lesson) == [[-4, 1], [1, 2]]
    with pytest.raises(ParameterError, match="each of 2 components; got 1 number"):
        lesson.enter("means", "1")
    assert lesson.toolbar(lesson.shown).named("start").value is None
    params = lesson.enter("start", "unlucky").params
    assert (params.means, params.step, params.width) == ((), MOST_STEPS, 1)


def test_the_column_menus_follow_the_data_and_the_view():
    lesson = live("mixtures", "penguins")
    assert field_names(lesson)[:3] == ["data", "x", "y"]
    lesson.gesture("start-1", [190, 40], is_final=True)
    shown = lesson.enter("x", "body_mass_g")
    assert shown.scene.stage.chosen == {"x": "body_mass_g", "y": "bill_length_mm"}
    lesson.enter("view", "line")
    assert {"y", "family"} & set(field_names(lesson)) == {"family"}
    lesson.enter("view", "wavelets")
    assert field_names(lesson) == ["data", "view", "image", "level", "band"]
    lesson.use_data("iris")
    assert lesson.shown.scene.stage.chosen["x"] == "petal_length_cm"


def test_an_image_stands_as_a_table_of_grey_levels():
    lesson = live("mixtures", "coins")
    assert lesson.shown.scene.stage.chosen == {"x": "grey level"}
    assert {"y", "family"} & set(field_names(lesson)) == {"family"}


def test_too_many_components_for_a_table_is_no_dead_end():
    table = uploaded(b"a,b\n1,2\n4,9\n1,2\n", "two.csv", "table")
    lesson = live("mixtures", table, n_components=1)
    for name, text in (("data", "bells"), ("n_components", "3"), ("data", table.name)):
        lesson.enter(name, text)
    assert lesson.shown.scene is None
    assert lesson.enter("n_components", "2").scene


@pytest.mark.parametrize("view", ["plane", "line"])
def test_names_reach_figures_controls_and_csv(view):
    names, features = ["Stage I cancer", "Stage II cancer", "<well>"], ["age (years)", "size (mm)"]
    lesson = live("mixtures", "penguins", view=view, names=names, features=features)
    scene = lesson.shown.scene
    fit = scene.figures()["fit"]
    assert trace(fit, "names")["text"] == [*names[:2], "&lt;well&gt;"]
    assert fit["layout"]["xaxis"]["title"]["text"] == "age (years)"
    assert scene.measures()["means [<well>, age (years)]"] == scene.numbers()["means"][2, 0]
    assert scene.stage.handles[1].label == "The start of Stage II cancer"
    assert scene.stage.hovers["fit"](200, 45).startswith("Stage I cancer: ")
    assert lesson.enter("x", "body_mass_g").params.features == ()


def test_the_opening_finds_the_species_and_keeps_its_data_without_the_result():
    scene = opened("mixtures", **LESSON.opening.settings)
    assert scene.view.step == 0
    scene = scene.changed({"step": 150})
    species = np.array([68, 151, 123]) / 342  # Chinstrap, Adelie and Gentoo
    shown = [float(each.value.rstrip("%")) / 100 for each in scene.stage.headlines]
    assert shown == pytest.approx(species, abs=0.025)
    bare = without_layers(scene.figures()["fit"], ["result", "guides", "key"])
    assert ([each["name"] for each in bare["data"]], bare["layout"]["images"]) == (["data"], [])
    assert len(places(bare, "data")) == 342


def test_the_formula_has_the_laplacians_scales():
    result = computed("mixtures", view="line", family="laplace")
    for line, component in zip(
        result.formulas()[1].lines[1:], result.mixture.components, strict=True
    ):
        assert rf"\mathcal{{L}}({tex(component.loc)}, {tex(component.scale)})" in line
