"""Services that need settings of their own."""

import ctypes
import json
import shutil
import signal
import time

from slickdetect.model import load_model
from slickwatch.store import Store
from tests.support.service import Service, plain_subscriber, slickwatch, wait_for


def test_real_oil_chips_reach_a_plain_subscriber(sample_chips, tmp_path):
    chips = [chip["path"] for chip in sample_chips if chip["is_oil"]][::2]
    with Service(tmp_path, theta=None, workers="2") as service, plain_subscriber(service.publish) as receive:
        names = [shutil.copy(chip, service.inbox).rpartition("/")[2] for chip in chips]
        alerting = {name for name in names if service.wait_for_state(name)["alert"]}
        assert len(alerting) > 0.6 * len(chips)
        assert {receive("alert")["scene"]["name"] for _ in alerting} == alerting


def test_theta_and_model_follow_the_store_without_a_restart(tmp_path):
    service = Service(tmp_path, theta=None)
    (service.home.root / "slickwatch.toml").write_text('theta = 1\nmodel = "shrink"')
    with service, Store(service.home) as store:
        service.drop("quiet.tif")
        service.wait_for_state("quiet.tif")
        store.choose("theta", "0")
        store.choose("model", "1nn")
        service.drop("loud.tif")
        service.wait_for_state("loud.tif")
        assert [(end["state"], end["alert"]) for end in service.stored("scene")] == [
            ("done", False),
            ("done", True),
        ]
        (alert,) = service.stored("alert")
        assert (alert["theta"], alert["model"]["id"]) == (0, load_model("1nn").id)
        assert [folder.name for folder in service.home.reports.iterdir()] == [alert["id"]]
    again = slickwatch("detect", service.inbox / "loud.tif", "--json", "--home", service.home.root)
    assert json.loads(again.stdout)["id"] == alert["id"]
    status = json.loads(slickwatch("status", "--home", service.home.root, "--json").stdout)
    assert (status["health"]["state"], status["settings"]["theta"]["source"]) == ("stopped", "store")


def test_a_zones_file_gone_bad_pauses_the_queue_and_fails_no_scene(tmp_path):
    zones = tmp_path / "zones.geojson"
    square = json.dumps({"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]]})
    zones.write_text(square)
    with Service(tmp_path, "--mute-zones", zones) as service:
        zones.write_text(square[:20])
        service.drop("a.tif")
        wait_for(lambda: "zones.geojson" in service.problems())
        zones.write_text(square)
        assert service.wait_for_state("a.tif")["state"] == "done"


def test_a_reload_that_comes_just_as_a_wait_runs_out_does_not_hang_the_service(tmp_path):
    with Service(tmp_path) as service:
        for count in range(1, 4):
            service.process.send_signal(signal.SIGSTOP)
            time.sleep(0.3)  # Longer than the main loop waits.
            main_thread = service.process.pid
            assert ctypes.CDLL(None).tgkill(service.process.pid, main_thread, signal.SIGHUP) == 0
            service.process.send_signal(signal.SIGCONT)
            wait_for(lambda count=count: service.log.read_text().count('"reloaded"') == count)
