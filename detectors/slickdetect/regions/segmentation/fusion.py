"""Fuses the octaves' outlines into one set of regions on the working grid."""

import cv2
import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.grid import BLOCK, NO_DATA
from slickdetect.regions.parameters import (
    CANDIDATE_LOG_ODDS,
    COARSER_WEIGHT,
    GAP_CELLS,
    HYSTERESIS_LOG_ODDS,
    SURE_LOG_ODDS,
)
from slickdetect.regions.runs import START, STOP, Regions, link, runs_of
from slickdetect.regions.workspace import UNSEEN, Workspace

TILE = 128
# Runs have a fourth column here: their log-odds, in these steps.
LOG_ODDS, _STEPS = 3, 64


def fused_runs(workspace: Workspace, first_row: int, stop_row: int) -> Array:
    """int32[run, 4] for a band of rows that starts at a multiple of TILE."""
    pyramid, columns = workspace.pyramid, workspace.grid.columns
    octaves, smooth = [(each.outline, each.log_odds) for each in pyramid], workspace.smooth
    found = [np.zeros((0, 4), np.int32)]
    for top in range(first_row, stop_row, TILE):
        rows = min(TILE, stop_row - top)
        tiles = np.flatnonzero(np.any([_has_candidates(octave, top, columns) for octave in pyramid], axis=0))
        if not len(tiles):
            continue
        inside, log_odds = np.zeros((rows, columns), bool), np.empty((rows, columns), np.float32)
        for left in (tiles * TILE).tolist():
            tile = np.s_[:, left : left + TILE]
            belief, log_odds[tile] = _fused(octaves, top, left, inside[tile].shape)
            is_sea = smooth[top : top + rows][tile] != NO_DATA
            inside[tile] = (belief > 0.5) & (log_odds[tile] > CANDIDATE_LOG_ODDS) & is_sea
        runs = runs_of(inside)
        lengths = runs[:, STOP] - runs[:, START]
        sums = np.bincount(np.repeat(np.arange(len(runs)), lengths), log_odds[inside], len(runs))
        found.append(
            np.column_stack([np.add(runs, (top, 0, 0)), np.rint(_STEPS * sums / lengths)]).astype(np.int32)
        )
    return np.concatenate(found)


def grouped(runs: Array) -> Regions:
    """Runs that lie close together become a region, the surest first: what they leave is grouped again."""
    labels, left = np.zeros(len(runs), int), np.arange(len(runs))
    while len(left):
        linked, log_odds = link(runs[left], GAP_CELLS), runs[left, LOG_ODDS] / _STEPS
        best = np.full(len(left), UNSEEN)
        np.maximum.at(best, linked, log_odds)
        is_taken = log_odds > best[linked] - HYSTERESIS_LOG_ODDS
        taken, left = left[is_taken], left[~is_taken]
        labels[taken] = taken[link(runs[taken], GAP_CELLS)]
    return Regions.from_labels(runs, labels)


def mean_log_odds(regions: Regions) -> Array:
    lengths = regions.runs[:, STOP] - regions.runs[:, START]
    sums = np.bincount(regions.owners(), lengths * (regions.runs[:, LOG_ODDS] / _STEPS), len(regions))
    return sums / regions.cells()


def _has_candidates(octave: Workspace, top: int, columns: int) -> Array:
    """For each tile of a row of tiles."""
    step = BLOCK << octave.octave
    blocks = octave.outlined_log_odds[top // step : -(-(top + TILE) // step)].max(axis=0) > CANDIDATE_LOG_ODDS
    found: Array = np.logical_or.reduceat(blocks, np.arange(0, columns, TILE) // step)
    return found


def _fused(
    octaves: list[tuple[Array, Array]], top: int, left: int, shape: tuple[int, ...]
) -> tuple[Array, Array]:
    """The belief in a dark feature, as a mean in which the surer and the finer octave weighs more."""
    total, weights = np.zeros(shape, np.float32), np.full(shape, 1e-12, np.float32)
    best = np.full(shape, UNSEEN, np.float32)
    for octave, (outline, blocks) in enumerate(octaves):
        near, matrix = _tile_in(blocks, BLOCK << octave, top, left)
        if near.max() < CANDIDATE_LOG_ODDS - 1.5:
            continue
        log_odds = _warped(near, matrix, shape)
        belief = _warped(*_tile_in(outline, 1 << octave, top, left), shape) * np.float32(1 / 255)
        weight = np.float32(COARSER_WEIGHT**octave) / (1 + np.exp(1 - log_odds)) ** 2
        total += weight * belief
        weights += weight
        np.maximum(best, log_odds + np.float32(UNSEEN) * (belief <= 0.25), out=best)
    return total / weights, np.minimum(best, np.float32(SURE_LOG_ODDS))


def _tile_in(plane: Array, step: int, top: int, left: int) -> tuple[Array, Array]:
    """The part around a tile of a plane whose values lie `step` cells apart, and the tile's place in it."""
    first_row, first = max(top // step - 1, 0), max(left // step - 1, 0)
    part = plane[first_row : (top + TILE) // step + 2, first : (left + TILE) // step + 2]
    x, y = (left + 0.5) / step - 0.5 - first, (top + 0.5) / step - 0.5 - first_row
    return part, np.array([[1 / step, 0, x], [0, 1 / step, y]])


def _warped(part: Array, matrix: Array, shape: tuple[int, ...]) -> Array:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(part, matrix, shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
