"""Smooths a tile's speckle and sums up each of its blocks, in one pass."""

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.grid import BLOCK, LAND_STEP, NO_DATA
from slickdetect.regions.kernel import kernel
from slickdetect.regions.workspace import Workspace

# Planes of Workspace.statistics. PEAK is the brightest cell before smoothing, which would dim a ship.
SEA_CELLS, MEAN, VARIANCE, LOWEST, PEAK = range(5)


def smooth_tile(workspace: Workspace, first_row: int, stop_row: int) -> None:
    _smooth(workspace.brightness, workspace.land, first_row, stop_row, workspace.smooth, workspace.statistics)


@kernel
def _smooth(
    brightness: Array, land: Array, first_row: int, stop_row: int, smooth: Array, statistics: Array
) -> None:
    """A 5 x 5 binomial mean over sea cells: about the matched filter for a streak 100 m wide.

    A sea cell is held as 256 times its level and any other as 1, so one sum gives the weighted total and,
    in its low byte, the weight that is missing.
    """
    rows, columns = brightness.shape
    padded = statistics.shape[2] * BLOCK
    ring = np.empty((5, columns), np.int32)
    sums = np.empty(columns + 4, np.int32)
    sums[0] = sums[1] = sums[columns + 2] = sums[columns + 3] = 16
    on_land = np.empty(padded, np.bool_)
    totals = np.empty((5, padded), np.float64)
    for ahead in range(first_row - 2, stop_row + 2):
        held, source = ring[ahead % 5], brightness[min(max(ahead, 0), rows - 1)]
        if ahead % LAND_STEP == 0 or ahead == first_row - 2 or ahead == rows:
            coarse = land[min(max(ahead, 0), rows - 1) // LAND_STEP]
            beyond = not 0 <= ahead < rows
            for x in range(len(coarse)):
                for step in range(LAND_STEP):
                    on_land[x * LAND_STEP + step] = coarse[x] | beyond
        for x in range(columns):
            held[x] = np.int32(1) if (source[x] == NO_DATA) | on_land[x] else np.int32(source[x] * 256)
        row = ahead - 2
        if row < first_row:
            continue
        a, b, c, d, inner = (
            ring[(row + 3) % 5],
            ring[(row + 4) % 5],
            ring[row % 5],
            ring[(row + 1) % 5],
            sums[2:],
        )
        for x in range(columns):
            inner[x] = a[x] + held[x] + 4 * (b[x] + d[x]) + 6 * c[x]
        out = smooth[row]
        for x in range(columns):
            total = np.int32(sums[x] + sums[x + 4] + 4 * (sums[x + 1] + sums[x + 3]) + 6 * sums[x + 2])
            mean = np.float32(np.int32(total >> 8)) / np.float32(np.int32(256 - (total & 255)))
            out[x] = np.int32(np.float32(NO_DATA) if c[x] == 1 else np.rint(mean))
        if row % BLOCK == BLOCK - 1 or row == rows - 1:
            top = row - row % BLOCK
            _sum_down(smooth[top : row + 1], brightness[top : row + 1], totals)
            _sum_across(totals, statistics, row // BLOCK)


@kernel
def _sum_down(smooth: Array, brightness: Array, totals: Array) -> None:
    """Sums each column of one row of blocks."""
    lines, columns = smooth.shape
    for x in range(columns):
        count = total = np.int32(0)
        square = 0.0
        low, peak = np.int16(32767), np.int16(NO_DATA)
        for step in range(BLOCK):
            line = np.uint64(min(step, lines - 1))
            level, raw = smooth[line, x], brightness[line, x]
            is_sea = (level != NO_DATA) & (step < lines)
            low = level if is_sea & (level < low) else low
            peak = raw if is_sea & (raw > peak) else peak
            value = np.int32(level if is_sea else 0)
            count, total = np.int32(count + is_sea), np.int32(total + value)
            square += np.float64(np.int32(value * value))
        totals[SEA_CELLS, x], totals[MEAN, x], totals[VARIANCE, x] = count, total, square
        totals[LOWEST, x], totals[PEAK, x] = low, peak
    for x in range(columns, totals.shape[1]):
        totals[SEA_CELLS, x] = totals[MEAN, x] = totals[VARIANCE, x] = 0
        totals[LOWEST, x], totals[PEAK, x] = 32767, NO_DATA


@kernel
def _sum_across(totals: Array, statistics: Array, block_row: int) -> None:
    for block in range(statistics.shape[2]):
        count = total = square = 0.0
        low, peak = 32767.0, float(NO_DATA)
        for step in range(BLOCK):
            x = block * BLOCK + step
            count += totals[SEA_CELLS, x]
            total += totals[MEAN, x]
            square += totals[VARIANCE, x]
            low = min(low, totals[LOWEST, x])
            peak = max(peak, totals[PEAK, x])
        mean = total / max(count, 1.0)
        statistics[SEA_CELLS, block_row, block] = count
        statistics[MEAN, block_row, block] = mean
        statistics[VARIANCE, block_row, block] = max(square / max(count, 1.0) - mean * mean, 0.0)
        statistics[LOWEST, block_row, block] = low
        statistics[PEAK, block_row, block] = peak
