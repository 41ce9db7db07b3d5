"""The standardised feature space, and exhaustive nearest-neighbour search in it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from slickdetect.common.arrays import Floats, Indices
from slickdetect.learners import stored
from slickdetect.learners.base import TrainingRows

Points = NDArray[np.floating[Any]]

FARTHEST = 1e6  # in standard deviations; keeps squares finite in float32
_PAIRS_AT_ONCE = 1 << 18  # a block of distances that stays in the processor's cache


@dataclass(frozen=True)
class Standardiser:
    """Gives each feature mean 0 and deviation 1 in the training rows. A constant one becomes 0."""

    means: Floats
    factors: Floats

    @classmethod
    def fit(cls, examples: TrainingRows, multipliers: Floats | float = 1.0) -> Self:
        share = examples.weight / examples.weight.sum()
        means = share @ examples.X
        deviations = np.sqrt(share @ (examples.X - means) ** 2)
        varies = (np.ptp(examples.X, axis=0) > 0) & (deviations > 0)
        return cls(means, multipliers / np.where(varies, deviations, np.inf))

    def __call__(self, X: Floats) -> Points:
        with np.errstate(over="ignore"):
            points = ((X - self.means) * self.factors).astype(np.float32)
        return np.clip(points, -FARTHEST, FARTHEST, out=points)

    def to_dict(self) -> dict[str, Any]:
        return {"means": self.means.tolist(), "factors": self.factors.tolist()}

    @classmethod
    def from_dict(cls, state: Mapping[str, Any], features: int) -> Self:
        return cls(stored.numbers(state, "means", features), stored.numbers(state, "factors", features))


def distances_between(first: Points, second: Points) -> Floats:
    """Row by row; either side may be a single point."""
    differences = first - second
    squares: Points = np.einsum("...j,...j->...", differences, differences)
    return np.sqrt(squares, dtype=np.float64)


def nearest(queries: Points, points: Points, *, other: bool = False) -> tuple[Indices, Floats]:
    """Each query's nearest point and its distance. With `other`, query i may not choose point i."""
    # |q - p|^2 is least where q.p - |p|^2 / 2 is greatest: one matrix product, with a 1 appended to q.
    lifted = np.vstack([points.T, -0.5 * np.einsum("ij,ij->i", points, points)])
    step = max(_PAIRS_AT_ONCE // len(points), 128)
    block = np.ones((min(step, len(queries)), len(lifted)), points.dtype)
    closeness = np.empty((len(block), len(points)), points.dtype)
    found, distances = np.empty(len(queries), np.intp), np.empty(len(queries))
    for start in range(0, len(queries), step):
        part = queries[start : start + step]
        rows = len(part)
        block[:rows, :-1] = part
        np.matmul(block[:rows], lifted, out=closeness[:rows])
        if other:
            closeness[np.arange(rows), start + np.arange(rows)] = -np.inf
        found[start : start + rows] = best = closeness[:rows].argmax(axis=1)
        distances[start : start + rows] = distances_between(part, points[best])
    return found, distances
