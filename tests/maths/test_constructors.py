"""A method that makes a new object must not pass for one that changes an old one."""

import inspect

import numpy as np
import pytest

import chanviz as cv

CONSTRUCTORS = [
    (kind, name)
    for _, kind in inspect.getmembers(cv, inspect.isclass)
    for name, _ in inspect.getmembers(kind, inspect.ismethod)
    if not name.startswith("_")
]


def test_fit_on_a_classifier_says_to_call_it_on_the_class(rng):
    rule = cv.BayesClassifier([cv.Gaussian(0, 1), cv.Gaussian(1, 1)], reject_cost=0.2)
    with pytest.raises(TypeError, match=r"call it on the class.*BayesClassifier\.fit\("):
        rule.fit(rng.normal(size=(20, 1)), np.arange(20) % 2)
    assert (cv.BayesClassifier, "fit") in CONSTRUCTORS


@pytest.mark.parametrize(("kind", "name"), CONSTRUCTORS)
def test_every_public_class_method_refuses_an_instance(kind, name):
    with pytest.raises(TypeError, match="call it on the class"):
        getattr(object.__new__(kind), name)()
