"""Everyday ways in which a picture of the sea is saved again. Each takes greys of 30 m and gives a file."""

import cv2
import numpy as np
import rasterio
from rasterio.transform import from_origin


def _picture(grey, folder):
    cv2.imwrite(str(folder / "form.png"), grey)
    return folder / "form.png"


def _placed(grey, folder, pixel_m=30.0, **profile):
    height, width = grey.shape
    place = {"crs": "EPSG:32624", "transform": from_origin(380_000, 4_400_000, pixel_m, pixel_m)}
    path = folder / "form.tif"
    with rasterio.open(path, "w", "GTiff", width, height, 1, dtype="uint8", **place, **profile) as file:
        file.write(grey, 1)
    return path


def _stretched(grey):
    low, high = np.percentile(grey, [2, 98])
    return np.clip((grey - low) * 255 / max(high - low, 1), 0, 255).round().astype(np.uint8)


def _clipped(grey):
    """The darkest 5% become one grey."""
    return np.maximum(grey, np.percentile(grey, 5).astype(np.uint8))


def _averaged(grey, folder, pixel_m):
    smaller = cv2.resize(grey, None, fx=30 / pixel_m, fy=30 / pixel_m, interpolation=cv2.INTER_AREA)
    return _placed(smaller, folder, pixel_m)


FORMS = {
    "stretched 2-98%": lambda grey, folder: _picture(_stretched(grey), folder),
    "clipped at the dark end": lambda grey, folder: _picture(_clipped(grey), folder),
    "stretched, with nodata=0": lambda grey, folder: _placed(_stretched(grey), folder, nodata=0),
    "averaged to 120 m": lambda grey, folder: _averaged(grey, folder, 120.0),
    "averaged to 200 m": lambda grey, folder: _averaged(grey, folder, 200.0),
    "enlarged three times": lambda grey, folder: _picture(
        cv2.resize(grey, None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC), folder
    ),
}
