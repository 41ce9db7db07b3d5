"""Where `subscribe` keeps its place when it is not told."""

import fcntl
import os
import re
import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from pathlib import Path

from slickdetect.errors import UsageError
from slickwatch.home import is_locked

_HANDED_ON_WITHIN_S = 30 * 86_400


def aside_of(cursor: Path) -> Path:
    """The folder for the messages that a forwarder's destination has refused."""
    return cursor.with_name(f"{cursor.name}.refused")


@contextmanager
def default_cursor(
    replay: str, topics: Collection[str], destination: str | None, *, as_json: bool
) -> Iterator[Path]:
    """Each kind of consumer has its own, or a glance in a terminal would take alerts from a program.

    A new destination takes over from the forwarder that stopped last, since its URL has probably changed.
    """
    folder = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "slickwatch"
    feed = re.sub(r"[^A-Za-z0-9.]+", "-", replay)
    if set(topics) != {"alert"}:
        feed += "".join(f"+{topic}" for topic in sorted(set(topics)))
    if destination:
        cursor = folder / f"{feed}-{blake2b(os.fsencode(destination), digest_size=6).hexdigest()}.cursor"
        earlier = [each for each in folder.glob(f"{feed}-{'[0-9a-f]' * 12}.cursor") if _was_left(each)]
    else:
        cursor, earlier = folder / f"{feed}{'' if as_json else '.plain'}.cursor", [folder / f"{feed}.cursor"]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not cursor.exists() and (earlier := [each for each in earlier if each.exists()]):
            _take_over(max(earlier, key=lambda each: each.stat().st_mtime), cursor)
        in_use = cursor.open("ab")
    except OSError as error:
        raise UsageError(f"cannot keep a cursor in {cursor}: {error.strerror}; name another file") from None
    with in_use:
        with suppress(BlockingIOError):
            fcntl.flock(in_use, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield cursor


def _was_left(cursor: Path) -> bool:
    return time.time() - cursor.stat().st_mtime < _HANDED_ON_WITHIN_S and not is_locked(cursor)


def _take_over(earlier: Path, cursor: Path) -> None:
    """By copying, so that the earlier one loses nothing if it comes back."""
    if aside_of(earlier).is_dir():
        shutil.copytree(aside_of(earlier), aside_of(cursor), dirs_exist_ok=True)
    shutil.copyfile(earlier, cursor)
