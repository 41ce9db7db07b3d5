"""The sea's brightness and its clutter, block by block."""

import cv2
import numpy as np

from slickdetect.regions.grid import BLOCK, BRIGHTNESS_SCALE
from slickdetect.regions.pooling import pool
from slickdetect.regions.preparation.speckle_filter import MEAN, SEA_CELLS, VARIANCE
from slickdetect.regions.workspace import Workspace

_LEAST_VARIANCE = np.float32((0.01 * BRIGHTNESS_SCALE) ** 2)
# Ships and the edges of slicks give a block this many times the usual variance, or more.
_UNEVEN = 5


def measure_clutter(workspace: Workspace) -> None:
    """Fills `clutter` and `sea_brightness` from the blocks' statistics."""
    mean, variance = workspace.statistics[MEAN], workspace.statistics[VARIANCE]
    sea = workspace.statistics[SEA_CELLS] * np.float32(1 / BLOCK**2)
    # Blocks stretched to pure black say nothing about clutter.
    informative = sea * (variance > 0.25)
    logarithm = np.log(np.maximum(variance, _LEAST_VARIANCE))
    is_usual = logarithm < pool(logarithm, informative, 3) + np.log(_UNEVEN)
    workspace.clutter[:] = np.exp(0.5 * pool(logarithm, informative * is_usual, 2))
    filled = mean if sea.all() else np.where(sea > 0, mean, pool(mean, sea * is_usual, 1))
    workspace.sea_brightness[:] = cv2.medianBlur(filled, 5)
