"""The bayes-rule lesson's figures of priors, and of the trade-offs between two rates."""

from collections.abc import Mapping, Sequence

import numpy as np

from chanviz.figures import marks
from chanviz.figures.marks import Figure, Window, axis, dots, figure, labels, line, points
from chanviz.figures.text import fixed, plain_names
from chanviz.figures.theme import CLASS_COLOURS, CLASS_SYMBOLS, Theme
from chanviz.lessons.bayes_rule.curve_figures import LONGEST_LABEL
from chanviz.lessons.bayes_rule.model import OWN, POSITIVE, TITLES
from chanviz.maths.arrays import Floats
from chanviz.maths.classifier.performance import Performance
from chanviz.maths.simplex import nearest_counts


def priors_figure(names: Sequence[str], priors: Floats, theme: Theme) -> Figure:
    places = np.arange(len(names))
    traces = [
        marks.area(f"prior {index}", marks.boxes(index - 0.33, index + 0.33, 0, prior), colour)
        for index, (prior, colour) in enumerate(zip(priors, CLASS_COLOURS, strict=False))
    ]
    texts = [fixed(prior) for prior in priors]
    traces.append(
        labels("values", points(places, priors + 0.07), texts, theme.ink, 13, "top center", True)
    )
    ticks = plain_names(names, 30 // len(names))
    x_axis = axis(tickvals=places, ticktext=ticks, ticks="", ticklabelstandoff=6)
    y_axis = marks.grid_axis("prior", tickvals=[0, 0.5, 1])
    window = Window(-0.55, len(names) - 0.45, 0, 1.2)
    return figure("Priors", traces, window, theme, x_axis, y_axis, margins=(54, 12, 30, 34))


def catch_figure(names: Sequence[str], priors: Floats, theme: Theme, *, is_fish: bool) -> Figure:
    """100 cases in proportion to the priors, ringed unless they are of the commonest kind."""
    counts, decided = nearest_counts(priors, 100), int(priors.argmax())
    places = points(*np.divmod(np.arange(100), 10)[::-1])
    owner = np.arange(len(counts)).repeat(counts)
    traces = [
        dots(f"fish {k}", places[owner == k], CLASS_COLOURS[k], 13, CLASS_SYMBOLS[k])
        for k in range(len(counts))
    ]
    for k, name in enumerate(plain_names(names, 12)):
        spot = np.array([-0.2 + 5.2 * (k % 2), 10.1 + 0.8 * ((len(names) - 1) // 2 - k // 2)])
        traces += marks.in_layer(
            "key",
            dots(f"key {k}", spot, CLASS_COLOURS[k], 10, CLASS_SYMBOLS[k]),
            labels(f"name {k}", spot, [f"   {name}"], CLASS_COLOURS[k], 13, "middle right", True),
        )
    ringed = f"{100 - counts[decided]} ringed {'fish' if is_fish else 'cases'}"
    verdict = [
        f"Always saying “{plain_names(names, LONGEST_LABEL)[decided]}”",
        f"is wrong for the {ringed}.",
    ]
    angles = np.linspace(0, 2 * np.pi, 25)
    rings = places[owner != decided, None] + 0.44 * points(np.cos(angles), np.sin(angles))
    traces += marks.in_layer(
        "result",
        line("wrong", marks.joined(rings), theme.ink, 1.3),
        labels("verdict", points(4.5, [-1.1, -1.85]), verdict, theme.ink, 15),
    )
    title = "A catch of 100 fish, unseen" if is_fish else "100 cases, unseen"
    return figure(title, traces, Window(-0.7, 9.7, -2.2, 11.3), theme, equal_scales=True)


def reject_figure(curve: Floats, reached: Performance, theme: Theme) -> Figure:
    marked = {"at this cost": np.array([reached.reject_rate, reached.error_rate])}
    top = theme.span("error-reject", 0, marks.round_up(max(curve[:, 1].max(), 1e-4)))[1]
    texts = "Error against rejection", "reject rate", "error rate"
    return _trade_off_figure({"best": curve}, marked, theme, texts=texts, top=top, side="top right")


def roc_figure(
    curves: Mapping[str, Floats], marked: Mapping[str, Floats], names: Sequence[str], theme: Theme
) -> Figure:
    name = plain_names(names, 12)[POSITIVE]
    texts = "ROC curve", f"others called {name}", f"{name} called {name}"
    return _trade_off_figure(curves, marked, theme, texts=texts, top=1, side="bottom right")


def _trade_off_figure(
    curves: Mapping[str, Floats],
    marked: Mapping[str, Floats],
    theme: Theme,
    *,
    texts: tuple[str, str, str],
    top: float,
    side: str,
) -> Figure:
    """Up to two curves, and up to two points named at this `side`. `texts` are the titles."""
    colours, dashes, symbols = (theme.ink, theme.accent), ("solid", "dash"), ("circle", "diamond")
    traces = [line(name, curves[name], colours[k], 2, dashes[k]) for k, name in enumerate(curves)]
    spots = np.array(list(marked.values()))
    if np.ptp(spots[:, 1]) < 0.07 * top and np.ptp(spots[:, 0]) < 0.35:
        spots[:, 0] = spots[:, 0].max()  # neither name runs under the other point
    spots = marks.kept_apart(
        points(np.minimum(spots[:, 0], 0.68), spots[:, 1]), 0.35, 0.07 * top, -1
    )
    for k, (name, place) in enumerate(marked.items()):
        colour, text = colours[k], ["   " + TITLES.get(name, name)]
        point = [
            dots(name, place, colour, 12, symbols[k], theme.paper),
            labels(f"{name} name", spots[k], text, colour, 13, side, True, theme.paper),
        ]
        traces += marks.in_layer("rule", *point) if name == OWN else point
    x_axis, y_axis = (axis(name, nticks=5, showgrid=True) for name in texts[1:])
    window = Window(-0.02, 1.02, -0.02 * top, 1.1 * top)
    traces = marks.in_layer("result", *traces)
    return figure(texts[0], traces, window, theme, x_axis, y_axis, margins=(60, 14, 44, 34))
