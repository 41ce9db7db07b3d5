"""Which pixels a mask marks. Sea is black, 0 or transparent, and oil has one other colour or value."""

from pathlib import Path

import cv2
import numpy as np
from rasterio.enums import ColorInterp

from slickdetect.common.arrays import Array
from slickdetect.errors import SceneError
from slickdetect.geo.datasets import Dataset, Source, file_format, guarded, open_dataset
from slickdetect.geo.geolocation import Geolocation
from slickdetect.geo.georeferencing import from_affine
from slickwatch.labels import LabelError

_WANTED = "save it with 0 or black for sea, and one other value for oil"
# More values than this come from JPEG or a soft brush, not from classes.
_MOST_CLASSES = 16
_MOST_STRAY_PIXELS = 20
_MOST_SHIFT_PX = 2
_BLACK = (0, 0, 0, 255)


def read_mask(path: Path, width: int, height: int, position: Geolocation | None) -> Array:
    """True for oil. A mask that could be read in two ways is refused."""
    try:
        driver = file_format(path)
    except SceneError:
        raise LabelError("a mask must be a PNG, TIFF or JPEG file") from None
    with guarded(), open_dataset(Source(path), driver, check_size=False) as mask:
        if (mask.width, mask.height) != (width, height):
            raise LabelError(
                f"the mask has {mask.width} x {mask.height} pixels and its scene {width} x {height}"
            )
        if position is not None and mask.crs and not mask.transform.is_identity:
            _check_position(mask, position)
        bands = _visible_bands(mask)
    brightness = bands.max(axis=0)
    values = np.unique(brightness[brightness > 0])
    top = float(values.max(initial=0))
    oil: Array = brightness > top / 2
    if driver == "JPEG" and 0 < top <= _MOST_CLASSES:
        raise LabelError("JPEG does not keep values as small as this mask's; save it as PNG")
    is_plain = len(bands) == 1 and len(values) <= 1
    is_blurred = driver == "JPEG" or len(values) > _MOST_CLASSES
    if not is_plain and _has_other_class(bands, oil, tolerance=top / 8 if is_blurred else 0):
        raise LabelError(f"the mask has several classes; {_WANTED}")
    return oil


def _check_position(mask: Dataset, position: Geolocation) -> None:
    """At the middle of each quarter, which tells a shift and a flip."""
    pixels = np.array([[1, 3, 1, 3], [1, 1, 3, 3]]) / 4 * [[mask.width], [mask.height]]
    own = from_affine(mask.transform, mask.crs.to_wkt(), mask.width, mask.height)
    shift_px = np.abs(position.to_pixel(*own.to_lonlat(*pixels)) - pixels).max()
    if shift_px > _MOST_SHIFT_PX:
        raise LabelError(
            f"by its georeferencing, the mask lies {shift_px:,.0f} pixels off its scene; "
            "save it on the scene's own grid"
        )


def _visible_bands(mask: Dataset) -> Array:
    """[band, row, column] as a viewer shows them, with 0 for what is transparent or no data."""
    indexes = [index for index, use in enumerate(mask.colorinterp, 1) if use != ColorInterp.alpha]
    if len(indexes) not in (1, 3):
        raise LabelError(f"the mask has {len(indexes)} bands; {_WANTED}")
    palette = list(mask.colormap(1).values()) if mask.colorinterp[0] == ColorInterp.palette else []
    if set(palette) - {_BLACK}:  # A palette that nobody filled in is all black, and the values must speak.
        shown = np.array(palette, np.uint8).T.take(mask.read(1), axis=1, mode="clip")
        bands, opacity = shown[:3], shown[3]
    else:
        bands, opacity = mask.read(indexes), mask.dataset_mask()
    hidden = opacity <= opacity.max() // 2
    bands[:, hidden] = 0
    if bands.dtype.kind == "u" and hidden.any() and not (hidden.all() or bands.any()):
        raise LabelError(
            f"the mask has only black and transparent (no data) pixels, and either could be oil; {_WANTED}"
        )
    if bands.dtype not in (np.uint8, np.uint16):
        bands = np.fmax(bands, 0).astype(np.float32)
    return np.asarray(bands)


def _has_other_class(bands: Array, oil: Array, tolerance: float) -> bool:
    """A class is a flat area of some colour. Blur, which also brings other colours, lies along edges."""
    is_flat = np.ones(oil.shape, bool)
    for band in bands:
        is_flat &= cv2.morphologyEx(band, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) <= tolerance
    flat_sea, flat_oil, strays = is_flat & ~oil, is_flat & oil, 0
    for band in bands:
        strays += int(np.count_nonzero(flat_sea & (band > 2 * tolerance)))
        if (inside := band[flat_oil]).size:
            strays += int(np.count_nonzero(np.abs(inside - np.float32(np.median(inside))) > 3 * tolerance))
    return strays > (_MOST_STRAY_PIXELS if tolerance else 0)
