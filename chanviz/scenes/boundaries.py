"""Bayes decision regions of Gaussian classes in the plane, set by hand or fitted to a table."""

from dataclasses import dataclass
from itertools import combinations
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, Field

from chanviz.figures import plane
from chanviz.figures.marks import Figure, Window, points, round_up
from chanviz.figures.matrix import confusion_figure
from chanviz.figures.raster import contours
from chanviz.figures.text import percent, shortened
from chanviz.figures.theme import CLASS_COLOURS, LIGHT, Theme
from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.bayes import BayesClassifier, most_probable
from chanviz.maths.boundary import decisive_parts, pair_chart
from chanviz.maths.densities import Gaussian, ellipse, is_positive_definite, principal_axes
from chanviz.scenes.columns import MOST_CLASSES
from chanviz.scenes.data import TABLES, Dataset, Kind, names_data, resolved
from chanviz.scenes.fitted_classes import FittedClasses, fitted_classes, training_confusion
from chanviz.scenes.params import (
    CONFIG,
    Changes,
    Column,
    Commas,
    Coordinate,
    ParameterError,
    Proportions,
    Zoom,
    rounded,
    window_of,
)
from chanviz.scenes.stage import Grid, Handle, Headline, Stage, share_slider

DATA_KIND: Kind = "table"
SAMPLES = {name: TABLES[name] for name in ("penguins", "iris", "wine")}
LETTERS = "abcdef"

_RINGS = (1, 2)  # the ellipses' Mahalanobis radii; the handles sit on the outer one
_LEAST_DRAGGED_SD = 0.1


def _matrix(cov: tuple[float, ...]) -> Floats:
    return np.array([cov[:2], cov[1:]])


def _is_covariance(cov: tuple[float, ...]) -> tuple[float, ...]:
    if min(cov[0], cov[2]) < 1e-8 or not is_positive_definite(_matrix(cov)):
        raise ValueError(
            "a covariance that is not singular: variance of x, covariance, variance of y, with "
            "both variances at least 1e-8 and their product above the covariance squared"
        )
    return cov


Mean = Annotated[
    tuple[Annotated[float, Field(ge=-1000, le=1000)], ...],
    Field(min_length=2, max_length=2),
    Commas,
]
Cov = Annotated[
    tuple[Annotated[float, Field(ge=-1e7, le=1e7)], ...],
    Field(min_length=3, max_length=3),
    Commas,
    AfterValidator(_is_covariance),
]


class Params(BaseModel):
    model_config = CONFIG

    data: Annotated[str, Field(max_length=40), names_data(SAMPLES, optional=True)] = ""
    x: Column = Field("", title="Across")
    y: Column = Field("", title="Up")
    label: Column = Field("", title="Classes from")
    n_classes: int = Field(3, ge=2, le=MOST_CLASSES, title="Classes")
    mean_a: Mean = (-2.4, -1.0)
    cov_a: Cov = (1.2, 0.6, 1.5)
    mean_b: Mean = (2.2, -1.4)
    cov_b: Cov = (1.6, -0.4, 0.7)
    mean_c: Mean = (0.5, 2.0)
    cov_c: Cov = (0.6, 0.1, 0.4)
    mean_d: Mean = (-3.6, 3.0)
    cov_d: Cov = (0.7, 0.2, 0.4)
    mean_e: Mean = (4.0, 2.4)
    cov_e: Cov = (0.4, -0.15, 0.8)
    mean_f: Mean = (-0.4, -3.7)
    cov_f: Cov = (0.7, 0.0, 0.2)
    class_priors: Proportions = Field(
        (),
        max_length=MOST_CLASSES,
        title="Class priors",
        description="One proportion for each class. Empty means equal, or as in the table.",
    )
    probe: Annotated[tuple[Coordinate, ...], Field(max_length=2), Commas] = Field(
        (), title="Probe: x, y"
    )
    shading: Literal["posterior", "regions"] = Field("posterior", title="Shading")
    zoom: Zoom = ()


@dataclass(frozen=True, eq=False)
class Result:
    params: Params
    names: list[str]
    classifier: BayesClassifier
    window: Window
    decided: Ints  # per pixel
    certainty: Floats
    boundaries: list[Floats]
    rings: list[Floats]
    probe: Floats
    log_likelihoods: Floats  # at the probe
    posteriors: Floats
    slice_x: Floats  # the line through the probe
    slice_posteriors: Floats
    fit: FittedClasses | None
    confusion: Ints | None
    mistakes: Floats | None  # of the rows that are drawn


