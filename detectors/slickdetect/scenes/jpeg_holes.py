"""Finds the zeros that a broken transfer leaves in a JPEG file. Decoders read them as a plausible texture."""

import mmap
import struct
from pathlib import Path

from slickdetect.errors import SceneError

_HOLE = bytes(512)  # a disk sector
_PROGRESSIVE, _HUFFMAN_TABLES, _START_OF_SCAN = 0xFFC2, 0xFFC4, 0xFFDA


def refuse_holes(path: Path) -> None:
    """Raises SceneError for a long run of zero bytes in the compressed pixels.

    Zero bits spell each Huffman table's first symbol. Where those all mean "no change", such a run is how
    a flat area is stored, and the report counts that area as without data.
    """
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        at, marker, zeros_are_flat = 2, 0, True
        while marker != _START_OF_SCAN:
            if at + 4 > len(data) or data[at] != 0xFF:
                return  # The decoder says what is wrong with a header.
            if data[at + 1] == 0xFF:  # padding
                at += 1
                continue
            marker, length = struct.unpack_from(">HH", data, at)
            if marker == _HUFFMAN_TABLES:
                zeros_are_flat &= not any(_first_symbols(data[at + 4 : at + 2 + length]))
            at += 2 + length
            # Later scans of a progressive file have tables of their own, and its decoder notices holes.
            if marker == _PROGRESSIVE:
                return
        end = data.find(b"\xff\xd9", at)
        if not zeros_are_flat and end >= 0 and (hole := data.find(_HOLE, at, end)) >= 0:
            raise SceneError(f"the image is damaged: it holds only zeros for a stretch from byte {hole:,}")


def _first_symbols(tables: bytes) -> list[int]:
    """A table is its number, sixteen counts of codes, and then the symbols."""
    symbols = []
    while len(tables) > 17:
        symbols.append(tables[17])
        tables = tables[17 + sum(tables[1:17]) :]
    return symbols
