"""Hands messages to a webhook or a command, and says whether they were taken."""

import base64
import errno
import os
import shlex
import shutil
import signal
import subprocess
import sys
from http.client import HTTPException
from typing import Any, Protocol
from urllib.error import HTTPError
from urllib.parse import unquote, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

import orjson

from slickdetect.errors import UsageError
from slickwatch.alerts.retries import ANSWER_S, is_refusal
from slickwatch.errors import DeliveryError

_COMMAND_S = 120


class Destination(Protocol):
    def deliver(self, document: dict[str, Any]) -> None:
        """`document` has a `topic` and a `text`. Raises DeliveryError."""


class _NoRedirects(HTTPRedirectHandler):
    """urllib would follow with a GET and no body, and the lost alert would look delivered."""

    def redirect_request(self, *_details: object, **_more: object) -> None:
        return None


class Webhook:
    """Errors name the host alone, because the rest of such an address is often a secret."""

    def __init__(self, url: str, header: str | None) -> None:
        try:
            parts = urlsplit(url)
            is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_usable = False
        if not (is_usable and url.isascii() and url.isprintable() and " " not in url):
            raise UsageError("--webhook must be an http:// or https:// address, in ASCII and without spaces")
        self._host = parts.netloc.rpartition("@")[2]
        self._url = parts._replace(netloc=self._host).geturl()
        self._headers = {"Content-Type": "application/json", "User-Agent": "slickwatch"}
        if parts.username:
            login = unquote(f"{parts.username}:{parts.password or ''}").encode()
            self._headers["Authorization"] = f"Basic {base64.b64encode(login).decode()}"
        if header is not None:
            name, colon, value = (part.strip() for part in header.partition(":"))
            if not (name and colon and " " not in name and header.isascii() and header.isprintable()):
                raise UsageError('--header must look like "Authorization: Bearer TOKEN"')
            self._headers[name] = value
        self._opener = build_opener(_NoRedirects)

    def deliver(self, document: dict[str, Any]) -> None:
        try:
            self._opener.open(
                Request(self._url, orjson.dumps(document), self._headers), timeout=ANSWER_S
            ).close()
        except HTTPError as error:
            error.close()
            answer = f"the webhook at {self._host} answered {error.code} {error.reason}"
            raise DeliveryError(answer, is_refusal=is_refusal(error.code)) from None
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            raise DeliveryError(f"the webhook at {self._host} did not answer: {cause}") from None


class Command:
    """No shell is involved, and nothing of a message becomes an argument."""

    def __init__(self, line: str) -> None:
        try:
            self._words = shlex.split(line)
        except ValueError as error:
            raise UsageError(f"--exec cannot be split into words: {error}") from None
        if not self._words or not shutil.which(self._words[0]):
            raise UsageError(f"--exec must start with a program that can be run, not {line!r}")

    def deliver(self, document: dict[str, Any]) -> None:
        program = self._words[0]
        variables = os.environ | {"ALERT_TOPIC": document["topic"], "ALERT_TEXT": document["text"]}
        try:
            # Its output goes to stderr, so that stdout stays one alert a line.
            process = subprocess.Popen(
                self._words, stdin=subprocess.PIPE, stdout=sys.stderr, env=variables, process_group=0
            )
        except OSError as error:
            raise DeliveryError(
                f"{program} cannot be run: {error.strerror}", is_refusal=error.errno == errno.E2BIG
            ) from None
        with process:
            try:
                process.communicate(orjson.dumps(document) + b"\n", _COMMAND_S)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                raise DeliveryError(f"{program} did not end within {_COMMAND_S} s", is_refusal=True) from None
        if process.returncode:
            raise DeliveryError(f"{program} ended with code {process.returncode}", is_refusal=True)
