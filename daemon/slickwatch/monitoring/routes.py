"""How each route and forwarder is doing, as health, metrics and the console give it."""

import time
from contextlib import suppress

from slickdetect.common.text import printable
from slickwatch.home import Home
from slickwatch.store import Store
from slickwatch.text import Json, counted, iso_time

# A failure that the next try mends is no problem.
_PATIENCE_S = 5.0
# A forwarder renews its note at every try.
_NOTE_HOLDS_S = 300.0


def route_states(store: Store) -> list[Json]:
    """For each route in force: its last success, and what is waiting or stuck."""
    states, now = [], time.time()
    for route in store.routes.active().values():
        waiting = store.routes.waiting(route.name)
        stuck = [each for each in waiting if each.failing_since and each.failing_since < now - _PATIENCE_S]
        is_failing = route.failing_since is not None and route.failing_since < now - _PATIENCE_S
        states.append(
            {
                "name": route.name,
                "last_success_at": iso_time(route.last_success_at) if route.last_success_at else None,
                "waiting": len(waiting),
                "stuck": len(stuck),
                "oldest_stuck": printable(stuck[0].about) if stuck else None,
                "stuck_since": iso_time(stuck[0].queued_at) if stuck else None,
                "error": stuck[0].error if stuck else route.error if is_failing else None,
            }
        )
    return states


def stuck_routes(store: Store) -> list[str]:
    """A sentence for each route that cannot deliver."""
    return [
        f"the route {state['name']} cannot deliver: {_what_is_stuck(state)}{state['error']}"
        for state in route_states(store)
        if state["error"]
    ]


def stuck_forwarders(home: Home) -> list[str]:
    """The notes that `subscribe --home` leaves while its webhook or command does not take a message."""
    notes = []
    for note in sorted(home.forwarders.glob("[!.]*")):
        with suppress(OSError):
            if time.time() - note.stat().st_mtime < _NOTE_HOLDS_S:
                notes.append(printable(note.read_text(encoding="utf-8", errors="replace")))
    return notes


def _what_is_stuck(state: Json) -> str:
    if not state["stuck"]:
        return ""
    others = f" and {counted(state['stuck'] - 1, 'other')} are" if state["stuck"] > 1 else " is"
    return f"{state['oldest_stuck']}{others} stuck; "
