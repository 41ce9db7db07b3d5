"""Chooses the windows worth the network's time, and runs it on them.

A constant-false-alarm-rate prescreen picks the first. Then each likely slick is followed into the windows
beside it and under it, so that it is outlined whole and at the finest octave that shows it.
"""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.model import Network
from slickdetect.regions.grid import BLOCK
from slickdetect.regions.parameters import ALWAYS_EXAMINED, FOLLOWED_LOG_ODDS, PRESCREEN_DEVIATIONS
from slickdetect.regions.pooling import square
from slickdetect.regions.preparation.speckle_filter import LOWEST, MEAN, SEA_CELLS
from slickdetect.regions.segmentation.windows import SIDE, segment
from slickdetect.regions.workspace import UNSEEN, Workspace

_SIDE_BLOCKS = SIDE // BLOCK
# Windows overlap, and each speaks only for its core, so that the network sees around whatever it judges.
_CORE_BLOCKS = _SIDE_BLOCKS - 4


class _Axis(NamedTuple):
    """In blocks: where each window starts, and the bounds of their cores."""

    origins: Array
    bounds: Array


def prescreened_windows(workspace: Workspace) -> Array:
    """Forgets the last scene's findings, and gives the first windows: int[window, (octave, row, column)]."""
    chosen = []
    for octave in workspace.pyramid:
        octave.log_odds[:] = octave.outlined_log_odds[:] = UNSEEN
        octave.outline[:] = 0
        # What darkens only gradually is left to a coarser octave, where it is steep and costs less.
        darkness = (octave.statistics[MEAN] - octave.statistics[LOWEST]) / octave.clutter
        has_sea = octave.statistics[SEA_CELLS] > 0
        darkness = np.where(has_sea, darkness, np.float32(0))
        # A slick reaches into a second block, and a spike of speckle seldom does.
        beside = cv2.dilate(darkness, np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8), borderValue=0)
        salience = _most_in_cores(np.where(has_sea, (darkness + beside) / 2, -np.inf))
        least = np.sort(salience, axis=None)[-ALWAYS_EXAMINED:][0]
        chosen.append(_listed(octave, (salience >= min(least, PRESCREEN_DEVIATIONS)) & np.isfinite(salience)))
    return np.concatenate(chosen)


def following_windows(workspace: Workspace) -> Array:
    """The windows not yet examined that a likely slick reaches, at its own octave or from the one above."""
    chosen, above = [], None
    for octave in reversed(workspace.pyramid):
        likely = (octave.outlined_log_odds > FOLLOWED_LOG_ODDS).view(np.uint8)
        wanted: Array = cv2.dilate(likely, square(3))
        if above is not None:
            wanted |= above.repeat(2, 0).repeat(2, 1)[: len(likely), : likely.shape[1]]
        chosen.append(_listed(octave, _most_in_cores((wanted > 0) & (octave.log_odds == UNSEEN))))
        above = likely
    return np.concatenate(chosen)


def examine(workspace: Workspace, windows: Array, network: Network) -> None:
    """Writes what the network makes of each window's core into its octave."""
    pyramid = workspace.pyramid
    for number, row, column in windows.tolist():
        octave = pyramid[number]
        down, across = map(_axis, octave.log_odds.shape)
        top, left = down.origins[row], across.origins[column]
        window = octave.sea(top * BLOCK, left * BLOCK, SIDE, SIDE)
        outline, log_odds = segment(window, network)
        outlined = (outline > 0.5).reshape(_SIDE_BLOCKS, BLOCK, _SIDE_BLOCKS, BLOCK).any(axis=(1, 3))
        log_odds = np.maximum(log_odds, UNSEEN + 1)
        (first_row, stop_row), (first, stop) = down.bounds[row : row + 2], across.bounds[column : column + 2]
        for plane, step, values in (
            (octave.outline, BLOCK, outline * 255),
            (octave.log_odds, 1, log_odds),
            (octave.outlined_log_odds, 1, np.where(outlined, log_odds, UNSEEN)),
        ):
            core = plane[first_row * step : stop_row * step, first * step : stop * step]
            core[:] = values[(first_row - top) * step :, (first - left) * step :][
                : len(core), : core.shape[1]
            ]


@lru_cache
def _axis(blocks: int) -> _Axis:
    spare = blocks - _SIDE_BLOCKS
    if spare <= 0:
        return _Axis(np.array([-(-spare // 2)]), np.array([0, blocks]))
    origins = np.linspace(0, spare, 1 - (-spare // _CORE_BLOCKS)).round().astype(int)
    return _Axis(origins, np.concatenate([[0], (origins[:-1] + origins[1:] + _SIDE_BLOCKS) // 2, [blocks]]))


def _most_in_cores(values: Array) -> Array:
    down, across = (_axis(side).bounds[:-1] for side in values.shape)
    most: Array = np.maximum.reduceat(np.maximum.reduceat(values, down, axis=0), across, axis=1)
    return most


def _listed(octave: Workspace, chosen: Array) -> Array:
    return np.insert(np.argwhere(chosen), 0, octave.octave, axis=1)
