"""The labelled chips, on the working grid."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from slickdetect.common.tasks import Tasks
from slickdetect.options import DetectionOptions
from slickdetect.regions.search import loaded_scene
from slickdetect.scenes.opening import open_scene
from slickdetect.training.networks.real_images import RealImage

# Held out in turn: the Great Barrier Reef, Singapore, and all other sea areas together.
FOLDS = ("GBR", "SIN", "rest")
AREAS = ("GBR", "SIN", "JAV", "other")


@dataclass
class Chip:
    name: str
    is_oil: bool
    area: str
    overlap_group: str
    has_land: bool
    brightness: np.ndarray

    @property
    def fold(self):
        return self.area if self.area in FOLDS else FOLDS[-1]

    def real_image(self):
        return RealImage.of_cells(self.brightness, self.is_oil, self.area)


def read_chips(folder: Path):
    with (folder / "labels.csv").open() as file:
        return [_chip(folder / row["file"], row) for row in csv.DictReader(file)]


def _chip(path, row):
    options = DetectionOptions()
    with loaded_scene(open_scene(path, options, path.parent), options, Tasks()) as (workspace, _):
        brightness = workspace.brightness.copy()
    area = row["sea_area"] if row["sea_area"] in AREAS else AREAS[-1]
    has_land = float(row["white_fraction"]) > 0.01
    return Chip(path.stem, row["label"] == "oil", area, row["overlap_group"], has_land, brightness)
