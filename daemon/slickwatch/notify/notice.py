"""What a person is told, apart from the form that any one service wants it in."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

import orjson

_VERSION = 1


class Fact(NamedTuple):
    """One line. `brief` stands for it where room is short; without one, the line is then left out."""

    label: str
    text: str
    brief: str = ""


@dataclass(frozen=True, kw_only=True)
class Notice:
    """The headline holds no user's text, because services put it in headers and few escape it there."""

    kind: str
    headline: str
    severity: Literal["info", "success", "warning", "failure"] = "info"
    acquired_at: float | None = None  # Its age is added when it is sent.
    scene: str | None = None
    facts: list[Fact] = field(default_factory=list)
    page: str = ""  # in the console, such as review/REPORT/1
    picture: str | None = None  # within the home's reports
    area_km2: float = 0

    @property
    def about(self) -> str:
        """For health and the log."""
        return f"the {self.kind} message" + (f" for {self.scene}" if self.scene else "")

    def title(self, now: float) -> str:
        if self.acquired_at is None:
            return self.headline
        return f"{self.headline}, {age_in_words(now - self.acquired_at)}"

    def to_json(self) -> str:
        return orjson.dumps({**vars(self), "version": _VERSION}, default=list).decode()

    @classmethod
    def from_json(cls, text: str) -> Self:
        members = orjson.loads(text)
        del members["version"]
        return cls(**members | {"facts": [Fact(*fact) for fact in members["facts"]]})


def age_in_words(seconds: float) -> str:
    """Such as "40 min ago", "5 h ago" or "3 days ago"."""
    minutes = round(seconds / 60)
    if minutes < 1:
        return "just now"
    if minutes < 120:
        return f"{minutes} min ago"
    return f"{round(minutes / 60)} h ago" if minutes < 48 * 60 else f"{round(minutes / 1440):,} days ago"
