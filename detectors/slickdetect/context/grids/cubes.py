"""A variable's values around one scene, as a field that is unknown beyond the files' own area and times."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import numpy as np
from pyproj import Transformer
from rasterio.windows import Window

from slickdetect.common.arrays import Array, Floats
from slickdetect.context.advection import Field
from slickdetect.context.grids.variables import Grid, Variable, opened


@dataclass(frozen=True)
class Cube:
    """Linear between grid points, and between times that are at most `longest_gap_s` apart."""

    grid: Grid
    corner: tuple[int, int]  # the row and column of the grid at which `values` starts
    times: Floats
    values: Array  # [time, row, column]
    longest_gap_s: float = 0.0
    hold_s: float = np.inf  # for how long a time stands alone, at either end and beside a longer gap

    def at(self, lons: Floats, lats: Floats, times: Floats) -> Array:
        rows, columns = _cells(self.grid, lons, lats)
        rows, columns = rows - self.corner[0], columns - self.corner[1]
        if _circles_the_globe(self.grid):
            columns = columns % self.grid.shape[1]
        _, height, width = self.values.shape
        is_known = (abs(rows - (height - 1) / 2) <= height / 2) & (
            abs(columns - (width - 1) / 2) <= width / 2
        )
        later = np.searchsorted(self.times, times)
        before, after = np.maximum(later - 1, 0), np.minimum(later, len(self.times) - 1)
        since, until = abs(times - self.times[before]), abs(self.times[after] - times)
        is_between = (before < after) & (since + until <= self.longest_gap_s)
        is_known &= is_between | (np.minimum(since, until) <= self.hold_s)
        share = np.where(is_between, since / np.maximum(since + until, 1), until < since)
        (ys, down), (xs, across) = _neighbours(rows, height), _neighbours(columns, width)
        corners = self.values[np.stack([before, after])[:, None, None], ys[:, None], xs]
        # Cells without a value, as on land, are left out of the mean.
        weights = np.stack([1 - share, share])[:, None, None] * down[:, None] * across * ~np.isnan(corners)
        total = weights.sum(axis=(0, 1, 2))
        mean = np.nansum(corners * weights, axis=(0, 1, 2)) / np.maximum(total, 1e-9)
        return np.where(is_known & (total > 1e-6), mean, np.nan)


@dataclass(frozen=True)
class Layers:
    """At each point, the first of several fields that knows it."""

    fields: Sequence[Field]

    def at(self, lons: Floats, lats: Floats, times: Floats) -> Array:
        values = self.fields[0].at(lons, lats, times)
        for field in self.fields[1:]:
            if np.isnan(values).any():
                values = np.where(np.isnan(values), field.at(lons, lats, times), values)
        return values


@dataclass(frozen=True)
class Cutout:
    """The rows and columns of a grid around some places. Columns may run on past a global grid's edge."""

    grid: Grid
    rows: range
    columns: range

    def read(self, variable: Variable, bands: Sequence[int]) -> Array:
        """[band, row, column] in metres a second or as a fraction; NaN without data. Raises UsageError."""
        columns = np.array(self.columns) % self.grid.shape[1]
        window = Window(columns.min(), self.rows.start, np.ptp(columns) + 1, len(self.rows))
        with opened(variable.path, variable.driver, variable.name) as dataset:
            stored = dataset.read(list(bands), window=window, masked=True)[..., columns - columns.min()]
            values = stored.astype(np.float32).filled(np.nan) * dataset.scales[0] + dataset.offsets[0]
        values *= variable.factor
        # Larger values are fill, or flags for land and coast.
        return np.where(abs(values) <= (1.001 if variable.quantity == "ice" else 150), values, np.nan)

    def frames(self, variables: Sequence[Variable], first: float, last: float) -> dict[float, Array]:
        """One quantity at each time in the range. Of two forecasts for one time, the later is read."""
        chosen: dict[float, Variable] = {}
        for variable in sorted(variables, key=lambda each: each.issued):
            chosen |= {time: variable for time, _ in variable.bands if first <= time <= last}
        frames = {}
        for variable in variables:
            if bands := sorted(each for each in variable.bands if chosen.get(each[0]) is variable):
                layers = zip(bands, self.read(variable, [band for _, band in bands]), strict=True)
                for time, same in groupby(layers, key=lambda layer: layer[0][0]):
                    frames[time] = np.fmax.reduce([values for _, values in same])
        return frames

    def cube(self, frames: dict[float, Array], longest_gap_s: float = 0.0, hold_s: float = np.inf) -> Cube:
        times = sorted(frames)
        values = np.array([frames[time] for time in times])
        corner = self.rows.start, self.columns.start
        return Cube(self.grid, corner, np.array(times), values, longest_gap_s, hold_s)


def cutout_around(grid: Grid, lons: Floats, lats: Floats) -> Cutout | None:
    """None if the grid lies away from all of these places."""
    rows, columns = _cells(grid, lons, lats)
    is_placed = np.isfinite(rows) & np.isfinite(columns)
    if not is_placed.any():
        return None
    rows, columns = rows[is_placed], columns[is_placed]
    height, width = grid.shape
    if is_global := _circles_the_globe(grid):
        columns = (columns - columns[0] + width / 2) % width - width / 2 + columns[0]
    (top, bottom), (left, right) = (
        (int(np.floor(each.min())), int(each.max() + 2)) for each in (rows, columns)
    )
    across = range(left, right) if is_global else range(max(left, 0), min(right, width))
    down = range(max(top, 0), min(bottom, height))
    return Cutout(grid, down, across) if down and across else None


def cell_area(grid: Grid) -> float:
    """Roughly, in square degrees, to put fine grids before coarse ones."""
    return float(abs(grid.transform.determinant)) / (111_000**2 if grid.projection else 1)


def _cells(grid: Grid, lons: Floats, lats: Floats) -> tuple[Floats, Floats]:
    """Fractional rows and columns, which are whole at a grid point."""
    transform = grid.transform
    if grid.projection:
        x, y = map(np.asarray, _projector(grid.projection).transform(lons, lats))
    else:
        middle = transform.c + transform.a * grid.shape[1] / 2
        x, y = (lons - middle + 180) % 360 - 180 + middle, lats
    return (y - transform.f) / transform.e - 0.5, (x - transform.c) / transform.a - 0.5


def _circles_the_globe(grid: Grid) -> bool:
    step = abs(grid.transform.a)
    return grid.projection is None and bool(abs(step * grid.shape[1] - 360) < step / 2)


def _neighbours(places: Floats, count: int) -> tuple[Array, Array]:
    """The two indices around each place, and their weights."""
    places = np.clip(np.nan_to_num(places), 0, count - 1)
    first = places.astype(int)
    return np.stack([first, np.minimum(first + 1, count - 1)]), np.stack([1 + first - places, places - first])


@lru_cache(maxsize=8)
def _projector(projection: str) -> Transformer:
    return Transformer.from_crs("OGC:CRS84", projection, always_xy=True)
