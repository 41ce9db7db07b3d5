"""What a search concluded, in the words that every command, page and message uses. Imports nothing heavy."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any

# A score is a rank among no-oil chips, so one in ten of those lies above this, under any model.
FALLBACK_POSSIBLE_THETA = 0.9
LEAST_JUDGED_SHARE = 0.5
# Confidence is high where no-oil chips are this many times rarer than at the default theta.
_HIGH_CONFIDENCE_RARITY = 3
# Why water goes unjudged: the keys of `unjudged_km2`, in words.
UNJUDGED = {
    "calm": "too calm for oil to show",
    "rough": "too rough for oil to show",
    "ice": "covered by ice",
    "no_data": "without data",
}


class Outcome(StrEnum):
    """A searched scene has the first of these that applies."""

    ALERT = "alert"
    MUTED = "muted"
    POSSIBLE = "possible"
    NOT_JUDGED = "not_judged"
    CLEAN = "clean"

    @property
    def words(self) -> str:
        """As a sentence has it."""
        return self.replace("_", " ")


def outcome_of(*, alerts: bool, has_muted: bool, has_possible: bool, scene: Mapping[str, Any]) -> Outcome:
    """`has_muted` is of regions above theta, and `has_possible` of those above the lower threshold."""
    if alerts:
        return Outcome.ALERT
    if has_muted:
        return Outcome.MUTED
    if has_possible:
        return Outcome.POSSIBLE
    return Outcome.NOT_JUDGED if why_not_judged(scene) else Outcome.CLEAN


def why_not_judged(scene: Mapping[str, Any]) -> str | None:
    """A sentence about a report's `scene`, or None if enough of its water was judged."""
    judged, unjudged = scene["judged_km2"], scene["unjudged_km2"]
    water = judged + sum(unjudged.values())
    if judged > 0 and judged >= LEAST_JUDGED_SHARE * water:
        return None
    # A coastline's few stray cells are not water worth naming.
    if scene["sea_km2"] == 0 and water <= 0.01 * scene["land_km2"]:
        return "The scene is all land. For a lake or a river, give your own land mask, or none."
    causes = [
        f"{area / water:.0%} is {UNJUDGED[cause]}"
        for cause, area in sorted(unjudged.items(), key=lambda item: -item[1])
        if area > 0.005 * water
    ]
    share = f"Only {int(100 * judged / water)}%" if judged > 0.01 * water else "None"
    return f"{share} of the water could be judged: {', '.join(causes)}."


def confidence(score: float, default_theta: float, possible_theta: float) -> str:
    """A score in words: "high", "medium", "low" or "very low".

    The steps are the model's own thresholds, so a user's theta does not move them.
    """
    if score > 1 - (1 - default_theta) / _HIGH_CONFIDENCE_RARITY:
        return "high"
    if score > default_theta:
        return "medium"
    return "low" if score > possible_theta else "very low"
