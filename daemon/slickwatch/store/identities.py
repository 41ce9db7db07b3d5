"""The ids under which scenes with sidecars were stored before their statistics ceased to count."""

import sqlite3
from collections.abc import Sequence


class Identities:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    def former_ids(self) -> dict[str, str]:
        """By today's id."""
        return dict(self._execute("SELECT scene_id, former_id FROM former_ids").fetchall())

    def resolve(self, ids: Sequence[str]) -> str:
        """The id that this home knows a file by, given its `scene_ids`. A former one is remembered."""
        current = ids[0]
        for row in self._execute(
            "SELECT former_id FROM former_ids WHERE scene_id = ?", (current,)
        ).fetchall():
            return str(row[0])
        query = """SELECT 1 FROM results WHERE scene_id = ?1
                   UNION ALL SELECT 1 FROM labelled_scenes WHERE scene_id = ?1"""
        known = next((each for each in reversed(ids) if self._execute(query, (each,)).fetchall()), current)
        if known != current:
            self._execute("INSERT OR IGNORE INTO former_ids VALUES (?, ?)", (current, known))
        return known

    def spellings(self, scene_id: str) -> set[str]:
        """Every id that a file of this scene may have."""
        rows = self._execute("SELECT scene_id FROM former_ids WHERE former_id = ?", (scene_id,))
        return {scene_id, *(row[0] for row in rows)}
