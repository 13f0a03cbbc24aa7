"""The simplex lesson's formulas. They calculate with P as it is printed, so that they add up."""

import math
from collections.abc import Sequence

from chanviz.engine.controls.formulas import (
    Formula,
    adding_up,
    in_class_colour,
    tex,
    tex_vector,
    word,
)
from chanviz.figures.text import fixed, short_names
from chanviz.maths.arrays import Floats


def barycentric(probs: Floats, names: Sequence[str]) -> Formula:
    """P as the weighted mean of the corners, which go by their `names` if there are any."""
    short = short_names(names, 16)
    corners = list(map(word, short)) or [f"v_{n + 1}" for n in range(len(probs))]
    terms = [
        in_class_colour(index, rf"{tex(weight)} \, {corner}")
        for index, (weight, corner) in enumerate(zip(adding_up(probs, 3), corners, strict=True))
    ]
    in_a_line = 34 // (max(map(len, short), default=2) + 7)
    lines = [" + ".join(terms[at : at + in_a_line]) for at in range(0, len(terms), in_a_line)]
    return Formula(
        [r"P &= \sum_n P_n \, v_n", f"&= {lines[0]}", *(rf"&\quad + {each}" for each in lines[1:])],
        caption="P is a mix of the corners v. Its weights sum to 1: the barycentric coordinates.",
    )


def wobble(probs: Floats, n_trials: int) -> Formula:
    """The standard deviation of the first bin's share."""
    share = adding_up(probs, 5)[0]
    product = in_class_colour(0, rf"{tex(share, 5)} \cdot {tex(1 - share, 5)}")
    deviation = math.sqrt(share * (1 - share) / n_trials)
    lines = [
        r"\text{wobble} &= \sqrt{P_1 (1 - P_1) / M}",
        rf"&= \sqrt{{{product} / {tex(n_trials)}}}",
        rf"&\approx {tex(fixed(deviation, 3))}",
    ]
    return Formula(lines, caption="The standard deviation of a share.")


def moments(probs: Floats, n_trials: int) -> list[Formula]:
    """Five decimals of P keep the mean of a thousand trials right to two."""
    shown = adding_up(probs, 5)
    first, rest, second = (tex(share, 5) for share in (shown[0], 1 - shown[0], shown[1]))
    mean = [
        r"\mathrm{E}[c] &= M P",
        rf"&= {tex(n_trials)} \cdot {tex_vector(shown, 5)}",
        f"&= {tex_vector(adding_up(n_trials * shown, 2), 6)}",
    ]
    variance = [
        r"\mathrm{var}[c_1] &= M P_1 (1 - P_1)",
        rf"&= {tex(n_trials)} \cdot {first} \cdot {rest}",
        f"&= {tex(n_trials * shown[0] * (1 - shown[0]))}",
    ]
    covariance = [
        r"\mathrm{cov}[c_1, c_2] &= -M P_1 P_2",
        rf"&= -{tex(n_trials)} \cdot {first} \cdot {second}",
        f"&= {tex(-n_trials * shown[0] * shown[1])}",
    ]
    return [Formula(mean), Formula(variance), Formula(covariance)]
