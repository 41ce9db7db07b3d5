"""Leads from AIS: ships under way by the fit of their drifted tracks, and ships at rest as fixed points."""

import math
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import shapely

from slickdetect.common.arrays import Array
from slickdetect.context.advection import Weather, advect
from slickdetect.context.ais.tracks import Track
from slickdetect.context.sources.fixed_points import weigh_point
from slickdetect.context.sources.lead import (
    Lead,
    distance_text,
    duration_text,
    widening_evidence,
    widening_reasons,
)
from slickdetect.context.sources.slick import Slick, as_pairs
from slickdetect.context.sources.track_fit import Fit, Wake, deviations, fit_wake

OLDEST_OIL_S = 8 * 3600
# The odds on a lone ship whose fresh track lies exactly on a slick of 10 km, as a logarithm.
_PERFECT_EVIDENCE = 7.7
# A slick that ends just where a ship is now is seldom chance.
_ATTACHED_EVIDENCE, _ATTACHED_S = 2.0, 150
# Of the drift that is not known, in m/s east and north.
_ERROR_WITHOUT_WEATHER, _ERROR_WITH_WIND, _ERROR_WITH_CURRENT = 0.16, 0.055, 0.05
_KM_H_A_M_S, _KM_H_A_KNOT = 3.6, 1.852
_STEP_S = 60
_FASTEST_DRIFT_KM_H = 3.0
_MOST_FITTED = 20
_AT_REST_KM, _AT_REST_S = 0.6, 3600
# Anchorages are crowded, so a ship at a slick's end means less than a platform does.
_AT_REST_EVIDENCE = -1.5
# Where its AIS is silent a ship may be off the straight line by this share of the way to a position.
_WANDER = 0.04
_TOLD_SILENCE_S, _LONGEST_SILENCE_S = 900, 3600


