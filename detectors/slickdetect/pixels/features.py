"""The features of a cell. One kernel measures them for clicks, overlays, whole scenes and muting.

A feature is measured only at the cells whose way down the tree asks for it, and only once.
"""

import numpy as np
from numpy.typing import ArrayLike

from slickdetect.common.arrays import Array
from slickdetect.learners.trees.splits import NO_TEST
from slickdetect.pixels.surface import BACKGROUND_STEP, Kind, Surface
from slickdetect.regions.grid import BRIGHTNESS_SCALE, NO_DATA
from slickdetect.regions.kernel import kernel

FEATURE_VERSION = 1

_MEAN, _DEPTH, _VARIANCE, _TEXTURE = range(4)
_COLOURS = ("red", "green", "blue")
# A feature is (operation, plane, a mean's radius or a texture's angle, place among the angle's measures).
_TEXTURES = {
    f"{measure}_{45 * angle}": (_TEXTURE, 0, angle, place)
    for angle in range(4)
    for place, measure in enumerate(("asm", "contrast", "entropy"))
}
# Of equally good tests the tree takes the first, so what carries over best to another scene comes first.
_ONE_BAND = {
    "wide_depth": (_DEPTH, 0, 6, 0),  # sees through speckle
    "depth": (_DEPTH, 0, 2, 0),
    "wide_intensity": (_MEAN, 0, 6, 0),
    "intensity": (_MEAN, 0, 0, 0),
    "variance": (_VARIANCE, 0, 0, 0),
}
_THREE_BANDS = {
    **{name: (_MEAN, plane, 0, 0) for plane, name in enumerate(_COLOURS, 1)},
    **{f"{name}_variance": (_VARIANCE, plane, 0, 0) for plane, name in enumerate(_COLOURS, 1)},
    **{name: _ONE_BAND[name] for name in ("wide_intensity", "wide_depth", "depth")},
}
_FEATURES = {kind: (_THREE_BANDS if kind is Kind.COLOUR else _ONE_BAND) | _TEXTURES for kind in Kind}
_RECIPES = {kind: np.array(list(features.values())) for kind, features in _FEATURES.items()}
FEATURE_NAMES = {kind: tuple(features) for kind, features in _FEATURES.items()}

_SIDE = 5  # of the window for texture
_TONES = 32
_AROUND_CENTRE = (6, 7, 8, 11, 12, 13, 16, 17, 18)
# n log2 n grows by this from n to n + 1. Whole millionths make a sum the same in any order.
_counts = np.arange(_SIDE**2 + 1)
_ENTROPY_STEPS = np.diff(np.rint(1e6 * _counts * np.log2(np.maximum(_counts, 1)))).astype(np.int64)


class Cells:
    """Some cells of a surface, with the features measured at them so far. Use from one thread at a time."""

    def __init__(self, surface: Surface, columns: ArrayLike, rows: ArrayLike) -> None:
        """`columns` and `rows` count cells, and are broadcast against each other."""
        across, down = np.broadcast_arrays(columns, rows)
        _, height, width = surface.planes.shape
        self._shape = across.shape
        self._x = np.clip(across, 0, width - 1).astype(np.int32, order="C").ravel()
        self._y = np.clip(down, 0, height - 1).astype(np.int32, order="C").ravel()
        self._with_data = np.flatnonzero(surface.planes[0][self._y, self._x] != NO_DATA).astype(np.uint32)
        recipes = _RECIPES[surface.kind]
        self._values = np.empty((len(recipes), across.size), np.float32)
        self._known = np.zeros(self._values.shape, np.bool_)
        # Levels a unit; the level of the darkest tone, and log2 of the levels a tone (1.28 dB or 8 greys).
        is_radar = surface.kind is Kind.RADAR
        scale = (BRIGHTNESS_SCALE, surface.reference - 20 * 128, 7) if is_radar else (1, 0, 3)
        self._source = (surface.planes, surface.background, recipes, surface.reference, *scale)

    def features(self) -> Array:
        """Every feature, in the last axis. NaN where there is no data."""
        table = np.full(self._values.shape[::-1], np.nan, np.float32)
        self.measure_all()
        table[self._with_data] = self._values.T[self._with_data]
        return table.reshape(*self._shape, -1)

    def measure_all(self) -> None:
        for feature in range(len(self._values)):
            _measure(self._source, feature, self._x, self._y, self._with_data, self._values, self._known)

    def answers(self, tree: Array) -> Array:
        """The answer of a flat tree at each cell, as a byte. 0 where there is no data."""
        found = np.zeros(len(self._x), np.uint8)
        order = self._with_data.copy()
        _descend(self._source, tree, self._x, self._y, order, self._values, self._known, found)
        return found.reshape(self._shape)


_Source = tuple[Array, Array, Array, int, int, int, int]


