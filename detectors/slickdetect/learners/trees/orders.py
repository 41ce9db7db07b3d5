"""What a node keeps in order to score every test: its examples sorted, and running class counts.

`order[feature]` holds the examples' row numbers, sorted by that feature. `tallies[feature, block, class]`
is the weight of a class in the first `block * BLOCK` of them, so `tallies[0, -1]` is the whole node's.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from slickdetect.common.arrays import Floats

Order = NDArray[np.int32]
Classes = NDArray[np.int32]
Counts = NDArray[np.int64]

BLOCK = 32


def sort_rows(columns: Floats) -> Order:
    """For `columns` [feature, row], each feature's rows in rising order."""
    return np.argsort(columns, axis=1).astype(np.int32)


@njit(cache=True, nogil=True)
def tally(order: Order, classes: Classes, weights: Counts, class_count: int) -> Counts:
    """[feature, block, class]: the weight of each class before each block of `order`."""
    features, size = order.shape
    tallies = np.zeros((features, (size + BLOCK - 1) // BLOCK + 1, class_count), np.int64)
    for feature in range(features):
        for block in range(1, tallies.shape[1]):
            for label in range(class_count):
                tallies[feature, block, label] = tallies[feature, block - 1, label]
            for position in range((block - 1) * BLOCK, min(block * BLOCK, size)):
                row = np.uint32(order[feature, position])  # unsigned spares the check for a negative index
                tallies[feature, block, np.uint32(classes[row])] += weights[row]
    return tallies


@njit(cache=True, nogil=True)
def partition(order: Order, values: Floats, cut: float) -> tuple[Order, Order]:
    """The orders of the examples whose value is under the cut, and of the others."""
    features, size = order.shape
    under = 0
    for position in range(size):
        under += int(values[order[0, position]] < cut)
    # One spare place, so that the loop can write to both sides and need not branch.
    left, right = np.empty(features * under + 1, np.int32), np.empty(features * (size - under) + 1, np.int32)
    in_left = in_right = 0
    for feature in range(features):
        for position in range(size):
            left[in_left] = right[in_right] = row = order[feature, position]
            goes_left = int(values[row] < cut)
            in_left += goes_left
            in_right += 1 - goes_left
    return left[:-1].reshape(features, under), right[:-1].reshape(features, size - under)


@njit(cache=True, nogil=True)
def with_change(
    order: Order, tallies: Counts, columns: Floats, classes: Classes, row: int, change: int
) -> tuple[Order, Counts]:
    """Order and tallies with a row of weight 1 put in its place (`change` 1) or taken out (-1)."""
    features, size = order.shape
    blocks, class_count = (size + change + BLOCK - 1) // BLOCK, max(tallies.shape[2], classes[row] + 1)
    new_order = np.empty((features, size + change), np.int32)
    new_tallies = np.zeros((features, blocks + 1, class_count), np.int64)
    for feature in range(features):
        old, new, values = order[feature], new_order[feature], columns[feature]
        place, end = 0, size
        while place < end:
            middle = (place + end) // 2
            if values[old[middle]] < values[row]:
                place = middle + 1
            else:
                end = middle
        if change > 0:
            new[place] = row
            old_rest, new_rest = old[place:], new[place + 1 :]
        else:
            while old[place] != row:
                place += 1
            old_rest, new_rest = old[place + 1 :], new[place:]
        for position in range(place):
            new[position] = old[position]
        for position in range(len(old_rest)):
            new_rest[position] = old_rest[position]

        for block in range(1, blocks + 1):
            source, edge = -1 if block == blocks else block, block * BLOCK
            for label in range(tallies.shape[2]):
                new_tallies[feature, block, label] = tallies[feature, source, label]
            if block == blocks or edge > place:
                new_tallies[feature, block, classes[row]] += change
            if block < blocks and edge > place:
                crosser = old[edge - 1] if change > 0 else old[edge]
                new_tallies[feature, block, classes[crosser]] -= change
    return new_order, new_tallies
