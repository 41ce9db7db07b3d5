"""Writes how a search ended: the scene's state, its result and its messages, in the caller's transaction."""

import time
from pathlib import Path
from typing import Any

import orjson

from slickdetect.common.text import printable
from slickwatch.service.linking import link
from slickwatch.service.report_files import place_report
from slickwatch.store import Store
from slickwatch.store.scenes import State, is_backfill
from slickwatch.text import iso_time
from slickwatch.workers.search import Ending, Found, Outcome, SearchJob

_MOST_ATTEMPTS = {Ending.CRASHED: 3, Ending.TIMED_OUT: 2}


def record(store: Store, outcome: Outcome, reports: Path) -> dict[str, Any] | None:
    """Returns what to log, or None for a result that a newer revision has overtaken."""
    search, reason = outcome.search, outcome.reason
    name = search.scene.name
    if not store.scenes.is_running(search.scene):
        return None
    match outcome.ending:
        case Ending.SEARCHED:
            assert outcome.found is not None
            return _record_detection(store, search, outcome.found, reports)
        case Ending.UNCHANGED:
            assert search.earlier is not None
            return _conclude(store, name, State.DONE, report=store.results.report(search.earlier.report_id))
        case Ending.FAILED:
            return _conclude(store, name, State.FAILED, reason)
        case Ending.REMOVED | Ending.STALE | Ending.INCOMPLETE if search.scene.is_backfill:
            # Nothing watches an archive, so waiting would never end. The next `backfill` queues it anew.
            store.scenes.enter(name, State.FAILED, fingerprint=None)
            cause = reason or "it has changed since it was queued, or the service cannot reach it"
            return _conclude(store, name, State.FAILED, cause)
        case Ending.REMOVED:
            # Without a fingerprint it is searched if it comes back unchanged, as after an unmount.
            store.scenes.enter(name, State.FAILED, fingerprint=None)
            return _conclude(
                store, name, State.FAILED, "it was removed from the inbox before it was searched"
            )
        case Ending.CRASHED | Ending.TIMED_OUT:
            store.scenes.charge_attempt(name)
            attempts = search.scene.attempts + 1
            if attempts >= _MOST_ATTEMPTS[outcome.ending]:
                return _conclude(store, name, State.FAILED, f"gave up after {attempts} tries: {reason}")
            return _put_back(store, name, State.QUEUED, f"to be tried again alone: {reason}")
        case Ending.BLOCKED:
            return _put_back(store, name, State.QUEUED, reason)
        case Ending.INCOMPLETE:
            return _put_back(store, name, State.WAITING, reason)
        case Ending.STALE:
            return _put_back(store, name, State.WAITING, "it changed after it was queued")


def _record_detection(store: Store, search: SearchJob, found: Found, reports: Path) -> dict[str, Any]:
    name, report = search.scene.name, found.report
    of_content = store.results.of_scene(report["scene"]["id"])
    if of_content and is_backfill(of_content.name) and not search.scene.is_backfill:
        # A backfill told nobody, so its content is news when it arrives live.
        if store.results.adopt(report["id"], name):
            return _announce_adopted(store, search, report["id"])
        of_content = None
    if original := store.results.of_report(report["id"]) if search.scene.reprocess else of_content:
        stored = store.results.report(original.report_id)
        if search.scene.reprocess and original.name == name:
            return _conclude(store, name, State.DONE, report=stored)
        return _conclude(store, name, State.DUPLICATE, f"same content as {printable(original.name)}", stored)
    superseded = of_content or search.earlier
    report["supersedes"] = superseded.report_id if superseded else None
    link(store, report)
    report |= _arrival(search)
    encoded = place_report(report, search.scratch, reports) if report["alert"] else orjson.dumps(report)
    store.results.add(name, report, encoded, found.regions)
    if report["alert"] and not search.scene.is_backfill:
        store.outbox.append("alert", encoded)
    stages = {stage: round(seconds, 4) for stage, seconds in found.stage_seconds.items()}
    return _conclude(store, name, State.DONE, report=report) | {"stage_seconds": stages}


def _announce_adopted(store: Store, search: SearchJob, report_id: str) -> dict[str, Any]:
    report = store.results.report(report_id)
    report["scene"]["name"] = printable(search.scene.name)
    report |= _arrival(search)
    encoded = orjson.dumps(report)
    store.results.rewrite(report, encoded)
    if report["alert"]:
        store.outbox.append("alert", encoded)
    return _conclude(store, search.scene.name, State.DONE, report=report)


def _arrival(search: SearchJob) -> dict[str, Any]:
    is_late = time.time() - search.scene.arrived_at > 60 * search.settings.late_after_minutes
    return {"arrived": iso_time(search.scene.arrived_at), "late": is_late and not search.scene.is_backfill}


def _conclude(
    store: Store, name: str, state: State, reason: str | None = None, report: dict[str, Any] | None = None
) -> dict[str, Any]:
    report_id = report["id"] if report else None
    searched = report if state is State.DONE else None
    message = {
        "name": printable(name),
        "state": state,
        "reason": searched["reason"] if searched else reason,
        "scene_id": report["scene"]["id"] if report else None,
        "report_id": report_id,
        "supersedes": searched["supersedes"] if searched else None,
        "alert": searched["alert"] if searched else None,
        "outcome": searched["outcome"] if searched else None,
        "best_score": searched["best_score"] if searched else None,
        "same_acquisition_as": searched["same_acquisition_as"] if searched else None,
        "late": searched["late"] if searched else None,
    }
    store.scenes.move(name, state, reason, report_id)
    if store.scenes.note_announcement(name, f"{state} {report_id or reason}"):
        details = {"schema": 1, **message, "scene": searched["scene"] if searched else None}
        details["backfill"] = is_backfill(name)
        store.outbox.append("scene", orjson.dumps(details))
    return {key: value for key, value in message.items() if value is not None}


def _put_back(store: Store, name: str, state: State, reason: str | None) -> dict[str, Any]:
    store.scenes.move(name, state, reason)
    return {"name": printable(name), "state": state, "reason": reason}
