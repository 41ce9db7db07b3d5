"""Hashes the content of files. Pieces are hashed apart, so that workers can share the work."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from blake3 import blake3

# Part of every stored id: another size gives other ids.
_PIECE_BYTES = 32 << 20
# Small enough to stay in the processor's cache between the read and the hash.
_CHUNK_BYTES = 256 << 10


class Piece(NamedTuple):
    path: Path
    start: int


def content_id(files: Iterable[Path]) -> str:
    """One id for the bytes of these files, in this order."""
    return joined(map(piece_hash, pieces(files)))


def joined(hashes: Iterable[bytes]) -> str:
    """The id that the pieces' hashes make together."""
    return blake3(b"".join(hashes)).hexdigest(16)


def pieces(files: Iterable[Path]) -> list[Piece]:
    """A file ends in a short or empty piece, which marks where the next begins."""
    return [Piece(path, start) for path in files for start in range(0, path.stat().st_size + 1, _PIECE_BYTES)]


def piece_hash(piece: Piece) -> bytes:
    """Reads, where mapping would crash the process if a file shrank meanwhile."""
    digest, left = blake3(), _PIECE_BYTES
    buffer = memoryview(bytearray(_CHUNK_BYTES))
    with piece.path.open("rb", buffering=0) as file:
        file.seek(piece.start)
        while count := file.readinto(buffer[:left]):
            digest.update(buffer[:count])
            left -= count
    return digest.digest()
