"""The examples of an incremental tree, each in a numbered row that its nodes refer to."""

from collections.abc import Sequence

import numpy as np

from slickdetect.common.arrays import Floats
from slickdetect.learners.base import ExamplesError

Label = int | float | str


class Pool:
    """`columns[feature, row]` and `classes[row]`, an index into `labels`. Freed rows are used again."""

    def __init__(self, features: int) -> None:
        self.columns = np.empty((features, 0))
        self.classes = np.empty(0, np.int32)
        self.weights = np.empty(0, np.int64)
        self.labels: list[Label] = []
        self._free: list[int] = []

    def add(self, X: Floats, labels: Sequence[Label]) -> list[int]:
        """Store examples and return their rows. Bad ones change nothing."""
        if not np.isfinite(X).all():
            raise ExamplesError("an example's features must all be finite")
        known = list(dict.fromkeys([*self.labels, *labels]))
        numbers = all(isinstance(label, int | float) and label == label for label in known)
        if not (numbers or all(isinstance(label, str) for label in known)):
            raise ExamplesError("labels must be all numbers or all text")
        self.labels = known
        if len(X) > len(self._free):
            self._grow(len(X) + len(self.classes) // 2 + 16)
        rows = [self._free.pop() for _ in range(len(X))]
        index = {label: number for number, label in enumerate(known)}
        self.columns[:, rows] = X.T + 0.0  # -0.0 becomes 0.0
        self.classes[rows] = [index[label] for label in labels]
        return rows

    def release(self, row: int) -> None:
        self._free.append(row)

    def _grow(self, extra: int) -> None:
        size = len(self.classes)
        self.columns = np.pad(self.columns, ((0, 0), (0, extra)))
        self.classes = np.pad(self.classes, (0, extra))
        self.weights = np.ones(size + extra, np.int64)
        self._free += range(size + extra - 1, size - 1, -1)
