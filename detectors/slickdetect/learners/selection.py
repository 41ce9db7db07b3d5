"""One-sided selection (Kubat & Matwin 1997): keep every positive, drop redundant and noisy negatives."""

import numpy as np

from slickdetect.common.arrays import Flags, Indices
from slickdetect.learners.base import TrainingRows
from slickdetect.learners.distances import Points, distances_between, nearest

_SWEEP_BLOCK = 512


def select_one_sided(points: Points, examples: TrainingRows, seed: int) -> Flags:
    """Which rows stay. Those marked `keep` always do, and so does at least one negative."""
    chosen = _condense(points, examples, np.random.default_rng(seed))
    noisy = _in_tomek_links(points, examples.positive, np.flatnonzero(chosen))
    cleaned = chosen.copy()
    cleaned[noisy] = examples.keep[noisy]
    return cleaned if (cleaned & ~examples.positive).any() else chosen


def _condense(points: Points, examples: TrainingRows, random: np.random.Generator) -> Flags:
    """Hart's rule: in one shuffled sweep, add each negative that 1-NN on the set so far gets wrong."""
    chosen = examples.positive | examples.keep
    sweep = random.permutation(np.flatnonzero(~chosen))
    chosen[sweep[:1]] = True
    _, to_positive = nearest(points[sweep], points[examples.positive])
    negatives = points[chosen & ~examples.positive]
    for start in range(1, len(sweep), _SWEEP_BLOCK):
        block, limits = sweep[start : start + _SWEEP_BLOCK], to_positive[start : start + _SWEEP_BLOCK]
        # Adding negatives never spoils a right answer, so only the wrong ones need a second look.
        wrong = nearest(points[block], negatives)[1] > limits
        rows, limits = block[wrong], limits[wrong]
        while len(rows):
            chosen[rows[0]] = True
            wrong = distances_between(points[rows], points[rows[0]]) > limits
            rows, limits = rows[wrong], limits[wrong]
        negatives = np.concatenate([negatives, points[block[chosen[block]]]])
    return chosen


def _in_tomek_links(points: Points, positive: Flags, rows: Indices) -> Indices:
    """The negatives among `rows` that are the nearest neighbour of their own nearest, a positive."""
    neighbour, _ = nearest(points[rows], points[rows], other=True)
    mutual = neighbour[neighbour] == np.arange(len(rows))
    linked: Indices = rows[mutual & ~positive[rows] & positive[rows[neighbour]]]
    return linked
