"""What stands around a service in tests: systemd's end of the notifications, a webhook, a small disk."""

import json
import shutil
import socket
import subprocess
import threading
import time
import uuid
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


@contextmanager
def notifications(service):
    """Gives the list of (time, message) that the service sends once it is started."""
    name, received, stopping = f"slickwatch-test-{uuid.uuid4().hex}", [], threading.Event()
    service.environment |= {"NOTIFY_SOCKET": f"@{name}", "WATCHDOG_USEC": "400000"}

    def listen():
        while not stopping.is_set():
            with suppress(TimeoutError):
                message = channel.recv(1000).decode()
                received.append((time.monotonic(), message))

    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
        channel.bind(f"\0{name}")
        channel.settimeout(0.1)
        thread = threading.Thread(target=listen)
        thread.start()
        try:
            yield received
        finally:
            stopping.set()
            thread.join()


class HookHandler(BaseHTTPRequestHandler):
    """Logs nothing, and answers a GET as the login page that a redirect leads to would."""

    def do_GET(self):
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_arguments):
        pass


class _Hook(HookHandler):
    def do_POST(self):
        document, status = (
            json.loads(self.rfile.read(int(self.headers["Content-Length"]))),
            self.server.status,
        )
        self.server.last_headers = self.headers
        (self.server.taken if status == 204 else self.server.refused).append(document)
        self.send_response(status)
        self.send_header("Location", "/login")
        self.end_headers()


@contextmanager
def webhook():
    """A server with a `url`, the documents it has `taken` and `refused`, and a `status` to answer with."""
    with HTTPServer(("127.0.0.1", 0), _Hook) as server:
        server.status, server.taken, server.refused = 204, [], []
        server.url = f"http://127.0.0.1:{server.server_port}/secret-path"
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def small_disk(folder, megabytes):
    folder.mkdir(parents=True, exist_ok=True)
    mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(file):
    """Writes until the disk is full."""
    with suppress(OSError), file.open("ab", buffering=0) as filler:
        while True:
            filler.write(bytes(1 << 16))
