"""Sums over a region's own cells: where it is, its shape and its depth."""

import math

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.background import BACKGROUND, SIGMA
from slickdetect.regions.grid import BLOCK
from slickdetect.regions.kernel import kernel
from slickdetect.regions.moments import farthest, moments
from slickdetect.regions.threshold import ROW, START, STOP

# Positions and lengths are in cells, depths in levels. The anchor is the deepest cell; the core is the
# cells deeper than the mean, which smoothing has not mixed with the sea.
BODY = np.dtype(
    [
        (name, "f4")
        for name in (
            *("cells", "x", "y", "length", "width", "anchor_x", "anchor_y"),
            *("depth", "depth_square", "deepest", "core_depth", "sea_level", "sigma", "grain"),
            *("first_x", "first_y", "last_x", "last_y", "view_x", "view_y", "edge_cells"),
        )
    ]
)


@kernel
def measure_body(runs: Array, smooth: Array, layer: Array, grain: Array, body: Array) -> None:
    cells, body["x"], body["y"], angle, body["length"], body["width"] = moments(runs)
    body["first_x"], body["first_y"] = farthest(runs, angle + math.pi)
    body["last_x"], body["last_y"] = farthest(runs, angle)
    depth = square = sea_level = sigma = grains = 0.0
    deepest = -1e9
    for run in runs:
        row, start, stop = run[ROW], run[START], run[STOP]
        for block in range(start // BLOCK, (stop - 1) // BLOCK + 1):
            sea = layer[BACKGROUND, row // BLOCK, block]
            first, last = max(start, block * BLOCK), min(stop, (block + 1) * BLOCK)
            sea_level += sea * (last - first)
            sigma += layer[SIGMA, row // BLOCK, block] * (last - first)
            grains += grain[row // BLOCK, block] * (last - first)
            for column in range(first, last):
                below = sea - smooth[np.uint64(row), np.uint64(column)]
                depth += below
                square += below * below
                if below > deepest:
                    deepest = below
                    body["anchor_x"], body["anchor_y"] = column + 0.5, row + 0.5
    body["cells"] = cells
    body["depth"], body["depth_square"], body["deepest"] = depth / cells, square / cells, deepest
    body["sea_level"], body["sigma"], body["grain"] = sea_level / cells, sigma / cells, grains / cells

    core = core_cells = 0.0
    for run in runs:
        line, seas = smooth[run[ROW]], layer[BACKGROUND, run[ROW] // BLOCK]
        for column in range(np.uint64(run[START]), np.uint64(run[STOP])):
            below = seas[column // np.uint64(BLOCK)] - line[column]
            in_core = below * cells >= depth
            core += below * in_core
            core_cells += in_core
    body["core_depth"] = core / core_cells if core_cells else deepest
