"""Deliveries as makers and tools give them, simulated: each is searched once, or refused with its cause."""

import os
from datetime import UTC, datetime

import cv2
import numpy as np
import pytest
import rasterio
import tifffile

from slickdetect.errors import IncompleteSceneError, SceneError
from slickdetect.options import Units
from slickdetect.scenes.discovery import find_scenes
from slickdetect.scenes.identity import scene_id
from tests.support.constructed_products import build_sentinel1, tag, tags, write
from tests.support.deliveries import (
    ANGLES,
    COLUMNS,
    ROWS,
    counts,
    decibels,
    sea,
    snap_band,
    write_dimap,
    write_snap_tiff,
    zip_all,
)
from tests.support.products import true_lonlat, write_image, zip_product
from tests.support.seas import detect

POWER = sea()
S1 = "S1A_IW_GRDH_1SDV_20240521T053520_20240521T053545_051234_062F00"
ACQUIRED = datetime(2024, 5, 21, 5, 35, 20, tzinfo=UTC)
BROWSER = "2024-05-01-00_00_2024-05-01-23_59_Sentinel-1_EW_HH+HV_HH"


@pytest.fixture(params=["unpacked", "zipped"])
def only_scene(request, tmp_path, tmp_path_factory):
    """The one scene that `tmp_path` must hold, and then a zip of all that it holds."""

    def find():
        (scene,) = find_scenes(tmp_path)
        return (
            scene
            if request.param == "unpacked"
            else zip_all(tmp_path, tmp_path_factory.mktemp("z") / "a.zip")
        )

    return find


def the_slick(path):
    report = detect(path)
    assert report["outcome"] == "alert"
    return report["features"][0]["properties"]


@pytest.mark.parametrize(("factor", "dtype"), [(10, "i2"), (100, "i2"), (100, "f4"), (1000, "i4")])
@pytest.mark.parametrize(("level_db", "looks"), [(-3, 4.4), (-8, 30), (-15, 1), (-27, 4.4)])
def test_db_times_a_power_of_ten_is_read_as_db(tmp_path, opened, pixels_of, factor, dtype, level_db, looks):
    truth = decibels(sea(level_db, looks=looks))
    stored = np.rint(factor * truth).astype(dtype)
    stored[:350] = -32768 * (100 if dtype == "i4" else 1)
    scene = opened(write_image(tmp_path / "a_db.tif", stored))
    assert (scene.units, scene.units_assumed) == (Units.DB, True)
    assert f"dB times {factor}," in scene.assumptions[0]
    np.testing.assert_allclose(pixels_of(scene)[350:], truth[350:], atol=0.06)
    assert np.isnan(pixels_of(scene)[:350]).all()


@pytest.mark.parametrize(("level_db", "looks"), [(-2, 1), (-35, 1), (-20, 100)])
def test_plain_db_is_never_rescaled(tmp_path, opened, level_db, looks):
    for dtype in ("f4", "i2"):
        path = write_image(tmp_path / "a.tif", decibels(sea(level_db, looks=looks)).astype(dtype))
        assert opened(path).raster.scale == 1


@pytest.mark.parametrize("factor", [10, 100, 256])
def test_a_slick_in_scaled_db_alerts_even_if_the_scale_is_misjudged(tmp_path, factor):
    the_slick(write_image(tmp_path / "a.tif", np.rint(factor * decibels(POWER)).astype("i2"), nodata=-9999))


@pytest.mark.parametrize(
    ("stored", "unit", "fields"),
    [
        (100 * decibels(POWER), "intensity_db", {"SCALING_FACTOR": 0.01}),
        (200 * (decibels(POWER) + 50), "intensity_db", {"SCALING_FACTOR": 0.005, "SCALING_OFFSET": -50}),
        (1000 * np.log10(POWER), "intensity", {"SCALING_FACTOR": 0.001, "LOG10_SCALED": "true"}),
    ],
)
def test_snaps_scaling_is_applied(tmp_path, opened, pixels_of, stored, unit, fields):
    band = snap_band("Sigma0_HH", unit, **fields)
    scene = opened(write_snap_tiff(tmp_path / "a.tif", np.rint(stored).astype("i2"), band))
    assert (scene.units, scene.units_assumed, scene.is_sigma0) == (Units.DB, False, True)
    np.testing.assert_allclose(pixels_of(scene), decibels(POWER), atol=0.006)


