"""`slickwatch subscribe`."""

import os
import re
import time
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from slickdetect.common.text import printable
from slickdetect.errors import UsageError
from slickwatch.cli import flags
from slickwatch.cli.describe import describe_report
from slickwatch.cli.terminal import print_line, stop_requests, tell
from slickwatch.errors import DeliveryError
from slickwatch.home import Home
from slickwatch.settings import Settings, load_settings
from slickwatch.text import iso_time

if TYPE_CHECKING:
    from slickwatch.alerts.forwarding import Destination
    from slickwatch.alerts.subscriber import Message

_FIRST_WAIT_S, _LONGEST_WAIT_S = 0.5, 60.0


def subscribe(
    context: typer.Context,
    publish: flags.Publish = None,
    replay: flags.Replay = None,
    from_start: Annotated[
        bool,
        typer.Option("--from-start", help="Begin with the oldest stored alert, whatever the cursor says."),
    ] = False,
    cursor: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Where to keep its place. Default: under ~/.local/state/slickwatch."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print each alert as one line of JSON.")] = False,
    home: flags.Home = None,
    key: Annotated[
        Path | None,
        typer.Option(metavar="FILE", envvar="SLICKWATCH_KEY", help="A key from `slickwatch keys add`."),
    ] = None,
    webhook: Annotated[
        str | None,
        typer.Option(metavar="URL", envvar="SLICKWATCH_WEBHOOK", help="Also POST each message here."),
    ] = None,
    header: Annotated[
        str | None,
        typer.Option(metavar="'NAME: VALUE'", envvar="SLICKWATCH_HEADER", help="A header for the webhook."),
    ] = None,
    command: Annotated[
        str | None,
        typer.Option("--exec", metavar="COMMAND", help="Also run this for each message, with it on stdin."),
    ] = None,
) -> None:
    """Print every alert, once and in order.

    Goes on where it last stopped, and fetches what it missed. The first time, it starts from now.
    Failed scenes, gaps, lost heartbeats and service trouble are told on stderr.

    A webhook or command gets alerts, failed scenes and trouble, and is tried until it takes each.
    """
    signals = stop_requests()

    from slickwatch.alerts.subscriber import Subscriber

    settings = load_settings(context.params)
    output = _Output(as_json, _destination(webhook, header, command), signals)
    subscriber = Subscriber(
        settings.publish,
        settings.replay,
        cursor=cursor or _default_cursor(settings.replay, webhook, command),
        from_start=from_start,
        topics=("alert", "scene"),
        on_notice=output.notice,
        key=key or _key_of_home(settings),
    )
    with suppress(_StoppedError), subscriber:
        # A signal only sets a flag, so it never comes between printing an alert and saving the cursor.
        while not signals:
            for message in subscriber.messages(timeout_s=0.25):
                output.message(message)


class _StoppedError(Exception):
    """Leaves the subscriber's block without moving the cursor past an undelivered message."""


class _Output:
    def __init__(self, as_json: bool, destination: "Destination | None", signals: list[int]) -> None:
        self._as_json, self._destination, self._signals = as_json, destination, signals

    def message(self, message: "Message") -> None:
        if message.topic == "alert":
            if self._destination:
                self._forward("alert", describe_report(message.body), message.body)
            print_line(message.payload if self._as_json else describe_report(message.body).encode())
        elif message.body["state"] == "failed":
            text = printable(f"{message.body['name']} could not be searched: {message.body['reason']}")
            self._forward("scene", text, message.body)
            tell(text)

    def notice(self, text: str) -> None:
        from slickwatch.alerts.subscriber import MENDED_GAP

        tell(text)
        if not text.startswith(MENDED_GAP):
            self._forward("notice", printable(text), {"time": iso_time(time.time())})

    def _forward(self, topic: str, text: str, members: dict[str, Any]) -> None:
        wait_s = _FIRST_WAIT_S
        while self._destination:
            if self._signals:
                raise _StoppedError
            try:
                self._destination.deliver({"topic": topic, "text": text, **members})
                return
            except DeliveryError as error:
                tell(f"{error}; trying again in {wait_s:g} s")
            again_at, wait_s = time.monotonic() + wait_s, min(2 * wait_s, _LONGEST_WAIT_S)
            while not self._signals and time.monotonic() < again_at:
                time.sleep(0.1)


def _destination(webhook: str | None, header: str | None, command: str | None) -> "Destination | None":
    if webhook is None and command is None:
        return None
    if webhook is not None and command is not None:
        raise UsageError("give --webhook or --exec, not both; run one subscriber for each")
    from slickwatch.alerts.forwarding import Command, Webhook

    return Command(command) if command is not None else Webhook(webhook or "", header)


def _key_of_home(settings: Settings) -> Path | None:
    from slickwatch.alerts.keys import Keys

    own_file = settings.home and Keys(Home(settings.home).keys).own_file
    return own_file if own_file and os.path.lexists(own_file) else None


def _default_cursor(replay: str, webhook: str | None, command: str | None) -> Path:
    """Each destination has its own, or a glance in a terminal would take alerts from a webhook."""
    name = re.sub(r"[^A-Za-z0-9.]+", "-", replay)
    if destination := webhook or command:
        name += f"-{blake2b(os.fsencode(destination), digest_size=6).hexdigest()}"
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
    return state / "slickwatch" / f"{name}.cursor"
