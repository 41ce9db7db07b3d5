"""The syntax of GeoJSON and shapefiles. `polygon_files` gives the coordinates their meaning."""

import codecs
import io
import json
import re
import struct
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from slickdetect.common.files import FileState, file_state
from slickdetect.common.limits import MAX_PRODUCT_FILES
from slickdetect.errors import UsageError

MOST_BYTES = 256 * 2**20
_SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")
_OTHER_FORMATS = (".kml", ".kmz", ".gpkg", ".gml", ".gpx", ".csv", ".qgz", ".png", ".jpg", ".jpeg", ".nc")
_WANTED = "give GeoJSON, a shapefile (.shp) or a zipped shapefile"


@dataclass
class Record:
    attributes: Mapping[str, Any]
    polygons: list[list[Any]] = field(default_factory=list)  # each a shell and its holes, as in the file
    other_kind: str | None = None  # a shape that is not an area, such as "Point"


@dataclass
class Layer:
    name: str
    crs: str | None
    records: Iterable[Record]


def source_files(path: Path) -> list[Path]:
    """The files that are read for `path`: a shapefile has several, with suffixes in either case."""
    if path.suffix.lower() != ".shp":
        return [path]
    parts = (path.with_suffix(case) for part in _SHAPEFILE_PARTS[1:] for case in (part, part.upper()))
    return [path, *(part for part in parts if part.is_file())]


def source_state(path: Path) -> FileState:
    """Changes when the file or one of its companions does. Raises UsageError."""
    try:
        return file_state(source_files(path))
    except OSError as error:
        raise UsageError(f"{path}: cannot be read ({error.strerror})") from None


def read_layers(path: Path) -> Iterator[Layer]:
    """The layers of a GeoJSON file, a shapefile or a zip, in their own coordinates."""
    if path.exists() and not path.is_file():
        raise UsageError(f"is not a file; {_WANTED}")
    files = source_files(path)
    _check_size(sum(file.stat().st_size for file in files))
    suffix = path.suffix.lower()
    if suffix == ".shp":
        yield _shapefile_layer(path.stem, {file.suffix.lower(): file.read_bytes() for file in files})
    elif suffix in (".zip", ".shz"):
        yield from _zipped_layers(path)
    elif suffix in (*_SHAPEFILE_PARTS, *_OTHER_FORMATS):
        raise UsageError(f"{suffix} files are not read; {_WANTED}")
    else:
        yield _geojson_layer(path.stem, path.read_bytes())


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise UsageError(f"is over the limit of {MOST_BYTES >> 20} MB; clip it to your waters or simplify it")


def _geojson_layer(name: str, content: bytes) -> Layer:
    try:
        document = json.loads(content)
        records = [_geojson_record(feature) for feature in _geojson_features(document)]
        crs = document.get("crs")
        return Layer(name, str(crs["properties"]["name"]) if crs else None, records)
    except UnicodeDecodeError:
        raise UsageError("is not UTF-8 text; save GeoJSON as UTF-8") from None
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise UsageError("is empty") from None
        raise UsageError(
            f"is not valid JSON: {error.msg} (line {error.lineno}, column {error.colno})"
        ) from None
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        raise UsageError(f"is JSON but not GeoJSON; {_WANTED}") from None


def _geojson_features(document: Any) -> Any:
    if document["type"] == "FeatureCollection":
        return document["features"]
    return [document if document["type"] == "Feature" else {"geometry": document}]


def _geojson_record(feature: Any) -> Record:
    record = Record(dict(feature.get("properties") or {}))
    geometries = [feature["geometry"]] if feature["geometry"] else []
    for geometry in geometries:
        if geometry["type"] == "GeometryCollection":
            geometries.extend(geometry["geometries"])
        elif geometry["type"] in ("Polygon", "MultiPolygon"):
            polygons = [geometry["coordinates"]] if geometry["type"] == "Polygon" else geometry["coordinates"]
            record.polygons.extend(list(rings) for rings in polygons if rings not in ([], [[]]))
        else:
            record.other_kind = ascii(geometry["type"]).strip("'")[:30]
    return record


