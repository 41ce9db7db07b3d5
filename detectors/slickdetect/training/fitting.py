"""Fits a learner to bags of regions, and makes a model of it with its score scale and default theta."""

from dataclasses import replace
from typing import Any

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.errors import TrainingError
from slickdetect.learners import make_learner
from slickdetect.learners.base import Learner
from slickdetect.model import Model
from slickdetect.model.networks import shipped_networks
from slickdetect.model.score_scale import ScoreScale
from slickdetect.training.examples import Examples

# Scores are ranks, so this share of no-oil chips stays under a new model's default theta. A learner whose
# evidence is too coarse for that gets the theta that still finds LEAST_RECALL of the oil chips.
DEFAULT_THETA, LEAST_RECALL = 0.985, 0.7
# The lower threshold of a new model. Scores are ranks, so this share of no-oil chips stays under it.
POSSIBLE_THETA = 0.85
# Selection keeps only negatives near the boundary. Without some others, plain sea is far from every example
# and its evidence drifts back towards a half.
_ANCHOR_EVERY = 8
# In log-odds of oil: an operator's look-alike above it is worth being a neighbour.
_DECEPTIVE_FROM = -2.0
_CLEAR_OIL, _CLEAR_SEA = 3.0, -2.0


def fit_learner(name: str, examples: Examples, seed: int = 0) -> Learner:
    """Multiple-instance learning: an oil bag teaches through the region in it that looks most like oil."""
    learner = make_learner(name, seed).for_regions(examples.feature_names)
    is_oil, is_verdict = examples.is_oil[examples.bag], examples.is_verdict[examples.bag]
    rows = examples.is_leading | ~is_oil
    if learner.is_instance_based:
        # A mislabelled example would rule its whole neighbourhood, so only clear ones stay in.
        is_clear = np.where(is_oil, examples.appearance > _CLEAR_OIL, examples.appearance < _CLEAR_SEA)
        credible = is_verdict | is_clear
        deceptive = is_verdict & ~is_oil & (examples.appearance > _DECEPTIVE_FROM)
        rows = (examples.is_leading & credible) | deceptive
    if is_verdict.all() and "select" in learner.get_params():
        learner.set_params(select=False)  # It may drop no label, and would take quadratic time over that.
    keep, names = is_verdict | (examples.bag % _ANCHOR_EVERY == 0), examples.names[examples.bag[rows]]
    return learner.fit(examples.features[rows], is_oil[rows], keep=keep[rows], names=names)


def held_out_region_evidence(name: str, examples: Examples, seed: int = 0) -> Array:
    """From a learner that never saw the region's batch. -inf in batches without reference bags."""
    evidence = np.full(len(examples.bag), -np.inf)
    for batch in np.unique(examples.batch[examples.is_reference]):
        held_out = examples.batch == batch
        learner, rows = fit_learner(name, examples.select(~held_out), seed), held_out[examples.bag]
        evidence[rows] = learner.decision_function(examples.features[rows])
    return evidence


def held_out_evidence(name: str, examples: Examples, seed: int = 0) -> Array:
    """The best of that in each bag."""
    return examples.best(held_out_region_evidence(name, examples, seed))


def fit_model(name: str, examples: Examples, seed: int = 0, card: dict[str, Any] | None = None) -> Model:
    """Fitted on all the examples, and calibrated on batches held out in turn."""
    evidence = held_out_evidence(name, examples, seed)
    return replace(calibrated_model(fit_learner(name, examples, seed), examples, evidence), card=card or {})


def calibrated_model(learner: Learner, examples: Examples, evidence: Array) -> Model:
    """The score's scale and the default theta come from the held-out evidence of the reference bags."""
    oil, no_oil = examples.of_references(evidence)
    scale = ScoreScale.fit(no_oil)
    return Model(
        learner=learner,
        networks=shipped_networks(),
        feature_names=examples.feature_names,
        feature_version=examples.feature_version,
        scale=scale,
        default_theta=min(DEFAULT_THETA, float(scale(evidence_for_recall(oil, LEAST_RECALL)))),
        possible_theta=POSSIBLE_THETA,
    )


def evidence_for_recall(oil_evidence: Array, recall: float) -> float:
    """A threshold that at least this share of the oil bags exceeds, also where evidence is tied."""
    if not np.isfinite(oil_evidence).any():
        raise TrainingError("no region was found in any example of oil")
    found = oil_evidence[np.isfinite(oil_evidence)]
    needed = np.sort(found)[max(len(found) - int(np.ceil(recall * len(oil_evidence))), 0)]
    return float((needed + np.max(found, where=found < needed, initial=needed - 1)) / 2)
