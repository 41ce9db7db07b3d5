"""A zip of labels with their kept pixels: all that another home needs to learn from them."""

import zipfile
import zlib
from collections import Counter, defaultdict
from pathlib import Path

from slickdetect.errors import TrainingError
from slickdetect.training.kept_pixels import KeptPixels
from slickwatch.labels import LabelError
from slickwatch.labels.exporting import to_geojson
from slickwatch.labels.importing import Effect, checked_entries, store_entries
from slickwatch.labels.pixels import merged_with_kept
from slickwatch.labels.places import shapes_of
from slickwatch.labels.records import MOST_FILE_MB, parse_records
from slickwatch.store import Store
from slickwatch.store.labels import Origin

_LABELS, _READING = "labels.geojson", "reading.json"
_MOST_TILE_BYTES = 1 << 16


def write_archive(store: Store, path: Path) -> None:
    """Write a zip of the labels in force and the pixels kept for them."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(_LABELS, to_geojson(store), zipfile.ZIP_DEFLATED)
        for scene_id in sorted({label.place.scene_id for label in store.labels.latest()}):
            if reading := store.labels.reading(scene_id):
                archive.writestr(f"{scene_id}/{_READING}", reading)
                for (row, column), tile in store.labels.tiles(scene_id).items():
                    archive.writestr(f"{scene_id}/{row}-{column}.tile", tile)


def import_archive(store: Store, path: Path, who: str) -> Counter[Effect]:
    """Reads the pixels twice, to check all before storing any without holding them in memory."""
    try:
        with zipfile.ZipFile(path) as archive:
            entries = checked_entries(store, parse_records(_read(archive, _LABELS, MOST_FILE_MB << 20)), who)
            members: dict[str, list[str]] = defaultdict(list)
            for name in archive.namelist():
                members[name.partition("/")[0]].append(name)
            scene_ids = {entry.measured.place.scene_id for entry in entries} & members.keys()
            for scene_id in scene_ids:
                _pixels(archive, scene_id, members[scene_id]).check()
            effects = store_entries(store, entries, path)
            for scene_id in scene_ids:
                _keep(store, scene_id, _pixels(archive, scene_id, members[scene_id]))
    except OSError as error:
        raise LabelError(f"cannot read {path}: {error.strerror}") from None
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, RuntimeError):
        raise LabelError(f"{path} is damaged, or was not written by `slickwatch labels export`") from None
    except (LabelError, TrainingError) as error:
        raise LabelError(f"{path}: {error}") from None
    return effects


def _pixels(archive: zipfile.ZipFile, scene_id: str, names: list[str]) -> KeptPixels:
    tiles = {}
    for name in names:
        if name.endswith(".tile"):
            row, column = Path(name).stem.split("-")
            tiles[int(row), int(column)] = _read(archive, name, _MOST_TILE_BYTES)
    return KeptPixels.restore(_read(archive, f"{scene_id}/{_READING}", _MOST_TILE_BYTES).decode(), tiles)


def _keep(store: Store, scene_id: str, kept: KeptPixels) -> None:
    if merged := merged_with_kept(store, scene_id, kept):
        lacking = [label for label in store.labels.of_scene(scene_id) if not label.has_pixels]
        pairs = zip(lacking, shapes_of(lacking), strict=True)
        if covered := [
            label.place.id
            for label, outline in pairs
            if kept.covers(outline) or (kept.spots and label.place.origin == Origin.SCENE)
        ]:
            with store.transaction():
                store.labels.keep_pixels(scene_id, merged.reading, kept.tiles, covered)


def _read(archive: zipfile.ZipFile, name: str, most_bytes: int) -> bytes:
    if archive.getinfo(name).file_size > most_bytes:
        raise LabelError(f"its member {name} is larger than {most_bytes:,} bytes")
    return archive.read(name)
