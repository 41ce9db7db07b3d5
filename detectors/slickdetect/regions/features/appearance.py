"""Learned features: the network's log-odds of oil over a region, in views at several zooms."""

import cv2
import numpy as np

from slickdetect.model import Network
from slickdetect.regions.features.views import Framing, View
from slickdetect.regions.grid import BLOCK
from slickdetect.regions.parameters import DISMISSED_LOG_ODDS, VIEWS
from slickdetect.regions.segmentation.windows import SIDE, network_input
from slickdetect.regions.workspace import Workspace

APPEARANCE_NAMES = (
    "appearance",
    "wide_appearance",
    "close_appearance",
    "best_appearance",
    "worst_appearance",
)
_FIRST = VIEWS // 2


def appearance(framing: Framing, pyramid: list[Workspace], network: Network) -> list[float]:
    """In the order of APPEARANCE_NAMES. Each view is turned another way, so that their errors differ more."""

    def judged(index: int) -> float:
        return _log_odds(framing.view(pyramid, framing.zooms[index]), index, network)

    first = judged(_FIRST)
    if first < DISMISSED_LOG_ODDS:
        return [first] * len(APPEARANCE_NAMES)
    views = np.array([first if index == _FIRST else judged(index) for index in range(VIEWS)])
    return [views.mean(), views[:_FIRST].mean(), views[_FIRST:].mean(), views.max(), views.min()]


def _log_odds(view: View, turns: int, network: Network) -> float:
    brightness, cover = (
        np.rot90(plane.T if turns > 3 else plane, turns) for plane in (view.brightness, view.cover)
    )
    _, log_odds = network.run(network_input(np.ascontiguousarray(brightness))[None])
    weights = cv2.resize(cover, (SIDE // BLOCK,) * 2, interpolation=cv2.INTER_AREA) + np.float32(1e-9)
    return float(np.average(log_odds[0, 0], weights=weights))
