"""What routes and a backfill cost a live alert, with the real service and real servers on loopback.

Scenes are simulated. Each figure is a median, printed beside its target.
"""

import argparse
import json
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

import rasterio

from benchmarks.scene_to_alert import PATIENCE_MS, listening_service
from slickwatch.store import Store
from tests.support.recipients import Hook, dated_scene, route
from tests.support.service import command, wait_for

_numbers = count()


def reload(service, routes):
    """Routes get new names, so that each trial starts with no backlog and outside a flood."""
    names = {f"{name}-{next(_numbers)}": url for name, url in routes.items()}
    (service.home.root / "slickwatch.toml").write_text("".join(route(*each) for each in names.items()))
    service.process.send_signal(signal.SIGHUP)
    wait_for(lambda: {each["name"] for each in service.home.read_running()["health"]["routes"]} == set(names))


def time_alert(folder, service, feed, size):
    """Delivers a new scene. Returns its name, the seconds to its alert, and when the alert came."""
    name = f"live-{next(_numbers)}.tif"
    draft = dated_scene(folder / name, size=size)
    while feed.poll(0):
        feed.recv_multipart()
    start = time.perf_counter()
    draft.rename(service.home.inbox / name)
    while feed.poll(PATIENCE_MS):
        topic, body = feed.recv_multipart()
        now = time.perf_counter()
        if topic == b"alert":
            return name, now - start, now
        if topic == b"scene" and json.loads(body)["name"] == name:
            break
    sys.exit(f"{name} raised no alert")


def write_archive(folder, scenes, size):
    """One simulated scene with a few pixels changed, on a pass of its own each time."""
    folder.mkdir()
    with rasterio.open(dated_scene(folder.parent / "original.tif", size=size)) as original:
        pixels, profile = original.read(), original.profile
    for number in range(scenes):
        pixels[0, 0, :2] = 1 + number // 100, 1 + number % 100
        acquired = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - 3600 * (number + 2)))
        with rasterio.open(folder / f"{number}.tif", "w", **profile) as image:
            image.write(pixels)
            image.update_tags(ACQUISITION_START_TIME=acquired)


def measure(folder, options):
    write_archive(folder / "archive", options.scenes, options.size)
    with (
        Hook() as hook,
        socket.create_server(("127.0.0.1", 0)) as silent,
        listening_service(folder / "home", options.workers) as (service, feed),
    ):

        def trials():
            for _ in range(options.runs):
                time.sleep(0.3)  # The exports and the message of the one before.
                yield time_alert(folder, service, feed, options.size)

        time_alert(folder, service, feed, options.size)
        usual_s = statistics.median(seconds for _, seconds, _ in trials())
        print(f"scene to alert, no route: {usual_s:.3f} s", flush=True)

        hung = f"mailto://127.0.0.1:{silent.getsockname()[1]}?from=a@example.org&to=b@example.org"
        reload(service, {"hung": hung, "hook": hook.url})
        time.sleep(2)  # Apprise loads once.
        runs = list(trials())
        hung_s = statistics.median(seconds for _, seconds, _ in runs)
        print(
            f"scene to alert, hung mail server: {hung_s:.3f} s ({hung_s - usual_s:+.3f} s; target: nothing)"
        )
        to_hook = [wait_for(lambda name=name: hook.about(name))[0]["at"] - at for name, _, at in runs]
        print(
            f"alert to hook: {statistics.median(to_hook):.3f} s, worst {max(to_hook):.3f} s (target: 0.5 s)"
        )

        reload(service, {"hook": hook.url})
        start = time.perf_counter()
        arguments = ["backfill", folder / "archive", "--home", service.home.root]
        subprocess.run(command(*arguments, "--no-wait"), check=True, stdout=subprocess.DEVNULL)
        during = [seconds for _, seconds, _ in trials()]
        with Store(service.home) as store:
            if not store.scenes.unfinished_backfill():
                sys.exit("the backfill ended before the live scenes did; give more --scenes")
        subprocess.run(command(*arguments), check=True)
        print(f"backfill of {options.scenes:,} scenes: {time.perf_counter() - start:.1f} s")
        entries = (json.loads(line) for line in service.log.read_text().splitlines() if line.startswith("{"))
        search_s = statistics.median(each["seconds"] for each in entries if each.get("name", "")[:1] == "/")
        print(
            f"scene to alert, during it: {statistics.median(during):.3f} s, worst {max(during):.3f} s "
            f"(target: {2 * usual_s + search_s:.3f} s, as one of its scenes takes {search_s:.3f} s)"
        )
        with Store(service.home) as store:
            alerts = store.connection.execute("SELECT count(*) FROM outbox WHERE topic = 'alert'").fetchone()[
                0
            ]
            pages = len(hook.taken) + sum(len(store.routes.waiting(name)) for name in store.routes.active())
    strays = alerts - (1 + 3 * options.runs), pages - 2 * options.runs
    print("the backfill's alerts and pages: {} and {} (target: none)".format(*strays))
    return any(strays)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=1000, help="of the backfill")
    parser.add_argument("--size", type=int, default=400, help="of every scene, in pixels")
    parser.add_argument("--runs", type=int, default=5, choices=range(1, 6), help="more would be a flood")
    parser.add_argument("--workers", type=int, default=2)
    with tempfile.TemporaryDirectory(prefix="slickwatch-benchmark-") as folder:
        sys.exit(measure(Path(folder), parser.parse_args()))


if __name__ == "__main__":
    main()
