"""Finds where a picture was painted over for land or no data. Pictures carry no tag for that."""

import cv2
import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.grid import BRIGHTNESS_SCALE, NO_DATA

_WHITE, _LIGHT, _BLACK = (round((grey + 1) * BRIGHTNESS_SCALE) for grey in (253.5, 150, 0.6))
_FLAT = BRIGHTNESS_SCALE // 3
_SQUARE = np.ones((7, 7), np.uint8)
# Resampling and JPEG ringing leave a dark line beside the paint.
_MARGIN = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))
_BORDER_SHARE = 0.25


def mask_paint(brightness: Array) -> None:
    """Turn white, flat light grey and black borders into NO_DATA. Ships are too small to count."""
    darkest, lightest = cv2.erode(brightness, _SQUARE), cv2.dilate(brightness, _SQUARE)
    flat = (darkest >= _WHITE) | ((darkest >= _LIGHT) & (cv2.subtract(lightest, darkest) <= _FLAT))
    painted = cv2.dilate(flat.view(np.uint8), _SQUARE)
    add_borders((brightness <= _BLACK).view(np.uint8), painted)
    brightness[cv2.dilate(painted, _MARGIN) > 0] = NO_DATA


def add_borders(blank: Array, painted: Array) -> None:
    """Paints the blank areas that run along the edge. A slick stretched to black only crosses it."""
    rows, columns = blank.shape
    if not (blank[[0, -1]].any() or blank[:, [0, -1]].any()):
        return
    outlines, _ = cv2.findContours(blank, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    for outline in outlines:
        if len(outline) < min(rows, columns) // 2:
            continue
        x, y = outline[:, 0].T
        on_edge = (x == 0) | (y == 0) | (x == columns - 1) | (y == rows - 1)
        if on_edge.mean() > _BORDER_SHARE:
            inside = cv2.drawContours(np.zeros_like(blank), [outline], 0, 1, cv2.FILLED)
            painted |= inside & blank