def vessel_leads(
    tracks: list[Track],
    names: dict[int, str],
    slick: Slick,
    time: float,
    weather: Weather,
    drift: complex | None,
) -> list[Lead]:
    """The best lead of each ship. `drift` is the oil's velocity at the slick, if known."""
    found, passing = [], []
    for track in tracks:
        if lead := _resting_lead(track, slick, time, drift):
            found.append((track, lead))
        if len(moments := _moments_within_reach(track, slick, time)) > 1:
            passing.append((track, moments))
    wakes = _wakes(passing, slick, time, weather)
    ends = slick.stations[[0, len(slick.stations) // 2, -1]]
    unusual = np.array([deviations(wake, ends).min(axis=1).max() for wake in wakes])
    # In a busy lane some ship always fits, and more ships sail it unheard.
    crowd = math.log(max(1, (unusual < 5).sum()))
    for index in np.argsort(unusual)[:_MOST_FITTED]:
        if fit := fit_wake(wakes[index], slick):
            track = passing[index][0]
            found.append((track, _moving_lead(track, wakes[index], fit, slick, time, crowd)))
    found.sort(key=lambda pair: pair[1].evidence)
    best = {track.mmsi: _identified(lead, track, names) for track, lead in found}
    return list(best.values())


def _resting_lead(track: Track, slick: Slick, time: float, drift: complex | None) -> Lead | None:
    recent = track.points[track.times >= time - _AT_REST_S]
    if len(recent) < 2 or track.times[0] > time - _AT_REST_S / 2:
        return None
    if abs(recent - recent[-1]).max() > _AT_REST_KM or not (weighed := weigh_point(slick, recent[-1], drift)):
        return None
    reasons = ["It was lying still.", *weighed[1]]
    return Lead(kind="vessel", evidence=weighed[0] + _AT_REST_EVIDENCE, reasons=reasons, point=recent[-1])


def _moments_within_reach(track: Track, slick: Slick, time: float) -> Array:
    """The span of a track whose oil could have reached the slick, unless the ship hardly moved in it."""
    first, last = max(track.times[0], time - OLDEST_OIL_S), min(track.times[-1], time)
    if last <= first or np.ptp(track.points.real) + np.ptp(track.points.imag) < _AT_REST_KM:
        return np.empty(0)
    moments = np.linspace(first, last, int((last - first) / _STEP_S) + 2)
    distances = abs(track.at(moments)[:, None] - slick.stations).min(axis=1)
    reach = 2 + slick.length_km / len(slick.stations) + _FASTEST_DRIFT_KM_H * (time - moments) / 3600
    near = np.flatnonzero(distances < reach)
    return moments[near[0] : near[-1] + 1] if len(near) else np.empty(0)


def _wakes(passing: list[tuple[Track, Array]], slick: Slick, time: float, weather: Weather) -> list[Wake]:
    """A track that the weather does not wholly cover is left where it is, with a larger error."""
    if not passing:
        return []
    plane, moments = slick.plane, np.concatenate([each for _, each in passing])
    sailed = [track.at(each) for track, each in passing]
    drifted, error = np.full(len(moments), np.nan + 0j), _ERROR_WITH_WIND
    if weather.wind is not None:
        drifted = plane.place(*advect(*plane.lonlat(np.concatenate(sailed)), moments, time, weather))
        if np.isfinite(weather.current_at(plane.lon, plane.lat, time)):
            error = _ERROR_WITH_CURRENT
    wakes = []
    for (track, own), still, moved in zip(
        passing, sailed, np.split(drifted, np.cumsum([len(each) for each in sailed])[:-1]), strict=True
    ):
        after = np.searchsorted(track.times, own).clip(1, len(track.times) - 1)
        doubts = _WANDER * np.minimum(abs(still - track.points[after]), abs(still - track.points[after - 1]))
        points, own_error = (moved, error) if np.isfinite(moved).all() else (still, _ERROR_WITHOUT_WEATHER)
        wakes.append(Wake(points, (time - own) / 3600, doubts, own_error * _KM_H_A_M_S))
    return wakes


def _moving_lead(track: Track, wake: Wake, fit: Fit, slick: Slick, time: float, crowd: float) -> Lead:
    widening = slick.widening * np.sign(fit.hours[-1] - fit.hours[0]) if slick.is_trail else 0.0
    length = math.log(np.clip(slick.length_km / 10, 0.1, 2))
    evidence = _PERFECT_EVIDENCE + fit.log_likelihood + length + widening_evidence(widening) - crowd
    began, ended = time - 3600 * fit.hours.max(), time - 3600 * fit.hours.min()
    # The stations lie half a step inside the slick's ends.
    margin = (ended - began) / max(2 * len(slick.stations) - 2, 1)
    began, ended = max(began - margin, track.times[0]), min(ended + margin, track.times[-1], time)
    is_attached = time - ended < _ATTACHED_S
    evidence += _ATTACHED_EVIDENCE * is_attached
    moments = np.linspace(began, ended, 50)
    knots = abs(np.diff(track.at(moments))).sum() / max(ended - began, 1) * 3600 / _KM_H_A_KNOT
    silence = float(track.silences(moments).max())
    extra = f"{abs(fit.extra_drift_km_h) / _KM_H_A_M_S:.2f} m/s"
    reasons = [
        f"Its track, moved with the weather and a further drift of {extra},"
        if wake.drift_error_km_h < _ERROR_WITHOUT_WEATHER * _KM_H_A_M_S
        else f"No weather covers its track. Moved by a supposed drift of {extra}, the track",
        f"It passed from {_clock(began)} to {_clock(ended)} UTC at {knots:.0f} knots, "
        + (
            "and was still at the slick's end."
            if is_attached
            else f"{duration_text(time - ended)} before the scene."
        ),
        *widening_reasons(widening),
        *([f"Its AIS was silent for {duration_text(silence)} there."] if silence > _TOLD_SILENCE_S else []),
    ]
    reasons[0] += f" lies about {distance_text(fit.miss_km)} from the slick's centre line."
    doubt = None
    if not slick.is_trail:
        doubt = "The slick is too short or too round to match with one track."
    elif silence > _LONGEST_SILENCE_S:
        doubt = "Its way across that silence is a guess."
    elif knots < 2:
        doubt = "It moved too slowly for its track to shape a slick."
    line = _drawn(track, began - 1800, min(time, track.times[-1]))
    return Lead(kind="vessel", evidence=evidence, reasons=reasons, point=line[-1], line=line, doubt=doubt)


def _drawn(track: Track, first: float, last: float) -> Array:
    inside = track.times[(track.times > first) & (track.times < last)]
    line = shapely.simplify(shapely.linestrings(as_pairs(track.at(np.r_[first, inside, last]))), 0.03)
    return np.asarray(shapely.get_coordinates(line) @ (1, 1j))


def _identified(lead: Lead, track: Track, names: dict[int, str]) -> Lead:
    if not track.is_identified:
        reason = f"Its AIS gives the MMSI {track.mmsi}, which belongs to no ship."
        return replace(lead, kind="unidentified", reasons=[*lead.reasons, reason])
    if track.is_shared:
        reason = "Another ship nearby sends the same MMSI, so the number does not say which ship this is."
        return replace(lead, id=str(track.mmsi), doubt=reason)
    return replace(lead, id=str(track.mmsi), name=names.get(track.mmsi))


def _clock(time: float) -> str:
    return f"{datetime.fromtimestamp(time, UTC):%H:%M}"
