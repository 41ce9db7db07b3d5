import os

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from slickdetect.geo.georeferencing import from_affine
from slickdetect.outputs.marks import SOURCE_COLOUR, TARGET_COLOUR
from slickdetect.outputs.pictures import REGION_COLOURS, Backdrop, write_close_up, write_overview
from slickdetect.outputs.shading import NO_DATA_COLOUR, shade
from slickdetect.outputs.sheet import Sheet
from slickdetect.outputs.view import View
from slickdetect.regions.grid import NO_DATA
from tests.support.outlines import centred_on, feature_for, report_for

NORTH_SEA = centred_on(3, 56, "EPSG:32631")
STREAK = shapely.box(300, 500, 700, 504)


def sea(rows=500, columns=500, geolocation=NORTH_SEA, land=None):
    """Speckle, with STREAK 6 dB deep."""
    levels = np.random.default_rng(0).normal(-1500, 60, (rows, columns)).astype(np.int16)
    levels[250:252, 150:350] -= 600
    return Backdrop(levels, (2, 2), (60.0, 60.0), geolocation, land)


def drawn(write, backdrop, document, tmp_path):
    write(backdrop, document, tmp_path / "picture.jpg")
    return cv2.imread(str(tmp_path / "picture.jpg"))


def where(picture, colour):
    """Rows and columns of a colour, give or take JPEG."""
    return np.nonzero(abs(picture.astype(int) - colour).max(axis=2) < 50)


@given(
    st.floats(0, 360),
    st.booleans(),
    st.sampled_from([(3, 56), (180, -17), (-40, 85)]),
    st.sampled_from([1, 3]),
)
def test_north_is_up_east_is_right_and_the_scale_is_true_however_the_scene_lies(
    heading, mirrored, place, aspect
):
    lon, lat = place
    across = 30 * np.exp(1j * np.radians(heading))
    down = across * (1j if mirrored else -1j) * aspect
    corner = -300 * across - 200 * down
    transform = (across.real, down.real, corner.real, across.imag, down.imag, corner.imag)
    geolocation = from_affine(transform, f"+proj=aeqd +lon_0={lon} +lat_0={lat}", 600, 400)
    lons, lats, _ = Geod(ellps="WGS84").fwd([lon] * 3, [lat] * 3, [0, 0, 90], [0, 4000, 4000])
    pixels = np.column_stack(geolocation.to_pixel(lons, lats))
    backdrop = sea(200, 300, geolocation)
    column, row = (pixels[1] / 2).astype(int)
    backdrop.brightness[row - 1 : row + 2, column - 1 : column + 2] = 1000

    view = View(backdrop, (0, 0, 300, 200), (600, 600))
    middle, north, east = view.place(pixels)
    assert view.north[1] < -0.7
    assert (north - middle) * view.metres_per_px / 4000 == pytest.approx(view.north, abs=0.02)
    assert (east - middle) * view.metres_per_px / 4000 == pytest.approx(
        [-view.north[1], view.north[0]], abs=0.02
    )
    assert view.resample(backdrop.brightness)[int(north[1]), int(north[0])] > 0


def test_the_range_ramp_is_removed_and_land_and_no_data_look_like_neither_sea_nor_oil():
    land = np.zeros((300, 300), bool)
    land[:60, :60] = True
    backdrop = sea(1200, 1200, None, land)
    backdrop.brightness[:] -= np.linspace(0, 800, 1200).astype(np.int16)
    backdrop.brightness[:240, :240] += 900
    backdrop.brightness[600:700, 100:200] -= 600
    backdrop.brightness[1001:] = NO_DATA
    picture = shade(View(backdrop, (0, 0, 1200, 1200), (600, 600))).astype(int)
    near, far, slick = (
        picture[400:450, :50].mean(),
        picture[400:450, -50:].mean(),
        picture[310:340, 60:90].mean(),
    )
    assert abs(near - far) < 8
    assert slick < far - 100
    assert (picture[10:110, 10:110, 2] - picture[10:110, 10:110, 0]).min() > 30
    assert (picture[500:] == NO_DATA_COLOUR).all()


