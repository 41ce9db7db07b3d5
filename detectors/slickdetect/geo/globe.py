"""Outlines on the globe: from a plane (pixels, or a map projection) to valid RFC 7946 polygons."""

from collections.abc import Callable

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Geometry
from shapely.affinity import translate

from slickdetect.common.arrays import Flags, Floats, Indices
from slickdetect.geo.geolocation import Geolocation

Shapes = NDArray[np.object_]
ToLonLat = Callable[[Floats, Floats], tuple[Floats, Floats]]

DECIMALS = 6  # 0.1 m
OUTLINE_TOLERANCE_PX = 0.25
FOOTPRINT_TOLERANCE_PX = 1.0
_MOST_HALVINGS = 20
# In tolerances. A midpoint says nothing about an S-shaped edge, so none stays longer than this.
_LONGEST_EDGE = 2000


def to_wgs84(pixel_geometry: Geometry, geolocation: Geolocation) -> Geometry:
    """Place a (multi)polygon given in pixel coordinates, or an array of them."""
    return unproject(pixel_geometry, geolocation.to_lonlat, OUTLINE_TOLERANCE_PX)


def footprint(geolocation: Geolocation, width: float, height: float) -> Geometry:
    """The outline in WGS84 of an image of `width` x `height` pixels."""
    return unproject(shapely.box(0, 0, width, height), geolocation.to_lonlat, FOOTPRINT_TOLERANCE_PX)


def unproject(geometry: Geometry, to_lonlat: ToLonLat, tolerance: float) -> Geometry:
    """A plane's (multi)polygons on the globe. Edges stray by at most `tolerance`, in the plane's units."""
    if np.all(shapely.is_empty(geometry)):
        return geometry
    parts, area_of_polygon = shapely.get_parts(geometry, return_index=True)
    rings, polygon_of_ring = shapely.get_rings(parts, return_index=True)
    points, ring_of_point = shapely.get_coordinates(rings, return_index=True)
    lonlat, ring_of_point = _follow_edges(points, ring_of_point, to_lonlat, tolerance)
    rings = shapely.linearrings(lonlat.round(DECIMALS), indices=ring_of_point)
    areas = assemble(rings, polygon_of_ring, area_of_polygon, _wrapping_rings(lonlat[:, 0], ring_of_point))
    return areas if np.ndim(geometry) else areas[0]


def assemble(rings: Shapes, polygon_of_ring: Indices, area_of_polygon: Indices, wraps: Flags) -> Shapes:
    """Valid, anticlockwise (multi)polygons within 180 degrees of Greenwich from lon/lat rings.

    A polygon's first ring is its shell. The edges of a ring marked in `wraps` go the short way round.
    """
    polygons = shapely.polygons(rings, indices=polygon_of_ring)
    areas = shapely.multipolygons(polygons, indices=area_of_polygon)
    alone = np.bincount(area_of_polygon)[area_of_polygon] == 1
    areas[area_of_polygon[alone]] = polygons[alone]
    area_of_ring = area_of_polygon[polygon_of_ring]
    wrapping = np.bincount(area_of_ring, wraps) > 0
    beyond_180 = (abs(shapely.bounds(areas)[:, ::2]) > 180).any(axis=1)
    for index in np.flatnonzero(wrapping | beyond_180 | ~shapely.is_valid(areas)):
        if wrapping[index]:
            own = area_of_ring == index
            area = _unwrapped(rings[own], polygon_of_ring[own], wraps[own])
        else:
            area = _cut_at_180(_repair(areas[index]))
        areas[index] = shapely.set_precision(shapely.set_precision(area, 10**-DECIMALS), 0)
    oriented: Shapes = shapely.orient_polygons(areas)
    return oriented


