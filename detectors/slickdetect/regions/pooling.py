"""Local means of block maps that have gaps."""

import cv2
import numpy as np

from slickdetect.common.arrays import Array

# The weight that the wider surroundings always have.
_WIDER = 0.05


def pool(values: Array, weights: Array, scale: int) -> Array:
    """A weighted local mean that draws on ever wider surroundings where the weights are zero.

    Scale 2 pools over about 5 km, and each further one doubles that.
    """
    pyramid = [(values * weights, weights)]
    while max(pyramid[-1][1].shape) > 3:
        total, weight = pyramid[-1]
        pyramid.append((cv2.pyrDown(total), cv2.pyrDown(weight)))
    total, weight = pyramid.pop()
    mean: Array = np.full_like(total, total.sum() / max(weight.sum(), 1e-9))
    while pyramid:
        total, weight = pyramid.pop()
        mean = cv2.pyrUp(mean, dstsize=total.shape[::-1])
        if len(pyramid) >= scale:
            mean = cv2.scaleAdd(mean, _WIDER, total) / (weight + _WIDER)
    return mean


def square(side: int) -> Array:
    return np.ones((side, side), np.uint8)
