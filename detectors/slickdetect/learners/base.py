"""The interface of every learner. It keeps scikit-learn's conventions without importing it."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from slickdetect.common.arrays import Flags, Floats
from slickdetect.errors import SlickError, TrainingError
from slickdetect.learners import stored

Reason = dict[str, Any]


class ExamplesError(TrainingError, ValueError):
    """Arrays that a learner cannot take. Code written for scikit-learn expects a ValueError."""


class NotFittedError(SlickError, ValueError, AttributeError):
    """A learner was used before it saw any example."""


def as_matrix(X: ArrayLike, width: int | None = None, dtype: type = np.float64) -> NDArray[Any]:
    """`X` as [row, feature]. Raises ExamplesError."""
    try:
        matrix: NDArray[Any] = np.asarray(X, dtype=dtype)
    except (TypeError, ValueError):
        raise ExamplesError("features must be numbers, in rows of equal length") from None
    if matrix.ndim != 2 or not matrix.shape[1]:
        raise ExamplesError(f"features must be a table with a row for each example, not shape {matrix.shape}")
    if width is not None and matrix.shape[1] != width:
        raise ExamplesError(f"the learner was fitted on {width} features and is given {matrix.shape[1]}")
    return matrix


def per_row(values: ArrayLike, what: str, rows: int, dtype: type | None = None) -> NDArray[Any]:
    """`values` as [row]. Raises ExamplesError, which calls them `what`."""
    array: NDArray[Any] = np.asarray(values, dtype=dtype)
    if array.shape != (rows,):
        raise ExamplesError(f"{what} must have one value for each of the {rows} rows, not {array.shape}")
    return array


@dataclass(frozen=True)
class TrainingRows:
    """What `fit` was given, once checked: finite features, both classes present, weights above 0."""

    X: Floats
    positive: Flags
    weight: Floats
    keep: Flags
    names: NDArray[np.str_]

    def balanced_weight(self) -> Floats:
        """The weights, scaled so that each class has half of their sum."""
        total, positive = self.weight.sum(), self.weight[self.positive].sum()
        of_class: Floats = np.where(self.positive, positive, total - positive)
        return self.weight * float(total / 2) / of_class


class Learner(ABC):
    """Tells two classes apart. The greater label (1, True) is the positive one: oil.

    A feature that is NaN or infinite counts as missing, and takes its median in the training rows.
    """

    name: ClassVar[str]
    textbook_threshold: ClassVar[float]
    # It keeps its examples, and averages over none of them.
    is_instance_based: ClassVar[bool] = False
    classes_: NDArray[Any]
    medians_: Floats

    def for_regions(self, feature_names: Sequence[str]) -> Self:
        """Takes on the settings that suit slickwatch's own features, in place of the paper's."""
        return self

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        keep: ArrayLike | None = None,
        names: ArrayLike | None = None,
    ) -> Self:
        """Learn from rows `X` with labels `y`.

        A row of `sample_weight` 3 counts as three rows. One-sided selection never drops a row marked in
        `keep`. 1-NN quotes `names` when it explains. Learners with no use for the last two ignore them.
        """
        matrix = as_matrix(X)
        rows = len(matrix)
        labels = per_row(y, "y", rows)
        weight = np.ones(rows) if sample_weight is None else per_row(sample_weight, "weights", rows, float)
        if not (np.isfinite(weight) & (weight >= 0)).all():
            raise ExamplesError("weights must be finite and not negative")
        used = slice(None) if weight.all() else weight > 0
        classes = np.unique(labels[used])
        if len(classes) != 2:
            raise ExamplesError(f"learning needs examples of exactly two classes, and has {len(classes)}")
        self.classes_ = classes
        self.medians_ = np.array([_median(column) for column in matrix[used].T])
        self._fit(
            TrainingRows(
                X=self._complete(matrix[used]),
                positive=labels[used] == classes[1],
                weight=weight[used],
                keep=(np.zeros(rows, bool) if keep is None else per_row(keep, "keep", rows, bool))[used],
                names=(np.full(rows, "") if names is None else per_row(names, "names", rows, str))[used],
            )
        )
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """The raw evidence of each row. Above `textbook_threshold` the learner says positive."""
        return self._evidence(self._complete(X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        positive = self.decision_function(X) > self.textbook_threshold
        return self.classes_[positive.astype(np.intp)]

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Accuracy, as scikit-learn expects. With rare positives the g-mean says more."""
        return float(np.mean(self.predict(X) == np.asarray(y)))

    def explain(self, x: ArrayLike, feature_names: Sequence[str]) -> list[Reason]:
        """Why one row got its evidence: weightiest first, or down a tree. Each has a `text` for people."""
        return self._explain(self._complete(np.reshape(x, (1, -1)))[0], feature_names)

    def to_dict(self) -> dict[str, Any]:
        """The fitted learner in plain JSON types."""
        self._check_fitted()
        settings = {key: np.asarray(value).tolist() for key, value in self.get_params().items()}
        common = {"classes": self.classes_.tolist(), "medians": self.medians_.tolist()}
        return {"name": self.name, "settings": settings, **common, **self._state()}

    @classmethod
    def from_dict(cls, state: Mapping[str, Any]) -> Self:
        learner = cls()
        settings = stored.field(state, "settings", dict)
        stored.require(settings.keys() <= learner.get_params().keys(), f"the settings are not {cls.name}'s")
        classes = stored.field(state, "classes", list)
        simple = all(isinstance(label, int | float | str) for label in classes)
        stored.require(simple and len(set(classes)) == len(classes) == 2, "'classes' must hold two labels")
        learner.classes_ = np.array(classes)
        learner.medians_ = stored.numbers(state, "medians", None)
        learner.set_params(**settings)._restore(state)
        return learner

    @property
    def n_features_in_(self) -> int:
        self._check_fitted()
        return len(self.medians_)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {key: getattr(self, key) for key in inspect.signature(type(self)).parameters}

    def set_params(self, **settings: Any) -> Self:
        if unknown := settings.keys() - self.get_params().keys():
            raise ExamplesError(f"{self.name} has no setting {min(unknown)!r}")
        vars(self).update(settings)
        return self

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in self.get_params().items())})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(multi_class=False),
            input_tags=InputTags(allow_nan=True),
        )

    def _check_fitted(self) -> None:
        if not hasattr(self, "medians_"):
            raise NotFittedError(f"this {self.name} learner is not fitted yet")

    def _complete(self, X: ArrayLike) -> Floats:
        matrix = as_matrix(X, self.n_features_in_)
        known = np.isfinite(matrix)
        return matrix if known.all() else np.where(known, matrix, self.medians_)

    @abstractmethod
    def _fit(self, examples: TrainingRows) -> None: ...

    @abstractmethod
    def _evidence(self, X: Floats) -> Floats: ...

    @abstractmethod
    def _explain(self, x: Floats, feature_names: Sequence[str]) -> list[Reason]: ...

    @abstractmethod
    def _state(self) -> dict[str, Any]: ...

    @abstractmethod
    def _restore(self, state: Mapping[str, Any]) -> None: ...


def _median(column: Floats) -> float:
    values = column.copy()
    values = values[np.isfinite(values)]
    middle = len(values) // 2
    return float(np.partition(values, middle)[middle]) if len(values) else 0.0
