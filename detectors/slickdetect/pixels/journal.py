"""A project's record: a line of JSON for each change, on disk before the change is acknowledged."""

import fcntl
import os
from pathlib import Path
from typing import Any

import orjson

from slickdetect.common.files import sync
from slickdetect.pixels.classes import TeachingError
from slickdetect.pixels.features import FEATURE_VERSION

Event = dict[str, Any]

_HEADER = {"format": "slickwatch-pixel-project", "version": 1, "feature_version": FEATURE_VERSION}


class Journal:
    """Holds the file's lock until it is closed or the process ends."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._length = 0
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("a+b", buffering=0)
        except OSError as error:
            raise TeachingError(f"cannot open the project {path.parent}: {error.strerror}") from None

    def start(self) -> list[Event]:
        """Takes the lock and returns the changes so far."""
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise TeachingError(f"the project {self.path.parent} is already open elsewhere") from None
        *lines, last = self.path.read_bytes().split(b"\n")
        self._length = sum(len(line) + 1 for line in lines)
        # A last line without its end was never acknowledged. The next change overwrites it.
        if not lines and orjson.dumps(_HEADER).startswith(last):
            self.append(_HEADER)
            sync(self.path.parent)
            sync(self.path.parent.parent)
            return []
        header, *events = (self._parse(line, number) for number, line in enumerate(lines or [last], 1))
        if header.get("format") != _HEADER["format"]:
            raise TeachingError(f"{self.path} is not a teaching project")
        if header != _HEADER:
            raise TeachingError(f"{self.path} was written by another version: upgrade slickwatch")
        return events

    def append(self, event: Event) -> None:
        line = orjson.dumps(event) + b"\n"
        try:
            self._file.truncate(self._length)
            written = 0
            while written < len(line):
                written += self._file.write(line[written:])
            os.fsync(self._file.fileno())
        except OSError as error:
            raise TeachingError(f"cannot write {self.path}: {error.strerror}") from None
        self._length += len(line)

    def damaged(self, line_number: int) -> TeachingError:
        return TeachingError(f"line {line_number} of {self.path} is damaged: mend or remove that line")

    def close(self) -> None:
        self._file.close()

    def _parse(self, line: bytes, number: int) -> Event:
        try:
            return dict(orjson.loads(line))
        except (ValueError, TypeError):
            raise self.damaged(number) from None
