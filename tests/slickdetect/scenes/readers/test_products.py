"""Products with constructed metadata."""

import os
import zipfile
from datetime import UTC, datetime

import numpy as np
import pytest

from slickdetect.errors import IncompleteSceneError, SceneError
from slickdetect.scenes.calibration import NOISE_FLOOR_SHARE, Table
from tests.support.constructed_products import (
    AMPLITUDE_GAIN,
    NODES,
    SIZE,
    build_radarsat2,
    build_rcm,
    build_sentinel1,
    incidence_deg,
    noise_xml,
)
from tests.support.products import sea_power, to_counts, true_lonlat, write_image, zip_product

SIGMA0 = sea_power((SIZE, SIZE))
FLAT = np.full((SIZE, SIZE), 100, np.uint16)
PACKINGS = {
    "folder": lambda product: product,
    "zip": zip_product,
    "stored zip": lambda product: zip_product(product, compression=zipfile.ZIP_STORED),
}


def assert_placed(scene):
    assert scene.geolocation.to_lonlat(77, 411) == pytest.approx(true_lonlat(77, 411), abs=1e-6)
    assert scene.incidence.at(77, 411) == pytest.approx(incidence_deg(77), abs=0.01)
    assert scene.pixel_size_m == pytest.approx((30, 30), rel=0.001)
    assert scene.is_sigma0
    assert (scene.units_assumed, scene.pixel_size_assumed, scene.assumptions) == (False, False, ())


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("layout", ["SAFE", "COG", "AWS"])
def test_sentinel1_in_every_packaging(tmp_path, opened, sigma0_of, layout, packing):
    scene = opened(PACKINGS[packing](build_sentinel1(tmp_path, FLAT, layout=layout)))
    assert_placed(scene)
    assert (scene.kind, scene.platform, scene.polarisation) == ("Sentinel-1 IW GRD", "Sentinel-1A", "VV")
    assert scene.acquired == datetime(2024, 1, 2, 3, 4, 5, 250_000, tzinfo=UTC)
    assert scene.calibration.noisy_border_of is None
    np.testing.assert_allclose(sigma0_of(scene), (100**2 - 200) / AMPLITUDE_GAIN**2, rtol=1e-5)


def test_a_zips_measurement_is_unpacked_once_and_nothing_else_is(tmp_path, opened, pixels_of):
    archive = zip_product(build_sentinel1(tmp_path, FLAT))
    scene = opened(archive)
    archive.unlink()
    np.testing.assert_array_equal(pixels_of(scene), FLAT)
    assert list(scene.raster.source.path.parent.iterdir()) == [scene.raster.source.path]


@pytest.mark.parametrize(
    "pattern", ["manifest.safe", "annotation/*.xml", "*/*/cal*", "*/*/noise*", "measurement/*"]
)
def test_a_folder_waits_for_each_needed_file_but_a_zip_fails(tmp_path, opened, pattern):
    product = build_sentinel1(tmp_path)
    (member,) = product.glob(pattern)
    for damage in (lambda: os.truncate(member, 100), member.unlink):
        damage()
        with pytest.raises(IncompleteSceneError, match=member.name):
            opened(product)
        with pytest.raises(SceneError, match=member.name) as caught:
            opened(zip_product(product))
        assert not isinstance(caught.value, IncompleteSceneError)


def test_on_aws_a_recompressed_measurement_is_whole_when_its_last_block_is(tmp_path, opened):
    product = build_sentinel1(tmp_path, layout="AWS")
    path = write_image(product / "measurement/iw-vv.tiff", FLAT, placed=False, compress="deflate", tiled=True)
    assert opened(product).raster.width == SIZE
    os.truncate(path, path.stat().st_size - 10)
    with pytest.raises(IncompleteSceneError):
        opened(product)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"kind": "SLC"}, "SLC"),
        ({"kind": "OCN"}, "OCN"),
        ({"kind": "RAW"}, "RAW"),
        ({"poles": ("vh",)}, "cross-polarised"),
        ({"counts": FLAT[:50]}, "600 x 50 pixels, but the product's metadata says 600 x 600"),
    ],
)
def test_unusable_sentinel1_products_fail_at_once(tmp_path, opened, change, reason):
    with pytest.raises(SceneError, match=reason) as caught:
        opened(build_sentinel1(tmp_path, **change))
    assert not isinstance(caught.value, IncompleteSceneError)


