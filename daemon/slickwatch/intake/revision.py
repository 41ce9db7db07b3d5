"""What can be told about a scene's files without reading its pixels."""

import fcntl
import os
import signal
import stat
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from slickdetect.scenes.discovery import scene_members
from slickdetect.scenes.identity import identifying_parts

_NETWORK_FILESYSTEMS = {"nfs", "nfs4", "cifs", "smb3"}


class Revision(NamedTuple):
    fingerprint: bytes
    size_bytes: int
    changed_at: float  # the latest ctime of its files


def revision_of(path: Path) -> Revision | None:
    """None if the scene is gone. ctime counts too, because `cp -p` keeps an old mtime."""
    if (stamp := _stamp(path)) is None:
        return None
    digest, size_bytes, changed_at = blake2b(digest_size=16), 0, 0.0
    with suppress(OSError):  # What cannot be listed or looked at fails, visibly, when it is searched.
        files, statements = identifying_parts(path)
        digest.update(b"".join(statements))
        for member in files:
            found = member.stat()
            digest.update(repr((member.name, found.st_size, found.st_mtime_ns, found.st_ctime_ns)).encode())
            size_bytes, changed_at = size_bytes + found.st_size, max(changed_at, found.st_ctime)
    return Revision(stamp + digest.digest(), size_bytes, changed_at)


def file_is_untouched(path: str, fingerprint: bytes) -> bool:
    """A tenth of the cost of a revision, for a look at a whole inbox. It is blind to sidecars."""
    return fingerprint[:8] == _stamp(path)


def _stamp(path: str | Path) -> bytes | None:
    """A folder has none of its own, because files that are never read change its ctime too."""
    try:
        found = os.lstat(path)
    except OSError:
        return None
    return (0 if stat.S_ISDIR(found.st_mode) else found.st_ctime_ns).to_bytes(8)


def can_tell_writers(folder: Path) -> bool:
    """Network filesystems refuse a lease whether or not there is a writer."""
    try:
        device = folder.stat().st_dev
        mounts = [
            line.split() for line in os.fsdecode(Path("/proc/self/mountinfo").read_bytes()).splitlines()
        ]
    except OSError:
        return False
    kinds = {
        mount[mount.index("-") + 1]
        for mount in mounts
        if mount[2] == f"{os.major(device)}:{os.minor(device)}"
    }
    return not kinds & _NETWORK_FILESYSTEMS


def has_writer(path: Path) -> bool:
    """True if a program surely has the scene open for writing. Another user's files tell nothing."""
    with suppress(OSError):
        return any(map(_refuses_read_lease, scene_members(path)))
    return False


def _refuses_read_lease(file: Path) -> bool:
    descriptor = os.open(file, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
    try:
        # A writer that comes during the lease raises SIGIO, which kills. SIGURG does nothing.
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except BlockingIOError:
        return True
    finally:
        os.close(descriptor)
    return False
