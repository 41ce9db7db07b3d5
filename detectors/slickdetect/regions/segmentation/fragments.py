"""Joins the fragments of one spill. Wind and waves break a slick into pieces."""

import math

import numpy as np
import shapely

from slickdetect.common.arrays import Array
from slickdetect.regions.moments import farthest, moments, moments_near
from slickdetect.regions.outlines import outlines
from slickdetect.regions.parameters import (
    FRAGMENT_GAP_SHARE,
    GAP_CELLS,
    HYSTERESIS_LOG_ODDS,
    LIKELY_LOG_ODDS,
    SPILL_LOG_ODDS,
    STREAK_BEND_DEG,
    STREAK_CORNER_SHARE,
    STREAK_ELONGATION,
    STREAK_GAP_CELLS,
    STREAK_GAP_SHARE,
)
from slickdetect.regions.runs import Regions

# An end points away from the middle of the cells within this distance of it.
_TIP_CELLS = 24.0


def join_fragments(regions: Regions, log_odds: Array) -> Regions:
    """Likely fragments become one region if they lie close for their size, or continue one another."""
    chosen = np.flatnonzero(log_odds > LIKELY_LOG_ODDS)
    if len(chosen) < 2:
        return regions
    likely = regions.take(chosen)
    pairs = chosen[
        np.hstack([_neighbours(likely, log_odds[chosen] > SPILL_LOG_ODDS), _continuations(likely)])
    ]
    return regions.merged(_wholes(regions.cells(), log_odds, pairs))


def _wholes(cells: Array, log_odds: Array, pairs: Array) -> Array:
    """Labels each fragment with its whole's. The surest join first; a doubtful one swamps none."""
    cells, log_odds, labels = cells.copy(), log_odds.copy(), np.arange(len(cells))
    for pair in pairs.T[np.argsort(-log_odds[pairs].min(axis=0), kind="stable")]:
        doubtful, sure = sorted(labels[pair], key=log_odds.item)
        is_alike = log_odds[sure] - log_odds[doubtful] < HYSTERESIS_LOG_ODDS / 2
        if sure != doubtful and (is_alike or cells[doubtful] < cells[sure]):
            log_odds[sure] = np.average(log_odds[[sure, doubtful]], weights=cells[[sure, doubtful]])
            cells[sure] += cells[doubtful]
            labels[labels == doubtful] = sure
    return labels


def _neighbours(regions: Regions, is_spill: Array) -> Array:
    shapes = outlines(regions, (1, 1))
    gaps = np.maximum(is_spill * FRAGMENT_GAP_SHARE * np.sqrt(regions.cells()), GAP_CELLS)
    pairs: Array = shapely.STRtree(shapes).query(shapes, "dwithin", gaps)
    return pairs


def _continuations(regions: Regions) -> Array:
    """Pairs of a streak and a fragment that is at its end, or lies ahead and does not point elsewhere."""
    ends = np.array([_end(runs, side) for runs in regions.each_runs() for side in (0, math.pi)])
    places, headings, gaps = ends[:, :2], ends[:, 2:4], ends[:, 4]
    points = shapely.points(places)
    first, second = pairs = shapely.STRtree(points).query(points, "dwithin", gaps)
    offsets = places[second] - places[first]
    distances = np.linalg.norm(offsets, axis=1)
    least = math.cos(math.radians(STREAK_BEND_DEG)) * distances
    is_ahead = (offsets * headings[first]).sum(axis=1) >= least
    faces = -(offsets * headings[second]).sum(axis=1) >= 0.85 * least
    is_corner = distances < STREAK_CORNER_SHARE * gaps[first]
    continued: Array = pairs[:, is_corner | (is_ahead & (faces | (gaps[second] == 0)))] // 2
    return continued


def _end(runs: Array, side: float) -> tuple[float, ...]:
    """Its place, the way that it points, and the gap that it may bridge: none unless it is a streak's."""
    _, _, _, angle, length, _ = moments(runs)
    end_x, end_y = farthest(runs, angle + side)
    _, x, y, heading, tip_length, tip_width = moments_near(runs, end_x, end_y, _TIP_CELLS)
    along_x, along_y = math.cos(heading), math.sin(heading)
    sign = math.copysign(1, (end_x - x) * along_x + (end_y - y) * along_y)
    gap = min(STREAK_GAP_CELLS, STREAK_GAP_SHARE * length) * (tip_length > STREAK_ELONGATION * tip_width)
    return end_x, end_y, sign * along_x, sign * along_y, gap
