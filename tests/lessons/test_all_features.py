"""Boundaries and mixtures on all the columns and rows of a table."""

import io

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy.stats import multivariate_normal
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.metrics import confusion_matrix
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.preprocessing import scale

import chanviz as cv
from chanviz.engine.data.datasets import sample
from chanviz.engine.frames import Conversation, Request
from chanviz.engine.links import to_json
from chanviz.engine.saving.bundle import bundle
from chanviz.figures.greys import in_greys
from chanviz.figures.theme import TWELVE_COLOURS
from chanviz.maths.classifier.fitting import stratified_folds
from tests.lessons.looking import index_at, live, opened, picture, places, trace, uploaded
from tests.peer_qda import QDA_ESTIMATOR

WINE = sample("wine").content


def upload(table):
    return uploaded(table.to_csv(index=False).encode(), "mine.csv", "table")


def full(table, lesson="boundaries", **settings):
    return opened(lesson, upload(table), view="features", **settings)


def saved(scene):
    return pd.read_csv(io.BytesIO(scene.downloads().files[0].content()))


def clusters(rng, n_rows, n_features, n_classes):
    true = np.arange(n_rows) % n_classes
    rows = rng.normal(rng.normal(0, 4, (n_classes, n_features))[true])
    table = pd.DataFrame(rows, columns=[f"m{k}" for k in range(n_features)])
    return table.assign(kind=[f"kind {k:02}" for k in true])


def held_out_by_peer(rows, labels):
    true = np.unique(labels, return_inverse=True)[1]
    model = QuadraticDiscriminantAnalysis(priors=np.bincount(true) / len(true), tol=1e-12)
    folds = PredefinedSplit(stratified_folds(true, 10))
    return true, model, cross_val_predict(model, rows, true, cv=folds, method="predict_proba")


def test_two_features_hint_at_all_and_one_click_leads_there():
    lesson = live("boundaries", "wine", panels=["plane"])
    assert lesson.shown.stage.headlines[1].value == "6.7%"
    assert lesson.shown.stage.headlines[1].label.endswith("(lower with all the features)")
    assert "With 13 features, the cross-validated error is 0.6%." in lesson.shown.stage.notes
    scene = lesson.gesture("all-features", [], is_final=True).scene
    assert scene.numbers()["cross_validated_error"] == 1 / 178
    assert list(scene.figures()) == ["projection", "validated", "curve"]
    two = scene.changed({"columns": ["alcohol", "flavanoids"]})
    assert two.numbers()["cross_validated_error"] == 12 / 178


def test_the_rings_and_the_matrix_are_the_full_rules_and_the_regions_the_planes():
    names = list(WINE.columns[:5])
    scene = full(WINE, columns=names, projection="principal", estimator=QDA_ESTIMATOR)
    true, model, posteriors = held_out_by_peer(WINE[names], WINE.cultivar)
    decided, figure = posteriors.argmax(axis=1), scene.figures()["projection"]
    found = scene.numbers()["cross_validated_confusion"]
    np.testing.assert_array_equal(found, confusion_matrix(true, decided))
    shown = np.vstack([places(figure, f"rows {k}") for k in range(3)])
    np.testing.assert_allclose(abs(shown), abs(PCA(2).fit_transform(scale(WINE[names]))), atol=1e-9)
    np.testing.assert_array_equal(places(figure, "mistakes"), shown[decided != true])
    on_plane = model.fit(shown, true).predict_proba(shown)
    is_clear = on_plane.max(axis=1) > 0.6
    shaded = index_at(figure["layout"]["images"][0], *shown[is_clear].T) // 36
    np.testing.assert_array_equal(shaded, on_plane.argmax(axis=1)[is_clear])
    assert "on this plane alone" in trace(figure, "key")["text"][0]
    assert scene.stage.hovers["projection"](*shown[70]).startswith("Row 71 is cultivar 2\n")


def test_two_classes_have_one_fisher_direction():
    layout = full(WINE[:130]).figures()["projection"]["layout"]
    assert "only one" in layout["xaxis"]["title"]["text"]
    assert "not Fisher" in layout["yaxis"]["title"]["text"]


