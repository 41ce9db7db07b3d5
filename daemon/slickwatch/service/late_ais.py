"""Ranks a stored report's sources again when AIS for its time has come, and tells subscribers of a change."""

import time
from dataclasses import replace
from datetime import datetime

import orjson
import structlog

from slickdetect.context.ais.index import Entry
from slickdetect.context.conditions import load_conditions
from slickdetect.context.interface import Sighting
from slickdetect.context.kinds import with_context
from slickdetect.context.sources.traffic import NO_COVERAGE, hours_around
from slickdetect.options import DetectionOptions
from slickwatch.store import Store
from slickwatch.text import Json, iso_time

log = structlog.get_logger()


class LateAis:
    """Follows the alerts and possibles of the last `keep_days`. After a start it checks each of them once."""

    def __init__(self, store: Store, options: DetectionOptions, keep_days: float) -> None:
        self._store, self._options, self._keep_days = store, options, keep_days
        self._hours: dict[tuple[int, str], range] = {}  # by result number and report id
        self._files_used: dict[tuple[int, str], set[str]] = {}

    def wanted_hours(self) -> set[int]:
        """Looks up the reports to follow, and returns the hours since 1970 whose AIS bears on them."""
        since = time.time() - 86_400 * self._keep_days if self._keep_days else 0
        self._hours = {
            (number, report_id): hours_around(datetime.fromisoformat(acquired).timestamp())
            for number, report_id, acquired in self._store.results.with_regions_since(since)
        }
        self._files_used = {key: files for key, files in self._files_used.items() if key in self._hours}
        return {hour for hours in self._hours.values() for hour in hours}

    def update_reports(self, entries: list[Entry]) -> None:
        """Of those that `wanted_hours` looked up, each that has a file which is new to it."""
        by_hour: dict[int, list[str]] = {}
        for entry in entries:
            for hour in () if entry.is_expired else entry.hours:
                by_hour.setdefault(hour, []).append(entry.key)
        for key, hours in self._hours.items():
            files = {file for hour in hours for file in by_hour.get(hour, ())}
            if files - self._files_used.get(key, set()) and self._update(*key):
                self._files_used[key] = files

    def _update(self, number: int, report_id: str) -> bool:
        """False if it must be tried again."""
        results = self._store.results
        report = results.report(report_id)
        listed = "features" if report["alert"] else "possible_regions"
        weather = load_conditions(report["scene"], replace(self._options, sea_ice=None)).weather
        sighting = Sighting(report["scene"], report[listed], self._options, weather)
        scene, regions = with_context(sighting, ["sources"])
        if scene["context"]["ais"]["state"] == "failed":
            return False
        # Files that the user has since deleted must not take their ships out of a report.
        regions = [
            new if _is_news(old, new) else old for old, new in zip(report[listed], regions, strict=True)
        ]
        changed = [new["id"] for old, new in zip(report[listed], regions, strict=True) if new is not old]
        if not changed:
            return True
        updated = report | {"scene": scene, listed: regions, "updated": iso_time(time.time())}
        about = {"schema": 1, "report_id": report_id, "scene_id": scene["id"], "name": scene["name"]}
        message = about | {"changed": ["sources"], "region_ids": changed, "report": updated}
        # Encoded first, because a new alert must wait while this transaction is open.
        encoded_report, encoded_message = orjson.dumps(updated), orjson.dumps(message)
        with self._store.transaction():
            if results.revise(number, report_id, encoded_report) and results.has_alerted(report_id):
                self._store.outbox.append("update", encoded_message)
        log.info("sources updated", name=scene["name"], report_id=report_id)
        return True


def _is_news(old: Json, new: Json) -> bool:
    """A live feed moves scores a little with every file, and nobody needs to hear of that."""
    before, after = old["properties"], new["properties"]
    has_as_much = after["ais_positions"] >= max(before.get("ais_positions", 0), 1)
    return has_as_much and _standing(before) != _standing(after)


def _standing(region: Json) -> object:
    """Reports that 0.1.0 stored have no sources."""
    sources = region.get("sources", [])
    is_covered = bool(region.get("ais_positions")) and NO_COVERAGE not in region["sources_note"]
    return is_covered, [(each["kind"], each["id"], each["name"], each["likely"]) for each in sources[:3]]
