"""Wind speed from the brightness of the sea, for calibrated C-band scenes.

CMOD5.N: Hersbach (2010), J. Atmos. Oceanic Technol. 27, 721-736.
VV/HH ratio: Mouche, Hauser, Daloze and Guerin (2005), IEEE Trans. Geosci. Remote Sens. 43, 753-769.
"""

from functools import cache

import numpy as np
from numpy.polynomial.polynomial import polyval
from numpy.typing import ArrayLike, NDArray

from slickdetect.common.arrays import Floats

CALM_M_S = 3.0  # below this the sea is as dark as oil
ROUGH_M_S = 12.0  # above this waves mix oil into the water
FRESH_M_S = 6.0  # a weather model that says this much is seldom wrong enough for a calm
INCIDENCE_RANGE_DEG = (18.0, 58.0)
FASTEST_M_S = 25.0  # the model flattens beyond, so brighter sea reads as this

# The true direction is unknown; this one lies midway between the brightest and the darkest.
_DIRECTION_DEG = 45.0
_SLOWEST_M_S = 0.2
_TABLE_STEP = 0.05  # dB along a row of the table, degrees down a column
_TABLE_RANGE_DB = (-45.0, 6.0)


def cmod5n(speed_m_s: ArrayLike, direction_deg: ArrayLike, incidence_deg: ArrayLike) -> Floats:
    """Linear VV sigma0 under a neutral 10 m wind. Direction 0 blows towards the radar."""
    speed = np.asarray(speed_m_s, dtype=float)
    direction = np.radians(direction_deg)
    x = (np.asarray(incidence_deg, dtype=float) - 40) / 25
    harmonics = 1 + _upwind_term(speed, x) * np.cos(direction)
    harmonics = harmonics + _crosswind_term(speed, x) * np.cos(2 * direction)
    return np.asarray(_mean_term(speed, x) * harmonics**1.6)


def vv_over_hh(direction_deg: ArrayLike, incidence_deg: ArrayLike) -> Floats:
    """How much brighter the sea is in VV than in HH (linear)."""
    incidence, direction = np.asarray(incidence_deg, dtype=float), np.radians(direction_deg)
    upwind = 0.00650704 * np.exp(0.128983 * incidence) + 0.992839
    across = 0.00782194 * np.exp(0.121405 * incidence) + 0.992839
    downwind = 0.00598416 * np.exp(0.140952 * incidence) + 0.992885
    return np.asarray(
        (upwind + downwind + 2 * across) / 4
        + (upwind - downwind) / 2 * np.cos(direction)
        + (upwind + downwind - 2 * across) / 4 * np.cos(2 * direction)
    )


def wind_speed(sigma0: ArrayLike, incidence_deg: ArrayLike, polarisation: str | None) -> NDArray[np.float32]:
    """Metres a second from linear sigma0.

    NaN where the model does not apply: no data, incidence out of range, or neither VV nor HH.
    """
    power = np.asarray(sigma0, dtype=np.float32)
    incidence = np.asarray(incidence_deg, dtype=np.float32)
    nearest, furthest = INCIDENCE_RANGE_DEG
    usable = (power > 0) & (power < np.inf) & (incidence >= nearest) & (incidence <= furthest)
    if polarisation not in ("VV", "HH"):
        return np.full(usable.shape, np.nan, dtype=np.float32)
    table = _speed_table(polarisation)
    with np.errstate(divide="ignore", invalid="ignore"):
        decibels = np.clip(10 * np.log10(power), *_TABLE_RANGE_DB)
        row = np.rint((incidence - nearest) / _TABLE_STEP)
        cell = (row * table.shape[1] + np.rint((decibels - _TABLE_RANGE_DB[0]) / _TABLE_STEP)).astype(np.intp)
    return np.where(usable, table.take(cell, mode="clip"), np.float32(np.nan))


def with_direction(
    speed_m_s: ArrayLike, direction_deg: ArrayLike, incidence_deg: ArrayLike, polarisation: str | None
) -> Floats:
    """What `wind_speed` would have given, had it known the direction. Direction 0 blows towards the radar."""

    def sigma0(speed: ArrayLike, direction: ArrayLike) -> Floats:
        ratio = vv_over_hh(direction, incidence_deg) if polarisation == "HH" else 1
        return np.asarray(cmod5n(speed, direction, incidence_deg) / ratio)

    speed = np.maximum(np.asarray(speed_m_s, float), _SLOWEST_M_S)
    seen = sigma0(speed, _DIRECTION_DEG)
    for _ in range(8):  # Brightness grows roughly as the speed to the power 1.5.
        speed = np.clip(speed * (seen / sigma0(speed, direction_deg)) ** (1 / 1.5), _SLOWEST_M_S, FASTEST_M_S)
    return np.asarray(speed)


@cache
def _speed_table(polarisation: str) -> NDArray[np.float32]:
    incidences, decibels = (
        np.arange(low, high + _TABLE_STEP / 2, _TABLE_STEP)
        for low, high in (INCIDENCE_RANGE_DEG, _TABLE_RANGE_DB)
    )
    speeds = np.geomspace(_SLOWEST_M_S, FASTEST_M_S, 64)
    sigma0 = cmod5n(speeds, _DIRECTION_DEG, incidences[:, None])
    if polarisation == "HH":
        sigma0 /= vv_over_hh(_DIRECTION_DEG, incidences[:, None])
    return np.array([np.interp(decibels, curve, speeds) for curve in 10 * np.log10(sigma0)], dtype=np.float32)


def _mean_term(speed: Floats, x: Floats) -> Floats:
    """The paper's B0: a logistic curve in speed, continued by a power law below its knee."""
    level = polyval(x, (-0.6878, -0.7957, 0.3380, -0.1728)) + 0.0040 * x * speed
    scaled, knee = (0.1103 + 0.0159 * x) * speed, 0.4971 - 0.7250 * x
    curve = 1 / (1 + np.exp(-np.maximum(scaled, knee)))
    below_knee = np.divide(scaled, knee, out=np.ones_like(scaled), where=scaled < knee)
    curve = curve * below_knee ** (knee * (1 - curve))
    return np.asarray(10**level * curve ** polyval(x, (6.7329, 2.7713, -2.2885)))


def _upwind_term(speed: Floats, x: Floats) -> Floats:
    """The paper's B1."""
    slope = 0.5 + x - np.tanh(4 * (x + 0.3222 + 0.0120 * speed))
    return np.asarray((0.0450 * (1 + x) - 0.0066 * speed * slope) / (1 + np.exp(0.34 * (speed - 22.7))))


def _crosswind_term(speed: Floats, x: Floats) -> Floats:
    """The paper's B2."""
    knee, power = 2.0813, 3.0
    y = 1 + speed / polyval(x, (8.3659, -3.3428, 1.3236))
    y = np.where(y < knee, knee - (knee - 1) / power * (1 - ((y - 1) / (knee - 1)) ** power), y)
    return np.asarray((polyval(x, (4.1590, 1.6930)) * y - polyval(x, (6.2437, 2.3893, 0.3249))) * np.exp(-y))
