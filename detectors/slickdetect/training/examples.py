"""Labelled regions, in bags. A chip's label says only that some region in it is oil, or that none is."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.errors import TrainingError
from slickdetect.model import SHIPPED_FOLDER

FORMAT_VERSION = 1
SHIPPED_EXAMPLES = SHIPPED_FOLDER / "examples.npz"


@dataclass(frozen=True, kw_only=True)
class Examples:
    feature_names: tuple[str, ...]
    feature_version: int
    # One entry a region
    features: Array
    bag: Array
    # One entry a bag. A bag may be empty: a chip in which no region was found.
    names: Array
    is_oil: Array
    batch: Array  # held out together: a sea area, or a scene
    is_reference: Array  # a real chip, on which the score's scale and the default theta are measured
    is_verdict: Array  # an operator's label, which nothing may drop

    @property
    def appearance(self) -> Array:
        """Of each region: the networks' log-odds of oil."""
        return self.features[:, self.feature_names.index("appearance")]

    @cached_property
    def is_leading(self) -> Array:
        """Of each region: it looks most like oil in its bag, and so is the one that an oil bag teaches by."""
        leading: Array = self.appearance == self.best(self.appearance)[self.bag]
        return leading

    @cached_property
    def has_regions(self) -> Array:
        return np.bincount(self.bag, minlength=len(self.is_oil)) > 0

    def of_references(self, values: Array) -> tuple[Array, Array]:
        """From a value for each bag: those of the oil and of the no-oil reference chips."""
        return values[self.is_reference & self.is_oil], values[self.is_reference & ~self.is_oil]

    def best(self, values: Array) -> Array:
        """The highest of each bag's values; -inf for an empty bag."""
        best = np.full(len(self.is_oil), -np.inf)
        np.maximum.at(best, self.bag, values)
        return best

    def select(self, bags: Array) -> Self:
        """The bags where `bags` is true."""
        rows = bags[self.bag]
        return type(self)(
            feature_names=self.feature_names,
            feature_version=self.feature_version,
            features=self.features[rows],
            bag=(np.cumsum(bags) - 1)[self.bag[rows]],
            **{name: getattr(self, name)[bags] for name in _PER_BAG},
        )

    def __add__(self, other: Self) -> Self:
        if (self.feature_version, self.feature_names) != (other.feature_version, other.feature_names):
            raise TrainingError("examples that were measured with different features cannot be mixed")
        return type(self)(
            feature_names=self.feature_names,
            feature_version=self.feature_version,
            features=np.concatenate([self.features, other.features]),
            bag=np.concatenate([self.bag, other.bag + len(self.is_oil)]),
            **{name: np.concatenate([getattr(self, name), getattr(other, name)]) for name in _PER_BAG},
        )

    def save(self, path: Path) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays["features"] = self.features.astype(np.float16)
        np.savez_compressed(path, allow_pickle=False, format_version=FORMAT_VERSION, **arrays)

    @classmethod
    def load(cls, path: Path = SHIPPED_EXAMPLES) -> Self:
        arrays = dict(np.load(path))
        if arrays.pop("format_version") > FORMAT_VERSION:
            raise TrainingError(f"{path} was written by a newer slickwatch: upgrade")
        return cls(
            feature_names=tuple(arrays.pop("feature_names").tolist()),
            feature_version=int(arrays.pop("feature_version")),
            features=arrays.pop("features").astype(np.float32),
            **arrays,
        )


_PER_BAG = ("names", "is_oil", "batch", "is_reference", "is_verdict")
