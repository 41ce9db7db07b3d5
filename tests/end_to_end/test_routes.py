"""Routes in the real service, with real servers."""

import json
import shutil
import socket
import threading

import httpx
import pytest
import rasterio

from slickwatch.monitoring.metrics import metrics_text
from tests.support.recipients import Hook, dated_scene, free_port, mail_server, pictures_in, route
from tests.support.service import PATIENCE_S, Service, wait_for


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    address = f"127.0.0.1:{free_port()}"
    with Service(tmp_path_factory.mktemp("routes"), "--http", address, theta="0.5") as running:
        running.console = f"http://{address}"
        yield running


def deliver(service, name, **options):
    service.drop(name, dated_scene(service.outside / "new.tif", **options).read_bytes())
    return service.wait_for_state(name)


def states(service):
    return {each["name"]: each for each in service.home.read_running()["health"]["routes"]}


def test_an_alert_arrives_by_mail_with_its_picture_past_a_hung_server(service):
    with mail_server() as mail, Hook() as hook, socket.create_server(("127.0.0.1", 0)) as silent:
        hung = f"mailto://127.0.0.1:{silent.getsockname()[1]}?from=a@example.org&to=b@example.org"
        routes = route("hung", hung) + route("mail", mail.url) + route("hook", hook.url)
        service.reload(f'console_url = "https://slicks.example.org/"\n{routes}')
        name = "a <b>&_*x*.tif"
        report_id = deliver(service, name)["report_id"]
        (message,), (document,) = wait_for(lambda: mail.messages), wait_for(lambda: hook.taken)
    html, link = message.get_body("html").get_content(), f"https://slicks.example.org/#/review/{report_id}/1"
    assert message["Subject"] == document["title"]
    assert all(words in document["title"] for words in ("confidence", "km2", "N ", "W", "min ago"))
    assert ("a &lt;b&gt;&amp;_*x*.tif" in html, link in html, "cid:close-up.jpg" in html) == (True,) * 3
    assert all(words in document["message"] for words in ("Wind:", "Land:", "Source:", name, link))
    assert not any(
        words in html + document["message"] for words in ("theta", "score", str(service.home.root))
    )
    close_up = service.stored("alert", name)[0]["features"][0]["properties"]["picture"]
    assert pictures_in(message) == [(service.home.reports / close_up).read_bytes()]


def test_only_what_is_new_and_recent_pages(service):
    with Hook() as hook:
        service.reload(route("new", hook.url))
        deliver(service, "old.tif", hours_ago=49)
        deliver(service, "first.tif")
        shutil.copy(service.inbox / "first.tif", service.outside / "again.tif")
        with rasterio.open(service.outside / "again.tif", "r+") as image:
            pixels = image.read()
            pixels[0, 0, 0] += 1
            image.write(pixels)
        service.drop("repacked.tif", (service.outside / "again.tif").read_bytes())
        service.wait_for_state("repacked.tif", "done")
        service.reload('land = "none"\n' + route("new", hook.url))
        assert service.cli("reprocess", "first.tif").returncode == 0
        wait_for(lambda: len(service.stored("alert", "first.tif")) == 2)
        deliver(service, "last.tif")
        wait_for(lambda: hook.about("last.tif"))
    assert (len(hook.about("first.tif")), len(hook.taken)) == (1, 2)
    assert [len(service.stored("alert", name)) for name in ("old.tif", "repacked.tif")] == [1, 1]


def test_a_refused_message_holds_up_no_other_and_is_shown_without_the_secret(service):
    with Hook(lambda document: 413 if "huge" in document["message"] else 200) as hook:
        service.reload(route("picky", hook.url, on=["alert"]))
        deliver(service, "huge.tif")
        deliver(service, "small.tif")
        wait_for(lambda: hook.about("small.tif"))
        wait_for(
            lambda: "picky cannot deliver: the alert message for huge.tif is stuck" in service.problems()
        )
        assert "answered 413" in service.problems()
        assert states(service)["picky"]["last_success_at"]
        metrics, status = metrics_text(service.home).decode(), service.cli("status", "--json").stdout
        assert 'slickwatch_route_stuck{route="picky"} 1.0' in metrics
        page = httpx.get(f"{service.console}/api/status", timeout=PATIENCE_S, trust_env=False).text
        assert json.loads(page)["health"]["routes"][0]["stuck"] == 1
        assert "secret-path" not in metrics + status + page + service.log.read_text()
        hook.answer = lambda _document: 200
        wait_for(lambda: hook.about("huge.tif") and not service.problems())
    assert len(hook.taken) == 2


def test_nothing_is_lost_through_a_dead_server_a_changed_url_and_kill_9(service):
    holding, release = threading.Event(), threading.Event()

    def hold(document):
        if "in-flight" in document["message"] and not holding.is_set():
            holding.set()
            release.wait(PATIENCE_S)
        return 200

    service.reload(route("duty", f"json://127.0.0.1:{free_port()}/"))
    deliver(service, "waiting.tif")
    wait_for(lambda: "the connection was refused" in service.problems())
    with Hook(hold) as hook:
        service.reload(route("duty", hook.url))
        wait_for(lambda: states(service)["duty"]["last_success_at"])
        deliver(service, "in-flight.tif")
        wait_for(holding.is_set)
        service.kill()
        release.set()
        service.drop("meanwhile.tif", dated_scene(service.outside / "new.tif").read_bytes())
        service.start()
        service.wait_until_ready()
        wait_for(lambda: hook.about("meanwhile.tif") and not states(service)["duty"]["waiting"])
        assert service.stop() == 0
        service.start()
        service.wait_until_ready()
        deliver(service, "after.tif")
        wait_for(lambda: hook.about("after.tif"))
    counts = [len(hook.about(f"{name}.tif")) for name in ("waiting", "in-flight", "meanwhile", "after")]
    assert (counts, len(hook.taken)) == ([1, 2, 1, 1], 5)


def test_an_unusable_address_stops_neither_the_watch_nor_the_earlier_address(service):
    with Hook() as hook:
        service.reload(route("typo", hook.url, on=["alert"]))
        wait_for(lambda: "typo" in states(service))
        deliver(service, "before.tif")
        wait_for(lambda: hook.taken)
        service.reload(route("typo", "jsno://secret-path", on=["alert"]))
        wait_for(lambda: "the route typo cannot use its address" in service.problems())
        deliver(service, "still.tif")
        wait_for(lambda: hook.about("still.tif"))
    checked = service.cli("check")
    assert (checked.returncode, "typo" in checked.stderr) == (2, True)
    assert "secret-path" not in checked.stderr + service.log.read_text()
