"""Logistic regression with balanced classes. scikit-learn fits it; scoring needs only numpy."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from slickdetect.common.arrays import Floats
from slickdetect.learners import stored
from slickdetect.learners.base import Learner, Reason, TrainingRows
from slickdetect.learners.distances import Standardiser
from slickdetect.learners.wording import vote_reasons


class Linear(Learner):
    """The evidence is the log-odds of oil, were both classes equally common. A smaller `C` smooths more."""

    name = "linear"
    textbook_threshold = 0.0

    def __init__(self, C: float = 0.1) -> None:
        self.C = C

    def _fit(self, examples: TrainingRows) -> None:
        from sklearn.linear_model import LogisticRegression

        self.standardise_ = Standardiser.fit(examples)
        points = self.standardise_(examples.X).astype(np.float64)
        fitted = LogisticRegression(C=self.C, max_iter=1000)
        fitted.fit(points, examples.positive, examples.balanced_weight())
        self.coefficients_: Floats = fitted.coef_[0]
        self.intercept_ = float(fitted.intercept_[0])

    def _evidence(self, X: Floats) -> Floats:
        # Not a matrix product, whose rounding depends on how many rows there are.
        sums: Floats = (self.standardise_(X) * self.coefficients_).sum(axis=1)
        return sums + self.intercept_

    def _explain(self, x: Floats, feature_names: Sequence[str]) -> list[Reason]:
        votes = self.standardise_(x) * self.coefficients_
        return vote_reasons(feature_names, x, self.standardise_.means, votes)

    def _state(self) -> dict[str, Any]:
        fitted = {"coefficients": self.coefficients_.tolist(), "intercept": self.intercept_}
        return self.standardise_.to_dict() | fitted

    def _restore(self, state: Mapping[str, Any]) -> None:
        self.standardise_ = Standardiser.from_dict(state, self.n_features_in_)
        self.coefficients_ = stored.numbers(state, "coefficients", self.n_features_in_)
        self.intercept_ = stored.field(state, "intercept", float)
