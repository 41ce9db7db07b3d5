"""What a radar, its processor and a picture's maker do to a window of backscatter in decibels."""

import cv2
import numpy as np
from numpy.random import Generator

from slickdetect.common.arrays import Array
from slickdetect.regions.grid import BRIGHTNESS_SCALE, NO_DATA
from slickdetect.regions.preparation.clipping import restore_clipped
from slickdetect.regions.segmentation.windows import SIDE
from slickdetect.training.networks.fields import across, between, blurred, chance, ramp, turbulence

_DB = 10 / np.log(10)


def speckle(random: Generator) -> Array:
    """Deviation 1. It may be skewed, as with few looks, and coarser than a cell, as in an enlargement."""
    noise = random.standard_normal((SIDE, SIDE), np.float32)
    if chance(0.4, random):
        smooth = cv2.GaussianBlur(noise, (0, 0), between(0.4, 1.3, random), sigmaY=between(0.4, 1.3, random))
        noise = np.asarray(smooth, np.float32)
        noise /= noise.std()
    return noise - random.uniform(0, 0.12) * (noise**2 - 1)


def coast(random: Generator) -> Array:
    """1 on land, which is a mainland along one side or some islands."""
    height = turbulence(between(30, 200, random), random.choice([1.8, 2.2]), random)
    if chance(0.7, random):
        return np.asarray(
            between(2, 20, random) * height + across(random) > random.uniform(5, 55), np.float32
        )
    return np.asarray(height > np.quantile(height[::4, ::4], random.uniform(0.85, 0.99)), np.float32)


def unmasked_land(random: Generator) -> Array:
    """Hills, fields and towns, in decibels above the sea."""
    relief = turbulence(
        between(5, 30, random), random.choice([1, 1.4, 1.8]), random, SIDE, between(1, 3, random)
    )
    if chance(0.5, random):
        relief = 1.3 - 1.6 * np.abs(relief)
    towns = random.choice([0, 12]) * ramp(2 * turbulence(30, 1.4, random) - 2)
    return np.asarray(random.uniform(-2, 7) + between(1, 4, random) * relief + towns)


def add_ships(decibels: Array, random: Generator, at: tuple[int, int] | None = None) -> None:
    places = [at] if at else random.integers(0, SIDE, (random.choice([1, 2, 5, 20]), 2)).tolist()
    for place in places:
        cv2.circle(decibels, place, int(chance(0.3, random)), between(4, 20, random), cv2.FILLED)


def add_processing_marks(decibels: Array, random: Generator) -> None:
    """Steps between sub-swaths, and the stripes of bursts."""
    distance = across(random, upright=chance(0.6, random))
    if chance(0.5, random):
        decibels += random.uniform(-2.5, 2.5) * ramp(distance - random.uniform(-50, 50))
    else:
        decibels += between(0.1, 0.8, random) * np.abs(np.sin(distance / between(1, 15, random)))


def cut_by_edges(decibels: Array, missing: Array, random: Generator) -> None:
    """Ends the scene on one or more sides, sometimes with the dark line that border noise leaves."""
    upright = chance(0.7, random)
    for _ in range(random.choice([1, 2, 4, 6]) if upright else 1):
        beyond = across(random, upright) - random.uniform(15, 62)
        if chance(0.2, random):
            decibels -= between(2, 14, random) * ramp(beyond + between(0.7, 8, random))
        missing |= beyond > 0


def with_noise_floor(decibels: Array, floor_db: float) -> Array:
    """Thermal noise gives a deep slick a flat floor."""
    return np.asarray(_DB * np.log(np.exp(decibels / _DB) + np.exp(floor_db / _DB)), np.float32)


def displayed(decibels: Array, missing: Array, random: Generator) -> Array:
    """As decibels, amplitude or power, perhaps stretched to 8 bits and restored; NaN where `missing`."""
    exponent = random.choice([0, 0, 0, 0.5, 0.5, 1, -0.3]) * random.uniform(0.7, 1.2)
    values = np.clip(decibels, -40, 25)
    if exponent:
        values = np.exp(values * np.float32(exponent / _DB)) / np.float32(exponent)
    sample = np.sort(values[::2, ::2][~missing[::2, ::2]])
    if len(sample) and chance(0.5, random):
        low = sample[int(len(sample) * between(0.003, 0.08, random))] if chance(0.7, random) else sample[0]
        high = sample[-1 - int(len(sample) * between(0.002, 0.15, random))]
        values = np.clip(values, low, high)
        if chance(0.1, random):
            _add_lettering(values, float(high), random)
        greys = ((values - low) * (255 * BRIGHTNESS_SCALE / max(high - low, 1e-6))).astype(np.int16)
        greys[missing] = NO_DATA
        restore_clipped(greys)
        values = np.where(missing, np.median(greys[::4, ::4].clip(0)), greys).astype(np.float32)
        if chance(0.4, random):
            # The stretch came before the averaging into cells.
            values = blurred(values, random.uniform(0.4, 0.8))
    values = values.astype(np.float32)
    values[missing] = np.nan
    return values


def _add_lettering(values: Array, white: float, random: Generator) -> None:
    """Pictures are often captioned and framed."""
    ink = np.zeros(values.shape, np.uint8)
    words = "".join(map(chr, random.integers(48, 123, random.integers(1, 12))))
    cv2.putText(ink, words, random.integers(0, SIDE, 2).tolist(), 0, between(0.25, 0.7, random), 255)
    if chance(0.4, random):
        corner, opposite = random.integers(-20, SIDE + 20, (2, 2)).tolist()
        cv2.rectangle(ink, corner, opposite, 255)
    values += (white - values) * ink / 255
