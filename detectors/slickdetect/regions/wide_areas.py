"""Dark areas too wide for a local background, which would follow them and hollow them out."""

import cv2
import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.pooling import pool, square

_LEAST_STEP_GRAINS = 2.5
_LEAST_STEP_OVER_USUAL = 4.0
# A stray step must not flood a whole lull.
_LEAST_STEEP_SHARE = 0.15


def below_steps(local: Array, sea: Array, grain: Array) -> Array:
    """Floods the low side of every sharp step up to half the step's height.

    Wind darkens the sea gradually, so this leaves it to the background, however dark it gets.
    """
    high, low = cv2.dilate(local, square(3)), cv2.erode(local, square(3))
    rise = high - low
    steps = (rise * rise > _LEAST_STEP_GRAINS**2 * grain) & (sea > 0)
    if steps.any():
        usual = np.exp(pool(np.log(rise + 0.2 * np.sqrt(grain)), sea, 4))
        wider_rise = cv2.morphologyEx(local, cv2.MORPH_GRADIENT, square(7))
        steps &= (rise > _LEAST_STEP_OVER_USUAL * usual) & (rise > 0.6 * wider_rise)
    if not steps.any():
        return steps
    halfway = pool(0.5 * (high + low), steps * np.float32(20), 1)
    flooded = (local < halfway) & (sea > 0)
    count, labels = cv2.connectedComponents(flooded.view(np.uint8), connectivity=4)
    shore = flooded & (cv2.dilate((~flooded & (sea > 0)).view(np.uint8), square(3)) > 0)
    steep = np.bincount(labels[shore & steps], minlength=count)
    is_walled = steep > _LEAST_STEEP_SHARE * np.bincount(labels[shore], minlength=count)
    return np.take(is_walled, np.asarray(labels, np.int32))


def below_brightest(level: Array, weight: Array, grain: Array) -> Array:
    """For a picture too small for wind to vary in: its brightest part is the sea, even if most is oil."""
    kept, typical = weight, float(np.median(grain))
    for _ in range(2):
        kept = weight * (level > _mean(level, kept) - 0.5 * typical**0.5)
    for _ in range(2):
        deviation = level - _mean(level, kept)
        spread = min(_mean(deviation * deviation, kept), typical) + 0.5 * typical
        dark: Array = deviation < -1.7 * spread**0.5
        kept = weight * ~dark
    return dark


def _mean(values: Array, weights: Array) -> float:
    return float((values * weights).sum() / max(weights.sum(), 1e-9))
