"""When a message that was not taken is tried again. Routes and `subscribe` share these rules."""

import time
from collections.abc import Hashable
from http import HTTPStatus

ANSWER_S = 30
_FIRST_WAIT_S, _LONGEST_WAIT_S = 0.5, 30.0


def is_refusal(status: int) -> bool:
    """Whether an HTTP status may be about this one message, where others say "not now" to all."""
    return 400 <= status <= 500 and status not in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


class Retries:
    """Each message waits twice as long after each failure. It is not stored: a restart tries all at once."""

    def __init__(self) -> None:
        self._failures: dict[Hashable, int] = {}
        self._due_at: dict[Hashable, float] = {}

    def failures(self, message: Hashable) -> int:
        return self._failures.get(message, 0)

    def is_due(self, message: Hashable) -> bool:
        return self._due_at.get(message, 0) <= time.monotonic()

    def note_failure(self, message: Hashable) -> float:
        """Returns the seconds until its next try."""
        wait_s: float = min(_FIRST_WAIT_S * 2 ** min(self.failures(message), 16), _LONGEST_WAIT_S)
        self._failures[message] = self.failures(message) + 1
        self._due_at[message] = time.monotonic() + wait_s
        return wait_s

    def forget(self, message: Hashable) -> None:
        self._failures.pop(message, None)
        self._due_at.pop(message, None)

    def hurry(self) -> None:
        """Make every message due, because the destination is back or has changed."""
        self._due_at.clear()
