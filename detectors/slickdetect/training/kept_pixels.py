"""The working-grid cells around labelled outlines: enough to find and measure their regions again."""

import math
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache, partial
from itertools import accumulate, islice
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import orjson
import shapely

from slickdetect.common.arrays import Array
from slickdetect.common.tasks import Tasks
from slickdetect.errors import TrainingError
from slickdetect.model.networks import Networks
from slickdetect.options import DetectionOptions, Units
from slickdetect.regions.grid import BLOCK, LAND_STEP, MAX_CELLS, NO_DATA, Grid
from slickdetect.regions.runs import ROW, START, STOP, Regions
from slickdetect.regions.search import loaded_scene
from slickdetect.scenes.opening import open_scene
from slickdetect.training.searching import search_cells

FORMAT_VERSION = 2
# A region is judged against the sea around it. The margin grows with the side of a square of its area.
_MARGIN_SIDES, _LEAST_MARGIN_CELLS, _MOST_MARGIN_CELLS = 7.5, 180, 360
_VERSION_1_MARGIN_M = 10_000
# A verdict on a whole scene keeps no more than this, and of a vast region the middle.
_MOST_SCENE_BYTES = 1_500_000
_MOST_SPOTS, _WIDEST_SPOT_CELLS = 20, 256
# Cells are kept in tiles, so that neighbouring labels share them.
TILE = 64
_LAND_TILE = TILE // LAND_STEP


class _Window(NamedTuple):
    rows: range
    columns: range

    def tiles(self) -> list[tuple[int, int]]:
        return [(row, column) for row in self.rows for column in self.columns]

    def holds(self, other: "_Window") -> bool:
        return all(b[0] in a and b[-1] in a for a, b in zip(self, other, strict=True))


