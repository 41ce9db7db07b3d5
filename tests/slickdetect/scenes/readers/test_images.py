import pickle
from datetime import UTC, datetime

import cv2
import numpy as np
import pytest
import rasterio
from affine import Affine
from pyproj import CRS
from rasterio.control import GroundControlPoint
from rasterio.windows import Window

from slickdetect.errors import SceneError
from slickdetect.options import Units
from tests.support.products import (
    NORTH,
    UTM,
    WEST,
    open_for_writing,
    sea_power,
    to_counts,
    true_lonlat,
    write_as_snap_does,
    write_image,
)

POWER = sea_power((120, 150))
DECIBELS = 10 * np.log10(POWER)
COUNTS = to_counts(POWER * 600**2)
GREYS = COUNTS.clip(0, 255).astype(np.uint8)
WORLD_FILE = f"30\n0\n0\n-30\n{WEST + 15}\n{NORTH - 15}\n"


@pytest.mark.parametrize(
    "profile",
    [
        {},
        {"compress": "lzw", "predictor": 2},
        {"tiled": True, "blockxsize": 64, "blockysize": 64, "compress": "deflate"},
        {"driver": "COG", "compress": "zstd"},
        {"bigtiff": "yes", "endianness": "big", "blockysize": 120, "interleave": "band"},
    ],
)
def test_every_layout_gives_the_same_pixels_and_position(tmp_path, opened, pixels_of, profile):
    scene = pickle.loads(pickle.dumps(opened(write_image(tmp_path / "a.tif", COUNTS, **profile))))
    np.testing.assert_array_equal(pixels_of(scene), COUNTS, strict=True)
    assert scene.geolocation.to_lonlat(10, 20) == pytest.approx(true_lonlat(10, 20), abs=1e-7)
    assert scene.pixel_size_m == pytest.approx((30, 30), rel=0.001)
    assert [len(strip) for strip in scene.raster.bands(100, 500, 16)] == [16, 4]


@pytest.mark.parametrize(
    ("name", "pixels", "units", "assumed"),
    [
        ("a.tif", GREYS, Units.PICTURE, True),
        ("a.tif", COUNTS, Units.COUNTS, True),
        ("a.tif", COUNTS.astype(np.int32), Units.COUNTS, True),
        ("a.tif", DECIBELS, Units.DB, True),
        ("a.tif", POWER.astype(np.float64), Units.POWER, True),
        ("a_amplitude.tif", POWER**0.5, Units.AMPLITUDE, False),
        ("a_dB.tif", DECIBELS, Units.DB, False),
        ("a_dB.tif", POWER, Units.POWER, True),
        ("power_station.tif", DECIBELS, Units.DB, True),
        ("S1A_IW_20180128T161201_DVP_RTC30_G_gauned_FD6A_VV.tif", POWER**0.5, Units.AMPLITUDE, False),
    ],
)
def test_units_come_from_the_name_unless_the_values_disagree(
    tmp_path, opened, pixels_of, name, pixels, units, assumed
):
    scene = opened(write_image(tmp_path / name, pixels))
    assert (scene.units, scene.units_assumed, bool(scene.assumptions)) == (units, assumed, assumed)
    np.testing.assert_allclose(pixels_of(scene), pixels, rtol=1e-6)


def test_settings_overrule_the_guesses(tmp_path, opened):
    scene = opened(
        write_image(tmp_path / "a.tif", POWER, placed=False), units=Units.AMPLITUDE, pixel_size_m=75
    )
    assert (scene.units, scene.pixel_size_m) == (Units.AMPLITUDE, (75, 75))
    assert (scene.units_assumed, scene.pixel_size_assumed) == (False, False)


@pytest.mark.parametrize(
    ("fill", "tag"), [(-99, -99), (-9999, None), (-32768, None), (np.nan, None), (1e30, 1e30)]
)
def test_fill_over_most_of_a_db_image_is_no_data(tmp_path, opened, pixels_of, fill, tag):
    pixels = DECIBELS.copy()
    pixels[:110] = fill
    scene = opened(write_image(tmp_path / "a.tif", pixels, nodata=tag))
    assert scene.units == Units.DB
    np.testing.assert_array_equal(np.isnan(pixels_of(scene)).all(axis=1), np.arange(120) < 110)


@pytest.mark.parametrize("fill", [-9999, -1])
def test_negative_fill_does_not_make_power_look_like_db(tmp_path, opened, fill):
    pixels = POWER.copy()
    pixels[:, :120] = fill
    assert opened(write_image(tmp_path / "a.tif", pixels)).units == Units.POWER


def test_tagged_counts_an_internal_mask_and_absent_blocks_read_as_zero(tmp_path, opened, pixels_of):
    pixels = COUNTS.copy()
    pixels[:10] = 65535
    tagged = write_image(tmp_path / "tagged.tif", pixels, nodata=65535)
    with rasterio.open(masked := write_image(tmp_path / "masked.tif", COUNTS), "r+") as image:
        image.write_mask(pixels != 65535)
    with open_for_writing(
        sparse := tmp_path / "sparse.tif", COUNTS.shape, "uint16", sparse_ok=True, blockysize=5
    ) as image:
        image.write(COUNTS[10:], 1, window=Window(0, 10, 150, 110))
    for path in (tagged, masked, sparse):
        np.testing.assert_array_equal(pixels_of(opened(path)), np.where(pixels == 65535, 0, COUNTS))


