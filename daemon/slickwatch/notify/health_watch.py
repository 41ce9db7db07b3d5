"""Tells a route of a problem once it has lasted, and again when it has cleared."""

import re
import time
from collections.abc import Sequence

from slickwatch.notify.notice import Fact, Notice


class HealthWatch:
    """`told` is what the route last heard. Nothing is queued, so a full disk can still be told of."""

    def __init__(self, told: list[str]) -> None:
        self.told = told
        self._first_seen: dict[str, float] = {}
        self._last_seen = dict.fromkeys(map(_kind, told), time.monotonic())
        self._sentences = {_kind(problem): problem for problem in told}

    def lasting(self, problems: Sequence[str], after_s: float) -> list[str]:
        """Given the problems of this moment, those that count. One stays until it has been gone a while."""
        now = time.monotonic()
        for problem in problems:
            kind = _kind(problem)
            self._first_seen.setdefault(kind, now)
            self._last_seen[kind], self._sentences[kind] = now, problem
        for kind in [kind for kind, at in self._last_seen.items() if now - at > after_s / 2]:
            del self._last_seen[kind], self._sentences[kind]
            self._first_seen.pop(kind, None)
        told = set(map(_kind, self.told))
        return [
            problem
            for kind, problem in self._sentences.items()
            if kind in told or self._last_seen[kind] - self._first_seen.get(kind, now) >= after_s
        ]

    def news(self, lasting: list[str]) -> Notice | None:
        """What to send so that the route has heard just these."""
        kinds = set(map(_kind, lasting))
        if kinds == set(map(_kind, self.told)):
            return None
        facts = [Fact("Problem", problem, problem) for problem in lasting]
        facts += [Fact("Cleared", each, f"cleared: {each}") for each in self.told if _kind(each) not in kinds]
        return Notice(
            kind="health",
            headline="slickwatch needs attention" if lasting else "slickwatch is healthy again",
            severity="failure" if lasting else "success",
            facts=facts,
            page="health",
        )


def _kind(problem: str) -> str:
    """Counts, times and the details after a colon change while a problem stays the same."""
    subject = problem.partition(": ")[0]
    return re.sub(r"(?<![\w.-])\d[\d,.]*|s\b", "", subject)
