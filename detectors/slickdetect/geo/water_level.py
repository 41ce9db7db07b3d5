"""Moves a radar product's control points from the terrain to the level of the water."""

import numpy as np

from slickdetect.common.arrays import Floats
from slickdetect.geo.geolocation import EARTH_RADIUS_KM, to_degrees, to_normals
from slickdetect.geo.land_tiles import TILE_PX, world_tiles

_LEAST_RELIEF_M = 1.0


def at_water_level(points: Floats, incidence_deg: Floats) -> Floats:
    """Each point is column, row, longitude, latitude and height in metres; columns run away from the radar.

    A radar places a pixel by its distance, so a point on a hill lies further out than water in the same
    pixel would, by its height over the tangent of the incidence. Left there, it displaces the sea near it.
    """
    columns, rows, lons, lats, heights = points.T
    if len(points) < 4 or not np.isfinite(points).all() or np.ptp(heights) < _LEAST_RELIEF_M:
        return points
    normals, moved = to_normals(lons, lats), points.copy()
    shifts_m = (heights - _water_level_m(lons, lats, heights)) / np.tan(np.radians(incidence_deg))
    for row in np.unique(rows):
        line = np.flatnonzero(rows == row)
        line = line[np.argsort(columns[line])]
        if len(line) > 1:
            away = np.gradient(normals[line], axis=0)
            away /= np.linalg.norm(away, axis=1, keepdims=True)
            placed = normals[line] - away * shifts_m[line, None] / (1000 * EARTH_RADIUS_KM)
            placed /= np.linalg.norm(placed, axis=1, keepdims=True)
            moved[line, 2], moved[line, 3] = to_degrees(placed)
    return moved


def _water_level_m(lons: Floats, lats: Floats, heights: Floats) -> float:
    """The usual height of the points that lie on a sea or a lake, or else the lowest of all."""
    tiles = world_tiles()
    ys, xs = ((degrees * TILE_PX).astype(int).tolist() for degrees in (90 - lats, lons + 180))
    pixels = [tiles.window(y, x, y + 1, x + 1) for y, x in zip(ys, xs, strict=True)]
    on_water = heights[[pixel is None or not pixel.any() for pixel in pixels]]
    return float(np.median(on_water) if on_water.size else heights.min())
