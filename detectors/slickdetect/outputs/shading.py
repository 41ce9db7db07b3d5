"""The radar image under a picture's marks: grey sea, tinted land and blue-grey where there is no data."""

import cv2
import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.outputs.view import View
from slickdetect.regions.grid import LAND_STEP, NO_DATA
from slickdetect.regions.range_trend import LEAST_DETRENDED_M, range_slopes

# Blue, green, red.
NO_DATA_COLOUR = (112, 84, 62)
LAND_COLOUR = (128, 172, 190)
_COAST_COLOUR = (40, 78, 98)
_MOSTLY_MISSING = NO_DATA // 3  # -109 dB, far below any sea
_SAMPLES_A_SIDE = 56


def shade(view: View) -> Array:
    """The view's radar image, as uint8 [row, column, BGR]."""
    left, top, right, bottom = view.window
    brightness = view.resample(view.backdrop.brightness[top:bottom, left:right])
    land = _land(view)
    missing = None
    if brightness.min() < _MOSTLY_MISSING:
        # Widened, because resampling blends no-data into its neighbours, which then look like oil.
        missing = cv2.dilate((brightness < _MOSTLY_MISSING).view(np.uint8), _rim(view))

    step = max(1, max(brightness.shape) // _SAMPLES_A_SIDE)
    sample = brightness[::step, ::step]
    has_data = np.ones(sample.shape, bool) if missing is None else missing[::step, ::step] == 0
    on_land = np.zeros(sample.shape, bool) if land is None else land[::step, ::step] > 0
    land_brightness = sample[has_data & on_land]
    tinted = None if land is None else _tinted(brightness, land_brightness)
    if max(brightness.shape) * view.metres_per_px > LEAST_DETRENDED_M:
        down, across = range_slopes(sample, has_data & ~on_land)
        rows, columns = ((np.arange(side) - side / 2) / step for side in brightness.shape)
        # In place, so that `sample`, which is a view, follows.
        brightness -= (across * columns).astype(np.int16)
        brightness -= (down * rows).astype(np.int16)[:, None]

    picture = cv2.cvtColor(_stretched(brightness, sample[has_data & ~on_land]), cv2.COLOR_GRAY2BGR)
    if land is not None and tinted is not None:
        cv2.copyTo(tinted, land, picture)
        coasts, _ = cv2.findContours(land, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        cv2.polylines(picture, coasts, True, _COAST_COLOUR)
    if missing is not None:
        cv2.copyTo(filled(view.width, view.height, NO_DATA_COLOUR), missing, picture)
    return picture


def filled(width: int, height: int, colour: tuple[int, int, int]) -> Array:
    """A picture of one colour, as uint8 [row, column, BGR]."""
    picture = np.empty((height, width, 3), np.uint8)
    picture[0] = colour
    picture[1:] = picture[0]  # whole rows copy several times faster than single pixels
    return picture


def _rim(view: View) -> Array:
    cell_px = max(view.backdrop.cell_m) / view.metres_per_px
    return np.ones((2 * int(cell_px / 2) + 3,) * 2, np.uint8)


def _land(view: View) -> Array | None:
    if view.backdrop.land is None:
        return None
    left, top, right, bottom = (-(-edge // LAND_STEP) for edge in view.window)
    land = view.backdrop.land[top:bottom, left:right]
    if not land.any():
        return None
    return cv2.threshold(view.resample(land.view(np.uint8) * np.uint8(255)), 127, 255, cv2.THRESH_BINARY)[1]


def _stretched(brightness: Array, sea: Array) -> Array:
    """Ordinary sea becomes a light grey with room below for the darkest slick. Needs no units."""
    darkest, low, middle, high, lightest = _quantiles(sea, (0.003, 0.25, 0.5, 0.75, 0.98))
    span = max(1.1 * (middle - darkest), 8 * min(high - middle, middle - low), 1)
    return _to_bytes(brightness, middle - span, max(middle + 0.65 * span, lightest))


def _tinted(brightness: Array, land: Array) -> Array:
    darkest, lightest = _quantiles(land, (0.02, 0.98))
    spread = lightest - darkest + 1
    grey = cv2.max(_to_bytes(brightness, darkest - 1.5 * spread, lightest), 140)
    return cv2.merge([cv2.convertScaleAbs(grey, alpha=part / 215) for part in LAND_COLOUR])


def _quantiles(values: Array, shares: tuple[float, ...]) -> list[float]:
    ordered = np.sort(values) if len(values) else np.zeros(1)
    return [float(ordered[int(share * len(ordered))]) for share in shares]


def _to_bytes(brightness: Array, black: float, white: float) -> Array:
    gain = 255 / (white - black)
    return cv2.addWeighted(brightness, gain, brightness, 0, -black * gain, dtype=cv2.CV_8U)
