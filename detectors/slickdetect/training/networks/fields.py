"""Random numbers, fields and placements for simulated windows."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from slickdetect.common.arrays import Array
from slickdetect.regions.segmentation.windows import SIDE

ROWS, COLUMNS = np.indices((SIDE, SIDE), np.float32)
_TILE = 512
# Of the amplitude spectrum. The first is nearly white noise, and the last is smooth.
_SLOPES = 0.5, 1.0, 1.4, 1.8, 2.2, 3.0


def between(low: float, high: float, random: Generator) -> float:
    """Log-uniform."""
    return float(low * (high / low) ** random.random())


def chance(probability: float, random: Generator) -> bool:
    return random.random() < probability


def turbulence(size: float, slope: float, random: Generator, side: int = SIDE, stretch: float = 1) -> Array:
    """float32[side, side] of deviation near 1, with features up to `size` cells across and `stretch` long."""
    nearest = min(_SLOPES, key=lambda each: abs(each - slope))
    angle, step = random.uniform(0, 2 * np.pi), _TILE / 8 / size
    cosine, sine = step * np.cos(angle), step * np.sin(angle)
    left, top = random.uniform(0, _TILE, 2)
    matrix = np.array([[cosine / stretch, sine / stretch, left], [-sine, cosine, top]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(_fractal(nearest), matrix, (side, side), flags=flags, borderMode=cv2.BORDER_WRAP)


def across(random: Generator, upright: bool = False) -> Array:
    """Each cell's signed distance from a random line through the window's middle."""
    angle = random.integers(4) * np.pi / 2 if upright else random.uniform(0, 2 * np.pi)
    distance: Array = (COLUMNS - SIDE / 2) * float(np.cos(angle)) + (ROWS - SIDE / 2) * float(np.sin(angle))
    return distance


def placement(focus: tuple[float, float], zoom: float, inset: float, random: Generator) -> Array:
    """An affine matrix that turns, mirrors and zooms, and puts `focus` at least `inset` inside a window."""
    angle = random.uniform(0, 2 * np.pi) if chance(0.7, random) else random.integers(4) * np.pi / 2
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    linear = zoom * turn * (random.choice([-1, 1]), between(0.8, 1.25, random))
    return np.column_stack([linear, random.uniform(inset, SIDE - inset, 2) - linear @ focus])


def warped(image: Array, matrix: Array, beyond: float | None) -> Array:
    """The window that `matrix` cuts from an image. Outside it lies `beyond`, or the mirror image if None."""
    zoom = abs(np.linalg.det(matrix[:, :2])) ** 0.5
    while zoom < 0.55:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        matrix, zoom = matrix @ np.array([[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]]), 2 * zoom
    mode = cv2.BORDER_REFLECT if beyond is None else cv2.BORDER_CONSTANT
    return cv2.warpAffine(image, matrix, (SIDE, SIDE), borderMode=mode, borderValue=beyond or 0)


def blurred(image: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(image, (0, 0), sigma)


def ramp(values: Array) -> Array:
    """Rises from 0 to 1 as the values pass from -0.5 to 0.5."""
    return np.clip(values + np.float32(0.5), 0, 1)


@cache
def _fractal(slope: float) -> Array:
    frequency = np.hypot(np.fft.fftfreq(_TILE)[:, None], np.fft.rfftfreq(_TILE)) * _TILE
    white = np.fft.rfft2(np.random.default_rng(round(10 * slope)).standard_normal((_TILE, _TILE)))
    field = np.fft.irfft2(white * (frequency > 0) * np.hypot(frequency, 4) ** -slope)
    tile: Array = (field / field.std()).astype(np.float32)
    return tile
