"""Values known on a rectangular lattice of pixel coordinates, and interpolated between."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from slickdetect.common.arrays import Array, Floats, Indices


class Lattice:
    """Piecewise polynomials through `values[row, column, ...]`: degree 1 is bilinear, 3 bicubic."""

    def __init__(self, columns: ArrayLike, rows: ArrayLike, values: ArrayLike, degree: int = 1) -> None:
        self.columns: Floats = np.asarray(columns, np.float64)
        self.rows: Floats = np.asarray(rows, np.float64)
        self.values: Floats = np.asarray(values, np.float64)
        self.degree = degree

    def __reduce__(self) -> tuple[Any, ...]:
        # The coefficients are sixteen times the size of the values, and quick to make again.
        return Lattice, (self.columns, self.rows, self.values, self.degree)

    def at(self, columns: ArrayLike, rows: ArrayLike) -> Floats:
        """Pointwise and broadcasting. The outermost cells extend beyond the lattice."""
        columns, rows = np.broadcast_arrays(np.asarray(columns, np.float64), np.asarray(rows, np.float64))
        coefficients = self._coefficients
        row_cell, row_powers = _locate(self.rows, rows.ravel(), coefficients.shape[2])
        column_cell, column_powers = _locate(self.columns, columns.ravel(), coefficients.shape[3])
        along_row = np.einsum("npqk,np->nqk", coefficients[row_cell, column_cell], row_powers)
        values: Floats = np.einsum("nqk,nq->nk", along_row, column_powers)
        return values.reshape(columns.shape + self.values.shape[2:])

    def on_grid(self, columns: Floats, rows: Floats) -> Floats:
        """At every pairing of `rows` and `columns`; much faster than `at` for as many points."""
        across = interpolate(self.values, self.columns, columns, axis=1, degree=self.degree)
        return interpolate(across, self.rows, rows, axis=0, degree=self.degree)

    @cached_property
    def _coefficients(self) -> Floats:
        """[row cell, column cell, row power, column power, component]"""
        values = self.values.reshape(len(self.rows), len(self.columns), -1)
        across = np.tensordot(_basis(self.columns, self.degree), values, (2, 1))
        both = np.tensordot(_basis(self.rows, self.degree), across, (2, 2))
        return np.ascontiguousarray(both.transpose(0, 2, 1, 3, 4))


def interpolate(values: Array, knots: Floats, positions: Floats, axis: int, degree: int = 1) -> Array:
    """A new array of the same type: `values`, known at `knots` along `axis`, at `positions` instead."""
    size = min(degree + 1, len(knots))
    nearest = _nearest_knots(np.searchsorted(knots[1:-1], positions, side="right"), size, len(knots))
    at = knots[nearest]
    for term in range(size):  # Lagrange's form
        others = at[:, np.arange(size) != term]
        weights = ((positions[:, None] - others) / (at[:, term, None] - others)).prod(axis=1)
        part: Array = values.take(nearest[:, term], axis)
        part *= weights.astype(values.dtype).reshape(-1, *[1] * (values.ndim - axis - 1))
        if term == 0:
            total = part
        else:
            total += part
    return total


def _nearest_knots(cells: Indices, size: int, count: int) -> Indices:
    """[cell, size]: the knots through which each cell's polynomial passes."""
    nearest: Indices = np.clip(cells - (size - 1) // 2, 0, count - size)[:, None] + np.arange(size)
    return nearest


def _basis(knots: Floats, degree: int) -> Floats:
    """[cell, power, knot]: turns the values at the knots nearest a cell into that cell's polynomial."""
    size = min(degree + 1, len(knots))
    cells = np.arange(len(knots) - 1)
    nearest = _nearest_knots(cells, size, len(knots))
    local = (knots[nearest] - knots[:-1, None]) / np.diff(knots)[:, None]
    basis = np.zeros((len(cells), len(knots), size))
    basis[cells[:, None], nearest] = np.linalg.inv(local[:, None, :] ** np.arange(size)[:, None])
    return basis.transpose(0, 2, 1)


def _locate(knots: Floats, positions: Floats, size: int) -> tuple[Indices, Floats]:
    """Each position's cell, and the powers of its fraction of the way across."""
    cell = np.searchsorted(knots[1:-1], positions, side="right")
    start = knots[cell]
    return cell, np.vander((positions - start) / (knots[cell + 1] - start), size, increasing=True)
