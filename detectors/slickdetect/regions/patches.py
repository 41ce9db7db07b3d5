"""A small picture of a region and the sea around it, for the appearance network."""

import math

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.grid import NO_DATA
from slickdetect.regions.grouping import Regions
from slickdetect.regions.kernel import kernel
from slickdetect.regions.threshold import ROW, START, STOP
from slickdetect.regions.workspace import Workspace

SIDE = 96
# The planes: brightness in units of the region's depth; the same in units of the sea's grain, which shows
# faint films; and marks for the region (FULL) and for no data (-FULL).
PLANES = 3
FULL = 127
_STEP_CELLS = 1.8


def cut_patches(workspace: Workspace, regions: Regions, body: Array) -> Array:
    """int8[region, plane, row, column]. No stretch or calibration shows in them."""
    # A wide spill is seen from further off.
    step = np.maximum(_STEP_CELLS, body["cells"] / body["edge_cells"] / 8)
    half = step * SIDE / 2
    left, top = (
        np.clip(body[axis], body[f"view_{axis}"] - half / 2, body[f"view_{axis}"] + half / 2) - half
        for axis in "xy"
    )
    windows = np.column_stack([step, left, top]).astype(float)
    patches = np.zeros((len(regions), PLANES, SIDE, SIDE), np.int8)
    _cut(workspace.levels, workspace.smooth, regions.runs, regions.offsets, body, windows, patches)
    return patches


@kernel
def _cut(
    levels: Array, smooth: Array, runs: Array, offsets: Array, bodies: Array, windows: Array, patches: Array
) -> None:
    """A window is its step, left and top, in cells. Each sample is the mean of four cells."""
    rows, columns = np.empty(2 * SIDE, np.int64), np.empty(2 * SIDE, np.int64)
    for index in range(len(bodies)):
        body, patch = bodies[index], patches[index]
        sea, depth, grains = body["sea_level"], max(body["core_depth"], body["sigma"]), 5 * body["grain"]
        step, left, top = windows[index, 0], windows[index, 1], windows[index, 2]
        for sample in range(2 * SIDE):
            offset = (sample + 0.5) * step / 2
            y, x = math.floor(top + offset), math.floor(left + offset)
            rows[sample] = y if 0 <= y < smooth.shape[0] else -1
            columns[sample] = x if 0 <= x < smooth.shape[1] else -1
        for run in runs[offsets[index] : offsets[index + 1]]:
            row = math.floor((run[ROW] + 0.5 - top) / step)
            if 0 <= row < SIDE:
                first = max(math.floor((run[START] + 0.5 - left) / step), 0)
                for column in range(first, min(math.floor((run[STOP] - 0.5 - left) / step) + 1, SIDE)):
                    patch[2, row, column] = FULL
        for row in range(SIDE):
            above, below = rows[2 * row], rows[2 * row + 1]
            upper, lower = levels[above], levels[below]
            for column in range(SIDE):
                west, east = columns[2 * column], columns[2 * column + 1]
                a, b, c, d = upper[west], upper[east], lower[west], lower[east]
                # Only the smoothed cells know of land.
                if min(above, below, west, east) < 0 or min(a, b, c, d, smooth[above, west]) == NO_DATA:
                    patch[2, row, column] = -FULL
                    continue
                value = 0.25 * (a + b + c + d) - sea
                patch[0, row, column] = int(FULL * value / (abs(value) + depth))
                patch[1, row, column] = int(FULL * value / (abs(value) + grains))
