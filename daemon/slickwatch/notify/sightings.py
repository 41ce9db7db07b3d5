"""Earlier alerts at the place of a slick."""

import json
import math
from datetime import datetime, timedelta

from slickwatch.store import Store
from slickwatch.text import Json

_LOOK_BACK = timedelta(days=30)
# Anything closer in time is the same pass.
_LEAST_GAP = timedelta(minutes=30)
_MOST_REPORTS = 300
_NEAR_KM = 5.0
_KM_A_DEGREE = 111.2


def earlier_sightings(store: Store, report: Json, feature: Json) -> list[Json]:
    """The `time` and `verdicts` of each earlier pass with a slick near this one, latest first."""
    region, acquired = feature["properties"], report["scene"]["acquired"]
    if not (region["centre"] and acquired):
        return []
    try:
        first, last = (
            f"{datetime.fromisoformat(acquired) - gap:%Y-%m-%dT%H:%M:%SZ}" for gap in (_LOOK_BACK, _LEAST_GAP)
        )
    except OverflowError:  # A file may state any year.
        return []
    passes: dict[str, Json] = {}
    for time, centre, length_km, verdict in store.results.slicks_between(first, last, _MOST_REPORTS):
        reach_km = _NEAR_KM + max(length_km, region["length_km"]) / 2
        if centre and _distance_km(json.loads(centre), region["centre"]) <= reach_km:
            verdicts = passes.setdefault(time[:13], {"time": time, "verdicts": []})["verdicts"]
            if verdict and verdict not in verdicts:
                verdicts.append(verdict)
    return list(passes.values())


def _distance_km(one: list[float], other: list[float]) -> float:
    east = ((one[0] - other[0] + 180) % 360 - 180) * math.cos(math.radians(one[1]))
    return _KM_A_DEGREE * math.hypot(east, one[1] - other[1])
