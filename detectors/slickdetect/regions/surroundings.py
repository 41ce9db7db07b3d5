"""Sums over the sea around a region: its unevenness, and other regions and bright targets in it."""

import math

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.background import (
    BACKGROUND,
    DARK_DEPTH,
    DARK_MASS,
    LOCAL_LEVEL,
    TARGET,
)
from slickdetect.regions.grid import BLOCK
from slickdetect.regions.kernel import kernel
from slickdetect.regions.smoothing import LOWEST, MEAN, SEA_CELLS, VARIANCE
from slickdetect.regions.threshold import ROW, START, STOP

AROUND = np.dtype(
    [
        (name, "f4")
        for name in (
            *("near_blocks", "near_dark", "near_relief", "near_bright"),
            *("blocks", "dark", "mass", "relief", "calm", "bright", "streaked", "faint"),
            *("deepest", "region_distance", "target_distance"),
        )
    ]
)

NEAR_BLOCKS, FAR_BLOCKS = 5, 12
_BEYOND, _ROW_BLOCKS = np.float32(FAR_BLOCKS**2), 32
_STEPS = np.float32(1024)
_LONG_CELLS = 64
_MOST_SWING = np.float32(12)


@kernel
def mark_blocks(runs: Array, marks: Array, mark: int) -> None:
    for run in runs:
        for block in range(run[START] // BLOCK, (run[STOP] - 1) // BLOCK + 1):
            marks[run[ROW] // BLOCK, block] = mark


@kernel
def measure_around(
    statistics: Array, maps: Array, layer: Array, marks: Array, mark: int, body: Array, around: Array
) -> None:
    """Looks at the blocks within 6 km of a region's anchor, and of a long one's ends, other than its own."""
    zero, per_grain = np.float32(0), np.float32(1) / body["grain"]
    blocks = dark = mass = relief = calm = bright = streaked = faint = zero
    near_blocks = near_dark = near_relief = zero
    deepest = near_bright = np.int32(0)
    to_region = to_target = np.int32(_BEYOND)
    span = abs(body["last_x"] - body["first_x"]) + abs(body["last_y"] - body["first_y"])
    viewpoints = (
        (body["anchor_x"], body["anchor_y"]),
        (body["first_x"], body["first_y"]),
        (body["last_x"], body["last_y"]),
    )
    for viewpoint in range(len(viewpoints) if span > _LONG_CELLS else 1):
        x, y = int(viewpoints[viewpoint][0]) // BLOCK, int(viewpoints[viewpoint][1]) // BLOCK
        sea = layer[BACKGROUND, y, x]
        first = max(min(x - FAR_BLOCKS, marks.shape[1] - _ROW_BLOCKS), 0)
        stop = min(first + _ROW_BLOCKS, marks.shape[1])
        for line in range(max(y - FAR_BLOCKS, 0), min(y + FAR_BLOCKS + 1, marks.shape[0])):
            row, down = np.uint64(line), np.float32((line - y) ** 2)
            # Whole vectors' width, no branches, and extremes as integers: then it compiles to vector code.
            for column in range(np.uint64(first), np.uint64(stop)):
                across = np.float32(np.int32(column) - np.int32(x))
                distance = down + across * across
                is_sea = (distance <= _BEYOND) & (statistics[SEA_CELLS, row, column] != 0)
                counts = np.float32(is_sea & (marks[row, column] != np.int32(mark)))
                near = counts * np.float32(distance <= np.float32(NEAR_BLOCKS**2))
                level, mean = maps[LOCAL_LEVEL, row, column], statistics[MEAN, row, column]
                swing = (level - sea) * per_grain
                is_dark = counts * np.float32(maps[DARK_MASS, row, column] > zero)
                blocks += counts
                relief += counts * min(abs(mean - level) * per_grain, np.float32(6))
                calm += counts * min(max(-swing, zero), _MOST_SWING)
                bright += counts * min(max(swing, zero), _MOST_SWING)
                low, variance = statistics[LOWEST, row, column], statistics[VARIANCE, row, column]
                faint += counts * np.float32((level - low) * per_grain > np.float32(4))
                streaked += counts * np.float32(variance * per_grain * per_grain > np.float32(2.5))
                dark += is_dark
                mass += counts * maps[DARK_MASS, row, column]
                near_blocks += near
                near_dark += near * is_dark
                near_relief += near * min(abs(swing), _MOST_SWING)
                deepest = max(deepest, np.int32(is_dark * maps[DARK_DEPTH, row, column] * _STEPS))
                near_bright = max(near_bright, np.int32(near * (mean - sea) * _STEPS))
                to_region = min(to_region, np.int32(distance + _BEYOND - _BEYOND * is_dark))
                to_target = min(to_target, np.int32(distance + _BEYOND - _BEYOND * maps[TARGET, row, column]))
    around["blocks"], around["dark"], around["mass"], around["deepest"] = blocks, dark, mass, deepest / _STEPS
    around["relief"], around["calm"], around["bright"] = relief, calm, bright
    around["streaked"], around["faint"] = streaked, faint
    around["near_blocks"], around["near_dark"] = near_blocks, near_dark
    around["near_relief"], around["near_bright"] = near_relief, near_bright / _STEPS
    around["region_distance"], around["target_distance"] = math.sqrt(to_region), math.sqrt(to_target)
