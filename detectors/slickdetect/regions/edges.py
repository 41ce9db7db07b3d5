"""Sums along a region's edge: how steep and jagged it is, and what lies just outside."""

import math

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.background import BACKGROUND
from slickdetect.regions.grid import BLOCK, NO_DATA
from slickdetect.regions.kernel import kernel
from slickdetect.regions.threshold import ROW, START, STOP

EDGE = np.dtype(
    [
        (name, "f4")
        for name in (
            *("samples", "on_border", "slope", "slope_square", "sharp", "bend"),
            *("near", "middle", "far", "outer_square", "outer_dark", "lean_x", "lean_y"),
        )
    ]
)
_EDGE_SAMPLES = 96
_VIEW_INSET = 30.0


@kernel
def edge_cells(runs: Array, found: Array) -> int:
    """Lists the cells that lack one of their four neighbours, as (row, column), as far as `found` holds."""
    count = above = below = 0
    for run in runs:
        row, column, stop = run[ROW], run[START], run[STOP]
        while column < stop:
            while runs[above, ROW] < row - 1 or (runs[above, ROW] < row and runs[above, STOP] <= column):
                above += 1
            while below < len(runs) - 1 and (
                runs[below, ROW] <= row or (runs[below, ROW] == row + 1 and runs[below, STOP] <= column)
            ):
                below += 1
            covered = (
                runs[above, ROW] == row - 1
                and runs[below, ROW] == row + 1
                and max(runs[above, START], runs[below, START], run[START] + 1) <= column
            )
            inside_until = min(runs[above, STOP], runs[below, STOP], stop - 1)
            if covered and column < inside_until:
                column = inside_until
                continue
            if count < len(found):
                found[count, 0], found[count, 1] = row, column
            count += 1
            column += 1
    return count


@kernel
def _level(smooth: Array, row: float, column: float, instead: float) -> float:
    y, x = math.floor(row + 0.5), math.floor(column + 0.5)
    if 0 <= y < smooth.shape[0] and 0 <= x < smooth.shape[1] and smooth[y, x] != NO_DATA:
        return float(smooth[y, x])
    return instead


@kernel
def measure_edge(cells: Array, smooth: Array, layer: Array, body: Array, edge: Array) -> None:
    """Looks outwards along the slope, at 3, 6 and 12 cells. The body's view is the boldest place."""
    boldest = 0.0
    body["view_x"], body["view_y"] = body["anchor_x"], body["anchor_y"]
    for index in range(0, len(cells), 1 + len(cells) // _EDGE_SAMPLES):
        y, x = float(cells[index, 0]), float(cells[index, 1])
        here = _level(smooth, y, x, 0.0)
        west, east = _level(smooth, y, x - 1, np.nan), _level(smooth, y, x + 1, np.nan)
        north, south = _level(smooth, y - 1, x, np.nan), _level(smooth, y + 1, x, np.nan)
        slope = 0.5 * math.sqrt((east - west) ** 2 + (south - north) ** 2)
        if math.isnan(slope):
            edge["on_border"] += 1
            continue
        out_x, out_y = 0.5 * (east - west) / (slope + 1e-3), 0.5 * (south - north) / (slope + 1e-3)
        # In a streak one cell wide the edge cell is the trough, so the steepest step lies just outside.
        slope = max(slope, 0.5 * (_level(smooth, y + 2 * out_y, x + 2 * out_x, here) - here))
        sea = float(layer[BACKGROUND, cells[index, 0] // BLOCK, cells[index, 1] // BLOCK])
        near = sea - _level(smooth, y + 3 * out_y, x + 3 * out_x, sea)
        middle = sea - _level(smooth, y + 6 * out_y, x + 6 * out_x, sea)
        far = sea - _level(smooth, y + 12 * out_y, x + 12 * out_x, sea)
        forth = _level(smooth, y + 3 * out_x, x - 3 * out_y, here)
        back = _level(smooth, y - 3 * out_x, x + 3 * out_y, here)
        inset = min(x, y, smooth.shape[1] - 1 - x, smooth.shape[0] - 1 - y, _VIEW_INSET)
        boldness = sea - _level(smooth, y - out_y, x - out_x, here) - max(near, 0.0)
        boldness *= _VIEW_INSET + 2 * inset
        if boldness > boldest:
            boldest, body["view_x"], body["view_y"] = boldness, x + 0.5, y + 0.5
        edge["samples"] += 1
        edge["slope"] += slope
        edge["slope_square"] += slope * slope
        edge["sharp"] += slope > 1.5 * body["grain"]
        edge["bend"] += abs(forth - here) + abs(back - here)
        edge["near"] += near
        edge["middle"] += middle
        edge["far"] += far
        edge["outer_square"] += 0.5 * (middle * middle + far * far)
        edge["outer_dark"] += max(middle, far) > 0.5 * body["depth"]
        edge["lean_x"] += 0.5 * (middle + far) * out_x
        edge["lean_y"] += 0.5 * (middle + far) * out_y