def test_a_zip_named_like_a_safe_folder_is_searched(tmp_path, tmp_path_factory, opened):
    product = build_sentinel1(tmp_path_factory.mktemp("source"))
    archive = zip_product(product, tmp_path / product.name)
    assert list(find_scenes(tmp_path)) == [archive]
    assert opened(archive).kind == "Sentinel-1 IW GRD"


@pytest.mark.parametrize("channels", [("vv", "vh"), ("hh", "hv")])
def test_an_rtc_folder_is_one_scene(tmp_path, only_scene, opened, pixels_of, channels):
    for channel, power in zip(channels, (POWER, POWER / 10), strict=True):
        write_image(tmp_path / f"{S1}_rtc/measurement/iw-{channel}.rtc.tiff", power, nodata=-32768)
    write(tmp_path / f"{S1}_rtc/manifest.safe", "<XFDU/>")
    scene = opened(only_scene())
    assert (scene.acquired, scene.polarisation, scene.units_assumed) == (ACQUIRED, channels[0].upper(), False)
    np.testing.assert_array_equal(pixels_of(scene), POWER)


def test_a_safe_with_a_recompressed_image_is_whole_when_its_last_block_is(tmp_path, opened):
    product = build_sentinel1(tmp_path)
    (image,) = product.glob("measurement/*")
    write_image(image, counts(POWER), placed=False, compress="deflate", tiled=True)
    assert opened(product).is_sigma0
    os.truncate(image, image.stat().st_size - 10)
    with pytest.raises(IncompleteSceneError):
        opened(product)


@pytest.mark.parametrize("channels", [("VV", "VH"), ("HH", "HV")])
def test_earth_engines_files_are_one_scene_with_incidence(tmp_path, only_scene, opened, channels):
    for band, pixels in zip(
        (*channels, "angle"), (decibels(POWER), decibels(POWER / 9), ANGLES), strict=True
    ):
        write_image(tmp_path / f"gulf.{band}.tif", pixels)
    scene = opened(only_scene())
    assert (scene.polarisation, scene.is_sigma0) == (channels[0], True)
    assert scene.incidence.at(500.5, 10) == pytest.approx(34, abs=0.01)


def test_angles_give_wind_leave_the_id_alone_and_are_never_a_scene(tmp_path, opened):
    path = write_image(tmp_path / "x.VV.tif", decibels(POWER))
    alone = scene_id(path)
    (tmp_path / "x.angle.tif").write_bytes(b"II*\0 still arriving")
    assert opened(path).incidence is None
    (tmp_path / "x.angle.tif").unlink()
    write_image(tmp_path / "x.angle.tif", ANGLES)
    assert 3 < the_slick(path)["wind_m_s"] < 12
    assert scene_id(path) == alone
    with pytest.raises(SceneError, match="incidence angles"):
        opened((tmp_path / "x.angle.tif").rename(tmp_path / "theta.tif"))


@pytest.mark.parametrize(
    "pattern", ["ICEYE_AAAAAA_20240521T053520Z_1_X6_SM_{}", "ICEYE_X2_{}_SC_9_20240521T053520"]
)
def test_iceyes_previews_are_no_scenes(tmp_path, only_scene, opened, pixels_of, pattern):
    write_image(tmp_path / f"{pattern.format('GRD')}.tif", counts(POWER))
    for kind in ("QLK", "QUICKLOOK", "THM", "CSI"):
        write_image(tmp_path / f"{pattern.format(kind)}.tif", counts(POWER).clip(1, 255).astype("u1"))
    (tmp_path / f"{pattern.format('SLC')}.h5").write_bytes(b"\x89HDF")
    scene = opened(only_scene())
    assert scene.acquired == ACQUIRED
    np.testing.assert_array_equal(pixels_of(scene), counts(POWER))


