"""Uses a release as an operator would, on simulated scenes, and packs all that it stored.

Usage, with that release's code on PYTHONPATH: python write_fixture.py CHECKOUT ARCHIVE.tar.xz
It works in /srv/slickwatch, which must not exist, because a home records its own path.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import time
from itertools import islice
from pathlib import Path

import httpx
import numpy as np
import shapely
from slickwatch.child import ChildService, free_addresses

from slickdetect import simulation
from slickwatch import Subscriber

ROOT = Path("/srv/slickwatch")
HOME = ROOT / "home"
THETA = 0.9
# In the taught scenes, the rows of a slick 6 dB dark, of open sea, and of a river plume 14 dB dark.
ROWS = {"slick": 70, "sea": 150, "river plume": 230}


def cli(*arguments):
    command = [sys.executable, "-m", "slickwatch", *map(str, arguments), "--home", HOME]
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def as_json(*arguments):
    return json.loads(cli(*arguments, "--json"))


def write_harbour(path, seed):
    random = np.random.default_rng(seed)
    decibels = simulation.sea_db((300, 300), 30, random)
    for name, damping_db in (("slick", 6), ("river plume", 14)):
        streak = shapely.LineString([(50, ROWS[name]), (250, ROWS[name])]).buffer(14)
        simulation.darken(decibels, shapely.get_coordinates(streak), damping_db)
    simulation.write_power(path, simulation.speckled(decibels, random))


def search(draft, api):
    """Returns the scene's name once the service has searched it."""
    before = api("GET", "status")["health"]["done_last_day"]
    draft.rename(HOME / "inbox" / draft.name)
    while api("GET", "status")["health"]["done_last_day"] == before:
        time.sleep(0.2)
    return draft.name


def label(api):
    names = []
    for seed in range(23, 31):  # The gate holds out the last three.
        simulation.write_scene(draft := ROOT / f"sea-{seed:02}.tif", size=300, seed=seed, slicks=1, patches=3)
        names.append(search(draft, api))
    rows, seen = ["region_id,verdict,who"], []
    for name in names:
        best, *others = (
            json.loads(row)["id"] for row in cli("labels", "regions", name, "--json").splitlines()
        )
        rows += [f"{best},oil,duty", *(f"{other},look-alike,duty" for other in others[:2])]
        seen.append(best)
    (table := ROOT / "verdicts.csv").write_text("\n".join(rows))
    cli("labels", "import", table)
    table.unlink()
    cli("label", seen[0], "look-alike", "--kind", "wake", "--who", "duty")
    cli("labels", "undo", seen[0], "--who", "duty")
    cli("label", seen[1], "oil", "--note", "a trail to the north-east; 5 × 1 km", "--who", "duty")  # noqa: RUF001
    cli("label", seen[2], "unsure", "--who", "duty")
    cli("labels", "draw", names[3], "10,10", "60,15", "30,50", "--who", "duty")
    simulation.write_scene(draft := ROOT / "calm.tif", size=300, seed=20, slicks=0, patches=3)
    cli("label", search(draft, api), "look-alike", "--kind", "calm", "--who", "duty")


def teach(api):
    write_harbour(ROOT / "harbour.tif", seed=30)
    write_harbour(ROOT / "taught.tif", seed=31)
    api("POST", "projects", json={"name": "harbour"})
    upload = {"params": {"name": "taught.tif"}, "content": (ROOT / "taught.tif").read_bytes()}
    image = api("POST", "projects/harbour/uploads", **upload)
    (ROOT / "taught.tif").unlink()
    for class_id, (name, row) in enumerate(ROWS.items(), 1):
        api("POST", "projects/harbour/classes", json={"name": name})
        for column in (100, 150, 200):
            click = {"image_id": image["id"], "column": column, "row": row, "class_id": class_id, "size": 3}
            api("POST", "projects/harbour/clicks", json=click)
    api("POST", "projects/harbour/clicks", json=click | {"class_id": 1})
    api("POST", "projects/harbour/undo")
    api("PATCH", f"projects/harbour/classes/{class_id}", json={"mute": True})
    classifier_id = api("POST", "projects/harbour/preview")["classifier_id"]
    while not api("GET", f"muting/previews/{classifier_id}")["finished"]:
        time.sleep(0.2)
    api("PUT", "muting", json={"classifier_id": classifier_id})


def follow_feed(service):
    """Leaves a cursor after the third alert, and returns every alert."""
    feed = {
        "publish": service.publish,
        "replay": service.replay,
        "key": ROOT / "duty.key",
        "from_start": True,
    }
    with Subscriber(**feed) as subscriber:
        alerts = [message.body for message in subscriber.messages(5)]
    with Subscriber(cursor=ROOT / "alerts.cursor", **feed) as subscriber:
        assert list(islice(subscriber, 3))[-1].body == alerts[2]
    return alerts


def operate():
    (http,) = (address.removeprefix("tcp://") for address in free_addresses(1))
    patient = httpx.HTTPTransport(retries=8)  # The console starts after the service.
    client = httpx.Client(base_url=f"http://{http}/api/", transport=patient, trust_env=False, timeout=300)

    def api(method, path, **request):
        return client.request(method, path, **request).raise_for_status().json()

    (HOME / "slickwatch.toml").write_text('retrain_at = "off"\nsettle = 0\nworkers = 1\n')
    cli("keys", "add", "duty")
    with ChildService(HOME, "--http", http) as service:
        service.wait_until_ready()
        cli("theta", "--set", THETA)
        label(api)
        teach(api)
        run = as_json("train")
        print(run["outcome"], run["reason"])
        if run["outcome"] != "promoted":
            cli("models", "deploy", run["model_id"])
        alerts = follow_feed(service)
        answers = {"project": api("GET", "projects/harbour"), "muting": api("GET", "muting")}
    service.log.unlink()
    return answers | {"alerts": alerts, "model_id": run["model_id"]}


def keep_examples(checkout):
    (ROOT / "examples").mkdir()
    shutil.copy(checkout / "examples" / "subscriber.py", ROOT / "examples")
    for page in sorted((checkout / "docs").glob("*.md")):
        for number, code in enumerate(re.findall(r"^```python\n(.*?)^```", page.read_text(), re.M | re.S), 1):
            (ROOT / "examples" / f"{page.stem}_{number}.py").write_text(code)


def pack(archive):
    def anonymous(member):
        return member.replace(uid=0, gid=0, uname="", gname="", deep=False)

    with tarfile.open(archive, "w:xz", preset=8) as packed:
        for entry in sorted(ROOT.iterdir()):
            packed.add(entry, entry.name, filter=anonymous)


def main(checkout, archive):
    ROOT.mkdir()
    HOME.mkdir()
    os.environ["LOGNAME"] = "duty"
    answers = operate() | {"theta": THETA, "taught_rows": ROWS, "keys": cli("keys", "list")}
    answers |= {"labels": as_json("labels", "list"), "runs": as_json("models", "runs")}
    answers |= {"models": as_json("models", "list"), "status": as_json("status")}
    (ROOT / "answers.json").write_text(json.dumps(answers, indent=1))
    for suffix in ("zip", "geojson", "csv"):
        cli("labels", "export", f"labels.{suffix}")
    cli("backup", "backup")
    # The kept pixels must do without the scenes.
    for scene in (HOME / "inbox").iterdir():
        scene.unlink()
    keep_examples(checkout)
    pack(archive)
    shutil.rmtree(ROOT)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
