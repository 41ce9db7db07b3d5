"""Recognises one acquisition in two packagings, such as a zip and its folder, whose bytes differ."""

from hashlib import blake2b
from typing import Any

import orjson
from shapely.geometry import shape

from slickwatch.store.acquisitions import Acquisitions

_LEAST_OVERLAP = 0.5


def note_acquisition(known: Acquisitions, report: dict[str, Any]) -> str | None:
    """Remember this report. Returns the id of an earlier one of the same pass over the same sea."""
    if (key := _key(report)) is None:
        return None
    scene = report["scene"]
    candidates = known.candidates(key, scene)
    known.add(key, report["id"], scene)
    return next((each for each in candidates if _overlap(scene["footprint"], candidates[each])), None)


def _key(report: dict[str, Any]) -> str | None:
    """The time of the pass. Without a time and a place, only an identical best region proves anything."""
    if report["scene"]["acquired"] and report["scene"]["footprint"]:
        return str(report["scene"]["acquired"])
    if not report["features"]:
        return None
    best = report["features"][0]["properties"]
    return blake2b(orjson.dumps([best["evidence"], best["pixel_outline"]]), digest_size=16).hexdigest()


def _overlap(first: dict[str, Any] | None, second: dict[str, Any] | None) -> bool:
    if first is None or second is None:
        return True
    one, other = shape(first).buffer(0), shape(second).buffer(0)  # An invalid one must not raise here.
    return bool(one.intersection(other).area > _LEAST_OVERLAP * min(one.area, other.area))
