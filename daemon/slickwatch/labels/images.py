"""Finds labelled images: by a table, by the names of their folders, or by a mask or polygons beside each."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from slickdetect.common.text import printable
from slickdetect.scenes.discovery import find_scenes
from slickdetect.scenes.rules import is_temporary
from slickwatch.labels import LabelError
from slickwatch.labels.opinions import opinion_of, verdict_named
from slickwatch.labels.records import Record, read_records
from slickwatch.store.labels import Opinion

TABLE = "labels.csv"
POLYGON_SUFFIXES = (".geojson", ".shp")
MASK_SUFFIXES = (".png", ".tif", ".tiff", ".jpg", ".jpeg")
_MASK_FOLDERS = ("mask", "masks", "label", "labels", "gt", "annotations")
_IMAGE_FOLDERS = ("image", "images", "img", "imgs", "scenes")
_MASK_ENDING = re.compile(r"[_.\- ](mask|label|labels|gt)$", re.IGNORECASE)


@dataclass(frozen=True)
class LabelledImage:
    """With `marks`, a mask or polygons, the opinion is that on what they mark, and all else is no oil."""

    path: Path
    name: str
    opinion: Opinion
    marks: Path | None = None
    batch: str | None = None
    pixel_size_m: float | None = None


def images_in_folder(
    folder: Path, who: str, batch_column: str | None = None
) -> tuple[list[LabelledImage], int]:
    """Also how many scenes there have no label."""
    if (folder / TABLE).is_file():
        return images_in_table(folder / TABLE, read_records(folder / TABLE, batch_column), who), 0
    if batch_column:
        raise LabelError(f"--batch names a column of {TABLE}, and {folder} has none")
    marks: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for path in _marks(folder):
        marks[_key(path.relative_to(folder))].append(path)
    images, unlabelled, named = [], 0, cache(_verdict_word)
    for path in find_scenes(folder):
        relative = path.relative_to(folder)
        if _is_mask(relative):
            continue
        own = marks.get(_key(relative), [])
        if len(own) > 1:
            raise LabelError(f"{path} is marked by both {own[0].name} and {own[1].name}: keep one")
        if word := "oil" if own else next(filter(None, map(named, _folders(folder, relative))), None):
            opinion = opinion_of(word, who)
            images.append(LabelledImage(path, printable(str(relative)), opinion, own[0] if own else None))
        else:
            unlabelled += 1
    if not images:
        raise LabelError(
            f"{folder} holds no labelled image: sort them into folders oil and no_oil, list them in {TABLE}, "
            "or put NAME_mask.png or NAME.geojson beside each"
        )
    return images, unlabelled


def images_in_table(table: Path, records: Sequence[Record], who: str) -> list[LabelledImage]:
    """Paths are relative to the table."""
    images = []
    spellings: dict[str, str] = {}  # "North" and "north" are one batch, or it would train on what it tests.
    for each in records:
        try:
            path, mask = _named_file(table, each.text("file")), each.text("mask")
            opinion = Record(each.where, {"verdict": "oil", **each.values}).opinion(who)
            marks = _named_file(table, mask) if mask else None
            pixel_size_m = each.pixel_size_m()
        except LabelError as error:
            raise LabelError(f"{table}: {each.where}: {error}") from None
        name = printable(str(path.relative_to(table.parent) if path.is_relative_to(table.parent) else path))
        if batch := each.text("batch"):
            batch = spellings.setdefault(" ".join(batch.casefold().split()), batch)
        images.append(LabelledImage(path, name, opinion, marks, batch, pixel_size_m))
    return images


def _named_file(table: Path, name: str | None) -> Path:
    if not name:
        raise LabelError("it names no file")
    path = table.parent / name.replace("\\", "/")
    if "\0" in name or not path.exists():
        raise LabelError(f"there is no file {path}")
    return path


def _folders(top: Path, relative: Path) -> Iterator[Path]:
    """Those that a file lies in, nearest first."""
    return (top.resolve() / parent for parent in relative.parents)


def _verdict_word(folder: Path) -> str | None:
    """Folders 0 and 1 are classes only as a pair. Alone, or beside a 2, they number months or batches."""
    word = folder.name.lower().removeprefix("class")
    # A lone letter, which means yes or no in a table, is only an index in a folder's name.
    if not verdict_named(word) or (len(word) == 1 and word.isalpha()):
        return None
    if folder.name.isdigit():
        numbered = {each.name for each in folder.parent.iterdir() if each.name.isdigit()}
        return word if numbered == {"0", "1"} else None
    return word


def _marks(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        is_marks = path.suffix.lower() in POLYGON_SUFFIXES or _is_mask(relative)
        if is_marks and not any(map(is_temporary, relative.parts)):
            yield path


def _is_mask(relative: Path) -> bool:
    is_filed = any(part.lower() in _MASK_FOLDERS for part in relative.parent.parts)
    return relative.suffix.lower() in MASK_SUFFIXES and (is_filed or bool(_MASK_ENDING.search(relative.stem)))


def _key(relative: Path) -> tuple[str, ...]:
    """What an image and its marks have in common."""
    folders = [part for part in relative.parent.parts if part.lower() not in _MASK_FOLDERS + _IMAGE_FOLDERS]
    return (*folders, _MASK_ENDING.sub("", relative.stem))
