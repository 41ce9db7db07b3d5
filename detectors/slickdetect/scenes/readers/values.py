"""What a sample of an image's values, in their order along rows, shows by itself."""

import numpy as np

from slickdetect.scenes.raster import Pixels

# In dB, no sea is darker than this, and even single-look speckle differs less from one pixel to the next.
_DARKEST_SEA_DB, _MOST_SPECKLE_DB = -45.0, 7.0
_DB_FACTORS = (1, 10, 100, 1000, 10_000)


def db_factor(values: Pixels) -> int:
    """The least power of ten that brings values in dB within what a radar measures."""
    if values.size < 2:
        return 1
    least = max(float(np.median(values)) / _DARKEST_SEA_DB, _speckle(values) / _MOST_SPECKLE_DB)
    return next((factor for factor in _DB_FACTORS if factor >= least), 1)


def is_smooth(values: Pixels) -> bool:
    """Whether the values are positive and lack speckle, as angles and masks do."""
    return _speckle(values) < 0.01 * float(np.median(values))


def are_angles(values: Pixels) -> bool:
    """Whether they can only be incidence angles in degrees."""
    return bool(values.size > 20 and 10 < values.min() < values.max() < 70 and _speckle(values) < 0.02)


def _speckle(values: Pixels) -> float:
    return float(np.median(np.abs(np.diff(values))))
