"""Describes stored regions as GeoJSON Features: where each is, what lies around it, why it scored so."""

import math
from typing import Any

import numpy as np
import orjson
import shapely

from slickdetect.common.outcomes import confidence
from slickdetect.context.wind import CALM_M_S
from slickdetect.geo.globe import to_wgs84
from slickdetect.geo.zones import load_zones
from slickdetect.model import Model
from slickdetect.options import DetectionOptions
from slickdetect.regions.outlines import outlines
from slickdetect.reports import ground
from slickdetect.reports.region_table import RegionTable

Json = dict[str, Any]

COAST_KM = 5.0
# Nearer to land than this, the border that a region touches is the coast.
_ASHORE_KM = 1.0


def region_id(report_id: str, rank: int) -> str:
    """The report's first ten digits and the region's rank, as the pictures number it."""
    return f"{report_id[:10]}-{rank}"


def as_geojson(geometry: shapely.Geometry) -> Json:
    """The geometry as a GeoJSON object."""
    document: Json = orjson.loads(shapely.to_geojson(geometry))
    return document


def describe_regions(
    table: RegionTable, report_id: str, model: Model, options: DetectionOptions
) -> list[Json]:
    """Describes all of `table`; `RegionTable.take` chooses some."""
    if len(table) == 0:
        return []
    facts, cell_px = table.facts, table.grid.cell_px
    shapes = outlines(table.regions, cell_px)
    middles = np.column_stack([facts["x"], facts["y"]]).astype(float) * cell_px
    pixel_km = ground.km_per_pixel(table, middles)
    areas_km2 = facts["cells"] * (pixel_km * cell_px).prod(axis=1)
    lengths_km = ground.lengths_km(table, pixel_km, areas_km2)
    geometries, land_km = np.full(len(table), None), np.full(len(table), np.inf)
    if table.geolocation is not None:
        geometries = to_wgs84(shapes, table.geolocation)
        land_km = ground.land_distances_km(geometries, options.land)
    watched = load_zones(options.watch_zones) if options.watch_zones and table.geolocation else None
    centres, targets = ground.positions(table, middles), ground.bright_targets(table, shapes, pixel_km)

    def describe(index: int, fact: Json) -> Json:
        identifier, geometry = region_id(report_id, fact["rank"]), geometries[index]
        properties = {
            "id": identifier,
            "score": fact["score"],
            "confidence": confidence(fact["score"], model.default_theta, model.possible_theta),
            "evidence": fact["evidence"],
            "area_km2": _known(areas_km2[index], 4),
            "centre": centres[index],
            "pixel_centre": middles[index].round(1).tolist(),
            "pixel_outline": as_geojson(shapes[index]),
            "length_km": _known(lengths_km[index], 2),
            "width_km": _known(areas_km2[index] / lengths_km[index], 3),
            **{
                name: _known(fact[name], 1)
                for name in ("contrast_db", "contrast_sigma", "wind_m_s", "incidence_deg")
            },
            "distance_to_land_km": _known(land_km[index], 1),
            "flags": _flags(fact, land_km[index]),
            "zones": [] if watched is None else watched.names_touching(geometry),
            "bright_targets": targets[index],
            "reasons": model.explain(table.features[index]),
            "picture": None,
        }
        return {
            "type": "Feature",
            "id": identifier,
            "geometry": None if geometry is None else as_geojson(geometry),
            "properties": properties,
        }

    names = facts.dtype.names or ()
    return [describe(index, dict(zip(names, row, strict=True))) for index, row in enumerate(facts.tolist())]


def _known(value: float, decimals: int) -> float | None:
    return round(float(value), decimals) if math.isfinite(value) else None


def _flags(fact: Json, land_km: float) -> list[str]:
    wind = fact["wind_m_s"]
    flags = {
        "calm": wind < CALM_M_S if math.isfinite(wind) else fact["in_dark_area"],
        "coast": land_km < COAST_KM,
        "scene_edge": fact["at_border"] and land_km > _ASHORE_KM,
    }
    return [name for name, raised in flags.items() if raised]
