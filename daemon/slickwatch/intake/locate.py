"""Which scene a path belongs to, found without listing a folder that may hold 100,000 files."""

import stat
from pathlib import Path

from slickdetect.scenes.discovery import dimap_header_name, is_dimap_data, is_product_folder, is_scene_file
from slickdetect.scenes.rules import is_temporary


def scene_of(inbox: Path, name: str) -> str | None:
    """The name of the scene that this path is, or is part of. None for anything else, or for nothing."""
    parts = name.split("/")
    try:
        for depth in range(1, len(parts)):
            folder = inbox.joinpath(*parts[:depth])
            if is_temporary(folder.name) or folder.is_symlink():
                return None
            if is_dimap_data(folder):
                return scene_of(inbox, str(dimap_header_name("/".join(parts[:depth]))))
            if is_product_folder(folder):
                return "/".join(parts[:depth])
        if is_temporary(parts[-1]):
            return None
        path = inbox / name
        mode = path.lstat().st_mode
    except OSError:
        return None
    if stat.S_ISDIR(mode) and is_dimap_data(path):
        return scene_of(inbox, str(dimap_header_name(name)))
    is_scene = is_product_folder(path) if stat.S_ISDIR(mode) else stat.S_ISREG(mode) and is_scene_file(path)
    return name if is_scene else None
