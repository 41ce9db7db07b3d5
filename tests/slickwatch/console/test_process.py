import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from slickdetect.errors import UsageError
from slickwatch.console.supervisor import console
from slickwatch.settings import Settings, load_settings
from slickwatch.settings.addresses import host_and_port
from slickwatch.settings.values import http_address
from slickwatch.store import Store
from tests.support.console import Console, add_result, free_http
from tests.support.service import have_ended, wait_for


def alerts_while_searched(service):
    """Searches that overlap must not keep the database from the service."""
    with Store(service.home) as store, store.transaction():
        for number in range(10_000):
            add_result(store, number, 0.1, zones=["a zone"] * 20)
    done = threading.Event()

    def search():
        while not done.is_set():
            service.api("GET", "queue", show="clean", zone="none")

    with ThreadPoolExecutor(8) as visitors:
        searches = [visitors.submit(search) for _ in range(8)]
        try:
            service.drop("while the console is busy.tif")
            return service.wait_for_state("while the console is busy.tif")["alert"]
        finally:
            done.set()
            for each in searches:
                each.result()


def test_the_console_starts_when_visited_and_lives_and_dies_with_the_service(tmp_path):
    with Console(tmp_path) as service:
        assert service.processes() == []
        service.api("PUT", "theta", {"theta": 0})
        (first,) = service.processes()
        assert first.nice() == min(psutil.Process(service.process.pid).nice() + 10, 19)

        assert alerts_while_searched(service)

        first.suspend()
        service.drop("while the console hangs.tif")
        assert service.wait_for_state("while the console hangs.tif")["alert"]

        first.kill()
        wait_for(lambda: have_ended([first]))
        assert service.api("GET", "queue")["total"] == 2

        (second,) = service.processes()
        service.kill()
        wait_for(lambda: have_ended([second]), "the console to end")


def test_a_busy_address_is_an_error_only_if_it_was_asked_for(tmp_path):
    host, port = host_and_port(free_http())
    with socket.create_server((host, port)) as taken:
        asked = load_settings({"http": f"{host}:{port}"}, {})
        with pytest.raises(UsageError, match="choose another --http"), console(asked):
            pass
        with console(Settings(home=tmp_path, http=asked.http)):
            taken.close()
            sockets = psutil.Process().net_connections
            wait_for(lambda: (port, "LISTEN") in [(each.laddr.port, each.status) for each in sockets()])


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("LocalHost:80", "localhost:80"),
        ("http://127.0.0.1:81/", "127.0.0.1:81"),
        ("[::1]:82", "[::1]:82"),
        ("OFF", "off"),
    ],
)
def test_addresses_as_people_type_them(typed, meant):
    assert http_address(typed, Path()) == meant


@pytest.mark.parametrize("typed", ["8080", ":8080", "localhost", "localhost:0", "localhost:70000"])
def test_an_address_needs_a_host_and_a_port(typed):
    with pytest.raises(ValueError, match="HOST:PORT"):
        http_address(typed, Path())
