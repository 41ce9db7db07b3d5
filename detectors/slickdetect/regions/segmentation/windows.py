"""The square pieces of an image that the segmentation network looks at."""

import cv2
import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.model import Network

SIDE = 128
PLANES = 3
_COARSE = SIDE // 8, SIDE // 8


def segment(window: Array, network: Network) -> tuple[Array, Array]:
    """For each cell, the belief (0 to 1) in a dark feature; for each block, the log-odds of oil."""
    planes = network_input(window)
    outline, log_odds = network.run(planes[None])
    return (1 - planes[2]) * (0.5 + 0.5 * np.tanh(outline[0, 0] / 2)), log_odds[0, 0]


def network_input(window: Array) -> Array:
    """float32[PLANES, SIDE, SIDE] from float32[SIDE, SIDE] in any unit, with NaN where there is no sea.

    The planes are the brightness against the window's own range, the contrast with the surroundings against
    the clutter there, and where there is no sea. No gain or offset of the input shows in them.
    """
    planes = np.zeros((PLANES, SIDE, SIDE), np.float32)
    missing = np.isnan(window)
    planes[2] = missing
    sample = window[::4, ::4][~missing[::4, ::4]]
    if len(sample) < 4:
        return planes
    sea = 1 - planes[2]
    values = cv2.patchNaNs(window - np.sort(sample)[len(sample) // 2], 0)
    smooth = cv2.blur(values, (3, 3))
    sea_share = _blurred(sea) + np.float32(1e-3)
    speckle = _blurred(np.abs(values - smooth) * sea) / sea_share
    typical_speckle = float((speckle * sea_share).sum() / sea_share.sum())
    # The dark end sets the range: ships and land may be brighter without limit.
    spread = max(-float(smooth.min()), 2 * typical_speckle, 1e-6)
    planes[0] = np.clip(values * np.float32(1.5 / spread), -3, 2)
    surroundings = cv2.resize(_blurred(np.minimum(values, np.float32(spread))) / sea_share, window.shape)
    contrast = (values - surroundings) * sea
    clutter = speckle + _blurred(np.abs(contrast)) / sea_share
    contrast /= cv2.resize(clutter + np.float32(0.3 * typical_speckle + 0.005 * spread), window.shape)
    planes[1] = 3 * contrast / (3 + np.abs(contrast))
    return planes


def _blurred(plane: Array) -> Array:
    """A mean over some 40 cells, on a coarse grid."""
    return cv2.GaussianBlur(cv2.resize(plane, _COARSE, interpolation=cv2.INTER_AREA), (0, 0), 2)
