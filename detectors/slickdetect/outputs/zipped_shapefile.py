"""A zipped shapefile that GNOME and OpenDrift can seed from."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

import shapely

from slickdetect.common.wording import Json, acquired
from slickdetect.outputs.table import COLUMNS, polygons, region_rows

_WGS84 = (
    'GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],'
    'PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]]'
)
_LONGEST_TEXT_BYTES = 254
_NUMBER_WIDTH = 16
_TIME_UNKNOWN = (
    "The scene did not say when it was acquired, so DATE and TIME read 'unknown'.\r\n"
    "Give the drift model the release time yourself: GNOME would otherwise start from the present.\r\n"
)


def to_zipped_shapefile(report: Json) -> bytes:
    """The report's regions as one layer in WGS84."""
    # Not the scene's name: GNOME skips a shapefile with "point" in its name.
    layer = "slicks" if acquired(report) else "slicks_time_unknown"
    members = {f"{layer}.{suffix}": content for suffix, content in _shapefile(report).items()}
    members |= {f"{layer}.prj": _WGS84.encode(), f"{layer}.cpg": b"UTF-8"}
    if not acquired(report):
        members["README.txt"] = _TIME_UNKNOWN.encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _shapefile(report: Json) -> dict[str, bytes]:
    import shapefile

    records = list(_records(report))
    decimals = {"DATE": None, "TIME": None, "OILTYPE": None, "PART": 0} | dict(COLUMNS.values())
    streams: dict[str, Any] = {suffix: io.BytesIO() for suffix in ("shp", "shx", "dbf")}
    with shapefile.Writer(shapeType=shapefile.POLYGON, **streams) as writer:
        for name, places in decimals.items():
            if places is None:
                width = max((len(values[name].encode()) for _, values in records), default=0)
                writer.field(name, "C", max(width, 1))
            else:
                writer.field(name, "N", _NUMBER_WIDTH if places else 9, places)
        for polygon, values in records:
            rings = shapely.get_rings(shapely.orient_polygons(polygon, exterior_cw=True))
            writer.poly([shapely.get_coordinates(ring).tolist() for ring in rings])
            writer.record(*(values[name] for name in decimals))
    return {suffix: stream.getvalue() for suffix, stream in streams.items()}


def _records(report: Json) -> Iterator[tuple[shapely.Polygon, dict[str, Any]]]:
    """One for each part of a region, since OpenDrift fails on a mix of polygons and multipolygons."""
    time = acquired(report)
    # A blank would make GNOME take the present without a word; what it cannot parse, it warns of.
    drift = {
        "DATE": f"{time:%m/%d/%Y}" if time else "unknown",
        "TIME": f"{time:%H%M}" if time else "unknown",
        "OILTYPE": "Thin",  # radar cannot tell thickness; this is GNOME's default
    }
    for feature, row in zip(report["features"], region_rows(report), strict=True):
        values = {
            column.short_name: _shortened(str(row[name] or "")) if column.decimals is None else row[name]
            for name, column in COLUMNS.items()
        }
        parts = [shapely.Polygon(shell, holes) for shell, *holes in polygons(feature["geometry"])]
        whole = sum(part.area for part in parts)
        for number, part in enumerate(sorted(parts, key=lambda part: -part.area), start=1):
            area_km2 = feature["properties"]["area_km2"] * part.area / whole
            yield part, drift | values | {"PART": number, "AREA_KM2": area_km2}


def _shortened(text: str) -> str:
    encoded = text.encode()
    if len(encoded) <= _LONGEST_TEXT_BYTES:
        return text
    return encoded[: _LONGEST_TEXT_BYTES - 3].decode(errors="ignore") + "..."
