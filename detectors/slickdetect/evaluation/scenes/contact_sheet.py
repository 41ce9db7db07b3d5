"""Sheets of small pictures, to see at a glance what a model's mistakes have in common."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import shapely

from slickdetect.common.arrays import Array
from slickdetect.common.tasks import Tasks
from slickdetect.common.text import printable
from slickdetect.options import DetectionOptions
from slickdetect.outputs.shading import filled, shade
from slickdetect.outputs.sheet import FAINT_INK, INK, MARGIN, PAPER, fixed_point, put_text, text_width
from slickdetect.outputs.view import Backdrop, View
from slickdetect.regions.search import loaded_scene
from slickdetect.scenes.opening import open_scene

_COLOURS = {"marked": (120, 230, 80), "possible": (60, 225, 245), "alert": (70, 70, 255)}
_SIDE_PX, _CAPTION_PX, _TITLE_PX = 300, 44, 44
_COLUMNS, _TILES_A_SHEET = 6, 24


class Tile(NamedTuple):
    name: str
    caption: str
    picture: bytes | None


def thumbnail(path: Path, options: DetectionOptions, outlines: Mapping[str, shapely.Geometry]) -> bytes:
    """A JPEG of the whole scene. `outlines` are in its pixels, under "marked", "possible" or "alert"."""
    with tempfile.TemporaryDirectory() as unpacked:
        scene = open_scene(path, options, Path(unpacked))
        with loaded_scene(scene, options, Tasks()) as (workspace, _):
            grid, land = workspace.grid, workspace.land if workspace.land.any() else None
            backdrop = Backdrop(workspace.brightness, grid.cell_px, grid.cell_m, scene.geolocation, land)
            view = View(backdrop, (0, 0, grid.columns, grid.rows), (_SIDE_PX, _SIDE_PX))
            picture = shade(view)
    for kind, outline in outlines.items():
        rings = shapely.get_rings(shapely.get_parts(outline))
        lines = [fixed_point(view.place(shapely.get_coordinates(ring))) for ring in rings]
        cv2.polylines(picture, lines, True, _COLOURS[kind], 1, cv2.LINE_AA, shift=4)
    return cv2.imencode(".jpg", picture)[1].tobytes()


def write_sheets(tiles: Sequence[Tile], title: str, folder: Path, stem: str) -> list[Path]:
    """Writes STEM-1.jpg and so on, in place of an earlier run's. There is none without tiles."""
    for earlier in folder.glob(f"{stem}-*.jpg"):
        if earlier.stem.removeprefix(f"{stem}-").isdigit():
            earlier.unlink()
    paths = []
    for number, first in enumerate(range(0, len(tiles), _TILES_A_SHEET), start=1):
        shown = tiles[first : first + _TILES_A_SHEET]
        page = _sheet(shown, f"{title}: {first + 1} to {first + len(shown)} of {len(tiles)}")
        paths.append(folder / f"{stem}-{number}.jpg")
        paths[-1].write_bytes(cv2.imencode(".jpg", page)[1].tobytes())
    return paths


def _sheet(tiles: Sequence[Tile], title: str) -> Array:
    across, down = _SIDE_PX + MARGIN, _SIDE_PX + _CAPTION_PX
    columns = min(max(len(tiles), 3), _COLUMNS)
    page = filled(MARGIN + columns * across, _TITLE_PX + -(-len(tiles) // columns) * down, PAPER)
    end = put_text(page, title, MARGIN, 28, 17, INK)
    for kind, colour in _COLOURS.items():
        end = put_text(page, kind, end + 24, 28, 13, colour)
    for index, tile in enumerate(tiles):
        left, top = MARGIN + index % columns * across, _TITLE_PX + index // columns * down
        picture = tile.picture and cv2.imdecode(np.frombuffer(tile.picture, np.uint8), cv2.IMREAD_COLOR)
        if isinstance(picture, np.ndarray):
            height, width = picture.shape[:2]
            page[top + _SIDE_PX - height : top + _SIDE_PX, left : left + width] = picture
        else:
            cv2.rectangle(page, (left, top), (left + _SIDE_PX - 1, top + _SIDE_PX - 1), FAINT_INK)
        put_text(page, _end_of(printable(tile.name)), left, top + _SIDE_PX + 16, 13, INK)
        put_text(page, tile.caption, left, top + _SIDE_PX + 33, 13, FAINT_INK)
    return page


def _end_of(name: str) -> str:
    """Names in one folder differ at their ends."""
    while text_width(name, 13) > _SIDE_PX:
        name = "…" + name[2:]
    return name
