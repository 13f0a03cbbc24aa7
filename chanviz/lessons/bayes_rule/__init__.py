"""Bayes' rule on one feature, step by step: from priors alone to losses, rejection and the ROC."""

from chanviz.engine.lesson import Lesson
from chanviz.lessons.bayes_rule.params import Params
from chanviz.lessons.bayes_rule.toolbar import toolbar
from chanviz.lessons.bayes_rule.views import compute

LESSON = Lesson(name="bayes-rule", params=Params, compute=compute, toolbar=toolbar)
