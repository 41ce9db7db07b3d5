"""Says which regions a taught classifier mutes. In any doubt it mutes nothing: a missed spill costs more."""

from pathlib import Path

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.errors import ModelError
from slickdetect.options import Units
from slickdetect.pixels.classifier import Classifier, load_classifier
from slickdetect.pixels.features import Cells
from slickdetect.pixels.surface import Kind, Surface
from slickdetect.regions.grid import Grid
from slickdetect.regions.runs import Regions
from slickdetect.regions.workspace import Workspace
from slickdetect.scenes.scene import Scene

_SAMPLES = 128
# Speckle and texture change with the size of a cell.
_MOST_SIZE_RATIO = 1.5


def load_mute_classifier(path: Path) -> Classifier:
    """Raises ModelError also for a classifier that could only mute everything, or nothing."""
    classifier = load_classifier(path)
    mutes = [each.mute for each in classifier.classes_answered]
    if all(mutes):
        raise ModelError(f"the classifier {path} would mute every region: teach it a class that is not muted")
    if not any(mutes):
        raise ModelError(f"the classifier {path} would mute nothing: mark a class that has clicks as muted")
    return classifier


def muted_regions(classifier: Classifier, scene: Scene, workspace: Workspace, regions: Regions) -> Array:
    """Whether most of each region is of a muted class. A picture is read again, for its own pixels."""
    is_radar = scene.units is not Units.PICTURE
    has_colours = scene.raster.colour or scene.raster.palette is not None
    is_possible = (classifier.kind is Kind.RADAR) == is_radar and (
        classifier.kind is not Kind.COLOUR or has_colours
    )
    if not (len(regions) and is_possible):
        return np.zeros(len(regions), bool)
    surface = Surface.of_workspace(scene, workspace) if is_radar else Surface.of_picture(scene)
    return muted_on(classifier, surface, workspace.grid, regions)


def muted_on(classifier: Classifier, surface: Surface, grid: Grid, regions: Regions) -> Array:
    """The same for a stored RegionTable's `grid` and `regions`, on the `open_surface` of its scene."""
    if not (len(regions) and suits(classifier, surface)):
        return np.zeros(len(regions), bool)
    x, y = regions.sample(_SAMPLES)
    columns, rows = surface.cell_columns(x * grid.cell_px[0]), surface.cell_rows(y * grid.cell_px[1])
    answers = Cells(surface, columns, rows).answers(classifier.tree)
    is_muted = np.isin(answers, [each.id for each in classifier.classes if each.mute])
    return np.asarray(is_muted.mean(axis=1) > 0.5)


def suits(classifier: Classifier, surface: Surface) -> bool:
    smallest, largest = classifier.cell_m
    is_like_in_size = smallest / _MOST_SIZE_RATIO <= surface.cell_m <= largest * _MOST_SIZE_RATIO
    return surface.kind is classifier.kind and is_like_in_size
