import pickle

import numpy as np
import pytest
from affine import Affine
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod, Transformer

from slickdetect.errors import SceneError
from slickdetect.geo.geolocation import Geolocation
from slickdetect.geo.georeferencing import from_affine, from_control_points
from slickdetect.geo.lattice import Lattice

SIZE, PIXEL_M = 10_000, 40
GEOD = Geod(ellps="WGS84")
COLUMNS, ROWS = np.random.default_rng(0).uniform(0, SIZE, (2, 300))


def miss_m(geolocation, truth):
    return GEOD.inv(*geolocation.to_lonlat(COLUMNS, ROWS), *truth(COLUMNS, ROWS))[2].max()


def curved_swath(lon, lat):
    """400 km square, and bent by tens of kilometres in a way that no polynomial fits exactly."""
    to_degrees = Transformer.from_crs(f"+proj=aeqd +lon_0={lon} +lat_0={lat}", "EPSG:4326", always_xy=True)

    def truth(columns, rows):
        x, y = (columns - SIZE / 2) * PIXEL_M, (rows - SIZE / 2) * PIXEL_M
        return to_degrees.transform(x + 30_000 * np.cos(y / 150_000), y + 20_000 * np.sin(x / 150_000))

    return truth


def control_points(truth, columns, rows):
    return np.column_stack([columns, rows, *truth(columns, rows), np.zeros(len(rows))])


@pytest.mark.parametrize(
    ("crs", "transform"),
    [
        ("EPSG:32633", Affine(40, 0, 300_000, 0, -40, 9_100_000)),
        ("EPSG:32660", Affine(40, 0, 600_000, 0, -40, 3_000_000)),
        ("EPSG:3413", Affine(40, 0, -200_000, 0, -40, 200_000)),
        ("EPSG:3857", Affine.translation(1e6, 8e6) @ Affine.rotation(25) @ Affine.scale(40, -40)),
        ("EPSG:4326", Affine(0.002, 0, 170, 0, -0.0004, 82)),
        ("EPSG:2263", Affine(100, 0, 900_000, 0, -100, 200_000)),
    ],
    ids=["80 N", "180 degrees", "the pole", "rotated", "degrees past 180", "feet"],
)
def test_an_affine_transform_in_any_system_is_right_to_a_metre(crs, transform):
    to_degrees = Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
    geolocation = from_affine(transform, crs, SIZE, SIZE)
    assert miss_m(geolocation, lambda columns, rows: to_degrees.transform(*transform @ (columns, rows))) < 1


@given(st.floats(-180, 180), st.sampled_from([-75, 0, 45, 80, 89.5]))
def test_a_curved_lattice_is_right_to_a_pixel_between_its_nodes_and_can_be_inverted(lon, lat):
    truth = curved_swath(lon, lat)
    columns, rows = (axis.ravel() for axis in np.meshgrid(np.linspace(0, SIZE, 21), np.linspace(0, SIZE, 10)))
    geolocation = from_control_points(control_points(truth, columns, rows)[::-1], SIZE, SIZE)
    assert miss_m(geolocation, truth) < PIXEL_M / 2
    np.testing.assert_allclose(
        geolocation.to_pixel(*geolocation.to_lonlat(COLUMNS, ROWS)), (COLUMNS, ROWS), atol=0.01
    )


@pytest.mark.parametrize("lon", [10, 180])
def test_scattered_points_at_80_north_are_right_to_a_pixel(lon):
    truth = curved_swath(lon, 80)
    columns, rows = np.random.default_rng(1).uniform(-200, SIZE + 200, (2, 200))
    assert miss_m(from_control_points(control_points(truth, columns, rows), SIZE, SIZE), truth) < PIXEL_M


def test_three_points_are_enough_and_points_in_line_are_refused():
    corners = [(0, 0, 10, 50, 0), (100, 0, 10.1, 50, 0), (0, 100, 10, 49.9, 0)]
    assert from_control_points(corners, 100, 100).to_lonlat(50, 50) == pytest.approx((10.05, 49.95), abs=1e-4)
    with pytest.raises(SceneError, match="not in line"):
        from_control_points([*corners[:2], (50, 0, 10.05, 50, 0)], 100, 100)


def test_a_node_on_a_mountain_does_not_move_the_sea_two_cells_away():
    columns, rows = (axis.ravel() for axis in np.meshgrid(*[np.arange(6) * 100.0] * 2))
    flat = np.column_stack([columns, rows, columns / 1000, -rows / 1000, np.zeros(36)])
    hilly = flat.copy()
    hilly[14] += (0, 0, 0.02, 0, 2000)  # the node at column 200, row 200
    assert from_control_points(hilly, 500, 500).to_lonlat(350, 200) == pytest.approx((0.35, -0.2), abs=1e-5)


def test_pixels_square_in_degrees_are_narrow_in_metres():
    geolocation = from_affine(Affine(0.001, 0, 5, 0, -0.001, 60.05), "EPSG:4326", 100, 100)
    assert geolocation.pixel_size_m(100, 100) == pytest.approx((55.8, 111.4), abs=0.1)


def test_a_far_away_place_stays_outside_the_scene():
    geolocation = from_affine(Affine(40, 0, 300_000, 0, -40, 5e6), "EPSG:32633", 1000, 1000)
    columns, rows = geolocation.to_pixel([30.0, -100.0], [45.0, -20.0])
    assert not ((columns > 0) & (columns < 1000) & (rows > 0) & (rows < 1000)).any()


def test_it_survives_storage_and_stays_small():
    geolocation = from_affine(Affine(40, 0, 300_000, 0, -40, 5e6), "EPSG:32633", SIZE, SIZE)
    assert miss_m(Geolocation.from_arrays(geolocation.to_arrays()), geolocation.to_lonlat) == 0
    assert len(pickle.dumps(geolocation)) < 10_000


@pytest.mark.parametrize("degree", [1, 3])
def test_a_lattice_gives_the_same_on_a_grid_as_point_by_point(degree):
    lattice = Lattice([0, 2, 5, 6, 9], [0, 4, 8], np.random.default_rng(0).random((3, 5)), degree)
    columns, rows = np.linspace(-1, 10, 13), np.linspace(0, 8, 7)
    np.testing.assert_allclose(lattice.on_grid(columns, rows), lattice.at(columns, rows[:, None]))
