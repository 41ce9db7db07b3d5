"""The compiled and OpenCV steps of the search, against the same arithmetic in plain NumPy."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from slickdetect.regions.background import BACKGROUND, LIMIT, OPEN_LAYER, SEARCHED, SIGMA, estimate_background
from slickdetect.regions.grid import BLOCK, LAND_STEP, NO_DATA, Grid
from slickdetect.regions.pooling import pool
from slickdetect.regions.smoothing import LOWEST, MEAN, PEAK, SEA_CELLS, VARIANCE, smooth_tile
from slickdetect.regions.threshold import dark_runs
from slickdetect.regions.workspace import workspace_for

BINOMIAL = np.outer([1, 4, 6, 4, 1], [1, 4, 6, 4, 1])


@pytest.fixture(params=range(3))
def workspace(request):
    """Simulated sea with a slick, land and gaps, smoothed in tiles. Its sides are no whole blocks."""
    random = np.random.default_rng(request.param)
    with workspace_for(Grid(*random.integers(90, 130, 2).tolist(), (1, 1), (60, 60))) as workspace:
        workspace.levels[:] = random.normal(-1500, 100, workspace.levels.shape)
        workspace.levels[40:46, 20:70] -= 600
        workspace.levels[random.random(workspace.levels.shape) < 0.02] = NO_DATA
        workspace.land[:] = random.random(workspace.land.shape) < 0.05
        for tile in workspace.grid.tiles(32):
            smooth_tile(workspace, *tile)
        yield workspace


def enlarged(coarse, step, shape):
    return coarse.repeat(step, 0).repeat(step, 1)[: shape[0], : shape[1]]


def binomial_sum(values, mode="constant"):
    return (sliding_window_view(np.pad(values.astype(float), 2, mode), (5, 5)) * BINOMIAL).sum(axis=(2, 3))


def blocks(values, is_sea):
    """[block row, block column, cell], masked where there is no sea."""
    padding = [(0, -side % BLOCK) for side in values.shape]
    padded = np.pad(np.where(is_sea, values, np.nan), padding, constant_values=np.nan)
    windows = sliding_window_view(padded, (BLOCK, BLOCK))[::BLOCK, ::BLOCK]
    return np.ma.masked_invalid(windows.reshape(*windows.shape[:2], -1))


def test_speckle_is_smoothed_by_a_binomial_mean_over_the_sea(workspace):
    cells = workspace.levels
    is_sea = (cells != NO_DATA) & ~enlarged(workspace.land, LAND_STEP, cells.shape)
    mean = binomial_sum(cells * is_sea) / np.maximum(binomial_sum(is_sea), 1)
    np.testing.assert_allclose(workspace.smooth, np.where(is_sea, mean, NO_DATA), atol=0.501, rtol=0)
    smooth = blocks(workspace.smooth, is_sea)
    for plane, expected in {
        SEA_CELLS: smooth.count(axis=2),
        MEAN: smooth.mean(axis=2).filled(0),
        VARIANCE: smooth.var(axis=2).filled(0),
        LOWEST: smooth.min(axis=2).filled(32767),
        PEAK: blocks(cells, is_sea).max(axis=2).filled(NO_DATA),
    }.items():
        np.testing.assert_allclose(workspace.statistics[plane], expected, rtol=1e-5, atol=1e-3)


def test_dark_cells_lie_under_the_interpolated_limit_and_inside_a_deep_slick_s_edge(workspace):
    estimate_background(workspace.statistics, False, workspace.maps)
    layer, smooth = workspace.maps[OPEN_LAYER:], workspace.smooth
    limit = layer[LIMIT]
    for axis, side in enumerate(smooth.shape):
        at, knots = (np.arange(side) + 0.5) / BLOCK - 0.5, np.arange(limit.shape[axis])
        limit = np.apply_along_axis(lambda line, at=at, knots=knots: np.interp(at, knots, line), axis, limit)
    sea, sigma, searched = (
        enlarged(layer[plane], BLOCK, smooth.shape) for plane in (BACKGROUND, SIGMA, SEARCHED)
    )
    cells = np.where(smooth == NO_DATA, np.inf, smooth)
    around = sliding_window_view(np.pad(cells, 2, "edge"), (5, 5))
    damping = sea - around[..., [2, 0, 4, 2, 2], [2, 2, 2, 0, 4]].min(axis=2)
    is_blur = (damping > 5.5 * sigma) & (sea - cells < 0.45 * damping)
    expected = (cells < limit) & (searched > 0) & ~is_blur

    found = np.zeros_like(expected)
    for tile in workspace.grid.tiles(32):
        for row, start, stop in dark_runs(workspace, *tile)[0][:, :3]:
            found[row, start:stop] = True
    assert expected[41:45, 25:65].mean() > 0.6
    np.testing.assert_array_equal(found, expected)


def pooled(total, weight, scale):
    """A Gaussian pyramid. From `scale` up, each step adds a little of the mean from the step above."""
    if max(weight.shape) <= 3:
        return np.full(weight.shape, total.sum() / weight.sum())
    wider = pooled(*(binomial_sum(each, "reflect")[::2, ::2] / 256 for each in (total, weight)), scale - 1)
    spread = np.zeros(2 * np.array(wider.shape) + 4)
    spread[::2, ::2] = np.pad(np.pad(wider, (1, 0), "reflect"), (0, 1), "edge")
    mean = binomial_sum(spread)[2 : 2 + weight.shape[0], 2 : 2 + weight.shape[1]] / 64
    return mean if scale > 0 else (total + 0.05 * mean) / (weight + 0.05)


@pytest.mark.parametrize("scale", range(4))
def test_backgrounds_are_pooled_over_a_gaussian_pyramid(scale):
    random = np.random.default_rng(scale)
    values, weights = random.random((2, 45, 38), np.float32)
    weights[10:30, 5:25] = 0
    np.testing.assert_allclose(
        pool(values, weights, scale), pooled(values * weights, weights, scale), atol=1e-5
    )
