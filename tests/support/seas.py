"""Simulated seas with slicks of known shape."""

import numpy as np
import shapely
from shapely.geometry import shape

from slickdetect.detection import detect_scene
from slickdetect.model import load_model
from slickdetect.options import DetectionOptions
from slickdetect.simulation import LOOKS, darken, sea_db, speckled, write_power


def sea_with(slicks, size=1000, pixel_m=30.0, seed=0, looks=LOOKS, damping_db=6.0):
    """Linear power with a sharp-edged slick in each polygon, given in pixels."""
    random = np.random.default_rng(seed)
    decibels = sea_db((size, size), pixel_m, random)
    for slick in slicks:
        # OpenCV also fills the pixels that the outline only touches.
        darken(decibels, shapely.get_coordinates(slick.buffer(-0.4).exterior) - 0.5, damping_db)
    return speckled(decibels, random, looks)


def streak(*points, width=14):
    return shapely.LineString(points).buffer(width / 2)


def detect(path, model=None, **options):
    return detect_scene(path, load_model(model), DetectionOptions(**options)).report


def detect_power(folder, power, options=None, **saving):
    write_power(folder / "scene.tif", power, **saving)
    return detect(folder / "scene.tif", **(options or {}))


def outlines(report):
    return [shape(feature["properties"]["pixel_outline"]) for feature in report["features"]]


def overlap(first, second):
    return first.intersection(second).area / first.union(second).area
