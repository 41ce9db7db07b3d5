"""The layers of a user's vector file. `polygon_files` gives the coordinates their meaning.

GDAL reads shapefiles, GeoPackage and KML. GeoJSON is plain JSON, whose errors then come with a line number.
"""

import codecs
import json
import re
import shutil
import tempfile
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
SUFFIXES = (".geojson", ".json", ".shp", ".zip", ".shz", ".gpkg", ".kml", ".kmz")
_SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")
# GDAL chooses a driver by content, and some drivers follow links. So it sees only files that start like this.
_GDAL_FORMATS = {
    ".shp": ("a shapefile", b"\0\0\x27\x0a"),
    ".gpkg": ("a GeoPackage", b"SQLite format 3"),
    ".kml": ("KML", b"<kml"),
}
_OTHER_FORMATS = (".gml", ".gpx", ".csv", ".qgz", ".png", ".jpg", ".jpeg", ".nc")
_WANTED = "give GeoJSON, a GeoPackage, KML, a shapefile (.shp) or a zipped shapefile"


@dataclass
class Record:
    attributes: Mapping[str, Any]
    polygons: list[list[Any]] = field(default_factory=list)  # each a shell and its holes, as in the file
    other_kind: str | None = None  # a shape that is not an area, such as "Point"
    points_and_lines: list[Any] = field(default_factory=list)  # as `shapely.geometry.shape` takes them


@dataclass
class Layer:
    name: str
    crs: str | None
    records: Iterable[Record]


def source_files(path: Path) -> list[Path]:
    """The files that are read for `path`. A shapefile has several, and so has a GeoPackage open in a GIS."""
    parts = []
    if path.suffix.lower() == ".shp":
        parts = [path.with_suffix(case) for part in _SHAPEFILE_PARTS[1:] for case in (part, part.upper())]
    elif path.suffix.lower() == ".gpkg":
        parts = [path.with_name(f"{path.name}-wal")]
    return [path, *(part for part in parts if part.is_file())]


def source_state(path: Path) -> FileState:
    """Changes when the file or one of its companions does. Raises UsageError."""
    try:
        return file_state(source_files(path))
    except OSError as error:
        raise UsageError(f"{path}: cannot be read ({error.strerror})") from None


def read_layers(path: Path) -> Iterator[Layer]:
    """The layers of a vector file or a zip, in their own coordinates. Raises UsageError or OSError."""
    if path.exists() and not path.is_file():
        raise UsageError(f"is not a file; {_WANTED}")
    files = source_files(path)
    check_size(sum(file.stat().st_size for file in files))
    suffix = path.suffix.lower()
    if suffix in (*_SHAPEFILE_PARTS[1:], *_OTHER_FORMATS):
        raise UsageError(f"{suffix} files are not read; {_WANTED}")
    if suffix not in (*_GDAL_FORMATS, ".zip", ".shz", ".kmz"):
        yield _geojson_layer(path.stem, path.read_bytes())
        return
    # Copies have plain names, which cannot pass for a URL, and GDAL writes nothing beside the user's files.
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        if suffix in _GDAL_FORMATS:
            for file in files:
                shutil.copyfile(file, folder / f"0{file.suffix.lower()}")
            names = [path.stem]
        else:
            names = _unzip(path, folder)
        copies = sorted(copy for copy in folder.iterdir() if copy.suffix in _GDAL_FORMATS)
        if not copies:
            raise UsageError("holds no shapefile (.shp), GeoPackage or KML")
        for copy in sorted(copies, key=lambda each: names[int(each.stem)]):
            yield from _gdal_layers(names[int(copy.stem)], copy)


def check_size(size: int) -> None:
    """Raises UsageError for more bytes than a vector file may have."""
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
            record.points_and_lines.append(geometry)
            record.other_kind = ascii(geometry["type"]).strip("'")[:30]
    return record


