"""What a weather model and an ice chart say at each region."""

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.context.advection import sample
from slickdetect.context.interface import Facts, Json, Kind, Sighting
from slickdetect.context.wind import CALM_M_S, FRESH_M_S, with_direction

ICE_SHARE = 0.15  # The usual edge of the ice, in concentration.
BROAD_KM2 = 10.0


def bearing_deg(velocity: Array | complex) -> Array:
    """Clockwise from north, of the way that something moves."""
    return np.asarray((90 - np.angle(velocity, deg=True)) % 360)


def _wind_facts(sighting: Sighting) -> Facts:
    regions, weather = [each["properties"] for each in sighting.regions], sighting.weather
    if not regions or (weather.wind is None and weather.current is None):
        return Facts()
    where = *np.array([each["centre"] for each in regions]).T, sighting.time
    flows = zip(regions, weather.wind_at(*where), weather.current_at(*where), strict=True)
    return Facts([_of_region(sighting.scene, *each) for each in flows])


def _of_region(scene: Json, region: Json, wind: complex, current: complex) -> Json:
    if np.isnan(wind) and np.isnan(current):
        return {}
    model: Json = dict.fromkeys(("wind_m_s", "wind_from_deg", "current_m_s", "current_to_deg"))
    if not np.isnan(current):
        model |= {"current_m_s": round(float(abs(current)), 2), "current_to_deg": _whole(current)}
    if np.isnan(wind):
        return {"weather": model}
    model |= {"wind_m_s": round(float(abs(wind)), 1), "wind_from_deg": _whole(-wind)}
    speed, source = region["wind_m_s"], (region.get("weather") or {}).get("region_wind")
    is_dark = "calm" in region["flags"] or "dark_under_wind" in region["flags"]
    if speed is None or source == "model":
        speed, source = model["wind_m_s"], "model"
    elif source is None and scene.get("look_deg") is not None:
        angles = model["wind_from_deg"] - scene["look_deg"], region["incidence_deg"]
        speed, source = round(float(with_direction(speed, *angles, scene["polarisation"])), 1), "radar"
    is_fresh = bool(abs(wind) >= FRESH_M_S)
    is_calm = speed < CALM_M_S or (is_dark and source == "model")
    flags = {
        "calm": is_calm and not is_fresh,
        "dark_under_wind": is_fresh and (is_calm or region["area_km2"] >= BROAD_KM2),
    }
    return {"weather": model | {"region_wind": source or "radar"}, "wind_m_s": speed, "flags": flags}


def _whole(velocity: complex) -> int:
    return round(float(bearing_deg(velocity))) % 360


def _ice_facts(sighting: Sighting) -> Facts:
    if not sighting.regions or sighting.sea_ice is None:
        return Facts()
    lons, lats = np.array([each["properties"]["centre"] for each in sighting.regions]).T
    shares = sample(sighting.sea_ice, lons, lats, sighting.time).tolist()
    return Facts(
        [
            {}
            if np.isnan(share)
            else {"ice_concentration": round(share, 2), "flags": {"ice": share >= ICE_SHARE}}
            for share in shares
        ]
    )


WEATHER = Kind(("weather",), {"weather": None}, _wind_facts)
SEA_ICE = Kind(("sea_ice",), {"ice_concentration": None}, _ice_facts)
