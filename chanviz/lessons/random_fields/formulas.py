"""Parts of the random-fields lesson's formulas. A sum has a line for each term, to fit a phone."""

import numpy as np

from chanviz.engine.controls.formulas import in_class_colour, tex
from chanviz.maths.arrays import Floats, Ints


def nats(value: float, decimals: int = 1) -> str:
    return f"{value:z,.{decimals}f}".replace("inf", "∞").replace("-", "−")


def tex_nats(value: float, decimals: int = 1) -> str:
    return tex(nats(value, decimals))


def adding_up(values: Floats) -> Floats:
    """To one decimal, so that their sum is the rounded sum."""
    return np.diff(values.cumsum().round(1), prepend=0)


def summed(terms: list[str], sign: str) -> list[str]:
    first, *others = terms
    return [f"&= {sign.strip('+')}{first}", *(rf"&\quad {{}} {sign} {term}" for term in others)]


def inner_product(counts: Ints, potentials: Floats) -> list[str]:
    """The term of each region's commonest level, with dots for the rest."""
    terms = [
        in_class_colour(k, rf"{tex(row.max())} \cdot {tex_nats(potentials[k, row.argmax()], 2)}")
        for k, row in enumerate(counts)
        if row.any()
    ]
    return summed([rf"(\dots + {term} + \dots)" for term in terms], "-")
