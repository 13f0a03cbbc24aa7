"""Two histograms: how far apart they are, and whether they have one source."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from chanviz.cache import Cache
from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Stage
from chanviz.engine.data.datasets import Dataset, Kind, resolved
from chanviz.engine.params import Changes
from chanviz.figures.marks import Figure
from chanviz.figures.theme import LIGHT, Theme
from chanviz.lessons.compare.curves import AgainstAlpha, AgainstSize, measure_buttons
from chanviz.lessons.compare.measures import Comparison
from chanviz.lessons.compare.params import Params as Params
from chanviz.lessons.compare.params import typed_pair
from chanviz.lessons.compare.posteriors import Posteriors
from chanviz.lessons.compare.tables.pair import choices_among, pair_from

DATA_KIND: Kind = "table"

View = Posteriors | AgainstSize | AgainstAlpha

_VIEWS: dict[str, type[View]] = {
    "posteriors": Posteriors,
    "size": AgainstSize,
    "alpha": AgainstAlpha,
}
_OF_TYPED_COUNTS = Cache()  # what follows from a table's counts stays with them


@dataclass(frozen=True, eq=False)
class Result:
    params: Params
    comparison: Comparison
    view: View


def compute(params: Params, data: Dataset | None = None, draft: bool = False) -> Result:
    memory, pair = _OF_TYPED_COUNTS, typed_pair(params)
    if params.data or data:
        memory = pair = pair_from(resolved(params.data, data, DATA_KIND), params)
    comparison = Comparison(params, pair)
    return Result(params, comparison, _VIEWS[params.view](comparison, memory, draft))


def with_columns(data: Dataset, picked: Sequence[str]) -> Changes:
    return choices_among(data, picked)


def columns_used(result: Result) -> dict[str, str]:
    """With the form and the groups, which a table cut to these columns must keep."""
    pair = result.comparison.pair
    return pair.chosen | {f"bin {name}": name for name in pair.bin_columns}


def numbers(result: Result) -> dict[str, Any]:
    return result.view.numbers()


def draw(result: Result, theme: Theme = LIGHT) -> dict[str, Figure]:
    return result.view.draw(theme)


def stage(result: Result) -> Stage:
    params, view, pair = result.params, result.view, result.comparison.pair
    alpha = parameter_slider(params, "alpha", label="Prior strength α", is_log=True)
    order = parameter_slider(params, "order", label="Rényi order", step=0.05)
    is_sweep = not isinstance(view, Posteriors)
    sliders = [*view.sliders(), alpha]
    if not is_sweep or params.measure == "renyi":
        sliders.append(order)
    buttons = measure_buttons(params) if is_sweep else []
    buttons += view.buttons() if isinstance(view, AgainstAlpha) else []
    notes = [*pair.notes, *view.notes()]
    in_use = {"counts_b": tuple(pair.counts[1].tolist())}
    if params.data:
        in_use = {"counts_a": (), "counts_b": ()}
    headlines, handles = view.headlines(), view.handles()
    return Stage(
        grid=view.grid(),
        headlines=headlines,
        handles=handles,
        sliders=sliders,
        buttons=buttons,
        notes=notes,
        in_use=in_use,
    )
