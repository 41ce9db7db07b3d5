"""What ESA's SNAP puts in a GeoTIFF where GDAL's GTiff driver does not look."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from slickdetect.common import limits
from slickdetect.common.arrays import Floats
from slickdetect.geo.datasets import Source
from slickdetect.scenes.plain_tiffs import first_page
from slickdetect.scenes.readers.bands import BandInfo
from slickdetect.scenes.readers.xml_files import esa_time

_DIMAP_TAG, _TIE_POINTS_TAG = 65000, 33922
_MOST_VALUES_FOR_GDAL = 65535  # it drops a longer list of tie points, then puts the scene at 0 N, 0 E
_KEPT_NODES = 41


@dataclass(frozen=True)
class SnapHeader:
    bands: tuple[BandInfo, ...] = ()
    acquired: datetime | None = None
    name: str = ""
    tie_points: Floats | None = None  # column, row, longitude, latitude, height


def read_snap_header(path: Path, band_count: int) -> SnapHeader:
    """Empty for a TIFF from anywhere else. It has no bands unless it describes `band_count` of them."""
    if (page := first_page(Source(path))) is None:
        return SnapHeader()
    order, tags = page.parent.byteorder, {tag.code: (tag.count, tag.valueoffset) for tag in page.tags}
    with path.open("rb") as file:
        dimap = ""
        if _DIMAP_TAG in tags:
            count, offset = tags[_DIMAP_TAG]
            file.seek(offset)
            # Megabytes of processing history follow the few fields wanted, so the XML is not parsed whole.
            dimap = (
                file.read(min(count, limits.MAX_XML_BYTES))
                .partition(b"<Dataset_Sources")[0]
                .decode("latin-1")
            )
        count, offset = tags.get(_TIE_POINTS_TAG, (0, 0))
        tie_points = _tie_points(file, order, offset, count // 6) if count > _MOST_VALUES_FOR_GDAL else None
    start = _field(dimap, "PRODUCT_SCENE_RASTER_START_TIME")
    bands = dimap.split("<Spectral_Band_Info>")[1:]
    if len(bands) != band_count:  # a virtual band is a formula, which the file need not hold as pixels
        bands = [band for band in bands if _field(band, "VIRTUAL_BAND") != "true"]
    return SnapHeader(
        bands=tuple(band_info(partial(_field, band)) for band in bands if len(bands) == band_count),
        acquired=esa_time(start) if start else None,
        name=_field(dimap, "DATASET_NAME"),
        tie_points=tie_points,
    )


def _field(xml: str, tag: str) -> str:
    found = re.search(f"<{tag}>([^<]*)<", xml)
    return found[1].strip() if found else ""


def band_info(field: Callable[[str], str]) -> BandInfo:
    """From a Spectral_Band_Info element; `field` gives the text of its child with a tag, or ""."""
    unit, per_decade = field("PHYSICAL_UNIT"), 1
    if field("LOG10_SCALED") == "true":  # the scaled value is the logarithm of the unit
        unit, per_decade = "db", 20 if "amplitude" in unit.lower() else 10
    return BandInfo(
        name=field("BAND_NAME"),
        unit=unit,
        fill=float(field("NO_DATA_VALUE")) if field("NO_DATA_VALUE_USED") == "true" else None,
        scale=per_decade * float(field("SCALING_FACTOR") or 1),
        offset=per_decade * float(field("SCALING_OFFSET") or 0),
    )


def _tie_points(file: BinaryIO, order: str, offset: int, count: int) -> Floats:
    """A thinned lattice, from up to millions of points stored row by row."""

    def points(first: int, number: int) -> Floats:
        file.seek(offset + 48 * first)
        return np.frombuffer(file.read(48 * number), order + "f8").reshape(-1, 6).astype(np.float64)

    rows = points(0, min(count, limits.MAX_SIDE_PX))[:, 1]
    across = int(np.argmax(rows != rows[0])) or len(rows)
    kept_rows, kept_columns = (
        np.unique(np.linspace(0, nodes - 1, _KEPT_NODES).astype(int)) for nodes in (count // across, across)
    )
    table = np.concatenate([points(int(row) * across, across)[kept_columns] for row in kept_rows])
    return table[:, [0, 1, 3, 4, 5]]
