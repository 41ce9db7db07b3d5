"""Turns chips, their variants and simulated scenes into bags of regions. An oil bag holds some oil."""

import csv
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import compress
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from rich.progress import track

from scripts.shipped_models.simulated import simulate
from scripts.shipped_models.variants import is_plain, vary
from slickdetect.common.tasks import Tasks
from slickdetect.options import DetectionOptions
from slickdetect.regions.grid import CELL_M, NO_DATA
from slickdetect.regions.measures import MEASURED_NAMES, measure
from slickdetect.regions.patches import PLANES, SIDE, cut_patches
from slickdetect.regions.search import loaded_scene
from slickdetect.scenes.opening import open_scene
from slickdetect.training.searching import searched_cells

# The three large sea areas are held out one at a time, and the small ones together.
FOLDS = ("GBR", "SIN", "JAV", "other")
SIMULATED = "simulated"
_REGIONS_PER_BAG = 3


@dataclass
class Bag:
    name: str
    is_oil: bool
    fold: str
    is_original: bool
    features: np.ndarray
    patches: np.ndarray
    overlap_group: str = ""
    has_land: bool = False


def make_bags(chips: Path, variants: int, simulated: int, seed: int, workers: int) -> list[Bag]:
    with (chips / "labels.csv").open() as file:
        rows = [row | {"file": chips / row["file"]} for row in csv.DictReader(file)]
    with ProcessPoolExecutor(workers, get_context("spawn"), cv2.setNumThreads, (1,)) as pool:
        originals, plain = zip(
            *track(pool.map(_original, rows, chunksize=16), "Chips", len(rows)), strict=True
        )
        # Chips are mixed only within a fold, or a held-out area would reach the others' training.
        seas = {fold: [row["file"] for row in compress(rows, plain) if _fold(row) == fold] for fold in FOLDS}
        varied = pool.map(partial(_variant_bags, seas, variants, seed), enumerate(rows), chunksize=16)
        made = pool.map(partial(_simulated_bags, seed), range(simulated), chunksize=16)
        groups = [originals, *track(varied, "Variants", len(rows)), *track(made, "Simulated", simulated)]
    return [bag for group in groups for bag in group]


def _fold(row):
    return row["sea_area"] if row["sea_area"] in FOLDS else FOLDS[-1]


def _levels(file):
    scene = open_scene(file, DetectionOptions(), file.parent)
    with loaded_scene(scene, DetectionOptions(), Tasks()) as (workspace, _):
        return np.where(workspace.levels == NO_DATA, np.float32(np.nan), workspace.levels)


def _bag(row, is_original, found, most=None):
    has_land = float(row["white_fraction"]) > 0.01
    about = row["file"].stem, row["label"] == "oil", _fold(row), is_original
    return Bag(*about, found.features[:most], found.patches[:most].copy(), row["overlap_group"], has_land)


def _original(row):
    """The chip's bag, and whether it is mostly sea with nothing much on it."""
    levels = _levels(row["file"])
    found = _examine(levels, True)
    is_open_sea = row["label"] != "oil" and np.isnan(levels).mean() < 0.6
    return _bag(row, True, found), is_open_sea and is_plain(levels, found.depths.max(initial=0))


def _variant_bags(seas, variants, seed, numbered_row):
    number, row = numbered_row
    levels, random, bags = _levels(row["file"]), np.random.default_rng([seed, 0, number]), []
    original = _examine(levels, True)

    def other_sea():
        return _levels(random.choice(seas[_fold(row)]))

    for _ in range(variants if len(original.views) else 0):
        variant = vary(
            levels, row["label"] == "oil", original.views[0], original.depths[0], other_sea, random
        )
        # A shrunken chip is mostly the same sea in larger pixels, and sometimes a smaller picture.
        found = _examine(variant, True, CELL_M if random.random() < 0.25 else 2.5 * CELL_M)
        bags.append(_bag(row, False, found, _REGIONS_PER_BAG))
    return bags


def _simulated_bags(seed, number):
    """A bag for each slick's largest region, and one for the regions that lie off every slick."""
    levels, slicks = simulate(np.random.default_rng([seed, 1, number]))
    found = _examine(levels, False)
    under = slicks[found.samples[1], found.samples[0]]
    groups = [(False, np.flatnonzero(~under.any(axis=1))[:_REGIONS_PER_BAG])]
    for slick in np.unique(under[under > 0]):
        share = (under == slick).mean(axis=1)
        cells = np.exp(found.features[:, MEASURED_NAMES.index("log_area")])
        largest = np.argmax(share * cells)
        if share[largest] > 0.5:
            groups.append((True, [largest]))
    name = f"simulated scene {number}"
    return [
        Bag(name, oil, SIMULATED, False, found.features[rows], found.patches[rows]) for oil, rows in groups
    ]


class _Found(NamedTuple):
    """An image's regions, the most salient first."""

    features: np.ndarray = np.zeros((0, len(MEASURED_NAMES)), np.float32)
    patches: np.ndarray = np.zeros((0, PLANES, SIDE, SIDE), np.int8)
    views: np.ndarray = np.zeros((0, 2))
    depths: np.ndarray = np.zeros(0)
    samples: np.ndarray = np.zeros((2, 0, 1), int)


def _examine(levels, is_picture, cell_m=CELL_M):
    levels = np.nan_to_num(np.clip(np.rint(levels), -32000, 32000), nan=NO_DATA)
    with searched_cells(levels, is_picture, cell_m=(cell_m, cell_m)) as (workspace, candidates):
        if candidates is None:
            return _Found()
        body, features = measure(workspace, candidates.regions, candidates.layers)
        mass, slope = (features[:, MEASURED_NAMES.index(name)] for name in ("log_mass", "log_slope"))
        order = np.argsort(-mass - 2 * slope)
        regions, body = candidates.regions.take(order), body[order]
        patches = cut_patches(workspace, regions, body)
    views = np.column_stack([body["view_x"], body["view_y"]])
    return _Found(features[order], patches, views, body["core_depth"], np.array(regions.sample(32), int))
