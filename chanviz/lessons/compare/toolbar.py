"""The comparison lesson's views, examples, typed counts and tables."""

from dataclasses import replace

from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.data.choice import DataChoice
from chanviz.engine.data.datasets import MEASUREMENTS
from chanviz.engine.names import named
from chanviz.engine.params import Changes, as_text
from chanviz.figures.text import short_names
from chanviz.lessons.compare.params import Params, typed_pair
from chanviz.lessons.compare.tables.choices import CHOICES
from chanviz.lessons.compare.tables.pair import column_menus, from_selection
from chanviz.lessons.shared.histograms import MOST_BINS

DATA = DataChoice[Params](
    kind="table",
    samples={"": "Typed counts", **MEASUREMENTS},
    own_parameters=("form", *CHOICES, "names", "groups"),
    columns=column_menus,
    from_selection=from_selection,
)
TRAVEL: Changes = {
    "counts_a": (13, 9, 3),
    "counts_b": (5, 7, 13),
    "names": ("bike", "bus", "car"),
    "groups": ("Students", "Staff"),
}
EXAMPLES: dict[str, Changes] = {
    "Travel survey": TRAVEL,
    "An empty bin": {},
    "Too few to tell": {"counts_a": (3, 1, 2), "counts_b": (1, 2, 3)},
    "Much alike": {"counts_a": (52, 29, 19), "counts_b": (47, 33, 20)},
    "Two coins": {
        "counts_a": (14, 6),
        "counts_b": (8, 12),
        "names": ("heads", "tails"),
        "groups": ("First coin", "Second coin"),
    },
    "A loaded die": {"counts_a": (8, 9, 7, 11, 6, 39), "groups": ("This die", "Even counts")},
    "A billion each": {
        "counts_a": (500_000_000, 300_000_000, 200_000_000),
        "counts_b": (500_020_000, 299_980_000, 200_000_000),
    },
    "Too even for α": {"counts_a": (7, 6, 7), "counts_b": (6, 8, 6)},
    "One bin each": {"counts_a": (9, 0, 0), "counts_b": (0, 0, 6)},
}

_VIEW_TITLES = {"posteriors": "Posteriors", "size": "Sample size", "alpha": "Prior α"}
_KEPT_BY_EXAMPLES = [name for name in Params.model_fields if name not in TRAVEL]


def toolbar(params: Params) -> Toolbar:
    view = fields.menu(params, "view", _VIEW_TITLES)
    names = [
        fields.box(params, "names", placeholder="such as bike, bus, car"),
        fields.box(params, "groups", placeholder="such as Students, Staff"),
    ]
    if params.data:
        return Toolbar(fields=[view], settings=names)
    shown_b = typed_pair(params).counts[1].tolist()

    def with_counts_a(counts: tuple[int, ...]) -> Changes:
        """B stays as it is shown. With another number of bins, a typed B is padded or cut."""
        if len(counts) == len(shown_b):
            return {"counts_a": counts, "counts_b": shown_b}
        padded = params.counts_b + (0,) * MOST_BINS
        return {"counts_a": counts, "counts_b": padded[: len(counts)] if params.counts_b else ()}

    counts = [
        fields.box(params, "counts_a", move=with_counts_a),
        fields.box(params, "counts_b", placeholder=f"even: {as_text(shown_b, ', ')}"),
    ]
    if params.groups:
        groups = short_names(named(params.groups, "AB"), 20)
        counts = [
            replace(box, label=f"Counts: {name}") for box, name in zip(counts, groups, strict=True)
        ]
    example = fields.example_menu(params, EXAMPLES, kept=_KEPT_BY_EXAMPLES)
    return Toolbar(fields=[view, example, *counts], settings=names)