def compute(params: Params, data: Dataset | None = None, draft: bool = False) -> Result:
    fit = confusion = mistakes = None
    if params.data:
        table, columns = resolved(params.data, data, DATA_KIND), (params.x, params.y, params.label)
        fit = table.derived(fitted_classes, *columns)
        names, window = fit.names, fit.window
        classifier = _with_priors(fit.classifier, params)
        confusion = table.derived(training_confusion, *columns, tuple(classifier.class_priors))
        rows = fit.rows[fit.drawn]
        mistakes = rows[classifier.predict(rows) != fit.true[fit.drawn]]
        probe = window.at(0.5, 0.5)
    else:
        letters, values = LETTERS[: params.n_classes], dict(params)
        classes = [Gaussian(values[f"mean_{c}"], _matrix(values[f"cov_{c}"])) for c in letters]
        names, classifier = list(letters.upper()), _with_priors(BayesClassifier(classes), params)
        reach = max(np.abs(each.mean / [6, 5]).max() for each in classes)
        scale = 1 if reach <= 1 else round_up(1.1 * reach)
        window, probe = Window(-6 * scale, 6 * scale, -5 * scale, 5 * scale), np.array([1.7, 0.5])
    if len(params.probe) == 1:
        raise ParameterError("probe", "probe must be two numbers, x and y; got one.")
    probe = np.array(params.probe) if params.probe else probe
    window = window_of(params.zoom) or window

    pixels = classifier.predict_proba(points(*window.pixel_centres(140 if draft else 560)))
    slice_x = np.linspace(window.left, window.right, 160 if draft else 640)
    return Result(
        params,
        names,
        classifier,
        window,
        most_probable(pixels),
        pixels.max(axis=-1),
        boundary_curves(classifier, window, 48 if draft else 160),
        [
            np.array([ellipse(c.mean, c.cov, r, 73) for r in _RINGS])
            for c in classifier.class_conditionals
        ],
        probe,
        np.array([each.logpdf(probe) for each in classifier.class_conditionals]),
        classifier.predict_proba(probe),
        slice_x,
        classifier.predict_proba(points(slice_x, probe[1])),
        fit,
        confusion,
        mistakes,
    )


def _with_priors(classifier: BayesClassifier, params: Params) -> BayesClassifier:
    priors, n_classes = params.class_priors, classifier.n_classes
    if priors and len(priors) != n_classes:
        message = (
            f"class_priors must be {n_classes} proportions, one for each class; got {len(priors)}."
        )
        raise ParameterError("class_priors", message)
    return classifier.with_priors(np.divide(priors, sum(priors))) if priors else classifier


def boundary_curves(classifier: BayesClassifier, window: Window, n_nodes: int) -> list[Floats]:
    curves = []
    for first, second in combinations(np.flatnonzero(classifier.class_priors).tolist(), 2):
        chart = pair_chart(classifier, first, second, window.corners, n_nodes)
        for tie in contours(chart.u, chart.v, chart.difference, [0])[0]:
            curves.append(decisive_parts(classifier, first, second, chart.exact_points(tie)))
    return curves


def numbers(result: Result) -> dict[str, Any]:
    classifier = result.classifier
    summary = {
        "classes": result.names,
        "class_priors": classifier.class_priors,
        "means": [each.mean for each in classifier.class_conditionals],
        "covs": [each.cov for each in classifier.class_conditionals],
        "probe": result.probe,
        "log_likelihoods": result.log_likelihoods,
        "posteriors": result.posteriors,
        "decision": result.names[result.posteriors.argmax()],
    }
    if result.fit and result.confusion is not None:
        summary |= {
            "columns": [*result.fit.features, result.fit.label],
            "n_rows": len(result.fit.rows),
            "n_rows_left_out": result.fit.n_left_out,
            "ridges": {result.names[index]: ridge for index, ridge in classifier.ridges.items()},
            "notes": result.fit.notes,
            "confusion": result.confusion,
            "training_error": 1 - np.trace(result.confusion) / result.confusion.sum(),
        }
    return summary


