"""A tree as one array, for prediction: a row for each node, each followed by its left subtree.

A row is (feature, cut, rows to skip to reach the right child). A leaf's is (NO_TEST, its answer, 0).
Skips are relative, so a subtree's array is valid wherever it is put.
"""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from slickdetect.common.arrays import Floats
from slickdetect.learners.trees.splits import NO_TEST


def flat_leaf(answer: float) -> Floats:
    """A tree [1, 3] of one leaf."""
    return np.array([[NO_TEST, answer, 0.0]])


def flat_branch(feature: int, cut: float, left: Floats, right: Floats) -> Floats:
    """A tree [node, 3] that tests `feature` against `cut` above two others."""
    return np.concatenate([[[feature, cut, len(left) + 1.0]], left, right])


@njit(cache=True, nogil=True)
def answers(flat: Floats, X: NDArray[np.floating[Any]]) -> Floats:
    """The answer of the leaf that each row of X reaches. NaN is under no cut."""
    features, skips = np.empty(len(flat), np.int32), np.empty(len(flat), np.uint32)
    for node in range(len(flat)):
        features[node], skips[node] = flat[node, 0], flat[node, 2]
    found = np.empty(len(X))
    for row in range(len(X)):
        node = 0
        while features[node] != NO_TEST:
            node += 1 if X[row, features[node]] < flat[node, 1] else skips[node]
        found[row] = flat[node, 1]
    return found