def _zipped_layers(path: Path) -> Iterator[Layer]:
    layers: dict[PurePosixPath, dict[str, bytes]] = {}
    try:
        with zipfile.ZipFile(path) as archive:
            if len(archive.infolist()) > MAX_PRODUCT_FILES:
                raise UsageError(f"holds more than {MAX_PRODUCT_FILES:,} files; zip only the shapefile")
            members = {
                name: member
                for member in archive.infolist()
                # macOS adds a "._name.shp" for every file.
                if (name := PurePosixPath(member.filename.replace("\\", "/"))).suffix.lower()
                in _SHAPEFILE_PARTS
                and not name.name.startswith("._")
            }
            _check_size(sum(member.file_size for member in members.values()))
            for name, member in members.items():
                with archive.open(member) as file:
                    layers.setdefault(name.with_suffix(""), {})[name.suffix.lower()] = file.read(
                        member.file_size
                    )
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise UsageError("is not a readable zip: it is cut off, damaged or has a password") from None
    if not any(".shp" in parts for parts in layers.values()):
        raise UsageError("holds no shapefile (.shp)")
    return (_shapefile_layer(name.name, parts) for name, parts in sorted(layers.items()) if ".shp" in parts)


def _shapefile_layer(name: str, parts: dict[str, bytes]) -> Layer:
    crs = parts.get(".prj", b"").decode("utf-8-sig", errors="replace").strip()
    return Layer(name, crs or None, _shapefile_records(parts))


def _shapefile_records(parts: dict[str, bytes]) -> list[Record]:
    import numpy as np
    import shapefile

    content = parts[".shp"]
    if content[:4] != struct.pack(">i", 9994) or 2 * int.from_bytes(content[24:28]) > len(content):
        raise UsageError("the .shp is cut off or is not a shapefile")
    streams: dict[str, Any] = {
        part[1:]: io.BytesIO(parts[part]) for part in (".shp", ".shx", ".dbf") if part in parts
    }
    records = []
    try:
        with warnings.catch_warnings(action="ignore"):
            reader = shapefile.Reader(**streams, encoding=_dbf_encoding(parts), encodingErrors="replace")
            for index, shape in enumerate(reader.iterShapes()):
                row = reader.record(index) if ".dbf" in parts else None
                record = Record(row.as_dict() if row else {})
                records.append(record)
                if shape is None or not shape.points or (".dbf" in parts and row is None):  # deleted
                    continue
                if not shape.shapeTypeName.startswith("POLYGON"):
                    record.other_kind = shape.shapeTypeName.capitalize()
                    continue
                starts = list(shape.parts)
                rings = [shape.points[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]
                polygons = shapefile.organize_polygon_rings(rings) if len(rings) > 1 else [rings]
                record.polygons = [[np.array(ring) for ring in polygon] for polygon in polygons]
    except (shapefile.ShapefileException, struct.error, LookupError, ValueError):
        raise UsageError(
            f"the shapefile is damaged at feature {len(records) or 1}; export it again"
        ) from None
    finally:
        for stream in streams.values():
            stream.close()  # pyshp keeps every reader alive
    return records


def _dbf_encoding(parts: dict[str, bytes]) -> str:
    """What the .cpg declares ("UTF-8", "1252", "ANSI 1251", "88591"), or else the table's own header."""
    declared = parts.get(".cpg", b"").decode("ascii", errors="ignore").strip().split(" ")[-1]
    if not declared:
        return "cp1252" if parts.get(".dbf", b"")[29:30] in (b"\x03", b"\x57") else "utf-8"
    try:
        return codecs.lookup(re.sub(r"^(?=\d)", "cp", re.sub(r"^8859-?", "iso8859-", declared))).name
    except (LookupError, ValueError):
        raise UsageError(
            f"its .cpg names an unknown encoding ({declared[:20]!r}); save it as UTF-8"
        ) from None