def test_a_terrasar_folder_is_one_scene_with_its_time_and_its_images_id(tmp_path, only_scene, opened):
    folder = tmp_path / "order 7"
    image = write_image(folder / "IMAGEDATA/IMAGE_HH_SRA_strip_005.tif", counts(POWER))
    for name in ("IMAGEDATA/IMAGE_HV_SRA_strip_005", "PREVIEW/QL_HH_SRA_strip_005", "AUXRASTER/MAPPING_GRID"):
        write_image(folder / f"{name}.tif", counts(POWER) // 2)
    start = tag("sceneInfo", tag("start", tags(timeUTC="2024-05-21T05:35:20.000000Z")))
    write(
        folder / "a.xml",
        tag("level1Product", tag("productInfo", tag("missionInfo", tags(mission="TDX-1")), start)),
    )
    scene = opened(only_scene())
    assert (scene.kind, scene.platform, scene.polarisation) == ("TerraSAR-X", "TDX-1", "HH")
    assert scene.acquired == ACQUIRED
    assert scene_id(folder) == scene_id(image)


def test_the_browsers_16_bit_raw_layer_has_the_contrast_of_the_float_one(tmp_path):
    contrasts = [
        the_slick(write_image(tmp_path / f"{BROWSER}_(Raw).tiff", pixels))["contrast_db"]
        for pixels in (POWER, (POWER * 65535).clip(0, 65535).astype("u2"))
    ]
    assert contrasts[0] == pytest.approx(6, abs=1)
    assert contrasts[1] == pytest.approx(contrasts[0], abs=0.1)


def test_the_browsers_layers_that_erase_dark_sea_are_refused_by_name(tmp_path, opened):
    dark = sea(-24)
    with pytest.raises(SceneError, match="decibel_gamma0 layer"):
        opened(write_image(tmp_path / f"{BROWSER}_-_decibel_gamma0.tiff", np.zeros_like(dark, "u1")))
    with pytest.raises(SceneError, match="Raw layer in too few bits"):
        opened(write_image(tmp_path / f"{BROWSER}_(Raw).tiff", (dark * 255).astype("u1")))


def test_s1tiling_gives_one_scene_and_its_time(tmp_path, only_scene, opened):
    for channel in ("vv", "vh"):
        stem = f"s1a_26TLT_{channel}_DES_037_20240521txxxxxx"
        write_image(tmp_path / f"{stem}.tif", POWER, tags={"ACQUISITION_DATETIME": "2024:05:21T05:35:20Z"})
        write_image(tmp_path / f"{stem}_BorderMask.tif", (POWER > 0).astype("u1"))
    assert opened(only_scene()).acquired == ACQUIRED


def test_an_alos_geotiff_takes_the_time_of_its_own_summary(tmp_path, only_scene, opened):
    name = "ALOS2123456789-240521-FBDR1.5RUD"
    for channel in ("HH", "HV"):
        write_image(tmp_path / f"IMG-{channel}-{name}.tif", counts(POWER))
    cv2.imwrite(tmp_path / f"BRS-HH-{name}.jpg", counts(POWER).astype("u1"))
    for scene, acquired in (("ALOS2123456789-240521", ACQUIRED), ("ALOS2999999999-240521", None)):
        write(
            tmp_path / "summary.txt",
            f'Scs_SceneID="{scene}"\nImg_SceneStartDateTime="20240521 05:35:20.123"\n',
        )
        assert opened(only_scene()).acquired == acquired


def test_a_virtual_band_does_not_hide_snaps_other_bands(tmp_path, opened, pixels_of):
    virtual = snap_band("Sigma0_VV_db", "intensity_db", VIRTUAL_BAND="true")
    bands = (snap_band("Sigma0_VV"), virtual, snap_band("incidenceAngleFromEllipsoid", "deg"))
    scene = opened(write_snap_tiff(tmp_path / "a.tif", np.stack([POWER, ANGLES]), *bands))
    assert scene.is_sigma0
    assert scene.incidence.at(500.5, 10) == pytest.approx(34, abs=0.01)
    np.testing.assert_array_equal(pixels_of(scene), POWER)


@pytest.mark.parametrize("geocoded", [False, True])
def test_beam_dimap_is_read(tmp_path, only_scene, opened, pixels_of, geocoded):
    bands = {"Sigma0_VH": POWER / 9, "Sigma0_VV": POWER} | (
        {"incidenceAngleFromEllipsoid": ANGLES} if geocoded else {}
    )
    write_dimap(tmp_path / "subset.dim", bands, geocoded=geocoded)
    scene = opened(only_scene())
    assert (scene.kind, scene.polarisation, scene.acquired) == ("BEAM-DIMAP", "VV", ACQUIRED)
    assert (scene.is_sigma0, scene.assumptions) == (True, ())
    assert scene.geolocation.to_lonlat(77, 411) == pytest.approx(true_lonlat(77, 411), abs=1e-5)
    assert scene.incidence.at(500.5, 10) == pytest.approx(34, abs=0.01)
    np.testing.assert_array_equal(pixels_of(scene), POWER)


def test_beam_dimap_alerts_and_waits_for_a_short_band(tmp_path, opened):
    path = write_dimap(tmp_path / "a.dim", {"Sigma0_HH": POWER}, geocoded=False)
    assert 3 < the_slick(path)["wind_m_s"] < 20
    os.truncate(tmp_path / "a.data/Sigma0_HH.img", 1000)
    with pytest.raises(IncompleteSceneError, match="1,000 of"):
        opened(path)


def test_a_detected_saocom_product_is_read(tmp_path, only_scene, opened):
    for channel in ("vv", "vh"):
        stem = tmp_path / f"order/Data/di--acqId0000123-a-sm3-0000000000-s3dp-{channel}-m"
        write(write_image(stem, np.sqrt(POWER)).with_name(f"{stem.name}.xml"), "<SAOCOM_XMLProduct/>")
    write(tmp_path / "order.xemt", "<xemt/>")
    scene = opened(only_scene())
    assert (scene.kind, scene.polarisation) == ("SAOCOM", "VV")


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ([f"{S1}.zarr/measurements/grd/0.{chunk}" for chunk in range(3)], "Zarr"),
        (["store/.zgroup", "store/vv/.zarray", "store/vv/0.0", "store/vv/0.1"], "Zarr"),
        (["store/zarr.json", "store/vv/c/0/0", "store/vv/c/0/1"], "Zarr"),
        (
            [
                f"{part}-ALOS2123456789-240521-HBQR1.5GUA"
                for part in ("VOL", "LED", "TRL", "IMG-HH", "IMG-VV", "IMG-HV")
            ],
            "ALOS-2 product in CEOS",
        ),
        (
            [f"IMG-HH-ALOS2123456789-240521-WBDR1.1__D-F{scan}" for scan in (1, 2, 3)],
            "ALOS-2 product in CEOS",
        ),
        ([f"S1A_OPER_SAR_EOSSP__CORE_L1A_OLF_1/{name}" for name in ("Data/slc-vv", "Config/a")], "SAOCOM"),
        (["t/IMAGEDATA/IMAGE_VV_SRA_spot_051.cos", "t/PREVIEW/MAP_PLOT.png"], "TerraSAR-X SSC"),
    ],
)
def test_a_product_that_is_not_read_gets_one_refusal_by_name(tmp_path, only_scene, opened, files, reason):
    for name in files:
        write(tmp_path / name, "\x02\x01 some bytes")
    with pytest.raises(SceneError, match=reason) as caught:
        opened(only_scene())
    assert not isinstance(caught.value, IncompleteSceneError)


