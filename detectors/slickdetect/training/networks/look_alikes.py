"""Simulated look-alikes, as damping over a window: 1 is the darkest, and under 0 is brighter than the sea."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from slickdetect.common.arrays import Array
from slickdetect.regions.segmentation.windows import SIDE
from slickdetect.simulation import blot, darken
from slickdetect.training.networks.fields import (
    COLUMNS,
    ROWS,
    across,
    between,
    blurred,
    chance,
    ramp,
    turbulence,
)


def look_alike(random: Generator) -> Array:
    """Any kind but low wind."""
    kinds, weights = zip(*_KINDS.items(), strict=True)
    damping: Array = kinds[random.choice(len(kinds), p=np.divide(weights, sum(weights)))](random)
    return damping.astype(np.float32)


def natural_films(random: Generator) -> Array:
    """Currents comb natural film into many thin lines that run together, curl, fade and swell."""
    stream = turbulence(between(60, 300, random), 3, random)
    stream /= np.hypot(*np.gradient(stream)).mean()
    stream += random.choice([0, 1, 2]) * across(random)
    slope = np.maximum(blurred(np.hypot(*np.gradient(stream)), 2), 0.4)
    spacing = between(4, 28, random)
    damping = np.zeros((SIDE, SIDE), np.float32)
    for _ in range(random.integers(2, 4)):
        phase = stream + between(0.5, 4, random) * turbulence(between(15, 60, random), 2.2, random)
        distance = np.abs((phase + random.uniform(0, 99)) % (2 * spacing) - spacing) / slope
        strength = np.clip(0.55 + 0.35 * turbulence(between(20, 70, random), 1.8, random), 0, 1.2)
        damping = np.maximum(damping, strength / (1 + (distance / between(0.6, 2, random)) ** 2))
    damping *= np.clip(0.9 + 0.4 * turbulence(120, 2.2, random), 0.1, 1.2)
    if chance(0.5, random):
        # Where the current converges, one line outdoes the rest, and branches and frays as they do.
        distance = (
            np.abs(phase - phase[random.integers(20, SIDE - 20), random.integers(20, SIDE - 20)]) / slope
        )
        width = between(0.8, 2.5, random) * np.exp(0.35 * turbulence(25, 1.8, random))
        line = np.clip(0.85 + 0.3 * turbulence(40, 1.8, random), 0.2, 1.3) / (1 + (distance / width) ** 2)
        damping = np.maximum(damping * random.uniform(0.55, 0.95), line)
    return damping


def calm(random: Generator) -> Array:
    """Under a certain wind the sea's echo falls away. On the way there, films and gusts begin to show."""
    wind = turbulence(
        between(50, 300, random), random.choice([1.8, 2.2]), random, SIDE, between(1, 3, random)
    )
    wind = (wind - np.quantile(wind[::4, ::4], random.uniform(0.04, 0.6))) / wind.std()
    if chance(0.4, random):
        wind -= random.uniform(0.3, 1.2) * natural_films(random)
    echo = np.log(np.maximum(wind, 0) ** random.uniform(0.8, 1.8) + between(0.04, 0.5, random))
    return np.asarray((np.quantile(echo[::4, ::4], 0.8) - echo) / np.ptp(echo) * 1.3, np.float32)


def lulls(random: Generator) -> Array:
    """Patches of low wind, with edges that are a good part of their width."""
    damping = np.zeros((SIDE, SIDE), np.float32)
    for _ in range(random.choice([1, 1, 1, 2, 5, 12])):
        middle, radius = random.uniform(10, SIDE - 10, 2), between(2, random.choice([14, 45]), random)
        if chance(0.5, random):
            damping += random.uniform(0.5, 1) * np.exp(
                -(_distance(middle, radius, random) ** random.uniform(1.3, 2.6))
            )
        else:
            darken(
                damping,
                blot((middle[0], middle[1]), radius, random),
                -random.uniform(0.6, 1.2),
                radius * random.uniform(0.4, 0.7),
            )
    mottling: Array = random.choice([0, 0.1, 0.25]) * turbulence(between(8, 40, random), 1.4, random)
    return np.asarray(damping * (1 + mottling))