def _unzip(path: Path, folder: Path) -> list[str]:
    """Writes the parts of each dataset under its number, and returns the datasets' names."""
    numbers: dict[PurePosixPath, int] = {}
    try:
        with zipfile.ZipFile(path) as archive:
            if len(archive.infolist()) > MAX_PRODUCT_FILES:
                raise UsageError(f"holds more than {MAX_PRODUCT_FILES:,} files; zip only the shapefile")
            members = {
                name: member
                for member in archive.infolist()
                if (name := PurePosixPath(member.filename.replace("\\", "/"))).suffix.lower()
                in (*_SHAPEFILE_PARTS, *_GDAL_FORMATS)
                and not name.name.startswith("._")  # macOS adds one for every file
            }
            check_size(sum(member.file_size for member in members.values()))
            # A shapefile is often zipped with the same areas in other formats.
            has_shapefile = any(name.suffix.lower() == ".shp" for name in members)
            for name, member in members.items():
                if name.suffix.lower() in _SHAPEFILE_PARTS or not has_shapefile:
                    number = numbers.setdefault(name.with_suffix(""), len(numbers))
                    with archive.open(member) as file:
                        (folder / f"{number}{name.suffix.lower()}").write_bytes(file.read(member.file_size))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise UsageError("is not a readable zip: it is cut off, damaged or has a password") from None
    return [name.name for name in numbers]


def _gdal_layers(name: str, path: Path) -> list[Layer]:
    import pyogrio  # 0.2 s, which plain GeoJSON is spared
    import shapely

    kind, signature = _GDAL_FORMATS[path.suffix]
    with path.open("rb") as file:
        head = file.read(1024)
    is_cut = path.suffix == ".shp" and 2 * int.from_bytes(head[24:28]) > path.stat().st_size
    if is_cut or signature not in head or b"<OGRVRT" in head:
        raise UsageError(f"the {path.suffix} is cut off or is not {kind}")
    pyogrio.set_gdal_config_options({"SHAPE_RESTORE_SHX": True})
    # GDAL takes a .prj that it cannot parse for none at all.
    declared = path.with_suffix(".prj")
    crs = declared.read_text("utf-8-sig", errors="replace").strip() if declared.exists() else None
    layers = []
    try:
        with warnings.catch_warnings(action="ignore"):
            encoding = _dbf_encoding(path)
            for layer, geometry_type in pyogrio.list_layers(path):
                if geometry_type is None:
                    continue
                about, _, shapes, columns = pyogrio.raw.read(
                    path,
                    layer=layer,
                    force_2d=True,
                    datetime_as_string=True,
                    encoding=encoding and "ISO-8859-1",
                )
                values = [[_decoded(value, encoding) for value in column.tolist()] for column in columns]
                records = [
                    _record(dict(zip(about["fields"], row, strict=True)), shape)
                    for shape, *row in zip(shapely.from_wkb(shapes, on_invalid="fix"), *values, strict=True)
                ]
                layers.append(Layer(name if layer == path.stem else layer, crs or about["crs"], records))
    except (RuntimeError, ValueError, shapely.errors.ShapelyError):
        raise UsageError(f"is cut off or damaged as {kind}; export it again") from None
    return layers


def _record(attributes: Mapping[str, Any], shape: Any) -> Record:
    import shapely

    record, parts = Record(attributes), [] if shape is None else [shape]
    for part in parts:
        if hasattr(part, "geoms"):
            parts.extend(part.geoms)
        elif part.geom_type == "Polygon" and not part.is_empty:
            record.polygons.append([shapely.get_coordinates(ring) for ring in shapely.get_rings(part)])
        elif not part.is_empty:
            record.points_and_lines.append(part)
            record.other_kind = part.geom_type
    return record


def _decoded(value: Any, encoding: str | None) -> Any:
    """A shapefile's text is read as Latin-1, so that one bad byte in a name does not refuse the file."""
    is_raw = encoding and isinstance(value, str)
    return value.encode("latin-1").decode(encoding, errors="replace") if is_raw else value


def _dbf_encoding(path: Path) -> str | None:
    """What the .cpg declares ("UTF-8", "1252", "ANSI 1251", "88591"), or else the table's own header."""
    table, page = path.with_suffix(".dbf"), path.with_suffix(".cpg")
    if not table.exists():
        return None
    declared = page.read_text("ascii", errors="ignore").strip().split(" ")[-1] if page.exists() else ""
    if not declared:
        with table.open("rb") as file:
            return "cp1252" if file.read(30)[29:] in (b"\x03", b"\x57") else "utf-8"
    try:
        return codecs.lookup(re.sub(r"^(?=\d)", "cp", re.sub(r"^8859-?", "iso8859-", declared))).name
    except (LookupError, ValueError):
        raise UsageError(
            f"its .cpg names an unknown encoding ({declared[:20]!r}); save it as UTF-8"
        ) from None
