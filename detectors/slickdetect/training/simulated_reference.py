"""Fixed simulated scenes. They show what a new network forgot of the kinds that the real sample lacks."""

from collections.abc import Callable
from functools import cache

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.model import Model
from slickdetect.regions.grid import NO_DATA
from slickdetect.training.networks.synthesis import Synthesiser
from slickdetect.training.reference import Rates
from slickdetect.training.searching import best_score

SCENES_OF_A_CLASS = 150
# No training draws from this stream.
_SEED = 0, 0, 1
_RECALL_TOLERANCE = 0.05
_FALSE_ALARM_FACTOR, _FALSE_ALARM_SLACK = 1.5, 0.02


def simulated_rates(model: Model, theta: float, progress: Callable[[int, int], object]) -> Rates:
    """The model searches each scene with its own network."""
    scenes, scores = _scenes(SCENES_OF_A_CLASS), []
    for cells in scenes:
        scores.append(best_score(model, cells))
        progress(len(scores), len(scenes))
    return Rates.at(theta, (np.array(scores[::2]), np.array(scores[1::2])))


def forgetting(rates: Rates, mark: Rates) -> list[str]:
    """A sentence for each way in which `rates` falls short of the shipped network's."""
    most_false_alarms = mark.false_alarms * _FALSE_ALARM_FACTOR + _FALSE_ALARM_SLACK
    checks = {
        "Its network loses too many simulated spills.": rates.recall >= mark.recall - _RECALL_TOLERANCE,
        "Its network alerts on too many simulated look-alikes.": rates.false_alarms <= most_false_alarms,
    }
    return [objection for objection, holds in checks.items() if not holds]


@cache
def _scenes(of_a_class: int) -> list[Array]:
    """With oil and without, in turn."""
    synthesiser = Synthesiser([], np.random.default_rng(_SEED))
    return [as_cells(synthesiser(is_oil).brightness) for is_oil in (True, False) * of_a_class]


def as_cells(window: Array) -> Array:
    """A simulated window, as the working grid holds a picture."""
    scaled = (window - np.nanmedian(window)) * 1000 / (np.nanstd(window) + 1e-6)
    cells: Array = np.nan_to_num(scaled.clip(-30_000, 30_000), nan=NO_DATA).astype(np.int16)
    return cells
