"""Makes a Geolocation from an affine transform or from control points."""

from functools import lru_cache

import numpy as np
from affine import Affine
from numpy.typing import ArrayLike
from pyproj import Transformer
from pyproj.exceptions import ProjError

from slickdetect.common.arrays import Floats
from slickdetect.errors import SceneError
from slickdetect.geo.geolocation import Geolocation, to_normals
from slickdetect.geo.lattice import Lattice

WGS84 = "EPSG:4326"
_AFFINE_NODES = 17
_MAX_NODES = 45
_MAX_SCATTERED_POINTS = 1500
_RELIEF_M = 100.0


def from_affine(transform: Affine, crs: str, width: int, height: int) -> Geolocation:
    """For `width` x `height` pixels that `transform` maps into `crs`. Raises SceneError."""
    a, b, c, d, e, f = transform[:6]
    if a * e == b * d:
        raise SceneError("the georeferencing is unusable: its transform gives pixels no area")
    columns, rows = np.linspace(0, width, _AFFINE_NODES), np.linspace(0, height, _AFFINE_NODES)
    normals = _normals(a * columns + b * rows[:, None] + c, d * columns + e * rows[:, None] + f, crs)
    return Geolocation(Lattice(columns, rows, normals, degree=3))


def from_control_points(points: ArrayLike, width: int, height: int, crs: str = WGS84) -> Geolocation:
    """Each point is column, row, x, y and height in metres. They may form a lattice or be scattered."""
    table = np.asarray(points, np.float64).reshape(-1, 5)
    table = table[np.isfinite(table[:, :4]).all(axis=1)]
    if any(_in_line(table[:, axes]) for axes in (slice(0, 2), slice(2, 4))):
        raise SceneError("the georeferencing is unusable: it needs three control points that are not in line")
    normals = _normals(table[:, 2], table[:, 3], crs)
    lattice = lattice_through(table[:, 0], table[:, 1], normals, width, height)
    # Terrain shifts single nodes sideways, and a cubic would spread that shift further out to sea.
    degree = 1 if np.ptp(table[:, 4]) > _RELIEF_M else 3
    return Geolocation(Lattice(lattice.columns, lattice.rows, lattice.values, degree))


def lattice_through(columns: Floats, rows: Floats, values: Floats, width: int, height: int) -> Lattice:
    """The points' own lattice if they form one, else a smooth surface through them, sampled on a lattice."""
    distinct = np.unique(np.column_stack([columns, rows]), axis=0, return_index=True)[1]
    columns, rows, values = columns[distinct], rows[distinct], values[distinct]
    column_knots, column_index = np.unique(columns, return_inverse=True)
    row_knots, row_index = np.unique(rows, return_inverse=True)
    if len(column_knots) * len(row_knots) == len(values):
        grid = values[np.lexsort((column_index, row_index))]
        grid = grid.reshape(len(row_knots), len(column_knots), *values.shape[1:])
        across, down = _spread(len(column_knots), _MAX_NODES), _spread(len(row_knots), _MAX_NODES)
        return Lattice(column_knots[across], row_knots[down], grid[np.ix_(down, across)])
    kept = np.random.default_rng(0).permutation(len(values))[:_MAX_SCATTERED_POINTS]
    column_knots, row_knots = np.linspace(0, width, _MAX_NODES), np.linspace(0, height, _MAX_NODES)
    centre, size = complex(width, height) / 2, max(width, height)
    known = (columns[kept] + 1j * rows[kept] - centre) / size
    wanted = (column_knots + 1j * row_knots[:, None] - centre) / size
    grid = _spline(known, values[kept], wanted.ravel())
    return Lattice(column_knots, row_knots, grid.reshape(wanted.shape + values.shape[1:]))


@lru_cache(maxsize=64)
def transformer(source: str, target: str) -> Transformer:
    """Making one takes milliseconds, and using it microseconds."""
    return Transformer.from_crs(source, target, always_xy=True)


def _normals(xs: Floats, ys: Floats, crs: str) -> Floats:
    try:
        lons, lats = transformer(crs, WGS84).transform(xs, ys)
    except ProjError as error:
        raise SceneError("the coordinate system cannot be converted to longitude and latitude") from error
    if not ((np.abs(lons) <= 540).all() and (np.abs(lats) <= 90.001).all()):
        raise SceneError("the georeferencing puts the scene off the Earth: check its coordinate system")
    return to_normals(lons, lats)


def _in_line(points: Floats) -> bool:
    return len(points) < 3 or np.linalg.matrix_rank(points - points[0], rtol=1e-6) < 2


def _spread(count: int, most: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _spline(known: np.ndarray, values: Floats, wanted: np.ndarray) -> Floats:
    """A cubic radial spline over the richest polynomial the points can fix. Positions are complex numbers."""

    def monomials(points: np.ndarray, degree: int) -> Floats:
        powers = [(i, j) for i in range(degree + 1) for j in range(degree + 1 - i)]
        return np.stack([points.real**i * points.imag**j for i, j in powers], axis=1)

    for degree in (4, 3, 2, 1):
        trend = monomials(known, degree)
        terms = trend.shape[1]
        if len(known) >= 1.3 * terms and np.linalg.matrix_rank(trend, rtol=1e-4) == terms:
            break
    system = np.block([[np.abs(known[:, None] - known) ** 3, trend], [trend.T, np.zeros((terms, terms))]])
    weights = np.linalg.solve(system, np.concatenate([values, np.zeros((terms, *values.shape[1:]))]))
    surface: Floats = np.hstack([np.abs(wanted[:, None] - known) ** 3, monomials(wanted, degree)]) @ weights
    return surface
