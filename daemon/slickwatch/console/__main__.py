"""The console's process. The service passes a listening socket, and its settings on stdin."""

import os
import pickle
import signal
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path

from slickwatch.settings import Settings


def _end_with_service() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main() -> None:
    """Serve the console until the service closes this process's stdin."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    settings: Settings = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_service, daemon=True).start()
    # Short of memory, the kernel should take the console and not a worker.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    # A query holds up the service's writes for as long as it waits for a busy thread.
    sys.setswitchinterval(0.0005)

    import uvicorn

    from slickwatch.console.app import create_app
    from slickwatch.monitoring.logs import configure_logs

    configure_logs()
    listener = socket.socket(fileno=int(sys.argv[1]))
    config = uvicorn.Config(
        create_app(settings), log_config=None, access_log=False, server_header=False, ws="none"
    )
    uvicorn.Server(config).run([listener])


main()
