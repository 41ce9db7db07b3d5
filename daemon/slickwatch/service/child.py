"""The real service as a child process on free ports, for the demo, benchmarks and tests."""

import atexit
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Self

from slickdetect.errors import SlickError
from slickwatch.home import Home
from slickwatch.settings import VARIABLE_PREFIX

_START_S = 300  # The very first start compiles the kernels.
_STOP_S = 20


def free_addresses(count: int) -> list[str]:
    """They stay bound, but not listening: a server can take one, and the kernel hands it to nobody else."""
    addresses = []
    for _ in range(count):
        holder = socket.socket()
        atexit.register(holder.close)
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        addresses.append(f"tcp://127.0.0.1:{holder.getsockname()[1]}")
    return addresses


class ChildService:
    """`flags` go to `slickwatch run`. It has no console without --http, and no SLICKWATCH_* variables."""

    def __init__(self, home: Path, *flags: str) -> None:
        self.home = Home(home)
        self.log = home / "service.log"
        self.publish, self.replay = free_addresses(2)
        self.flags = list(flags)
        self.environment = {
            name: value for name, value in os.environ.items() if not name.startswith(VARIABLE_PREFIX)
        }
        self.process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_error: object) -> None:
        self.stop()

    def start(self) -> None:
        self.home.root.mkdir(parents=True, exist_ok=True)
        places = ["--home", str(self.home.root), "--publish", self.publish, "--replay", self.replay]
        with self.log.open("ab") as log:
            command = [sys.executable, "-m", "slickwatch", "run", *places, "--http", "off", *self.flags]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=self.environment)

    def wait_until_ready(self) -> None:
        """Until every worker is warm, or the service reports a problem."""
        assert self.process is not None
        give_up_at = time.monotonic() + _START_S
        while self.process.poll() is None and time.monotonic() < give_up_at:
            running = self.home.read_running()
            if running and running["pid"] == self.process.pid and running["health"]["state"] != "starting":
                return
            time.sleep(0.02)
        raise SlickError(f"the service did not start; see {self.log}")

    def stop(self) -> int | None:
        """Returns its exit code."""
        if self.process is None:
            return None
        self.process.terminate()
        try:
            return self.process.wait(_STOP_S)
        except subprocess.TimeoutExpired:
            self.process.kill()
            return self.process.wait()
