"""Which of an operator's scenes judge a candidate, and whether there are enough on either side."""

import numpy as np
from blake3 import blake3

from slickdetect.common.arrays import Array
from slickdetect.training.examples import Examples

_LEAST_LABELS, _LEAST_SCENES, _LEAST_SCENES_ALONE = 5, 2, 3


def is_held_out(scene_ids: Array) -> Array:
    """A fixed quarter of all scenes, which never trains."""
    return np.array([blake3(scene_id.encode()).digest(1)[0] < 64 for scene_id in scene_ids.tolist()], bool)


def split(examples: Examples) -> tuple[Examples, Examples]:
    """Those that may train, and those that judge."""
    held_out = is_held_out(examples.batch)
    return examples.select(~held_out), examples.select(held_out)


def too_few(training: Examples, held_out: Examples, alone: bool, unfound_too: bool = False) -> str | None:
    """Why these labels cannot tell a better model from a worse one, if they cannot.

    A label without a region counts, or a detector that outlines fewer look-alikes would void those given.
    A scene without any counts only with `unfound_too`, because only a network can learn from it.
    """
    for examples, which in (
        (held_out, "held-out quarter of the scenes, which judges a candidate"),
        (training, "scenes that are not held out, which teach a candidate"),
    ):
        labels, scenes = len(examples.is_oil), len(set(examples.batch[examples.has_regions | unfound_too]))
        if labels < _LEAST_LABELS or scenes < _LEAST_SCENES:
            seen = " with a region" * (scenes < len(set(examples.batch)))
            so_far = (
                f"So far there are {labels}, in {scenes} scene{'s' * (scenes != 1)}{seen}."
                if labels > 1
                else f"So far there is {'one' if labels else 'none'}."
            )
            return (
                f"Label more scenes. At least {_LEAST_LABELS} labels, in {_LEAST_SCENES} scenes or more, "
                f"are needed in the {which}. {so_far}"
            )
    for is_oil, what in ((True, "oil"), (False, "look-alikes")) if alone else ():
        if len(set(training.batch[training.has_regions & (training.is_oil == is_oil)])) < _LEAST_SCENES_ALONE:
            return f"Learning from your labels alone needs {what} in at least {_LEAST_SCENES_ALONE} scenes."
    return None
