"""One scene's arrays, in memory that the pool's workers share, so that pixels are never pickled."""

import math
import mmap
import os
import uuid
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.grid import BLOCK, LAND_STEP, Grid


class _Memory:
    """An anonymous file: it has no name to leak when the process is killed."""

    def __init__(self, size: int) -> None:
        self.file = os.fdopen(os.memfd_create("slickwatch"), "r+b")
        self.file.truncate(size)
        self.size = size
        self.token = uuid.uuid4().hex

    def __del__(self) -> None:
        self.file.close()


# Touching fresh pages costs more than the arithmetic on them, so the last scene's memory is used again.
_spare: deque[_Memory] = deque(maxlen=1)


@lru_cache(maxsize=1)
def _mapped(path: str, token: str) -> mmap.mmap:
    """Descriptor numbers recur, so the token tells one memory from the next."""
    with Path(path).open("r+b") as file:
        return mmap.mmap(file.fileno(), 0)


def _layout(grid: Grid) -> dict[str, tuple[tuple[int, ...], str]]:
    blocks = grid.shape(BLOCK)
    return {
        "levels": (grid.shape(), "i2"),
        "smooth": (grid.shape(), "i2"),
        "land": (grid.shape(LAND_STEP), "?"),
        "statistics": ((5, *blocks), "f4"),
        "maps": ((13, *blocks), "f4"),
    }


def _bytes(shape: tuple[int, ...], dtype: str) -> int:
    return -(-math.prod(shape) * np.dtype(dtype).itemsize // 64) * 64


@dataclass(frozen=True)
class Workspace:
    """A small handle to the arrays. They start with the previous scene's values."""

    grid: Grid
    path: str
    token: str

    @property
    def levels(self) -> Array:
        """Every cell's brightness, land included."""
        return self._array("levels")

    @property
    def smooth(self) -> Array:
        """The same with speckle smoothed, and NO_DATA on land."""
        return self._array("smooth")

    @property
    def land(self) -> Array:
        return self._array("land")

    @property
    def statistics(self) -> Array:
        """Planes of block statistics, as `smoothing` names them."""
        return self._array("statistics")

    @property
    def maps(self) -> Array:
        """Planes that describe the sea in each block, as `background` names them."""
        return self._array("maps")

    def _array(self, wanted: str) -> Array:
        offset = 0
        for name, (shape, dtype) in _layout(self.grid).items():
            if name == wanted:
                break
            offset += _bytes(shape, dtype)
        return np.ndarray(shape, dtype, _mapped(self.path, self.token), offset)


@contextmanager
def workspace_for(grid: Grid) -> Iterator[Workspace]:
    size = sum(_bytes(*entry) for entry in _layout(grid).values())
    try:
        memory = _spare.pop()
    except IndexError:
        memory = _Memory(size)
    if memory.size < size:
        memory = _Memory(size)
    yield Workspace(grid, f"/proc/{os.getpid()}/fd/{memory.file.fileno()}", memory.token)
    # Not reached after an error, when a stray task may still be writing.
    _spare.append(memory)
