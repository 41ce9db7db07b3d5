"""Copies the write-ahead log into the database. Only the last connection to close does so by itself."""

import sqlite3
import threading
from contextlib import suppress

from slickwatch.errors import StoreError
from slickwatch.home import Home
from slickwatch.store import Store

_EVERY_S = 2.0


def keep_checkpointing(home: Home, stopping: threading.Event) -> None:
    """Whenever the log has changed, until `stopping` is set. A busy or full disk puts it off."""
    log, copied = home.database.resolve().with_name(f"{home.database.resolve().name}-wal"), None
    while not stopping.wait(_EVERY_S):
        with suppress(StoreError, sqlite3.OperationalError, OSError):
            changed = log.stat().st_mtime_ns
            if changed != copied and checkpoint(home):
                copied = changed


def checkpoint(home: Home) -> bool:
    """False if a reader still needs part of the log. It never waits for one.

    Before SQLite 3.51.3, a checkpoint that raced with a writer could corrupt the database. So a second
    connection holds the write lock meanwhile.
    """
    with Store(home) as gate, Store(home) as store, gate.transaction():
        is_busy, logged, copied = store.connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
    return not is_busy and bool(logged == copied)
