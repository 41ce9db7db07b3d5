"""A scene's id: a hash of its pixels and of what places and calibrates them, whatever its name."""

import re
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import orjson
from blake3 import blake3

from slickdetect.common.hashing import Piece, joined, piece_hash, pieces
from slickdetect.errors import SceneError, unreadable_as_scene_error
from slickdetect.scenes.discovery import context_members, scene_members, sidecars

_AUX = ".aux.xml"
_MOST_AUX_BYTES = 20_000_000
# Overviews, statistics and styles, which a GIS leaves beside whatever it opens.
_LEFT_BY_VIEWERS = (".ovr", ".rrd", ".aux", ".qml", ".qmd", ".tif.xml", ".tiff.xml")
_BAND_FACTS = ("Description", "UnitType", "NoDataValue", "Scale", "Offset")
_EPSG_CODE = re.compile(r'^EPSG:(\d+)$|"EPSG","?(\d+)"?\]\]$', re.IGNORECASE)


def scene_id(path: Path) -> str:
    """32 hexadecimal digits. Raises SceneError."""
    return joined(map(scene_piece_hash, scene_pieces(path)))


def scene_ids(path: Path) -> list[str]:
    """Its id, and then the one under which 0.1.0 stored it if that differs: it hashed every sidecar whole."""
    current = scene_pieces(path)
    with unreadable_as_scene_error():
        former = _whole_pieces(path)
    hashes = {piece: scene_piece_hash(piece) for piece in {*current, *former}}
    return list(dict.fromkeys(joined(hashes[piece] for piece in each) for each in (current, former)))


def has_former_id(path: Path) -> bool:
    """Whether `scene_ids` would give two. It reads no pixels. Raises SceneError."""
    with unreadable_as_scene_error():
        return scene_pieces(path) != _whole_pieces(path)


def scene_pieces(path: Path) -> list[Piece | bytes]:
    """Covers the sidecars that are read, and of a product folder the files that detection may read."""
    with unreadable_as_scene_error():
        if not (path.is_dir() or path.is_file()):
            raise SceneError("not a regular file" if path.exists() else "no such file or folder")
        files, statements = identifying_parts(path)
        unneeded = context_members(path)
        placing = {file for kind, file in sidecars(path).items() if kind in ("world", "prj")}
        if placing and _places_itself(path):
            unneeded |= placing
        return [*pieces(file for file in files if file not in unneeded), *statements]


def scene_piece_hash(piece: Piece | bytes) -> bytes:
    """Raises SceneError."""
    with unreadable_as_scene_error():
        return blake3(piece).digest() if isinstance(piece, bytes) else piece_hash(piece)


def identifying_parts(path: Path) -> tuple[list[Path], list[bytes]]:
    """The files that count whole, and what the `.aux.xml` files say of place and calibration."""
    files, statements = [], []
    for member in scene_members(path):
        name = member.name.lower()
        if name.endswith(_AUX) and (stated := _stated_by(member)) is not None:
            statements += [orjson.dumps(stated)] if stated else []
        elif member == path or not name.endswith(_LEFT_BY_VIEWERS):
            files.append(member)
    return files, statements


def _whole_pieces(path: Path) -> list[Piece]:
    context = context_members(path)
    return pieces(file for file in scene_members(path) if file not in context)


def _stated_by(aux: Path) -> list[list[str]] | None:
    """In a spelling that survives GDAL's rewriting the file to add statistics. None if it is damaged."""
    try:
        if aux.stat().st_size > _MOST_AUX_BYTES or b"<!ENTITY" in (content := aux.read_bytes()):
            return None
        root = ElementTree.fromstring(content or b"<PAMDataset/>")
    except (OSError, ElementTree.ParseError, LookupError, ValueError):
        return None
    facts = [["crs", _plain_crs(root.findtext("SRS", ""))]]
    facts.append(["transform", *map(_plain, root.findtext("GeoTransform", "").replace(",", " ").split())])
    for points in root.iterfind("GCPList"):
        facts.append(["points", _plain_crs(points.get("Projection", ""))])
        facts += [
            ["point", *(_plain(at.get(key, "0")) for key in ("Pixel", "Line", *"XYZ"))] for at in points
        ]
    for band in root.iterfind("PAMRasterBand"):
        facts += [[f"{band.get('band')} {name}", _plain(band.findtext(name, ""))] for name in _BAND_FACTS]
    return [fact for fact in facts if any(fact[1:])]


def _plain(text: str) -> str:
    with suppress(ValueError):
        return f"{float(text):.12g}"
    return text.strip()


def _plain_crs(text: str) -> str:
    text = "".join(text.split())
    return f"EPSG:{code[1] or code[2]}" if (code := _EPSG_CODE.search(text)) else text


def _places_itself(path: Path) -> bool:
    """Whether it is a GeoTIFF with a transform and a coordinate system, whose world file nobody reads."""
    import tifffile  # The inbox's watcher imports this module, and has no other use for it.

    with suppress(Exception), tifffile.TiffFile(path) as tiff:  # What is no sound TIFF keeps its sidecars.
        keys = tiff.geotiff_metadata or {}
        has_transform = keys.keys() & {"ModelPixelScale", "ModelTransformation"}
        return bool(has_transform and keys.keys() & {"GeographicTypeGeoKey", "ProjectedCSTypeGeoKey"})
    return False
