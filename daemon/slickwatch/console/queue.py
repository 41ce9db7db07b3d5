"""Lists and searches the stored scenes.

A long read lets the write-ahead log grow, so a search reads its table in slices of a few milliseconds.
"""

import json
import os
import sqlite3
from datetime import date
from typing import Any, Literal

from pydantic import BaseModel, Field

from slickdetect.common.text import printable
from slickwatch.store import Store
from slickwatch.store.labels import Verdict
from slickwatch.text import Json

_SLICE_ROWS = 5000
_POSSIBLE_BESIDE_ALERTS = 5
_IN_REVIEW_ORDER = "2 * (unreviewed > 0) + coalesce(best_score, 0)"

_SEARCHED = "review_queue NOT INDEXED"
_UNSEARCHED = """(SELECT rowid AS number, name, state, reason, updated_at,
    strftime('%Y-%m-%dT%H:%M:%SZ', updated_at, 'unixepoch') AS time FROM scenes NOT INDEXED)"""
# A table, a condition, and a number to sort by, greatest first.
_LISTS = {
    "alerts": (_SEARCHED, "outcome = 'alert'", _IN_REVIEW_ORDER),
    "possible": (_SEARCHED, "outcome = 'possible'", _IN_REVIEW_ORDER),
    "muted": (_SEARCHED, "outcome = 'muted'", "number"),
    "not_judged": (_SEARCHED, "outcome = 'not_judged'", "number"),
    "clean": (_SEARCHED, "outcome = 'clean'", "number"),
    "searched": (_SEARCHED, "true", "number"),
    "failed": (_UNSEARCHED, "state = 'failed'", "updated_at"),
    "other": (_UNSEARCHED, "state NOT IN ('done', 'failed')", "updated_at"),
}


class SceneQuery(BaseModel):
    show: Literal["alerts", "possible", "muted", "not_judged", "clean", "searched", "failed", "other"] = (
        "alerts"
    )
    name: str = Field(default="", max_length=1000, description="Part of the scene's name")
    since: date | None = Field(
        default=None, description="First day of acquisition, or else of the search, in UTC"
    )
    until: date | None = Field(default=None, description="Last day")
    zone: str = Field(default="", max_length=1000, description="Part of a watch zone's name")
    verdict: Verdict | Literal["unreviewed"] | None = None
    limit: int = Field(default=50, ge=1, le=500)
    offset: int = Field(default=0, ge=0, le=1_000_000)


def find_scenes(store: Store, wanted: SceneQuery) -> Json:
    """One page of the scenes that match."""
    table, listed, order = _LISTS[wanted.show]
    conditions = {
        "name": "instr(lower(CAST(name AS TEXT)), lower(:name))",
        "since": "time >= :since",
        "until": "time < :until || 'U'",
    }
    if table == _SEARCHED:
        conditions["zone"] = "instr(lower(zones), lower(:zone))"
        conditions["verdict"] = (
            "unreviewed" if wanted.verdict == "unreviewed" else "instr(verdicts, :verdict)"
        )
    values = wanted.model_dump(mode="json") | {"most": wanted.offset + wanted.limit}
    values["zone"] = json.dumps(wanted.zone, ensure_ascii=False)[1:-1]  # as it is spelt in the stored list
    where = " AND ".join([listed, *(text for name, text in conditions.items() if values[name])])
    in_slice = f"FROM {table} WHERE number > :first AND number <= :first + {_SLICE_ROWS} AND {where}"
    firsts = range(0, _last_number(store, table), _SLICE_ROWS)
    if where == _LISTS["alerts"][1]:  # The queue as it opens has an index, and needs no slices.
        in_slice, firsts = f"FROM review_queue WHERE {where}", range(1)
    # One row a slice: between two rows Python may let another thread run, while the lock is held.
    query = f"""SELECT (SELECT count(*) {in_slice}), json_group_array(json_array(key, number))
                FROM (SELECT {order} AS key, number {in_slice} ORDER BY 1 DESC, 2 DESC LIMIT :most)"""
    total, found = 0, []
    for first in firsts:
        ((count, best),) = store.connection.execute(query, values | {"first": first}).fetchall()
        total += count
        found += json.loads(best)
    numbers = [number for _, number in sorted(found, reverse=True)[wanted.offset : values["most"]]]
    rows = store.connection.execute(
        f"SELECT * FROM {table} WHERE number IN (SELECT value FROM json_each(?))", (json.dumps(numbers),)
    ).fetchall()
    rows.sort(key=lambda row: numbers.index(row["number"]))
    return {"total": total, "scenes": [_entry(row) for row in rows]}


def strongest_possible(store: Store) -> list[Json]:
    """The first few of the scenes that wait for review without having alerted."""
    rows = store.connection.execute(
        "SELECT * FROM review_queue WHERE unreviewed > 0 AND alert = 0 ORDER BY best_score DESC LIMIT ?",
        (_POSSIBLE_BESIDE_ALERTS,),
    )
    return [_entry(row) for row in rows.fetchall()]


def count_unreviewed(store: Store, *, alerting: bool = True) -> int:
    """How many alerts, or how many other reports, have a region that waits for a verdict."""
    query = "SELECT count(*) FROM review_queue WHERE unreviewed > 0 AND alert = ?"
    return int(store.connection.execute(query, (alerting,)).fetchone()[0])


def revision(store: Store) -> str:
    """Changes whenever a list could."""
    query = "SELECT (SELECT max(seq) FROM outbox), (SELECT max(updated_at) FROM scenes)"
    return " ".join(map(str, store.connection.execute(query).fetchone()))


def _last_number(store: Store, table: str) -> int:
    query = f"SELECT number FROM {table} ORDER BY number DESC LIMIT 1"
    return next((int(row[0]) for row in store.connection.execute(query).fetchall()), 0)


def _entry(row: sqlite3.Row) -> dict[str, Any]:
    entry = dict(row) | {"name": printable(os.fsdecode(row["name"]))}
    del entry["number"]
    if "presented" in entry:
        entry |= {name: json.loads(entry[name]) for name in ("verdicts", "zones")}
        entry["regions_presented"] = len(json.loads(entry.pop("presented")))
        del entry["awaited"]
        entry["alert"] = bool(entry["alert"])
    return entry
