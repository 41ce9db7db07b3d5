"""The index of a file or folder of AIS: a Parquet file for each of its files, and a catalogue of them.

It is only a cache. Whatever is deleted from it is made again from the files when a scene needs it.
"""

import fcntl
import os
import shutil
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from pathlib import Path

import orjson
from blake3 import blake3

from slickdetect.common.files import FileState, file_state, replacing
from slickdetect.common.text import printable
from slickdetect.context.ais.conversion import convert, is_ais_name
from slickdetect.context.ais.engine import AisFileError, require_extra
from slickdetect.errors import UsageError

# An index of another version is made anew.
FORMAT_VERSION = 1
KEEP_DAYS = 30.0
_SAVE_EVERY_S = 2.0
# Such a file is tried again, since a change of permissions leaves its key as it was.
_UNREADABLE = "it cannot be opened"


@dataclass(frozen=True)
class Entry:
    """One state of one AIS file. `key` changes with it."""

    key: str
    name: str
    positions: int = 0
    lines: int = 0
    hours: list[int] = field(default_factory=list)
    refusal: str | None = None
    is_expired: bool = False

    def has_any(self, hours: Collection[int]) -> bool:
        return any(hour in hours for hour in self.hours)


def user_cache() -> Path:
    """Where indexes are kept outside a service."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "slickwatch" / "ais-index"


@dataclass(frozen=True)
class AisIndex:
    ais: Path
    cache: Path  # may hold the indexes of several files and folders

    @property
    def folder(self) -> Path:
        digest = blake3(os.fsencode(self.ais.absolute())).hexdigest(8)
        return self.cache / f"v{FORMAT_VERSION}-{digest}"

    def part(self, entry: Entry) -> Path:
        return self.folder / f"{entry.key}.parquet"

    def entries(self) -> list[Entry] | None:
        """What has been indexed, or None before the first update. It never looks at the AIS files."""
        try:
            return _read_catalogue(self._catalogue, file_state([self._catalogue]))
        except (OSError, ValueError, TypeError):
            return None

    def files(self) -> dict[str, Path]:
        """The AIS files by key, newest first. Raises UsageError if their folder is gone."""
        if not os.access(self.ais, os.R_OK):
            raise UsageError(f"cannot read the AIS at {self.ais}")
        found = []
        for path in self.ais.rglob("*") if self.ais.is_dir() else [self.ais]:
            with suppress(FileNotFoundError):
                if path == self.ais or (is_ais_name(path.relative_to(self.ais)) and path.is_file()):
                    state = path.stat()
                    identity = repr((path.relative_to(self.ais), state.st_size, state.st_mtime_ns))
                    found.append((-state.st_mtime_ns, blake3(identity.encode()).hexdigest(12), path))
        return {key: path for _, key, path in sorted(found) if self.cache not in path.parents}

    def update(
        self,
        wanted_hours: Collection[int] = (),
        keep_days: float = KEEP_DAYS,
        tell: Callable[[Entry], object] = lambda _entry: None,
    ) -> list[Entry]:
        """Indexes new and changed files, and expired ones with `wanted_hours`. Forgets files that are gone.

        A file's positions expire when nothing has used them for `keep_days`; 0 keeps them.
        """
        require_extra()
        with self._locked():
            before, files, saved_at = self.entries(), self.files(), time.monotonic()
            entries = {entry.key: entry for entry in before or ()}
            for key, path in files.items():
                if key in entries and not self._is_missing(entries[key], wanted_hours):
                    continue
                if (entry := self._convert(key, path)) and entry != entries.get(key):
                    entries = {known: each for known, each in entries.items() if each.name != entry.name}
                    entries[key] = entry
                    tell(entry)
                if time.monotonic() > saved_at + _SAVE_EVERY_S:
                    self._save(list(entries.values()))
                    saved_at = time.monotonic()
            oldest = time.time() - 86_400 * keep_days if keep_days else 0
            current = [
                self._aged(each, oldest, wanted_hours) for key, each in entries.items() if key in files
            ]
            if current != before:
                self._save(current)
            self._sweep(current, oldest)
        return current

    @property
    def _catalogue(self) -> Path:
        return self.folder / "catalogue.json"

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with (self.folder / "lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                yield
        except OSError as error:
            raise UsageError(f"cannot index AIS in {self.cache}: {error.strerror or error}") from None

    def _is_missing(self, entry: Entry, wanted_hours: Collection[int]) -> bool:
        if entry.refusal:
            return entry.refusal.startswith(_UNREADABLE)
        return entry.has_any(wanted_hours) if entry.is_expired else not self.part(entry).exists()

    def _convert(self, key: str, path: Path) -> Entry | None:
        entry = Entry(key, printable(str(path.relative_to(self.ais)) if path != self.ais else path.name))
        try:
            return replace(entry, **asdict(convert(path, self.part(entry))))
        except AisFileError as error:
            return replace(entry, refusal=printable(str(error)))
        except OSError as error:
            if error.filename != str(path):
                raise
            return replace(entry, refusal=f"{_UNREADABLE}: {error.strerror}") if path.exists() else None

    def _aged(self, entry: Entry, oldest: float, wanted_hours: Collection[int]) -> Entry:
        if entry.refusal or entry.is_expired:
            return entry
        if entry.has_any(wanted_hours):
            self.part(entry).touch()
        return replace(entry, is_expired=self.part(entry).stat().st_mtime < oldest)

    def _save(self, entries: list[Entry]) -> None:
        with replacing(self._catalogue) as draft:
            draft.write_bytes(orjson.dumps(entries))

    def _sweep(self, entries: list[Entry], oldest: float) -> None:
        """Deletes parts that no entry needs, what a crash left, and other indexes that have gone unused."""
        kept = {self.part(entry).name for entry in entries if not entry.is_expired}
        for path in self.folder.iterdir():
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            elif path.suffix in (".parquet", ".part") and path.name not in kept:
                path.unlink()
        for lock in self.cache.glob("v*-*/lock"):
            with suppress(FileNotFoundError):
                if lock.parent != self.folder and lock.stat().st_mtime < oldest:
                    shutil.rmtree(lock.parent, ignore_errors=True)


@lru_cache(maxsize=2)
def _read_catalogue(path: Path, _state: FileState) -> list[Entry]:
    return [Entry(**each) for each in orjson.loads(path.read_bytes())]