@pytest.mark.parametrize("view", ["features", "probe"])
def test_the_file_has_every_row_and_says_which_are_cross_validated(view):
    table = WINE.assign(id=9000 - 7 * np.arange(178), name=[f"=cask {n}" for n in range(178)])
    table.loc[[3, 100], "cultivar"], table.loc[5, "alcohol"] = None, None
    table.loc[9, "cultivar"] = "odd"
    scene = opened("boundaries", upload(table), view=view, estimator=QDA_ESTIMATOR)
    assert "Class left out, with fewer than" in " ".join(scene.notes)
    file, names = saved(scene), scene.numbers()["columns"][:-1]
    assert list(file)[:5] == ["row", "id", "name", "label", "decision"]
    assert (file.row.tolist(), file.id.tolist()) == (list(range(1, 179)), table.id.tolist())
    assert (file.name[0], file.label[9]) == ("'=cask 0", "odd")
    used, new, shares = table.drop([3, 5, 9, 100]), [3, 9, 100], file.filter(like="P(")
    true, model, posteriors = held_out_by_peer(used[names], used.cultivar)
    np.testing.assert_allclose(shares.loc[used.index], posteriors, rtol=1e-6)
    expected = model.fit(used[names], true).predict_proba(table.loc[new, names])
    np.testing.assert_allclose(shares.loc[new], expected, rtol=1e-6)
    assert (file.decision.drop(5) == shares.drop(5).idxmax(axis=1).str[2:-1]).all()
    assert file["posteriors from"][[0, 3, 5]].tolist() == [
        "cross-validated",
        "fitted rule, row not in the fit",
        "none: a value is missing",
    ]
    assert opened("boundaries").downloads() is None


@pytest.mark.parametrize("view", ["features", "probe", "slice", "loss", "risk"])
def test_twelve_classes_are_drawn_in_their_own_colours(view, rng):
    scene = opened("boundaries", upload(clusters(rng, 360, 3, 12)), True, view=view, reject=True)
    main, *others = scene.figures().values()
    markers = [trace(main, f"rows {k}")["marker"] for k in range(12)]
    assert tuple(each["color"] for each in markers) == TWELVE_COLOURS
    assert len({each["symbol"] for each in markers}) == 12
    colours = np.asarray(picture(main["layout"]["images"][0]).convert("RGBA"))[..., :3].reshape(
        -1, 3
    )
    assert {"#{:02x}{:02x}{:02x}".format(*c) for c in colours[::23]} <= {*TWELVE_COLOURS, "#8c8c8c"}
    grey = in_greys(main, is_dark=False)
    assert len({trace(grey, f"rows {k}")["marker"]["color"] for k in range(12)}) == 12
    assert go.Figure(others[-1]).layout.title.text
    assert all(formula.cells() for formula in scene.formulas())


def test_a_small_class_is_left_out_and_the_others_keep_their_names():
    table = WINE.drop(range(2, 59))
    lesson = live("boundaries", upload(table), names=["a", "b", "c"], class_priors=[1, 2, 6])
    assert "The class 'a' has too few rows to cross-validate." in lesson.shown.stage.notes
    found = lesson.gesture("leave-out", [], is_final=True).scene.numbers()
    assert (found["classes"], found["class_priors"].tolist()) == (["b", "c"], [0.25, 0.75])
    expected = opened("boundaries", upload(WINE[59:])).numbers()
    np.testing.assert_array_equal(found["covs"], expected["covs"])
    assert "'cultivar 1'" in found["notes"][0]


def test_a_label_column_with_too_many_classes_is_named(rng):
    table, named = clusters(rng, 130, 2, 13), "Column 'kind' cannot give the classes: it has 13"
    with pytest.raises(ValueError, match=named):
        opened("boundaries", upload(table))
    assert named in " ".join(opened("boundaries", upload(table.assign(sex=[*"fm"] * 65))).notes)


@pytest.mark.parametrize("lesson", ["boundaries", "mixtures"])
def test_ids_and_redundant_columns_change_nothing_and_a_bundle_keeps_it(lesson, tmp_path):
    clean = WINE.iloc[:, [0, 6, 9, 13]]
    table = clean.assign(year=2024.5, total=clean.alcohol + clean.flavanoids, rare=np.nan)
    table.insert(0, "sample_id", np.arange(178) * 3)
    table.loc[:9, "rare"] = np.arange(10) ** 2 / 7
    scene, key = full(table, lesson), "means"
    np.testing.assert_allclose(scene.numbers()[key], full(clean, lesson).numbers()[key])
    for words in ("constant: 'year'", "earlier ones: 'total'", "empty: 'rare'"):
        assert words in " ".join(scene.notes)
    (tmp_path / "b.zip").write_bytes(bundle(scene))
    assert to_json(cv.open_scene(tmp_path / "b.zip").numbers()) == to_json(scene.numbers())


def test_more_features_than_rows_name_the_cause_and_the_way_out(rng):
    table = clusters(rng, 24, 30, 2)
    assert "Too few rows in 'kind 00' and 'kind 01'" in " ".join(full(table).notes)
    assert "Try diagonal" in " ".join(full(table, covariance="shared").notes)
    scene = full(table, covariance="diagonal")
    assert (scene.numbers()["cross_validated_error"], scene.numbers()["notes"]) == (0, [])
    assert scene.figures()
    with pytest.raises(ValueError, match=r"needs more than 30 complete rows.*Tick fewer"):
        full(table, "mixtures")


