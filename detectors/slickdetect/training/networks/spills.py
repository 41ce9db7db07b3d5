"""Simulated oil, as damping maps: float32[CANVAS, CANVAS], 0 on clean sea and near 1 in a slick's core."""

import cv2
import numpy as np
from numpy.random import Generator

from slickdetect.common.arrays import Array
from slickdetect.simulation import blot
from slickdetect.training.networks.fields import between, blurred, chance, ramp, turbulence

CANVAS = 256
_STEPS = 24
_PARTICLES = 120, 150


def drifted_spill(random: Generator) -> Array:
    """Oil from a wreck, a moving ship or one release, carried by eddies and by the wind.

    Thin oil drifts more slowly than thick oil, so one edge comes out sharp and the other feathered.
    """
    age = random.random(_PARTICLES, np.float32)
    place = _release(age, random)
    if chance(0.3, random):
        age = 1 - age * np.float32(random.uniform(0, 0.3))
    current = _eddies(between(50, 200, random), random.uniform(0.3, 2.2), random)
    heading = random.uniform(0, 2 * np.pi)
    wind = np.array([np.cos(heading), np.sin(heading)], np.float32) * np.float32(between(0.2, 3, random))
    windrows = cv2.resize(turbulence(between(3, 14, random), 2.2, random, CANVAS), (CANVAS, CANVAS))
    lag = random.exponential(between(0.05, 0.8, random), _PARTICLES).astype(np.float32)
    lag *= np.exp(random.uniform(0, 1) * _sampled(windrows, place))
    windage = (1 - np.minimum(lag, 2.5))[..., None] * wind - random.uniform(0, 1) * wind
    diffusion = between(0.05, 0.5, random) * _STEPS**0.5
    for step in range(_STEPS):
        afloat = np.clip(age * _STEPS - (_STEPS - 1 - step), 0, 1)[..., None]
        place += afloat * (_sampled(current, place) + windage)
    place += diffusion * np.sqrt(age)[..., None] * random.standard_normal(place.shape, np.float32)
    place -= place.mean(axis=(0, 1))
    place *= between(45, 110, random) / np.quantile(np.abs(place[::4]), 0.99)
    thickness = blurred(_density(place + CANVAS / 2), random.uniform(1.2, 2.2))
    thickness /= np.quantile(thickness[thickness > 0.03], random.uniform(0.2, 0.6))
    if chance(0.6, random):
        thickness = _weathered(blurred(thickness, between(1, 8, random)), random)
    # Damping saturates: a film that is just thick enough is as dark as a thick one.
    power = np.minimum(thickness, 100) ** random.uniform(2, 6)
    return _inside_canvas(power / (1 + power))


def discharge(random: Generator) -> Array:
    """A ship's trail: long, narrow, straight or wavering, and often fading or broken."""
    along = np.linspace(-0.5, 0.5, 120)
    waves = random.uniform([1, 4, 12], [4, 12, 50])[:, None] * along + random.uniform(0, 7, (3, 1))
    bends = random.choice([0, 0.15, 0.5, 1]) * random.uniform(0, [1.2, 0.7, 0.6])
    spine = np.cumsum(np.exp(1j * (bends @ np.sin(waves)))) * between(70, 250, random) / len(along)
    width = between(1.3, 12, random) * np.exp(random.choice([0, 1, 1]) * random.uniform(0, 1.4) * along)
    width *= np.exp(random.choice([0, 0.1, 0.3]) * np.sin(waves[2] + 3 * np.sin(waves[1])))
    aside = 0.5j * width * np.exp(1j * np.angle(np.gradient(spine)))
    points = np.concatenate([spine + aside, (spine - aside)[::-1]]) - spine.mean()
    damping = _filled(np.column_stack([points.real, points.imag]) + CANVAS / 2)
    if chance(0.4, random):
        damping = _roughened(damping, between(0.3, 2.5, random), random)
    if chance(0.6, random):
        patchiness = turbulence(between(15, 90, random), 1.8, random, CANVAS)
        damping *= np.clip(0.85 + random.uniform(0.1, 0.4) * patchiness, 0, 1.15)
    return _inside_canvas(damping)


