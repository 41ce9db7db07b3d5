"""Makes a candidate for the gate from an operator's labels."""

from dataclasses import replace

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.model.correction import Correction
from slickdetect.training.correcting import LogOdds, fit_correction
from slickdetect.training.examples import Examples
from slickdetect.training.fitting import calibrated_model, fit_learner, held_out_region_evidence
from slickdetect.training.gate import Candidate, Incumbent, scores_of
from slickdetect.training.reference import CARD_KEY, Rates, reference_scores, with_reference_scores
from slickdetect.training.standing_in import plain_model

# From bold to timid. At the last a label speaks for little but its own region.
_LENGTH_SCALES = (0.7, 0.45, 0.3, 0.15)
_FOLDS = 4
# Where shipped examples crowd around the labels, a wide correction is harmless only because it does nothing.
_LEAST_MENDED_SHARE = 0.25


def corrected(learner: str, labels: Examples, incumbent: Incumbent, seed: int = 0) -> Candidate:
    """The shipped examples' learner, with the widest correction that heeds the labels and does no harm.

    The score's scale and the default theta stay the learner's, so a score moves only near a label.
    """
    shipped = incumbent.shipped
    held_out = held_out_region_evidence(learner, shipped, seed)
    plain = calibrated_model(fit_learner(learner, shipped, seed), shipped, shipped.best(held_out))
    chips = shipped.is_reference & shipped.has_regions
    log_odds = LogOdds.fit(shipped.best(held_out)[chips], shipped.is_oil[chips])
    evidence = plain.learner.decision_function(labels.features)

    theta = incumbent.theta_for(plain)
    mark = Rates.at(theta, reference_scores(with_reference_scores(plain, shipped, shipped.best(held_out))))

    def fit(taught: Array, anchors: Examples, length_scale: float) -> Correction:
        own = evidence[taught[labels.bag]]
        return fit_correction(labels.select(taught), own, log_odds, anchors, length_scale, seed)

    def is_misjudged(region_evidence: Array) -> Array:
        alerts = labels.best(plain.scale(region_evidence)) > plain.default_theta
        misjudged: Array = labels.has_regions & (alerts != labels.is_oil)
        return misjudged

    errors = is_misjudged(evidence)
    for length_scale in _LENGTH_SCALES:
        whole = fit(np.ones(len(labels.is_oil), bool), shipped, length_scale)
        mended = errors & ~is_misjudged(evidence + whole(labels.features))
        if mended.sum() < int(_LEAST_MENDED_SHARE * errors.sum()) and length_scale != _LENGTH_SCALES[-1]:
            continue
        shipped_evidence, label_evidence = held_out.copy(), evidence.copy()
        for fold, is_tested in enumerate(_folds(labels)):
            # The learner never saw a chip's sea area. The correction is spared only the chip itself:
            # without a whole area's anchors it would stray further than the deployed one can.
            is_spared = np.arange(len(shipped.is_oil)) % _FOLDS == fold
            correction = fit(~is_tested, shipped.select(~is_spared), length_scale)
            shipped_evidence[is_spared[shipped.bag]] += correction(shipped.select(is_spared).features)
            label_evidence[is_tested[labels.bag]] += correction(labels.select(is_tested).features)
        model = with_reference_scores(plain, shipped, shipped.best(shipped_evidence))
        rates = Rates.at(theta, reference_scores(model))
        if rates.keeps_recall(mark) and rates.keeps_false_alarms(mark):
            break
    model = replace(model, correction=whole)
    return Candidate(model, labels, model.scale(label_evidence), {"reach": length_scale})


def uncorrected(learner: str, labels: Examples) -> Candidate:
    """For labels that taught a network, and have too few regions for a correction."""
    model = plain_model(learner)
    card = {CARD_KEY: model.card[CARD_KEY]} if CARD_KEY in model.card else {}
    return Candidate(replace(model, card=card), labels, scores_of(model, labels), {})


def from_labels_alone(learner: str, labels: Examples, shipped: Examples, seed: int = 0) -> Candidate:
    """The shipped examples only set the score's scale and the default theta."""
    fitted, label_evidence = fit_learner(learner, labels, seed), np.zeros(len(labels.bag))
    for is_tested in _folds(labels):
        if (rows := is_tested[labels.bag]).any():
            stranger = fit_learner(learner, labels.select(~is_tested), seed)
            label_evidence[rows] = stranger.decision_function(labels.features[rows])
    evidence = shipped.best(fitted.decision_function(shipped.features))
    model = with_reference_scores(calibrated_model(fitted, shipped, evidence), shipped, evidence)
    return Candidate(model, labels, model.scale(label_evidence), {})


def _folds(labels: Examples) -> list[Array]:
    """The bags that each fold tests. A scene stays whole."""
    scenes, scene = np.unique(labels.batch, return_inverse=True)
    has_oil, has_no_oil = (
        np.isin(range(len(scenes)), scene[labels.has_regions & (labels.is_oil == verdict)])
        for verdict in (True, False)
    )
    # Oil alone, both, look-alikes alone, neither: each class's scenes follow one another, so spread evenly.
    order = np.argsort(np.where(has_oil, has_no_oil, 3 - has_no_oil), kind="stable")
    return [np.argsort(order)[scene] % _FOLDS == fold for fold in range(_FOLDS)]
