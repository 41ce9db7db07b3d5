"""Decides whether a candidate may replace the deployed model."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.model import Model
from slickdetect.training.examples import Examples
from slickdetect.training.plausibility import doubt
from slickdetect.training.reference import Rates, plain_scores, reference_scores

# Some unlabelled scenes hold spills, so a candidate that finds more of those may alert on more of them.
_NEW_ALERTS_BY_CHANCE, _NEW_ALERTS_A_SPILL = 1, 5


@dataclass(frozen=True)
class Candidate:
    model: Model
    labels: Examples
    # Of each of the labels' regions, from a fit without its scene
    label_scores: Array
    settings: dict[str, Any]


@dataclass(frozen=True)
class Incumbent:
    """The deployed model, the shipped examples, and the user's theta if there is one."""

    model: Model
    shipped: Examples
    chosen_theta: float | None = None

    def theta_for(self, model: Model) -> float:
        """What a model would run at. At 0 and 1 all models tie, so their defaults decide."""
        chosen = self.chosen_theta
        return model.default_theta if chosen is None or chosen in (0, 1) else chosen


@dataclass(frozen=True)
class Tally:
    """A spill is found if any of its regions alerts. Every region labelled look-alike counts by itself."""

    spills: int
    found: int
    look_alikes: int
    false_alarms: int
    unlabelled_alerts: int

    @classmethod
    def of(cls, model: Model, theta: float, labels: Examples, unlabelled: Examples) -> Self:
        scores = scores_of(model, labels)
        oil, no_oil = labels.best(scores)[labels.is_oil], scores[~labels.is_oil[labels.bag]]
        others = unlabelled.best(scores_of(model, unlabelled))
        found, false_alarms, alerts = (int((each > theta).sum()) for each in (oil, no_oil, others))
        return cls(len(oil), found, len(no_oil), false_alarms, alerts)


@dataclass(frozen=True)
class Decision:
    passed: bool
    reason: str
    figures: dict[str, Any]


def scores_of(model: Model, examples: Examples) -> Array:
    """The score of each region."""
    return model.score(examples.features)[1] if len(examples.features) else np.zeros(0)


def judge(incumbent: Incumbent, candidate: Candidate, held_out: Examples, unlabelled: Examples) -> Decision:
    """`unlabelled` has a bag for each held-out scene without labels."""
    model, theta = candidate.model, incumbent.theta_for(incumbent.model)
    before, after = (
        Tally.of(each, incumbent.theta_for(each), held_out, unlabelled) for each in (incumbent.model, model)
    )
    # The mark is the deployed learner's without labels. It does not move, so losses cannot add up.
    mark = Rates.at(theta, plain_scores(incumbent.model.name, incumbent.shipped))
    rates = Rates.at(theta, reference_scores(model))
    suspicion = _doubt(candidate, held_out, incumbent.theta_for(model))
    spills = f"finds {after.found} of {after.spills} held-out spills (deployed: {before.found})"
    alarms = f"alerts on {after.false_alarms} of {after.look_alikes} held-out look-alikes"
    alarms += f" (deployed: {before.false_alarms})"
    shipped = f"finds {rates.recall:.1%} of the shipped spills (without labels: {mark.recall:.1%})"
    clean = f"alerts on {rates.false_alarms:.1%} of the shipped no-oil chips"
    clean += f" (without labels: {mark.false_alarms:.1%})"
    others = f"alerts on {after.unlabelled_alerts} unlabelled held-out scenes"
    others += f" (deployed: {before.unlabelled_alerts})"
    checks = {
        spills: after.found >= before.found,
        alarms: after.false_alarms <= before.false_alarms,
        shipped: rates.keeps_recall(mark),
        clean: rates.keeps_false_alarms(mark),
        others: _new_alerts_are_earned(before, after),
        f"{suspicion}: check the labels": not suspicion,
    }
    faults = [finding for finding, holds in checks.items() if not holds]
    findings = faults or [spills] * bool(after.spills) + [alarms] * bool(after.look_alikes) + [shipped]
    figures = {
        "theta": theta,
        "candidate_theta": incumbent.theta_for(model),
        "deployed_id": incumbent.model.id,
        "held_out_scenes": len(np.unique(held_out.batch)),
        "deployed": asdict(before)
        | {"shipped_recall": mark.recall, "shipped_false_alarms": mark.false_alarms},
        "candidate": asdict(after)
        | {"shipped_recall": rates.recall, "shipped_false_alarms": rates.false_alarms},
    }
    return Decision(not faults, f"the candidate {'; it '.join(findings)}", figures)


def _new_alerts_are_earned(before: Tally, after: Tally) -> bool:
    """Labels are mostly given on alerts, so new false alarms show only in the scenes that nobody labelled."""
    found, silenced = max(after.found - before.found, 0), max(before.false_alarms - after.false_alarms, 0)
    allowed = _NEW_ALERTS_BY_CHANCE + _NEW_ALERTS_A_SPILL * found + silenced
    return after.unlabelled_alerts - before.unlabelled_alerts <= allowed


def _doubt(candidate: Candidate, held_out: Examples, theta: float) -> str | None:
    labels = candidate.labels + held_out
    scores = labels.best(np.append(candidate.label_scores, scores_of(candidate.model, held_out)))
    median_spill_score = float(np.median(reference_scores(candidate.model)[0]))
    return doubt(labels.is_oil[labels.has_regions], scores[labels.has_regions], theta, median_spill_score)
