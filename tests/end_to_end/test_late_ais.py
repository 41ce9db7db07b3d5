"""The real service and commands with AIS that is there, late or broken."""

import json
import os

from pyais import encode_dict

from slickwatch.store import Store
from tests.support.recipients import Hook, route
from tests.support.service import Service, slickwatch, wait_for
from tests.support.ships import CULPRIT, ais_of, lane, scene_of


def best_source(report):
    return next(iter(report["features"][0]["properties"]["sources"]), {})


def test_late_ais_updates_the_stored_alert_once_and_raises_no_new_one(tmp_path):
    case, ais = lane(), tmp_path / "ais"
    ais.mkdir()
    service, scene = Service(tmp_path, "--ais", ais, theta=None), scene_of(case, tmp_path)
    with Hook() as hook:
        text = route("duty", hook.url, on=["update"], max_age_hours=0)
        (service.home.root / "slickwatch.toml").write_text(text)
        with service:
            service.drop(scene.name, scene.read_bytes())
            [alert] = wait_for(lambda: service.stored("alert"))
            assert "no AIS coverage" in alert["features"][0]["properties"]["sources_note"]

            ais_of(case, tmp_path / "day.csv").rename(ais / "day.csv")
            [update] = wait_for(lambda: service.stored("update"))
            source = best_source(update["report"])
            assert (update["report_id"], source["id"], source["likely"]) == (alert["id"], str(CULPRIT), True)
            table = service.home.reports / alert["id"] / "report.csv"
            wait_for(lambda: table.exists() and str(CULPRIT) in table.read_text())
            told = json.dumps(wait_for(lambda: hook.taken)[0])
            assert f"Likely SIMULATED 456 (MMSI {CULPRIT})" in told
            assert "lead, not proof" in told

            # Neither a repeat nor a thinner file in its place is news, and the index serves the next alert.
            (ais / "day.csv").unlink()
            ais_of(case, ais / "others.csv", case.others)
            next_day = lane(time=case.time + 86_400)
            ais_of(next_day, ais / "next.csv")
            (ais / "broken.csv").write_text("mmsi,lat,lon\n1,2,3\n")
            for name in ("others.csv", "next.csv", "broken.csv"):
                os.utime(ais / name, (1e9 + len(name) + (name == "broken.csv"),) * 2)
            wait_for(lambda: "broken.csv, was not read: it has no times" in service.problems())
            scene = scene_of(next_day, tmp_path)
            service.drop(scene.name, scene.read_bytes() + b"\0")
            [second] = wait_for(lambda: service.stored("alert", scene.name))
            assert best_source(second)["id"] == str(CULPRIT)
            assert (len(service.stored("alert")), len(service.stored("update"))) == (2, 1)
    with Store(service.home) as store:
        assert best_source(store.results.report(alert["id"])) == source


def test_detect_names_the_ship_and_each_file_that_it_refuses(tmp_path):
    case = lane()
    ais_of(case, tmp_path / "ais" / "day.csv")
    (tmp_path / "ais" / "bare.nmea").write_text(encode_dict({"type": 1, "mmsi": CULPRIT, "lat": 40})[0])
    result = slickwatch("detect", scene_of(case, tmp_path), "--ais", tmp_path / "ais")
    assert result.returncode == 0
    assert f"source: Likely SIMULATED 456 (MMSI {CULPRIT})" in result.stdout
    assert "lead, not proof" in result.stdout
    assert "bare.nmea was refused: it has no times" in result.stderr
