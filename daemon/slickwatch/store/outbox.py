"""Stored messages. Whichever process appends one, the service publishes it and replays it."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import takewhile
from typing import NamedTuple

import orjson

from slickwatch.store.position import START, Position

_PAGE_MESSAGES = 500
_PAGE_BYTES = 1_000_000


class StoredMessage(NamedTuple):
    seq: int
    topic: bytes
    payload: bytes


class Outbox:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    def append(self, topic: str, body: bytes) -> None:
        """Store a JSON object that has members, in the transaction of the change that it tells of."""
        self._execute(
            """INSERT INTO outbox (token, previous, topic, stored_at, body)
               VALUES (?, (SELECT token FROM outbox ORDER BY seq DESC LIMIT 1), ?, ?, ?)""",
            (os.urandom(8).hex(), topic, time.time(), body),
        )

    def page_after(self, seq: int) -> list[StoredMessage]:
        """The next messages as they are sent: few enough for one answer to a replay request."""
        query = "SELECT seq, token, previous, stored_at, topic, body FROM outbox WHERE seq > ? ORDER BY seq"
        page, size = [], 0
        with closing(self._execute(query, (seq,))) as rows:
            for number, token, previous, stored_at, topic, body in rows:
                envelope = {"seq": number, "token": token, "previous": previous, "stored_at": stored_at}
                # Joined as text: parsing a report again would hold its alert up by some 20 ms a megabyte.
                payload = orjson.dumps(envelope)[:-1] + b"," + body[1:]
                page.append(StoredMessage(number, topic.encode(), payload))
                size += len(payload)
                if len(page) == _PAGE_MESSAGES or size > _PAGE_BYTES:
                    break
        return page

    def head(self) -> Position:
        return self._position("ORDER BY seq DESC") or START

    def last_before(self, unix_s: float) -> Position | None:
        return self._position("WHERE stored_at <= ? ORDER BY stored_at DESC, seq DESC", unix_s)

    def resumption_after_reset(self, lost: Position) -> Position:
        """Where the news starts for a subscriber whose last message this database does not have.

        Times alone will not do: the clock may have been wrong when either side was stamped.
        """
        seqs = [row[0] for row in self._execute("SELECT seq FROM restores WHERE seq < ?", (lost.seq,))]
        if lost.stored_at > time.time() and not seqs:
            return self.tail()
        limit = max(seqs, default=lost.seq)
        before = self._position("WHERE seq <= ? AND stored_at <= ? ORDER BY seq DESC", limit, lost.stored_at)
        return before or self.tail()

    def note_restored(self) -> None:
        self._execute("INSERT INTO restores VALUES (?)", (self.head().seq,))

    def holds(self, position: Position) -> bool:
        """Whether the stored messages go on from this position without a gap."""
        if self._position("WHERE seq = ? AND token = ?", position.seq, position.token):
            return True
        first = self._execute("SELECT previous FROM outbox ORDER BY seq LIMIT 1").fetchone()
        return position.token == (first["previous"] if first else None)

    def tail(self) -> Position:
        """The position just before the oldest message that is still kept."""
        first = self._execute("SELECT seq, previous FROM outbox ORDER BY seq LIMIT 1").fetchone()
        return Position(first["seq"] - 1, first["previous"], 0) if first and first["previous"] else START

    def prune(self, before: float) -> Iterator[int]:
        """Deletes from the old end only, step by step. The last message stays: the next one links to it."""
        query = "SELECT seq, stored_at FROM outbox WHERE seq < ? ORDER BY seq LIMIT 200"
        while True:
            rows = self._execute(query, (self.head().seq,)).fetchall()
            if not (old := list(takewhile(lambda row: row["stored_at"] < before, rows))):
                return
            yield self._execute("DELETE FROM outbox WHERE seq <= ?", (old[-1]["seq"],)).rowcount

    def _position(self, clause: str, *values: object) -> Position | None:
        row = self._execute(f"SELECT seq, token, stored_at FROM outbox {clause} LIMIT 1", values).fetchone()
        return Position(*row) if row else None
