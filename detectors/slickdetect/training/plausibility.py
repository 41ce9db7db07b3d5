"""Looks for signs that labels are wrong. The held-out ones could not show it: they would be just as wrong."""

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.evaluation.measures import Roc

_LABELS_FOR_SIGNAL = 10
_SIGNAL_Z, _REVERSED_Z = 2.33, -1.64
# Real false alarms seldom outscore the median spill; of spills that are labelled look-alike, about half do.
_MOST_CLEAR_SHARE, _CLEAR_BY_CHANCE = 0.2, 1


def doubt(is_oil: Array, scores: Array, theta: float, median_spill_score: float) -> str | None:
    """What a candidate does that speaks against the labels, if anything. Each is scored without its scene."""
    oil, no_oil = scores[is_oil], scores[~is_oil]
    if len(oil) and len(no_oil):
        area, z = _signal(is_oil, scores)
        # A few verdicts of one kind among alerts score like the others, and that is no sign of a mistake.
        is_excused = min(len(oil), len(no_oil)) < _LABELS_FOR_SIGNAL and np.median(oil) > theta
        if z <= (_REVERSED_Z if is_excused else _SIGNAL_Z):
            return f"cannot tell your oil from your look-alikes (ROC area {area:.2f})"
    clear = int((no_oil > median_spill_score).sum())
    if clear > max(_MOST_CLEAR_SHARE * len(no_oil), _CLEAR_BY_CHANCE):
        return f"still takes {clear} of your {len(no_oil)} look-alikes for clear spills"
    return None


def are_reversed(is_oil: Array, scores: Array) -> bool:
    """Whether the look-alikes outscore the oil by more than chance."""
    return bool(is_oil.any() and not is_oil.all() and _signal(is_oil, scores)[1] <= _REVERSED_Z)


def _signal(is_oil: Array, scores: Array) -> tuple[float, float]:
    """The ROC area, and its z by Mann and Whitney."""
    area, pairs = Roc.of(is_oil, scores).auc, int(is_oil.sum()) * int((~is_oil).sum())
    return area, (area - 0.5) / np.sqrt((len(scores) + 1) / (12 * pairs))
