import json

import numpy as np
import pytest
import shapely
from affine import Affine
from pyproj import Geod

from slickdetect.errors import UsageError
from slickdetect.geo.georeferencing import from_affine
from slickdetect.geo.land import check_land, distance_to_land_km, land_id, land_mask
from tests.support.products import NORTH, UTM, WEST, true_lonlat, write_image

OPEN_SEA = from_affine(Affine(30, 0, WEST, 0, -30, NORTH), UTM, 1000, 1000)


def around(lon, lat, cells=200):
    """A geolocation whose pixels are 240 m cells."""
    transform = Affine(240, 0, -120 * cells, 0, -240, 120 * cells)
    return from_affine(transform, f"+proj=aeqd +lon_0={lon} +lat_0={lat}", cells, cells)


def write_polygon(path, polygon):
    feature = {"type": "Feature", "properties": {}, "geometry": shapely.geometry.mapping(polygon)}
    path.write_text(json.dumps({"type": "FeatureCollection", "features": [feature]}))
    return path


@pytest.mark.parametrize(
    ("lon", "lat", "is_land"),
    [
        (-75.529, 35.251, True),  # Cape Hatteras, on a barrier island
        (-75.49, 35.42, True),
        (-75.40, 35.30, False),
        (179.99, 71.2, True),  # Wrangel Island, on both sides of 180 degrees
        (-179.99, 71.2, True),
        (180, 70.7, False),
        (16.0, 78.0, True),  # Spitsbergen
        (51.0, 42.0, False),  # the Caspian
        (-85.0, 61.0, False),  # Hudson Bay
        (-85.0, 64.5, True),  # Southampton Island, in it
        (-87.0, 43.5, False),  # Lake Michigan
        (33.0, -1.2, False),  # Lake Victoria
        (108.0, 53.2, False),  # Lake Baikal
        (-69.4, -15.8, False),  # Lake Titicaca
        (6.55, 46.45, False),  # Lake Geneva
        (-88.85, 48.0, True),  # Isle Royale, in Lake Superior
        (-90.1, 30.2, False),  # Lake Pontchartrain
        (5.35, 52.85, False),  # the IJsselmeer
        (5.55, 52.45, True),  # Flevoland, reclaimed from it
        (-51.3, -31.1, False),  # the Patos Lagoon
        (3.47, 6.51, False),  # the Lagos Lagoon
        (85.37, 19.75, False),  # Chilika Lake
        (60.0, 44.7, True),  # the dry bed of the Aral Sea
    ],
)
def test_the_world_mask_knows_these_places(lon, lat, is_land):
    mask = land_mask("world", around(lon, lat), (200, 200), (1, 1))
    assert (mask is not None and bool(mask[100, 100])) == is_land


def test_open_sea_no_position_and_no_mask_give_none():
    assert land_mask("world", OPEN_SEA, (125, 125), (8, 8)) is None
    assert land_mask("world", None, (125, 125), (8, 8)) is None
    assert land_mask("none", around(16, 78), (200, 200), (1, 1)) is None


def test_the_poles():
    assert land_mask("world", around(0, 90, 60), (60, 60), (1, 1)) is None
    assert land_mask("world", around(0, -90, 60), (60, 60), (1, 1)).all()


@pytest.mark.parametrize(
    ("lon", "lat", "cells"), [(-40, 0, 200), (-40, 80, 200), (179.9, -50, 200), (20, 75, 1500)]
)
def test_land_is_all_masked_and_the_sea_is_free_from_750_m_out(tmp_path, lon, lat, cells):
    geolocation, centre, radius = around(lon, lat, cells), cells / 2, cells / 4
    angles = np.linspace(0, 2 * np.pi, 720)
    lons, lats = geolocation.to_lonlat(centre + radius * np.cos(angles), centre + radius * np.sin(angles))
    island = write_polygon(tmp_path / "land.geojson", shapely.Polygon(np.column_stack([lons, lats])))
    mask = land_mask(island, geolocation, (cells, cells - 7), (1, 1))
    offshore_m = 240 * (np.hypot(*(np.indices(mask.shape) + 0.5 - centre)) - radius)
    assert mask[offshore_m < 120].all()
    assert not mask[offshore_m > 750].any()


