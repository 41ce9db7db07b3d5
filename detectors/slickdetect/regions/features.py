"""A region's feature vector: its measures and its learned appearance. Training and scoring both use it."""

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.model.networks import Networks
from slickdetect.regions.appearance import APPEARANCE_NAMES, appearance
from slickdetect.regions.grouping import Regions
from slickdetect.regions.measures import MEASURED_NAMES, measure
from slickdetect.regions.workspace import Workspace

# Raise it whenever a measure or a shipped network changes: models and stored features then no longer apply.
FEATURE_VERSION = 1
FEATURE_NAMES = MEASURED_NAMES + APPEARANCE_NAMES

# A spill far larger or clearer than any training chip would fall outside SHRINK's intervals and far from
# every neighbour. So a feature saturates where about a quarter of the chips' slicks have already got to.
_CEILINGS = {
    "log_area": 7.8,
    "log_length": 5.0,
    "log_thickness": 1.9,
    "log_elongation": 2.0,
    "log_complexity": 4.4,
    "log_depth": 2.3,
    "log_deepest": 2.8,
    "log_depth_in_grains": 2.5,
    "log_mass": 10.0,
    "log_slope": 0.9,
    "log_slope_in_grains": 1.1,
    "sharpness": 0.29,
    "sharp_share": 0.9,
    "log_depth_over_clutter": 2.0,
    "log_slope_over_clutter": 0.7,
    "log_mass_over_neighbours": 4.5,
    "log_depth_over_neighbours": 1.4,
    "screen": 5.0,
    "appearance": 5.0,
    "view_appearance": 4.0,
    "detail_appearance": 3.0,
}
_FLOORS = {
    "log_fill": -1.0,
    "depth_variation": 0.35,
    "slope_variation": 0.38,
    "log_jaggedness": -0.05,
    "near_halo": 0.05,
    "middle_halo": 0.02,
    "far_halo": 0.0,
    "one_sidedness": 0.02,
    "log_texture": 0.17,
    "log_relief": -0.55,
    "near_swing": 0.2,
    "calm_nearby": 0.14,
    "bright_nearby": 0.13,
    "log_brightest_nearby": -1.8,
    "streaked_share": 0.1,
    "faint_share": 0.08,
}
_BOUNDS = np.array([(_FLOORS.get(name, -np.inf), _CEILINGS.get(name, np.inf)) for name in FEATURE_NAMES]).T


def features_of(
    workspace: Workspace, regions: Regions, layers: Array, networks: Networks
) -> tuple[Array, Array]:
    """Each region's BODY record, and its row of features."""
    body, measures = measure(workspace, regions, layers)
    return body, feature_rows(measures, appearance(workspace, regions, body, measures, networks))


def feature_rows(measures: Array, logits: Array) -> Array:
    # Rounded as the shipped examples are stored, so that a saturated value equals theirs exactly.
    rows: Array = np.clip(np.hstack([measures, logits]), *_BOUNDS).astype(np.float16).astype(np.float32)
    return rows
