"""The steps of the bayes-rule lesson. Each compares some rules, and shows them in its own way."""

from chanviz.engine.data.datasets import Dataset
from chanviz.engine.lesson import View
from chanviz.lessons.bayes_rule.params import Params
from chanviz.lessons.bayes_rule.views.decisions import Decision, Loss, Reject, Roc
from chanviz.lessons.bayes_rule.views.densities import Likelihoods, Posteriors
from chanviz.lessons.bayes_rule.views.priors import Priors

STEPS: dict[str, type[Priors]] = {
    step.title.lower(): step
    for step in (Priors, Likelihoods, Posteriors, Decision, Loss, Reject, Roc)
}


def compute(params: Params, _: Dataset | None, draft: bool) -> View:
    return STEPS[params.step](params, draft)