def patch(random: Generator) -> Array:
    """Oil that has spread from one place, with a smooth or a ragged edge."""
    outline = blot((0, 0), between(14, 55, random), random, random.uniform(0, 0.55))
    stretch = between(1, 1.9, random)
    damping = _filled(outline * (stretch, 1 / stretch) + CANVAS / 2)
    if chance(0.65, random):
        damping = _roughened(damping, between(1, 9, random), random)
    if chance(0.35, random):
        # Downwind the oil is thick, and upwind it thins out.
        thinning = blurred(np.roll(damping, random.integers(8, 30), random.integers(2)), 10)
        damping *= 1 - random.uniform(0.2, 0.6) * (1 - thinning)
    return _inside_canvas(damping)


def _eddies(size: float, speed: float, random: Generator) -> Array:
    """float32[CANVAS, CANVAS, 2]: a current without divergence, in cells a step."""
    stream = blurred(turbulence(size, random.choice([2.2, 3, 3]), random, CANVAS), size / 40)
    down, right = np.gradient(stream)
    current = np.dstack([down, -right])
    return np.asarray(current * (speed / current.std()), np.float32)


def _density(place: Array) -> Array:
    """How many of the particles at `place` [..., (x, y)] lie in each cell of the canvas."""
    x, y = np.clip(place, 0, CANVAS - 1).astype(int).reshape(-1, 2).T
    counts = np.bincount(y * CANVAS + x, minlength=CANVAS**2).reshape(CANVAS, CANVAS).astype(np.float32)
    counts[[0, -1]] = counts[:, [0, -1]] = 0
    return counts


def _weathered(thickness: Array, random: Generator) -> Array:
    """Wind tears an old spill into patches and windrows, and eddies draw those out into filaments."""
    patches = turbulence(between(12, 60, random), 1.8, random, CANVAS, between(1, 5, random))
    if chance(0.5, random):
        patches = 1.1 - 1.6 * np.abs(patches)
    torn = thickness ** random.uniform(0.6, 1) * np.exp(random.uniform(0.4, 1.3) * patches)
    origin = np.dstack(list(np.indices(thickness.shape, np.float32)[::-1]))
    current = _eddies(between(90, 500, random), between(1, 8, random), random)
    for _ in range(6):
        origin += _sampled(current, origin)
    return _sampled(torn, origin)


def _release(age: Array, random: Generator) -> Array:
    """Where each particle entered the sea."""
    course = random.choice([0, 0, 1]) * random.uniform(40, 170) * (age - 0.5)
    place = np.dstack([course, random.uniform(-0.006, 0.006) * course**2]) + CANVAS / 2
    scatter = random.standard_normal(place.shape)
    scatter /= np.maximum(np.linalg.norm(scatter, axis=2, keepdims=True) / 1.2, 1)
    return np.asarray(place + between(0.7, 28, random) * scatter, np.float32)


def _sampled(field: Array, place: Array) -> Array:
    return cv2.remap(field, place, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def _filled(outline: Array) -> Array:
    fine = np.zeros((4 * CANVAS, 4 * CANVAS), np.uint8)
    cv2.fillPoly(fine, [np.rint(4 * outline).astype(np.int32)], 255)
    return cv2.resize(fine, (CANVAS, CANVAS), interpolation=cv2.INTER_AREA) / np.float32(255)


def _roughened(damping: Array, amount: float, random: Generator) -> Array:
    """Combs the edge along the wind, by about `amount` cells."""
    rows, columns = np.indices(damping.shape, np.float32)
    combed = amount * turbulence(
        between(2, 6, random) * (2 + amount), 1.8, random, CANVAS, between(1, 5, random)
    )
    swirled = amount * turbulence(40, 2.2, random, CANVAS)
    return _sampled(damping, np.dstack([columns + combed, rows + swirled + random.uniform(-1, 1) * combed]))


def _inside_canvas(damping: Array) -> Array:
    inset = ramp(np.minimum(np.arange(CANVAS), np.arange(CANVAS)[::-1]) / np.float32(8) - 0.5)
    return np.asarray(damping * inset * inset[:, None], np.float32)
