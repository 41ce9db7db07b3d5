"""systemd's notification protocol, which is one datagram a message. Without systemd it does nothing."""

import math
import os
import socket
import time
from contextlib import suppress


class Notifier:
    def __init__(self) -> None:
        # Taken out of the environment, so that no child process speaks for the service.
        address = os.environ.pop("NOTIFY_SOCKET", "")
        self._address = f"\0{address[1:]}" if address.startswith("@") else address
        self._ping_every_s = float(os.environ.pop("WATCHDOG_USEC", "") or math.inf) / 1e6 / 4
        self._pinged_at = 0.0

    def send(self, message: str) -> None:
        if self._address:
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
                channel.sendto(message.encode(), socket.MSG_DONTWAIT, self._address)

    def ping(self) -> None:
        """Call from the main loop only: that these stop is how systemd learns that it hangs."""
        if time.monotonic() >= self._pinged_at + self._ping_every_s:
            self._pinged_at = time.monotonic()
            self.send("WATCHDOG=1")
