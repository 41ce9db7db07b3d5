"""The few real chips that ship. Fine-tuning rehearses one half, and the other shows what a network forgot."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.errors import TrainingError
from slickdetect.model import SHIPPED_FOLDER, Model
from slickdetect.regions.grid import BRIGHTNESS_SCALE, NO_DATA
from slickdetect.training.networks.real_images import RealImage
from slickdetect.training.searching import best_score

SHIPPED_SAMPLE = SHIPPED_FOLDER / "real_sample.npz"
FORMAT_VERSION = 1
# Speckle does not compress without loss.
_JPEG_QUALITY = 95
# Some chips lie near theta, and any change of network moves a few across it.
_TOLERANCE = 0.1


@dataclass(frozen=True)
class SampleChip:
    name: str
    is_oil: bool
    area: str
    is_rehearsed: bool
    brightness: Array  # int16, as the working grid holds a picture


def save_sample(chips: Sequence[SampleChip], path: Path) -> None:
    """The chips are of one size, and are stored one under another as a JPEG."""
    cells = np.stack([chip.brightness for chip in chips])
    missing = cells == NO_DATA
    # No-data is filled with the chip's mean, so that its edge does not ring into the sea.
    filled = np.where(missing, cells.mean((1, 2), keepdims=True, where=~missing), cells)
    grey = np.vstack(list(filled / BRIGHTNESS_SCALE)).round().clip(0, 255).astype(np.uint8)
    np.savez_compressed(
        path,
        allow_pickle=False,
        format_version=FORMAT_VERSION,
        jpeg=cv2.imencode(
            ".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
        )[1],
        missing=missing,
        names=[chip.name for chip in chips],
        is_oil=[chip.is_oil for chip in chips],
        areas=[chip.area for chip in chips],
        is_rehearsed=[chip.is_rehearsed for chip in chips],
    )


@cache
def load_sample(path: Path = SHIPPED_SAMPLE) -> list[SampleChip]:
    kept = dict(np.load(path))
    if kept["format_version"] > FORMAT_VERSION:
        raise TrainingError(f"{path} was written by a newer slickwatch: upgrade")
    grey = np.asarray(cv2.imdecode(kept["jpeg"], cv2.IMREAD_GRAYSCALE), np.int16)
    cells = np.where(kept["missing"], NO_DATA, grey.reshape(kept["missing"].shape) * BRIGHTNESS_SCALE)
    about = (kept[key].tolist() for key in ("names", "is_oil", "areas", "is_rehearsed"))
    return [SampleChip(*each) for each in zip(*about, cells, strict=True)]


def rehearsed_images() -> list[RealImage]:
    images = (
        RealImage.of_cells(chip.brightness, chip.is_oil, chip.area)
        for chip in load_sample()
        if chip.is_rehearsed
    )
    return [replace(image, is_rehearsed=True) for image in images if image]


def judging_chips() -> list[SampleChip]:
    """They overlap no rehearsed chip."""
    return [chip for chip in load_sample() if not chip.is_rehearsed]


def sample_alerts(model: Model, theta: float, progress: Callable[[int, int], object]) -> Array:
    """Whether each judging chip alerts. The model searches it with its own network."""
    chips, alerts = judging_chips(), []
    for chip in chips:
        alerts.append(best_score(model, chip.brightness) > theta)
        progress(len(alerts), len(chips))
    return np.array(alerts)


@dataclass(frozen=True)
class Retention:
    """Of the judging chips that earlier models get right, how many a candidate does too."""

    spills: int
    spills_kept: int
    no_oil: int
    no_oil_kept: int

    @classmethod
    def of(cls, alerts: Array, earlier_alerts: Sequence[Array]) -> Self:
        is_oil = np.array([chip.is_oil for chip in judging_chips()])
        was_right = (np.array(earlier_alerts) == is_oil).any(axis=0)
        spills, no_oil = was_right & is_oil, was_right & ~is_oil
        return cls(*(int(each.sum()) for each in (spills, spills & alerts, no_oil, no_oil & ~alerts)))

    def sentence(self) -> str:
        return (
            f"In the real sample it still finds {self.spills_kept} of {self.spills} spills, and newly alerts "
            f"on {self.no_oil - self.no_oil_kept} of {self.no_oil} no-oil chips."
        )

    def objections(self) -> list[str]:
        checks = {
            "Its network loses too many spills of the real sample.": (self.spills, self.spills_kept),
            "Its network alerts on too many no-oil chips of the real sample.": (
                self.no_oil,
                self.no_oil_kept,
            ),
        }
        return [objection for objection, (had, kept) in checks.items() if had - kept > _TOLERANCE * had]
