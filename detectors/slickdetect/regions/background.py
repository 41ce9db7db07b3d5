"""What the sea would look like without its dark regions, block by block.

There are two backgrounds. The open one fills in under a dark area of any size, so that a wide spill is
found whole. The inner one follows broad dark areas, so that a slick inside or touching a calm is found too.
"""

import cv2
import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.grid import BLOCK, LEVELS_PER_UNIT
from slickdetect.regions.pooling import pool, square
from slickdetect.regions.range_trend import range_slopes
from slickdetect.regions.smoothing import LOWEST, MEAN, SEA_CELLS, VARIANCE
from slickdetect.regions.wide_areas import below_brightest, below_steps

# Planes of Workspace.maps. Each layer has a background, a sigma (the sea's variability about that
# background), the level under which a cell is dark, and the blocks in which it is searched.
BACKGROUND, SIGMA, LIMIT, SEARCHED = range(4)
OPEN_LAYER, INNER_LAYER = 0, 4
# The variability within a block; the median level over 2.4 km; what regions and bright targets lie there.
GRAIN, LOCAL_LEVEL, DARK_MASS, DARK_DEPTH, TARGET = range(8, 13)

GROW_SIGMAS = 2.3
_FINE_SCALE, _SIGMA_SCALE = 2, 3
_LEAST_SIGMA = 0.04 * LEVELS_PER_UNIT


def estimate_background(statistics: Array, is_small: bool, maps: Array) -> None:
    sea = statistics[SEA_CELLS] * np.float32(1 / BLOCK**2)
    variance, has_sea = statistics[VARIANCE], sea > 0
    grain = _grain(variance, sea)
    # Ships and the edges of slicks make a block uneven.
    even = sea * (variance < 6 * grain)
    trend = np.zeros_like(sea) if is_small else _range_trend(statistics[MEAN], even > 0)
    level = statistics[MEAN] - trend
    if not has_sea.all():
        level = np.where(has_sea, level, pool(level, even, 1))
    local = cv2.medianBlur(level, 5)
    maps[GRAIN], maps[LOCAL_LEVEL] = np.sqrt(grain), local + trend

    wide = below_brightest(level, even, grain) if is_small else below_steps(local, sea, grain)
    background, sigma = _fine_background(level, variance, even * ~wide, grain, 1.3 if is_small else 9)
    # Where a whole neighbourhood is dark, less is asked of each cell: speckle would riddle a faint spill.
    surely_dark = np.clip((background - local) / sigma - 1, 0, 1)
    grow = GROW_SIGMAS - (2.1 if is_small else 1.1) * surely_dark
    _set_layer(maps[OPEN_LAYER:], background + trend, sigma, grow, has_sea)
    if not is_small:
        # Beside a deep slick more is asked, or every gust that touches it would become part of it.
        deepest = cv2.dilate(maps[OPEN_LAYER + BACKGROUND] - statistics[LOWEST], square(5))
        np.minimum(
            maps[OPEN_LAYER + LIMIT], background + trend - 0.22 * deepest, out=maps[OPEN_LAYER + LIMIT]
        )

    broad = _around_broad_areas((level < background - 1.5 * sigma) & has_sea)
    maps[INNER_LAYER + SEARCHED] = 0
    if broad.any():
        unevenness = np.minimum(variance + (level - local) ** 2, 6 * grain)
        inner_sigma = np.sqrt(np.maximum(pool(unevenness, even, _FINE_SCALE), grain))
        # The darker neighbour wins, or the rim of every calm would be a streak.
        _set_layer(maps[INNER_LAYER:], cv2.erode(local, square(3)) + trend, inner_sigma, GROW_SIGMAS, broad)


def _set_layer(layer: Array, background: Array, sigma: Array, grow: Array | float, searched: Array) -> None:
    layer[BACKGROUND], layer[SIGMA], layer[SEARCHED] = background, sigma, searched
    layer[LIMIT] = background - grow * sigma


def _grain(variance: Array, sea: Array) -> Array:
    """The usual variance within a block. Blocks stretched to pure black say nothing about it."""
    informative = sea * (variance > 0.25)
    logarithm = np.log(np.maximum(variance, np.float32(_LEAST_SIGMA**2)))
    usual = logarithm < pool(logarithm, informative, _SIGMA_SCALE) + np.log(5)
    grain: Array = np.exp(pool(logarithm, informative * usual, _FINE_SCALE))
    return np.maximum(grain, np.float32(_LEAST_SIGMA**2))


def _range_trend(level: Array, known: Array) -> Array:
    down, across = range_slopes(level, known, most_lag=1 + max(level.shape) // 48)
    rows, columns = (np.arange(side, dtype=np.float32) for side in level.shape)
    plane: Array = down * rows[:, None] + across * columns
    return plane


def _fine_background(
    level: Array, variance: Array, weight: Array, grain: Array, most_spread: float
) -> tuple[Array, Array]:
    """The sea's level and sigma, with dark and bright blocks left out."""
    spread, kept = 2 * grain, weight
    # The first pass looks wider, so that a slick a few kilometres across stands out of it.
    for scale in (_FINE_SCALE + 1, _FINE_SCALE):
        deviation = level - pool(level, kept, scale)
        squared = deviation * deviation
        pooled = pool(np.minimum(variance + squared, 5 * spread), kept, _SIGMA_SCALE)
        spread = np.minimum(np.maximum(pooled, grain), most_spread * grain)
        kept = weight * ((squared < 1.5**2 * spread) | ((deviation > 0) & (squared < 3**2 * spread)))
    return pool(level, kept, _FINE_SCALE), np.sqrt(spread)


def _around_broad_areas(dark: Array) -> Array:
    """Dark areas at least 2 km wide, with whatever dark thing is attached to them."""
    cores = cv2.erode(dark.view(np.uint8), square(4), borderValue=0) > 0
    if not cores.any():
        return cores
    count, labels = cv2.connectedComponents(cv2.dilate(dark.view(np.uint8), square(5)))
    around: Array = np.take(np.bincount(labels[cores], minlength=count) > 0, np.asarray(labels, np.int32))
    return around
