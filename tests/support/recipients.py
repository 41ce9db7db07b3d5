"""Real servers on loopback for routes to send to, and scenes with a time and a place."""

import email
import email.policy
import json
import threading
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from http.server import ThreadingHTTPServer
from itertools import count

import rasterio
from aiosmtpd.controller import Controller
from rasterio.transform import from_origin

from slickwatch.service.child import free_addresses
from tests.support.outside import HookHandler
from tests.support.service import new_scene

_places = count()


def free_port():
    return int(free_addresses(1)[0].rpartition(":")[2])


def route(name, url, **keys):
    """One [[notify]] table."""
    lines = [f"{key} = {json.dumps(value)}" for key, value in {"name": name, "url": url, **keys}.items()]
    return "\n".join(["[[notify]]", *lines, ""])


def dated_scene(path, hours_ago=1.0, place=None, size=300, **options):
    """A simulated scene in the Atlantic. Each has a sea of its own, unless given the number of a `place`."""
    number = 1 + next(_places) if place is None else place
    corner = from_origin(300_000 + 15_000 * (number % 25), 4_400_000 - 15_000 * (number // 25), 30, 30)
    new_scene(path, size, **{"transform": corner, **options})
    with rasterio.open(path, "r+") as image:
        acquired = datetime.now(UTC) - timedelta(hours=hours_ago)
        image.update_tags(ACQUISITION_START_TIME=f"{acquired:%Y-%m-%dT%H:%M:%SZ}")
    return path


class _Handler(HookHandler):
    def do_POST(self):
        document = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        document["at"], document["path"] = time.perf_counter(), self.path
        self.server.arrived.append(document)
        status = self.server.answer(document)
        if status == 200:
            self.server.taken.append(document)
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Location", "/login")
            self.send_header("Content-Length", "0")
            self.end_headers()


class Hook(ThreadingHTTPServer):
    """For json:// routes. `answer` gives each document's status, and may take its time."""

    daemon_threads = True

    def __init__(self, answer=lambda _document: 200, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.answer, self.arrived, self.taken = answer, [], []
        self.url = f"json://127.0.0.1:{self.server_port}/secret-path"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_error):
        self.shutdown()
        self.server_close()

    def about(self, words):
        return [each for each in self.taken if words in f"{each['title']}\n{each['message']}"]


class _Mailbox:
    def __init__(self, port):
        self.messages, self.refused = [], set()
        self.url = f"mailto://127.0.0.1:{port}?from=slickwatch@example.org&to=duty@example.org"

    async def handle_RCPT(self, _server, _session, envelope, address, _options):
        if address in self.refused:
            return "550 no such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, _server, _session, envelope):
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@contextmanager
def mail_server(**options):
    """Gives its `url`, the `messages` that it has taken, and the set of addresses that are `refused`."""
    port = free_port()
    mailbox = _Mailbox(port)
    controller = Controller(
        mailbox, "127.0.0.1", port, server_hostname="localhost", ready_timeout=60, **options
    )
    controller.start()
    try:
        yield mailbox
    finally:
        controller.stop()


def pictures_in(message):
    return [part.get_content() for part in message.walk() if part.get_content_type() == "image/jpeg"]
