"""The figures of a model's trials. Shares run from 0 to 1, and are None where there is nothing to count."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import orjson

from slickdetect.common.wording import score_text, size_text
from slickdetect.evaluation.measures import Roc
from slickdetect.evaluation.scenes.contact_sheet import Tile, write_sheets
from slickdetect.evaluation.scenes.trials import FAILED, LOWEST_THETA, Trial

Json = dict[str, Any]

FORMAT_VERSION = 1
_SIZE_EDGES_KM2 = (1, 10, 100)
_SIZES = ("under 1 km2", "1 to 10 km2", "10 to 100 km2", "over 100 km2", "size unknown")
_SWEPT_THETAS = (LOWEST_THETA, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999)
_Z_95 = 1.96
_PER_SCENE = (
    *("name", "group", "is_oil", "outcome", "reason", "best_score"),
    *("sea_km2", "regions_alerting", "oil_km2", "iou"),
)


@dataclass(frozen=True)
class ModelEvaluation:
    """A spill that fails is a miss. A no-oil scene that fails is left out, since it was never at risk."""

    model: Json  # its summary
    theta: float
    trials: Sequence[Trial]
    notes: Sequence[str] = ()

    def to_dict(self) -> Json:
        trials = self.trials
        spills, seas = _spills(trials), _seas(trials)
        overlaps = [each.iou for each in spills if each.iou is not None]
        by_size = {size: [each for each in spills if _size(each) == size] for size in _SIZES}
        groups = sorted({each.group for each in trials if each.group is not None})
        thetas = sorted({*_SWEPT_THETAS, *(each for each in self._own_thetas() if each >= LOWEST_THETA)})
        return {
            "format": FORMAT_VERSION,
            "measured": "model",
            "model": self.model,
            "theta": self.theta,
            **_both_classes(trials),
            "auc": _auc(spills, seas),
            "outlines": {
                "scenes": len(overlaps),
                "mean_iou": fmean(overlaps) if overlaps else None,
                "off_target": overlaps.count(0),
            },
            "by_size": {size: _answers(own) for size, own in by_size.items() if own},
            "by_group": {name: _both_classes([t for t in trials if t.group == name]) for name in groups},
            "sweep": [_at_theta(theta, spills, seas) for theta in thetas],
            "failed": [
                {"name": each.name, "reason": each.reason} for each in trials if each.outcome == FAILED
            ],
            "scenes": [{key: getattr(each, key) for key in _PER_SCENE} for each in trials],
            "notes": list(self.notes),
        }

    def write(self, folder: Path) -> list[Path]:
        """Writes the figures as JSON, and sheets of the misses and the false alarms, worst first."""
        folder.mkdir(parents=True, exist_ok=True)
        figures = folder / "evaluation.json"
        figures.write_bytes(orjson.dumps(self.to_dict(), option=orjson.OPT_INDENT_2))
        by_score = sorted(self.trials, key=lambda each: each.best_score)
        misses = [_tile(each) for each in by_score if each.is_miss]
        false_alarms = [_tile(each) for each in reversed(by_score) if each.is_false_alarm]
        under = f"{self.model['name']} at theta {self.theta:.4g}"
        return [
            figures,
            *write_sheets(misses, f"Misses of {under}", folder, "misses"),
            *write_sheets(false_alarms, f"False alarms of {under}", folder, "false-alarms"),
        ]

    def _own_thetas(self) -> tuple[float, ...]:
        return self.theta, self.model["default_theta"], self.model["possible_theta"]


def _spills(trials: Sequence[Trial]) -> list[Trial]:
    return [each for each in trials if each.is_oil]


def _seas(trials: Sequence[Trial]) -> list[Trial]:
    return [each for each in trials if not each.is_oil and each.outcome != FAILED]


def _both_classes(trials: Sequence[Trial]) -> Json:
    seas = _seas(trials)
    regions = sum(each.regions_alerting for each in seas)
    density = {
        "sea_km2": round(sum(each.sea_km2 for each in seas), 1),
        "regions_alerting": regions,
        "false_alarms_per_10000_km2": _density(regions, seas),
    }
    return {"oil": _answers(_spills(trials)), "no_oil": _answers(seas) | density}


def _answers(trials: Sequence[Trial]) -> Json:
    alerting = sum(each.alerts for each in trials)
    possible = sum(each.is_at_least_possible for each in trials)
    return {
        "scenes": len(trials),
        "alerting": alerting,
        "at_least_possible": possible,
        "alerting_share": _share(alerting, len(trials)),
        "alerting_interval": _wilson(alerting, len(trials)) if trials else None,
        "at_least_possible_share": _share(possible, len(trials)),
        "outcomes": dict(Counter(each.outcome for each in trials)),
    }


def _at_theta(theta: float, spills: Sequence[Trial], seas: Sequence[Trial]) -> Json:
    found, false = (sum(each.best_score > theta for each in side) for side in (spills, seas))
    regions = sum(score > theta for each in seas for score in each.region_scores)
    return {
        "theta": theta,
        "recall": _share(found, len(spills)),
        "no_oil_alerting_share": _share(false, len(seas)),
        "false_alarms_per_10000_km2": _density(regions, seas),
    }


def _auc(spills: Sequence[Trial], seas: Sequence[Trial]) -> float | None:
    if not (spills and seas):
        return None
    both = [*spills, *seas]
    return Roc.of(np.array([each.is_oil for each in both]), np.array([each.best_score for each in both])).auc


def _size(trial: Trial) -> str:
    return _SIZES[-1 if trial.oil_km2 is None else bisect_right(_SIZE_EDGES_KM2, trial.oil_km2)]


def _density(regions: int, seas: Sequence[Trial]) -> float | None:
    return _share(10_000 * regions, sum(each.sea_km2 for each in seas))


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _wilson(hits: int, count: int) -> list[float]:
    """The 95% interval of a share, which stays sound at none and at all."""
    middle, width = hits + _Z_95**2 / 2, _Z_95 * math.sqrt(hits * (count - hits) / count + _Z_95**2 / 4)
    return [min(max(end / (count + _Z_95**2), 0.0), 1.0) for end in (middle - width, middle + width)]


def _tile(trial: Trial) -> Tile:
    facts = ["alert elsewhere" if trial.is_off_target else trial.outcome.replace("_", " ")]
    if trial.best_score:
        facts.append(f"score {score_text(trial.best_score)}")
    if trial.oil_km2:
        facts.append(f"{size_text(trial.oil_km2)} km² of oil")
    return Tile(trial.name, ", ".join(facts), trial.picture)