def test_the_label_in_another_form_is_not_ticked_or_is_named():
    codes = WINE.cultivar.str[-1].astype(int)
    scene = full(WINE.assign(target=codes))
    assert scene.numbers()["cross_validated_error"] == 1 / 178
    assert "Not ticked, since the numbers seem to name classes: 'target'." in scene.notes
    assert "Constant within every class: 'cask'" in " ".join(full(WINE.assign(cask=codes)).notes)


def test_an_id_is_never_a_default_feature(rng):
    table = clusters(rng, 40, 1, 2).assign(id=np.arange(40))[["id", "m0", "kind"]]
    for view in ("plane", "line", "features"):
        assert opened("mixtures", upload(table), view=view).numbers()["columns"] == ["m0"]
    assert opened("mixtures", upload(table), y="id").numbers()["columns"] == ["m0", "id"]
    with pytest.raises(ValueError, match="'id' only numbers the rows"):
        opened("boundaries", upload(table))


def test_dragging_a_class_holds_the_axes_without_a_zoom():
    lesson = live("boundaries", **dict(cv.open_scene("boundaries").lesson.opening_params))
    before = lesson.shown.scene.view.window
    frame = Conversation().answer(lesson, Request(control="mean-a", values=[35, 180]))
    assert (frame["zoomed"], lesson.shown.scene.view.window) == ({"plane": False}, before)
    assert lesson.enter("mean_a", "10, 100").scene.view.window.bottom < 100


def test_a_mixture_of_many_features_is_scikit_learns_and_its_picture_the_marginal(rng):
    table = clusters(rng, 300, 4, 3)
    rows = table.iloc[:, :4].to_numpy(copy=True)
    table.loc[300] = [0, np.nan, 0, 0, "gap"]
    scene = full(table, "mixtures", step=2)
    start, found = scene.view.run.estimates[0], scene.numbers()
    given = {"weights_init": start.weights, "means_init": start.means, "reg_covar": 0}
    peer = GaussianMixture(3, precisions_init=np.linalg.inv(start.covs), max_iter=2, **given)
    with pytest.warns(UserWarning, match="did not converge"):
        peer.fit(rows)
    np.testing.assert_allclose(found["covs"], peer.covariances_, atol=1e-6)
    file = saved(scene)
    finished = clone(peer).set_params(max_iter=scene.view.run.n_steps, tol=0)
    with pytest.warns(UserWarning, match="did not converge"):
        expected = finished.fit(rows).predict_proba(rows)
    np.testing.assert_allclose(file.filter(like="P(")[:300], expected, atol=1e-6)
    assert (len(file), file["left out because"][300]) == (301, "a value is missing")

    figure = scene.figures()["fit"]
    shown = places(figure, "data")
    np.testing.assert_allclose(abs(shown), abs(PCA(2).fit_transform(scale(rows))), atol=1e-9)
    np.testing.assert_array_equal(places(figure, "points 0"), shown[peer.predict(rows) == 0])
    *axes, origin = np.linalg.lstsq(np.column_stack([rows, np.ones(300)]), shown, None)[0]
    axes = np.array(axes)
    marginal = multivariate_normal(peer.means_[0] @ axes + origin, axes.T @ found["covs"][0] @ axes)
    drop = marginal.logpdf(marginal.mean) - marginal.logpdf(places(figure, "ellipse 0"))
    np.testing.assert_allclose(drop, 2, rtol=1e-4)
    moved = scene.changed(scene.stage.changes("start-1", [0.5, -1])).stage.handles[0]
    assert (moved.x, moved.y) == pytest.approx((0.5, -1))


def test_a_mixture_fits_all_rows_and_only_a_drag_uses_a_sample(rng):
    table = clusters(rng, 9000, 2, 3)
    lesson, rows = live("mixtures", upload(table), step=150), table.iloc[:, :2].to_numpy()
    found = lesson.shown.scene.numbers()
    assert (found["n_points"], found["n_components_by_bic"]) == (9000, 3)
    peer = GaussianMixture(3, tol=1e-7, random_state=0).fit(rows)
    assert found["bic"]["gaussian"][2] == pytest.approx(peer.bic(rows), abs=0.5)
    assert not lesson.gesture("step", [1], is_final=False).scene.view.is_on_sample
    assert lesson.gesture("start-1", rows[0], is_final=False).scene.view.is_on_sample
    view = lesson.gesture("start-1", rows[0], is_final=True).scene.view
    assert view.run.end == pytest.approx(view.mixture.logpdf(rows).mean(), abs=1e-10)
    assert len(places(lesson.shown.scene.figures()["fit"], "data")) == 1000