def test_a_second_page_is_refused_but_overviews_and_masks_are_not(tmp_path, opened):
    with tifffile.TiffWriter(tmp_path / "pages.tif") as pages:
        pages.write(sea(depth_db=0))
        pages.write(POWER[:300])
    with pytest.raises(SceneError, match="several pages"):
        opened(tmp_path / "pages.tif")
    with rasterio.open(path := write_image(tmp_path / "a.tif", POWER), "r+") as image:
        image.write_mask(POWER > 0)
        image.build_overviews([2, 4])
    assert opened(path).kind == "GeoTIFF"


@pytest.mark.parametrize("names", [("VV", "VV"), ("HH_may", "HH_june"), ("0_VV", "1_VV"), ()])
@pytest.mark.parametrize(
    "stored", [np.asarray, decibels, counts, lambda power: (100 * decibels(power)).astype("i2")]
)
def test_two_bands_that_are_each_a_scene_are_refused(tmp_path, opened, names, stored):
    stack = stored(np.stack([sea(depth_db=0), POWER]))
    with pytest.raises(SceneError, match="save each as a file of its own"):
        opened(write_image(tmp_path / "a.tif", stack, names=names))


def test_bands_that_repeat_one_acquisition_are_one_scene(tmp_path, opened):
    stack = np.stack([np.sqrt(POWER), decibels(POWER), POWER])
    names = ("Amplitude_VV", "Sigma0_VV_db", "Sigma0_VV")
    assert opened(write_image(tmp_path / "a.tif", stack, names=names)).raster.band in (2, 3)
    assert opened(write_image(tmp_path / "b.tif", np.stack([counts(POWER)] * 3))).raster.band == 1


