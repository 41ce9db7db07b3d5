"""What users do with a running service. The tests share one, and each uses names of its own."""

import io
import json
import os
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import cv2
import numpy as np
import pytest
import rasterio

from slickdetect.reports.region_table import RegionTable
from slickwatch.store import Store
from tests.support.constructed_products import build_sentinel1
from tests.support.service import (
    Service,
    backdate_messages,
    conforming,
    plain_subscriber,
    slickwatch,
    subscribing,
    wait_for,
)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("service"), workers="2") as service:
        yield service
        assert service.stop() == 0
    assert all(json.loads(line)["level"] != "error" for line in service.log.read_text().splitlines())


def test_a_scene_becomes_an_alert_whose_files_are_already_in_place(service):
    with plain_subscriber(service.publish) as receive:
        service.drop("day 1/first.tif", size=600)
        alert = receive("alert")
        folder = service.home.reports / alert["id"]
        on_disk = conforming("report", json.loads((folder / "report.geojson").read_text()))
        picture = cv2.imread(alert["picture"])
        outcome = receive("scene")
    assert (alert["scene"]["name"], alert["supersedes"]) == ("day 1/first.tif", None)
    assert on_disk == {key: alert[key] for key in on_disk}
    assert np.ptp(picture, axis=2).max() > 100, "the outlines are coloured"
    assert Path(alert["features"][0]["properties"]["picture"]).is_file()
    assert (outcome["state"], outcome["report_id"], outcome["previous"]) == (
        "done",
        alert["id"],
        alert["token"],
    )
    wait_for(lambda: all((folder / f"report{suffix}").exists() for suffix in (".kml", ".csv", ".shp.zip")))
    with Store(service.home) as store:
        query = "SELECT regions FROM results WHERE report_id = ?"
        regions = RegionTable.from_bytes(store.connection.execute(query, (alert["id"],)).fetchone()[0])
    assert len(regions) == alert["regions_found"] > 0


def test_a_large_scene_spread_over_the_pool_gives_what_detect_gives(service):
    service.drop("large.tif", size=1600, slicks=3)
    service.wait_for_state("large.tif")
    (alert,) = service.stored("alert", "large.tif")
    report = json.loads(slickwatch("detect", service.inbox / "large.tif", "--json", "--theta", 0).stdout)
    for owner in (alert, *(feature["properties"] for feature in alert["features"])):
        owner["picture"] = None
    assert report == {key: alert[key] for key in report}


def test_the_same_bytes_under_another_name_are_a_duplicate(service):
    content = service.drop("one.tif")
    service.drop("two.tif", content)
    ends = sorted(
        (service.wait_for_state(name) for name in ("one.tif", "two.tif")), key=lambda end: end["state"]
    )
    assert [end["state"] for end in ends] == ["done", "duplicate"]
    assert ends[1]["reason"] == f"same content as {ends[0]['name']}"
    assert len(service.stored("alert", "one.tif") + service.stored("alert", "two.tif")) == 1


def test_new_bytes_under_an_old_name_supersede_but_a_touch_says_nothing(service):
    service.drop("latest.tif")
    first = service.wait_for_state("latest.tif", "done")
    (service.inbox / "latest.tif").touch()
    wait_for(lambda: service.wait_for_state("latest.tif", "done")["updated_at"] != first["updated_at"])
    assert len(service.stored("scene", "latest.tif")) == 1
    service.drop("latest.tif")
    wait_for(lambda: service.wait_for_state("latest.tif", "done")["report_id"] != first["report_id"])
    assert [alert["supersedes"] for alert in service.stored("alert", "latest.tif")] == [
        None,
        first["report_id"],
    ]


def test_a_name_that_is_not_utf8_is_searched(service):
    service.drop(os.fsdecode(b"\xc5lesund.tif"))
    end = service.wait_for_state(r"\xc5lesund.tif")
    assert (end["state"], end["reason"]) == ("done", None)
    assert len(service.stored("alert", r"\xc5lesund.tif")) == 1


def _like_rsync(source, target):
    temporary = target.with_name(f".{target.name}.Ab3xYz")
    shutil.copy2(source, temporary)
    temporary.rename(target)


def _from_another_filesystem(source, target):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as elsewhere:
        subprocess.run(["mv", shutil.move(source, elsewhere), target], check=True)


def _program(*words):
    def deliver(source, target):
        if not shutil.which(words[0]):
            pytest.skip(f"needs {words[0]}")
        subprocess.run([*words, source, target], check=True)

    return deliver


