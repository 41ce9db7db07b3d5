"""Gradient-boosted trees from scikit-learn: a yardstick for the other learners, never deployed."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from slickdetect.common.arrays import Floats
from slickdetect.errors import ModelError
from slickdetect.learners.base import Learner, Reason, TrainingRows
from slickdetect.learners.wording import vote_reasons

_NOT_DEPLOYABLE = "boosted is a yardstick for evaluation, and cannot be saved or deployed"


class Boosted(Learner):
    """The evidence is the log-odds of oil, were both classes equally common."""

    name = "boosted"
    textbook_threshold = 0.0

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def _fit(self, examples: TrainingRows) -> None:
        from sklearn.ensemble import HistGradientBoostingClassifier

        # Shallow trees, for few positives. No early stopping: its random hold-out would mix the batches.
        self.trees_ = HistGradientBoostingClassifier(
            max_depth=3,
            max_bins=32,  # with weights, each bin's edge costs a pass over the rows
            min_samples_leaf=min(20, len(examples.X) // 10 + 1),
            early_stopping=False,
            random_state=self.seed,
        )
        with _one_thread():
            self.trees_.fit(examples.X, examples.positive, examples.balanced_weight())

    def _evidence(self, X: Floats) -> Floats:
        with _one_thread():
            return self.trees_.decision_function(X) if len(X) else np.empty(0)

    def _explain(self, x: Floats, feature_names: Sequence[str]) -> list[Reason]:
        """What each feature adds to the evidence, against a row that has the median there."""
        ordinary = np.where(np.eye(len(x), dtype=bool), self.medians_, x)
        votes = self._evidence(x[None]) - self._evidence(ordinary)
        return vote_reasons(feature_names, x, self.medians_, votes)

    def _state(self) -> dict[str, Any]:
        raise ModelError(_NOT_DEPLOYABLE)

    def _restore(self, state: Mapping[str, Any]) -> None:
        raise ModelError(_NOT_DEPLOYABLE)


def _one_thread() -> Any:
    """OpenMP's threads spin while they wait, which on a busy machine is many times slower than one."""
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1, "openmp")