def test_the_azimuth_factor_applies_only_inside_its_block(tmp_path, opened, sigma0_of):
    power = (
        sigma0_of(opened(build_sentinel1(tmp_path, FLAT, noise=noise_xml(1000, factor=2))))
        * AMPLITUDE_GAIN**2
    )
    np.testing.assert_allclose(power[:, : SIZE // 2], 8000, rtol=1e-5)
    np.testing.assert_allclose(power[:, SIZE // 2 :], 9000, rtol=1e-5)


@pytest.mark.parametrize(
    ("noise", "version", "expected"),
    [
        (noise_xml(1000, layout="old"), "002.70", 9000),
        (noise_xml(1000, layout="old"), "002.43", 10_000),
        (noise_xml(0), "003.40", 10_000),
        (noise_xml(1000)[:300], "003.40", 10_000),
        (noise_xml([1000, 1000, 1000, 0, 0]), "003.40", 9000),
        (noise_xml(1000, rows=NODES[:3], columns=NODES[:3]), "003.40", 9000),
        (noise_xml(1e6), "003.40", 10_000 * NOISE_FLOOR_SHARE),
    ],
    ids=["old", "unreliable", "zeros", "cut off", "zeros at far range", "ends halfway", "above the signal"],
)
def test_odd_noise_tables_leave_no_step_in_the_sea(tmp_path, opened, sigma0_of, noise, version, expected):
    scene = opened(build_sentinel1(tmp_path, FLAT, noise=noise, version=version))
    np.testing.assert_allclose(sigma0_of(scene) * AMPLITUDE_GAIN**2, expected, rtol=1e-5)
    assert bool(scene.assumptions) == (expected == 10_000)


def test_a_gap_in_one_vector_is_filled_from_its_neighbours():
    columns = np.array([0.0, 10, 20])
    table = Table.of([(0, columns, np.array([1.0, 0, 0])), (10, columns, np.array([3.0, 5, 7]))], 100)
    np.testing.assert_allclose(table.at(np.array([0.5, 5.5]), columns + 0.5), [[1, 5, 7], [2, 5, 7]])


@pytest.mark.parametrize(("version", "is_cleared"), [("002.70", True), ("002.90", False)])
def test_border_noise_is_cleared_in_old_products_only(tmp_path, opened, sigma0_of, version, is_cleared):
    counts = FLAT.copy()
    counts[:, :20], counts[-5:] = 12, 0
    sigma0 = sigma0_of(opened(build_sentinel1(tmp_path, counts, version=version)))
    np.testing.assert_array_equal(sigma0 == 0, counts <= (12 if is_cleared else 0))


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (lambda folder: build_radarsat2(folder, SIGMA0, offset=500), ("RADARSAT-2 SGF", "RADARSAT-2", "VV")),
        (lambda folder: build_rcm(folder, SIGMA0), ("RCM GRD", "RCM-2", "HH")),
    ],
)
def test_radarsat2_and_rcm(tmp_path, opened, sigma0_of, build, expected, packing):
    scene = opened(PACKINGS[packing](build(tmp_path)))
    assert_placed(scene)
    assert (scene.kind, scene.platform, scene.polarisation) == expected
    assert scene.acquired == datetime(2022, 4, 7, 18, 21, 27, 500_000, tzinfo=UTC)
    np.testing.assert_allclose(sigma0_of(scene)[SIGMA0 > 0.003], SIGMA0[SIGMA0 > 0.003], rtol=0.02)


def test_radarsat_waits_for_its_files_and_refuses_complex_data(tmp_path, opened):
    with pytest.raises(SceneError, match="SLC"):
        opened(build_radarsat2(tmp_path, SIGMA0, data_type="Complex"))
    product = build_radarsat2(tmp_path, SIGMA0)
    for name in ("lutSigma.xml", "imagery_VV.tif", "product.xml"):
        (product / name).unlink()
        with pytest.raises(IncompleteSceneError, match=name):
            opened(product)


def test_a_zipped_analysis_ready_folder_gives_its_co_polarised_image(tmp_path, opened, pixels_of):
    name = "S1A_IW_20180128T161201_DVP_RTC30_G_gpuned_FD6A"
    for ending, pixels in (
        ("VV", SIGMA0),
        ("VH", SIGMA0 / 9),
        ("dem", to_counts(SIGMA0)),
        ("area", SIGMA0 + 1),
    ):
        write_image(tmp_path / name / f"{name}_{ending}.tif", pixels)
    scene = opened(zip_product(tmp_path / name))
    np.testing.assert_array_equal(pixels_of(scene), SIGMA0)
    assert (scene.acquired, scene.units_assumed) == (datetime(2018, 1, 28, 16, 12, 1, tzinfo=UTC), False)
