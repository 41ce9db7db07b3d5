"""Learned features. A screen dismisses most regions by their measures; a network looks at the rest."""

import threading
from pathlib import Path

import cv2
import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.grouping import Regions
from slickdetect.regions.patches import FULL, cut_patches
from slickdetect.regions.workspace import Workspace

SCREEN_FILE = Path(__file__).parents[1] / "shipped" / "screen.onnx"
NETWORK_FILE = SCREEN_FILE.with_name("appearance.onnx")
# Log-odds of oil: from the measures alone, from everything, from the view alone and from its detail alone.
APPEARANCE_NAMES = ("screen", "appearance", "view_appearance", "detail_appearance")
# A region that the screen puts under this is given the screen's figure for all four.
DISMISSED_BELOW = -1.5


class _Networks(threading.local):
    """OpenCV's networks keep state, so each thread has its own."""

    def __init__(self) -> None:
        self.loaded: dict[Path, cv2.dnn.Net] = {}

    def run(self, file: Path, regions: Array) -> Array:
        if file not in self.loaded:
            self.loaded[file] = cv2.dnn.readNetFromONNX(np.fromfile(file, np.uint8))
        self.loaded[file].setInput(regions)
        return np.array(self.loaded[file].forward())


_networks = _Networks()


def appearance(workspace: Workspace, regions: Regions, body: Array, measures: Array) -> Array:
    if len(regions) == 0:
        return np.zeros((0, len(APPEARANCE_NAMES)), np.float32)
    logits = np.repeat(_networks.run(SCREEN_FILE, measures), len(APPEARANCE_NAMES), axis=1)
    passed = np.flatnonzero(logits[:, 0] > DISMISSED_BELOW)
    # One at a time is no slower, and a change of batch size makes OpenCV plan the network anew.
    for index, patch in zip(passed, cut_patches(workspace, regions.take(passed), body[passed]), strict=True):
        logits[index, 2:] = _networks.run(NETWORK_FILE, patch[None] / np.float32(FULL))
    return blend(logits)


def blend(logits: Array) -> Array:
    """The screen and the network err differently, so `appearance` is their mean."""
    logits[:, 1] = (logits[:, 0] + logits[:, 2]) / 2
    return logits