def test_an_islet_far_smaller_than_a_cell_is_masked(tmp_path):
    for step in range(8):
        lon, lat = true_lonlat(500 + step, 300 + 3 * step)
        islet = write_polygon(tmp_path / f"{step}.geojson", shapely.Point(lon, lat).buffer(0.0002))
        assert land_mask(islet, OPEN_SEA, (125, 125), (8, 8))[(300 + 3 * step) // 8, 62:64].any()


@pytest.mark.parametrize("nodata", [None, 0, 255])
def test_a_geotiff_replaces_the_world_mask(tmp_path, nodata):
    pixels = np.zeros((1000, 1000), np.uint8)
    pixels[:, :400] = 1
    pixels[:, 900:] = nodata or 0
    path = write_image(tmp_path / "land.tif", pixels, nodata=nodata)
    mask = land_mask(path, OPEN_SEA, (125, 125), (8, 8))
    assert mask[:, :50].all()
    assert not mask[:, 53:].any()
    assert land_mask(path, around(16, 78), (200, 200), (1, 1)) is None


@pytest.mark.parametrize("sea", [-3000, np.nan])
def test_depths_and_untagged_gaps_are_not_land(tmp_path, sea):
    heights = np.where(np.arange(1000) < 400, 120, sea).astype(np.float32) * np.ones((1000, 1), np.float32)
    mask = land_mask(write_image(tmp_path / "land.tif", heights), OPEN_SEA, (125, 125), (8, 8))
    assert (mask[:, :49].all(), mask[:, 53:].any()) == (True, False)


def test_a_land_geotiff_may_have_an_alpha_band(tmp_path):
    bands = np.full((2, 1000, 1000), 255, np.uint8)
    bands[0, :, 400:] = 0
    mask = land_mask(write_image(tmp_path / "land.tif", bands, alpha="yes"), OPEN_SEA, (125, 125), (8, 8))
    assert (mask[:, :49].all(), mask[:, 53:].any()) == (True, False)


def test_distance_reaches_across_tiles_and_180_degrees(tmp_path):
    island = write_polygon(tmp_path / "land.geojson", shapely.box(179.5, 60, 179.9, 60.5))
    expected = [
        Geod(ellps="WGS84").inv(*ends)[2] / 1000
        for ends in ((179.9, 60.2, -179.6, 60.2), (179.7, 60, 179.7, 59.8))
    ]
    distances = distance_to_land_km(island, [-179.6, 179.7, 179.7, 170], [60.2, 59.8, 60.2, 60])
    assert distances[:2] == pytest.approx(expected, abs=0.25)
    assert distances[2:] == [0, None]
    assert distance_to_land_km("none", [179.7], [60.2]) == [None]


def test_an_edited_file_is_read_again(tmp_path):
    path = write_polygon(tmp_path / "land.geojson", shapely.box(0, 0, 1, 1))
    before = land_id(path), distance_to_land_km(path, [0.5], [0.5])
    write_polygon(path, shapely.box(10, 10, 11, 11))
    assert (before[1], distance_to_land_km(path, [0.5], [0.5])) == ([0], [None])
    assert len({before[0], land_id(path), land_id("world"), land_id("none")}) == 4


def test_unusable_files_are_usage_errors(tmp_path):
    (tmp_path / "junk.geojson").write_text("junk")
    write_image(tmp_path / "unplaced.tif", np.ones((20, 20), np.uint8), placed=False)
    write_image(tmp_path / "colours.tif", np.ones((3, 20, 20), np.uint8))
    write_image(tmp_path / "land_is_no_data.tif", 255 * np.tri(20, dtype=np.uint8), nodata=255)
    for name in ("absent.shp", "junk.geojson", "unplaced.tif", "colours.tif", "land_is_no_data.tif"):
        with pytest.raises(UsageError, match=name):
            check_land(tmp_path / name)
