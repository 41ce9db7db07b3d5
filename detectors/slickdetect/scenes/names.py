"""What a file's or a band's name says, by the conventions of the tools that make radar images."""

import re
from datetime import UTC, datetime

from slickdetect.errors import COMPLEX_PRODUCT
from slickdetect.options import Units

CO_POLARISED = ("VV", "HH")
HYP3 = re.compile(r"_RTC\d\d_[A-Z]_(?P<level>[gs])(?P<units>[pda])[a-z]{4}_[0-9A-F]{4}")
OPERA = re.compile(r"OPERA_L2_RTC-S1")
ZARR = "a Zarr store, which is not supported: use the SAFE product, or export a GeoTIFF"
UNUSABLE_KINDS = {
    "SLC": COMPLEX_PRODUCT,
    "RAW": "a RAW (level 0) product, which holds no image: use the GRD product",
    "OCN": "an OCN (level 2) product of winds and waves, which holds no image: use the GRD product",
}

_UNUSABLE_NAME = re.compile(
    r"S1[A-Z]_\w\w_(SLC|RAW|OCN)_[\w.]*(SAFE|zip|_[0-9A-F]{4})$|(SAR|ASA)_(IMS|APS|WSS)_1P"
)
_POLARISATION = re.compile(r"(?<![a-z0-9])(vv|hh|vh|hv)(?![a-z0-9])", re.IGNORECASE)
_TIME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[:-]?(\d\d)[:-]?(\d\d)[T_ -]?(\d\d)[:_-]?(\d\d)[:_-]?(\d\d)(?!\d)", re.IGNORECASE
)
_UNIT_WORDS = {
    Units.DB: {"db", "decibel", "decibels"},
    Units.AMPLITUDE: {"amplitude", "amp"},
    Units.POWER: {"power", "intensity", "pwr"},
}
_PLATFORMS = {
    r"(?<![a-z0-9])(?:S|Sentinel-?)1([A-Z])(?![a-z0-9])": "Sentinel-1{}",
    r"^RS2_": "RADARSAT-2",
    r"^RCM(\d)_": "RCM-{}",
}


def polarisations(name: str) -> list[str]:
    """A name may list its product's pair and then repeat the file's own, as in IW_VV+VH_VH."""
    found = [each.upper() for each in _POLARISATION.findall(name)]
    return found[-1:] if len(found) == 3 and found[-1] in found[:-1] else found


def is_cross_polarised(name: str) -> bool:
    """Whether it names VH or HV, and neither VV nor HH."""
    found = polarisations(name)
    return bool(found) and not any(each in CO_POLARISED for each in found)


def co_polarised_name(name: str) -> str:
    """The name that a cross-polarised file's sibling has: VH goes with VV, and HV with HH."""
    *earlier, own = _POLARISATION.finditer(name)
    start = own.start() if any(each[0].upper() in CO_POLARISED for each in earlier) else 0
    return name[:start] + _POLARISATION.sub(lambda found: found[0][0] * 2, name[start:])


def unusable_kind(name: str) -> str | None:
    """Why a product of this name cannot be searched, if it cannot."""
    if name.lower().endswith((".zarr", ".zarr.zip")):
        return ZARR
    found = _UNUSABLE_NAME.match(name)
    return UNUSABLE_KINDS[found[1] or "SLC"] if found else None


def units_in(name: str) -> Units | None:
    """The units that the name states, or that its product family implies."""
    if hyp3 := HYP3.search(name):
        return {"p": Units.POWER, "d": Units.DB, "a": Units.AMPLITUDE}[hyp3["units"]]
    words = set(re.findall(r"[a-z0-9]+", name.lower()))
    named = next((units for units, spellings in _UNIT_WORDS.items() if words & spellings), None)
    return named or (Units.POWER if OPERA.search(name) else None)


def time_in(name: str) -> datetime | None:
    """The earliest time: any other is the end of the pass, or when the file was made."""
    times = []
    for fields in _TIME.findall(name):
        year, month, day, hour, minute, second = map(int, fields)
        try:
            times.append(datetime(year, month, day, hour, minute, second, tzinfo=UTC))
        except ValueError:
            continue
    return min(times, default=None)


def platform_in(name: str) -> str | None:
    """The satellite, such as "Sentinel-1A"."""
    for pattern, platform in _PLATFORMS.items():
        if found := re.search(pattern, name, re.IGNORECASE):
            return platform.format(*(group.upper() for group in found.groups()))
    return None
