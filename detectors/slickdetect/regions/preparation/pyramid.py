"""The scene at ever coarser cells, so that a slick of any size fits a window at some octave."""

from itertools import pairwise

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.grid import NO_DATA
from slickdetect.regions.kernel import kernel
from slickdetect.regions.preparation.clutter import measure_clutter
from slickdetect.regions.preparation.speckle_filter import smooth_tile
from slickdetect.regions.workspace import Workspace


def build_pyramid(workspace: Workspace) -> None:
    """Fills every coarser octave from octave 0, whose `smooth` must already say where the sea is."""
    for finer, coarser in pairwise(workspace.pyramid):
        _halve(finer.brightness, finer.smooth, coarser.brightness)
        coarser.land[:] = False
        smooth_tile(coarser, 0, coarser.grid.rows)
        measure_clutter(coarser)


@kernel
def _halve(brightness: Array, smooth: Array, halved: Array) -> None:
    """The mean of the sea cells among each four. A cell needs two, so the coast stays where it is."""
    rows, columns = brightness.shape
    total, count = np.zeros(columns + 1, np.int32), np.zeros(columns + 1, np.int32)
    for row in range(len(halved)):
        top, bottom = 2 * row, min(2 * row + 1, rows - 1)
        upper, lower, upper_sea, lower_sea = brightness[top], brightness[bottom], smooth[top], smooth[bottom]
        for x in range(columns):
            above, below = np.int32(upper_sea[x] != NO_DATA), np.int32(lower_sea[x] != NO_DATA)
            total[x], count[x] = above * upper[x] + below * lower[x], above + below
        out = halved[row]
        for x in range(len(out)):
            cells = np.float32(count[2 * x] + count[2 * x + 1])
            mean = np.float32(total[2 * x] + total[2 * x + 1]) / max(cells, np.float32(1))
            out[x] = np.int32(np.rint(mean) if cells >= 2 else np.float32(NO_DATA))
