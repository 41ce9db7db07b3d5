"""Joins fragments that continue one another. Wind and waves break a long slick into pieces."""

import math

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.grouping import Regions, unite
from slickdetect.regions.kernel import kernel
from slickdetect.regions.moments import farthest, moments, moments_near
from slickdetect.regions.threshold import DEPTH_SUM, ROW, START

_WIDEST_GAP = 25.0
# An end points away from the middle of the cells within this distance of it.
_TIP_CELLS = 24.0
_LEAST_ELONGATION = 2.5
_LEAST_COSINE = math.cos(math.radians(25))
_LEAST_DEPTH_RATIO = 0.55
_X, _Y, _TOWARDS_X, _TOWARDS_Y, _REACH, _DEPTH = range(6)


def join_aligned(regions: Regions) -> Regions:
    ends = np.zeros((2 * len(regions), 6))
    _find_ends(regions.runs, regions.offsets, ends)
    labels = _pair(ends, np.argsort(ends[:, _Y], kind="stable"))
    if (labels == np.arange(len(labels))).all():
        return regions
    joined = Regions.from_labels(regions.runs, labels[regions.owners()])
    runs = joined.runs
    place = (joined.owners() << 40) + (runs[:, ROW].astype(np.int64) << 20) + runs[:, START]
    return Regions(runs.take(np.argsort(place, kind="stable"), axis=0), joined.offsets)


@kernel
def _find_ends(runs: Array, offsets: Array, ends: Array) -> None:
    for index in range(len(offsets) - 1):
        own, depth = runs[offsets[index] : offsets[index + 1]], 0
        cells, _, _, angle, length, _ = moments(own)
        for run in own:
            depth += run[DEPTH_SUM]
        for side in range(2):
            end = ends[2 * index + side]
            end[_X], end[_Y] = farthest(own, angle + side * math.pi)
            _, x, y, tip_angle, tip_length, tip_width = moments_near(own, end[_X], end[_Y], _TIP_CELLS)
            outwards = (end[_X] - x) * math.cos(tip_angle) + (end[_Y] - y) * math.sin(tip_angle)
            sign = 1 if outwards > 0 else -1
            end[_TOWARDS_X], end[_TOWARDS_Y] = sign * math.cos(tip_angle), sign * math.sin(tip_angle)
            is_streak = tip_length > _LEAST_ELONGATION * tip_width
            end[_REACH] = min(_WIDEST_GAP, 0.6 * length) if is_streak else 0
            end[_DEPTH] = depth / cells


@kernel
def _pair(ends: Array, by_row: Array) -> Array:
    """Joins a streak to a fragment of like depth that lies ahead of it and does not point elsewhere."""
    parent = np.empty(len(ends) // 2, np.int64)
    for index in range(len(parent)):
        parent[index] = index
    top = 0
    for first in by_row:
        end = ends[first]
        if end[_REACH] == 0:
            continue
        while ends[by_row[top], _Y] < end[_Y] - _WIDEST_GAP:
            top += 1
        for second in by_row[top:]:
            across, down = ends[second, _X] - end[_X], ends[second, _Y] - end[_Y]
            if down > end[_REACH]:
                break
            if across * across + down * down > end[_REACH] ** 2:
                continue
            other, least = ends[second], _LEAST_COSINE * math.sqrt(across * across + down * down)
            ahead = across * end[_TOWARDS_X] + down * end[_TOWARDS_Y] >= least
            facing = -(across * other[_TOWARDS_X] + down * other[_TOWARDS_Y]) >= 0.85 * least
            alike = min(end[_DEPTH], other[_DEPTH]) >= _LEAST_DEPTH_RATIO * max(end[_DEPTH], other[_DEPTH])
            if ahead and alike and (facing or other[_REACH] == 0):
                unite(parent, first // 2, second // 2)
    for index in range(len(parent)):
        parent[index] = parent[parent[index]]
    return parent