_DELIVERIES = {
    "cp": _program("cp"),
    "cp-p": _program("cp", "-p"),
    "mv": _program("mv"),
    "mv-across": _from_another_filesystem,
    "link": os.link,
    "dot-name": _like_rsync,
    "rsync": _program("rsync"),
    "rsync-inplace": _program("rsync", "--inplace"),
}


@pytest.mark.parametrize("way", _DELIVERIES)
def test_each_way_of_delivery_gives_one_result(service, way):
    source, name = service.outside / f"{way}.tif", f"{way}.tif"
    source.write_bytes(service.new_content())
    _DELIVERIES[way](source, service.inbox / name)
    service.wait_for_state(name, "done")
    assert [message["state"] for message in service.stored("scene", name)] == ["done"]
    assert not any(other.startswith(".") for other in service.scenes())


def test_a_paused_copy_waits_is_reported_as_stalled_and_is_searched_once_whole(service):
    content = service.new_content()
    with (service.inbox / "paused.tif").open("wb", buffering=0) as file:
        file.truncate(len(content))  # Half-written like this, it would read without an error.
        file.write(content[: len(content) // 2])
        wait_for(lambda: "stalled" in service.problems())
        assert service.scenes()["paused.tif"]["state"] == "waiting"
        file.write(content[len(content) // 2 :])
    service.wait_for_state("paused.tif")
    assert [alert["scene"]["no_data_share"] < 0.05 for alert in service.stored("alert", "paused.tif")] == [
        True
    ]
    wait_for(lambda: not service.problems())


def test_a_copy_that_breaks_off_fails_and_is_tried_again_when_it_resumes(service):
    content = service.new_content()
    (service.inbox / "resumed.tif").write_bytes(content[: len(content) // 2])
    service.wait_for_state("resumed.tif", "failed")
    with (service.inbox / "resumed.tif").open("ab") as file:
        file.write(content[len(content) // 2 :])
    service.wait_for_state("resumed.tif", "done")
    assert len(service.stored("alert", "resumed.tif")) == 1


def test_a_preallocated_file_that_is_filled_late_supersedes_its_first_result(service):
    content = service.new_content()
    half = len(content) // 2
    service.drop("late.tif", content[:half] + bytes(len(content) - half))
    first = service.wait_for_state("late.tif", "done")
    with (service.inbox / "late.tif").open("r+b") as file:
        file.write(content)
    wait_for(lambda: len(service.stored("alert", "late.tif")) == 2)
    before, after = service.stored("alert", "late.tif")
    assert before["scene"]["no_data_share"] > 0.4 > after["scene"]["no_data_share"]
    assert after["supersedes"] == first["report_id"]


def _tiff(pixels, lon=-40.0, lat=35.0):
    place = {"crs": "EPSG:4326", "transform": rasterio.Affine(3e-4, 0, lon, 0, -3e-4, lat)}
    with rasterio.MemoryFile() as file:
        with file.open(driver="GTiff", width=200, height=200, count=1, dtype=pixels.dtype, **place) as raster:
            raster.write(pixels, 1)
        return file.read()


def test_bad_inputs_fail_with_a_reason_and_never_read_as_clean_sea(service):
    good, archive = service.new_content(), io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("scene.tif", good)
    packed = archive.getvalue()
    speckle = np.random.default_rng(0).integers(50, 150, (200, 200), np.uint16)
    png = cv2.imencode(".png", speckle.astype(np.uint8))[1].tobytes()
    bad = {
        "cut.zip": packed[: len(packed) // 2],
        "bad-crc.zip": packed[:5000] + bytes(1000) + packed[6000:],
        "login-page.zip": b"<!DOCTYPE html><html><body>401 Unauthorized</body></html>",
        "empty.tif": b"",
        "cut.tif": good[: len(good) // 2],
        "cut.png": png[: len(png) // 2],
        "junk.tif": os.urandom(5000),
        "complex.tif": _tiff(speckle.astype(np.complex64)),
        "no-data.tif": _tiff(speckle * 0),
    }
    for name, content in bad.items():
        service.drop(f"bad/{name}", content)
    service.drop("bad/good.tif", good)
    assert service.wait_for_state("bad/good.tif")["state"] == "done"
    for name in bad:
        end = service.wait_for_state(f"bad/{name}")
        assert (name, end["state"], end["attempts"], end["report_id"]) == (name, "failed", 0, None)
        assert [message["reason"] for message in service.stored("scene", f"bad/{name}")] == [end["reason"]]
        assert (service.inbox / "bad" / name).read_bytes() == bad[name]


def test_a_scene_that_is_all_land_is_published_as_not_judged(service):
    speckle = np.random.default_rng(0).integers(50, 150, (200, 200), np.uint16)
    service.drop("sahara.tif", _tiff(speckle, lon=10, lat=25))
    end = service.wait_for_state("sahara.tif")
    (message,) = service.stored("scene", "sahara.tif")
    for told in (end, message):
        assert (told["state"], told["alert"], told["outcome"]) == ("done", False, "not_judged")
        assert "all land" in told["reason"]


def test_a_message_that_another_process_stores_is_published(service):
    with plain_subscriber(service.publish) as receive, Store(service.home) as store:
        store.outbox.append("review", b'{"schema": 1, "verdict": "oil"}')
        assert receive("review")["verdict"] == "oil"


def test_subscribe_keeps_a_cursor_by_default_and_tells_of_failures(service, tmp_path):
    service.drop("before.tif")
    service.wait_for_state("before.tif")
    backdate_messages(service.home)
    with subscribing(service, tmp_path) as printed:
        wait_for(lambda: any(file.read_text() for file in tmp_path.glob("slickwatch/*.cursor")))
        service.drop("during.tif")
        wait_for(printed)
    assert [alert["scene"]["name"] for alert in printed()] == ["during.tif"]
    service.drop("unreadable.tif", b"?")
    service.wait_for_state("unreadable.tif")
    service.drop("between.tif")
    service.wait_for_state("between.tif")
    with subscribing(service, tmp_path) as printed:
        wait_for(printed)
    assert [alert["scene"]["name"] for alert in printed()] == ["between.tif"]
    assert "unreadable.tif could not be searched" in (tmp_path / "subscribe.err").read_text()


def test_status_shows_the_running_services_own_settings(service):
    service.drop("shown.tif")
    service.wait_for_state("shown.tif")
    status = json.loads(slickwatch("status", "--home", service.home.root, "--json").stdout)
    assert (status["running"], status["pid"]) == (True, service.process.pid)
    assert status["settings"]["theta"] == {"value": 0, "source": "flag", "pinned": True}
    assert {"name": "shown.tif", "state": "done", "reason": None}.items() <= status["scenes"][0].items()
    text = slickwatch("status", "--home", service.home.root).stdout
    assert "shown.tif: ALERT" in text
    assert "(flag, pinned)" in text


def test_a_second_service_in_the_same_home_refuses(service):
    addresses = ["--publish", service.publish, "--replay", service.replay]
    second = slickwatch("run", "--home", service.home.root, *addresses)
    assert second.returncode == 2
    assert (
        second.stderr == f"slickwatch: another slickwatch service is already running in {service.home.root}\n"
    )
    service.drop("after the second.tif")
    service.wait_for_state("after the second.tif", "done")


def test_a_renamed_inbox_degrades_health_and_nothing_is_forgotten(service):
    service.drop("kept.tif")
    before = service.wait_for_state("kept.tif")
    away = service.inbox.rename(service.inbox.with_name("away"))
    wait_for(lambda: "inbox" in service.problems())
    (away / "meanwhile.tif").write_bytes(service.new_content())
    away.rename(service.inbox)
    service.wait_for_state("meanwhile.tif", "done")
    wait_for(lambda: not service.problems())
    assert service.scenes()["kept.tif"] == before


def test_a_replaced_inbox_is_watched(service):
    shutil.rmtree(service.inbox)
    service.inbox.mkdir()
    service.drop("in the new one.tif")
    service.wait_for_state("in the new one.tif", "done")


def test_a_product_whose_manifest_comes_first_waits_and_is_searched_once_whole(service):
    product = build_sentinel1(service.outside)
    arriving = service.inbox / product.name
    arriving.mkdir()
    shutil.copy(product / "manifest.safe", arriving)
    wait_for(lambda: "stalled" in service.problems())
    assert service.wait_for_state(product.name, "waiting")["reason"]
    for part in ("measurement", "annotation"):
        (product / part).rename(arriving / part)
    service.wait_for_state(product.name)
    assert [message["state"] for message in service.stored("scene", product.name)] == ["done"]
    assert [name for name in service.scenes() if name.startswith("S1")] == [product.name]
    wait_for(lambda: not service.problems())