def test_scale_and_offset_are_applied(tmp_path, opened, pixels_of):
    path = write_image(tmp_path / "a.tif", np.rint((DECIBELS + 50) * 100).astype(np.uint16))
    with rasterio.open(path, "r+") as image:
        image.scales, image.offsets = [0.01], [-50]
    assert opened(path).units == Units.DB
    np.testing.assert_allclose(pixels_of(opened(path)), DECIBELS, atol=0.006)


@pytest.mark.parametrize("names", [("VH", "VV", "angle"), ("Sigma0_HV", "Sigma0_HH", "incidence"), ()])
def test_the_co_polarised_band_is_chosen_named_or_not(tmp_path, opened, pixels_of, names):
    stack = np.stack([DECIBELS - 9, DECIBELS, np.full_like(DECIBELS, 38)])
    scene = opened(write_image(tmp_path / "a.tif", stack, names=names))
    np.testing.assert_array_equal(pixels_of(scene), DECIBELS)
    assert any("brightest" in sentence for sentence in scene.assumptions) == (not names)


def test_an_earth_engine_angle_band_gives_incidence(tmp_path, opened):
    angles = np.tile(30 + np.arange(150, dtype=np.float32) / 10, (120, 1))
    angles[:30, :40] = np.nan
    scene = opened(write_image(tmp_path / "a.tif", np.stack([DECIBELS, angles]), names=("VV", "angle")))
    assert scene.is_sigma0
    assert scene.incidence.at(100.5, 10) == pytest.approx(40, abs=0.05)


def test_a_data_mask_band_hides_pixels(tmp_path, opened, pixels_of):
    mask = np.ones_like(POWER)
    mask[:7] = 0
    scene = opened(write_image(tmp_path / "a.tif", np.stack([POWER, mask]), names=("VV", "dataMask")))
    assert np.isnan(pixels_of(scene)).sum() == 7 * 150


def test_cross_polarised_data_and_display_layers_are_refused(tmp_path, opened):
    for path in (
        write_image(tmp_path / "a_VH.tif", POWER),
        write_image(tmp_path / "Sentinel-1_IW_VV+VH_VH_(Raw).tiff", POWER),
        write_image(tmp_path / "b.tif", POWER, names=["HV"]),
    ):
        with pytest.raises(SceneError, match="cross-polarised"):
            opened(path)
    with pytest.raises(SceneError, match="Raw layer"):
        opened(write_image(tmp_path / "2024-01-02_Sentinel-1_IW_VV_-_decibel_gamma0.tiff", POWER))


def test_a_composite_of_both_polarisations_is_not_taken_for_cross_polarised(tmp_path, opened):
    assert opened(write_image(tmp_path / "S1_VV_VH_VV-VH.tif", POWER)).polarisation == "VV"


def test_the_time_is_that_of_acquisition_not_of_writing(tmp_path, opened):
    tags = {"TIFFTAG_DATETIME": "2025:01:01 00:00:00"}
    assert opened(write_image(tmp_path / "a.tif", COUNTS, tags=tags)).acquired is None
    tags["ACQUISITION_START_TIME"] = "2024-01-02T03:04:05.25"
    assert opened(write_image(tmp_path / "a.tif", COUNTS, tags=tags)).acquired == datetime(
        2024, 1, 2, 3, 4, 5, tzinfo=UTC
    )


def test_pictures_of_every_kind_become_the_same_greys(tmp_path, opened, pixels_of):
    cv2.imwrite(tmp_path / "grey.png", GREYS)
    cv2.imwrite(tmp_path / "colour.png", np.dstack([GREYS] * 3))
    cv2.imwrite(tmp_path / "colour.tif", np.dstack([GREYS] * 3))
    cv2.imwrite(tmp_path / "grey.jpg", GREYS, [cv2.IMWRITE_JPEG_QUALITY, 100])
    with open_for_writing(tmp_path / "indexed.png", GREYS.shape, "uint8", driver="PNG") as image:
        image.write(255 - GREYS, 1)
        image.write_colormap(1, {index: (255 - index,) * 3 for index in range(256)})
    for path in tmp_path.glob("*.???"):
        scene = opened(path)
        assert (scene.units, scene.geolocation, scene.pixel_size_m) == (Units.PICTURE, None, (30, 30))
        assert scene.pixel_size_assumed
        assert pixels_of(scene).dtype == np.uint8
        np.testing.assert_allclose(pixels_of(scene).astype(int), GREYS, atol=2 * (path.suffix == ".jpg"))


def test_transparent_pixels_are_no_data_and_no_others(tmp_path, opened, pixels_of):
    greys, alpha = np.tile(np.arange(256, dtype=np.uint8), (20, 1)), np.full((20, 256), 255, np.uint8)
    alpha[:5] = 0
    cv2.imwrite(tmp_path / "a.png", np.dstack([greys, greys, greys, alpha]))
    scene = opened(tmp_path / "a.png")
    np.testing.assert_array_equal(pixels_of(scene) == scene.raster.nodata, alpha == 0)


