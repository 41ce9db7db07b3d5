"""Bright targets: ships and platforms, which may be a slick's source."""

import cv2
import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.background import GRAIN, LOCAL_LEVEL, TARGET
from slickdetect.regions.grid import BLOCK, LEVELS_PER_UNIT
from slickdetect.regions.smoothing import PEAK, SEA_CELLS
from slickdetect.regions.workspace import Workspace

_GRAINS = 13
_LEAST_EXCESS = 7 * LEVELS_PER_UNIT
_AROUND = np.ones((3, 3), np.uint8)


def find_targets(workspace: Workspace) -> Array:
    """The (column, row) of each target's brightest cell. Also marks its block in the TARGET map."""
    statistics, maps, levels = workspace.statistics, workspace.maps, workspace.levels
    peak = statistics[PEAK]
    bright = peak - maps[LOCAL_LEVEL] > np.maximum(_GRAINS * maps[GRAIN], _LEAST_EXCESS)
    # Beside land, a bright cell is a harbour wall or surf.
    clear_of_land = cv2.erode(statistics[SEA_CELLS], _AROUND) > 0
    is_target = bright & clear_of_land & (peak >= cv2.dilate(peak, _AROUND))
    maps[TARGET] = is_target
    block_rows, blocks = np.divmod(np.flatnonzero(is_target), is_target.shape[1])
    rows = np.minimum(block_rows[:, None] * BLOCK + np.arange(BLOCK), levels.shape[0] - 1)
    columns = np.minimum(blocks[:, None] * BLOCK + np.arange(BLOCK), levels.shape[1] - 1)
    brightest = levels[rows[:, :, None], columns[:, None, :]].reshape(-1, BLOCK**2).argmax(axis=1)
    each = np.arange(len(brightest))
    return np.column_stack([columns[each, brightest % BLOCK], rows[each, brightest // BLOCK]])
