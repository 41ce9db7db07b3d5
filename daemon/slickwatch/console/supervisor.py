"""The service's side of the console: it holds the port, and keeps a console process behind it.

The process starts with the first visitor, so a service whose console is never opened pays nothing.
"""

import os
import pickle
import select
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import structlog

from slickdetect.errors import UsageError
from slickwatch.console.tokens import console_link, token_in_force
from slickwatch.home import Home
from slickwatch.settings import Settings, Source
from slickwatch.settings.addresses import check_token, host_and_port

log = structlog.get_logger()

_LOOK_S = 0.1
_PAUSE_S = 1.0
_NICENESS = 10


@contextmanager
def console(settings: Settings) -> Iterator[None]:
    """An address that was asked for must work. The default may be busy, and is taken once it is free."""
    if settings.http == "off":
        yield
        return
    check_token(settings)
    listener = None
    try:
        listener = _listen(settings.http)
    except OSError as error:
        problem = f"the console cannot listen on {settings.http}: {error.strerror}; choose another --http"
        if settings.source("http") is not Source.DEFAULT:
            raise UsageError(problem) from None
        log.warning("no console", reason=problem)
    token_in_force(settings)
    stopping = threading.Event()
    thread = threading.Thread(target=_keep, args=(settings, listener, stopping), name="console", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join(5)


def _listen(address: str) -> socket.socket:
    host, port = host_and_port(address)
    return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)


def _keep(settings: Settings, listener: socket.socket | None, stopping: threading.Event) -> None:
    while listener is None:
        if stopping.wait(_PAUSE_S):
            return
        with suppress(OSError):
            listener = _listen(settings.http)
    log.info(
        "console", url=console_link(Home.of(settings), settings.http, has_own_token=bool(settings.http_token))
    )
    with listener:
        while not stopping.is_set():
            if select.select([listener], [], [], _LOOK_S)[0]:
                try:
                    _run(settings, listener, stopping)
                except OSError as error:
                    log.warning("the console did not start", reason=str(error))
                stopping.wait(_PAUSE_S)


def _run(settings: Settings, listener: socket.socket, stopping: threading.Event) -> None:
    """The process ends when its stdin closes, which the kernel sees to however the service ends."""
    command = [sys.executable, "-P", "-m", "slickwatch.console", str(listener.fileno())]
    with subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()]) as process:
        assert process.stdin is not None
        os.setpriority(os.PRIO_PROCESS, process.pid, os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS)
        pickle.dump(settings, process.stdin)
        process.stdin.flush()
        while process.poll() is None:
            if stopping.wait(_LOOK_S):
                process.kill()
                return
    log.warning("the console ended, and starts again with the next request", code=process.returncode)
    # One that failed by itself would fail again for the same visitors, so they are turned away.
    while process.returncode > 0 and select.select([listener], [], [], 0)[0]:
        listener.accept()[0].close()
