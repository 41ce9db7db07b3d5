"""Seams and bands that a processor draws across a whole scene.

Such a line is ruler-straight, runs from one edge of the data to another, and has one cross-section all along.
A ship's trail has an end, or wavers, widens and fades.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.grid import NO_DATA
from slickdetect.regions.moments import moments
from slickdetect.regions.parameters import GAP_CELLS, LIKELY_LOG_ODDS, LINE_LIKENESS, LINE_SPAN
from slickdetect.regions.runs import ROW, START, STOP, Regions, link
from slickdetect.regions.workspace import Workspace

_SECTIONS, _SAMPLES_ALONG, _SAMPLES_ACROSS = 12, 48, 33
_LEAST_CELLS_LONG, _BLUR_CELLS = 64, 2.5


@dataclass(frozen=True)
class _Line:
    middle: Array  # (x, y)
    angle: float
    width: float

    @property
    def along(self) -> Array:
        return np.array([math.cos(self.angle), math.sin(self.angle)])

    @property
    def across(self) -> Array:
        return self.along[::-1] * (-1, 1)


def without_processing_lines(workspace: Workspace, regions: Regions, log_odds: Array) -> tuple[Array, int]:
    """The regions' runs in reading order, less those on a processing line; and the number of such lines."""
    order = np.lexsort((regions.runs[:, START], regions.runs[:, ROW]))
    runs, owners, lines = regions.runs[order], regions.owners()[order], 0
    for index in np.flatnonzero(log_odds > LIKELY_LOG_ODDS):
        if (
            line := _processing_line(workspace, regions.take(np.array([index])))
        ) is None or index not in owners:
            continue
        ends = (np.column_stack([runs[:, side], runs[:, ROW] + 0.5]) for side in (START, STOP))
        beyond = np.maximum(*(np.abs((end - line.middle) @ line.across) for end in ends)) - line.width / 2
        off_it = np.flatnonzero(beyond > _BLUR_CELLS + line.width / 10)
        # What is left close beside the line is only the unevenness of its outline.
        pieces = link(runs[off_it], GAP_CELLS)
        kept = off_it[np.isin(pieces, pieces[beyond[off_it] > 4 * _BLUR_CELLS + line.width / 2])]
        runs, owners, lines = runs[kept], owners[kept], lines + 1
    return runs, lines


def _processing_line(workspace: Workspace, region: Regions) -> _Line | None:
    cells, _, _, _, length, _ = moments(region.runs)
    least_span = max(LINE_SPAN * min(workspace.grid.shape()), _LEAST_CELLS_LONG)
    if length < least_span / 4:
        return None
    points = np.column_stack([each[0] for each in region.sample(256)]).astype(np.float32)
    # A robust fit, because a real slick may cross the line.
    along_x, along_y, x, y = cv2.fitLine(points, cv2.DIST_L1, 0, 0.01, 0.001).ravel().tolist()
    line = _Line(np.array([x, y]), math.atan2(along_y, along_x), max(cells / length, 1.5))
    for _ in range(3):
        stations, offsets, sections = _cross_sections(workspace, line)
        if len(stations) < _SECTIONS / 2 or np.ptp(stations) * _SECTIONS / (_SECTIONS - 1) < least_span:
            return None
        darkness = np.maximum(sections - 0.3 * sections.max(axis=1, keepdims=True), 1e-9)
        centres = darkness @ offsets / darkness.sum(axis=1)
        half = len(stations) // 2
        slope = np.median((centres[-half:] - centres[:half]) / (stations[-half:] - stations[:half]))
        shift = np.median(centres - slope * stations)
        line = _Line(line.middle + shift * line.across, line.angle + math.atan(slope), line.width)
    usual = np.median(sections, axis=0)
    likeness = 2 * sections @ usual / ((sections**2).sum(axis=1) + usual @ usual + 1e-9)
    # Both ends must be dark. In between, a slick or a ship may spoil a section or two.
    return line if np.quantile(likeness, 0.25) > LINE_LIKENESS and likeness[[0, -1]].min() > 0.8 else None


def _cross_sections(workspace: Workspace, line: _Line) -> tuple[Array, Array, Array]:
    """Distances along and across the line, and the darkness there, from one edge of the sea to the other."""
    extent = math.hypot(*workspace.grid.shape())
    stations = np.linspace(-extent, extent, 2048)
    on_sea = stations[~np.isnan(_sampled(workspace, line.middle + stations[:, None] * line.along))]
    offsets = np.linspace(-1, 1, _SAMPLES_ACROSS) * (line.width + 3)
    if not len(on_sea):
        return on_sea, offsets, on_sea
    stations = np.linspace(on_sea[0], on_sea[-1], _SECTIONS * _SAMPLES_ALONG).reshape(_SECTIONS, -1)
    places = line.middle + stations[..., None, None] * line.along + offsets[:, None] * line.across
    brightness = _sampled(workspace, places)
    is_whole = np.asarray(~np.isnan(brightness).any(axis=2))
    usable = is_whole.mean(axis=1) > 0.25
    counts = is_whole[usable].sum(axis=1)
    means = (np.nan_to_num(brightness) * is_whole[..., None])[usable].sum(axis=1) / counts[:, None]
    sea = np.linspace(means[:, :3].mean(axis=1), means[:, -3:].mean(axis=1), _SAMPLES_ACROSS).T
    return (stations * is_whole)[usable].sum(axis=1) / counts, offsets, sea - means


def _sampled(workspace: Workspace, places: Array) -> Array:
    """The filtered brightness at each (x, y), or NaN off the sea."""
    smooth, (x, y) = workspace.smooth, np.moveaxis(np.floor(places).astype(int), -1, 0)
    inside = (x >= 0) & (y >= 0) & (x < smooth.shape[1]) & (y < len(smooth))
    values = smooth[y * inside, x * inside]
    return np.where(inside & (values != NO_DATA), values, np.nan)
