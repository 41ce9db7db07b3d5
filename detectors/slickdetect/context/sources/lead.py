"""One thing that may have left a slick, and the ranking of them all."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.context.interface import Json
from slickdetect.context.sources.slick import Plane

LIKELY_SCORE = 0.75
_LEAST_SCORE = 0.01
_MOST_LISTED = 5


@dataclass(frozen=True, kw_only=True)
class Lead:
    kind: Literal["vessel", "site", "unidentified"]
    id: str | None = None
    name: str | None = None
    # The natural logarithm of the odds on it, against a source that is in none of the files.
    evidence: float
    reasons: list[str]
    point: complex
    line: Array = field(default_factory=lambda: np.empty(0, complex))  # a track, oldest first, or a pipeline
    doubt: str | None = None  # why it cannot be likely, however well it fits


def rank(leads: list[Lead], plane: Plane) -> list[Json]:
    """A region's `sources`. The scores of all leads and of an unknown source add up to 1."""
    leads = sorted(leads, key=lambda lead: -lead.evidence)
    total = 1 + sum(math.exp(lead.evidence) for lead in leads)
    sources: list[Json] = []
    for lead in leads[:_MOST_LISTED]:
        if (score := math.exp(lead.evidence) / total) < _LEAST_SCORE:
            break
        has_rival = any(math.exp(other.evidence) > 1 for other in leads if other is not lead)
        doubt = lead.doubt
        if not doubt and score < LIKELY_SCORE:
            doubt = (
                "Another source fits better." if sources
                else "Another source fits nearly as well." if has_rival
                else "The fit is too loose to rule out a source that the files do not show."
            )  # fmt: skip
        sources.append(
            {
                "kind": lead.kind,
                "id": lead.id,
                "name": lead.name,
                "score": min(round(score, 3), 0.999),
                "likely": doubt is None,
                "reasons": [*lead.reasons, doubt or "Nothing else fits nearly as well."],
                "position": plane.positions([lead.point])[0],
                "line": plane.positions(lead.line),
            }
        )
    return sources


def widening_evidence(widening: float) -> float:
    """Oil spreads as it ages. `widening` is the logarithm of the older end's width over the fresher end's."""
    return math.log(0.15 + 1.7 / (1 + math.exp(-4 * widening)))


def widening_reasons(widening: float) -> list[str]:
    """Nothing is said of a slick of even width."""
    if abs(widening) < 0.15:
        return []
    if widening > 0:
        return ["The slick widens with the age that its oil would have."]
    return ["Against it: the slick is wider where its oil would be fresher."]


def distance_text(km: float) -> str:
    """No finer than a radar and AIS can tell."""
    return f"{max(round(1000 * km, -1), 50):.0f} m" if km < 0.995 else f"{km:.1f} km"


def duration_text(seconds: float) -> str:
    """In minutes up to an hour and a half, and then in hours."""
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
