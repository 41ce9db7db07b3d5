"""Oil at the bottom of a file's range reads as no data. This gives it back to the sea.

That happens when a stretched picture is tagged with no-data 0, or removing thermal noise leaves nothing.
"""

import cv2
import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.grid import LAND_STEP, NO_DATA
from slickdetect.regions.parameters import DROPOUT_RIM_CONTRAST
from slickdetect.regions.pooling import pool, square
from slickdetect.regions.preparation.paint import add_borders
from slickdetect.regions.workspace import Workspace

# A hole's rim is compared with the sea in squares of this many cells.
_STEP = LAND_STEP


def fill_dropouts(workspace: Workspace, is_picture: bool) -> None:
    """A hole that the sea shades into becomes as dark as its rim ever is. A mask has an abrupt edge."""
    brightness = workspace.brightness
    if brightness.min() > NO_DATA:
        return
    missing = (brightness == NO_DATA).view(np.uint8)
    outside = np.zeros_like(missing)
    add_borders(missing, outside)
    left, top, width, height = cv2.boundingRect(missing - outside)
    if not width:
        return
    top, left = (max(start // _STEP - 8, 0) * _STEP for start in (top, left))
    box = np.s_[top : top + height + 17 * _STEP, left : left + width + 17 * _STEP]
    _fill(
        brightness[box],
        missing[box],
        outside[box],
        workspace.land[top // _STEP :, left // _STEP :],
        is_picture,
    )


def _fill(brightness: Array, missing: Array, outside: Array, land: Array, is_picture: bool) -> None:
    holes = missing - outside
    near = cv2.dilate(holes, square(3))
    count, numbered = cv2.connectedComponents(near)
    labels = np.asarray(numbered, np.int32)
    rows, columns = np.nonzero(near > missing)
    at_sea = ~land[rows // _STEP, columns // _STEP]
    rows, columns = rows[at_sea], columns[at_sea]
    samples = brightness[::_STEP, ::_STEP].astype(np.float32)
    clear = (cv2.dilate(missing, square(5))[::_STEP, ::_STEP] == 0) & ~land[
        : len(samples), : samples.shape[1]
    ]
    # Where holes riddle everything, any cell with data must stand for the sea.
    weights = (clear + 0.01 * (samples != NO_DATA)).astype(np.float32)
    sea = pool(samples, weights, 2)
    speckle = 1.25 * pool(np.abs(samples - pool(samples, weights, 0)), weights, 2)
    rim, hole, place = brightness[rows, columns], labels[rows, columns], (rows // _STEP, columns // _STEP)
    is_dark = sea[place] - rim > DROPOUT_RIM_CONTRAST * speckle[place]
    shades_in = np.bincount(hole, is_dark, count) > np.bincount(hole, minlength=count) / 2
    darkest = np.full(count, np.iinfo(np.int16).max, np.int16)
    np.minimum.at(darkest, hole, rim)
    if is_picture:
        darkest[:] = darkest.min()  # A picture has one black.
    cells = np.nonzero(holes)
    brightness[cells] = np.where(shades_in, darkest, NO_DATA)[labels[cells]]
