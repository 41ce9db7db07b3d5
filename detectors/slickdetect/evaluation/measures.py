"""The paper's measures (section 5). All are shares from 0 to 1, and need both classes."""

import math
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from slickdetect.common.arrays import Flags, Floats


@dataclass(frozen=True)
class Confusion:
    tp: int
    fn: int
    fp: int
    tn: int

    @classmethod
    def of(cls, positive: Flags, alerted: Flags) -> Self:
        tn, fp, fn, tp = np.bincount(2 * positive + alerted, minlength=4).tolist()
        return cls(tp, fn, fp, tn)

    @property
    def acc_pos(self) -> float:
        return self.tp / (self.tp + self.fn)

    @property
    def acc_neg(self) -> float:
        return self.tn / (self.tn + self.fp)

    @property
    def g_mean(self) -> float:
        return math.sqrt(self.acc_pos * self.acc_neg)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"g_mean": self.g_mean, "acc_pos": self.acc_pos, "acc_neg": self.acc_neg}


@dataclass(frozen=True, eq=False)
class Roc:
    """From (0, 0) to (1, 1). A point is the rule `evidence >= threshold`; tied rows make one step."""

    thresholds: Floats
    false_positive_rate: Floats
    true_positive_rate: Floats

    @classmethod
    def of(cls, positive: Flags, evidence: Floats) -> Self:
        distinct, rank = np.unique(-evidence, return_inverse=True)
        false, true = (
            np.cumsum(np.bincount(rank[members] + 1, minlength=len(distinct) + 1)) / members.sum()
            for members in (~positive, positive)
        )
        return cls(np.concatenate([[np.inf], -distinct]), false, true)

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.true_positive_rate, self.false_positive_rate))

    def convex_hull(self) -> Self:
        """The points that are best for some mix of classes and costs (Provost & Fawcett 1997)."""
        x, y = self.false_positive_rate.tolist(), self.true_positive_rate.tolist()
        hull: list[int] = []
        for c in range(len(x)):
            while len(hull) > 1:
                a, b = hull[-2:]
                if (x[b] - x[a]) * (y[c] - y[a]) < (y[b] - y[a]) * (x[c] - x[a]) - 1e-15:
                    break
                hull.pop()
            hull.append(c)
        return type(self)(
            self.thresholds[hull], self.false_positive_rate[hull], self.true_positive_rate[hull]
        )

    def points(self) -> list[list[float]]:
        """[false positive rate, true positive rate] pairs."""
        pairs: list[list[float]] = np.column_stack(
            [self.false_positive_rate, self.true_positive_rate]
        ).tolist()
        return pairs
