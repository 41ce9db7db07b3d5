"""Bright targets: ships and platforms, which may be a slick's source."""

import cv2
import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.grid import BLOCK, BRIGHTNESS_SCALE
from slickdetect.regions.parameters import TARGET_DB, TARGET_DEVIATIONS
from slickdetect.regions.preparation.speckle_filter import PEAK, SEA_CELLS
from slickdetect.regions.workspace import Workspace

_AROUND = np.ones((3, 3), np.uint8)


def find_targets(workspace: Workspace) -> Array:
    """The (column, row) of each target's brightest cell."""
    statistics, brightness = workspace.statistics, workspace.brightness
    peak = statistics[PEAK]
    least_excess = np.maximum(TARGET_DEVIATIONS * workspace.clutter, TARGET_DB * BRIGHTNESS_SCALE)
    bright = peak - workspace.sea_brightness > least_excess
    # Beside land, a bright cell is a harbour wall or surf.
    clear_of_land = cv2.erode(statistics[SEA_CELLS], _AROUND) > 0
    is_target = bright & clear_of_land & (peak >= cv2.dilate(peak, _AROUND))
    block_rows, blocks = np.divmod(np.flatnonzero(is_target), is_target.shape[1])
    rows = np.minimum(block_rows[:, None] * BLOCK + np.arange(BLOCK), brightness.shape[0] - 1)
    columns = np.minimum(blocks[:, None] * BLOCK + np.arange(BLOCK), brightness.shape[1] - 1)
    brightest = brightness[rows[:, :, None], columns[:, None, :]].reshape(-1, BLOCK**2).argmax(axis=1)
    each = np.arange(len(brightest))
    return np.column_stack([columns[each, brightest % BLOCK], rows[each, brightest // BLOCK]])
