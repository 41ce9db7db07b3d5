"""How scores, times, positions and sizes are written for people."""

import math
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

Json = Mapping[str, Any]

LEAD_NOT_PROOF = "A source is a lead, not proof."


def region_number(feature: Json) -> int:
    """The rank that ends a region's id. Muted regions leave gaps in the numbers."""
    return int(feature["properties"]["id"].rpartition("-")[2])


def acquired(report: Json) -> datetime | None:
    """When the report's scene was acquired, in UTC, if that is known."""
    text = report["scene"]["acquired"]
    return datetime.fromisoformat(text).astimezone(UTC) if text else None


def time_text(report: Json) -> str:
    """Such as "2027-01-31 14:05:00 UTC", or "time unknown"."""
    time = acquired(report)
    return f"{time:%Y-%m-%d %H:%M:%S} UTC" if time else "time unknown"


def longitude_text(lon: float, style: str = ".4f") -> str:
    """Degrees east as text with E or W, in the number format `style`."""
    lon = (lon + 180) % 360 - 180
    return f"{abs(lon):{style}}°{'' if lon in (0, -180) else 'W' if lon < 0 else 'E'}"


def latitude_text(lat: float, style: str = ".4f") -> str:
    """Degrees north as text with N or S, in the number format `style`."""
    return f"{abs(lat):{style}}°{'' if lat == 0 else 'S' if lat < 0 else 'N'}"


def position_text(lon: float, lat: float) -> str:
    """Latitude first, as mariners write it."""
    return f"{latitude_text(lat)} {longitude_text(lon)}"


def score_text(score: float) -> str:
    """Rounded down, since no score is 1."""
    return f"{math.floor(score * 1000 + 1e-9) / 1000 if score < 0.999 else 0.999:.3f}"


def size_text(value: float) -> str:
    """An area or a length, with fewer decimals the larger it is."""
    return f"{value:,.0f}" if value >= 99.5 else f"{value:.1f}" if value >= 1 else f"{value:.2g}"


def source_text(source: Json) -> str:
    """Such as "EVER READY (MMSI 211000000)", for one of a region's `sources`."""
    if source["kind"] == "vessel":
        return f"{source['name']} (MMSI {source['id']})" if source["name"] else f"MMSI {source['id']}"
    return str(source["name"]) if source["kind"] == "site" else "unidentified ship or platform"


def sources_text(region: Json) -> str | None:
    """One line on a region's best source, or None if it has none. Earlier reports list no sources."""
    if not (sources := region.get("sources")):
        return None
    if sources[0]["likely"]:
        return f"Likely {source_text(sources[0])}"
    return f"None stands out; the best fit is {source_text(sources[0])}"
