"""How a lesson that takes data lets the viewer choose it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic

from chanviz.engine.data.columns import numeric_columns
from chanviz.engine.data.datasets import Dataset, Kind
from chanviz.engine.params import Changes, P

Chosen = Mapping[str, Any]  # by parameter: the column or group in use, or a tuple of columns


@dataclass(frozen=True, kw_only=True)
class ColumnChoice:
    """The parameter `name` takes one of `options`, or `several`. A change resets `resets`."""

    name: str
    options: Sequence[str]
    resets: Sequence[str] = ()
    titles: Mapping[str, str] = field(default_factory=dict)  # for options that are no columns
    current: str | tuple[str, ...] = (
        ""  # the option in force, if it is known even without a picture
    )
    several: bool = False
    also: Callable[[Any], Changes] = lambda _: {}  # further changes that a choice brings


def numeric_choices(
    table: Dataset, names: Sequence[str], resets: Sequence[str] = ()
) -> list[ColumnChoice]:
    """Each of the parameters `names` takes any column of numbers."""
    options = table.derived(numeric_columns)
    return [ColumnChoice(name=name, options=options, resets=resets) for name in names]


@dataclass(frozen=True, kw_only=True)
class DataChoice(Generic[P]):
    """The parameter `data` names one of `samples`, which have titles, or an upload.

    Attributes
    ----------
    own_parameters
        Those that belong to one table or image, such as its columns. Other data starts from their
        defaults, and the first has them again when it is chosen again.
    columns
        Gets the parameters, the table and the columns in use, by parameter.
    from_selection
        The parameters for columns that are selected in the preview. By default they fill the
        `columns` in turn.
    is_used
        Whether the view uses the data. If not, no file is asked for and none is handed on.
    to_show
        The changes that lead from a view without the data to one with it.
    takes_whole
        Whether a file of several slices or bands is taken whole. A lesson that can do so has the
        parameter `stack`, which the engine offers as a switch between "whole" and "page".
    on_leaving_page, for_page_alone
        What must change when the viewer leaves this page of a stack, and when a bundle keeps
        only this page. Both get the parameters and the page, counted from 0.
    """

    kind: Kind
    samples: Mapping[str, str]
    own_parameters: Sequence[str] = ()
    columns: Callable[[P, Dataset, Chosen], Sequence[ColumnChoice]] = lambda *_: ()
    from_selection: Callable[[Dataset, Sequence[str]], Changes] | None = None
    is_used: Callable[[P], bool] = lambda _: True
    to_show: Callable[[P], Changes] = lambda _: {}
    takes_whole: Callable[[P], bool] = lambda _: False
    on_leaving_page: Callable[[P, int], Changes] = lambda *_: {}
    for_page_alone: Callable[[P, int], Changes] = lambda *_: {}
