"""Finds a tile's dark cells, as runs along its rows."""

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.background import BACKGROUND, INNER_LAYER, LIMIT, OPEN_LAYER, SEARCHED, SIGMA
from slickdetect.regions.grid import BLOCK, NO_DATA
from slickdetect.regions.kernel import kernel
from slickdetect.regions.workspace import Workspace

# Columns of an array of runs. Depths are in sixteenths of sigma: integers add up alike in any order.
ROW, START, STOP, DEPTH_SUM, DEEPEST = range(5)
DEPTH_STEPS = 16
# Smoothing spreads a deep slick outwards. Its true edge lies near half its depth.
_EDGE_SHARE, _DEEP_SIGMAS = 0.45, 5.5


def dark_runs(workspace: Workspace, first_row: int, stop_row: int) -> list[Array]:
    """The runs under the open background, and those under the inner one."""
    smooth, maps = workspace.smooth, workspace.maps
    runs = np.empty(((stop_row - first_row) * (smooth.shape[1] // 2 + 1), 5), np.int32)
    return [
        runs[: _find_runs(smooth, maps[layer:], first_row, stop_row, runs)].copy()
        for layer in (OPEN_LAYER, INNER_LAYER)
    ]


@kernel
def _find_runs(smooth: Array, layer: Array, first_row: int, stop_row: int, runs: Array) -> int:
    rows, columns = smooth.shape
    block_rows, blocks = layer.shape[1:]
    upper, lower = np.empty(blocks * BLOCK, np.float32), np.empty(blocks * BLOCK, np.float32)
    flags = np.zeros(blocks * BLOCK, np.uint8)
    upright = np.empty(columns, np.int16)
    words = flags.view(np.uint64)
    bounds, dark = np.empty(blocks + 1, np.int64), np.empty(blocks * BLOCK + 1, np.uint32)
    count, spans, stretched = 0, 0, -2
    for row in range(first_row, stop_row):
        if row % BLOCK == 0:
            spans = _searched_spans(layer[SEARCHED, row // BLOCK], bounds)
        position = min(max((row + 0.5) / BLOCK - 0.5, 0.0), block_rows - 1.0)
        above, down = int(position), np.float32(position % 1)
        if spans and above != stretched:
            upper, lower = lower, upper
            if above != stretched + 1:
                _stretch(layer[LIMIT, above], upper)
            stretched = above
            _stretch(layer[LIMIT, min(above + 1, block_rows - 1)], lower)
        line, listed = smooth[row], np.uint64(0)
        north, south = smooth[max(row - 2, 0)], smooth[min(row + 2, rows - 1)]
        for span in range(spans):
            first, stop = np.uint64(bounds[2 * span]), np.uint64(bounds[2 * span + 1])
            for x in range(np.uint64(first * BLOCK), np.uint64(min(stop * BLOCK, columns))):
                limit = upper[x] + down * (lower[x] - upper[x])
                flags[x] = (np.float32(line[x]) < limit) & (line[x] != NO_DATA)
                # Fetched in passing: for the dark cells alone, each fetch would wait for memory.
                upright[x] = _darker(north[x], south[x])
            # Eight flags are tested at once: nearly all are clear.
            for block in range(first, stop):
                if words[block]:
                    for step in range(BLOCK):
                        cell = block * np.uint64(BLOCK) + np.uint64(step)
                        dark[listed] = cell
                        listed += flags[cell]
        seas, sigmas = layer[BACKGROUND, row // BLOCK], layer[SIGMA, row // BLOCK]
        count = _add_runs(dark[:listed], row, line, upright, seas, sigmas, runs, count)
    return count


@kernel
def _add_runs(
    dark: Array,
    row: int,
    line: Array,
    upright: Array,
    seas: Array,
    sigmas: Array,
    runs: Array,
    count: int,
) -> int:
    stop = start = total = deepest = -1
    for x in dark:
        level = line[x]
        west, east = np.uint64(x - 2 if x > 1 else 0), np.uint64(min(x + 2, len(line) - 1))
        darkest = _darker(_darker(line[west], line[east]), _darker(upright[x], level))
        sea, sigma = seas[np.uint64(x // BLOCK)], sigmas[np.uint64(x // BLOCK)]
        if (sea - darkest > _DEEP_SIGMAS * sigma) & (sea - level < _EDGE_SHARE * (sea - darkest)):
            continue
        depth = int(min(max((sea - level) / sigma, 0.0), 100.0) * DEPTH_STEPS)
        goes_on = x == stop
        count += not goes_on
        start, stop = start if goes_on else x, x + 1
        total, deepest = total * goes_on + depth, max(deepest * goes_on, depth)
        run = np.uint64(count - 1)
        runs[run, ROW], runs[run, START], runs[run, STOP] = row, start, stop
        runs[run, DEPTH_SUM], runs[run, DEEPEST] = total, deepest
    return count


@kernel
def _darker(first: np.int16, second: np.int16) -> np.int16:
    """One less, NO_DATA wraps round to the brightest level."""
    return np.int16(min(np.int16(first - 1), np.int16(second - 1)) + 1)


@kernel
def _searched_spans(searched: Array, bounds: Array) -> int:
    """Lists where each stretch of searched blocks starts and stops."""
    count = 0
    for block in range(len(searched) + 1):
        if (block < len(searched) and searched[block] != 0) != count % 2:
            bounds[count] = block
            count += 1
    return count // 2


@kernel
def _stretch(values: Array, out: Array) -> None:
    """Interpolates a row of blocks to every cell."""
    for block in range(len(values)):
        before, here, after = (
            values[max(block - 1, 0)],
            values[block],
            values[min(block + 1, len(values) - 1)],
        )
        for step in range(BLOCK):
            away = np.float32((step + 0.5) / BLOCK - 0.5)
            out[block * BLOCK + step] = here + abs(away) * ((after if away > 0 else before) - here)
