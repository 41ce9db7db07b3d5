"""Fits the oil that a moving ship would have left to a slick's centre line.

Weather never gives the drift exactly, so one steady extra drift is fitted too. It moves old oil far and fresh
oil hardly at all. It can therefore turn a track onto the slick, but not shift a neighbour's track sideways.
"""

from dataclasses import dataclass

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.context.sources.slick import Slick

# How far a centre line strays from the drifted track: for the pixels, for eddies, and for its own width.
_STRAY_KM, _STRAY_KM_AN_HOUR, _STRAY_WIDTHS = 0.015, 0.008, 0.02
# Neighbouring stations stray together, so a slick counts as this many measurements.
_MEASUREMENTS = 8
# Eddies and currents are often much stronger than usual. These are the degrees of freedom of Student's t.
_STRAY_TAILS, _DRIFT_TAILS = 2, 4
_MOST_DEVIATIONS = 8
_FADING_HOURS = 4.0
_STARTS, _STEPS = 5, 5


@dataclass(frozen=True)
class Wake:
    """Where the oil of each moment of a track would lie now, oldest first."""

    points: Array
    hours: Array  # its age
    doubts_km: Array  # of the ship's position, where its AIS was silent
    drift_error_km_h: float  # the standard deviation, east and north, of the drift that is not known


@dataclass(frozen=True)
class Fit:
    log_likelihood: float  # 0 for fresh oil that lies exactly on the track
    miss_km: float  # the root mean square over the stations
    extra_drift_km_h: complex
    hours: Array  # the age of the oil at each station


def deviations(wake: Wake, places: Array) -> Array:
    """[place, moment]: how unusual a drift would bring that moment's oil to the place."""
    spread = wake.drift_error_km_h * wake.hours + wake.doubts_km + 0.3
    return np.asarray(abs(places[:, None] - wake.points) / spread)


def fit_wake(wake: Wake, slick: Slick) -> Fit | None:
    """None if no believable drift brings the wake to the slick."""
    middle = slick.stations[len(slick.stations) // 2]
    unusual = deviations(wake, np.array([middle]))[0]
    near = np.flatnonzero(unusual < _MOST_DEVIATIONS)
    if len(near) == 0 or len(wake.points) < 2:
        return None
    # Each try pins another moment to the slick's middle, since a ship may pass more than once.
    starts = np.array(
        [part[unusual[part].argmin()] for part in np.array_split(near, min(_STARTS, len(near)))]
    )
    hours = wake.hours[starts]
    drifts = (middle - wake.points[starts]) * hours / (hours**2 + 0.01)
    for step in range(_STEPS + 1):
        misses, ages, strays, starts = _match(wake, slick, drifts, starts)
        if step < _STEPS:
            drifts = _improved(drifts, misses, ages, strays, wake.drift_error_km_h)
    age, stray = ages.mean(axis=1), strays.mean(axis=1)
    unusual_drift = abs(drifts / wake.drift_error_km_h) ** 2
    log_likelihoods = (
        -_MEASUREMENTS / 2 * np.log1p((abs(misses / strays) ** 2).mean(axis=1) / _STRAY_TAILS)
        - (_DRIFT_TAILS + 2) / 2 * np.log1p(unusual_drift / _DRIFT_TAILS)
        # The more room there was to fit, the less a fit means.
        - np.log1p(wake.drift_error_km_h * age / 0.3)
        - np.log(stray / _STRAY_KM)
        - age / _FADING_HOURS
    )
    best = int(log_likelihoods.argmax())
    miss_km = float(np.sqrt((abs(misses[best]) ** 2).mean()))
    return Fit(float(log_likelihoods[best]), miss_km, complex(drifts[best]), ages[best])


def _match(wake: Wake, slick: Slick, drifts: Array, middles: Array) -> tuple[Array, Array, Array, Array]:
    """For each try and station: the step to it from the wake, the age there, and the stray to expect.

    Also each try's moment at the slick's middle. Only the stretch of wake around that is looked at.
    """
    points = wake.points + drifts[:, None] * wake.hours
    legs = np.diff(points)
    lengths = abs(legs)
    sailed = np.cumsum(lengths, axis=1)
    tries = np.arange(len(drifts))
    from_middle = abs(sailed - sailed[tries, np.minimum(middles, legs.shape[1] - 1), None]) - lengths
    offsets = slick.stations[:, None] - points[:, None, :-1]
    shares = ((offsets * legs[:, None].conj()).real / (lengths[:, None] ** 2 + 1e-12)).clip(0, 1)
    misses = offsets - shares * legs[:, None]
    is_far = from_middle > 0.7 * slick.length_km + 1
    leg = (abs(misses) + 1e6 * is_far[:, None]).argmin(axis=2)
    chosen = tries[:, None], np.arange(len(slick.stations)), leg
    ages = wake.hours[leg] + shares[chosen] * np.diff(wake.hours)[leg]
    # Where a ship has doubled back its trails merge or fork, and the centre line runs between them.
    merged_km = np.maximum(slick.spreads_km - 1.4 * np.quantile(slick.spreads_km, 0.3), 0)
    strays = _STRAY_KM + _STRAY_KM_AN_HOUR * ages + _STRAY_WIDTHS * slick.widths_km
    strays += merged_km + wake.doubts_km[leg]
    return misses[chosen], ages, strays, leg[:, leg.shape[1] // 2]


def _improved(drifts: Array, misses: Array, ages: Array, strays: Array, error_km_h: float) -> Array:
    """One Gauss-Newton step. A miss pulls only along itself, because a station may slide along the wake."""
    spread = _STRAY_TAILS + (abs(misses / strays) ** 2).mean(axis=1, keepdims=True)
    weight = np.sqrt(_MEASUREMENTS / misses.shape[1] / spread) / strays
    restraint = (_DRIFT_TAILS + 2) / (_DRIFT_TAILS * error_km_h**2 + abs(drifts) ** 2)
    slopes = misses / (abs(misses) + 1e-12) * ages * weight
    jacobian = np.stack([slopes.real, slopes.imag], axis=1)
    pull = (slopes * abs(misses) * weight).sum(axis=1) - drifts * restraint
    normal = jacobian @ jacobian.mT + np.eye(2) * restraint[:, None, None]
    step = np.linalg.solve(normal, np.column_stack([pull.real, pull.imag])[..., None])[..., 0]
    return np.asarray(drifts + step @ (1, 1j))
