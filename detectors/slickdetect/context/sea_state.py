"""The wind over a scene, and how much of its sea was too calm or too rough to judge."""

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.context.wind import CALM_M_S, ROUGH_M_S, wind_speed
from slickdetect.regions.background import LOCAL_LEVEL
from slickdetect.regions.grid import BLOCK, LEVELS_PER_UNIT
from slickdetect.regions.smoothing import SEA_CELLS
from slickdetect.regions.workspace import Workspace
from slickdetect.scenes.scene import Scene

_SAMPLES_PER_SIDE = 150


def wind_at(scene: Scene, sea_brightness: Array, incidence_deg: Array) -> Array:
    """Metres a second from hundredths of a decibel, or NaN when the scene is not calibrated."""
    if not scene.is_sigma0 or scene.incidence is None:
        return np.full(sea_brightness.shape, np.nan)
    return wind_speed(10 ** (sea_brightness / (10 * LEVELS_PER_UNIT)), incidence_deg, scene.polarisation)


def unjudged_shares(scene: Scene, workspace: Workspace) -> tuple[float, float] | None:
    """The shares of the sea that were too calm and too rough, when the wind is known."""
    if not scene.is_sigma0 or scene.incidence is None:
        return None
    step = 1 + max(workspace.grid.shape(BLOCK)) // _SAMPLES_PER_SIDE
    sea = workspace.statistics[SEA_CELLS, ::step, ::step]
    rows, columns = ((np.arange(count) * step + 0.5) * BLOCK for count in sea.shape)
    across, down = workspace.grid.cell_px
    incidence = scene.incidence.on_grid(columns * across, rows * down)
    wind = wind_at(scene, workspace.maps[LOCAL_LEVEL, ::step, ::step], incidence)
    if not np.isfinite(wind[sea > 0]).any():
        return None
    return float(sea[wind < CALM_M_S].sum() / sea.sum()), float(sea[wind > ROUGH_M_S].sum() / sea.sum())
