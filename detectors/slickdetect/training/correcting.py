"""Fits a correction to an operator's labels, so that a few dozen count among thousands of shipped examples.

It is a Gaussian-process logistic regression whose offset is the learner's evidence: a label that the learner
already gets right changes little. The shipped examples hold it in place. It pays for lowering one of their
spills and for raising one of their look-alikes, and for nothing else.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.learners import Linear
from slickdetect.model.correction import Correction
from slickdetect.training.examples import Examples

# The prior's variance, in log-odds squared.
_VARIANCE = 30.0
# What it costs to move a shipped example the wrong way, against a label's loss.
_FIRMNESS = 0.04
# How much narrower a kernel gets along the features that set misjudged labels apart.
_STRETCH = 10.0
# In log-odds: even odds are put this far above those of balanced classes, nearer to where theta usually is.
_CAUTION = 1.0
# A scene labelled clean is mostly harmless specks, which teach nothing.
_DECEPTIVE_FROM = -3.0
_MOST_KERNELS = 200
# More labels of a class than this share its weight, or thousands of them would drown the shipped examples.
_MOST_WEIGHT = 300
_MOST_STEPS, _SETTLED = 30, 1e-3


@dataclass(frozen=True)
class LogOdds:
    """Puts any learner's evidence into one unit, by logistic regression."""

    slope: float
    intercept: float

    @classmethod
    def fit(cls, evidence: Array, is_oil: Array) -> Self:
        line = Linear(C=1).fit(evidence[:, None], is_oil)
        at_0, at_1 = line.decision_function([[0], [1]]).tolist()
        return cls(at_1 - at_0, at_0 - _CAUTION)

    def __call__(self, evidence: Array) -> Array:
        return self.slope * evidence + self.intercept


def fit_correction(
    labels: Examples, evidence: Array, log_odds: LogOdds, shipped: Examples, length_scale: float, seed: int
) -> Correction:
    """`evidence` is the learner's, for each of the labels' regions.

    `length_scale` is a kernel's width, where the shipped examples lie about 1 from their mean.
    """
    offsets, is_oil = log_odds(evidence), labels.is_oil[labels.bag]
    rows = np.flatnonzero(labels.is_leading | (~is_oil & (offsets > _DECEPTIVE_FROM)))
    features, offsets, is_oil = labels.features[rows], offsets[rows], is_oil[rows]
    weights = np.minimum(1, _MOST_WEIGHT / np.bincount(is_oil)[is_oil.astype(int)])
    errors = weights * _sigmoid(np.where(is_oil, -offsets, offsets))
    anchors = shipped.features[shipped.is_leading]
    anchor_is_oil = shipped.is_oil[shipped.bag[shipped.is_leading]]

    # Drawn without replacement, each in proportion to its error.
    centres = np.argsort(np.random.default_rng(seed).exponential(size=len(rows)) / errors)[:_MOST_KERNELS]
    flat = Correction(
        widths=length_scale * _widths(features, is_oil, errors, anchors, anchor_is_oil),
        centres=features[centres].astype(float),
        names=labels.names[labels.bag[rows[centres]]].tolist(),
        is_oil=is_oil[centres],
        heights=np.zeros(len(centres)),
    )
    # The signs are folded in, so that more is better in every row.
    signs, anchor_signs = np.where(is_oil, 1, -1), np.where(anchor_is_oil, 1, -1)
    loss = _Loss(
        labelled=flat.kernels(features) * signs[:, None],
        margins=offsets * signs,
        weights=weights,
        anchored=flat.kernels(anchors) * anchor_signs[:, None],
        prior=(flat.kernels(flat.centres) + 1e-3 * np.eye(len(centres))) / _VARIANCE,
    )
    return replace(flat, heights=loss.least() / log_odds.slope)


def _widths(features: Array, is_oil: Array, errors: Array, anchors: Array, anchor_is_oil: Array) -> Array:
    """Narrow where misjudged labels differ from the examples that they are taken for (Fisher's ratio)."""
    spread = anchors.var(axis=0, dtype=float) + 1e-6
    stretch = np.ones(len(spread))
    for verdict in np.unique(is_oil):
        own, share = features[is_oil == verdict], errors[is_oil == verdict]
        others = anchors[anchor_is_oil != verdict]
        mean = np.average(own, axis=0, weights=share)
        variance = np.average((own - mean) ** 2, axis=0, weights=share) + others.var(axis=0) + spread / 20
        # Until some five labels are misjudged, a difference may be chance.
        stretch += _STRETCH * (mean - others.mean(axis=0)) ** 2 / variance * share.sum() / (errors.sum() + 5)
    widths: Array = np.sqrt(spread * stretch.sum() / stretch)
    return widths


@dataclass(frozen=True, kw_only=True)
class _Loss:
    """Of the kernels' heights: logistic for the labels, a squared hinge for the anchors, and the prior."""

    labelled: Array
    margins: Array
    weights: Array
    anchored: Array
    prior: Array

    def __call__(self, heights: Array) -> float:
        misfit = self.weights @ np.logaddexp(0, -self.margins - self.labelled @ heights)
        strain = _FIRMNESS * (np.minimum(self.anchored @ heights, 0) ** 2).sum()
        return float(misfit + (strain + heights @ self.prior @ heights) / 2)

    def least(self) -> Array:
        """Newton's method, halving any step that overshoots. The loss is convex."""
        heights = np.zeros(len(self.prior))
        for _ in range(_MOST_STEPS):
            before, step = self(heights), self._step(heights)
            while (after := self(heights + step)) > before:
                step /= 2
            heights += step
            if before - after < _SETTLED:
                break
        return heights

    def _step(self, heights: Array) -> Array:
        errors = _sigmoid(-self.margins - self.labelled @ heights)
        strained = self.anchored[self.anchored @ heights <= 0]
        stiffness = self.prior + _FIRMNESS * (strained.T @ strained)
        uncertain = self.labelled * np.sqrt(self.weights * errors * (1 - errors))[:, None]
        curvature = stiffness + uncertain.T @ uncertain
        return np.linalg.solve(curvature, (self.weights * errors) @ self.labelled - stiffness @ heights)


def _sigmoid(values: Array) -> Array:
    result: Array = 1 / (1 + np.exp(-np.clip(values, -30, 30)))
    return result