def _unwrapped(rings: Shapes, polygon_of_ring: Indices, wraps: Flags) -> Geometry:
    insides = _repair(shapely.polygons(rings))
    insides[wraps] = [_unwrapped_inside(ring) for ring in rings[wraps]]
    insides[:] = [_cut_at_180(inside) for inside in insides]
    groups = np.split(insides, np.flatnonzero(np.diff(polygon_of_ring)) + 1)
    return shapely.union_all([group[0].difference(shapely.union_all(group[1:])) for group in groups])


def _follow_edges(
    points: Floats, ring: Indices, to_lonlat: ToLonLat, tolerance: float
) -> tuple[Floats, Indices]:
    """Place the vertices, halving every edge until it is straight in longitude and latitude too."""
    for _ in range(_MOST_HALVINGS):
        steps = points[1:] - points[:-1]
        lengths = np.hypot(steps[:, 0], steps[:, 1]) / tolerance
        edges = np.flatnonzero((lengths > 4) & (ring[1:] == ring[:-1]))
        middles = points[edges] + steps[edges] / 2
        placed = np.column_stack(to_lonlat(*np.concatenate([points, middles]).T))
        lonlat, placed_ring = placed[: len(points)], ring
        start, middle, end = lonlat[edges], placed[len(points) :], lonlat[edges + 1]
        first, second = _ground_step(start, middle, middle), _ground_step(middle, end, middle)
        stray = abs(first - second) / 2 * lengths[edges]
        bent = (stray > abs(first) + abs(second)) | (lengths[edges] > _LONGEST_EDGE)
        bent |= abs(_short_way(end[:, 0] - start[:, 0])) > 45  # close by a pole
        if not bent.any():
            break
        points = np.insert(points, edges[bent] + 1, middles[bent], axis=0)
        ring = np.insert(ring, edges[bent] + 1, ring[edges[bent]])
    return lonlat, placed_ring


def _ground_step(start: Floats, end: Floats, near: Floats) -> NDArray[np.complex128]:
    """East + i north, in degrees of latitude."""
    east = _short_way(end[:, 0] - start[:, 0]) * np.cos(np.radians(near[:, 1]))
    return np.asarray(east + 1j * (end[:, 1] - start[:, 1]))


def _short_way(degrees: Floats) -> Floats:
    return np.asarray(degrees - 360 * np.rint(degrees / 360))


def _wrapping_rings(lons: Floats, ring: Indices) -> Flags:
    wraps = np.zeros(ring[-1] + 1, dtype=bool)
    wraps[ring[1:][(abs(lons[1:] - lons[:-1]) > 180) & (ring[1:] == ring[:-1])]] = True
    return wraps


def _unwrapped_inside(ring: Geometry) -> Geometry:
    """What a ring encloses, with longitudes running on past 180 degrees."""
    points = shapely.get_coordinates(ring)
    points[:, 0] = np.unwrap(points[:, 0], period=360)
    turn = points[-1, 0] - points[0, 0]
    if abs(turn) > 180:
        # It circles a pole. Close it over the pole from its nearest vertex, where nothing is in the way.
        pole = np.copysign(90, points[:, 1].mean())
        nearest = np.argmin(abs(points[:, 1] - pole))
        points = np.concatenate([points[nearest:], points[1 : nearest + 1] + np.array([turn, 0])])
        points = np.concatenate([points, [[points[-1, 0], pole], [points[0, 0], pole]]])
    return _repair(shapely.polygons(points.round(DECIMALS)))


def _repair(geometry: Geometry) -> Geometry:
    return shapely.make_valid(geometry, method="structure", keep_collapsed=False)


def _cut_at_180(area: Geometry) -> Geometry:
    west, _, east, _ = area.bounds
    if area.is_empty or (west >= -180 and east <= 180):
        return area
    turns = range(int((west + 180) // 360), int((east + 180) // 360) + 1)
    pieces = shapely.get_parts(
        [translate(area, -360 * turn).intersection(shapely.box(-180, -90, 180, 90)) for turn in turns]
    )
    return shapely.union_all(pieces[shapely.area(pieces) > 0], grid_size=10**-DECIMALS)
