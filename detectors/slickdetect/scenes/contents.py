"""What one folder holds, on disk or in a zip. Uses only the standard library."""

import os
import stat
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from slickdetect.common import limits

_GLANCE_ENTRIES = 200


@dataclass(frozen=True)
class Contents:
    name: str
    files: Collection[str]
    folders: Collection[str]
    child: Callable[[str], "Contents"]  # one of `folders`
    others: Collection[str] = ()  # links, pipes and devices

    def files_in(self, folder: str) -> Collection[str]:
        """Empty if there is no such sub-folder, or it cannot be listed."""
        try:
            return self.child(folder).files if folder in self.folders else ()
        except OSError:
            return ()


def contents_of(folder: Path) -> Contents:
    """A folder that has just gone is empty. Raises OSError if it cannot be read."""
    files, folders, others = set[str](), set[str](), set[str]()
    try:
        require_entry(folder)
        with os.scandir(folder) as scan:
            for entry in scan:
                if entry.is_file(follow_symlinks=False):
                    files.add(entry.name)
                else:
                    (folders if entry.is_dir(follow_symlinks=False) else others).add(entry.name)
    except (FileNotFoundError, NotADirectoryError):
        pass
    return Contents(folder.absolute().name, files, folders, lambda name: contents_of(folder / name), others)


def glance_at(folder: Path) -> Contents:
    """As `contents_of`, but a huge folder is not listed: its names are looked up when asked for."""
    with os.scandir(folder) as scan:
        entries = list(islice(scan, _GLANCE_ENTRIES + 1))
    files: Collection[str] = {entry.name for entry in entries if entry.is_file(follow_symlinks=False)}
    folders: Collection[str] = {entry.name for entry in entries if entry.is_dir(follow_symlinks=False)}
    if len(entries) > _GLANCE_ENTRIES:
        files, folders = _Probed(folder, stat.S_IFREG, files), _Probed(folder, stat.S_IFDIR, folders)
    return Contents(folder.absolute().name, files, folders, lambda name: glance_at(folder / name))


@dataclass(frozen=True)
class _Probed(Collection[str]):
    folder: Path
    file_type: int
    seen: Collection[str]

    def __contains__(self, name: object) -> bool:
        return file_type_of(f"{self.folder}/{name}") == self.file_type

    def __iter__(self) -> Iterator[str]:
        return iter(self.seen)

    def __len__(self) -> int:
        return len(self.seen)


def file_type_of(path: str) -> int | None:
    """Such as stat.S_IFREG, without following a link. None if nothing is there."""
    try:
        return stat.S_IFMT(os.lstat(path).st_mode)
    except OSError:
        return None


def require_entry(folder: Path | str) -> None:
    """Raises OSError for a folder without the x permission, which can be listed but not entered."""
    os.stat(f"{folder}/.")  # noqa: PTH116 (pathlib drops the dot)


def contents_among(members: Iterable[str], name: str, depth: int = 0) -> Contents:
    """From the relative paths of an archive's files."""
    files: set[str] = set()
    folders: dict[str, list[str]] = {}
    for member in members:
        first, slash, rest = member.partition("/")
        if slash and depth < limits.MAX_FOLDER_DEPTH:
            folders.setdefault(first, []).append(rest)
        else:
            files.add(member)
    return Contents(name, files, folders, lambda each: contents_among(folders[each], each, depth + 1))
