"""Opens a released home as its users would: by commands, the console and the feed."""

import json
from contextlib import contextmanager, suppress

import httpx

from slickwatch.service.child import ChildService
from tests.support.console import free_http
from tests.support.service import PATIENCE_S, slickwatch, wait_for


def output_of(*arguments, **variables):
    done = slickwatch(*arguments, **variables)
    assert done.returncode == 0, done.stderr
    return done.stdout


def json_of(*arguments, **variables):
    return json.loads(output_of(*arguments, "--json", **variables))


def holds(now, before):
    """Whether all that was said before is still said. A later version may add members."""
    if isinstance(before, dict):
        return isinstance(now, dict) and all(key in now and holds(now[key], before[key]) for key in before)
    if isinstance(before, list):
        return isinstance(now, list) and len(now) == len(before) and all(map(holds, now, before))
    return now == before


@contextmanager
def serving(released, **variables):
    """The running service. Its `get` reads the console's API, and its `feed` is a Subscriber's arguments."""
    http = free_http()
    service = ChildService(released / "home", "--http", http)
    service.environment |= variables
    service.feed = {"publish": service.publish, "replay": service.replay, "key": released / "duty.key"}
    with service, httpx.Client(base_url=f"http://{http}/api/", timeout=PATIENCE_S, trust_env=False) as client:

        def get(path):
            token = service.home.token.read_text().strip()
            return client.get(path, headers={"authorization": f"Bearer {token}"}).raise_for_status()

        service.get = get

        def has_console():
            with suppress(httpx.ConnectError):
                return service.get("status")

        service.wait_until_ready()
        wait_for(has_console, "the console")
        yield service


def search(service, scene):
    """Delivers a scene, and gives the console's view of its report."""
    scene = scene.rename(service.home.inbox / scene.name)

    def ended():
        (latest,) = json_of("status", "--limit", 1, "--home", service.home.root)["scenes"]
        return latest["name"] == scene.name and latest["state"] in ("done", "failed") and latest

    found = wait_for(ended, scene.name)
    assert found["state"] == "done", found
    return service.get(f"reports/{found['report_id']}").json()
