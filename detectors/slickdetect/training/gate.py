"""Decides whether a candidate may replace the deployed model."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.model import Model
from slickdetect.training.examples import Examples
from slickdetect.training.plausibility import doubt
from slickdetect.training.reference import Rates, plain_scores, reference_scores
from slickdetect.training.weighing import Tally, comparison, objections, verdict

# A clear gain on the operator's own seas may cost up to this much recall on the shipped ones.
_CLEAR_GAIN_SPILLS, _MOST_SHIPPED_RECALL_TRADED = 5, 0.05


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
class Decision:
    passed: bool
    reason: str
    figures: dict[str, Any]


def scores_of(model: Model, examples: Examples) -> Array:
    """The score of each region."""
    return model.score(examples.features)[1] if len(examples.features) else np.zeros(0)


def tally_of(model: Model, theta: float, labels: Examples, unlabelled: Examples) -> Tally:
    """What the model finds, and what else it alerts on."""
    scores = scores_of(model, labels)
    oil, no_oil = labels.best(scores)[labels.is_oil], scores[~labels.is_oil[labels.bag]]
    others = unlabelled.best(scores_of(model, unlabelled))
    found, false_alarms, alerts = (int((each > theta).sum()) for each in (oil, no_oil, others))
    return Tally(len(oil), found, len(no_oil), false_alarms, len(others), alerts)


def judge(incumbent: Incumbent, candidate: Candidate, held_out: Examples, unlabelled: Examples) -> Decision:
    """`unlabelled` has a bag for each held-out scene without labels."""
    model, theta = candidate.model, incumbent.theta_for(incumbent.model)
    before, after = (
        tally_of(each, incumbent.theta_for(each), held_out, unlabelled) for each in (incumbent.model, model)
    )
    # The mark is the deployed learner's without labels. It does not move, so losses cannot add up.
    mark = Rates.at(theta, plain_scores(incumbent.model.name, incumbent.shipped))
    rates = Rates.at(theta, reference_scores(model))
    faults = objections(before, after) + _shipped_objections(rates, mark, before, after)
    if suspicion := _doubt(candidate, held_out, incumbent.theta_for(model)):
        faults.append(f"It {suspicion}, so check the labels.")
    shipped = (
        f"It finds {rates.recall:.1%} of the shipped spills and alerts on {rates.false_alarms:.1%} of the "
        f"shipped no-oil chips, against {mark.recall:.1%} and {mark.false_alarms:.1%} without your labels."
    )
    sentences = [*comparison(before, after), shipped, *(faults or [verdict(before, after)])]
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
    return Decision(not faults, " ".join(sentences), figures)


def _shipped_objections(rates: Rates, mark: Rates, before: Tally, after: Tally) -> list[str]:
    gained = after.found - before.found
    traded = min(gained / after.spills, _MOST_SHIPPED_RECALL_TRADED) if gained >= _CLEAR_GAIN_SPILLS else 0
    checks = {
        "It loses too many shipped spills.": rates.keeps_recall(replace(mark, recall=mark.recall - traded)),
        "It alerts on too many shipped no-oil chips.": rates.keeps_false_alarms(mark),
    }
    return [objection for objection, holds in checks.items() if not holds]


def _doubt(candidate: Candidate, held_out: Examples, theta: float) -> str | None:
    labels = candidate.labels + held_out
    scores = labels.best(np.append(candidate.label_scores, scores_of(candidate.model, held_out)))
    median_spill_score = float(np.median(reference_scores(candidate.model)[0]))
    return doubt(labels.is_oil[labels.has_regions], scores[labels.has_regions], theta, median_spill_score)
