"""Plain words for the reasons that analysts read. A reason's other fields keep the exact names."""

import re
from collections.abc import Sequence

import numpy as np

from slickdetect.common.arrays import Floats
from slickdetect.learners.base import Reason

_FEATURES = {
    "border_share": "share of the outline on a border",
    "log_area": "area",
    "log_elongation": "elongation",
    "log_fill": "compactness",
    "log_complexity": "complexity of the outline",
    "log_contrast_to_clutter": "darkness against the sea clutter",
    "log_contrast_to_speckle": "darkness against the speckle",
    "damping_variation": "unevenness of the darkness",
    "edge_sharpness": "sharpness of the edge",
    "edge_variation": "unevenness of the edge",
    "halo": "halo just outside the edge",
    "log_texture": "texture of the sea",
    "dark_sea_share": "share of dark sea around",
    "target_distance": "distance to a bright target",
    "appearance": "overall likeness to oil",
    "wide_appearance": "likeness to oil from afar",
    "close_appearance": "likeness to oil from close by",
    "best_appearance": "likeness to oil in its best view",
    "worst_appearance": "likeness to oil in its worst view",
}
_SHIPPED_CHIP = re.compile(r"\d+_\d+_\d+_img_.+_(?P<sea_area>[A-Za-z]+)_cls_[01]")


def plain_feature(name: str) -> str:
    """The columns of a user's own table keep their names."""
    return _FEATURES.get(name, name)


def vote_reasons(names: Sequence[str], x: Floats, usual: Floats, votes: Floats) -> list[Reason]:
    """For a learner whose evidence is taken apart by feature, each against its usual value."""
    reasons = []
    for feature in np.argsort(-np.abs(votes), kind="stable")[: np.count_nonzero(votes)]:
        name, value, vote = names[feature], float(x[feature]), float(votes[feature])
        level = "above" if value > usual[feature] else "below"
        side = "for" if vote > 0 else "against"
        text = f"The {plain_feature(name)} is {level} average, which speaks {side} oil ({vote:+.2f})"
        reasons.append({"text": text, "feature": name, "value": value, "vote": vote})
    return reasons


def plain_example(name: str) -> str:
    """A training example's name as a reason gives it."""
    chip = _SHIPPED_CHIP.fullmatch(name)
    return f"a chip of sea area {chip['sea_area']}" if chip else name
