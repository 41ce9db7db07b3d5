"""Turns a learner's raw evidence into a score that means the same for every model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from slickdetect.errors import TrainingError
from slickdetect.learners import stored

# Knots are this far apart in log-odds: dense in the tails, where theta is chosen, and few in all.
_KNOT_SPACING = 0.02
_FARTHEST_EVIDENCE = 1e100


@dataclass(frozen=True, eq=False)
class ScoreScale:
    """The smoothed rank of evidence among no-oil reference chips: strictly increasing, inside (0, 1).

    Chips that tie with the evidence count half. The rank is linear between knots. Beyond them it creeps
    towards 1 above and towards `floor`, the share of chips without any region, below.
    """

    knots: NDArray[np.float64]
    ranks: NDArray[np.float64]
    floor: float

    @classmethod
    def fit(cls, reference_evidence: ArrayLike) -> Self:
        """From the best evidence of each out-of-fold no-oil chip, -inf for a chip with no region."""
        reference = np.asarray(reference_evidence, np.float64).ravel()
        if not (reference < np.inf).all():
            raise TrainingError("reference evidence must be finite, or -inf for a chip with no region")
        knots, ties = np.unique(reference[reference > -np.inf], return_counts=True)
        if not len(knots):
            raise TrainingError("a score scale needs at least one no-oil example with a region")
        empty = len(reference) - int(ties.sum())
        ranks = (empty + np.cumsum(ties) - ties / 2 + 0.5) / (len(reference) + 1)
        steps = np.floor(np.log(ranks / (1 - ranks)) / _KNOT_SPACING)
        kept = np.diff(steps, prepend=-np.inf) > 0
        kept[-1] = True
        return cls(knots[kept], ranks[kept], empty / (len(reference) + 1))

    def __call__(self, evidence: ArrayLike) -> NDArray[np.float64]:
        values = np.clip(np.asarray(evidence, np.float64), -_FARTHEST_EVIDENCE, _FARTHEST_EVIDENCE)
        inside = np.clip(values, self.knots[0], self.knots[-1])
        rank = np.interp(inside, self.knots, self.ranks)
        # A logarithmic tail: anything faster would round to 1 not far beyond the reference.
        unit = float(self.knots[-1] - self.knots[0]) / 10 or 1.0
        beyond = np.log1p(np.abs(values - inside) / unit)
        limit = np.where(values > inside, 1.0, self.floor)
        score: NDArray[np.float64] = rank + (limit - rank) * (beyond / (1 + beyond))
        return score

    def to_dict(self) -> dict[str, Any]:
        return {"knots": self.knots.tolist(), "ranks": self.ranks.tolist(), "floor": self.floor}

    @classmethod
    def from_dict(cls, state: Mapping[str, Any]) -> Self:
        knots = stored.numbers(state, "knots", None)
        ranks = stored.numbers(state, "ranks", len(knots))
        floor = stored.field(state, "floor", float)
        rising = (np.diff(knots) > 0).all() and (np.diff([floor, *ranks, 1]) > 0).all()
        stored.require(len(knots) and floor >= 0 and rising, "the score scale must rise from 0 to 1")
        return cls(knots, ranks, floor)
