"""Measures and scores a scene's candidates, and puts them into a region table."""

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.common.tasks import Tasks
from slickdetect.context.sea_state import wind_at
from slickdetect.geo.zones import load_zones
from slickdetect.model import Model, Network
from slickdetect.options import DetectionOptions, Units
from slickdetect.pixels.muting import load_mute_classifier, muted_regions
from slickdetect.regions.features import FEATURE_NAMES, FEATURE_VERSION, features_of
from slickdetect.regions.grid import LEVELS_PER_UNIT
from slickdetect.regions.grouping import Regions
from slickdetect.regions.search import Segmentation
from slickdetect.regions.workspace import Workspace
from slickdetect.reports.region_table import FACTS, RegionTable
from slickdetect.reports.report import theta_in_force
from slickdetect.scenes.scene import Scene

_LEAST_REGIONS_TO_SHARE = 40
_REGIONS_PER_TASK = 1500
_MUTE_SAMPLES = 16


def score_regions(
    scene: Scene,
    workspace: Workspace,
    found: Segmentation,
    model: Model,
    options: DetectionOptions,
    tasks: Tasks,
) -> RegionTable:
    """Best first, and marked where a zone or the mute classifier mutes them."""
    regions, parents, layers = found.candidates.regions, found.candidates.parents, found.candidates.layers
    pairs = 1 + len(regions) // (2 * _REGIONS_PER_TASK)
    count = 1 if len(regions) < _LEAST_REGIONS_TO_SHARE else 2 * pairs
    shares = np.array_split(np.arange(len(regions)), count)
    scored = tasks.each(
        _score, [(scene, workspace, regions.take(share), layers[share], model, options) for share in shares]
    )
    facts, features = (np.concatenate(part) for part in zip(*scored, strict=True))
    facts["in_dark_area"] = parents >= 0

    # A darker streak in a wide spill is part of that spill; in a calm it is a slick of its own.
    parent_scores = np.where(parents >= 0, facts["score"][parents], 0)
    distinct = np.flatnonzero(parent_scores <= np.minimum(facts["score"], model.default_theta))
    order = distinct[np.lexsort((-facts["cells"][distinct], -facts["evidence"][distinct]))]
    facts["rank"][order] = np.arange(len(order)) + 1
    if options.mute_classifier is not None:
        alerting = order[(facts["score"][order] > theta_in_force(model, options)) & ~facts["muted"][order]]
        asked = load_mute_classifier(options.mute_classifier), scene, workspace, regions.take(alerting)
        facts["muted"][alerting] = tasks.run(muted_regions, *asked)
    return RegionTable(
        regions=regions.take(order),
        facts=facts[order],
        features=features[order],
        feature_names=FEATURE_NAMES,
        feature_version=FEATURE_VERSION,
        networks={name: Network(network.hash) for name, network in model.networks.items()},
        targets=found.targets,
        grid=workspace.grid,
        geolocation=scene.geolocation,
    )


def _score(
    scene: Scene,
    workspace: Workspace,
    regions: Regions,
    layers: Array,
    model: Model,
    options: DetectionOptions,
) -> tuple[Array, Array]:
    body, features = features_of(workspace, regions, layers, model.networks)
    facts = np.zeros(len(regions), FACTS)
    if len(regions) == 0:
        return facts, features
    facts["evidence"], facts["score"] = model.score(features)
    for name in ("x", "y", "first_x", "first_y", "last_x", "last_y", "cells"):
        facts[name] = body[name]
    facts["at_border"] = features[:, FEATURE_NAMES.index("border_share")] > 0
    facts["contrast_sigma"] = body["core_depth"] / body["sigma"]
    # Unlabelled floats may be amplitude, which would double the contrast.
    in_decibels = scene.units is not Units.PICTURE and not (
        scene.units is Units.POWER and scene.units_assumed
    )
    facts["contrast_db"] = body["core_depth"] / LEVELS_PER_UNIT if in_decibels else np.nan
    across, down = workspace.grid.cell_px
    columns, rows = body["x"] * across, body["y"] * down
    facts["incidence_deg"] = np.nan if scene.incidence is None else scene.incidence.at(columns, rows)
    facts["wind_m_s"] = wind_at(scene, body["sea_level"], facts["incidence_deg"])
    if options.mute_zones is not None and scene.geolocation is not None:
        x, y = regions.sample(_MUTE_SAMPLES)
        inside = load_zones(options.mute_zones).touches_points(
            *scene.geolocation.to_lonlat(x * across, y * down)
        )
        facts["muted"] = inside.mean(axis=1) > 0.5
    return facts, features
