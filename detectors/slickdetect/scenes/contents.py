"""What one folder holds, on disk or in a zip. Uses only the standard library."""

import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from slickdetect.common import limits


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
