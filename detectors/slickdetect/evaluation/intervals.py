"""95% intervals from resampling whole batches: the rows of one image are not independent."""

import numpy as np

from slickdetect.common.arrays import Flags, Floats, Indices

_MEASURES = ("g_mean", "acc_pos", "acc_neg", "auc")
_FEWEST_RESAMPLES, _MOST_RESAMPLES = 200, 2000
_ROWS_TO_RESAMPLE = 50_000_000


def resampled_intervals(
    positive: Flags, evidence: Floats, threshold: float, batch: Indices, seed: int
) -> dict[str, tuple[float, float]]:
    """Percentile bootstrap over batches numbered from 0. Resamples that lack a class are drawn again.

    The held-out evidence is resampled and no learner is refitted, so the intervals show how much
    batches differ, and not how much a model depends on its training set.
    """
    order = np.argsort(evidence)
    oil, other = order[positive[order]], order[~positive[order]]
    weaker = np.searchsorted(evidence[other], evidence[oil], "left")
    no_stronger = np.searchsorted(evidence[other], evidence[oil], "right")
    missed, quiet = (np.searchsorted(evidence[rows], threshold, "right") for rows in (oil, other))
    oil_batch, other_batch, batches = batch[oil], batch[other], int(batch.max()) + 1

    random = np.random.default_rng(seed)
    wanted = np.clip(_ROWS_TO_RESAMPLE // len(order), _FEWEST_RESAMPLES, _MOST_RESAMPLES)
    resamples: list[tuple[float, ...]] = []
    others_below = np.zeros(len(other) + 1, np.int64)
    while len(resamples) < wanted:
        draws = np.bincount(random.integers(batches, size=batches), minlength=batches)
        oil_draws = draws[oil_batch]
        np.cumsum(draws[other_batch], out=others_below[1:])
        oils, others = oil_draws.sum(), others_below[-1]
        if oils and others:
            acc_pos, acc_neg = oil_draws[missed:].sum() / oils, others_below[quiet] / others
            wins = oil_draws @ (others_below[weaker] + others_below[no_stronger]) / 2
            resamples.append((np.sqrt(acc_pos * acc_neg), acc_pos, acc_neg, wins / (oils * others)))
    lows, highs = np.percentile(resamples, [2.5, 97.5], axis=0).tolist()
    return dict(zip(_MEASURES, zip(lows, highs, strict=True), strict=True))