@dataclass(frozen=True)
class KeptPixels:
    grid: Grid
    is_picture: bool
    tiles: dict[tuple[int, int], bytes]
    # Where a scene is too large to keep whole: the bounds in pixels of its strongest regions.
    spots: tuple[tuple[float, ...], ...] = ()

    @classmethod
    def cut(
        cls,
        path: Path,
        options: DetectionOptions,
        outlines: Iterable[shapely.Geometry],
        strongest: Callable[[], Iterable[shapely.Geometry]] | None = None,
    ) -> Self:
        """Reads the scene as detection does. Raises SceneError.

        For a verdict on the whole scene, `strongest` gives the outlines of its regions, best first.
        """
        with tempfile.TemporaryDirectory() as unpacked:
            scene = open_scene(path, options, Path(unpacked))
            with loaded_scene(scene, options, Tasks()) as (workspace, _):
                grid = workspace.grid
                pack = cache(partial(_packed, workspace.brightness, workspace.land))
                wanted = {tile for outline in outlines for tile in _windows(grid, outline)[0].tiles()}
                spots, of_scene = _scene_tiles(grid, strongest, pack) if strongest else ((), set())
                tiles = {tile: pack(*tile) for tile in wanted | of_scene}
        return cls(grid, scene.units is Units.PICTURE, tiles, spots)

    def is_read_like(self, other: "KeptPixels") -> bool:
        """Whether their tiles can be put together."""
        return (self.grid, self.is_picture) == (other.grid, other.is_picture)

    @property
    def reading(self) -> str:
        """All but the tiles, as JSON."""
        about = {
            "version": FORMAT_VERSION,
            "is_picture": self.is_picture,
            **asdict(self.grid),
            "spots": self.spots,
        }
        return orjson.dumps(about, option=orjson.OPT_SERIALIZE_NUMPY).decode()

    @classmethod
    def restore(cls, reading: str, tiles: dict[tuple[int, int], bytes]) -> Self:
        about = orjson.loads(reading)
        if about["version"] > FORMAT_VERSION:
            raise TrainingError("these labels' pixels were kept by a newer slickwatch: upgrade")
        grid = Grid(about["rows"], about["columns"], tuple(about["cell_px"]), tuple(about["cell_m"]))
        return cls(grid, about["is_picture"], tiles, tuple(map(tuple, about.get("spots", ()))))

    def check(self) -> None:
        """For pixels from elsewhere. Raises ValueError or zlib.error."""
        grid = self.grid
        whole = all(type(size) is int for size in (grid.rows, grid.columns, *grid.cell_px))
        sized = min(grid.shape()) >= BLOCK and grid.rows * grid.columns <= MAX_CELLS
        if not (whole and sized and len(grid.cell_px) == len(grid.cell_m) == 2):
            raise ValueError("not a grid")
        if min(*grid.cell_px, *grid.cell_m) < 1:
            raise ValueError("not a cell")
        if not all(self.covers(shapely.box(*spot)) for spot in self.spots):
            raise ValueError("not a spot")
        for tile in self.tiles.values():
            _unpacked(tile)

    def covers(self, outline: shapely.Geometry) -> bool:
        return self._widest_window(outline) is not None

    def sea(self, rows: range, columns: range) -> Array:
        """The float32 brightness of these cells; NaN on land, without data, and where none was kept."""
        window = _Window(*(range(span.start // TILE, -(-span.stop // TILE)) for span in (rows, columns)))
        cells = np.full((len(window.rows), TILE, len(window.columns), TILE), np.nan, np.float32)
        for row, column in self.tiles.keys() & window.tiles():
            brightness, land = _unpacked(self.tiles[row, column])
            is_sea = (brightness != NO_DATA) & ~land.repeat(LAND_STEP, 0).repeat(LAND_STEP, 1)
            cells[row - window.rows.start, :, column - window.columns.start][is_sea] = brightness[is_sea]
        whole = cells.reshape(len(window.rows) * TILE, len(window.columns) * TILE)
        return whole[rows.start % TILE :, columns.start % TILE :][: len(rows), : len(columns)].copy()

    def _widest_window(self, outline: shapely.Geometry) -> _Window | None:
        for window in _windows(self.grid, outline):
            if (tiles := window.tiles()) and all(tile in self.tiles for tile in tiles):
                return window
        return None

    def search(
        self, outlines: Sequence[shapely.Geometry], networks: Networks
    ) -> Iterator[tuple[list[int], Regions, Array]]:
        """For each window: which outlines it serves, its regions on the scene's grid, and their features."""
        kept = enumerate(map(self._widest_window, outlines))
        windows = {index: window for index, window in kept if window is not None}
        left = sorted(windows, key=lambda index: -len(windows[index].tiles()))
        while left:
            window = windows[left[0]]
            yield [index for index in left if window.holds(windows[index])], *self._search(window, networks)
            left = [index for index in left if not window.holds(windows[index])]

    def _search(self, window: _Window, networks: Networks) -> tuple[Regions, Array]:
        parts = [[_unpacked(self.tiles[row, column]) for column in window.columns] for row in window.rows]
        top, left = window.rows[0] * TILE, window.columns[0] * TILE
        brightness, land = (np.block([[part[plane] for part in row] for row in parts]) for plane in (0, 1))
        brightness = brightness[: self.grid.rows - top, : self.grid.columns - left]
        land = land[: -(-len(brightness) // LAND_STEP), : -(-brightness.shape[1] // LAND_STEP)]
        regions, features = search_cells(brightness, self.is_picture, networks, land)
        runs = regions.runs.copy()
        runs[:, [ROW, START, STOP]] += top, left, left
        return Regions(runs, regions.offsets), features


def _scene_tiles(
    grid: Grid, strongest: Callable[[], Iterable[shapely.Geometry]], pack: Callable[[int, int], bytes]
) -> tuple[tuple[tuple[float, ...], ...], set[tuple[int, int]]]:
    """All of a small scene. Of a large one, the spots that fit the allowance, and their tiles."""

    def fit(tiles: set[tuple[int, int]]) -> bool:
        sizes = accumulate(len(pack(*tile)) for tile in tiles)
        return all(size <= _MOST_SCENE_BYTES for size in sizes)

    whole = set(_Window(range(-(-grid.rows // TILE)), range(-(-grid.columns // TILE))).tiles())
    if fit(whole):
        return (), whole
    spots, kept = [], set[tuple[int, int]]()
    width, height = (
        cells * size for cells, size in zip((grid.columns, grid.rows), grid.cell_px, strict=True)
    )
    # A scene without a region keeps its middle, where a later search may find one.
    for outline in list(islice(strongest(), _MOST_SPOTS)) or [shapely.Point(width / 2, height / 2).buffer(1)]:
        reach = outline.representative_point().buffer(_WIDEST_SPOT_CELLS / 2 * min(grid.cell_px)).envelope
        spot = outline.envelope.intersection(reach).envelope
        least = kept | set(_window(grid, spot, _LEAST_MARGIN_CELLS, _LEAST_MARGIN_CELLS).tiles())
        if fit(least):
            spots.append(spot.bounds)
            kept = least
    return tuple(spots), kept


def _windows(grid: Grid, outline: shapely.Geometry) -> list[_Window]:
    """The window to keep for an outline, and then the narrower ones in which it can still be measured."""
    side = math.sqrt(outline.area / math.prod(grid.cell_px))
    wide = min(max(_MARGIN_SIDES * side, _LEAST_MARGIN_CELLS), _MOST_MARGIN_CELLS)
    return [
        _window(grid, outline, wide, wide),
        _window(grid, outline, _LEAST_MARGIN_CELLS, _LEAST_MARGIN_CELLS),
        _window(grid, outline, *(_VERSION_1_MARGIN_M / size for size in grid.cell_m)),
    ]


def _window(grid: Grid, outline: shapely.Geometry, across: float, down: float) -> _Window:
    """With margins in cells."""
    bounds, spans = outline.bounds, []
    for axis, cells, margin in ((1, grid.rows, down), (0, grid.columns, across)):
        first, last = (bounds[index] / grid.cell_px[axis] for index in (axis, axis + 2))
        spans.append(range(int(max(first - margin, 0) / TILE), math.ceil(min(last + margin, cells) / TILE)))
    return _Window(*spans)


def _packed(brightness: Array, land: Array, row: int, column: int) -> bytes:
    cells = _square(brightness, row, column, TILE, NO_DATA).astype("<i2")
    # All low bytes, then all high bytes: the high ones compress.
    planes = cells.reshape(-1, 1).view(np.uint8).T.tobytes()
    return zlib.compress(planes + _square(land, row, column, _LAND_TILE, 0).tobytes(), 1)


def _square(array: Array, row: int, column: int, side: int, beyond: int) -> Array:
    part = array[row * side : (row + 1) * side, column * side : (column + 1) * side]
    square = np.full((side, side), beyond, array.dtype)
    square[: len(part), : part.shape[1]] = part
    return square


def _unpacked(tile: bytes) -> tuple[Array, Array]:
    planes, land = np.split(np.frombuffer(zlib.decompress(tile), np.uint8), [2 * TILE**2])
    brightness = np.ascontiguousarray(planes.reshape(2, -1).T).view("<i2")
    return brightness.reshape(TILE, TILE), land.reshape(_LAND_TILE, _LAND_TILE) > 0
