"""Bayes decision regions of classes in the plane, set by hand or fitted to a table."""

from dataclasses import replace

from chanviz.engine.controls.sliders import view_handle
from chanviz.engine.controls.stage import Button, Grid, Headline, Slider, Stage
from chanviz.figures.text import number, percent, shortened
from chanviz.lessons.boundaries.borders import as_priors_alone
from chanviz.lessons.boundaries.fitted_classes import TableFit
from chanviz.lessons.boundaries.handles import class_handles, holding_view, probe_handle
from chanviz.lessons.boundaries.model import (
    DATA_KIND,
    USUAL_WINDOW,
    Exact,
    Result,
    compute,
    counts_costs,
    estimator_of,
    fits_mixtures,
    gaussians_of,
    numbers,
)
from chanviz.lessons.boundaries.panels import draw
from chanviz.lessons.boundaries.params import LEAST_TRAINING, LETTERS, MOST_TRAINING, Params
from chanviz.lessons.shared import costs

__all__ = ["DATA_KIND", "Params", "Result", "compute", "draw", "numbers", "stage"]


def columns_used(result: Result) -> dict[str, str]:
    assert isinstance(result.source, TableFit)
    table = result.source.table
    return dict(zip(("x", "y", "label"), [*table.features, table.label], strict=True))


def stage(result: Result) -> Stage:
    params, classifier = result.params, result.classifier
    names, source = result.names, result.source
    truth = source.truth if isinstance(source, Exact) else classifier

    def hover(x: float, y: float) -> str:
        shares = zip(names, classifier.predict_proba([x, y]), strict=True)
        return "\n".join(f"{shortened(name, 30)}: {percent(share)}" for name, share in shares)

    handles = class_handles(gaussians_of(truth), result.window) if isinstance(source, Exact) else []
    if result.window != USUAL_WINDOW and not params.zoom:
        handles = [holding_view(handle, result.window) for handle in handles]
    handles.append(probe_handle(result.probe, result.window))
    is_prior_fixed = isinstance(source, TableFit) and params.covariance == "identity"
    sliders, buttons = [] if is_prior_fixed else costs.prior_sliders(truth.class_priors, names), []
    if result.view in ("loss", "risk"):
        sliders = costs.loss_sliders(truth.loss, names)
        if params.reject:
            sliders.append(costs.reject_slider(params.reject_cost, truth.loss))
        buttons = [costs.reject_button(params.reject)]
    elif result.view == "learning":
        size = Slider(
            name="n_train",
            label="Training points n",
            value=params.n_train,
            low=LEAST_TRAINING,
            high=MOST_TRAINING,
            move=lambda n: {"n_train": round(n)},
            step=1,
            is_log=True,
        )
        sliders = [size, *sliders] if len(names) < 5 else [size]  # more would not fit
        buttons = [
            Button(
                name="redraw",
                label="Draw another set",
                description="New training points",
                move=lambda: {"seed": (params.seed + 1) % 10**6},
            )
        ]
    if isinstance(source, TableFit) and not fits_mixtures(result):
        buttons.append(_estimator_button(result))

    if result.surface:
        handles.append(view_handle("surface", params.turn, params.tilt, (10, 70)))
        grid = Grid(["plane surface"], [1.1, 1], [1])
    else:
        upper = {"loss": "triangle" if len(names) == 3 else "risks", "learning": "learning"}.get(
            result.view, "probe"
        )
        lower = "slice" if result.view == "slice" else "confusion"
        grid = Grid(
            [f"plane {upper}", f"plane {lower}"],
            [1.55, 1],
            [1 + 0.1 * max(0, len(names) - 3), 1.05],
        )
    return Stage(
        grid=grid,
        headlines=_headlines(result),
        handles=handles,
        sliders=sliders,
        buttons=buttons,
        notes=_notes(result),
        hovers={"plane": hover},
        zooms={"plane": "zoom"},
        in_use=_in_use(result),
    )


def _divisor(result: Result, estimator: str) -> str:
    """The unbiased estimate loses one for each mean that it subtracts."""
    is_pooled = result.params.covariance in ("shared", "identity")
    return "n" if estimator == "ml" else f"n − {len(result.names) if is_pooled else 1}"


def _estimator_button(result: Result) -> Button:
    current = result.params.estimator
    other = "ml" if current == "unbiased" else "unbiased"
    return Button(
        name="estimator",
        label=f"Divide by {_divisor(result, other)}, not {_divisor(result, current)}",
        description="Estimate the covariances in the other usual way",
        move=lambda: {"estimator": other},
    )


def _in_use(result: Result) -> dict[str, tuple[float, ...]]:
    params, n_by_hand = result.params, 0 if result.params.data else result.params.n_classes
    absent = [f"{kind}_{letter}" for kind in ("mean", "cov") for letter in LETTERS[n_by_hand:]]
    absent += [f"twin_{letter}" for letter in LETTERS[n_by_hand * (params.n_components > 1) :]]
    values = {
        "probe": tuple(map(float, result.probe)),
        "loss": tuple(map(float, result.classifier.loss.flat)),
    }
    return dict.fromkeys(absent, ()) | values


def _headlines(result: Result) -> list[Headline]:
    source = result.source
    at_probe = costs.probe_headline(result.classifier, result.names, result.probe)
    if isinstance(source, TableFit):
        return [*source.headlines(counts_costs(result.params)), at_probe]
    if source.training:  # the other numbers are the learned rule's
        at_probe = replace(at_probe, label="Bayes’ decision at the probe")
    achieved, best, has_costs = source.achieved, source.best, counts_costs(result.params)
    rejected = f", rejecting {percent(achieved.reject_rate)}" if result.params.reject else ""
    is_best = achieved is best
    title = "Bayes error" if is_best and not has_costs else "True error"
    headlines = [Headline(title + rejected, costs.rate(achieved.error_rate))]
    if has_costs:
        title = "Bayes risk" if is_best else f"Risk (the least is {number(best.risk)})"
        headlines.append(Headline(title, number(achieved.risk)))
    elif not is_best:
        headlines.append(Headline("Bayes error, the least possible", costs.rate(best.error_rate)))
    return [*headlines, at_probe]


def _notes(result: Result) -> list[str]:
    notes = []
    if result.conic and as_priors_alone(result.classifier) and len(result.names) < 6:
        first, second = (shortened(result.names[index], 14) for index in result.contenders)
        notes.append(f"Boundary of {first} and {second}: {result.conic.kind()}.")
    if isinstance(result.source, TableFit):
        notes += result.source.notes
    if fits_mixtures(result):
        notes.append("Mixtures are fitted by maximum likelihood.")
    elif estimator := estimator_of(result):
        name = "unbiased, as in R" if estimator == "unbiased" else "maximum likelihood"
        notes.append(f"Covariances divide by {_divisor(result, estimator)} ({name}).")
    return notes