def draw(result: Result, theme: Theme = LIGHT) -> dict[str, Figure]:
    classifier, names, fit, window = result.classifier, result.names, result.fit, result.window
    certainty = result.certainty if result.params.shading == "posterior" else None
    key, images = plane.shading(result.decided, certainty, len(names), window, theme)
    means = np.array([each.mean for each in classifier.class_conditionals])
    layers = plane.classes(
        names, means, result.rings, None if fit else _axis_ends(classifier), theme
    )
    if fit and result.mistakes is not None and result.confusion is not None:
        rows, true = fit.rows[fit.drawn], fit.true[fit.drawn]
        groups = [rows[true == index] for index in range(len(names))]
        layers = plane.rows_of_table(groups, result.mistakes, window, theme) + layers
        below = {"confusion": confusion_figure(result.confusion, names, theme)}
    else:
        below = {
            "slice": plane.slice_figure(
                names, result.slice_x, result.slice_posteriors, result.probe[0], theme
            )
        }
        layers.insert(0, plane.slice_line(result.probe, window, theme))
    axis_names = fit.features if fit else ["feature x", "feature y"]
    return {
        "plane": plane.plane_figure(
            layers, result.boundaries, result.probe, key, images, window, axis_names, not fit, theme
        ),
        "probe": plane.probe_figure(
            names, classifier.class_priors, result.log_likelihoods, result.posteriors, theme
        ),
        **below,
    }


def _axis_ends(classifier: BayesClassifier) -> Floats:
    return np.array(
        [c.mean + _RINGS[-1] * principal_axes(c.cov) for c in classifier.class_conditionals]
    )


def stage(result: Result) -> Stage:
    classifier, names, window = result.classifier, result.names, result.window
    decimals = 3 - int(np.floor(np.log10(min(window.width, window.height))))

    def move_probe(x: float, y: float) -> Changes:
        return {"probe": rounded((x, y), decimals)}

    def hover(x: float, y: float) -> str:
        posteriors = classifier.predict_proba([x, y])
        return "\n".join(
            f"{shortened(n, 20)}: {percent(p)}" for n, p in zip(names, posteriors, strict=True)
        )

    handles = [Handle("probe", "The probe", "plane", result.probe[0], result.probe[1], move_probe)]
    if not result.fit:
        handles[:0] = [
            handle for k in range(len(names)) for handle in _class_handles(classifier, k, decimals)
        ]
    sliders = [
        share_slider(
            "class_priors",
            classifier.class_priors,
            k,
            f"Prior of {shortened(name, 12)}",
            CLASS_COLOURS[k],
        )
        for k, name in enumerate(names)
    ]
    winner = int(result.posteriors.argmax())
    verdict = f"{shortened(names[winner], 12)}, {percent(result.posteriors[winner])}"
    headlines = [Headline("Decision at the probe", verdict, CLASS_COLOURS[winner])]
    if result.confusion is None:
        headlines.append(
            Headline("Chance that it is wrong", percent(np.delete(result.posteriors, winner).sum()))
        )
    else:
        n_rows = result.confusion.sum()
        n_wrong = n_rows - np.trace(result.confusion)
        headlines.append(
            Headline(f"Training error: {n_wrong:,} of {n_rows:,}", percent(n_wrong / n_rows))
        )
    grid = Grid(
        ["plane probe", f"plane {'confusion' if result.fit else 'slice'}"],
        [1.7, 1],
        [1 + 0.12 * max(0, len(names) - 3), 1.1],
    )
    notes = result.fit.notes if result.fit else []
    return Stage(grid, headlines, handles, sliders, [], notes, {"plane": hover}, {"plane": "zoom"})


def _class_handles(classifier: BayesClassifier, index: int, decimals: int) -> list[Handle]:
    """The mean, and the ends of the two axes: dragging one stretches it and turns the ellipse."""
    gaussian, letter, colour = (
        classifier.class_conditionals[index],
        LETTERS[index],
        CLASS_COLOURS[index],
    )
    axes = principal_axes(gaussian.cov)

    def move_mean(x: float, y: float) -> Changes:
        return {f"mean_{letter}": rounded((x, y), decimals)}

    def axis_handle(which: int, name: str) -> Handle:
        def move(x: float, y: float) -> Changes:
            across, up = (np.array([x, y]) - gaussian.mean) / _RINGS[-1]
            angle = np.arctan2(up, across)
            turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
            sds = np.array(
                [max(np.hypot(across, up), _LEAST_DRAGGED_SD), np.hypot(*axes[1 - which])]
            )
            cov = (turn * sds**2) @ turn.T
            return {
                f"cov_{letter}": rounded(
                    cov.flat[[0, 1, 3]], 2 - int(np.floor(2 * np.log10(sds.min())))
                )
            }

        x, y = gaussian.mean + _RINGS[-1] * axes[which]
        label = f"The {name} axis of class {letter.upper()}"
        return Handle(f"{name}-{letter}", label, "plane", x, y, move, colour, "small")

    x, y = gaussian.mean
    mean = Handle(
        f"mean-{letter}", f"The mean of class {letter.upper()}", "plane", x, y, move_mean, colour
    )
    return [mean, axis_handle(0, "long"), axis_handle(1, "short")]
