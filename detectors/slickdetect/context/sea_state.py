"""The wind over a scene, and how much of its sea was too calm, too rough or too icy to judge."""

import warnings
from dataclasses import dataclass

import cv2
import numpy as np

from slickdetect.common.arrays import Array, Flags
from slickdetect.context.advection import offsets_m, sample
from slickdetect.context.conditions import Conditions
from slickdetect.context.interface import Json
from slickdetect.context.weather import BROAD_KM2, ICE_SHARE, bearing_deg
from slickdetect.context.wind import CALM_M_S, FRESH_M_S, ROUGH_M_S, wind_speed, with_direction
from slickdetect.options import Units
from slickdetect.regions.grid import BLOCK, BRIGHTNESS_SCALE, NO_DATA
from slickdetect.regions.preparation.speckle_filter import SEA_CELLS
from slickdetect.regions.workspace import Workspace
from slickdetect.scenes.scene import Scene

_SAMPLES_PER_SIDE = 150
# The far edge of a wide swath, where a sea under any wind is at its darkest.
_FAR_INCIDENCE_DEG = 46.0
_DARK_DB = 4.0
_MOST_DARK_AREAS = 5


@dataclass(frozen=True)
class SeaState:
    """Shares of the sea, which do not overlap."""

    calm: float = 0.0
    rough: float = 0.0
    ice: float = 0.0
    has_wind: bool = False  # If not, nothing can be said of calm or rough.
    dark_under_wind: tuple[Json, ...] = ()  # broad dark areas that the model's wind says are no calm


def wind_at(scene: Scene, sea_brightness: Array, incidence_deg: Array) -> Array:
    """Metres a second from hundredths of a decibel, or NaN when the scene is not calibrated."""
    if not scene.is_sigma0 or scene.incidence is None:
        return np.full(sea_brightness.shape, np.nan)
    return wind_speed(10 ** (sea_brightness / (10 * BRIGHTNESS_SCALE)), incidence_deg, scene.polarisation)


def look_deg(scene: Scene) -> float | None:
    """The bearing along which the radar looked: that in which the incidence grows, at the scene's middle."""
    if scene.incidence is None or scene.geolocation is None:
        return None
    columns, rows = np.array([[0.5, 0.6, 0.5], [0.5, 0.5, 0.6]]) * [
        [scene.raster.width],
        [scene.raster.height],
    ]
    lons, lats = scene.geolocation.to_lonlat(columns, rows)
    steps, angles = offsets_m(lons[1:], lats[1:], lons[0], lats[0]), scene.incidence.at(columns, rows)
    if not (np.isfinite(steps).all() and np.ptp(angles) > 1e-4):
        return None
    east, north = np.linalg.lstsq(np.column_stack([steps.real, steps.imag]), angles[1:] - angles[0])[0]
    return round(float(bearing_deg(east + 1j * north)), 1)


