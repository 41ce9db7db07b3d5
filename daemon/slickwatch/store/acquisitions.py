"""When and where each report's scene was acquired, to find the other reports of one pass."""

import json
import sqlite3
from typing import NamedTuple

from slickwatch.text import Json

_MOST_CANDIDATES = 2000


class Acquisition(NamedTuple):
    report_id: str
    name: str
    footprint: str  # GeoJSON, or "null"


class Acquisitions:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    def add(self, key: str, report_id: str, scene: Json) -> None:
        self._execute(
            "INSERT INTO acquisitions VALUES (?, ?, ?, ?, ?)",
            (key, report_id, scene["name"], scene["platform"], json.dumps(scene["footprint"])),
        )

    def between(self, first_key: str, last_key: str, platform: str | None) -> list[Acquisition]:
        """Oldest report first, and none of another platform. Times and hashes differ in length."""
        rows = self._execute(
            """SELECT report_id, name, footprint FROM acquisitions
               WHERE key BETWEEN ?1 AND ?2 AND length(key) = length(?1) AND coalesce(platform = ?3, true)
               ORDER BY rowid DESC LIMIT ?4""",
            (first_key, last_key, platform, _MOST_CANDIDATES),
        ).fetchall()
        return [Acquisition(*row) for row in reversed(rows)]
