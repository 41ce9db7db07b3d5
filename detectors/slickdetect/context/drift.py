"""A rough forecast of where each slick will lie, and of when it may first reach land."""

import numpy as np
import shapely

from slickdetect.common.arrays import Array, Floats
from slickdetect.context.advection import WINDAGE, advect, displaced, offsets_m
from slickdetect.context.interface import Facts, Json, Kind, Sighting
from slickdetect.context.weather import bearing_deg
from slickdetect.geo.land import Land, is_land

HOURS = (6, 12, 24)
_COMPASS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_MOST_REGIONS = 20
_OUTLINE_POINTS = 16
_SHORE_CHECKS_AN_HOUR = 8
# Each member of the ensemble has its own windage, and a current that the files do not know of.
_WINDAGES = WINDAGE + 0.01 * np.array([0, *[-1] * 6, *[1] * 6])
_DIRECTIONS = np.array(
    [0, *np.exp(2j * np.pi * np.arange(6) / 6), *np.exp(2j * np.pi * np.arange(0.5, 6) / 6)]
)
_CURRENT_ERROR_M_S, _UNKNOWN_CURRENT_M_S = 0.05, 0.15


def _forecast(sighting: Sighting) -> Facts:
    weather, regions = sighting.weather, sighting.regions[:_MOST_REGIONS]
    if weather.wind is None or not regions:
        return Facts()
    # Arrays are [region, member, point]. The first member is the best guess, and the first point the centre.
    lons, lats = np.array([_points(region) for region in regions]).transpose(2, 0, 1)[:, :, None]
    lons, lats, _ = np.broadcast_arrays(lons, lats, _DIRECTIONS[:, None])
    path, has_current = [(lons, lats)], []
    for start in sighting.time + 3600 * np.arange(max(HOURS)):
        has_current.append(~np.isnan(weather.current_at(lons[:, 0, 0], lats[:, 0, 0], start + 1800)))
        error = np.where(has_current[-1], _CURRENT_ERROR_M_S, _UNKNOWN_CURRENT_M_S)[:, None, None]
        member = {"windage": _WINDAGES[:, None], "extra_current": error * _DIRECTIONS[:, None]}
        lons, lats = advect(lons, lats, start, start + 3600, weather, **member)
        path.append((lons, lats))
    current_hours = np.sum(has_current, axis=0).tolist()
    paths = np.array(path).transpose(2, 1, 0, 3, 4)
    found = [
        {"drift": _drift(paths[index, 0], paths[index, 1], current_hours[index], sighting.options.land)}
        for index in range(len(regions))
    ]
    return Facts(found + [{}] * (len(sighting.regions) - len(regions)))


def _points(region: Json) -> Floats:
    """The centre, and points spread around the outline."""
    outline = shapely.get_coordinates(shapely.geometry.shape(region["geometry"]))
    offsets = offsets_m(*outline.T, *region["properties"]["centre"])
    compass = np.exp(2j * np.pi * np.arange(_OUTLINE_POINTS) / _OUTLINE_POINTS)
    return np.vstack(
        [region["properties"]["centre"], outline[(offsets * compass[:, None]).real.argmax(axis=1)]]
    )


def _drift(lons: Floats, lats: Floats, current_hours: int, land: Land) -> Json | None:
    """From one region's paths, as [hour, member, point]. They are NaN once the wind's files end."""
    known_hours = int((~np.isnan(lons[:, 0, 0])).sum()) - 1
    if known_hours < 1:
        return None
    steps = offsets_m(lons[1:], lats[1:], lons[:-1], lats[:-1])[:known_hours, None]
    shares = np.arange(_SHORE_CHECKS_AN_HOUR)[:, None, None] / _SHORE_CHECKS_AN_HOUR
    fine = displaced(lons[:known_hours, None], lats[:known_hours, None], steps * shares)
    lons, lats = (
        np.concatenate([part.reshape(-1, *ends.shape[1:]), ends[known_hours, None]])
        for part, ends in zip(fine, (lons, lats), strict=True)
    )
    is_ashore = is_land(land, lons, lats)
    is_ashore &= ~is_ashore[0]  # A centre may lie on an islet that its slick surrounds.
    strands_at = np.where(is_ashore.any(axis=0), is_ashore.argmax(axis=0), len(lons))
    positions = []
    for hours in (each for each in HOURS if each <= known_hours):
        at = np.minimum(strands_at, hours * _SHORE_CHECKS_AN_HOUR)[None]
        x, y = (np.take_along_axis(each, at, 0)[0, :, 0] for each in (lons, lats))
        travelled = offsets_m(x[0], y[0], lons[0, 0, 0], lats[0, 0, 0])
        positions.append(
            {
                "hours": hours,
                "centre": _place(x[0], y[0]),
                "distance_km": round(float(abs(travelled)) / 1000, 1),
                "towards_deg": round(float(bearing_deg(travelled))) % 360,
                "spread_km": round(float(np.nanmax(abs(offsets_m(x, y, x[0], y[0])))) / 1000, 1),
            }
        )
    drift = {
        "current_hours": min(current_hours, known_hours),
        "hours": known_hours,
        "positions": positions,
        "landfall": _landfall(lons, lats, strands_at),
    }
    return drift | {"text": _sentence(drift, land)}


def _sentence(drift: Json, land: Land) -> str:
    parts = [
        f"{each['distance_km']:.0f} km {_COMPASS[round(each['towards_deg'] / 45) % 8]} "
        f"after {each['hours']} h (+/-{each['spread_km']:.0f} km)"
        for each in drift["positions"]
    ]
    if landfall := drift["landfall"]:
        chance = "likely" if landfall["likely"] else "possible"
        parts.append(f"landfall is {chance}, after {landfall['earliest_hours']:g} h at the earliest")
    elif land != "none":
        parts.append(f"no landfall within {drift['hours']} h")
    if drift["hours"] < max(HOURS):
        parts.append(f"the wind is known for only {drift['hours']} h")
    if 0 < drift["current_hours"] < drift["hours"]:
        parts.append(f"the current is known for {drift['current_hours']} h of these")
    return f"Rough forecast{'' if drift['current_hours'] else ', from wind alone'}: {'; '.join(parts)}."


def _landfall(lons: Floats, lats: Floats, strands_at: Array) -> Json | None:
    if (first := strands_at.min()) == len(lons):
        return None
    index = (first, *np.unravel_index(strands_at.argmin(), strands_at.shape))
    return {
        "earliest_hours": round(float(first) / _SHORE_CHECKS_AN_HOUR, 1),
        "position": _place(lons[index], lats[index]),
        "likely": bool(strands_at[0].min() < len(lons)),
    }


def _place(lon: float, lat: float) -> list[float]:
    return [round(float(lon), 3), round(float(lat), 3)]


DRIFT = Kind((), {"drift": None}, _forecast)
