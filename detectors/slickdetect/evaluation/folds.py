"""Who is held out when. A plan gives each row the number of the fold that tests it."""

import heapq

import numpy as np
from numpy.typing import ArrayLike

from slickdetect.common.arrays import Flags, Indices
from slickdetect.errors import TrainingError, UsageError

MOST_SINGLE_BATCHES = 30
FOLDS = 10
CV_RUNS = 5


def fold_plans(protocol: str, positive: Flags, batches: ArrayLike | None, seed: int) -> list[Indices]:
    """One plan that leaves batches out ("lobo"), or five runs of ten-fold cross-validation ("cv")."""
    if protocol == "cv":
        random = np.random.default_rng(seed)
        return [random_folds(positive, random) for _ in range(CV_RUNS)]
    if protocol != "lobo":
        raise UsageError(f"there is no protocol {protocol!r}: choose lobo or cv")
    if batches is None:
        raise UsageError("leaving a batch out needs each example's batch")
    return [batch_folds(positive, batches)]


def batch_folds(positive: Flags, batches: ArrayLike) -> Indices:
    """Leave one batch out. Many batches are dealt whole into ten folds with like shares of each class."""
    names, batch = np.unique(batches, return_inverse=True)
    for members, what in ((positive, "oil"), (~positive, "no-oil")):
        holders = np.unique(batch[members])
        if len(holders) < 2:
            where = f"all are in batch {names[holders[0]]}" if len(holders) else "there are none"
            raise TrainingError(f"leaving a batch out needs {what} examples in two batches or more: {where}")
    if len(names) <= MOST_SINGLE_BATCHES:
        return batch

    positives, negatives = np.bincount(batch, positive), np.bincount(batch, ~positive)
    fold_of_batch = np.empty(len(names), np.intp)
    for dealt, sizes in ((positives > 0, positives), (positives == 0, negatives)):
        placed = (positives > 0) & ~dealt
        filled = np.bincount(fold_of_batch[placed], sizes[placed], FOLDS)
        emptiest = sorted(zip(filled.tolist(), range(FOLDS), strict=True))
        for number in sorted(np.flatnonzero(dealt).tolist(), key=lambda number: -sizes[number]):
            size, fold = emptiest[0]
            fold_of_batch[number] = fold
            heapq.heapreplace(emptiest, (size + sizes[number], fold))
    return fold_of_batch[batch]


def random_folds(positive: Flags, random: np.random.Generator) -> Indices:
    """One run of stratified ten-fold cross-validation. It ignores batches, and so flatters."""
    if min(positive.sum(), (~positive).sum()) < 2:
        raise TrainingError("cross-validation needs at least two oil and two no-oil examples")
    shuffled = random.permutation(len(positive))
    folds = np.empty(len(positive), np.intp)
    folds[shuffled[np.argsort(positive[shuffled], kind="stable")]] = np.arange(len(positive)) % FOLDS
    return folds
