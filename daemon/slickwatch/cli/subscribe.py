"""`slickwatch subscribe`."""

import os
import time
from contextlib import ExitStack, suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from slickdetect.common.text import printable
from slickdetect.errors import UsageError
from slickwatch.cli import flags
from slickwatch.cli.describe import describe_message
from slickwatch.cli.terminal import print_line, stop_requests, tell
from slickwatch.home import Home
from slickwatch.settings import Settings, load_settings
from slickwatch.text import iso_time

if TYPE_CHECKING:
    from slickwatch.alerts.forwarder import Forwarder
    from slickwatch.alerts.forwarding import Destination
    from slickwatch.alerts.subscriber import Message


class Topic(StrEnum):
    ALERT = "alert"
    SCENE = "scene"
    REVIEW = "review"
    UPDATE = "update"
    HEARTBEAT = "heartbeat"


def subscribe(
    context: typer.Context,
    publish: flags.Publish = None,
    replay: flags.Replay = None,
    topic: Annotated[
        list[Topic] | None,
        typer.Option(case_sensitive=False, help="What to print and forward. Repeat it. Default: alert."),
    ] = None,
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
    as_json: Annotated[bool, typer.Option("--json", help="Print each message as one line of JSON.")] = False,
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

    from slickwatch.alerts.default_cursor import aside_of, default_cursor
    from slickwatch.alerts.forwarder import Forwarder, StoppedError
    from slickwatch.alerts.subscriber import Subscriber

    settings = load_settings(context.params)
    topics, destination = set(topic or [Topic.ALERT]), _destination(webhook, header, command)
    with suppress(StoppedError), ExitStack() as stack:
        cursor = cursor or stack.enter_context(
            default_cursor(settings.replay, topics, webhook or command, as_json=as_json)
        )
        note = settings.home and Home(settings.home).forwarders / cursor.name
        forwarder = None
        if destination:
            forwarder = Forwarder(destination, aside_of(cursor), note, tell, lambda: bool(signals))
        output = _Output(topics, as_json, forwarder)
        subscriber = Subscriber(
            settings.publish,
            settings.replay,
            cursor=cursor,
            from_start=from_start,
            topics={*topics, Topic.SCENE},
            on_notice=output.notice,
            key=key or _key_of_home(settings),
        )
        stack.enter_context(subscriber)
        # A signal only sets a flag, so it never comes between printing an alert and saving the cursor.
        while not signals:
            for message in subscriber.messages(timeout_s=0.25):
                output.message(message)
            if forwarder:
                forwarder.try_again()


class _Output:
    def __init__(self, topics: set[Topic], as_json: bool, forwarder: "Forwarder | None") -> None:
        self._topics, self._as_json, self._forwarder = topics, as_json, forwarder

    def message(self, message: "Message") -> None:
        if message.topic in self._topics:
            if self._forwarder:
                self._forward(message.topic, describe_message(message.topic, message.body), message.body)
            print_line(self._line(message))
        elif Topic.ALERT in self._topics and _is_live_failure(message.body):
            text = describe_message("scene", message.body)
            self._forward("scene", text, message.body)
            tell(text)

    def notice(self, text: str) -> None:
        from slickwatch.alerts.subscriber import MENDED_GAP

        tell(text)
        if not text.startswith(MENDED_GAP):
            self._forward("notice", printable(text), {"time": iso_time(time.time())})

    def _line(self, message: "Message") -> bytes:
        if not self._as_json:
            return describe_message(message.topic, message.body).encode()
        if self._topics == {Topic.ALERT}:
            return message.payload
        return b'{"topic":"%s",%s' % (message.topic.encode(), message.payload[1:])

    def _forward(self, topic: str, text: str, members: dict[str, Any]) -> None:
        if self._forwarder:
            self._forwarder.forward({"topic": topic, "text": text, **members})


def _is_live_failure(scene: dict[str, Any]) -> bool:
    return scene["state"] == "failed" and not scene.get("backfill")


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
