"""JSON objects, times and counts as they are shown and sent."""

from datetime import UTC, datetime
from typing import Any

Json = dict[str, Any]


def iso_time(unix_s: float) -> str:
    """ISO 8601 in UTC, to the millisecond."""
    return datetime.fromtimestamp(unix_s, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def counted(count: int, noun: str) -> str:
    """A count and its noun: 1 scene, or 2,000 scenes."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
