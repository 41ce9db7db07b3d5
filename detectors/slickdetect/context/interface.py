"""What a kind of context is given, and what it gives back. `kinds.py` lists the kinds and runs them.

A kind works on a report's own JSON, so it can also be run again on a stored report when its files come late.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from slickdetect.context.advection import Field, Weather
from slickdetect.errors import SlickError
from slickdetect.options import DetectionOptions

Json = dict[str, Any]


class NotCoveredError(SlickError):
    """The user's files say nothing of this scene's time or place. The report quotes the message."""


@dataclass(frozen=True)
class Sighting:
    """Some regions of one scene. A kind reads them, and never changes them."""

    scene: Json  # the report's `scene`
    regions: Sequence[Json]  # GeoJSON Features
    options: DetectionOptions
    weather: Weather = field(default_factory=Weather)
    sea_ice: Field | None = None  # the concentration, from 0 to 1

    @property
    def time(self) -> float:
        """Of the acquisition, in seconds since 1970. Raises NotCoveredError."""
        return acquired_at(self.scene)


@dataclass(frozen=True)
class Facts:
    """What a kind found."""

    # New properties for each of the sighting's regions, in order. `flags` maps each flag to a boolean.
    regions: Sequence[Json] = ()
    notes: Json = field(default_factory=dict)  # entries of the scene's `context`, each made by `note`


@dataclass(frozen=True)
class Kind:
    """One kind of context."""

    # The options that name its files. If `gather` raises, the scene's `context` says why under each.
    inputs: tuple[str, ...]
    blank: Json  # the properties of a region that it knows nothing of
    # Called only for a scene with a position, even when none of its inputs is given.
    gather: Callable[[Sighting], Facts]


def note(state: str, text: str | None = None) -> Json:
    """An entry of the scene's `context`. `state` is "used", "missing", "failed" or "not_given"."""
    return {"state": state, "note": text}


def acquired_at(scene: Json) -> float:
    """Of a report's `scene`, in seconds since 1970. Raises NotCoveredError."""
    if scene["acquired"] is None:
        raise NotCoveredError("The scene has no time of acquisition.")
    return datetime.fromisoformat(scene["acquired"]).timestamp()
