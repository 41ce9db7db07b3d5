"""Reads a mask in which each colour is a class."""

from collections.abc import Collection
from pathlib import Path

import cv2
import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.errors import UsageError
from slickdetect.pixels.surface import Surface
from slickdetect.regions.grid import NO_DATA

UNLABELLED = -1
_MOST_CLASSES = 32


def read_truth(path: Path, surface: Surface, ignored: Collection[int]) -> tuple[Array, list[str]]:
    """Each cell's class, or UNLABELLED, and each class's colour. A colour is a number, 0xRRGGBB."""
    try:
        data = np.frombuffer(path.read_bytes(), np.uint8)
    except OSError as error:
        raise UsageError(f"cannot read the mask {path}: {error.strerror}") from None
    mask = cv2.imdecode(data, cv2.IMREAD_UNCHANGED) if data.size else None
    if mask is None or mask.dtype != np.uint8:
        raise UsageError(f"the mask {path} is not a whole 8-bit PNG or TIFF")
    if mask.shape[:2] != (surface.height, surface.width):
        raise UsageError(
            f"the mask has {mask.shape[1]} x {mask.shape[0]} pixels and the image "
            f"{surface.width} x {surface.height}: they must be the same size"
        )
    (across, down), (_, rows, columns) = surface.cell_px, surface.planes.shape
    y = np.minimum(np.arange(rows) * down + down // 2, surface.height - 1)
    x = np.minimum(np.arange(columns) * across + across // 2, surface.width - 1)
    mask = np.atleast_3d(mask)[y[:, None], x]
    colours = (mask[..., :3] * np.array([1, 1 << 8, 1 << 16], np.int32)).sum(axis=2, dtype=np.int32)
    labelled = ~np.isin(colours, list(ignored)) & (surface.planes[0] != NO_DATA)
    if mask.shape[2] == 4:
        labelled &= mask[..., 3] > 0
    present = np.unique(colours[labelled])
    if not 2 <= len(present) <= _MOST_CLASSES:
        raise UsageError(
            f"a mask needs 2 to {_MOST_CLASSES} flat colours, one a class, and {path} has {len(present):,} "
            "(JPEG and resizing blend colours)"
        )
    truth = np.where(labelled, np.searchsorted(present, colours), UNLABELLED).astype(np.int8)
    return truth, [f"#{colour:06x}" for colour in present]
