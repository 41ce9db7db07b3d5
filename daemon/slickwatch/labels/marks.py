"""The outlines, in a scene's pixels, that a mask or a file of polygons marks."""

from pathlib import Path

import numpy as np
import rasterio.features
import shapely

from slickdetect.common.arrays import Array
from slickdetect.errors import SceneError, UsageError
from slickdetect.geo.geolocation import Geolocation
from slickdetect.geo.polygon_files import read_polygons
from slickdetect.geo.polygon_formats import Record, read_layers
from slickwatch.labels import LabelError
from slickwatch.labels.masks import read_mask
from slickwatch.labels.opinions import verdict_named
from slickwatch.labels.places import shape_of
from slickwatch.labels.records import VERDICT_HEADINGS
from slickwatch.store.labels import Verdict

_POLYGON_SUFFIXES = (".geojson", ".json", ".shp", ".zip", ".kml", ".kmz", ".gpkg")
_MOST_OUTLINES = 10_000
_LONGEST_EDGE_DEG = 0.02
_LEAST_POLYGON_PX = 4


def marked_outlines(
    path: Path, width: int, height: int, position: Geolocation | None
) -> list[shapely.Geometry]:
    """The slicks that a mask or polygon file marks, in the pixels of a scene of this size."""
    try:
        if path.suffix.lower() in _POLYGON_SUFFIXES:
            return _polygons(path, position)
        return _outlines_in_mask(read_mask(path, width, height, position))
    except (SceneError, UsageError) as error:
        raise LabelError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from None
    except OSError as error:
        raise LabelError(f"cannot read {path}: {error.strerror}") from None


def _outlines_in_mask(oil: Array) -> list[shapely.Geometry]:
    outlines = []
    for geometry, _ in rasterio.features.shapes(oil.view(np.uint8), oil, connectivity=8):
        outlines.append(shapely.simplify(shape_of(geometry), 0.75))
        if len(outlines) > _MOST_OUTLINES:
            raise LabelError(f"the mask has more than {_MOST_OUTLINES:,} separate parts; is it a mask?")
    return outlines


def _polygons(path: Path, position: Geolocation | None) -> list[shapely.Geometry]:
    """In pixels for a scene without a position. A file without features marks clean sea."""
    listed = [record for layer in read_layers(path) for record in layer.records]
    records = [record for record in listed if record.polygons or record.other_kind]
    if listed and not records:
        raise LabelError("none of its features has a shape; to mark clean sea, give a file without features")
    for record in records:
        _check_is_oil(record)
    if position is None or not records:
        outlines = [shape_of({"type": "MultiPolygon", "coordinates": each.polygons}) for each in records]
        if outlines and shapely.area(outlines).max() < _LEAST_POLYGON_PX:
            raise LabelError("its polygons seem to be in degrees, but the scene has no position; use pixels")
        return outlines
    areas = [shapely.segmentize(area, _LONGEST_EDGE_DEG) for _, area in read_polygons(path)]
    placed = shapely.transform(areas, lambda lonlat: np.column_stack(position.to_pixel(*lonlat.T)).round(2))
    if not shapely.area(placed).any():
        raise LabelError("its polygons lie far outside the scene; is longitude first?")
    return [shape_of(outline) for outline in placed if outline.area]


def _check_is_oil(record: Record) -> None:
    for name, value in record.attributes.items():
        if name.strip().lower() in VERDICT_HEADINGS and verdict_named(str(value)) not in (None, Verdict.OIL):
            raise LabelError(
                f"a polygon's {name} is {value!r}, but all of them would count as oil; remove it"
            )
