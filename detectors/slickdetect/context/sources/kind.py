"""Gives each region its `sources`, from whichever of AIS, sites and weather there are."""

import numpy as np
import shapely

from slickdetect.common.arrays import Array
from slickdetect.common.text import printable
from slickdetect.common.wording import LEAD_NOT_PROOF
from slickdetect.context.interface import Facts, Json, Kind, NotCoveredError, Sighting, note
from slickdetect.context.sites import Sites, load_sites
from slickdetect.context.sources import fixed_points
from slickdetect.context.sources.lead import rank
from slickdetect.context.sources.slick import Plane, plane_of, slick_of
from slickdetect.context.sources.traffic import NO_COVERAGE, NO_POSITIONS, SceneAis, Traffic
from slickdetect.context.sources.vessels import vessel_leads
from slickdetect.errors import SlickError

# The alert waits for its sources, so only the best regions get them.
MOST_REGIONS = 25
_NO_AIS = f"{NO_COVERAGE}: no AIS was given."


def gather(sighting: Sighting) -> Facts:
    """Broken AIS costs only the ships, and broken sites only the sites."""
    notes: Json = {}
    sites = _sites(sighting, notes)
    regions = [region for region in sighting.regions[:MOST_REGIONS] if region["geometry"]]
    traffics = dict(zip((each["id"] for each in regions), _traffics(sighting, regions, notes), strict=True))
    unranked = {"sources_note": f"Sources are sought for the best {MOST_REGIONS} regions only."}
    found = [
        _facts(sighting, region, traffics[region["id"]], sites) if region["id"] in traffics else unranked
        for region in sighting.regions
    ]
    return Facts(found, notes)


SOURCES = Kind(("ais", "sites"), {"sources": [], "sources_note": None, "ais_positions": 0}, gather)


def _sites(sighting: Sighting, notes: Json) -> Sites:
    if sighting.options.sites is None:
        return Sites([])
    try:
        sites = load_sites(sighting.options.sites)
    except (SlickError, OSError) as error:
        notes["sites"] = note("failed", printable(str(error)))
        return Sites([])
    notes["sites"] = note("used", printable("; ".join(sites.problems)) or None)
    return sites


def _traffics(sighting: Sighting, regions: list[Json], notes: Json) -> list[Traffic]:
    if sighting.options.ais is None:
        return [Traffic(lack=_NO_AIS)] * len(regions)
    try:
        ais = SceneAis(sighting.options, sighting.time)
        traffics = [ais.around(plane_of(each), _vertices(each["geometry"])) for each in regions]
        outline = _vertices(sighting.scene["footprint"])
        is_covered = any(each.positions for each in traffics) or ais.covers(Plane(*outline[0]), outline)
    except (SlickError, OSError) as error:
        cause = printable(str(error))
        notes["ais"] = note("missing" if isinstance(error, NotCoveredError) else "failed", cause)
        return [Traffic(lack=f"{NO_COVERAGE}. {cause[0].upper()}{cause[1:].rstrip('.')}.")] * len(regions)
    state = "used" if is_covered else "failed" if ais.is_all_refused else "missing"
    notes["ais"] = note(state, " ".join([NO_POSITIONS] * (not is_covered) + ais.refusals) or None)
    return traffics


def _vertices(geometry: Json) -> Array:
    return np.asarray(shapely.get_coordinates(shapely.geometry.shape(geometry)))


def _facts(sighting: Sighting, region: Json, traffic: Traffic, sites: Sites) -> Json:
    plane, time = plane_of(region), sighting.time if sighting.scene["acquired"] else None
    near = (
        sites.near(shapely.geometry.shape(region["geometry"]), fixed_points.TARGET_RANGE_KM, time)
        if sites.all
        else []
    )
    places = np.array([each["position"] for each in region["properties"]["bright_targets"]]).reshape(-1, 2)
    targets = fixed_points.unexplained(plane.place(*places.T), traffic.tracks, near, plane, time)
    leads = []
    if near or len(targets) or traffic.tracks:
        slick, drift = slick_of(region), _drift(sighting, plane, time)
        doubt = None if traffic.is_current else "Without AIS for that moment, it cannot be told who it is."
        leads = fixed_points.site_leads(near, slick, drift) + fixed_points.target_leads(targets, slick, doubt)
        if time is not None:
            leads += vessel_leads(traffic.tracks, traffic.names, slick, time, sighting.weather, drift)
    sources = rank(leads, plane)
    ships = len({track.mmsi for track in traffic.tracks})
    checked = f"AIS showed {ships:,} ship{'s' * (ships != 1)} nearby." if ships else None
    sentences = [traffic.lack, checked, LEAD_NOT_PROOF if sources else None]
    return {
        "sources": sources,
        "sources_note": " ".join(filter(None, sentences)),
        "ais_positions": traffic.positions,
    }


def _drift(sighting: Sighting, plane: Plane, time: float | None) -> complex | None:
    if time is None or sighting.weather.wind is None:
        return None
    velocity = complex(sighting.weather.oil_velocity(plane.lon, plane.lat, time))
    return velocity if np.isfinite(velocity) else None
