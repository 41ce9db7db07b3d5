"""Turns regions' runs into polygons."""

import numpy as np
import shapely

from slickdetect.common.arrays import Array
from slickdetect.regions.kernel import kernel
from slickdetect.regions.runs import ROW, START, STOP, Regions

# A thin streak keeps every bend; a wide slick's edge may stray by a cell.
_TOLERANCE_CELLS = 0.45, 1.0


def outlines(regions: Regions, cell_px: tuple[int, int]) -> Array:
    """A valid polygon or multipolygon in pixel coordinates for each region.

    It passes through the middles of the cells' sides, so it keeps their area and never touches itself.
    """
    # A side is the left or right end of a run. It has a top end (even) and a bottom end (odd).
    runs, owner = regions.runs, np.repeat(regions.owners(), 4)
    x = np.repeat(runs[:, [START, STOP]].ravel(), 2).astype(np.int64)
    ends = np.arange(len(x))
    is_bottom, is_left = ends % 2, ends % 4 < 2
    y = np.repeat(runs[:, ROW], 4) + is_bottom
    # Along each grid line, neighbouring ends are joined in pairs.
    order = np.argsort((owner << 41) + (y << 21) + (x << 1) + is_left, kind="stable")
    partner = np.empty_like(order)
    partner[order[0::2]], partner[order[1::2]] = order[1::2], order[0::2]

    arrivals, rings = _follow(partner ^ 1)
    start, towards, line = x[arrivals], x[partner[arrivals]], y[arrivals]
    inset = 0.5 * np.sign(towards - start)
    points = np.stack([start, line + 0.5 - is_bottom[arrivals], start + inset, line, towards - inset, line])
    wanted = np.stack([np.ones(len(start), bool), inset != 0, abs(towards - start) > 1]).T.ravel()
    loops = shapely.linearrings(points.T.reshape(-1, 2)[wanted], indices=np.repeat(rings, 3)[wanted])
    exact = _areas(loops, owner[arrivals[np.flatnonzero(np.diff(rings, prepend=-1))]])
    # The simplifier that keeps topology is ten times slower, and is seldom needed.
    tolerance = np.clip(shapely.area(exact) / shapely.length(exact) / 5, *_TOLERANCE_CELLS)
    simple = shapely.simplify(exact, tolerance, preserve_topology=False)
    spoilt = shapely.get_num_geometries(simple) != shapely.get_num_geometries(exact)
    spoilt |= shapely.is_empty(simple) | ~shapely.is_valid(simple)
    scaled: Array = shapely.transform(np.where(spoilt, exact, simple), lambda cells: cells * cell_px)
    return scaled


def _areas(loops: Array, owner: Array) -> Array:
    """A loop that runs clockwise is a hole in the smallest shell of its region around it."""
    is_hole = ~shapely.is_ccw(loops)
    shells, holes = np.flatnonzero(~is_hole), np.flatnonzero(is_hole)
    polygon_of_loop = np.cumsum(~is_hole) - 1
    if len(holes):
        filled = shapely.polygons(loops[shells])
        shell, hole = shapely.STRtree(shapely.get_point(loops[holes], 0)).query(filled, "contains")
        own = np.flatnonzero(owner[shells[shell]] == owner[holes[hole]])
        largest_first = own[np.argsort(-shapely.area(filled)[shell[own]])]
        polygon_of_loop[holes[hole[largest_first]]] = shell[largest_first]
    order = np.lexsort((is_hole, polygon_of_loop))
    polygons = shapely.polygons(loops[order], indices=polygon_of_loop[order])
    areas: Array = shapely.multipolygons(polygons, indices=owner[shells])
    return areas


@kernel
def _follow(following: Array) -> tuple[Array, Array]:
    """One end of every side, in order round its ring, and the number of that ring.

    Left sides are walked upwards, which with rows as y takes a shell anticlockwise.
    """
    sides = len(following) // 2
    seen = np.zeros(sides, np.bool_)
    arrivals, rings = np.empty(sides, np.int64), np.empty(sides, np.int64)
    count = ring = 0
    for first in range(0, len(following), 4):
        end = first
        while not seen[end // 2]:
            seen[end // 2] = True
            arrivals[count], rings[count] = end, ring
            count += 1
            end = following[end]
        ring = rings[count - 1] + 1
    return arrivals, rings
