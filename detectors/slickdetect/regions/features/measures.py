"""What is measured of a region, in every family that Kubat, Holte & Matwin name.

Each measure is a shape, a ratio, or a contrast against the sea's own clutter. So it means the same in an
8-bit picture and in a calibrated scene.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.features.views import Framing, View
from slickdetect.regions.moments import moments
from slickdetect.regions.pooling import square

MEASURED_NAMES = (
    *("border_share", "log_area", "log_elongation", "log_fill", "log_complexity"),
    *("log_contrast_to_clutter", "log_contrast_to_speckle", "damping_variation"),
    *("edge_sharpness", "edge_variation", "halo", "log_texture", "dark_sea_share", "target_distance"),
)
# In cells of the view: the edge, the halo and the sea reach this far from the region.
_EDGE, _HALO, _SEA = 2, 6, 16
# In cells of the working grid: bright targets further off than this count as absent.
_TARGET_RANGE = 100


class Contrast(NamedTuple):
    """In the working grid's brightness."""

    sea: float
    damping: float  # how much darker the region's core is
    clutter: float


def measure(framing: Framing, view: View, targets: Array) -> tuple[list[float], Contrast]:
    """In the order of MEASURED_NAMES. `targets` are the scene's bright targets, as (column, row)."""
    is_sea, inside = ~np.isnan(view.brightness), view.cover >= min(0.5, view.cover.max())
    distance = cv2.distanceTransform((~inside).view(np.uint8), cv2.DIST_L2, 3)
    around = is_sea & (distance > _EDGE) & (distance <= _SEA)
    around = next((cells for cells in (around, is_sea & ~inside, is_sea) if cells.any()), ~is_sea)
    sea = float(np.median(np.nan_to_num(view.brightness[around])))
    darkness = cv2.patchNaNs(np.float32(sea) - view.brightness, 0)
    smooth = cv2.GaussianBlur(darkness, (5, 5), 1)
    clutter, speckle = (
        max(1.25 * float(np.abs(plane[around]).mean()), 1) for plane in (smooth, darkness - smooth)
    )
    # The core is the darker half by the smoothed values, which averaging has not mixed with the sea.
    own = smooth[inside]
    damping = max(float(darkness[inside][own >= np.median(own)].mean()), 0.1 * clutter)

    edge = inside & (cv2.erode(inside.view(np.uint8), square(3), borderValue=1) == 0)
    edge = edge if edge.any() else inside
    on_border = cv2.dilate((~is_sea).view(np.uint8), square(5))[edge] > 0
    steepness = cv2.magnitude(*(cv2.Sobel(smooth, -1, *axis, scale=1 / 8) for axis in ((1, 0), (0, 1))))
    slopes = cv2.dilate(steepness, square(3))[edge] / damping
    halo, far = smooth[around & (distance <= _HALO)], smooth[is_sea & (distance > _HALO)]
    cells, _, _, _, length, width = moments(framing.runs)
    to_target = np.hypot(*(targets - (framing.x, framing.y)).T).min(initial=np.inf) - length / 2
    measures = [
        on_border.mean(),
        math.log(cells),
        math.log(length / width),
        math.log(cells / (length * width)),
        math.log(edge.sum() ** 2 / inside.sum()),
        math.log(damping / clutter),
        math.log(damping / speckle),
        min(own.std() / damping, 1),
        min(slopes.mean(), 1),
        slopes.std() / (slopes.mean() + 1e-6),
        np.clip(halo.sum() / max(len(halo), 1) / damping, -0.5, 0.5),
        math.log(clutter / speckle),
        math.sqrt((far > damping / 2).sum() / max(len(far), 1)),
        math.sqrt(np.clip(to_target / _TARGET_RANGE, 0, 1)),
    ]
    return measures, Contrast(sea, damping, clutter)