@pytest.mark.parametrize("other", ["other.png", "sub/other.jpg", "no suffix"])
def test_a_zip_with_a_second_image_is_refused(tmp_path, opened, other):
    folder = write_image(tmp_path / "in/scene.tif", sea(depth_db=0)).parent
    (folder / "sub").mkdir()
    cv2.imwrite(folder / "scene.png", counts(POWER).astype("u1"))  # its own preview
    write(folder / "notes.rtf", "hello")
    assert opened(zip_all(folder, tmp_path / "a.zip")).kind == "GeoTIFF"
    (folder / "scene.png").rename(folder / other)
    with pytest.raises(SceneError, match="2 scenes"):
        opened(zip_all(folder, tmp_path / "a.zip"))


LOOKED = cv2.blur(sea(-19), (3, 3))
DENOISED = LOOKED - np.float32(10**-2.4)


@pytest.mark.parametrize(
    ("pixels", "tagged"),
    [
        (((decibels(LOOKED) + 25) * 10.2).clip(0, 255).astype("u1"), {"nodata": 0}),
        (DENOISED.clip(0), {}),
        (decibels(np.where(DENOISED > 0, DENOISED, np.float32("nan"))), {}),
    ],
    ids=["grey with no-data 0", "denoised and clipped at 0", "denoised and logged to NaN"],
)
def test_oil_at_the_bottom_of_a_file_s_range_alerts(tmp_path, pixels, tagged):
    write_image(tmp_path / "scene.tif", pixels, **tagged)
    assert the_slick(tmp_path / "scene.tif")["length_km"] > 10


def test_a_mosaic_s_seam_is_clean_sea_and_the_report_names_it(tmp_path):
    seam = abs(ROWS - 241 - COLUMNS // 5) < 2
    write_image(tmp_path / "mosaic_VV.tif", sea(depth_db=0) * np.where(seam, np.float32(0.05), 1))
    report = detect(tmp_path / "mosaic_VV.tif")
    assert report["outcome"] == "clean"
    assert any("seam" in assumption for assumption in report["scene"]["assumptions"])
