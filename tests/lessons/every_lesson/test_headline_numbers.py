"""Sweeps and pins offer a scene's numbers in order, so those of its headlines must lead."""

import math
import re
from itertools import chain

import pytest

import chanviz as cv
from chanviz.engine.params import limits_of
from chanviz.lessons import LESSONS

OTHER_STATES = [
    "simplex?data=iris",
    "simplex?probs=1,2",
    "dirichlet?counts=4,0,9,2",
    "channels?values=0.4",
    "compare?counts_a=9,2,5",
    "bayes-rule?step=roc&loss=0,1,4,0",
    "boundaries?covariance=shared",
    "boundaries?covariance=diagonal&reject=true",
    "boundaries?data=penguins",
    "boundaries?data=penguins&reject=true&reject_cost=0.1",
    "mixtures?view=wavelets&image=cell",
]
_NUMBER = re.compile(r"−?∞|(−?\d+(?:,\d{3})*(?:\.(\d+))?)(?:×10([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+))?(%?)")
_DIGITS = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ",")


def every_view():
    for name in LESSONS:
        model = LESSONS[name].params
        options = {field: limits_of(model, field).get("enum") for field in model.model_fields}
        switches = [field for field in ("view", "step", "show") if options.get(field)]
        yield from [f"{name}?{f}={view}" for f in switches for view in options[f]] or [name]


def readings(text):
    """Each number in the text, as its value and how far off its rounding may be."""
    for found in _NUMBER.finditer(text.removesuffix(" to 1")):
        digits, decimals, exponent, percent = found.groups("")
        scale = 10.0 ** (int(exponent.translate(_DIGITS) or 0) - 2 * bool(percent))
        value = float(digits.translate(_DIGITS) or "nan")
        is_bound = text[: found.start()].endswith(("< ", "> "))
        yield value * scale, (1 if is_bound else 0.5001) * scale / 10 ** len(decimals)


def shows(reading, name, value):
    """A headline may show what a logarithm stands for, and give a lead's sign in words."""
    shown, tolerance = reading
    if math.isnan(shown):  # "∞"
        return math.isinf(value)
    meanings = [abs(value) if "lead" in name else value]
    if "psnr" in name:  # -20 log10 of the error
        meanings = [10 ** (-value / 20)]
    if "log" in name and value < 300:
        meanings.append(10**value if "log10" in name else math.exp(value))
    if name == "log bayes factor" and abs(value) < 300:  # as odds for the side that it favours
        meanings.append(math.exp(abs(value)))
    return any(abs(meaning - shown) <= tolerance for meaning in meanings)


@pytest.mark.parametrize("link", [*every_view(), *OTHER_STATES])
def test_the_headlines_numbers_come_first(link):
    scene = cv.open_scene(link)
    headlines, measures = scene.stage.headlines, list(scene.measures().items())
    values = [list(readings(headline.value)) for headline in headlines]
    # A whole number in a label names something, as in "Precision at 10".
    in_labels = re.findall(r"−?\d+\.\d+%?", " ".join(each.label for each in headlines))
    shown = [*chain(*values), *readings(" ".join(in_labels))]
    for reading in shown:
        leading = measures[: len(shown)]
        assert any(shows(reading, *measure) for measure in leading), (reading, leading)
    # A sweep plots one number, so the main headline is the first that is no vector.
    (main,) = next(each for each in values if len(each) == 1)
    assert shows(main, *measures[0]), (main, measures[0])
