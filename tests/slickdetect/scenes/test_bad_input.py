import os
import socket
import struct
import zipfile

import cv2
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from slickdetect.common import limits
from slickdetect.errors import IncompleteSceneError, SceneError
from tests.support.constructed_products import SIZE, build_radarsat2, build_sentinel1
from tests.support.products import open_for_writing, sea_power, to_counts, write_image, zip_product

COUNTS = to_counts(sea_power((200, 200)) * 600**2)
GREYS = COUNTS.clip(0, 255).astype(np.uint8)


def vrt(source):
    return (
        '<VRTDataset rasterXSize="200" rasterYSize="200"><VRTRasterBand dataType="UInt16" band="1">'
        f"<SimpleSource><SourceFilename>{source}</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>"
    )


def zip_of(path, members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b"\n<!DOCTYPE html><title>401</title>", "web page"),
        (b'{"detail": "Token expired"}', "error message"),
        (b"just words", "not an image"),
        (b"\x89HDF\r\n", "NetCDF"),
        (b"II*\0\x08\0\0\0\xff", "cut off or damaged"),
        (b'PRODUCT="ASA_IMP_1P', "cut off"),
        (b"PK\x03\x04" + bytes(100), "zip is cut off"),
        (vrt("other.tif").encode(), "VRT"),
    ],
)
def test_a_file_that_is_no_scene_gets_a_one_line_reason(tmp_path, opened, content, reason):
    (tmp_path / "a.zip").write_bytes(content)
    with pytest.raises(SceneError, match=rf"\A.*{reason}.*\Z"):
        opened(tmp_path / "a.zip")


def test_missing_files_and_pipes_are_refused_without_waiting(tmp_path, opened):
    os.mkfifo(tmp_path / "pipe.tif")
    for name, reason in (("pipe.tif", "not a regular file"), ("absent.tif", "No such file")):
        with pytest.raises(SceneError, match=reason):
            opened(tmp_path / name)


@pytest.mark.parametrize("share", [0.5, 0.98])
@pytest.mark.parametrize(
    "profile",
    [{}, {"tiled": True}, {"compress": "deflate"}, {"driver": "COG"}, {"driver": "PNG"}, {"driver": "JPEG"}],
)
def test_a_cut_off_image_never_gives_pixels(tmp_path, opened, pixels_of, profile, share):
    path = write_image(tmp_path / "a", GREYS, placed=False, **profile)
    os.truncate(path, int(path.stat().st_size * share))
    with pytest.raises(SceneError, match="cut off"):
        pixels_of(opened(path))


@pytest.mark.parametrize("profile", [{}, {"tiled": True}])
def test_a_file_cut_after_opening_fails_on_reading(tmp_path, opened, profile):
    path = write_image(tmp_path / "a.tif", np.tile(COUNTS, (3, 3)), **profile)
    strips = opened(path).raster.bands(0, 600, 50)
    next(strips)
    os.truncate(path, 100_000)
    with pytest.raises(SceneError, match="cut off"):
        list(strips)


@pytest.mark.parametrize(
    ("shape", "dtype", "profile", "reason"),
    [
        ((100, 100), "complex64", {}, "complex"),
        ((100, 100), "complex_int16", {}, "complex"),
        ((3, 500), "uint16", {}, "too small"),
        ((500_000, 500_000), "uint8", {"tiled": True, "blockxsize": 8192, "blockysize": 8192}, "too large"),
        ((100, 100), "uint8", {"count": 100}, "100 bands"),
        ((30_000, 30_000), "uint16", {"blockysize": 30_000, "compress": "deflate"}, "blocks are too large"),
    ],
)
def test_unusable_images_are_refused_before_reading(tmp_path, opened, shape, dtype, profile, reason):
    open_for_writing(tmp_path / "a.tif", shape, dtype, sparse_ok=True, **profile).close()
    with pytest.raises(SceneError, match=reason):
        opened(tmp_path / "a.tif")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow], max_examples=150)
@given(
    st.sampled_from(["tif", "png", "zip"]),
    st.lists(st.tuples(st.integers(-150, 400), st.integers(0, 255)), max_size=4),
)
def test_damaged_bytes_give_pixels_or_a_reason(tmp_path, opened, kind, damage):
    (tmp_path / "a.tif").unlink(missing_ok=True)
    path = write_image(tmp_path / "a.tif", COUNTS[:20, :20])
    if kind == "png":
        path.write_bytes(cv2.imencode(".png", GREYS[:30, :30])[1].tobytes())
    path = zip_product(path) if kind == "zip" else path
    data = bytearray(path.read_bytes())
    for position, value in damage:
        data[position] = value
    path.write_bytes(data)
    try:
        outcome = str(next(opened(path).raster.bands(0, 8, 8)).shape)
    except SceneError as error:
        outcome = str(error)
    assert len(outcome.splitlines()) == 1


