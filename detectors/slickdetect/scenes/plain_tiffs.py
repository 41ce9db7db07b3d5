"""Most radar TIFFs hold their rows back to back. GDAL fetches those one by one, four times slower."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slickdetect.errors import SceneError, unreadable_as_scene_error
from slickdetect.geo.datasets import Dataset, Source

logging.getLogger("tifffile").disabled = True  # It remarks on tags that are GDAL's business.


@dataclass(frozen=True)
class PlainRows:
    path: Path
    start: int
    dtype: np.dtype[Any]

    def read(self, row: int, out: NDArray[Any]) -> None:
        with unreadable_as_scene_error(), self.path.open("rb") as file:
            file.seek(self.start + row * out[0].nbytes)
            if file.readinto(out.data) < out.nbytes:
                raise SceneError("the file was cut off while it was being read")


def plain_rows(dataset: Dataset, source: Source) -> PlainRows | None:
    if dataset.driver != "GTiff" or dataset.compression is not None or dataset.count > 1:
        return None
    import tifffile

    start, size = source.span or (0, None)
    try:
        with tifffile.TiffFile(source.path, offset=start, size=size, is_lsm=False, is_ndpi=False) as file:
            page, dtype = file.pages.first, np.dtype(dataset.dtypes[0])
            is_same = (page.shape, page.dtype) == (dataset.shape, dtype) and file.byteorder == "<"
            if is_same and page.is_final and page.dataoffsets[0] and sum(page.databytecounts) == page.nbytes:
                return PlainRows(source.path, start + page.dataoffsets[0], dtype)
    except Exception:  # GDAL has accepted the file, and will read it.
        return None
    return None
