"""The steps from an opened scene to its dark regions. Each is a task, and tiles run side by side."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.common.tasks import Tasks
from slickdetect.errors import AllLandError, SceneError
from slickdetect.geo.land import land_mask
from slickdetect.options import DetectionOptions, Units
from slickdetect.regions.background import estimate_background
from slickdetect.regions.fill import mask_fill
from slickdetect.regions.fringe import drop_flat_borders, drop_fringe
from slickdetect.regions.grid import BLOCK, LAND_STEP, NO_DATA, Grid
from slickdetect.regions.grouping import without_specks
from slickdetect.regions.layers import Candidates, gather
from slickdetect.regions.reduction import reduce_tile
from slickdetect.regions.smoothing import LOWEST, PEAK, SEA_CELLS, smooth_tile
from slickdetect.regions.targets import find_targets
from slickdetect.regions.threshold import dark_runs
from slickdetect.regions.workspace import Workspace, workspace_for
from slickdetect.scenes.scene import Scene

_LEAST_SEA_CELLS = BLOCK**2


@dataclass(frozen=True)
class Segmentation:
    candidates: Candidates
    # (column, row) in cells
    targets: Array
    sea_cells: int
    land_cells: int


@contextmanager
def loaded_scene(scene: Scene, options: DetectionOptions, tasks: Tasks) -> Iterator[tuple[Workspace, int]]:
    """A workspace that holds the scene, multilooked to the working grid, and its number of land cells."""
    grid = Grid.covering(scene.raster.height, scene.raster.width, scene.pixel_size_m)
    with workspace_for(grid) as workspace:
        tiles = grid.reading_tiles(options.tile_size, scene.raster.block_rows)
        land_cells = tasks.start(_mask_land, scene, workspace, options)
        tasks.each(reduce_tile, [(scene, workspace, *tile) for tile in tiles])
        if scene.units is Units.PICTURE:
            tasks.run(_mask_fill, workspace)
        yield workspace, land_cells.result()


def search(
    workspace: Workspace, is_picture: bool, land_cells: int, tile_size: int | None, tasks: Tasks
) -> Segmentation:
    tiles = [(workspace, *tile) for tile in workspace.grid.tiles(tile_size)]
    tasks.each(smooth_tile, tiles)
    sea_cells = tasks.run(_describe_sea, workspace, is_picture, land_cells)
    open_runs, inner_runs = zip(*tasks.each(_tile_runs, tiles), strict=True)
    targets = tasks.start(find_targets, workspace)
    candidates = tasks.run(
        gather, workspace, np.concatenate(open_runs), np.concatenate(inner_runs), is_picture
    )
    return Segmentation(candidates, targets.result(), sea_cells, land_cells)


def _tile_runs(workspace: Workspace, first_row: int, stop_row: int) -> list[Array]:
    """Most runs are speckle. Dropping them here leaves less to send, and less for the one task that joins."""
    return [
        without_specks(runs, (first_row, stop_row - 1)) for runs in dark_runs(workspace, first_row, stop_row)
    ]


def _mask_land(scene: Scene, workspace: Workspace, options: DetectionOptions) -> int:
    across, down = workspace.grid.cell_px
    land = None
    if scene.geolocation is not None:
        step_px = across * LAND_STEP, down * LAND_STEP
        land = land_mask(options.land, scene.geolocation, workspace.land.shape, step_px)
    workspace.land[:] = False if land is None else land
    return int(np.count_nonzero(workspace.land)) * LAND_STEP**2


def _mask_fill(workspace: Workspace) -> None:
    mask_fill(workspace.levels)


def _describe_sea(workspace: Workspace, is_picture: bool, land_cells: int) -> int:
    statistics = workspace.statistics
    if statistics[LOWEST].min() == statistics[PEAK].max():
        raise SceneError("no sea to search: the scene is blank, with one value all over")
    if not is_picture:
        drop_flat_borders(workspace)
        drop_fringe(workspace)
    sea_cells = int(statistics[SEA_CELLS].sum(dtype=np.float64))
    if sea_cells < _LEAST_SEA_CELLS:
        if land_cells > 0 and (workspace.levels != NO_DATA).any():
            raise AllLandError("no sea to search: the scene is all land")
        raise SceneError(
            "no sea to search: the scene holds no valid pixels, only no-data or values out of range"
        )
    estimate_background(statistics, workspace.grid.is_small, workspace.maps)
    return sea_cells
