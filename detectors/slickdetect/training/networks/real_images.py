"""Labelled real images, and the damping maps that can be cut from them and laid on other seas."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.grid import NO_DATA
from slickdetect.regions.pooling import pool, square
from slickdetect.training.networks.fields import blurred, ramp

# In clutter deviations: where a dark feature ends, and how deep one must be to be cut out.
_FAINT, _CLEAR = 2.2, 5.0


@dataclass(frozen=True, kw_only=True)
class RealImage:
    """All arrays are float32[rows, columns] on the working grid."""

    batch: str  # held out together: a sea area, or a scene
    is_oil: bool
    # In deviations of the sea's clutter about its median; NaN where there is no sea
    brightness: Array
    # Of the slick, or of every dark feature in an image without oil: 1 in the core
    damping: Array
    # 1 on the slick, -1 where oil cannot be ruled out, 0 on clean sea
    truth: Array
    contrast: float  # of the core, in clutter deviations
    focus: tuple[float, float]  # (column, row) of the darkest feature
    can_be_moved: bool
    is_rehearsed: bool = False  # shown beside an operator's images, lest the network forget its kind

    @classmethod
    def of_cells(cls, cells: Array, is_oil: bool, batch: str) -> Self | None:
        """From the working grid's int16 brightness."""
        return cls.of(np.where(cells == NO_DATA, np.float32(np.nan), cells), is_oil, batch)

    @classmethod
    def of(cls, image: Array, is_oil: bool, batch: str, outline: Array | None = None) -> Self | None:
        """`outline` marks where the oil lies, if known. Otherwise the most distinct dark features are oil.

        None if the image has too little sea, or if its oil cannot be seen.
        """
        sea = ~np.isnan(image)
        if sea.sum() < 400:
            return None
        values = np.nan_to_num(image - np.median(image[sea]))
        darkness, clutter = _darkness(values, sea.astype(np.float32), outline)
        count, components = cv2.connectedComponents((darkness > _FAINT).view(np.uint8))
        labels = np.asarray(components, np.int32)
        wanted = darkness * (labels > 0) * (1 if outline is None else outline)
        salience = np.bincount(labels.ravel(), wanted.ravel() ** 3, count)
        peaks = np.zeros(count)
        np.maximum.at(peaks, labels[labels > 0], wanted[labels > 0])
        leading = labels == salience.argmax()
        if not salience.any():
            if is_oil:
                return None
            leading = sea
        contrast = max(float(np.quantile(darkness[leading], 0.9)), _FAINT)
        if is_oil:
            is_slick = (peaks > max(0.55 * contrast, 4)) & (salience > 0.01 * salience.max())
            is_slick[salience.argmax()] = True
            near = cv2.dilate(is_slick[labels].view(np.uint8), square(5)) > 0
            damping = np.maximum(darkness, 0) / contrast * near * ramp(darkness / 2 - 0.7)
            deepest_near = np.clip(cv2.dilate(damping, square(9)), 0.6, 1)
            slick = ramp(4 * (damping / deepest_near - 0.42)) * is_slick[labels]
            doubtful = cv2.dilate((peaks > 3.5)[labels].view(np.uint8), square(5)) > 0
            truth = np.where(doubtful & ~near, -1, slick)
            is_distinct = salience[~is_slick].sum() < 0.15 * salience.max() or outline is not None
            # A sliver along the edge says nothing of a slick's shape.
            is_telling = is_distinct and damping[8:-8, 8:-8].sum() > 0.7 * damping.sum()
        else:
            damping = np.maximum(darkness, 0) / contrast * ramp(darkness / 2 - 0.7)
            # One dark feature by itself, taken from the sea that gave it away, would be just like a slick.
            truth, is_telling = np.zeros_like(damping), (darkness > _FAINT).mean() > 0.08
        row, column = np.unravel_index((blurred(damping, 4) * leading).argmax(), damping.shape)
        return cls(
            batch=batch,
            is_oil=is_oil,
            brightness=np.where(sea, values / clutter, np.nan).astype(np.float32),
            damping=damping.astype(np.float32),
            truth=truth.astype(np.float32),
            contrast=contrast,
            focus=(float(column), float(row)),
            can_be_moved=bool(is_telling and contrast > _CLEAR and sea.mean() > 0.8),
        )


def _darkness(values: Array, sea: Array, outline: Array | None) -> tuple[Array, float]:
    """How far each cell lies under the sea around it, in clutter deviations; and that deviation."""
    smooth = blurred(values, 0.9) / np.maximum(blurred(sea, 0.9), 0.1)
    clean = sea if outline is None else sea * ~outline
    for scale in (6, 5, 4, 4):
        under = pool(smooth, clean, scale) - smooth
        # A robust deviation, from the sea that is not dark.
        clutter = max(1.48 * float(np.median(np.abs(under[clean > 0]))), 0.004 * float(np.ptp(smooth)), 1e-6)
        dark = cv2.dilate((blurred(under, 1.5) > 1.8 * clutter).view(np.uint8), square(5)) > 0
        if (sea * ~dark).sum() > 0.1 * sea.sum():
            clean = sea * ~dark
    return under * sea / clutter, clutter
