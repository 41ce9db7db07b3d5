"""Scans, which find whatever events miss. They run in short slices, so a huge inbox costs little CPU."""

import math
import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from slickdetect.common.text import printable
from slickdetect.scenes.contents import require_entry
from slickdetect.scenes.discovery import is_dimap_data, is_product_folder, is_scene_file
from slickdetect.scenes.rules import is_temporary
from slickwatch.intake.revision import file_is_untouched, revision_of

_SLICE_S = 0.002
_REST_S = 1.0
# A folder can change again within one tick of a coarse clock, and keep its mtime.
_COARSEST_TICK_S = 2.0


class Scans:
    """Three go round at once: of changed folders for new names, and of recent and all scenes for changes.

    `known` maps each name that was taken in to its fingerprint. `on_name` is told what deserves a look.
    """

    def __init__(
        self, inbox: Path, known: Mapping[str, bytes | None], on_name: Callable[[str], None]
    ) -> None:
        self._inbox, self._known, self._on_name = inbox, known, on_name
        self._listed: dict[str, tuple[int | None, list[str]]] = {}
        self._unreadable: dict[str, str] = {}
        self._urgent: Iterator[None] | None = None
        self.recent: deque[str] = deque(maxlen=20)
        self._starts: list[Callable[[], Iterator[None]]] = [
            lambda: self._walk(thorough=False),
            lambda: self._compare(self.recent),
            lambda: self._compare(self._known),
        ]
        self._rounds = [start() for start in self._starts]
        self.due_at = math.inf

    @property
    def problem(self) -> str | None:
        return next(iter(list(self._unreadable.values())), None)

    def is_catching_up(self) -> bool:
        return self._urgent is not None

    def distrust(self) -> None:
        """Look at everything, without rest, because events may have been missed."""
        self._urgent, self.due_at = self._walk(thorough=True), 0

    def advance(self) -> None:
        if self._urgent:
            if not _run_slice(self._urgent):
                self._urgent = None
            return
        for index, start in enumerate(self._starts):
            if not _run_slice(self._rounds[index]):
                self._rounds[index] = start()
        self.due_at = time.monotonic() + _REST_S

    def _compare(self, names: Iterable[str]) -> Iterator[None]:
        for name in list(names):
            revision = revision_of(self._inbox / name)
            if name in self._known and (revision is None or revision.fingerprint != self._known[name]):
                self._on_name(name)
            yield

    def _walk(self, *, thorough: bool) -> Iterator[None]:
        listed, unreadable, pending = {}, {}, [""]
        while pending:
            prefix = pending.pop()
            folder = f"{self._inbox}/{prefix}"
            try:
                require_entry(folder)
                mtime_ns = os.stat(folder).st_mtime_ns  # noqa: PTH116 (pathlib would triple the cost)
                listed_mtime_ns, subfolders = self._listed.get(prefix, (None, []))
                if thorough or mtime_ns != listed_mtime_ns:
                    is_fresh = abs(time.time() - mtime_ns / 1e9) < _COARSEST_TICK_S
                    listed_mtime_ns, subfolders = None if is_fresh else mtime_ns, []
                    yield from self._list(prefix, subfolders, thorough)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                unreadable[prefix] = f"the folder {printable(folder)} cannot be read: {error.strerror}"
                continue
            listed[prefix] = listed_mtime_ns, subfolders
            pending += subfolders
            yield
        self._listed, self._unreadable = listed, unreadable

    def _list(self, prefix: str, subfolders: list[str], thorough: bool) -> Iterator[None]:
        with os.scandir(f"{self._inbox}/{prefix}") as entries:
            for entry in entries:
                name = prefix + entry.name
                if fingerprint := self._known.get(name):
                    if thorough and (entry.is_dir() or not file_is_untouched(entry.path, fingerprint)):
                        self._on_name(name)
                elif entry.is_file(follow_symlinks=False):
                    if is_scene_file(Path(entry.path)):
                        self._on_name(name)
                elif entry.is_dir(follow_symlinks=False) and not is_temporary(entry.name):
                    if is_dimap_data(Path(entry.path)) or is_product_folder(Path(entry.path)):
                        self._on_name(name)
                    else:
                        subfolders.append(f"{name}/")
                yield


def _run_slice(scan: Iterator[None]) -> bool:
    """False if the scan has come to its end."""
    end = time.monotonic() + _SLICE_S
    return any(time.monotonic() > end for _ in scan)
