"""The wind over a scene, and how much of its sea was too calm or too rough to judge."""

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.context.wind import CALM_M_S, ROUGH_M_S, wind_speed
from slickdetect.options import Units
from slickdetect.regions.grid import BLOCK, BRIGHTNESS_SCALE
from slickdetect.regions.preparation.speckle_filter import SEA_CELLS
from slickdetect.regions.workspace import Workspace
from slickdetect.scenes.scene import Scene

_SAMPLES_PER_SIDE = 150
# The far edge of a wide swath, where a sea under any wind is at its darkest.
_FAR_INCIDENCE_DEG = 46.0


def wind_at(scene: Scene, sea_brightness: Array, incidence_deg: Array) -> Array:
    """Metres a second from hundredths of a decibel, or NaN when the scene is not calibrated."""
    if not scene.is_sigma0 or scene.incidence is None:
        return np.full(sea_brightness.shape, np.nan)
    return wind_speed(10 ** (sea_brightness / (10 * BRIGHTNESS_SCALE)), incidence_deg, scene.polarisation)


def unjudged_shares(scene: Scene, workspace: Workspace) -> tuple[float, float] | None:
    """The shares of the sea that were too calm and too rough, or None if its brightness cannot tell."""
    step = 1 + max(workspace.grid.shape(BLOCK)) // _SAMPLES_PER_SIDE
    sea = workspace.statistics[SEA_CELLS, ::step, ::step]
    brightness = workspace.sea_brightness[::step, ::step]
    if not scene.is_sigma0 or scene.incidence is None:
        calm = _share(sea, _is_calm_at_any_incidence(scene, brightness))
        return (calm, 0.0) if calm else None
    rows, columns = ((np.arange(count) * step + 0.5) * BLOCK for count in sea.shape)
    across, down = workspace.grid.cell_px
    wind = wind_at(scene, brightness, scene.incidence.on_grid(columns * across, rows * down))
    if not np.isfinite(wind[sea > 0]).any():
        return None
    return _share(sea, wind < CALM_M_S), _share(sea, wind > ROUGH_M_S)


def _is_calm_at_any_incidence(scene: Scene, brightness: Array) -> Array:
    """Without angles there is no wind speed, but backscatter can still be too low for any breeze."""
    if scene.units in (Units.PICTURE, Units.COUNTS) and not scene.is_sigma0:
        return np.zeros(brightness.shape, bool)
    power = 10 ** (brightness / (10 * BRIGHTNESS_SCALE))
    return wind_speed(power, np.full(power.shape, _FAR_INCIDENCE_DEG), scene.polarisation or "VV") < CALM_M_S


def _share(sea_cells: Array, chosen: Array) -> float:
    return float(sea_cells[chosen].sum() / max(sea_cells.sum(), 1))
