"""What a model has learned, in lines for people."""

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.learners import Linear, NearestNeighbour, Shrink
from slickdetect.learners.trees.splits import NO_TEST
from slickdetect.model import Model

_MOST_TREE_LINES = 200


def rules_of(model: Model) -> list[str]:
    """The learner's rules, then what the correction adds."""
    lines = _learner_lines(model)
    if correction := model.correction:
        oil, no_oil = int(correction.is_oil.sum()), int((~correction.is_oil).sum())
        lines.append(f"Your labels then correct the evidence near {oil} spills and {no_oil} look-alikes.")
    return lines


def _learner_lines(model: Model) -> list[str]:
    learner, names = model.learner, model.feature_names
    if isinstance(learner, Shrink):
        tests = zip(learner.weights_, learner.features_, learner.lows_, learner.highs_, strict=True)
        return ["Each test votes its weight for oil inside its range, and against oil outside it:"] + [
            f"  {weight:5.2f}  {names[feature]} from {low:.4g} to {high:.4g}"
            for weight, feature, low, high in sorted(tests, reverse=True)
        ]
    if isinstance(learner, Linear):
        return ["The log-odds of oil change by this much for each standard deviation:"] + [
            f"  {learner.coefficients_[feature]:+5.2f}  {names[feature]}"
            for feature in np.argsort(-np.abs(learner.coefficients_))
        ]
    if isinstance(learner, NearestNeighbour):
        oil, no_oil = len(learner.positives_), len(learner.negatives_)
        return [f"It compares a region with {oil:,} examples of oil and {no_oil:,} of no oil."]
    return _tree_lines(np.array(learner.to_dict()["tree"]), names)


def _tree_lines(tree: Array, names: tuple[str, ...]) -> list[str]:
    lines: list[str] = []
    waiting = [(0, "", "Every region")]
    while waiting and len(lines) < _MOST_TREE_LINES:
        node, indent, condition = waiting.pop()
        feature, cut, skip = tree[node].tolist()
        lines.append(f"{indent}{condition}" + (f": {cut:.0%} oil" if feature == NO_TEST else ""))
        if feature != NO_TEST:
            waiting.append((node + int(skip), f"{indent}  ", f"{names[int(feature)]} at least {cut:.4g}"))
            waiting.append((node + 1, f"{indent}  ", f"{names[int(feature)]} under {cut:.4g}"))
    return lines + [f"and {len(tree) - len(lines):,} more nodes"] * bool(waiting)
