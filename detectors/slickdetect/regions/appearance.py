"""Learned features. A screen dismisses most regions by their measures; a network looks at the rest."""

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.model.networks import Networks
from slickdetect.regions.grouping import Regions
from slickdetect.regions.patches import FULL, cut_patches
from slickdetect.regions.workspace import Workspace

NETWORK_NAMES = ("screen", "appearance")
# Log-odds of oil: from the measures alone, from everything, from the view alone and from its detail alone.
APPEARANCE_NAMES = ("screen", "appearance", "view_appearance", "detail_appearance")
# A region that the screen puts under this is given the screen's figure for all four.
DISMISSED_BELOW = -1.5


def appearance(
    workspace: Workspace, regions: Regions, body: Array, measures: Array, networks: Networks
) -> Array:
    if len(regions) == 0:
        return np.zeros((0, len(APPEARANCE_NAMES)), np.float32)
    logits = np.repeat(networks["screen"].run(measures), len(APPEARANCE_NAMES), axis=1)
    passed = np.flatnonzero(logits[:, 0] > DISMISSED_BELOW)
    # One at a time is no slower, and a change of batch size makes OpenCV plan the network anew.
    for index, patch in zip(passed, cut_patches(workspace, regions.take(passed), body[passed]), strict=True):
        logits[index, 2:] = networks["appearance"].run(patch[None] / np.float32(FULL))
    return blend(logits)


def blend(logits: Array) -> Array:
    """The screen and the network err differently, so `appearance` is their mean."""
    logits[:, 1] = (logits[:, 0] + logits[:, 2]) / 2
    return logits
