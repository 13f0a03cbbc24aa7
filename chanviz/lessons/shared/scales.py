"""Round numbers for a feature in any unit: the ends of its axis, and places on it."""

import math

from chanviz.engine.controls.vectors import significant
from chanviz.figures.marks import round_up


def round_ends(low: float, high: float, most_steps: int) -> tuple[float, float, float]:
    """The nearest multiples of a round step beyond `low` and `high`, and that step."""
    step = round_up(max((high - low) / most_steps, 1e-12 * max(-low, high)), (1, 2, 5))
    first, last = math.ceil(low / step) - 1, math.floor(high / step) + 1
    return significant(first * step, 15), significant(last * step, 15), step


def decimals_for(length: float, n_places: int = 1000) -> int:
    """Enough to tell so many places on this length apart. Negative for tens, hundreds and so on."""
    return math.ceil(math.log10(n_places / length))
