"""What a user can choose about detection. Imports nothing heavy, so the command line can use it."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Literal

# The options that each name a file or a folder of context.
CONTEXT_INPUTS = ("ais", "sites", "weather", "sea_ice")


class Units(StrEnum):
    """What a pixel's value means. Counts are amplitude on an unknown scale."""

    COUNTS = "counts"
    AMPLITUDE = "amplitude"
    POWER = "power"
    DB = "db"
    PICTURE = "picture"


@dataclass(frozen=True, kw_only=True)
class DetectionOptions:
    """None leaves the choice to the model (theta), the file (units, pixel size) or the detector."""

    theta: float | None = None
    units: Units | None = None
    pixel_size_m: float | None = None
    land: Path | Literal["world", "none"] = "world"
    watch_zones: Path | None = None
    mute_zones: Path | None = None
    mute_classifier: Path | None = None
    tile_size: int | None = None
    ais: Path | None = None
    # Where someone else keeps the index of `ais` up to date. None indexes as needed, in the user's cache.
    ais_index: Path | None = None
    sites: Path | None = None
    weather: Path | None = None
    sea_ice: Path | None = None
    context_wait_s: float = 5.0
