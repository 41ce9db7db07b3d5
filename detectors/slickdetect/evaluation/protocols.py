"""Evaluating a learner. Filling gaps, scaling and selection are part of `fit`, so they stay in the folds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from slickdetect.common.arrays import Flags, Floats, Indices
from slickdetect.evaluation.folds import fold_plans
from slickdetect.evaluation.intervals import resampled_intervals
from slickdetect.evaluation.measures import Confusion, Roc
from slickdetect.learners.base import Learner, as_matrix, per_row

Progress = Callable[[int, int], None]  # steps done, steps in all


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Held-out evidence and the measures that follow from it, pooled over folds and runs.

    An example may be a region, or a whole image with the evidence of its best region (-inf for none).
    """

    positive: Flags
    evidence: Floats  # a row for each run, a column for each example
    threshold: float
    batches: NDArray[Any] | None
    folds: int
    seed: int = 0

    @cached_property
    def confusion(self) -> Confusion:
        return Confusion.of(self._pooled(self.positive), self.evidence.ravel() > self.threshold)

    @cached_property
    def roc(self) -> Roc:
        return Roc.of(self._pooled(self.positive), self.evidence.ravel())

    @cached_property
    def by_batch(self) -> dict[str, Confusion]:
        if self.batches is None:
            return {}
        names, batch = np.unique(self.batches, return_inverse=True)
        cells = 4 * batch + 2 * self.positive + (self.evidence > self.threshold)
        counts = np.bincount(cells.ravel(), minlength=4 * len(names)).reshape(-1, 4).tolist()
        return {
            str(name): Confusion(tp, fn, fp, tn) for name, (tn, fp, fn, tp) in zip(names, counts, strict=True)
        }

    @property
    def resampled(self) -> Literal["batches", "examples"]:
        return "batches" if len(self.by_batch) > 1 else "examples"

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float]]:
        units = np.arange(len(self.positive))
        if self.batches is not None and self.resampled == "batches":
            units = np.unique(self.batches, return_inverse=True)[1]
        positive, evidence = self._pooled(self.positive), self.evidence.ravel()
        return resampled_intervals(positive, evidence, self.threshold, self._pooled(units), self.seed)

    def to_dict(self) -> dict[str, Any]:
        return {
            **self.confusion.to_dict(),
            "auc": self.roc.auc,
            "intervals": {measure: list(ends) for measure, ends in self.intervals.items()},
            "resampled": self.resampled,
            "threshold": self.threshold,
            "examples": len(self.positive),
            "positives": int(self.positive.sum()),
            "runs": len(self.evidence),
            "folds": self.folds,
            "seed": self.seed,
            "batches": [{"name": name, **vars(counts)} for name, counts in self.by_batch.items()],
            "roc": self.roc.points(),
            "roc_hull": self.roc.convex_hull().points(),
        }

    def _pooled(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.tile(values, len(self.evidence))


def cross_validate(
    held_out: Callable[[Flags], Floats], plans: list[Indices], progress: Progress | None = None
) -> Floats:
    """Evidence [plan, example]. `held_out` scores the flagged examples after learning from all the others."""
    evidence = np.empty((len(plans), len(plans[0])))
    turns = [(run, fold) for run, plan in enumerate(plans) for fold in np.unique(plan)]
    for done, (run, fold) in enumerate(turns):
        if progress:
            progress(done, len(turns))
        tested = plans[run] == fold
        evidence[run, tested] = held_out(tested)
    return evidence


def evidence_by_folds(
    learner: Learner, X: Floats, positive: Flags, plans: list[Indices], progress: Progress | None = None
) -> Floats:
    """Evidence [plan, row] for `X` [row, feature], from copies of the learner that never saw a row's fold."""

    def held_out(tested: Flags) -> Floats:
        fitted = type(learner)(**learner.get_params()).fit(X[~tested], positive[~tested])
        return fitted.decision_function(X[tested])

    return cross_validate(held_out, plans, progress)


def evaluate(
    learner: Learner,
    X: ArrayLike,
    positive: ArrayLike,
    batches: ArrayLike | None = None,
    *,
    protocol: str = "lobo",
    seed: int = 0,
    progress: Progress | None = None,
) -> Evaluation:
    """Leave one batch out ("lobo") or cross-validate 5 x 10-fold ("cv"), at the learner's textbook rule."""
    matrix = as_matrix(X)
    oil = per_row(positive, "labels", len(matrix), float) > 0
    names = None if batches is None else per_row(batches, "batches", len(matrix))
    plans = fold_plans(protocol, oil, names, seed)
    evidence = evidence_by_folds(learner, matrix, oil, plans, progress)
    return Evaluation(oil, evidence, learner.textbook_threshold, names, len(np.unique(plans[0])), seed)