def test_a_close_up_outlines_a_thin_slick_without_covering_it_and_tells_targets_apart(tmp_path):
    feature = feature_for(STREAK, NORTH_SEA, [(720, 502, True), (400, 400, False)])
    picture = drawn(write_close_up, sea(), feature, tmp_path)[56:490]
    rows, columns = where(picture, REGION_COLOURS[0])
    assert picture[round(rows.mean()), columns.min() + 20 : columns.max() - 20].mean() < 70
    assert np.ptp(columns) > 300
    assert np.median(where(picture, SOURCE_COLOUR)[1]) > columns.max()
    assert np.median(where(picture, TARGET_COLOUR)[0]) < rows.min() - 50


def test_the_graticule_follows_true_meridians_and_parallels_across_180_degrees():
    geolocation = centred_on(180, 70, "EPSG:3995", pixel_m=100)  # upside down
    backdrop = sea(geolocation=geolocation)
    backdrop.brightness[:] = 0
    view = View(backdrop, (0, 0, 500, 500), (880, 880))
    sheet = Sheet(view, 1000, 1000, (60, 60))
    before = sheet.map.copy()
    sheet.graticule()
    rows, columns = np.nonzero((sheet.map != before).any(axis=2))
    lons, lats = geolocation.to_lonlat(*view.scene_pixels(np.column_stack([columns, rows]) + 0.5).T)
    on_meridian, on_parallel = (
        abs(lons - np.rint(2 * lons) / 2) < 0.01,
        abs(lats - np.rint(4 * lats) / 4) < 0.004,
    )
    assert (on_meridian | on_parallel).all()
    assert min(on_meridian.mean(), on_parallel.mean()) > 0.2


def test_a_tiny_region_is_easy_to_spot_in_a_large_scene(tmp_path):
    report = report_for([feature_for(shapely.box(2000, 2000, 2006, 2004), None)], None)
    picture = drawn(write_overview, sea(2000, 2000, None), report, tmp_path)
    rows, columns = where(picture[:, :880], REGION_COLOURS[0])
    assert len(rows) > 200
    assert (np.median(columns), np.median(rows)) == pytest.approx((452, 500), abs=30)


@pytest.mark.parametrize("name", [os.fsdecode(b"caf\xe9"), "海 البحر 🛢 Шельф", "a\nb\0\x1b", "W" * 5000, ""])
def test_any_name_can_be_a_title_and_a_folder(tmp_path, name):
    path = tmp_path / f"{name[:20].replace(chr(0), '')}.jpg"
    write_overview(sea(), report_for([], NORTH_SEA, name=name, acquired=None), path)
    picture = cv2.imdecode(np.frombuffer(path.read_bytes(), np.uint8), cv2.IMREAD_GRAYSCALE)
    assert picture[:55, -5:].max() < 80, "the title runs off the page"


@pytest.mark.filterwarnings("error")
@given(
    st.sampled_from([8, 9, 201, 1500]),
    st.sampled_from([8, 11, 200, 1500]),
    st.sampled_from([None, NO_DATA, 0]),
    st.sampled_from([None, NORTH_SEA, centred_on(0, 90, "EPSG:3413")]),
    st.booleans(),
)
def test_odd_scenes_can_be_drawn(tmp_path_factory, rows, columns, level, geolocation, all_land):
    backdrop = sea(rows, columns, geolocation, np.full((-(-rows // 4), -(-columns // 4)), all_land))
    if level is not None:
        backdrop.brightness[:] = level
    corner = shapely.box(2 * columns - 2, 2 * rows - 2, 2 * columns, 2 * rows)
    features = [feature_for(outline, None) for outline in (corner, shapely.box(0, 0, 2 * columns, 2 * rows))]
    folder = tmp_path_factory.mktemp("odd")
    assert drawn(write_overview, backdrop, report_for(features * 15, None), folder).shape[1] > 600
    for feature in features:
        assert drawn(write_close_up, backdrop, feature, folder).shape[1] > 400
