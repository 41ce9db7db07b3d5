"""The home's teaching projects, and the views on their images that are being classified."""

import re
import shutil
import struct
import threading
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

import cv2

from slickdetect.pixels.classes import TeachingError
from slickdetect.pixels.project import Project
from slickdetect.pixels.surface import Surface
from slickdetect.pixels.viewport import Tile, Viewport
from slickdetect.pixels.warming import warm_up
from slickwatch.console.errors import ConflictError, NotFoundError
from slickwatch.console.imagery import TILE_PX, ZoomLevel, as_jpeg, tile_window

_NAME = re.compile(r"\w[\w .,()'-]{0,59}")
_MOST_OPEN = 4
_MOST_VIEWS = 2
# Measuring every feature ahead of the clicks takes about 90 bytes a pixel.
_MOST_PREPARED_PIXELS = 2_000_000
_FIRST_TILES, _LATER_TILES = 4, 24


class Projects:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._open: dict[str, Project] = {}
        self._views: dict[tuple[object, ...], Viewport] = {}

    def names(self) -> list[str]:
        """The one that was changed last comes first."""
        journals = sorted(self._folder.glob("*/project.jsonl"), key=lambda path: -path.stat().st_mtime)
        return [path.parent.name for path in journals]

    def create(self, name: str) -> Project:
        if not _NAME.fullmatch(name):
            raise TeachingError("a project's name is up to 60 letters, digits, spaces and . , ( ) ' -")
        with self._lock:
            if (self._folder / name).exists():
                raise ConflictError(f"there is already a project named {name}")
            Project(self._folder / name).close()
        return self.get(name)

    def get(self, name: str) -> Project:
        with self._lock:
            if name not in self._open and name not in self.names():
                raise NotFoundError("there is no such project")
            if not self._open:
                threading.Thread(target=warm_up, daemon=True).start()
            project = self._open.pop(name) if name in self._open else Project(self._folder / name)
            self._open[name] = project
            if len(self._open) > _MOST_OPEN:
                self._open.pop(next(iter(self._open))).close()
            return project

    def delete(self, name: str) -> None:
        project = self.get(name)
        with self._lock:
            self._open.pop(name, project).close()
            shutil.rmtree(project.folder)

    def view(
        self,
        project: Project,
        image_id: str,
        window: tuple[float, float, float, float],
        size: tuple[int, int],
    ) -> Viewport:
        """The same one for as long as the user looks at the same window."""
        key, surface = (image_id, window, size), project.surface(image_id)
        with self._lock:
            if key not in self._views:
                self._views[key] = Viewport(surface, window, size)
                if len(self._views) > _MOST_VIEWS:
                    self._views.pop(next(iter(self._views))).close()
                if size[0] * size[1] <= _MOST_PREPARED_PIXELS:
                    threading.Thread(target=self._views[key].prepare, daemon=True).start()
            return self._views[key]


def describe_project(project: Project) -> dict[str, Any]:
    """The project's summary, with its images' zoom levels and the places of its clicks."""
    summary = project.summary()
    for image in summary["images"]:
        image["levels"] = list(map(asdict, _zoom_levels(image["width"], image["height"], image["cell_px"])))
    places = [
        {key: getattr(click, key) for key in ("image_id", "column", "row", "class_id")}
        for click in project.clicks()
    ]
    return {"name": project.folder.name, **summary, "click_places": places}


def image_tile(surface: Surface, level: int, across: int, down: int) -> bytes:
    """One JPEG tile of a project's image. Zoom level 0 is the coarsest."""
    levels = _zoom_levels(surface.width, surface.height, surface.cell_px)
    left, top, width, height = tile_window(levels, level, across, down)
    x, y = levels[level].step
    # Averaging four samples calms the speckle of a scene that is seen from afar.
    samples = 1 if level == len(levels) - 1 else 2
    view = Viewport(surface, (left * x, top * y, width * x, height * y), (samples * width, samples * height))
    picture = cv2.resize(view.backdrop(), (width, height), interpolation=cv2.INTER_AREA)
    return as_jpeg(cv2.cvtColor(picture, cv2.COLOR_RGBA2BGR))


def encoded_tiles(tiles: Iterator[Tile]) -> Iterator[bytes]:
    """The nearest few go out alone, and the rest in batches, since each part costs a change of threads."""
    count = _FIRST_TILES
    while batch := list(islice(tiles, count)):
        yield b"".join(
            struct.pack("<4H", tile.left, tile.top, *tile.classes.shape[::-1]) + tile.classes.tobytes()
            for tile in batch
        )
        count = _LATER_TILES


def _zoom_levels(width: int, height: int, cell_px: tuple[int, int]) -> list[ZoomLevel]:
    (x, y), levels = cell_px, list[ZoomLevel]()
    while not levels or max(levels[0].width, levels[0].height) > TILE_PX:
        levels.insert(0, ZoomLevel((x, y), -(-width // x), -(-height // y)))
        x, y = 2 * x, 2 * y
    return levels
