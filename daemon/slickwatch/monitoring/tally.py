"""Counts and timings since the service started, kept as plain JSON types for `metrics`."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from slickdetect.common.outcomes import Outcome

_BOUNDS_S = (0.005, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600, 3600)
_OUTCOMES = (*(outcome.value for outcome in Outcome), "duplicate", "failed", "put_back")


@dataclass
class Tally:
    # Zeros from the start, because Prometheus sees no increase in a counter that appears at 1.
    outcomes: dict[str, int] = field(default_factory=lambda: dict.fromkeys(_OUTCOMES, 0))
    seconds: dict[str, float] = field(default_factory=dict)
    spread: dict[str, list[int]] = field(default_factory=dict)

    def add(self, entry: Mapping[str, Any], search_s: float, since_arrival_s: float) -> None:
        """`entry` is what the log says of a try at a scene."""
        state = str(entry["state"])
        outcome = entry["outcome"] if state == "done" else state
        self.outcomes[outcome if outcome in _OUTCOMES else "put_back"] += 1
        if "stage_seconds" not in entry:
            return
        whole = {"queue": max(0, since_arrival_s - search_s), "arrival_to_message": since_arrival_s}
        for stage, seconds in (entry["stage_seconds"] | whole).items():
            self.seconds[stage] = self.seconds.get(stage, 0) + seconds
            self.spread.setdefault(stage, [0] * (len(_BOUNDS_S) + 1))[bisect_left(_BOUNDS_S, seconds)] += 1

    def buckets(self, stage: str) -> list[tuple[str, float]]:
        """Each upper bound, with how many times were within it."""
        return list(zip([*map(str, _BOUNDS_S), "+Inf"], accumulate(self.spread[stage]), strict=True))
