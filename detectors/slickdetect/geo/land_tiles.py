"""Land from any source as one-degree tiles on one world grid, each made when first needed."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from affine import Affine
from numpy.typing import NDArray
from rasterio.enums import ColorInterp
from rasterio.windows import Window

from slickdetect.common.arrays import Floats
from slickdetect.errors import SceneError, UsageError
from slickdetect.geo.datasets import Dataset, Source, file_format, guarded, open_dataset
from slickdetect.geo.geolocation import to_normals

WORLD_MASK = Path(__file__).with_name("world_land.tif")
WORLD_LAKES = Path(__file__).with_name("world_lakes.tif")  # a file of its own, as its licence differs
TILE_PX = 480  # pixels a degree
PIXEL_M = 111_195 / TILE_PX  # from north to south

Tile = NDArray[np.uint8]  # 1 is land
_TileMaker = Callable[[int, int], Tile | None]


class LandTiles:
    """Tile rows count degrees south from the pole, and columns degrees east from 180 W."""

    def __init__(self, make_tile: _TileMaker) -> None:
        self._make_tile = make_tile
        self.tile = lru_cache(maxsize=256)(self._tile)
        self.shore = lru_cache(maxsize=64)(self._shore)

    def window(self, top: int, left: int, bottom: int, right: int) -> Tile | None:
        """Grid pixels, wrapping round at 180 degrees. None if they hold no land."""
        land = None
        for row in range(max(0, top // TILE_PX), min(180, -(-bottom // TILE_PX))):
            for column in range(left // TILE_PX, -(-right // TILE_PX)):
                tile = self.tile(row, column % 360)
                if tile is None:
                    continue
                y, x = row * TILE_PX, column * TILE_PX
                part = tile[max(0, top - y) : bottom - y, max(0, left - x) : right - x]
                if land is None:
                    land = np.zeros((bottom - top, right - left), np.uint8)
                land[max(0, y - top) :, max(0, x - left) :][: part.shape[0], : part.shape[1]] = part
        return land

    def _tile(self, row: int, column: int) -> Tile | None:
        tile = self._make_tile(row, column)
        return tile if tile is not None and tile.any() else None

    def _shore(self, row: int, column: int) -> Floats:
        """Unit vectors of the pixels that outline a tile's land."""
        tile = self.tile(row, column)
        if tile is None:
            return np.empty((0, 3))
        inland = cv2.erode(tile, np.ones((3, 3), np.uint8), borderValue=(0,))
        ys, xs = np.divmod(np.flatnonzero(tile > inland), TILE_PX)
        return to_normals(column - 180 + (xs + 0.5) / TILE_PX, 90 - row - (ys + 0.5) / TILE_PX)


@lru_cache(maxsize=1)
def world_tiles() -> LandTiles:
    """The land that ships with the package: all behind the coastline, but for large lakes and lagoons."""
    behind_coast, inland_water = _from_shipped(WORLD_MASK), _from_shipped(WORLD_LAKES)

    def make_tile(row: int, column: int) -> Tile | None:
        land = behind_coast(row, column)
        water = None if land is None else inland_water(row, column)
        return land if land is None or water is None else (land > water).view(np.uint8)

    return LandTiles(make_tile)


def user_tiles(path: Path) -> LandTiles:
    """From a GeoTIFF whose pixels above zero are land, or from polygons."""
    try:
        is_raster = file_format(path) == "GTiff"
    except SceneError:
        is_raster = False
    return LandTiles(_from_raster(path) if is_raster else _from_polygons(path))


def _transform(row: int, column: int) -> Affine:
    return Affine(1 / TILE_PX, 0, column - 180, 0, -1 / TILE_PX, 90 - row)


def _from_shipped(path: Path) -> _TileMaker:
    with guarded():
        dataset = open_dataset(Source(path), "GTiff", check_size=False)
    lock = threading.Lock()

    def make_tile(row: int, column: int) -> Tile | None:
        with lock:
            if not dataset.get_tag_item(f"BLOCK_OFFSET_{column}_{row}", "TIFF", bidx=1):
                return None
            tile: Tile = dataset.read(1, window=Window(column * TILE_PX, row * TILE_PX, TILE_PX, TILE_PX))
            return tile

    return make_tile


def _from_polygons(path: Path) -> _TileMaker:
    import shapely
    from rasterio.features import rasterize

    from slickdetect.geo.polygon_files import read_polygons

    tree = shapely.STRtree(shapely.get_parts([polygon for _, polygon in read_polygons(path)]))

    def make_tile(row: int, column: int) -> Tile | None:
        west, north = column - 180, 90 - row
        box = (west - 0.01, north - 1.01, west + 1.01, north + 0.01)
        parts = shapely.clip_by_rect(tree.geometries[tree.query(shapely.box(*box))], *box)
        parts = parts[shapely.area(parts) > 0]
        if not len(parts):
            return None
        transform = _transform(row, column)
        tile: Tile = rasterize(
            parts, (TILE_PX, TILE_PX), transform=transform, all_touched=True, dtype=np.uint8
        )
        return tile

    return make_tile


def _from_raster(path: Path) -> _TileMaker:
    from rasterio import band
    from rasterio.warp import Resampling, reproject

    def make_tile(row: int, column: int) -> Tile:
        values = np.zeros((TILE_PX, TILE_PX), np.float32)
        with _opened(path) as dataset:
            reproject(
                band(dataset, 1),
                values,
                dst_transform=_transform(row, column),
                dst_crs="EPSG:4326",
                dst_nodata=np.nan,
                resampling=Resampling.max,
            )
        return (values > 0).view(np.uint8)

    with _opened(path) as dataset:
        _check_raster(dataset)
    make_tile(90, 180)  # so that an unusable coordinate system is refused now
    return make_tile


@contextmanager
def _opened(path: Path) -> Iterator[Dataset]:
    try:
        with guarded(), open_dataset(Source(path), "GTiff") as dataset:
            yield dataset
    except SceneError as error:
        raise UsageError(f"{path}: {error}") from error


def _check_raster(dataset: Dataset) -> None:
    if not dataset.crs or dataset.transform.is_identity:
        raise SceneError("a land mask needs a coordinate system and a transform")
    if set(dataset.colorinterp[1:]) - {ColorInterp.alpha}:
        raise SceneError(f"a land mask has one band, with 0 for sea, and this has {dataset.count}")
    blocks = (dataset.read(1, window=window) for _, window in dataset.block_windows(1))
    if (dataset.nodata or 0) > 0 and not any(
        ((each > 0) & (each != dataset.nodata)).any() for each in blocks
    ):
        raise SceneError(f"it holds no land; if {dataset.nodata:g} is land, do not declare it as no data")
