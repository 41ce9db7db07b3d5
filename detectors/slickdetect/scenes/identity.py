"""A scene's id: a hash of its content, whatever its name."""

from pathlib import Path

from slickdetect.common.hashing import Piece, joined, piece_hash, pieces
from slickdetect.errors import SceneError, unreadable_as_scene_error
from slickdetect.scenes.discovery import context_members, scene_members


def scene_id(path: Path) -> str:
    """32 hexadecimal digits. Raises SceneError."""
    return joined(map(scene_piece_hash, scene_pieces(path)))


def scene_pieces(path: Path) -> list[Piece]:
    """Covers the sidecars that are read, and of a product folder the files that detection may read."""
    with unreadable_as_scene_error():
        if not (path.is_dir() or path.is_file()):
            raise SceneError("not a regular file" if path.exists() else "no such file or folder")
        context = context_members(path)
        return pieces(file for file in scene_members(path) if file not in context)


def scene_piece_hash(piece: Piece) -> bytes:
    """Raises SceneError."""
    with unreadable_as_scene_error():
        return piece_hash(piece)
