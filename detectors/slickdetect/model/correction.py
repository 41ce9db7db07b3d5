"""What an operator's labels add to a learner's evidence: a radial basis function around each."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from slickdetect.common.arrays import Flags, Floats
from slickdetect.learners import stored

_FARTHEST = 1e6  # keeps squares finite
_ROWS_AT_ONCE = 1024


@dataclass(frozen=True, kw_only=True, eq=False)
class Correction:
    """A sum of Gaussians. Far from every label it is 0, and the learner speaks alone."""

    # One entry a feature: the distance in it that counts as one standard deviation of a kernel
    widths: Floats
    # One entry a kernel: a labelled region's features, its label's name and verdict, and its height
    centres: Floats
    names: list[str]
    is_oil: Flags
    heights: Floats

    def __call__(self, X: ArrayLike) -> Floats:
        rows = np.asarray(X)
        blocks = np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1)
        # The last digits of a matrix product depend on how many rows there are.
        return np.concatenate([self.kernels(block) @ self.heights for block in blocks]).round(9)

    def kernels(self, X: ArrayLike) -> Floats:
        """For each row and kernel, from 1 at its centre towards 0. A row that lacks a feature is far off."""
        points, centres = (
            np.clip(np.nan_to_num(np.asarray(each) / self.widths, nan=_FARTHEST), -_FARTHEST, _FARTHEST)
            for each in (X, self.centres)
        )
        exponents: Floats = points @ centres.T
        exponents -= (points**2).sum(axis=1, keepdims=True) / 2
        exponents -= (centres**2).sum(axis=1) / 2
        return np.exp(np.clip(exponents, -50, 0, out=exponents), out=exponents)

    def nearest(self, x: ArrayLike, is_oil: bool) -> str | None:
        """The name of the nearest label with this verdict, if there is one."""
        among = np.flatnonzero(self.is_oil == is_oil)
        return self.names[among[self.kernels(np.atleast_2d(x))[0, among].argmax()]] if len(among) else None

    def to_dict(self) -> dict[str, Any]:
        arrays = {key: getattr(self, key).tolist() for key in ("widths", "centres", "heights")}
        return arrays | {"names": self.names, "is_oil": self.is_oil.astype(int).tolist()}

    @classmethod
    def from_dict(cls, state: Mapping[str, Any], features: int) -> Self:
        names, widths = stored.texts(state, "names"), stored.numbers(state, "widths", features)
        heights = stored.numbers(state, "heights", len(names))
        sane = (widths > 1 / _FARTHEST).all() and (np.abs(heights) < _FARTHEST**2).all()
        stored.require(sane, "a width or height of its correction is out of range")
        return cls(
            widths=widths,
            centres=stored.numbers(state, "centres", len(names), features),
            names=names,
            is_oil=stored.indices(state, "is_oil", len(names), range(2)) > 0,
            heights=heights,
        )
