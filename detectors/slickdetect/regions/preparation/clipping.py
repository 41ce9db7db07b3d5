"""A contrast stretch cuts a slick off at black, no darker than the sea's own specks. This restores its depth.

Sea that is only just black has speckle showing through. Where none does, the true brightness lies several
deviations under the cut, as in a censored regression.
"""

import cv2
import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.grid import BRIGHTNESS_SCALE, NO_DATA
from slickdetect.regions.parameters import CLIPPED_DEVIATIONS

_SAMPLES_PER_SIDE = 200
# Cells this far apart differ by speckle alone, even in an enlargement.
_LAG = 4


def restore_clipped(brightness: Array) -> None:
    """Darkens, in place, the solid areas at a picture's lowest grey."""
    step = 1 + max(brightness.shape) // _SAMPLES_PER_SIDE
    first, second = brightness[::step, :-_LAG:step], brightness[::step, _LAG::step]
    both = (first != NO_DATA) & (second != NO_DATA)
    if not both.any():
        return
    black = brightness.min(where=brightness != NO_DATA, initial=32767)
    deviation = 1.05 * np.median(np.abs(first[both].astype(np.float32) - second[both]))
    is_clipped = (brightness != NO_DATA) & (brightness <= black + BRIGHTNESS_SCALE / 2 + 0.05 * deviation)
    cells = np.nonzero(is_clipped)
    share = cv2.GaussianBlur(is_clipped * np.uint8(255), (5, 5), 1)[cells] / np.float32(255)
    deeper = CLIPPED_DEVIATIONS * deviation * np.clip((share - 0.35) / 0.5, 0, 1)
    brightness[cells] = np.maximum(brightness[cells] - deeper, NO_DATA + 1)
