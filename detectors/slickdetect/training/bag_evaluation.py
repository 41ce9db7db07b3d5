"""Evaluates a learner on labelled outlines or images, each judged by its best region."""

import numpy as np

from slickdetect.common.arrays import Flags, Floats
from slickdetect.evaluation.folds import fold_plans
from slickdetect.evaluation.protocols import Evaluation, Progress, cross_validate
from slickdetect.learners import make_learner
from slickdetect.training.examples import Examples
from slickdetect.training.fitting import fit_learner


def evaluate_bags(
    name: str, examples: Examples, protocol: str, seed: int = 0, progress: Progress | None = None
) -> Evaluation:
    """As `evaluation.protocols.evaluate`. The learner sees these examples alone."""

    def held_out(is_tested: Flags) -> Floats:
        learner, tested = fit_learner(name, examples.select(~is_tested), seed), examples.select(is_tested)
        return tested.best(learner.decision_function(tested.features) if len(tested.bag) else np.zeros(0))

    plans = fold_plans(protocol, examples.is_oil, examples.batch, seed)
    evidence, threshold = cross_validate(held_out, plans, progress), make_learner(name).textbook_threshold
    return Evaluation(examples.is_oil, evidence, threshold, examples.batch, len(np.unique(plans[0])), seed)
