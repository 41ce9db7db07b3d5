"""What is measured of a region, in every family that Kubat, Holte & Matwin name.

Each measure is a shape, a ratio, or a contrast in units of the sea's own variability, so it means the same
in an 8-bit picture and a calibrated scene.
"""

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.regions.background import GRAIN
from slickdetect.regions.bodies import BODY, measure_body
from slickdetect.regions.edges import EDGE, edge_cells, measure_edge
from slickdetect.regions.grouping import Regions
from slickdetect.regions.kernel import kernel
from slickdetect.regions.surroundings import AROUND, mark_blocks, measure_around
from slickdetect.regions.workspace import Workspace


def measure(workspace: Workspace, regions: Regions, layers: Array) -> tuple[Array, Array]:
    """Each region's BODY record, and its row of measures."""
    body, edge, around = (np.zeros(len(regions), dtype) for dtype in (BODY, EDGE, AROUND))
    arrays = workspace.smooth, workspace.statistics, workspace.maps
    _measure_all(regions.runs, regions.offsets, layers, *arrays, body, edge, around)
    return body, np.stack(list(_measures(body, edge, around).values()), axis=1, dtype=np.float32)


@kernel
def _measure_all(
    runs: Array,
    offsets: Array,
    layers: Array,
    smooth: Array,
    statistics: Array,
    maps: Array,
    bodies: Array,
    edges: Array,
    arounds: Array,
) -> None:
    marks = np.zeros(maps.shape[1:], np.int32)
    found = np.empty((4096, 2), np.int32)
    for index in range(len(layers)):
        own, layer, body = runs[offsets[index] : offsets[index + 1]], maps[layers[index] :], bodies[index]
        measure_body(own, smooth, layer, maps[GRAIN], body)
        count = edge_cells(own, found)
        if count > len(found):
            found = np.empty((count, 2), np.int32)
            edge_cells(own, found)
        body["edge_cells"] = count
        mark_blocks(own, marks, index + 1)
        measure_edge(found[:count], smooth, layer, body, edges[index])
        measure_around(statistics, maps, layer, marks, index + 1, body, arounds[index])


def _log(values: Array, least: float = 0.01) -> Array:
    logarithm: Array = np.log(np.maximum(values, least))
    return logarithm


def _spread(mean: Array, mean_square: Array) -> Array:
    spread: Array = np.sqrt(np.maximum(mean_square - mean * mean, 0))
    return spread


def _measures(body: Array, edge: Array, around: Array) -> dict[str, Array]:
    cells, sigma, grain = body["cells"], body["sigma"], body["grain"]
    depth = np.maximum(body["depth"], sigma)
    length, width = body["length"], body["width"]
    mass = cells * depth / sigma
    samples = np.maximum(edge["samples"], 1)
    slope = np.maximum(edge["slope"] / samples, 0.1 * grain)
    outer = np.sqrt(edge["outer_square"] / samples)
    near_blocks, blocks = np.maximum(around["near_blocks"], 1), np.maximum(around["blocks"], 1)
    relief = around["relief"] / blocks
    return {
        # Position
        "border_share": edge["on_border"] / (samples + edge["on_border"]),
        # Area and shape
        "log_area": _log(cells),
        "log_length": _log(length),
        "log_thickness": _log(cells / body["edge_cells"]),
        "log_elongation": _log(length / width),
        "log_fill": _log(cells / (np.pi / 3 * length * width)),
        "log_complexity": _log(body["edge_cells"] ** 2 / cells),
        # Intensity
        "log_depth": _log(depth / sigma),
        "log_deepest": _log(body["deepest"] / sigma),
        "log_depth_in_grains": _log(depth / grain),
        "log_mass": _log(mass),
        "depth_variation": _spread(body["depth"], body["depth_square"]) / depth,
        # Sharpness and jaggedness of the edge
        "log_slope": _log(slope / sigma),
        "log_slope_in_grains": _log(slope / grain),
        "sharpness": slope / depth,
        "sharp_share": edge["sharp"] / samples,
        "slope_variation": _spread(slope, edge["slope_square"] / samples) / slope,
        "log_jaggedness": _log(edge["bend"] / samples / slope),
        # The sea around
        "near_halo": edge["near"] / samples / depth,
        "middle_halo": edge["middle"] / samples / depth,
        "far_halo": edge["far"] / samples / depth,
        "log_depth_over_clutter": _log(depth / np.maximum(outer, 0.5 * grain)),
        "log_slope_over_clutter": _log(slope / np.maximum(outer, 0.5 * grain)),
        "dark_outside_share": edge["outer_dark"] / samples,
        "one_sidedness": np.hypot(edge["lean_x"], edge["lean_y"]) / samples / depth,
        "log_texture": _log(sigma / grain),
        "log_relief": _log(relief, 0.1),
        "near_swing": np.sqrt(around["near_relief"] / near_blocks * grain / depth),
        "calm_nearby": np.sqrt(around["calm"] / blocks * grain / depth),
        "bright_nearby": np.sqrt(around["bright"] / blocks * grain / depth),
        "log_brightest_nearby": _log(around["near_bright"] / depth, 0.05),
        "streaked_share": np.sqrt(around["streaked"] / blocks),
        "faint_share": np.sqrt(around["faint"] / blocks),
        # Nearness to other regions and to bright targets
        "near_crowding": np.sqrt(around["near_dark"] / near_blocks),
        "crowding": np.sqrt(around["dark"] / blocks),
        "log_mass_over_neighbours": _log(mass / (100 + 200 * around["mass"] / blocks)),
        "log_depth_over_neighbours": _log(body["deepest"] / sigma / np.maximum(around["deepest"], 3.5)),
        "region_distance": around["region_distance"],
        "target_distance": around["target_distance"],
    }


MEASURED_NAMES = tuple(_measures(np.zeros(0, BODY), np.zeros(0, EDGE), np.zeros(0, AROUND)))
