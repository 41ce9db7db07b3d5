"""Searches working-grid cells that come from no scene file."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.common.tasks import Tasks
from slickdetect.errors import SceneError
from slickdetect.regions.grid import CELL_M, Grid
from slickdetect.regions.layers import Candidates
from slickdetect.regions.search import search
from slickdetect.regions.workspace import Workspace, workspace_for


@contextmanager
def searched_cells(
    brightness: Array,
    is_picture: bool,
    land: Array | bool = False,
    cell_m: tuple[float, float] = (CELL_M, CELL_M),
) -> Iterator[tuple[Workspace, Candidates | None]]:
    """The workspace in which to measure the regions, and those found; None where there is no sea.

    `brightness` is int16 [row, column], in hundredths of a decibel or of a picture's grey.
    """
    with workspace_for(Grid(len(brightness), brightness.shape[1], (1, 1), cell_m)) as workspace:
        workspace.levels[:], workspace.land[:] = brightness, land
        try:
            candidates = search(workspace, is_picture, int(np.sum(land)), None, Tasks()).candidates
        except SceneError:
            candidates = None
        yield workspace, candidates
