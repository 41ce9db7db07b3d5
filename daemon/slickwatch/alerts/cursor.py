"""A subscriber's position, kept in a file."""

import os
from pathlib import Path

import orjson

from slickdetect.errors import UsageError
from slickwatch.store.position import Position

_VERSION = 1
_RECORD_BYTES = 160


class CursorFile:
    """One short record of fixed length, overwritten in place: cheap enough to save after every message."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o644)
        except OSError as error:
            raise UsageError(f"cannot keep a cursor in {path}: {error.strerror}; name another file") from None

    def load(self) -> Position | None:
        text = os.pread(self._descriptor, _RECORD_BYTES + 1, 0)
        if not text:
            return None
        try:
            record = orjson.loads(text)
            position = Position.parse(record)
        except ValueError:
            raise UsageError(f"{self._path} is not a slickwatch cursor; remove it or name another") from None
        if record.get("version") != _VERSION:
            raise UsageError(f"{self._path} was written by a newer slickwatch; upgrade slickwatch")
        return position

    def save(self, position: Position) -> None:
        record = orjson.dumps({"version": _VERSION, **position._asdict()})
        os.pwrite(self._descriptor, record.ljust(_RECORD_BYTES - 1) + b"\n", 0)

    def close(self) -> None:
        os.close(self._descriptor)