def test_sidecars_and_tags_that_name_a_url_are_never_followed(tmp_path, opened, pixels_of):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"/vsicurl/http://127.0.0.1:{server.getsockname()[1]}/a.tif"
        with open_for_writing(path := tmp_path / "a.tif", COUNTS.shape, "uint16") as image:
            image.write(COUNTS, 1)
            image.update_tags(ns="OVERVIEWS", OVERVIEW_FILE=url)
        for suffix in (".ovr", ".msk"):
            (tmp_path / f"a.tif{suffix}").write_text(vrt(url))
        np.testing.assert_array_equal(pixels_of(opened(path)), COUNTS)
        (tmp_path / "a.tfw").write_text("30 0 0 -30 500000 4000000")
        (tmp_path / "a.prj").write_text(url.removeprefix("/vsicurl/"))
        with pytest.raises(SceneError, match="coordinate system"):
            opened(path)
        with pytest.raises(SceneError, match="outside the product"):
            opened(build_radarsat2(tmp_path, sea_power((SIZE, SIZE)), image_name=url))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_nothing_outside_a_product_is_read(tmp_path, opened):
    write_image(tmp_path / "outside.tif", np.ones((SIZE, SIZE), np.uint16))
    with pytest.raises(SceneError, match="outside the product"):
        opened(build_radarsat2(tmp_path, sea_power((SIZE, SIZE)), image_name="../outside.tif"))
    product = build_sentinel1(tmp_path)
    (product / "measurement").rename(tmp_path / "elsewhere")
    (product / "measurement").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(IncompleteSceneError, match="is missing"):
        opened(product)


def test_a_linked_sidecar_is_ignored_and_xml_entities_are_refused(tmp_path, opened):
    path = write_image(tmp_path / "a.tif", COUNTS, placed=False)
    (tmp_path / "elsewhere").write_text("0.001 0 0 -0.001 -40 35")
    (tmp_path / "a.tfw").symlink_to(tmp_path / "elsewhere")
    assert opened(path).geolocation is None
    entity = (
        f'<!DOCTYPE p [<!ENTITY e SYSTEM "{tmp_path}/elsewhere">]><p><GeoTransform>&e;</GeoTransform></p>'
    )
    (tmp_path / "a.tif.aux.xml").write_text(entity)
    with pytest.raises(SceneError, match="entities"):
        opened(path)


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_zip_with_a_zeroed_stretch_fails_its_crc(tmp_path, opened, compression):
    path = zip_product(build_sentinel1(tmp_path), compression=compression)
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(bytes(500))
    with pytest.raises(SceneError, match="CRC"):
        opened(path)


def test_zips_that_are_unsafe_or_hold_no_single_scene(tmp_path, opened):
    image = write_image(tmp_path / "a.tif", COUNTS).read_bytes()
    link = zipfile.ZipInfo("a.tif")
    link.external_attr = 0o120777 << 16
    twice_zipped = zip_of(tmp_path / "2.zip", {"1.zip": zip_product(tmp_path / "a.tif").read_bytes()})
    assert opened(twice_zipped).kind == "GeoTIFF"
    for members, reason in [
        ({"../a.tif": image}, "leads outside"),
        ({f"{tmp_path}/b.tif": image}, "leads outside"),
        ({link: "elsewhere"}, "link"),
        ({"a.tif": image, "b.tif": image}, "2 scenes"),
        ({"readme.txt": "hello"}, "no scene"),
        ({"a.tif": bytes(5_000_000)}, "not an image"),
        ({"2.zip": twice_zipped.read_bytes()}, "nested"),
        ({f"{n}.xml": "" for n in range(limits.MAX_PRODUCT_FILES + 1)}, "more than 5,000 files"),
        ({f"{n:01000}": "" for n in range(3000)}, "more than 5,000 files"),
    ]:
        with pytest.raises(SceneError, match=reason):
            opened(zip_of(tmp_path / "a.zip", members))
    with pytest.raises(SceneError, match="compression"):
        opened(zip_of(tmp_path / "a.zip", {"a.tif": image}, zipfile.ZIP_BZIP2))


def test_a_zip_may_neither_declare_too_much_nor_hold_more_than_it_declares(tmp_path, opened):
    def declaring(size, members):
        data = bytearray(zip_of(tmp_path / "a.zip", members).read_bytes())
        for start in range(len(data)):
            if data.startswith(b"PK\x01\x02", start):
                struct.pack_into("<I", data, start + 24, size)
        (tmp_path / "a.zip").write_bytes(data)
        return tmp_path / "a.zip"

    with pytest.raises(SceneError, match="more than 16 GB"):
        opened(declaring(4_000_000_000, {f"{n}.tif": "" for n in range(5)}))
    with pytest.raises(SceneError, match="damaged"):
        opened(declaring(1000, {"a.tif": b"II*\0" + bytes(20_000_000)}))
