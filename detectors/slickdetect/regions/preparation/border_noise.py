"""What processors leave along a radar scene's edges: untagged fill, and border noise like a slick."""

import cv2
import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.grid import BLOCK, BRIGHTNESS_SCALE, LAND_STEP, NO_DATA
from slickdetect.regions.parameters import BORDER_NOISE_BLOCKS, BORDER_NOISE_DB
from slickdetect.regions.pooling import square
from slickdetect.regions.preparation.paint import add_borders
from slickdetect.regions.preparation.speckle_filter import LOWEST, MEAN, SEA_CELLS, VARIANCE
from slickdetect.regions.workspace import Workspace

# One cell that differs by one step gives a block more variance than this.
_FLAT_VARIANCE = 0.001
_LEAST_SPECKLED_SHARE = 0.1


def drop_flat_borders(workspace: Workspace) -> None:
    """Fill of any value, such as 1, 65535 or -50 dB, is told from the sea by having no speckle."""
    has_sea = workspace.statistics[SEA_CELLS] > 0
    flat = (has_sea & (workspace.statistics[VARIANCE] < _FLAT_VARIANCE)).view(np.uint8)
    if not flat.any():
        return
    # The blocks up to two from a flat one mix it with what lies beside it.
    mixed = square(5)
    speckled = has_sea & (cv2.dilate(flat, mixed) == 0)
    if speckled.sum() < _LEAST_SPECKLED_SHARE * has_sea.sum():
        return  # the sea itself is flat, as in a drawn test scene
    borders = np.zeros_like(flat)
    add_borders(flat, borders)
    _drop(cv2.dilate(borders, mixed) > 0, workspace)


def drop_border_noise(workspace: Workspace) -> None:
    statistics = workspace.statistics
    has_sea = statistics[SEA_CELLS] > 0
    sample = statistics[MEAN][has_sea]
    if len(sample) == 0:
        return
    typical = np.median(sample[:: 1 + len(sample) // 4096])
    faint = has_sea & (statistics[LOWEST] < typical - BORDER_NOISE_DB * BRIGHTNESS_SCALE)
    if not faint.any():
        return
    _drop(_beside_no_data(faint.view(np.uint8), workspace), workspace)


def _drop(spoilt: Array, workspace: Workspace) -> None:
    smooth = workspace.smooth
    workspace.statistics[SEA_CELLS][spoilt] = 0
    for row in np.flatnonzero(spoilt.any(axis=1)):
        smooth[row * BLOCK : (row + 1) * BLOCK, np.repeat(spoilt[row], BLOCK)[: smooth.shape[1]]] = NO_DATA


def _beside_no_data(faint: Array, workspace: Workspace) -> Array:
    step = BLOCK // LAND_STEP
    land = cv2.dilate(workspace.land.view(np.uint8), square(step), anchor=(0, 0))[::step, ::step]
    no_data = ((workspace.statistics[SEA_CELLS] < BLOCK**2) & (land == 0)).view(np.uint8)
    noise = np.zeros_like(faint)
    for _ in range(BORDER_NOISE_BLOCKS):
        noise = faint & cv2.dilate(no_data | noise, square(3), borderValue=1)
    # Smoothing has spread it into the next blocks.
    return cv2.dilate(noise, square(3)) > 0