def rain_cells(random: Generator) -> Array:
    """Rain, like a reef, damps the sea in one place and roughens it right beside."""
    damping = np.zeros((SIDE, SIDE), np.float32)
    for _ in range(random.choice([1, 2, 4])):
        middle, radius = random.uniform(10, SIDE - 10, 2), between(3, 30, random)
        damping += ramp((1 - _distance(middle, radius, random)) * between(1, 5, random))
        gust = _distance(
            middle + radius * random.normal(0, 0.8, 2), radius * between(0.5, 1.6, random), random
        )
        damping -= random.uniform(0.5, 1.3) * ramp((1 - gust) * between(1, 5, random))
    return damping * (1 + 0.3 * turbulence(between(5, 20, random), 1.4, random))


def front(random: Generator) -> Array:
    """A step between two winds or waters, sometimes with a dark or a bright line along it."""
    distance = across(random) + random.uniform(-45, 45)
    distance += between(1, 20, random) * turbulence(between(60, 250, random), 2.2, random)
    line = random.choice([0, 0, -1, 0.5]) * np.exp(-((distance / between(1, 5, random)) ** 2))
    line *= np.clip(0.7 + 0.4 * turbulence(30, 1.8, random), 0, 1.3)
    return np.asarray(ramp(distance / between(1, 25, random)) + line)


def internal_waves(random: Generator) -> Array:
    """A packet of bright and dark bands."""
    wavelength = between(4, 35, random)
    distance = across(random) + random.uniform(-40, 40) + between(2, 15, random) * turbulence(200, 3, random)
    phase = 2 * np.pi * distance / wavelength
    packet = np.exp(-((distance / wavelength / random.uniform(1.2, 5)) ** 2))
    bands = np.sin(phase) + random.uniform(0, 0.5) * np.sin(2 * phase + random.uniform(0, 7))
    return np.asarray(0.8 * bands * packet * np.clip(0.8 + 0.3 * turbulence(70, 2.2, random), 0, 1.3))


def leads(random: Generator) -> Array:
    """Open water between ice floes: a net of dark cracks."""
    cracks = np.zeros((SIDE, SIDE), np.float32)
    for _ in range(3):
        field = turbulence(between(15, 70, random), 2.2, random, SIDE, between(1, 2.5, random))
        width = between(0.5, 2.5, random) * np.exp(0.6 * turbulence(30, 1.8, random))
        distance = np.abs(field) / blurred(np.hypot(*np.gradient(field)), 2)
        cracks = np.maximum(cracks, random.uniform(0.5, 1) * ramp(width / 2 - distance))
    return cracks


def wind_shadow(inland: Array, random: Generator) -> Array:
    """The lee of a coast. `inland` is 1 on land."""
    length, heading = between(4, 45, random), random.uniform(0, 2 * np.pi)
    shadow = inland * np.clip(0.7 + 0.6 * turbulence(between(10, 50, random), 2.2, random), 0, 1.5)
    for share in (0.5, 0.25, 0.125, 0.06):
        shift = np.array([[1, 0, length * share * np.cos(heading)], [0, 1, length * share * np.sin(heading)]])
        moved = cv2.warpAffine(shadow, shift, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)
        shadow = np.maximum(shadow, moved * np.float32(1 - share * 0.7))
    gusts = 1 + 0.25 * turbulence(between(6, 25, random), 1.4, random)
    return np.asarray(np.minimum(blurred(shadow, between(0.7, 4, random)) * gusts, 1), np.float32)


def _distance(middle: Array, radius: float, random: Generator) -> Array:
    """From a place, in radii, along a stretched and uneven measure."""
    angle, stretch = random.uniform(0, np.pi), between(1, 1.8, random)
    x, y = COLUMNS - float(middle[0]), ROWS - float(middle[1])
    cosine, sine = float(np.cos(angle)), float(np.sin(angle))
    distance = np.hypot((x * cosine + y * sine) / stretch, (y * cosine - x * sine) * stretch) / radius
    return np.asarray(distance * np.exp(random.uniform(0, 0.35) * turbulence(2 * radius, 1.8, random)))


_KINDS: dict[Callable[[Generator], Array], float] = {
    natural_films: 8,
    rain_cells: 2,
    front: 1.5,
    internal_waves: 1.5,
    leads: 0.7,
}