def sea_state(scene: Scene, workspace: Workspace, conditions: Conditions) -> SeaState:
    """From the sea's own brightness where that is calibrated, and from the weather model elsewhere."""
    step = 1 + max(workspace.grid.shape(BLOCK)) // _SAMPLES_PER_SIDE
    sea = workspace.statistics[SEA_CELLS, ::step, ::step]
    brightness = workspace.sea_brightness[::step, ::step]
    rows, columns = ((np.arange(count) * step + 0.5) * BLOCK for count in sea.shape)
    across, down = workspace.grid.cell_px
    model, is_ice = np.full(sea.shape, np.nan), np.zeros(sea.shape, bool)
    if conditions.id and scene.geolocation and scene.acquired:
        places = scene.geolocation.to_lonlat(*np.meshgrid(columns * across, rows * down))
        model = conditions.weather.wind_at(*places, scene.acquired.timestamp())
        is_ice = sample(conditions.sea_ice, *places, scene.acquired.timestamp()) >= ICE_SHARE
    if scene.is_sigma0 and scene.incidence is not None:
        wind = _radar_wind(scene, brightness, scene.incidence.on_grid(columns * across, rows * down), model)
    else:
        wind = np.where(_is_calm_at_any_incidence(scene, brightness), 0, np.nan)
    wind = np.where(np.isnan(wind), abs(model), wind)
    is_calm, is_fresh, areas = wind < CALM_M_S, (abs(model) >= FRESH_M_S) & ~is_ice & (sea > 0), []
    if is_fresh.any():
        is_dark = is_fresh & (is_calm | _is_darker_than_its_sea(scene, workspace, rows, columns))
        km2 = sea * step**2 * workspace.grid.cell_km2
        count, patches = cv2.connectedComponents(_without_streaks(is_dark))
        sizes = np.bincount(patches.ravel(), km2.ravel(), count) * (np.arange(count) > 0)
        for patch in np.argsort(-sizes)[: (sizes >= BROAD_KM2).sum()]:
            within = np.argwhere(patches == patch)
            middle = tuple(within[np.linalg.norm(within - within.mean(axis=0), axis=1).argmin()])
            centre = [round(float(each[middle]), 4) for each in places]
            speed = round(float(abs(model[middle])), 1)
            areas.append({"centre": centre, "area_km2": round(float(sizes[patch]), 1), "wind_m_s": speed})
            is_calm &= patches != patch
    return SeaState(
        calm=_share(sea, is_calm & ~is_ice),
        rough=_share(sea, (wind > ROUGH_M_S) & ~is_ice),
        ice=_share(sea, is_ice),
        has_wind=bool(np.isfinite(wind[sea > 0]).any()),
        dark_under_wind=tuple(areas[:_MOST_DARK_AREAS]),
    )


def _radar_wind(scene: Scene, brightness: Array, incidence_deg: Array, model: Array) -> Array:
    wind, is_known = wind_at(scene, brightness, incidence_deg), ~np.isnan(model)
    if not is_known.any() or (look := look_deg(scene)) is None:
        return wind
    directed = with_direction(wind, bearing_deg(-model) - look, incidence_deg, scene.polarisation)
    return np.where(is_known, directed, wind)


def _is_darker_than_its_sea(scene: Scene, workspace: Workspace, rows: Array, columns: Array) -> Flags:
    """Than the bright part of both its row and its column, because the sea darkens across a swath."""
    smooth = workspace.smooth
    cells = smooth.take(rows.astype(int), 0, mode="clip").take(columns.astype(int), 1, mode="clip")
    if scene.units is Units.PICTURE:  # Its greys are on no known scale.
        return np.zeros(cells.shape, bool)
    decibels = np.where(cells == NO_DATA, np.nan, cells / BRIGHTNESS_SCALE)
    with warnings.catch_warnings(action="ignore"):  # of rows without sea
        bright = np.minimum(*(np.nanpercentile(decibels, 85, axis, keepdims=True) for axis in (0, 1)))
    return np.asarray(decibels < bright - _DARK_DB)


def _without_streaks(is_dark: Flags) -> Array:
    return cv2.morphologyEx(
        cv2.medianBlur(is_dark.view(np.uint8), 3), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)
    )


def _is_calm_at_any_incidence(scene: Scene, brightness: Array) -> Array:
    """Without angles there is no wind speed, but backscatter can still be too low for any breeze."""
    if scene.units in (Units.PICTURE, Units.COUNTS) and not scene.is_sigma0:
        return np.zeros(brightness.shape, bool)
    power = 10 ** (brightness / (10 * BRIGHTNESS_SCALE))
    return wind_speed(power, np.full(power.shape, _FAR_INCIDENCE_DEG), scene.polarisation or "VV") < CALM_M_S


def _share(sea_cells: Array, chosen: Array) -> float:
    return float(sea_cells[chosen].sum() / max(sea_cells.sum(), 1))
