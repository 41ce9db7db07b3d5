"""The search for a node's best test, `x[feature] < cut`.

Information is counted in whole millionths of a bit, so a score depends on the class counts alone, never
on the order in which terms were added: equal tests tie exactly, and the first feature and lowest cut win.
"Disorder" is entropy times weight: the bits needed to name every example's class.
"""

import numpy as np
from numba import njit

from slickdetect.common.arrays import Floats
from slickdetect.learners.trees.orders import BLOCK, Classes, Counts, Order

NO_TEST = -1
_BIT = 2.0**20
_ROUNDING = 8  # more than a few rounded terms can add up to
_NO_CUT = 1 << 62
_SMALL_COUNTS = np.arange(1 << 16)
_K_LOG_K = np.rint(_SMALL_COUNTS * np.log2(np.maximum(_SMALL_COUNTS, 1)) * _BIT).astype(np.int64)


@njit(cache=True, forceinline=True)
def _k_log_k(k: int) -> int:
    return int(_K_LOG_K[np.uint64(k)]) if k < len(_K_LOG_K) else int(k * np.log2(k) * _BIT)


@njit(cache=True, forceinline=True)
def _both_sides(left: int, total: int) -> int:
    return _k_log_k(left) + _k_log_k(total - left)


@njit(cache=True, forceinline=True)
def _block_bound(before: Counts, block: int, total: int) -> tuple[int, int]:
    """The disorder left by a cut at the block's start, and a floor under that of every cut inside it.

    Disorder is a convex term for the sides less a convex term for each class. The first lies above its
    tangent and the others under their chords, which leaves a linear function of the class counts.
    """
    side = 0
    for label in range(before.shape[1]):
        side += before[block, label]
    slope = _both_sides(side + 1, total) - _both_sides(side, total) - _ROUNDING
    at_start, drop = _both_sides(side, total), 0
    for label in range(before.shape[1]):
        start, end, count = before[block, label], before[block + 1, label], before[-1, label]
        at_start -= _both_sides(start, count)
        drop += (
            max(_both_sides(end, count) - _both_sides(start, count) - slope * (end - start), 0) + _ROUNDING
        )
    return at_start, at_start - drop


@njit(cache=True, nogil=True)
def _best_cut(
    rows: Order,
    values: Floats,
    classes: Classes,
    weights: Counts,
    before: Counts,
    total: int,
    least_side: int,
) -> tuple[int, int, int]:
    """The least disorder that a cut leaves, the position just under it, and the weight of its left side."""
    blocks, last = len(before) - 1, len(rows) - 1
    bounds, left, counts = np.empty(blocks, np.int64), np.empty(before.shape[1], np.int64), before[-1]
    likeliest, least_at_start = 0, _NO_CUT
    for block in range(blocks):
        bounds[block] = _NO_CUT
        if values[rows[block * BLOCK]] < values[rows[min((block + 1) * BLOCK, last)]]:
            at_start, bounds[block] = _block_bound(before, block, total)
            if at_start < least_at_start:
                likeliest, least_at_start = block, at_start

    # The likeliest block goes first, and then rules out nearly all the others.
    least, best_position, best_side = _NO_CUT - 1, -1, 0
    for turn in range(blocks):
        block = (likeliest + turn) % blocks
        if bounds[block] > least:
            continue
        side = purity = 0
        for label in range(len(left)):
            left[label] = before[block, label]
            side += left[label]
            purity += _both_sides(left[label], counts[label])
        for position in range(block * BLOCK, min((block + 1) * BLOCK, last)):
            row = rows[position]
            label, weight = classes[row], weights[row]
            purity += _both_sides(left[label] + weight, counts[label]) - _both_sides(
                left[label], counts[label]
            )
            left[label] += weight
            side += weight
            disorder = _both_sides(side, total) - purity
            better = disorder < least or (disorder == least and position < best_position)
            if (
                better
                and values[row] < values[rows[position + 1]]
                and least_side <= side <= total - least_side
            ):
                least, best_position, best_side = disorder, position, side
    return least, best_position, best_side


@njit(cache=True, nogil=True)
def best_test(
    order: Order,
    tallies: Counts,
    columns: Floats,
    classes: Classes,
    weights: Counts,
    least_side: int,
    cut_penalty: int,
) -> tuple[int, float]:
    """The feature, or NO_TEST, and the cut.

    Each feature offers its cut of greatest gain, which lies where the class changes. Among those of at
    least average gain, the best gain ratio wins. Each side must weigh `least_side`. A `cut_penalty` is
    C4.5's: a feature pays that many times log2 of its number of cuts, and must still gain.
    """
    features, size = order.shape
    total = purity = largest = 0
    for label in range(tallies.shape[2]):
        count = tallies[0, -1, label]
        total += count
        purity += _k_log_k(count)
        largest = max(largest, count)
    if largest == total:
        return NO_TEST, 0.0

    offers = np.empty((features, 4), np.int64)
    offered = gain_sum = 0
    for feature in range(features):
        rows, values, before = order[feature], columns[feature], tallies[feature]
        disorder, position, side = _best_cut(rows, values, classes, weights, before, total, least_side)
        gain = max(_k_log_k(total) - purity - disorder, 0)
        if cut_penalty and position >= 0:
            cuts = 0
            for place in range(size - 1):
                cuts += int(values[rows[place]] < values[rows[place + 1]])
            gain -= int(cut_penalty * np.log2(cuts) * _BIT) + 2 * _ROUNDING
        if position >= 0 and gain >= 0:
            offers[offered, 0], offers[offered, 1] = feature, gain
            offers[offered, 2], offers[offered, 3] = position, side
            offered += 1
            gain_sum += gain

    chosen, cut, best_ratio = NO_TEST, 0.0, -1.0
    for offer in offers[:offered]:
        feature, gain, position, side = offer[0], offer[1], offer[2], offer[3]
        ratio = gain / (_k_log_k(total) - _both_sides(side, total))
        if gain >= gain_sum // offered and ratio > best_ratio:
            low, high = (
                columns[feature, order[feature, position]],
                columns[feature, order[feature, position + 1]],
            )
            middle = low / 2 + high / 2  # between neighbouring floats it may round down to `low`
            chosen, cut, best_ratio = feature, middle if middle > low else high, ratio
    return chosen, cut