@pytest.mark.parametrize(
    "sidecars",
    [
        {"a.pgw": WORLD_FILE, "a.prj": CRS(UTM).to_wkt("WKT1_ESRI")},
        {"a.wld": "\ufeff" + WORLD_FILE.replace("\n", "\r\n").replace(".", ","), "a.prj": UTM},
        {"a.pngw": WORLD_FILE, "a.png.aux.xml": f"<PAMDataset><SRS>{CRS(UTM).to_wkt()}</SRS></PAMDataset>"},
        {"a.png.aux.xml": f"<P><SRS>{UTM}</SRS><GeoTransform>{WEST},30,0,{NORTH},0,-30</GeoTransform></P>"},
    ],
)
def test_sidecars_place_a_picture(tmp_path, opened, sidecars):
    cv2.imwrite(tmp_path / "a.png", GREYS)
    for name, text in sidecars.items():
        (tmp_path / name).write_bytes(text.encode())
    assert opened(tmp_path / "a.png").geolocation.to_lonlat(10, 20) == pytest.approx(
        true_lonlat(10, 20), abs=1e-7
    )


def test_a_world_file_alone_gives_degrees_or_only_a_pixel_size(tmp_path, opened):
    cv2.imwrite(path := tmp_path / "a.jpg", GREYS)
    (tmp_path / "a.jgw").write_text("0.001 0 0 -0.001 -40.0005 35.0005")
    assert opened(path).geolocation.to_lonlat(1, 1) == pytest.approx((-40, 35))
    (tmp_path / "a.jgw").write_text(WORLD_FILE.replace("30\n", "75\n"))
    assert (opened(path).geolocation, opened(path).pixel_size_m) == (None, (75, 75))
    (tmp_path / "a.jgw").write_text("30 0 0")
    with pytest.raises(SceneError, match=r"a\.jgw does not hold the six numbers"):
        opened(path)


def test_control_points_in_a_projection_give_position_and_pixel_size(tmp_path, opened):
    points = [
        GroundControlPoint(r, c, WEST + 200 * c, NORTH - 100 * r) for r in (0, 60, 120) for c in (0, 150)
    ]
    scene = opened(write_image(tmp_path / "a.tif", COUNTS, gcps=points, crs=UTM))
    assert scene.pixel_size_m == pytest.approx((200, 100), rel=0.001)


def test_metres_labelled_as_degrees_are_refused(tmp_path, opened):
    with pytest.raises(SceneError, match="off the Earth"):
        opened(write_image(tmp_path / "a.tif", COUNTS, crs="EPSG:4326"))
    with pytest.raises(SceneError, match="check the georeferencing"):
        opened(write_image(tmp_path / "a.tif", COUNTS, transform=Affine(1e-4, 0, 5, 0, -1e-4, 50)))


def test_snaps_private_header_and_long_list_of_tie_points_are_read(tmp_path, opened, pixels_of):
    dimap = """<Dimap_Document><DATASET_NAME>S1B_IW_GRDH_Cal</DATASET_NAME>
        <PRODUCT_SCENE_RASTER_START_TIME>09-OCT-2017 14:15:32.094804</PRODUCT_SCENE_RASTER_START_TIME>
        <Spectral_Band_Info><BAND_NAME>Sigma0_VV</BAND_NAME><PHYSICAL_UNIT>intensity</PHYSICAL_UNIT>
        <NO_DATA_VALUE_USED>true</NO_DATA_VALUE_USED><NO_DATA_VALUE>0.0</NO_DATA_VALUE></Spectral_Band_Info>"""
    columns, rows = (axis.ravel() + 0.5 for axis in np.meshgrid(np.arange(150), np.arange(120)))
    tie_points = np.column_stack([columns, rows, 0 * rows, *true_lonlat(columns, rows), 0 * rows])
    scene = opened(write_as_snap_does(tmp_path / "a.tif", POWER, dimap, tie_points))
    assert (scene.units, scene.units_assumed, scene.is_sigma0) == (Units.POWER, False, True)
    assert (scene.platform, scene.polarisation, scene.raster.block_rows) == ("Sentinel-1B", "VV", 1)
    assert scene.acquired == datetime(2017, 10, 9, 14, 15, 32, 94804, tzinfo=UTC)
    assert scene.geolocation.to_lonlat(10, 20) == pytest.approx(true_lonlat(10, 20), abs=1e-7)
    np.testing.assert_array_equal(pixels_of(scene), POWER)


@pytest.mark.parametrize(
    "name", ["a b!c?d#e%20.tif", "zip:x.tif", "GTIFF_DIR:1:x.tif", "caf\udce9.tif", "no suffix"]
)
def test_any_file_name_is_only_a_name(tmp_path, monkeypatch, opened, pixels_of, name):
    path = write_image(tmp_path / "a.tif", COUNTS).rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    np.testing.assert_array_equal(pixels_of(opened(path.relative_to(tmp_path))), COUNTS)
