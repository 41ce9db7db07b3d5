import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from slickdetect.geo.globe import footprint, to_wgs84
from tests.support.outlines import AWKWARD_SLICK, centred_on

PLACES = {
    "North Sea": centred_on(3, 56, "EPSG:32631"),
    "180 degrees": centred_on(180, -17, "EPSG:32760"),
    "80 N": centred_on(10, 80, "EPSG:32633"),
    "80 N at 180 degrees": centred_on(180, 80, "EPSG:32660"),
    "north pole": centred_on(0, 90, "+proj=laea +lat_0=90 +lon_0=20 +datum=WGS84"),
    "south pole": centred_on(50, -89.99, "+proj=laea +lat_0=-90 +datum=WGS84"),
}


def area_px(area):
    return Geod(ellps="WGS84").geometry_area_perimeter(area.segmentize(0.5))[0] / 30**2


def assert_follows_rfc_7946(area):
    assert area.is_valid
    assert area.geom_type in ("Polygon", "MultiPolygon")
    assert shapely.box(-180, -90, 180, 90).covers(area)
    for part in shapely.get_parts(area):
        assert part.exterior.is_ccw
        assert not any(hole.is_ccw for hole in part.interiors)
    points = shapely.get_coordinates(area)
    assert abs(points - points.round(6)).max() < 1e-12


@pytest.mark.parametrize("place", PLACES)
def test_a_slick_with_holes_parts_and_touching_corners_stays_valid_and_keeps_its_area(place):
    area = to_wgs84(AWKWARD_SLICK, PLACES[place])
    assert_follows_rfc_7946(area)
    assert area_px(area) == pytest.approx(AWKWARD_SLICK.area, rel=0.005)
    assert area.contains(shapely.Point(PLACES[place].to_lonlat(550, 450)))
    assert not area.contains(shapely.Point(PLACES[place].to_lonlat(460, 445)))


def test_a_slick_across_180_degrees_is_split_there():
    area = to_wgs84(shapely.box(300, 490, 700, 510), PLACES["180 degrees"])
    west, east = sorted(area.geoms, key=lambda part: part.bounds[0])
    assert (west.bounds[0], east.bounds[2]) == (-180, 180)
    assert west.area == pytest.approx(east.area, rel=0.01)
    assert west.bounds[2] < -179.9


@pytest.mark.parametrize("place", PLACES)
def test_a_footprint_holds_the_scene_and_no_more(place):
    area = footprint(PLACES[place], 1000, 1000)
    assert_follows_rfc_7946(area)
    columns, rows = np.meshgrid(*[[-3, 3, 251, 499, 777, 997, 1003]] * 2)
    inside = shapely.intersects_xy(area, *PLACES[place].to_lonlat(columns, rows))
    assert (inside == (np.maximum(abs(columns - 500), abs(rows - 500)) < 500)).all()


def test_a_hole_around_the_pole_stays_a_hole():
    ring = shapely.box(100, 100, 900, 900) - shapely.box(400, 400, 600, 600)
    area = to_wgs84(ring, PLACES["north pole"])
    assert area.bounds[3] < 89.98
    assert area_px(area) == pytest.approx(ring.area, rel=0.005)


def test_long_edges_bend_at_80_north_but_gain_few_vertices():
    geolocation = centred_on(10, 80, "EPSG:32633", size=10_000, pixel_m=40)
    area = footprint(geolocation, 10_000, 10_000)
    drawn = shapely.get_coordinates(area.segmentize(0.02))
    pixels = shapely.points(*geolocation.to_pixel(*drawn.T))
    assert shapely.distance(pixels, shapely.box(0, 0, 10_000, 10_000).exterior).max() < 1.1
    assert shapely.get_num_coordinates(area) < 300


def test_a_ring_that_touches_itself_is_mended():
    bow = shapely.Polygon([(0, 0), (9, 0), (9, 9), (18, 9), (18, 18), (9, 18), (9, 9), (0, 9)])
    area = to_wgs84(bow, PLACES["North Sea"])
    assert_follows_rfc_7946(area)
    assert area_px(area) == pytest.approx(162, rel=0.005)


@given(st.sets(st.tuples(st.integers(-4, 3), st.integers(-4, 3)), min_size=1), st.sampled_from(list(PLACES)))
def test_any_set_of_cells_stays_valid_and_keeps_its_cells(cells, place):
    corners = 500 + 8 * np.array(list(cells))
    area = to_wgs84(shapely.union_all(shapely.box(*corners.T, *(corners + 8).T)), PLACES[place])
    assert_follows_rfc_7946(area)
    every = [(column, row) for column in range(-4, 4) for row in range(-4, 4)]
    inside = shapely.intersects_xy(area, *PLACES[place].to_lonlat(*(504 + 8 * np.array(every)).T))
    assert inside.tolist() == [cell in cells for cell in every]
