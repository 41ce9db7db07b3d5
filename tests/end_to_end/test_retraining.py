"""The real service and scheduler, on real chips. The control is the same model without the labels."""

import shutil
from datetime import UTC, datetime, timedelta

import numpy as np
import psutil

from slickdetect.detection import detect_scene
from slickdetect.model import load_model
from slickwatch.labels.verdicts import give_verdict
from slickwatch.retraining.deployment import overview
from slickwatch.retraining.stored_scenes import unmuted_features
from slickwatch.store import Store
from tests.support.labelling import chips_of
from tests.support.service import Service, plain_subscriber, wait_for

# Holds a run for ever in the very transaction that would deploy its candidate.
STALL = """CREATE TRIGGER stall AFTER INSERT ON deployments BEGIN
           SELECT count(*) FROM (WITH RECURSIVE turns(n) AS (SELECT 1 UNION ALL SELECT n FROM turns)
                                 SELECT n FROM turns); END"""


def settings(theta, hours_ago=None):
    """With `hours_ago`, the nightly run was due then."""
    at = f"{datetime.now(UTC) - timedelta(hours=hours_ago):%H:%M}" if hours_ago else "off"
    return f"theta = {theta}\nretrain_at = '{at}'\n"


def service_at(folder, theta):
    service = Service(folder, theta=None)
    (service.home.root / "slickwatch.toml").write_text(settings(theta))
    return service


def theta_above(share, chips):
    """So that the shipped model has errors to mend, however good it is."""
    model = load_model()
    return float(np.quantile([detect_scene(chip, model).report["best_score"] or 0 for chip in chips], share))


def deliver(service, chips):
    for chip in chips:
        service.drop(chip.name, chip.read_bytes())
    scenes = [service.wait_for_state(chip.name) for chip in chips]
    return [scene for scene in scenes if scene["state"] == "done"]


def label(service, store, chips, verdict):
    for scene in deliver(service, chips):
        give_verdict(store, scene["name"], verdict, who="the data set's labels")


def promotion(service, store):
    wait_for(lambda: '"event": "training"' in service.log.read_text(), "training to end")
    (run,) = store.models.runs(1)
    assert run["outcome"] == "promoted", run["reason"]
    assert run["reason"] in service.log.read_text()
    return run


def alerts(service, store, chips, run):
    """How many of these chips the shipped model would alert on, and how many the promoted one does."""
    control, before, after = load_model(), 0, 0
    for scene in deliver(service, chips):
        report, features = (
            store.results.report(scene["report_id"]),
            unmuted_features(store, scene["report_id"], load_model()),
        )
        assert report["model"]["id"] == run["model_id"]
        before += len(features) > 0 and control.score(features)[1].max() > report["theta"]
        after += report["alert"]
    return before, after


def training_process(service):
    for child in service.children():
        try:
            if "nightly" in child.cmdline():
                return child
        except psutil.NoSuchProcess:
            continue
    return None


def test_labels_from_waters_it_never_saw_make_a_model_find_more_spills_there(tmp_path, shared_data):
    """The spills are of a data set that trained nothing. It records no overlaps, so it is halved by number.

    It has no look-alikes either. Those are chips that the networks saw, and only guard against a flood.
    """
    spills = sorted((shared_data / "outlines" / "sentinel").glob("*.jpg"))
    labelled, others = spills[:100], spills[100:]
    look_alikes, other_look_alikes = (half[-40:] for half in chips_of(shared_data, "GBR", "no_oil", 400))
    theta = max(load_model().default_theta, theta_above(0.7, labelled))
    service = service_at(tmp_path, theta)
    with service, Store(service.home) as store, plain_subscriber(service.publish) as receive:
        label(service, store, labelled, "oil")
        label(service, store, look_alikes, "look-alike")
        assert receive("review")["verdict"] == "oil"

        # Training must manage with the pixels that the service keeps unasked.
        wait_for(lambda: all(label.has_pixels for label in store.labels.latest()), "the labels' pixels")
        shutil.rmtree(service.inbox)
        service.inbox.mkdir()
        store.connection.execute("UPDATE labels SET feature_version = 0")

        store.connection.execute(STALL)
        service.reload(settings(theta, hours_ago=2))
        wait_for(lambda: store.models.runs(1), "training to start")
        wait_for(store.models.all, "a candidate")
        assert training_process(service).nice() >= min(psutil.Process(service.process.pid).nice() + 1, 19)
        training_process(service).kill()
        wait_for(lambda: "ended early" in service.log.read_text())
        found = overview(store, service.home)
        assert (found["deployed"]["id"], found["runs"][0]["outcome"]) == (load_model().id, "interrupted")

        store.connection.execute("DROP TRIGGER stall")
        service.reload(settings(theta, hours_ago=1))
        run = promotion(service, store)
        before, after = alerts(service, store, others, run)
        assert after >= before + 10
        before, after = alerts(service, store, other_look_alikes, run)
        assert after <= before + 1

        assert service.cli("models", "rollback").returncode == 0
        wait_for(lambda: service.home.read_running()["health"]["model"]["id"] == load_model().id)
        card = load_model(service.home.root / "models" / f"{run['model_id']}.json").card
        assert card["gate"]["candidate"] == run["gate"]["candidate"]


def test_look_alike_labels_alone_bring_a_promotion_and_fewer_false_alarms(tmp_path, shared_data):
    """The networks saw these chips, so theta is lowered until many of them alert. Only the labels differ."""
    labelled, others = chips_of(shared_data, "GBR", "no_oil", 120)
    theta = min(0.8, theta_above(0.5, labelled))
    service = service_at(tmp_path, theta)
    with service, Store(service.home) as store:
        label(service, store, labelled, "look-alike")
        service.reload(settings(theta, hours_ago=1))
        before, after = alerts(service, store, others, promotion(service, store))
        assert after < before
