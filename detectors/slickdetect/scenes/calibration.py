"""Turns mean squared counts into sigma0, less the radar's own thermal noise."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from slickdetect.common.arrays import Floats
from slickdetect.errors import SceneError
from slickdetect.geo.lattice import interpolate

Cells = NDArray[np.float32]
Vector = tuple[float, Floats, Floats]  # a row, then columns and the values at them; indexes count from 0

# Removing noise never takes more than three quarters of a cell's power. Water darker than the noise stays
# positive and keeps its contrast, and its speckle grows at most fourfold.
NOISE_FLOOR_SHARE = 0.25
_BORDER_PX = 500
_BORDER_POWER = 30.0**2


@dataclass(frozen=True)
class Table:
    """A look-up table over the image: bilinear between its nodes, and constant beyond them."""

    columns: Floats
    rows: Floats
    values: Cells
    _resampled: dict[bytes, Cells] = field(default_factory=dict, compare=False, repr=False)

    def __reduce__(self) -> tuple[object, ...]:
        return Table, (self.columns, self.rows, self.values)

    @classmethod
    def of(cls, vectors: Sequence[Vector], most_columns: int) -> Self | None:
        """Entries that are not positive are gaps, filled from other rows or else along the row."""
        known = {}
        for row, columns, values in vectors:
            count = min(len(columns), len(values))
            usable = np.flatnonzero((values[:count] > 0) & np.isfinite(values[:count]))
            if usable.size:
                usable = usable[np.argsort(columns[usable])]
                known[row] = columns[usable], values[usable]
        if not known:
            return None
        rows = np.array(sorted(known))
        nodes = np.unique(np.concatenate([columns for columns, _ in known.values()]))
        if len(nodes) > most_columns:
            nodes = np.linspace(nodes[0], nodes[-1], most_columns)
        table = np.array([np.interp(nodes, *known[row], left=np.nan, right=np.nan) for row in rows])
        for lines, positions in ((table.T, rows), (table, nodes)):
            for index in np.flatnonzero(np.isnan(lines).any(axis=1) & ~np.isnan(lines).all(axis=1)):
                present = ~np.isnan(lines[index])
                lines[index] = np.interp(positions, positions[present], lines[index, present])
        if (table == table[0]).all():
            rows, table = rows[:1], table[:1]
        return cls(nodes + 0.5, rows + 0.5, table.astype(np.float32))

    def at(self, rows: Floats, columns: Floats) -> Cells:
        """A new array of [row, column], or a single row if the table is the same all the way down."""
        key = columns.tobytes()
        if (resampled := self._resampled.get(key)) is None:
            within = columns.clip(self.columns[0], self.columns[-1])
            resampled = interpolate(self.values, self.columns, within, axis=1)
            self._resampled.clear()
            self._resampled[key] = resampled
        if len(resampled) == 1:
            return resampled.copy()
        return interpolate(resampled, self.rows, rows.clip(self.rows[0], self.rows[-1]), axis=0)


@dataclass(frozen=True)
class NoiseBlock:
    """A factor on the noise that varies down a rectangle of the image."""

    columns: tuple[float, float]
    rows: tuple[float, float]
    node_rows: Cells
    factors: Cells


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """sigma0 = (counts squared + offset - noise) / gain"""

    gain: Table
    offset: float = 0.0
    noise: Table | None = None
    noise_blocks: tuple[NoiseBlock, ...] = ()
    noisy_border_of: tuple[int, int] | None = None  # the image's width and height, if its edges hold noise

    def apply(self, power: Cells, rows: Floats, columns: Floats) -> Cells:
        """`power[i, j]` is centred at `rows[i]`, `columns[j]`, both rising. In place; 0 stays 0."""
        noise = self._noise(rows, columns)
        if self.noisy_border_of:
            _clear_border(power, noise, rows, columns, *self.noisy_border_of)
        if self.offset:
            np.maximum(power + self.offset, power * NOISE_FLOOR_SHARE, out=power, where=power > 0)
        if noise is not None:
            np.subtract(power, noise, out=noise)
            power *= NOISE_FLOOR_SHARE
            np.maximum(power, noise, out=power)
        power /= self.gain.at(rows, columns)
        return power

    def _noise(self, rows: Floats, columns: Floats) -> Cells | None:
        if self.noise is None or not len(rows):
            return None
        noise = self.noise.at(rows, columns)
        if len(noise) != len(rows):
            noise = noise.repeat(len(rows), axis=0)
        for block in self.noise_blocks:
            if block.rows[0] <= rows[-1] and rows[0] < block.rows[1]:
                down, across = (
                    slice(*rows.searchsorted(block.rows)),
                    slice(*columns.searchsorted(block.columns)),
                )
                factors = np.interp(rows[down], block.node_rows, block.factors)
                noise[down, across] *= factors.astype(np.float32)[:, None]
        return noise


def gain_table(vectors: Sequence[Vector], most_columns: int = 2048) -> Table:
    """As `Table.of`, but raises SceneError where no value is usable."""
    table = Table.of(vectors, most_columns)
    if table is None:
        raise SceneError("the product's calibration table holds no usable values")
    return table


def _clear_border(
    power: Cells, noise: Cells | None, rows: Floats, columns: Floats, width: int, height: int
) -> None:
    """Near an edge, very low counts or far less power than the noise alone mean that nothing was measured."""
    left, right = columns.searchsorted((_BORDER_PX, width - _BORDER_PX))
    top, bottom = rows.searchsorted((_BORDER_PX, height - _BORDER_PX))
    for part in (np.s_[:, :left], np.s_[:, right:], np.s_[:top], np.s_[bottom:]):
        least = _BORDER_POWER if noise is None else np.maximum(noise[part] / 2, _BORDER_POWER)
        np.copyto(power[part], 0, where=power[part] < least)
