"""Leads at one place: sites, and bright targets that neither AIS nor a site explains."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from slickdetect.common.arrays import Array
from slickdetect.context.ais.tracks import Track
from slickdetect.context.sites import Site
from slickdetect.context.sources.lead import Lead, distance_text, widening_evidence, widening_reasons
from slickdetect.context.sources.slick import Plane, Slick, as_pairs

# A report lists bright targets this far from a region, and any of them may be a site.
TARGET_RANGE_KM = 10.0
_FARTHEST_KM = 5.0
# The odds, as logarithms, on a thing that touches a trail's end, and on one that touches another slick.
_AT_THE_END, _AT_A_PATCH = 3.5, 2.5
# A line meets more slicks by chance than a point does.
_LINE_EVIDENCE = -1.0
_TOUCHING_KM = 0.5
# The radar shifts a moving ship along the satellite's path by up to several hundred metres.
_SAME_THING_KM, _SHIFTED_SHIP_KM = 0.4, 1.0
# A ship that has not been heard for a while may have sailed on.
_LOST_AFTER_S, _UNHEARD_KM_S = 3600, 0.008
_AHEAD_EVIDENCE, _AHEAD_SPREAD = 3.0, 0.08
_LEAST_DRIFT_M_S = 0.05


def weigh_point(slick: Slick, point: complex, drift: complex | None) -> tuple[float, list[str]] | None:
    """The evidence that oil came from a thing that stays at `point`, with reasons. None if it is far."""
    distance, is_last = min((float(abs(slick.end(each) - point).min()), each) for each in (False, True))
    if distance > _FARTHEST_KM:
        return None
    evidence = (_AT_THE_END if slick.is_trail else _AT_A_PATCH) - 2 * math.log1p(
        (distance / _TOUCHING_KM) ** 2
    )
    what = "one end of the slick" if slick.is_trail else "the slick"
    reasons = [
        f"It lies at {what}." if distance < 0.15 else f"It lies {distance_text(distance)} from {what}."
    ]
    if slick.is_trail:
        widening = -slick.widening if is_last else slick.widening
        evidence += widening_evidence(widening)
        reasons += widening_reasons(widening)
    # The fresher half of a trail has drifted with the weather that blows now.
    near_half = (slick.along >= 0.5) == is_last if slick.is_trail else slice(None)
    away = slick.cells[near_half].mean() - point
    if drift is not None and abs(drift) > _LEAST_DRIFT_M_S and abs(away) > _TOUCHING_KM:
        agreement = math.cos(np.angle(away / drift))
        evidence += 2 * agreement - 1.2
        if agreement > 0.7:
            reasons.append("The slick runs from it the way that oil drifts in this weather.")
        elif agreement < 0.3:
            reasons.append("Against it: oil from there would drift another way in this weather.")
    return evidence, reasons


def site_leads(sites: Sequence[Site], slick: Slick, drift: complex | None) -> list[Lead]:
    """A pipeline is weighed where it comes nearest to each end of the slick."""
    leads = []
    ends = shapely.points(as_pairs(np.array([slick.end(each).mean() for each in (False, True)])))
    for site in sites:
        shape = slick.plane.flatten(site.geometry)
        points = shapely.get_coordinates(shapely.shortest_line(shape, ends))[::2] @ (1, 1j)
        weighed = [(found, point) for point in points if (found := weigh_point(slick, point, drift))]
        if not weighed:
            continue
        (evidence, reasons), point = max(weighed, key=lambda each: each[0][0])
        line = np.empty(0, complex)
        if shapely.get_dimensions(shape) == 1:
            evidence, line = evidence + _LINE_EVIDENCE, _stretch(shape, point, slick.length_km + 10)
        reasons = [f"Your sites list it as: {site.kind}.", *reasons] if site.kind else reasons
        leads.append(
            Lead(
                kind="site",
                id=site.id,
                name=site.name,
                evidence=evidence,
                reasons=reasons,
                point=point,
                line=line,
            )
        )
    return leads


def _stretch(line: shapely.Geometry, point: complex, reach_km: float) -> Array:
    """The piece of a line that is worth drawing."""
    here = shapely.Point(point.real, point.imag)
    pieces = shapely.get_parts(shapely.intersection(line, here.buffer(reach_km)))
    nearest = shapely.simplify(pieces[shapely.distance(pieces, here).argmin()], 0.03)
    return np.asarray(shapely.get_coordinates(nearest) @ (1, 1j))


def unexplained(
    targets: Array, tracks: list[Track], sites: Sequence[Site], plane: Plane, time: float | None
) -> Array:
    """The targets that are no known ship or site. A ship explains one, and any others right beside it."""
    is_known = np.zeros(len(targets), bool)
    for site in sites:
        if shapely.get_dimensions(site.geometry) != 1:
            is_known |= shapely.dwithin(
                plane.flatten(site.geometry), shapely.points(as_pairs(targets)), _SAME_THING_KM
            )
    pairs = []
    for ship, track in enumerate(tracks if len(targets) else ()):
        if time is not None and (unheard_s := abs(track.times - time).min()) < _LOST_AFTER_S:
            distances = abs(targets - track.at(np.array(time)))
            near = np.flatnonzero(distances <= _SHIFTED_SHIP_KM + unheard_s * _UNHEARD_KM_S)
            pairs += [(distances[target], ship, target) for target in near]
    seen = set()
    for distance, ship, target in sorted(pairs):
        if not is_known[target] and (ship not in seen or distance <= _SAME_THING_KM):
            is_known[target] = True
            seen.add(ship)
    return np.asarray(targets[~is_known])


def target_leads(targets: Array, slick: Slick, doubt: str | None) -> list[Lead]:
    """A target may be under way, so the drift says nothing of it, and it may be ahead of its trail."""
    leads = []
    for target in targets:
        weighed = [each for each in (weigh_point(slick, target, None), _weigh_ahead(slick, target)) if each]
        if weighed:
            evidence, reasons = max(weighed)
            first = "The radar shows a ship or platform here" + (
                "." if doubt else " that no AIS position explains."
            )
            leads.append(
                Lead(
                    kind="unidentified",
                    evidence=evidence,
                    reasons=[first, *reasons],
                    point=target,
                    doubt=doubt,
                )
            )
    return leads


def _weigh_ahead(slick: Slick, target: complex) -> tuple[float, list[str]] | None:
    is_last = bool(abs(slick.stations[-1] - target) < abs(slick.stations[0] - target))
    stations = slick.stations if is_last else slick.stations[::-1]
    if not slick.is_trail or len(stations) < 3:
        return None
    heading = stations[-1] - stations[-1 - max(len(stations) // 4, 1)]
    offset = (target - slick.end(is_last).mean()) / (heading / abs(heading))
    if offset.real <= 0:
        return None
    spread_km = _TOUCHING_KM + _AHEAD_SPREAD * offset.real
    widening = -slick.widening if is_last else slick.widening
    evidence = _AHEAD_EVIDENCE - (offset.imag / spread_km) ** 2 / 2 - 2 * math.log(spread_km / _TOUCHING_KM)
    ahead, aside = distance_text(offset.real), distance_text(abs(offset.imag))
    reason = f"It lies {ahead} ahead of the slick, {aside} off its line."
    return evidence + widening_evidence(widening), [reason, *widening_reasons(widening)]
