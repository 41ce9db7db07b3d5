"""A gain-ratio tree with error-based pruning (Quinlan's C4.5), after one-sided selection."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from slickdetect.common.arrays import Flags, Floats
from slickdetect.learners import stored
from slickdetect.learners.base import Learner, Reason, TrainingRows
from slickdetect.learners.selection import select_one_sided
from slickdetect.learners.trees.flat import answers, flat_branch, flat_leaf
from slickdetect.learners.trees.orders import partition, sort_rows, tally
from slickdetect.learners.trees.splits import NO_TEST, best_test
from slickdetect.learners.wording import plain_feature

_CONFIDENCE, _CONFIDENCE_Z = 0.25, 0.6745
_FARTHEST = 1e100  # keeps squared distances finite
_FRACTIONS_OF_A_ROW = 256
_MAX_TOTAL_WEIGHT = 1e7  # so that the split search's whole numbers cannot overflow

Step = tuple[int, float, float, float]  # feature, cut, weight of negatives and of positives


class C45(Learner):
    """The evidence is the share of positives in the leaf, with one of each class added (Laplace)."""

    name = "c45"
    textbook_threshold = 0.5

    def __init__(self, select: bool = True, seed: int = 0) -> None:
        self.select = select
        self.seed = seed

    def _fit(self, examples: TrainingRows) -> None:
        if self.select:
            # In the features' own units. Standardised, it keeps mostly borderline negatives: good for
            # 1-NN, but a tree then misses more positives.
            points = np.clip(examples.X - self.medians_, -_FARTHEST, _FARTHEST)
            chosen = select_one_sided(points, examples, self.seed)
            self.tree_ = _prune(_grow(examples.X[chosen], examples.positive[chosen], examples.weight[chosen]))
        # Where the classes lie well apart, selection leaves too few negatives for any split.
        if not self.select or len(self.tree_) == 1:
            self.tree_ = _prune(_grow(examples.X, examples.positive, examples.weight))

    def _evidence(self, X: Floats) -> Floats:
        evidence: Floats = answers(self.tree_, np.ascontiguousarray(X))
        return evidence

    def _explain(self, x: Floats, feature_names: Sequence[str]) -> list[Reason]:
        node, path = 0, []
        while self.tree_[node, 0] != NO_TEST:
            feature, cut, skip = self.tree_[node].tolist()
            name, value = feature_names[int(feature)], float(x[int(feature)])
            text = f"The {plain_feature(name)} is on the {'low' if value < cut else 'high'} side"
            path.append({"text": text, "feature": name, "value": value, "cut": cut})
            node += 1 if value < cut else int(skip)
        share = float(self.tree_[node, 1])
        return [*path, {"text": f"About {share:.0%} of the examples like this are oil", "share": share}]

    def _state(self) -> dict[str, Any]:
        return {"tree": self.tree_.tolist()}

    def _restore(self, state: Mapping[str, Any]) -> None:
        self.tree_ = stored.numbers(state, "tree", None, 3)
        # Prediction is compiled without bounds checks, so every step must stay inside the arrays.
        features, _, skips = self.tree_.T
        known = np.isin(features, np.arange(NO_TEST, self.n_features_in_))
        inside = (skips > 1) & (skips < np.arange(len(skips), 0, -1)) & (skips == np.floor(skips))
        leaf = features == NO_TEST
        whole = 2 * leaf.sum() == len(leaf) + 1
        stored.require(whole and (known & (inside | leaf)).all(), "the tree's nodes do not connect")


def _grow(X: Floats, positive: Flags, weight: Floats) -> list[Step]:
    """The unpruned tree, each node before its left and then its right subtree."""
    weight = weight * min(max(1.0, 1 / weight.mean()), _MAX_TOTAL_WEIGHT / weight.sum())
    one_row = 1 if (weight == np.rint(weight)).all() else _FRACTIONS_OF_A_ROW
    weights = np.maximum(np.rint(weight * one_row), 1).astype(np.int64)
    columns, classes = np.ascontiguousarray(X.T), positive.astype(np.int32)
    steps, waiting = [], [sort_rows(columns)]
    while waiting:
        order = waiting.pop()
        tallies = tally(order, classes, weights, 2)
        counts = tallies[0, -1].tolist()
        # C4.5's least side: a tenth of an average class, but from 2 to 25 rows.
        least_side = min(max(math.ceil(sum(counts) / 20), 2 * one_row), 25 * one_row)
        feature, cut = best_test(order, tallies, columns, classes, weights, least_side, one_row)
        steps.append((feature, cut, counts[0] / one_row, counts[1] / one_row))
        if feature != NO_TEST:
            waiting += reversed(partition(order, columns[feature], cut))
    return steps


def _prune(steps: list[Step]) -> Floats:
    """From the leaves up, replace each subtree that is expected to err no less than a leaf would."""
    subtrees: list[tuple[Floats, float]] = []
    for feature, cut, negatives, positives in reversed(steps):
        rows = negatives + positives
        tree, errors = (
            flat_leaf((positives + 1) / (rows + 2)),
            _expected_errors(rows, min(negatives, positives)),
        )
        if feature != NO_TEST:
            (left, left_errors), (right, right_errors) = subtrees.pop(), subtrees.pop()
            if left_errors + right_errors + 0.1 < errors:
                tree, errors = flat_branch(feature, cut, left, right), left_errors + right_errors
        subtrees.append((tree, errors))
    return subtrees[0][0]


def _expected_errors(rows: float, errors: float) -> float:
    """The upper confidence limit of a leaf's errors: exact for none, Wilson's from one on."""
    if errors < 1:
        for_none = rows * (1 - math.pow(_CONFIDENCE, 1 / rows))
        return for_none + errors * (_expected_errors(rows, 1) - for_none)
    rate, z = min((errors + 0.5) / rows, 1.0), _CONFIDENCE_Z
    spread = z * math.sqrt(rate * (1 - rate) / rows + z * z / (4 * rows * rows))
    return rows * (rate + z * z / (2 * rows) + spread) / (1 + z * z / rows)
