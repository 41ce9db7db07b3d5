"""Backscatter falls by about 8 dB across a swath as incidence rises. This measures that trend."""

import numpy as np

from slickdetect.common.arrays import Array

# Pictures narrower than this keep their gradient, which is more likely a slick than the fall-off with range.
LEAST_DETRENDED_M = 50_000


def range_slopes(brightness: Array, is_sea: Array) -> tuple[float, float]:
    """The change in `brightness` [row, column] for each row down and for each column across.

    Each is the median rise between sea cells an eighth of the side apart.
    Unlike a fitted plane, a median is blind to the edge of a calm.
    """
    step = 1 + max(brightness.shape) // 48
    slopes = []
    for values, usable in ((brightness, is_sea), (brightness.T, is_sea.T)):
        lag = max(1, len(values) // 8)
        both = usable[lag::step, ::step] & usable[:-lag:step, ::step]
        rises = (values[lag::step, ::step] - values[:-lag:step, ::step])[both]
        slopes.append(float(np.median(rises)) / lag if len(rises) else 0.0)
    return slopes[0], slopes[1]
