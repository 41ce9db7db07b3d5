"""SHRINK: a weighted vote of one interval test per feature (Kubat, Holte & Matwin 1998, section 7)."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from slickdetect.common.arrays import Flags, Floats
from slickdetect.learners import stored
from slickdetect.learners.base import ExamplesError, Learner, Reason, TrainingRows
from slickdetect.learners.wording import plain_feature

_MAX_G = 1 - 1e-6  # a perfect test would get an infinite weight
# Sums of multiples of this are exact in any order, so rows that pass the same tests tie exactly.
_WEIGHT_STEP = 2.0**-32


class Shrink(Learner):
    """A test votes +w inside its interval and -w outside, w = log(g / (1 - g)). The evidence is the sum.

    Tests whose g-mean `g` is not above `min_g` are discarded.
    """

    name = "shrink"
    textbook_threshold = 0.0

    def __init__(self, min_g: float = 0.5) -> None:
        self.min_g = min_g

    def for_regions(self, feature_names: Sequence[str]) -> Self:
        return self.set_params(min_g=0.75)  # Weak tests drown strong ones.

    def _fit(self, examples: TrainingRows) -> None:
        if not 0.5 <= self.min_g < 1:
            raise ExamplesError(f"min_g must be at least 0.5 and under 1, not {self.min_g}")
        positives = _Class(examples, examples.positive)
        negatives = _Class(examples, ~examples.positive)
        tests = np.array([_best_interval(positives, negatives, f) for f in range(self.n_features_in_)])
        self.features_ = np.flatnonzero(tests[:, 2] > self.min_g)
        self.lows_, self.highs_, g = tests[self.features_].T
        g = np.minimum(g, _MAX_G)
        self.weights_ = np.ceil(np.log(g / (1 - g)) / _WEIGHT_STEP) * _WEIGHT_STEP

    def _votes(self, X: Floats) -> Floats:
        tested = X.take(self.features_, axis=1)
        votes: Floats = ((tested >= self.lows_) & (tested <= self.highs_)) * (2 * self.weights_)
        votes -= self.weights_
        return votes

    def _evidence(self, X: Floats) -> Floats:
        # In blocks that stay in the processor's cache.
        blocks = np.array_split(X, len(X) // 1024 + 1)
        return np.concatenate([self._votes(block).sum(axis=1) for block in blocks])

    def _explain(self, x: Floats, feature_names: Sequence[str]) -> list[Reason]:
        columns = (self.features_, self.lows_, self.highs_, self._votes(x[None])[0])
        reasons = []
        for feature, low, high, vote in zip(*(column.tolist() for column in columns), strict=True):
            name, value = feature_names[feature], float(x[feature])
            side = "within" if vote > 0 else "below" if value < low else "above"
            text = f"The {plain_feature(name)} is {side} oil's range ({vote:+.2f})"
            reasons.append(
                {"text": text, "feature": name, "value": value, "low": low, "high": high, "vote": vote}
            )
        return sorted(reasons, key=lambda reason: -abs(reason["vote"]))

    def _state(self) -> dict[str, Any]:
        return {key: getattr(self, f"{key}_").tolist() for key in ("features", "lows", "highs", "weights")}

    def _restore(self, state: Mapping[str, Any]) -> None:
        self.features_ = stored.indices(state, "features", None, range(self.n_features_in_))
        self.lows_, self.highs_, self.weights_ = (
            stored.numbers(state, key, len(self.features_)) for key in ("lows", "highs", "weights")
        )
        stored.require((self.lows_ <= self.highs_).all(), "a test's interval is empty")
        stored.require(((self.weights_ > 0) & (self.weights_ < 100)).all(), "a test's weight is out of range")


class _Class:
    """The examples of one class, a feature at a time."""

    def __init__(self, examples: TrainingRows, members: Flags) -> None:
        self.columns = np.ascontiguousarray(examples.X[members].T)
        self.weight = examples.weight[members]
        self.even_sums = None if np.ptp(self.weight) else np.arange(len(self.weight) + 1) * self.weight[0]

    def sorted(self, feature: int) -> tuple[Floats, Floats]:
        """The values in order, and the weight of the first 0, 1, 2... of them."""
        if self.even_sums is not None:  # sorting values is several times faster than finding their order
            return np.sort(self.columns[feature]), self.even_sums
        order = np.argsort(self.columns[feature])
        return self.columns[feature][order], np.concatenate([[0.0], np.cumsum(self.weight[order])])


def _best_interval(positives: _Class, negatives: _Class, feature: int) -> tuple[float, float, float]:
    """Low end, high end and g-mean of the best of a feature's nested closed intervals."""
    positive_values, positive_sums = positives.sorted(feature)
    negative_values, negative_sums = negatives.sorted(feature)
    starts = np.flatnonzero(np.concatenate([[True], positive_values[1:] != positive_values[:-1]]))
    ends = positive_values[starts]
    all_positive, all_negative = float(positive_sums[-1]), float(negative_sums[-1])
    # Memory views, because indexing one gives a plain float at a tenth of numpy's cost.
    positives_below = np.append(positive_sums[starts], all_positive).data
    negatives_below = negative_sums[np.searchsorted(negative_values, np.append(ends, np.inf), "left")].data
    negatives_above = (all_negative - negative_sums[np.searchsorted(negative_values, ends, "right")]).data

    # True positives x true negatives orders intervals as the g-mean does, and ties exactly.
    low, high = best_low, best_high = 0, len(ends) - 1
    before, through = 0.0, all_positive
    below, above = negatives_below[low], negatives_above[high]
    best = all_positive * (below + above)
    next_before, next_below = positives_below[1], negatives_below[1]
    next_through, next_above = positives_below[high], negatives_above[high - 1]
    for _ in range(high):
        without_low = (through - next_before) * (next_below + above)
        without_high = (next_through - before) * (below + next_above)
        if without_low >= without_high:
            low, before, below = low + 1, next_before, next_below
            next_before, next_below = positives_below[low + 1], negatives_below[low + 1]
            product = without_low
        else:
            high, through, above = high - 1, next_through, next_above
            next_through, next_above = positives_below[high], negatives_above[high - 1]
            product = without_high
        if product > best:
            best, best_low, best_high = product, low, high
        elif (through - before) * all_negative <= best:
            break  # too few positives are left to do better
    return ends[best_low], ends[best_high], (best / (all_positive * all_negative)) ** 0.5
