"""The [[notify]] tables of the settings file: who is told of what, and where."""

import os
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from slickdetect.common.text import printable
from slickdetect.errors import UsageError
from slickwatch.settings import values

HEADING = "notify"
EVENTS = ("alert", "health", "possible", "failed", "review", "update")
_LONGEST_NAME = 64
_LONGEST_URL = 8192


@dataclass(frozen=True, kw_only=True)
class Route:
    """Each field is a key of its table. `url` is a secret, and no error message repeats it."""

    name: str
    url: str | None = field(default=None, repr=False)
    url_from: str | None = field(default=None, repr=False)
    zones: tuple[str, ...] = ()
    min_area_km2: float = 0
    max_age_hours: float = 48
    on: tuple[str, ...] = ("alert", "health")
    digest: str | None = None
    health_after_minutes: float = 1

    def address(self, home: Path) -> str:
        """Its URL, which is read anew from a variable or file. Raises UsageError."""
        if self.url_from is None:
            return self.url or ""
        if url := os.environ.get(self.url_from.removeprefix("$"), "").strip():
            return url
        try:
            with values.path(self.url_from, home).open(encoding="utf-8-sig") as file:
                return file.read(_LONGEST_URL).strip()
        except OSError as error:
            cause = error.strerror
        except ValueError:
            cause = "it is not UTF-8 text"
        raise UsageError(f"url_from names no variable that is set, and no file that can be read ({cause})")


def read_routes(tables: object, settings: Collection[str]) -> tuple[Route, ...]:
    """`settings` are the names of the file's other keys. Raises ValueError with a whole sentence."""
    listed = [tables] if isinstance(tables, dict) else tables
    if not (isinstance(listed, list) and all(isinstance(table, dict) for table in listed)):
        raise ValueError(f"start each route with a line [[{HEADING}]], and give it a name and a url")
    routes: dict[str, Route] = {}
    for number, table in enumerate(listed, start=1):
        try:
            route = _route(table, settings)
        except ValueError as error:
            raise ValueError(f"[[{HEADING}]] number {number}: {error}") from None
        if routes.setdefault(route.name.casefold(), route) is not route:
            raise ValueError(f"two routes are named {route.name}; each needs a name of its own")
    return tuple(routes.values())


def _route(table: dict[str, Any], settings: Collection[str]) -> Route:
    found: dict[str, Any] = {}
    for key, value in table.items():
        name = key.lower().replace("-", "_")
        if name in settings:
            raise ValueError(f"{name} is a setting of the service; move it above the first [[{HEADING}]]")
        if name not in _PARSERS:
            meant = get_close_matches(name, _PARSERS, n=1)
            hint = f"did you mean {meant[0]}?" if meant else f"a route has {', '.join(_PARSERS)}"
            raise ValueError(f"unknown key {key!r}; {hint}")
        if name in found:
            raise ValueError(f"{name} is set twice")
        try:
            found[name] = _PARSERS[name](value)
        except ValueError as error:
            raise ValueError(f"{name} {error}") from None
    if "name" not in found:
        raise ValueError('it needs a name, such as name = "duty"')
    if ("url" in found) == ("url_from" in found):
        raise ValueError("it needs either url or url_from")
    return Route(**found)


def _text(value: object) -> str:
    if not (isinstance(value, str) and value.strip()):
        raise ValueError("must be one quoted text")
    return value.strip()


def _name(value: object) -> str:
    name = _text(value)
    if len(name) > _LONGEST_NAME or printable(name) != name or "://" in name:
        raise ValueError(f'must be a label of up to {_LONGEST_NAME} characters, such as "duty"')
    return name


def _source(value: object) -> str:
    if "://" in _text(value):
        raise ValueError("must name a variable or a file; give the address itself as url")
    return _text(value)


def _texts(value: object) -> tuple[str, ...]:
    listed: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(each, str) and each.strip() for each in listed):
        raise ValueError('must be a list of quoted texts, such as ["one", "two"]')
    return tuple(each.strip() for each in listed)


def _events(value: object) -> tuple[str, ...]:
    events = tuple(each.lower() for each in _texts(value))
    if unknown := [each for each in events if each not in EVENTS]:
        raise ValueError(f"may list {', '.join(EVENTS)}, but not {unknown[0]!r}")
    return events


def _digest(value: object) -> str | None:
    text = str(value).strip()
    if not re.fullmatch(r"[\d:]+|off", text, re.IGNORECASE):
        raise ValueError('must be a time in UTC such as "07:00"')
    time = values.time_of_day(text, Path())
    return None if time == "off" else time


def _number(highest: float) -> Callable[[object], float]:
    return lambda value: values.number(0, highest)(str(value), Path())


_PARSERS: dict[str, Callable[[object], object]] = {
    "name": _name,
    "url": _text,
    "url_from": _source,
    "zones": _texts,
    "min_area_km2": _number(1e6),
    "max_age_hours": _number(1e9),
    "on": _events,
    "digest": _digest,
    "health_after_minutes": _number(10_080),
}