@kernel
def _descend(
    source: _Source, tree: Array, x: Array, y: Array, order: Array, values: Array, known: Array, found: Array
) -> None:
    """Node by node, splits the cells in `order` between the children, keeping them in reading order."""
    spans = np.zeros((len(tree), 2), np.int64)
    spans[0, 1] = len(order)
    aside = np.empty_like(order)
    for node in range(len(tree)):
        start, stop = spans[node, 0], spans[node, 1]
        cells, feature, cut = order[start:stop], int(tree[node, 0]), tree[node, 1]
        if feature == NO_TEST:
            for cell in cells:
                found[cell] = cut
        elif stop > start:
            _measure(source, feature, x, y, cells, values, known)
            under = over = 0
            for cell in cells:
                is_under = values[feature, cell] < cut
                cells[under] = aside[over] = cell
                under += is_under
                over += 1 - is_under
            for index in range(over):
                cells[under + index] = aside[index]
            right = node + int(tree[node, 2])
            spans[node + 1, 0], spans[node + 1, 1] = start, start + under
            spans[right, 0], spans[right, 1] = start + under, stop


@kernel
def _measure(
    source: _Source, feature: int, xs: Array, ys: Array, cells: Array, values: Array, known: Array
) -> None:
    planes, background, recipes, reference, unit, darkest, shift = source
    operation, angle, first = recipes[feature, 0], recipes[feature, 2], feature - recipes[feature, 3]
    plane, brightness = planes[recipes[feature, 1]], planes[0]
    (height, width), radius = plane.shape, angle
    window = np.empty(_SIDE * _SIDE, np.int32)
    pairs = np.empty(_SIDE * _SIDE, np.uint32)
    matrix = np.zeros(_TONES * _TONES, np.uint8)
    # A pair's second cell is to the right, up and right, up, or up and left of its first.
    across, up = (1, 1, 0, -1)[angle % 4], min(angle, 1)
    for cell in cells:
        if known[feature, cell]:
            continue
        known[feature, cell] = True
        x, y = xs[cell], ys[cell]
        if operation in (_MEAN, _DEPTH):
            total = count = 0
            start, stop = np.uint32(max(x - radius, 0)), np.uint32(min(x + radius + 1, width))
            for row in range(np.uint32(max(y - radius, 0)), np.uint32(min(y + radius + 1, height))):
                for column in range(start, stop):
                    level = plane[np.uint32(row), np.uint32(column)]
                    total += level if level != NO_DATA else 0
                    count += level != NO_DATA
            if operation == _MEAN:
                values[feature, cell] = (total / count - reference) / unit
            else:
                values[feature, cell] = (_background_at(background, x, y) - total / count) / unit
            continue
        centre = plane[y, x]
        for i in range(_SIDE):
            line = np.uint32(min(max(y + i - _SIDE // 2, 0), height - 1))
            for j in range(_SIDE):
                place = np.uint32(min(max(x + j - _SIDE // 2, 0), width - 1))
                level = plane[line, place]
                window[i * _SIDE + j] = centre if brightness[line, place] == NO_DATA else level
        total = squares = 0
        if operation == _VARIANCE:
            for index in _AROUND_CENTRE:
                total += window[index]
                squares += window[index] * window[index]
            values[feature, cell] = (9 * squares - total * total) / (81 * unit * unit)
        else:
            for index in range(_SIDE * _SIDE):
                window[index] = min(max((window[index] - darkest) >> shift, 0), _TONES - 1)
            # The co-occurrence matrix is symmetric, so half is kept: an unlike pair stands for two entries.
            count = unlike = contrast = 0
            for i in range(up, _SIDE):
                for j in range(max(-across, 0), _SIDE - max(across, 0)):
                    a = window[np.uint32(i * _SIDE + j)]
                    b = window[np.uint32((i - up) * _SIDE + j + across)]
                    pair = np.uint32(min(a, b) * _TONES + max(a, b))
                    before = matrix[pair]
                    matrix[pair], pairs[np.uint32(count)] = before + 1, pair
                    count += 1
                    unlike += a != b
                    contrast += (a - b) * (a - b)
                    squares += (2 * before + 1) * (1 + (a == b))
                    total += _ENTROPY_STEPS[before]
            most = 0
            for index in range(count):
                matrix[pairs[index]] = 0
                most += _ENTROPY_STEPS[index]
            values[first, cell] = squares / (2 * count * count)
            values[first + 1, cell] = contrast / count
            values[first + 2, cell] = (most - total + 1_000_000 * unlike) / (1e6 * count)
            known[first, cell] = known[first + 1, cell] = known[first + 2, cell] = True


@kernel
def _background_at(background: Array, x: int, y: int) -> float:
    """Bilinear between the centres of blocks."""
    u, v = max((x + 0.5) / BACKGROUND_STEP - 0.5, 0.0), max((y + 0.5) / BACKGROUND_STEP - 0.5, 0.0)
    left, top = int(u), int(v)
    right, bottom = min(left + 1, background.shape[1] - 1), min(top + 1, background.shape[0] - 1)
    upper = background[top, left] + (u - left) * (background[top, right] - background[top, left])
    lower = background[bottom, left] + (u - left) * (background[bottom, right] - background[bottom, left])
    return float(upper + (v - top) * (lower - upper))
