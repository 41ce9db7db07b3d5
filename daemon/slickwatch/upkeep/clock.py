"""The time by which retention judges age. A clock that jumps is believed only once it has held for long."""

import time
from typing import NamedTuple

from slickwatch.store import Store

_DAY_S = 86_400
_BELIEVABLE_JUMP_S = 3 * _DAY_S
_BELIEVED_AFTER_S = 30 * _DAY_S
_STAMPS = {"outbox": "seq", "results": "number"}


class Reading(NamedTuple):
    now: float
    is_believed: bool  # whether that is the machine's own time


def read_clock(store: Store, ran_s: float = 0, *, trust: bool = False) -> Reading:
    """`ran_s` have passed on a clock that cannot be set since this process last asked."""
    execute, now = store.connection.execute, time.time()
    with store.transaction():
        last_at, doubted_s = execute("SELECT at, doubted_s FROM trusted_time").fetchone() or (now, 0)
        expected, doubted_s = last_at + ran_s, doubted_s + ran_s
        is_believed = trust or abs(now - expected) <= _BELIEVABLE_JUMP_S or doubted_s >= _BELIEVED_AFTER_S
        execute("DELETE FROM trusted_time")
        execute("INSERT INTO trusted_time VALUES (?, ?)", (now, 0) if is_believed else (expected, doubted_s))
    if is_believed:
        _take_back_future_stamps(store, now)
    return Reading(now if is_believed else min(now, expected), is_believed)


def _take_back_future_stamps(store: Store, now: float) -> None:
    """A row is no younger than the next. One from the future would stop pruning, and hide a silent feed."""
    execute, times = store.connection.execute, {"now": now, "far": now + _BELIEVABLE_JUMP_S}
    if not execute("SELECT 1 FROM outbox WHERE stored_at > :far LIMIT 1", times).fetchall():
        return
    with store.transaction():
        for table, order in _STAMPS.items():
            following = f"""SELECT stored_at FROM {table} AS next WHERE next.{order} > {table}.{order}
                            AND next.stored_at <= :far ORDER BY next.{order} LIMIT 1"""
            execute(
                f"UPDATE {table} SET stored_at = coalesce(({following}), :now) WHERE stored_at > :far", times
            )
        execute(
            "UPDATE scenes SET updated_at = :now, arrived_at = min(arrived_at, :now) WHERE updated_at > :far",
            times,
        )
