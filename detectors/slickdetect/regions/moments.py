"""Where a set of runs lies, and which way it points. Positions are those of the cells' middles."""

import math

from slickdetect.common.arrays import Array
from slickdetect.regions.kernel import kernel
from slickdetect.regions.runs import ROW, START, STOP


@kernel
def moments(runs: Array) -> tuple[float, float, float, float, float, float]:
    """The count of cells, their middle, the angle of their long axis, and their length and width."""
    return moments_near(runs, runs[0, START] + 0.5, runs[0, ROW] + 0.5, 1e9)


@kernel
def moments_near(
    runs: Array, x0: float, y0: float, radius: float
) -> tuple[float, float, float, float, float, float]:
    cells = x = y = xx = yy = xy = 0.0
    for run in runs:
        down, left, right = run[ROW] + 0.5 - y0, max(run[START] - x0, -radius), min(run[STOP] - x0, radius)
        if abs(down) <= radius and right > left:
            count, middle = right - left, (left + right) / 2
            cells += count
            x += count * middle
            y += count * down
            xx += count * (middle * middle + count * count / 12)
            yy += count * (down * down + 1 / 12)
            xy += count * middle * down
    x, y = x / cells, y / cells
    xx, yy, xy = xx / cells - x * x, yy / cells - y * y, xy / cells - x * y
    gap = math.sqrt((xx - yy) ** 2 + 4 * xy * xy)
    length, width = math.sqrt(6 * (xx + yy + gap)), math.sqrt(max(6 * (xx + yy - gap), 1.0))
    return cells, x0 + x, y0 + y, 0.5 * math.atan2(2 * xy, xx - yy), length, width


@kernel
def farthest(runs: Array, angle: float) -> tuple[float, float]:
    """The cell that lies farthest in a direction."""
    along_x, along_y = math.cos(angle), math.sin(angle)
    most, x, y = -1e18, 0.0, 0.0
    for run in runs:
        column, row = run[STOP] - 0.5 if along_x > 0 else run[START] + 0.5, run[ROW] + 0.5
        if column * along_x + row * along_y > most:
            most, x, y = column * along_x + row * along_y, column, row
    return x, y
