"""The Dirichlet lesson's examples, bins, counts and priors."""

import numpy as np

from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Choice, Toolbar
from chanviz.engine.params import Changes
from chanviz.lessons.dirichlet.params import Params, named_priors
from chanviz.lessons.shared.histograms import MOST_BINS

SURVEY: Changes = {"counts": (2, 7, 1), "names": ("bike", "bus", "car"), "alpha": (1,)}
EXAMPLES: dict[str, Changes] = {
    "Travel to class": SURVEY,
    "Ten observations": {},
    "A coin": {"counts": (7, 3), "names": ("heads", "tails"), "alpha": (1,)},
    "A loaded die": {
        "counts": (8, 9, 7, 11, 6, 19),
        "names": ("one", "two", "three", "four", "five", "six"),
        "alpha": (1,),
    },
    "An empty bin": {"counts": (5, 0, 3), "alpha": (0.5,)},
    "A sparse prior, no data": {"counts": (0, 0, 0), "alpha": (0.001,)},
    "A billion observations": {"counts": (500_000_000, 300_000_000, 200_000_000), "alpha": (1,)},
    "Twenty bins": {
        "counts": (0, 1, 0, 2, 5, 9, 14, 11, 7, 4, 2, 3, 6, 8, 5, 2, 1, 0, 0, 1),
        "alpha": (0.5,),
    },
}


def toolbar(params: Params) -> Toolbar:
    """With a table, the view adds the prior's menu, which depends on the number of bins."""
    names = fields.box(params, "names", placeholder="such as bike, bus, car")
    settings = [
        fields.box(params, "alpha"),
        fields.box(params, "n_new"),
        fields.box(params, "source", placeholder="the posterior predictive"),
        fields.box(params, "seed"),
    ]
    if params.data:
        return Toolbar(settings=[names, *settings])
    return Toolbar(
        fields=[
            fields.example_menu(params, EXAMPLES, kept=("n_new", "seed")),
            Choice(
                name="bins",
                label="Bins",
                options=fields.counts(2, MOST_BINS),
                value=len(params.counts),
                move=lambda n: with_counts(params, (params.counts + (0,) * MOST_BINS)[:n]),
            ),
            fields.box(params, "counts", move=lambda counts: with_counts(params, counts)),
            names,
            prior_menu(params),
        ],
        settings=settings,
    )


def prior_menu(params: Params) -> Choice:
    named = named_priors(len(params.counts))
    priors = {(alpha,): title for title, alpha in reversed(named.items())}
    return Choice(
        name="prior",
        label="Prior",
        options=dict(sorted(priors.items())),
        value=params.alpha,
        move=lambda alpha: {"alpha": alpha},
        placeholder="Your own",
    )


def with_counts(params: Params, counts: tuple[int, ...]) -> Changes:
    """With another number of bins, a named prior stays that prior, and the rest is cut to fit."""
    before, n_bins = len(params.counts), len(counts)
    if n_bins == before:
        return {"counts": counts}
    names = [title for title, alpha in named_priors(before).items() if (alpha,) == params.alpha]
    alpha = np.resize(params.alpha, n_bins if len(params.alpha) > 1 else 1).tolist()
    source = (params.source + (0.0,) * MOST_BINS)[:n_bins]
    return {
        "counts": counts,
        "alpha": [named_priors(n_bins)[names[0]]] if names else alpha,
        "source": source if any(source) else (),
        "zoom": (),
    }
