"""Puts the regions found under the two backgrounds into one list."""

from dataclasses import dataclass

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.background import DARK_DEPTH, DARK_MASS, INNER_LAYER, OPEN_LAYER
from slickdetect.regions.fragments import join_aligned
from slickdetect.regions.grid import BLOCK, LEVELS_PER_UNIT, NO_DATA
from slickdetect.regions.grouping import Regions, group
from slickdetect.regions.kernel import kernel
from slickdetect.regions.smoothing import MEAN, SEA_CELLS
from slickdetect.regions.threshold import DEEPEST, DEPTH_STEPS, DEPTH_SUM, ROW, START, STOP
from slickdetect.regions.workspace import Workspace

_BROAD_CELLS = 1500
# An inner region that is much of its parent is the same thing found twice.
_LEAST_PARENT_RATIO = 4
# Pictures are stretched to show the sea, so it is seldom in the darkest quarter of their greys.
_DARKEST_SEA = 64 * LEVELS_PER_UNIT


@dataclass(frozen=True)
class Candidates:
    regions: Regions
    # For a region found inside a broad dark area, that area's index; otherwise -1.
    parents: Array

    @property
    def layers(self) -> Array:
        """The first plane of the maps against which each region was found."""
        return np.where(self.parents < 0, OPEN_LAYER, INNER_LAYER)


def gather(workspace: Workspace, open_runs: Array, inner_runs: Array, is_picture: bool) -> Candidates:
    regions = join_aligned(group(open_runs))
    parents = np.full(len(regions), -1)
    cells = regions.cells()
    if len(inner_runs) and len(regions):
        inner = join_aligned(group(inner_runs))
        holders = _holders(regions, inner)
        least_cells = np.maximum(_BROAD_CELLS, _LEAST_PARENT_RATIO * inner.cells())
        distinct = (holders >= 0) & (cells[holders] >= least_cells)
        regions += inner.select(distinct)
        parents = np.append(parents, holders[distinct])
    # A calm is no neighbour of the slicks in it.
    is_parent = np.isin(np.arange(len(regions)), parents)
    workspace.maps[DARK_MASS : DARK_DEPTH + 1] = 0
    _map_darkness(regions.select(~is_parent).runs, workspace.maps)
    if is_picture and workspace.grid.is_small and _is_dark_all_over(workspace.statistics):
        return Candidates(regions + _whole(workspace.smooth != NO_DATA), np.append(parents, -1))
    return Candidates(regions, parents)


def _is_dark_all_over(statistics: Array) -> bool:
    """As a cutting from within a slick or a calm is. It has no sea to stand out from."""
    return bool(np.quantile(statistics[MEAN][statistics[SEA_CELLS] > 0], 0.85) < _DARKEST_SEA)


def _whole(mask: Array) -> Regions:
    rows, columns = np.nonzero(np.diff(mask, prepend=False, append=False))
    runs = np.zeros((len(rows) // 2, 5), np.int32)
    runs[:, ROW], runs[:, START], runs[:, STOP] = rows[::2], columns[::2], columns[1::2]
    return Regions(runs, np.array([0, len(runs)]))


def _holders(outer: Regions, inner: Regions) -> Array:
    """The outer region under the middle of each inner region's heaviest run, or -1."""
    by_weight = np.lexsort((inner.runs[:, DEPTH_SUM], inner.owners()))
    heaviest = inner.runs[by_weight[inner.offsets[1:] - 1]].astype(np.int64)
    wanted = (heaviest[:, ROW] << 32) + (heaviest[:, START] + heaviest[:, STOP]) // 2
    rows = outer.runs[:, ROW].astype(np.int64) << 32
    order = np.argsort(rows + outer.runs[:, START])
    run = order[np.searchsorted((rows + outer.runs[:, START])[order], wanted, side="right") - 1]
    inside = (rows[run] + outer.runs[run, START] <= wanted) & (wanted < rows[run] + outer.runs[run, STOP])
    return np.where(inside, outer.owners()[run], -1)


@kernel
def _map_darkness(runs: Array, maps: Array) -> None:
    for run in runs:
        start, stop, block_row = run[START], run[STOP], run[ROW] // BLOCK
        depth = run[DEPTH_SUM] / (stop - start) / DEPTH_STEPS
        for block in range(start // BLOCK, (stop - 1) // BLOCK + 1):
            cells = min(stop, (block + 1) * BLOCK) - max(start, block * BLOCK)
            maps[DARK_MASS, block_row, block] += cells * depth
            deepest = max(maps[DARK_DEPTH, block_row, block], run[DEEPEST] / DEPTH_STEPS)
            maps[DARK_DEPTH, block_row, block] = deepest
