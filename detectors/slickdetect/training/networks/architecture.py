"""The segmentation network: a small U-Net (Ronneberger et al. 2015) of plain residual convolutions."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from slickdetect.regions.segmentation.windows import PLANES

# Channels at a half, a quarter, an eighth, a sixteenth and a thirty-second of the window's side.
_WIDTHS = 16, 32, 48, 80, 112
_OIL_LEVEL = 2


class Layer(nn.Module):
    """A convolution, batch normalisation and ReLU. The filters are a matrix, as the Muon optimiser needs."""

    def __init__(self, inputs: int, outputs: int, side: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.side, self.stride = side, stride
        self.filters = nn.Parameter(
            torch.randn(outputs, side * side * inputs) / (side * side * inputs) ** 0.5
        )
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, given: Tensor, skipped: Tensor | None = None) -> Tensor:
        filters = self.filters.view(self.norm.num_features, self.side, self.side, -1).permute(0, 3, 1, 2)
        filtered = self.norm(functional.conv2d(given, filters, None, self.stride, (self.side - 1) // 2))
        return functional.relu(filtered if skipped is None else filtered + skipped)


class Stage(nn.Module):
    """Halves the resolution, and then applies a residual block."""

    def __init__(self, inputs: int, outputs: int, depth: int) -> None:
        super().__init__()
        self.down = Layer(inputs, outputs, 3, 2)
        self.block = nn.Sequential(*(Layer(outputs, outputs) for _ in range(depth - 1)))
        self.last = Layer(outputs, outputs)

    def forward(self, given: Tensor) -> Tensor:
        smaller = self.down(given)
        return self.last(self.block(smaller), smaller)  # type: ignore[no-any-return]


class Segmenter(nn.Module):
    """From windows [count, PLANES, SIDE, SIDE] to two maps of log-odds.

    `outline` [count, 1, SIDE, SIDE] says which cells a slick would cover, if the dark feature is one.
    `oil` [count, 1, SIDE / 8, SIDE / 8] says whether it is.
    """

    def __init__(self) -> None:
        super().__init__()
        self.stem = Layer(PLANES, _WIDTHS[0], 4, 2)
        steps = list(pairwise(_WIDTHS))
        self.stages = nn.ModuleList(
            Stage(fine, coarse, 1 if fine == _WIDTHS[0] else 2) for fine, coarse in steps
        )
        self.whole = nn.Conv2d(2 * _WIDTHS[-1], _WIDTHS[-1], 1)
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1, bias=False) for fine, coarse in steps)
        self.merge = nn.ModuleList(Layer(fine, fine) for fine, _ in steps)
        self.outline, self.oil = nn.Conv2d(_WIDTHS[0], 4, 1), nn.Conv2d(_WIDTHS[_OIL_LEVEL], 1, 1)

    def forward(self, windows: Tensor, outlined: int | None = None) -> tuple[Tensor, Tensor]:
        """With `outlined`, only that many of the first windows get an outline."""
        maps = [self.stem(windows)]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        # Whether a streak is oil depends on how it compares with all else in sight.
        top = maps[-1]
        everything = [functional.avg_pool2d(top, 4), functional.max_pool2d(top, 4)]
        maps[-1] = functional.relu(top + self.whole(torch.cat(everything, 1)))
        for level in reversed(range(len(self.merge))):
            above, skipped = maps[level + 1], maps[level]
            if outlined and level < _OIL_LEVEL:
                above, skipped = _first(above, outlined), _first(skipped, outlined)
            above = functional.interpolate(self.narrow[level](above), scale_factor=2.0)
            maps[level] = self.merge[level](skipped + above)
        return functional.pixel_shuffle(self.outline(maps[0]), 2), self.oil(maps[_OIL_LEVEL])


def _first(maps: Tensor, count: int) -> Tensor:
    """Sliced with the channels last, or the gradient comes back in a layout that is several times slower."""
    return maps.permute(0, 2, 3, 1)[:count].permute(0, 3, 1, 2)
