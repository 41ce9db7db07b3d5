"""Chip-level figures, with 95% intervals from resampling groups of overlapping chips."""

import numpy as np
from sklearn.metrics import roc_auc_score

from scripts.shipped_models.chips import AREAS

_RESAMPLES = 300


def chip_figures(chips, scores, theta, seed):
    """`scores` is the best score in each of the `chips`, and 0 where there is no region."""
    is_oil, areas, groups, has_land = (
        np.array([getattr(chip, name) for chip in chips])
        for name in ("is_oil", "area", "overlap_group", "has_land")
    )
    subsets = {"all": areas != ""} | {area: areas == area for area in AREAS}
    subsets |= {"with land": has_land, "without land": ~has_land}
    random = np.random.default_rng(seed)
    return {
        name: _with_intervals(is_oil[chosen], scores[chosen], groups[chosen], theta, random)
        for name, chosen in subsets.items()
    }


def _with_intervals(is_oil, scores, groups, theta, random):
    _, group = np.unique(groups, return_inverse=True)
    resampled = []
    while len(resampled) < _RESAMPLES:
        draws = np.bincount(random.integers(0, group.max() + 1, group.max() + 1), minlength=group.max() + 1)
        rows = np.repeat(np.arange(len(group)), draws[group])
        if 0 < is_oil[rows].sum() < len(rows):
            resampled.append(list(_figures(is_oil[rows], scores[rows], theta).values()))
    intervals = np.percentile(resampled, [2.5, 97.5], axis=0).T
    return {"oil": int(is_oil.sum()), "no_oil": int((~is_oil).sum())} | {
        name: [round(float(number), 4) for number in (value, *interval)]
        for (name, value), interval in zip(_figures(is_oil, scores, theta).items(), intervals, strict=True)
    }


def _figures(is_oil, scores, theta):
    return {
        "auc": roc_auc_score(is_oil, scores),
        "false_alarms_at_90": np.mean(scores[~is_oil] >= np.quantile(scores[is_oil], 0.1, method="lower")),
        "recall": np.mean(scores[is_oil] > theta),
        "false_alarms": np.mean(scores[~is_oil] > theta),
    }
